//! Finds the primitive that best splits a group of traces: branch and bound over windows.
//!
//! A *block* is the set of windows that start in one aligned run of 2ᵏ samples and end in another.
//! Its widest and narrowest window bound every trace's peak, and so the impurity that any of its
//! windows can reach. Blocks are quartered level by level, and those that cannot match the best
//! split are dropped. While the survivors fit the budget the search is exact; past that only the
//! most promising go on, which makes it coarse to fine.
//!
//! Candidates are totally ordered and threads share nothing, so the thread count changes nothing.

use std::cmp::{Ordering, Reverse};

use rayon::prelude::*;
use surmise_sdk::stl::Window;
use surmise_sdk::{Context, Result};

use crate::group::Group;
use crate::impurity::{Impurity, SLACK};
use crate::primitive::{Event, Level, Probe, doubling_holds};
use crate::samples::Samples;
use crate::threshold::{Cut, Thresholds, Verdict};
use crate::view::View;
use crate::weighted;

/// How many blocks a level the first pass keeps. It only has to find a good split to prune with.
const SCOUTS: usize = 3;
/// Scoring a window costs about this many traces' work, however few it has.
const OVERHEAD: usize = 64;
/// How many times dearer a window is to score with weights.
const WEIGHTED_COST: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Candidate {
    pub(crate) cut: Cut,
    pub(crate) probe: Probe,
}

impl Candidate {
    /// Better candidates come first. Among equal cuts the simplest event wins, then the widest window.
    pub(crate) fn rank(&self, other: &Self) -> Ordering {
        let tie_break = |&Self { probe: Probe { event, window, percent }, .. }| {
            (percent, event, Reverse(window.end - window.start), window.start)
        };
        self.cut.rank(&other.cut).then_with(|| tie_break(self).cmp(&tie_break(other)))
    }
}

pub(crate) fn better(a: Option<Candidate>, b: Option<Candidate>) -> Option<Candidate> {
    a.into_iter().chain(b).min_by(Candidate::rank)
}

#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub(crate) samples: &'a Samples,
    pub(crate) level: Level,
    /// Windows × traces that one search may score.
    pub(crate) budget: usize,
    pub(crate) context: &'a Context,
}

struct Goal<'a> {
    group: &'a Group,
    impurity: Impurity,
    ceiling: f64,
    /// The samples that windows lie in.
    length: usize,
}

/// The windows that start in run `first` and end in run `last` of one level.
#[derive(Clone, Copy)]
struct Block {
    first: usize,
    last: usize,
}

