//! A forest's pool: random primitives, each with every trace's peak.

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use surmise_sdk::stl::Window;
use surmise_sdk::{Context, Result, Rng, TrainingSet};

use crate::primitive::{Event, Level, Probe, doubling_holds};
use crate::samples::Samples;
use crate::shares::Shares;
use crate::view::{Shape, View};

struct Tuning {
    /// The pool has this many windows, unless their peaks would take more than `values`.
    windows: usize,
    values: usize,
    /// With shapes: the parts of the pool that the signals' own peaks get, and all percentiles. Peaks of shapes get the rest.
    plain: f64,
    percentiles: f64,
    /// The part of the percentiles that are of the signals themselves.
    plain_percentiles: f64,
    /// Shapes may lie anywhere in a trace, so this share of their windows covers most of it, and few are brief.
    long: f64,
    brief: f64,
    narrowest_mean: usize,
    /// A percentile reads its whole window in every trace, so fewer are computed where they would read more samples
    /// than this, or than `readings` times the data. Each then stands in the pool several times.
    samples_read: usize,
    readings: usize,
}

const TUNING: Tuning = Tuning {
    windows: 16_000,
    values: 32_000_000,
    plain: 0.1,
    percentiles: 0.4,
    plain_percentiles: 0.15,
    long: 0.2,
    brief: 0.1,
    narrowest_mean: 16,
    samples_read: 60_000_000,
    readings: 100,
};

#[derive(Clone)]
pub(crate) struct Feature {
    pub(crate) probe: Probe,
    pub(crate) peaks: std::sync::Arc<[f32]>,
}

#[derive(Clone, Copy)]
enum Source {
    Peaks(Event),
    Percentiles(View),
}

/// Each job has a generator of its own, so that the thread count changes nothing.
pub(crate) fn generators(count: usize, rng: &mut Rng) -> rayon::vec::IntoIter<Rng> {
    Vec::from_iter((0..count).map(|_| Rng::from_rng(rng))).into_par_iter()
}

pub(crate) fn pool(
    samples: &Samples,
    set: &TrainingSet,
    level: Level,
    rng: &mut Rng,
    context: &Context,
) -> Result<Vec<Feature>> {
    let all = Vec::from_iter(0..set.traces().len());
    let (length, size) = (samples.length_of(&all), TUNING.windows.min(TUNING.values / all.len()));
    let sources = sources(samples, length, level, size);
    let total: usize = set.traces().iter().map(|trace| trace.samples()).sum();
    let affordable = TUNING.samples_read.max(TUNING.readings * total * samples.signals);
    // A random window has about a third of a trace.
    let repeats =
        ((size as f64 * TUNING.percentiles) as usize * total / 3).div_ceil(affordable).max(1);

    let features = |(mut rng, (source, count)): (Rng, (Source, usize))| {
        context.check_cancelled()?;
        let is_plain = matches!(source, Source::Peaks(it) if it.view == View::level(it.view.base));
        let window = |rng: &mut Rng| {
            let own = samples
                .is_ragged()
                .then(|| set.traces()[rng.random_range(0..all.len())].samples() + 1);
            random_window(own.unwrap_or(length), is_plain, rng)
        };
        Ok(match source {
            Source::Peaks(event) => {
                let table = samples.peaks(event, &all);
                let feature = |_| {
                    let (window, mut peaks) = (window(&mut rng), vec![0.0; all.len()]);
                    table.over(window, &mut peaks);
                    Feature { probe: Probe { event, window, percent: None }, peaks: peaks.into() }
                };
                (0..count).map(feature).collect()
            }
            Source::Percentiles(view) => {
                let shares = Shares::new(&samples.sheets(view, &all));
                let feature = |_| {
                    let (window, percent) = (window(&mut rng), 5 * rng.random_range(1..20));
                    let peaks = shares.over(window, &[percent]).swap_remove(0).into();
                    Feature { probe: Probe::share(view, window, percent), peaks }
                };
                let features = Vec::from_iter((0..count.div_ceil(repeats)).map(feature));
                features.into_iter().cycle().take(count).collect()
            }
        })
    };
    let pool: Vec<Vec<Feature>> =
        generators(sources.len(), rng).zip(sources).map(features).collect::<Result<_>>()?;
    Ok(pool.into_iter().flatten().collect())
}

/// Each with how many of the pool's `size` windows it gets.
fn sources(samples: &Samples, length: usize, level: Level, size: usize) -> Vec<(Source, usize)> {
    let levels = Vec::from_iter((0..samples.signals).map(View::level));
    let mut shapes = if level == Level::Shapes { samples.shapes(length) } else { Vec::new() };
    // Means are much like the level and each other, and would crowd out the rest.
    shapes
        .retain(|view| !matches!(view.shape, Shape::Mean(width) if width < TUNING.narrowest_mean));
    let part = |part: f64| (size as f64 * part) as usize;
    let holds = if level == Level::First { vec![0] } else { doubling_holds(length.div_ceil(4)) };
    let events = Event::all(&levels, &holds);
    // First-level primitives get as many windows as all the held ones together.
    let share = |event: Event| if event.hold == 0 { (holds.len() - 1).max(1) } else { 1 };
    let plain = if shapes.is_empty() { size } else { part(TUNING.plain) };
    let windows = plain.div_ceil(events.iter().copied().map(share).sum());
    let mut sources =
        Vec::from_iter(events.into_iter().map(|it| (Source::Peaks(it), windows * share(it))));
    if !shapes.is_empty() {
        let Tuning { plain, percentiles, plain_percentiles, .. } = TUNING;
        let shares = |views: &[View]| views.iter().copied().map(Source::Percentiles).collect();
        let peaks = Event::all(&shapes, &[0]).into_iter().map(Source::Peaks).collect();
        let kinds: [(Vec<Source>, f64); 3] = [
            (peaks, 1.0 - plain - percentiles),
            (shares(&levels), percentiles * plain_percentiles),
            (shares(&shapes), percentiles * (1.0 - plain_percentiles)),
        ];
        for (kind, own) in kinds {
            let count = part(own).div_ceil(kind.len());
            sources.extend(kind.into_iter().map(|source| (source, count)));
        }
    }
    sources
}

/// Its width is uniform or, so that brief events get their turn, uniform in scale.
fn random_window(length: usize, is_plain: bool, rng: &mut Rng) -> Window {
    let is_brief = if is_plain { rng.random() } else { rng.random_bool(TUNING.brief) };
    let width = if !is_plain && rng.random_bool(TUNING.long) {
        rng.random_range(length - length / 4..=length)
    } else if is_brief {
        ((length as f64 + 1.0).powf(rng.random()) as usize).clamp(1, length)
    } else {
        rng.random_range(1..=length)
    };
    let start = rng.random_range(0..=length - width);
    Window { start, end: start + width - 1 }
}
