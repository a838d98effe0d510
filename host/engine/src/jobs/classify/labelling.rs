//! Labels along a recording: from a table of events, and for rows that have none.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use surmise_data::{Example, Incident, Span};
use surmise_sdk::{Error, Result};
use surmise_text::{count, suggest};

/// The labels of whole traces and of their rows.
pub(super) fn labels_in(examples: &[Example]) -> BTreeSet<&str> {
    let of_rows = examples.iter().flat_map(|it| &it.spans).map(|span| &span.label);
    examples.iter().map(|it| &it.label).chain(of_rows).filter_map(Option::as_deref).collect()
}

/// Where no row is labelled `normal`, empty cells stand for it, since only the faults were marked. Otherwise
/// they say nothing. Returns a warning if there were any.
pub(super) fn settle_empty_cells(examples: &mut [Example], normal: &str) -> Option<String> {
    let labels = labels_in(examples);
    let (is_used, has_labels) = (labels.contains(normal), !labels.is_empty());
    let mut samples = 0;
    for example in examples {
        for span in example.spans.iter_mut().filter(|span| span.label.is_none()) {
            samples += span.samples.len();
            span.label = (!is_used).then(|| normal.into());
        }
    }
    let fate = if is_used { "left out".into() } else { format!("taken as `{normal}`") };
    (samples > 0 && has_labels)
        .then(|| format!("no label was given to {}, which were {fate}", count(samples, "sample")))
}

/// What an event may call a recording: its name or its file's, with or without the extension.
pub(super) fn names_of(example: &Example) -> BTreeSet<&str> {
    let (name, path) = (example.name.as_str(), Path::new(&example.name));
    let short =
        [path.file_name(), path.file_stem()].into_iter().flatten().filter_map(|it| it.to_str());
    short.chain(name.rsplit_once('.').map(|it| it.0)).chain([name]).collect()
}

/// Gives each sample the label of its event, or else `normal`. Warns of events that are in no recording, or in several.
pub(super) fn apply_events(
    examples: &mut [&mut Example],
    step: f64,
    events: &[Incident],
    normal: &str,
) -> Result<Vec<String>> {
    let mut named = HashMap::<&str, Vec<usize>>::new();
    for (at, example) in examples.iter().enumerate() {
        names_of(example).into_iter().for_each(|name| named.entry(name).or_default().push(at));
    }
    let mut shared = None;
    let (all, mut unused) = (Vec::from_iter(0..examples.len()), Vec::new());
    let mut hits = vec![Vec::new(); examples.len()];
    for event in events {
        let refuse = |cause: String| Error::invalid(cause).in_file(&event.place);
        let candidates = match &event.trace {
            Some(name) => named.get(name.as_str()).map_or(&[][..], Vec::as_slice),
            None => &all,
        };
        let mut met = Vec::new();
        for &at in candidates {
            let Example { name, origin, trace, .. } = &*examples[at];
            let [start, end] = event.steps_since(origin, step)?;
            // An event between two samples goes to the nearer.
            let (first, last) = match ((start - 0.01).ceil(), (end + 0.01).floor()) {
                (first, last) if first <= last => (first, last),
                _ => [start.midpoint(end).round(); 2].into(),
            };
            if last >= 0.0 && first < trace.samples() as f64 {
                hits[at].push((
                    first as usize..(last as usize).saturating_add(1).min(trace.samples()),
                    event,
                ));
                met.push(name);
            }
        }
        match met[..] {
            [] => unused.push(event),
            // Only a date means the same in every recording.
            [first, second, ..] if !event.is_dated() => {
                return Err(refuse(format!("this event could be in `{first}` or in `{second}`"))
                    .with_help("name its recording in a `trace` column, and give each recording a name of its own"));
            }
            [first, second, ..] if event.trace.is_none() && shared.is_none() => {
                let place = &event.place;
                shared = Some(format!(
                    "{place}: this event names no `trace`, so it labels both `{first}` and `{second}`"
                ));
            }
            _ => {}
        }
    }
    let warning = unused.first().map(|first| {
        let hint = first.trace.as_deref().filter(|name| !named.contains_key(name));
        let hint = hint.map(|name| {
            format!(
                "; there is no trace `{name}`: {}",
                suggest(name, examples.iter().map(|it| it.name.as_str()))
            )
        });
        let (place, all) = (&first.place, count(events.len(), "event"));
        format!(
            "{place}: no recording holds {} of {all}, first this one{}",
            unused.len(),
            hint.unwrap_or_default()
        )
    });
    if let Some(warning) = warning.as_ref().filter(|_| unused.len() == events.len()) {
        return Err(Error::invalid(warning));
    }
    for (example, hits) in examples.iter_mut().zip(hits) {
        (example.spans, example.label) = (spans(hits, example.trace.samples(), normal)?, None);
    }
    Ok(warning.into_iter().chain(shared).collect())
}

fn spans(
    mut hits: Vec<(std::ops::Range<usize>, &Incident)>,
    samples: usize,
    normal: &str,
) -> Result<Vec<Span>> {
    hits.sort_by_key(|(samples, _)| (samples.start, samples.end));
    let (mut spans, mut latest) = (Vec::<Span>::new(), None::<&Incident>);
    let mut push = |until: usize, label: &str| {
        let start = spans.last().map_or(0, |last| last.samples.end);
        match spans.last_mut() {
            _ if until <= start => {}
            Some(last) if last.label.as_deref() == Some(label) => last.samples.end = until,
            _ => spans.push(Span { samples: start..until, label: Some(label.into()) }),
        }
        start.max(until)
    };
    for (own, event) in hits {
        // One event may end at the very time that the next starts.
        if let Some(other) = latest.filter(|it| it.label != event.label)
            && push(own.start, normal) > own.start + 1
        {
            let message =
                format!("this `{}` overlaps the `{}` at {}", event.label, other.label, other.place);
            return Err(Error::invalid(message).in_file(&event.place));
        }
        push(own.start, normal);
        if push(own.end, &event.label) == own.end {
            latest = Some(event);
        }
    }
    push(samples, normal);
    Ok(spans)
}
