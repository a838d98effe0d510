//! The search for a primitive over a shape, a difference or a share. They are too many to search in full, so
//! each view is first scouted on a few traces.

use rayon::prelude::*;
use surmise_sdk::Result;
use surmise_sdk::stl::Window;

use super::options::TUNING;
use crate::group::Group;
use crate::impurity::Impurity;
use crate::primitive::Probe;
use crate::search::{Candidate, Search, better};
use crate::shares::Shares;
use crate::threshold::Thresholds;
use crate::view::{Shape, View};

const PERCENTS: [u8; 9] = [10, 20, 30, 40, 50, 60, 70, 80, 90];
/// The windows of shares start and end at so many equal parts of the trace: when scouting, and in full.
const SCOUTED_PARTS: usize = 2;
const PARTS: usize = 8;

/// The best such split, if it is clearly better than a plain one that leaves the impurity `plain`, or if
/// it is as good and the search `is_eager`.
pub(super) fn clearly_better(
    search: &Search,
    group: &Group,
    impurity: Impurity,
    plain: f64,
    is_eager: bool,
) -> Result<Option<Candidate>> {
    let unsplit = group.impurity(impurity);
    let clear = f64::max(unsplit - TUNING.gain * (unsplit - plain), TUNING.remainder * plain);
    let ceiling = if is_eager { plain } else { clear.min(plain - TUNING.least_lead) };
    if ceiling < 0.0 {
        return Ok(None);
    }
    let few = group.thinned(TUNING.scouted_traces);
    let is_promising =
        |it: &Candidate| unsplit - it.cut.score >= TUNING.promise * (unsplit - ceiling);

    let mut views = search.samples.shapes(search.samples.length_of(&group.traces));
    // The change of a change takes too long to say.
    views.retain(|view| !matches!(view.shape, Shape::Bend(_)));
    let scouted: Vec<_> =
        views.par_iter().map(|&it| search.scout(&few, it, impurity)).collect::<Result<_>>()?;
    let mut finalists = Vec::from_iter(scouted.into_iter().flatten().filter(is_promising));
    finalists.sort_by(Candidate::rank);
    let finalists = finalists.iter().take(TUNING.finalists).map(|it| it.probe.event.view);
    let best = search.best(group, &Vec::from_iter(finalists), impurity, ceiling)?;

    views.retain(|view| view.shape == Shape::Level);
    views.extend(search.plain_views());
    let scouted = views.par_iter().map(|&it| share(search, &few, it, impurity, SCOUTED_PARTS));
    let finalist = scouted.reduce(|| None, better).filter(is_promising);
    let share = finalist.and_then(|it| share(search, group, it.probe.event.view, impurity, PARTS));
    Ok(better(best, share.filter(|it| it.cut.score <= ceiling)))
}

/// The best split by a percentile of one view.
fn share(
    search: &Search,
    group: &Group,
    view: View,
    impurity: Impurity,
    parts: usize,
) -> Option<Candidate> {
    let shares = Shares::new(&search.samples.sheets(view, &group.traces));
    let (length, mut best) = (search.samples.length_of(&group.traces), None::<Candidate>);
    let mut thresholds = Thresholds::new(impurity, group);
    for (first, last) in
        (0..parts).flat_map(|first| (first + 1..=parts).map(move |last| (first, last)))
    {
        let (start, after) = (first * length / parts, last * length / parts);
        // A share of so few samples is no more than a peak.
        if after - start < PERCENTS.len() {
            continue;
        }
        let window = Window { start, end: after - 1 };
        for (peaks, percent) in shares.over(window, &PERCENTS).iter().zip(PERCENTS) {
            let cut = thresholds.judge(peaks, None, best.map_or(f64::MAX, |it| it.cut.score)).cut;
            best = better(
                best,
                cut.map(|cut| Candidate { cut, probe: Probe::share(view, window, percent) }),
            );
        }
    }
    best
}

/// The best split of the same family as `probe`, which is not plain.
pub(super) fn like(
    search: &Search,
    group: &Group,
    probe: Probe,
    impurity: Impurity,
    ceiling: f64,
) -> Result<Option<Candidate>> {
    let view = probe.event.view;
    match probe.percent {
        Some(_) => {
            Ok(share(search, group, view, impurity, PARTS).filter(|it| it.cut.score <= ceiling))
        }
        None => search.best(group, &[view], impurity, ceiling),
    }
}