impl Search<'_> {
    /// The signals' own levels.
    pub(crate) fn plain_views(&self) -> Vec<View> {
        (0..self.samples.signals).map(View::level).collect()
    }

    fn goal<'a>(&self, group: &'a Group, impurity: Impurity, ceiling: f64) -> Goal<'a> {
        let unsplit = if group.paths.is_some() { 0.0 } else { group.impurity(impurity) };
        let (ceiling, length) =
            (ceiling.min(unsplit - 10.0 * SLACK), self.samples.length_of(&group.traces));
        Goal { group, impurity, ceiling, length }
    }

    /// A good split on one view, at a small cost.
    pub(crate) fn scout(
        &self,
        group: &Group,
        view: View,
        impurity: Impurity,
    ) -> Result<Option<Candidate>> {
        let (goal, events) = (self.goal(group, impurity, f64::INFINITY), Event::all(&[view], &[0]));
        events.into_iter().try_fold(None, |best, event| self.explore(&goal, event, 1, best))
    }

    /// The best split on these views that gains anything and scores at most `ceiling`.
    pub(crate) fn best(
        &self,
        group: &Group,
        views: &[View],
        impurity: Impurity,
        ceiling: f64,
    ) -> Result<Option<Candidate>> {
        if group.classes.len() < 2 || views.is_empty() {
            return Ok(None);
        }
        let goal @ Goal { length, .. } = self.goal(group, impurity, ceiling);
        let cost = if group.paths.is_some() { WEIGHTED_COST } else { 1 };
        let affordable = self.budget / (cost * (group.traces.len() + OVERHEAD) * 2 * views.len());
        let windows = length * (length + 1) / 2;
        let every_hold = affordable / length >= windows;
        let holds = match self.level {
            Level::First | Level::Shapes => vec![0],
            Level::Second if every_hold => (0..length).collect(),
            Level::Second => doubling_holds(length),
        };
        let events = Event::all(views, &holds);
        let levels = length.ilog2() as usize + 1;
        let share = affordable / holds.len();
        let beam =
            if share >= windows { usize::MAX } else { (share / (4 * levels)).max(2 * SCOUTS) };
        let scouted = self.explore_all(&goal, &events, SCOUTS, None)?;
        let mut best = self.explore_all(&goal, &events, beam, scouted)?;

        // Bisect the holds that the doubling stepped over.
        let mut stride = best.filter(|_| !every_hold).map_or(0, |best| best.probe.event.hold / 2);
        while let Some(event) = best.map(|best| best.probe.event).filter(|_| stride > 0) {
            let holds = [event.hold.saturating_sub(stride), (event.hold + stride).min(length - 1)];
            best =
                self.explore_all(&goal, &holds.map(|hold| Event { hold, ..event }), beam, best)?;
            stride /= 2;
        }
        Ok(best)
    }

    fn explore_all(
        &self,
        goal: &Goal,
        events: &[Event],
        beam: usize,
        best: Option<Candidate>,
    ) -> Result<Option<Candidate>> {
        let explore = |&event| self.explore(goal, event, beam, best);
        events.par_iter().map(explore).try_reduce(|| None, |a, b| Ok(better(a, b)))
    }

    /// The better of `best` and this event's windows.
    fn explore(
        &self,
        goal: &Goal,
        event: Event,
        beam: usize,
        mut best: Option<Candidate>,
    ) -> Result<Option<Candidate>> {
        let Goal { group, impurity, length, .. } = *goal;
        let table = self.samples.peaks(event, &group.traces);
        let mut thresholds = Thresholds::new(impurity, group);
        let mut peaks = vec![0.0; group.traces.len()];
        let mut floors = peaks.clone();
        let ceiling = |best: Option<Candidate>| best.map_or(goal.ceiling, |best| best.cut.score);

        let mut blocks = vec![Block { first: 0, last: 0 }];
        for level in (0..=length.next_power_of_two().ilog2()).rev() {
            let mut open = Vec::new();
            for (index, block) in blocks.into_iter().enumerate() {
                if index % 4096 == 0 {
                    self.context.check_cancelled()?;
                }
                let window = Window {
                    start: block.first << level,
                    end: ((block.last + 1) << level).min(length) - 1,
                };
                let bounded = level > 0 && block.first < block.last && group.paths.is_none();
                if bounded {
                    let narrowest = Window {
                        start: ((block.first + 1) << level) - 1,
                        end: block.last << level,
                    };
                    table.over(narrowest, &mut floors);
                    peaks.copy_from_slice(&floors);
                    table.include(window.start, narrowest.start + 1, &mut peaks);
                    table.include(narrowest.end, window.end + 1, &mut peaks);
                } else {
                    table.over(window, &mut peaks);
                }
                let verdict = match &group.paths {
                    None => thresholds.judge(&peaks, bounded.then_some(&floors), ceiling(best)),
                    Some(paths) => {
                        let cut = weighted::best_cut(impurity, group, paths, &peaks);
                        let estimate = cut.map_or(0.0, |cut| cut.score);
                        Verdict {
                            cut: cut.filter(|cut| cut.score <= ceiling(best)),
                            estimate,
                            bound: f64::NEG_INFINITY,
                        }
                    }
                };
                let probe = Probe { event, window, percent: None };
                best = better(best, verdict.cut.map(|cut| Candidate { cut, probe }));
                open.push((block, verdict));
            }
            if level == 0 {
                break;
            }
            open.retain(|(_, verdict)| verdict.bound <= ceiling(best) + SLACK);
            let brief = if beam > SCOUTS && event.hold == 0 { length / 16 } else { 0 };
            keep_promising(&mut open, beam, brief.max(beam));
            blocks = open
                .iter()
                .flat_map(|(block, _)| block.quarters(length.div_ceil(1 << (level - 1))))
                .collect();
        }
        Ok(best)
    }
}

/// Keeps the `beam` best blocks, best first. A brief event shows in no wide window, so the best
/// `brief` of the blocks that hold the shortest windows stay too.
fn keep_promising(open: &mut Vec<(Block, Verdict)>, beam: usize, brief: usize) {
    open.sort_by(|(_, a), (_, b)| match (a.cut, b.cut) {
        (Some(first), Some(second)) => first.rank(&second),
        _ => a.estimate.total_cmp(&b.estimate).then(a.cut.is_none().cmp(&b.cut.is_none())),
    });
    let (mut kept, mut shortest) = (0, 0);
    open.retain(|(block, _)| {
        kept += 1;
        shortest += usize::from(block.first == block.last);
        kept <= beam || (block.first == block.last && shortest <= brief)
    });
}

impl Block {
    /// Its parts at the next level, which has `runs` runs.
    fn quarters(self, runs: usize) -> impl Iterator<Item = Self> {
        [(0, 0), (0, 1), (1, 0), (1, 1)]
            .into_iter()
            .map(move |(first, last)| Self {
                first: 2 * self.first + first,
                last: 2 * self.last + last,
            })
            .filter(move |part| part.first <= part.last && part.last < runs)
    }
}

#[cfg(test)]
mod tests;
