//! What a classifier is given of each recording: all of it, its windows, or its healthy stretches.

use std::collections::BTreeMap;
use std::ops::Range;

use surmise_data::{Example, Span};
use surmise_sdk::stl::Trace;
use surmise_sdk::{Error, Result};
use surmise_text::count;

use crate::model::Windows;

/// Overlapping windows may hold this many values, or four times as many as their recordings.
const MAX_VALUES: usize = 100_000_000;
/// The share of a healthy recording that may be silences, and be learned from all the same.
const BRIDGED: f64 = 0.1;

pub(super) struct Item {
    pub example: Example,
    /// Its recording's position, and its first sample there.
    pub recording: usize,
    pub start: usize,
}

impl Item {
    pub(super) fn label(&self) -> &str {
        self.example.label.as_deref().unwrap_or_default()
    }

    pub(super) fn samples(&self) -> Range<usize> {
        self.start..self.start + self.example.trace.samples()
    }
}

pub(super) fn part_of(trace: &Trace, samples: Range<usize>) -> Trace {
    let signals = trace.values().len() / trace.samples();
    let values = (0..signals).flat_map(|signal| &trace.signal(signal)[samples.clone()]);
    Trace::new(signals, Vec::from_iter(values.copied())).expect("some samples of a trace")
}

fn cut(
    (recording, whole): (usize, &Example),
    samples: Range<usize>,
    step: f64,
    label: &str,
) -> Item {
    let start = samples.start;
    let example = Example {
        name: format!("{} @ {}", whole.name, whole.origin.describe(start as f64 * step)),
        label: Some(label.into()),
        place: whole.place.clone(),
        trace: part_of(&whole.trace, samples),
        origin: whole.origin,
        spans: Vec::new(),
        silences: Vec::new(),
    };
    Item { example, recording, start }
}

pub(super) fn whole(recordings: &[Example]) -> Result<Vec<Item>> {
    let item = |(recording, example): (usize, &Example)| {
        example.required_label().map(|_| Item { example: example.clone(), recording, start: 0 })
    };
    recordings.iter().enumerate().map(item).collect()
}

/// Recordings with no label at all count as healthy. Brief silences are bridged, since a run that is cut in two
/// loses its clock.
pub(super) fn healthy(recordings: &[Example], step: f64, normal: &str) -> Vec<Item> {
    let mut items = Vec::new();
    for (recording, example) in recordings.iter().enumerate() {
        let samples = example.trace.samples();
        if example.label.as_deref().is_some_and(|label| label != normal) {
            continue;
        }
        let is_broken = silent(example, &(0..samples)) as f64 > BRIDGED * samples as f64;
        let faults = example.spans.iter().filter(|span| span.label.as_deref() != Some(normal));
        let silences = example.silences.iter().filter(|_| is_broken);
        let mut holes = Vec::from_iter(faults.map(|span| &span.samples).chain(silences).cloned());
        if holes.is_empty() {
            items.push(Item { example: example.clone(), recording, start: 0 });
            continue;
        }
        holes.sort_by_key(|hole| hole.start);
        let mut start = 0;
        for hole in holes.into_iter().chain(std::iter::once(samples..samples)) {
            items.extend(
                (start < hole.start)
                    .then(|| cut((recording, example), start..hole.start, step, normal)),
            );
            start = start.max(hole.end);
        }
    }
    items
}

/// How many of the samples lie in silences.
fn silent(Example { silences, .. }: &Example, samples: &Range<usize>) -> usize {
    let later = &silences[silences.partition_point(|it| it.end <= samples.start)..];
    let inside = later.iter().take_while(|it| it.start < samples.end);
    inside.map(|it| it.end.min(samples.end) - it.start.max(samples.start)).sum()
}

/// The windows that have a label, and readings for half of their time.
pub(super) fn windows(
    recordings: &[Example],
    step: f64,
    Windows { length, stride }: Windows,
    normal: &str,
    warnings: &mut Vec<String>,
) -> Result<Vec<Item>> {
    let starts =
        |it: &Example| (0..(it.trace.samples() + 1).saturating_sub(length)).step_by(stride);
    let size = |it: &Example| {
        starts(it).len().saturating_mul(length * (it.trace.values().len() / it.trace.samples()))
    };
    let own: usize = recordings.iter().map(|it| it.trace.values().len()).sum();
    if recordings.iter().map(size).fold(0, usize::saturating_add) > MAX_VALUES.max(4 * own) {
        return Err(Error::invalid(
            "the windows overlap so much that they hold over 100 million values",
        )
        .with_help("set a longer `stride`"));
    }
    let (mut items, background) = (Vec::new(), background(recordings, normal));
    for (recording, example) in recordings.iter().enumerate() {
        let whole = example.spans.is_empty().then(|| example.required_label()).transpose()?;
        for samples in starts(example)
            .map(|start| start..start + length)
            .filter(|it| 2 * silent(example, it) <= length)
        {
            if let Some(label) = whole.or_else(|| label_of(&samples, &example.spans, background)) {
                items.push(cut((recording, example), samples, step, label));
            }
        }
    }
    let short = Vec::from_iter(recordings.iter().filter(|it| it.trace.samples() < length));
    if items.is_empty() {
        let longest = recordings.iter().map(|it| it.trace.samples()).max().unwrap_or(0);
        return Err(Error::invalid(format!(
            "no labelled window fits: one has {}, at a step of {step}, and the longest recording has {longest}",
            count(length, "sample")
        )));
    }
    warnings.extend(short.first().map(|first| {
        format!(
            "left out {} shorter than a window, first `{}`",
            count(short.len(), "recording"),
            first.name
        )
    }));
    Ok(items)
}

/// `normal` if any row has it, and otherwise the commonest label.
fn background<'a>(recordings: &'a [Example], normal: &str) -> &'a str {
    let sizes = sizes(recordings.iter().flat_map(|it| &it.spans).map(|it| (it, it.samples.len())));
    sizes.into_iter().max_by_key(|&(label, size)| (label == normal, size)).unwrap_or_default().0
}

fn sizes<'a>(spans: impl Iterator<Item = (&'a Span, usize)>) -> BTreeMap<&'a str, usize> {
    let mut sizes = BTreeMap::new();
    for (span, size) in spans {
        span.label.iter().for_each(|label| *sizes.entry(label.as_str()).or_default() += size);
    }
    sizes
}

/// That of an event which fills half of the window or has half of itself there, so that brief ones count too.
/// Otherwise the commonest, if half of the samples have one.
fn label_of<'a>(window: &Range<usize>, spans: &'a [Span], background: &str) -> Option<&'a str> {
    let spans = &spans[spans.partition_point(|span| span.samples.end <= window.start)..];
    let overlaps = spans.iter().take_while(|span| span.samples.start < window.end);
    let overlaps = overlaps
        .map(|it| (it, it.samples.end.min(window.end) - it.samples.start.max(window.start)));
    let events = overlaps.clone().filter(|&(span, overlap)| {
        span.label.as_deref() != Some(background)
            && 2 * overlap >= span.samples.len().min(window.len())
    });
    let largest =
        |sizes: BTreeMap<&'a str, usize>| sizes.into_iter().max_by_key(|it| it.1).map(|it| it.0);
    let all = Some(sizes(overlaps)).filter(|all| 2 * all.values().sum::<usize>() >= window.len());
    largest(sizes(events)).or_else(|| largest(all?))
}
