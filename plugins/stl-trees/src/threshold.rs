//! The best threshold on one peak a trace, mostly without sorting.
//!
//! A histogram of the peaks bounds the impurity of every threshold inside each bin. Only the bins
//! that could match the best split so far are sorted, and for most windows there are none.

use crate::group::Group;
use crate::impurity::{Impurity, Mix, SLACK};

/// A threshold, in the gap between two neighbouring peaks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cut {
    /// What the split leaves. Lower is better.
    pub(crate) score: f64,
    pub(crate) below: f32,
    pub(crate) above: f32,
}

impl Cut {
    /// The gap's width. A split by the traces' lengths alone has none.
    fn margin(&self) -> f32 {
        if self.below.is_finite() { self.above - self.below } else { 0.0 }
    }

    /// Better cuts come first: the lower score, then the wider margin.
    pub(crate) fn rank(&self, other: &Self) -> std::cmp::Ordering {
        self.score.total_cmp(&other.score).then_with(|| other.margin().total_cmp(&self.margin()))
    }

    /// Replaces `best` if this is better, so that the first of equals stays.
    pub(crate) fn offer_to(self, best: &mut Option<Self>) {
        if best.is_none_or(|best| self.rank(&best).is_lt()) {
            *best = Some(self);
        }
    }
}

/// What the peaks in one window say.
pub(crate) struct Verdict {
    /// The best cut, if it scores no more than the ceiling.
    pub(crate) cut: Option<Cut>,
    /// A score that some cut reaches.
    pub(crate) estimate: f64,
    /// No cut scores less on any peaks between the floors and these.
    pub(crate) bound: f64,
}

/// Scores windows for one group of traces, which stand class by class.
pub(crate) struct Thresholds<'a> {
    scorer: Scorer<'a>,
    peaks: Histogram,
    floors: Histogram,
    /// The impurity of the peaks below each bin.
    under: Vec<f64>,
    /// The impurity of the values in and above each bin.
    over: Vec<f64>,
    contenders: Vec<Contender>,
}

/// A peak, its trace's class, and that trace's weight.
type Contender = (f32, u32, f32);

impl<'a> Thresholds<'a> {
    pub(crate) fn new(impurity: Impurity, group: &'a Group) -> Self {
        let (classes, traces) = (&group.classes, group.traces.len());
        let bins = (2 * traces.isqrt()).clamp(8, 256);
        let histogram = || Histogram {
            bins,
            is_weighted: group.weights.iter().any(|&weight| weight != 1.0),
            bin_of: vec![0; traces],
            below: vec![0.0; classes.len() * (bins + 1)],
            mixes: vec![Mix::default(); bins + 1],
        };
        Self {
            scorer: Scorer { impurity, group },
            peaks: histogram(),
            floors: histogram(),
            under: vec![0.0; bins + 1],
            over: vec![0.0; bins + 1],
            contenders: Vec::new(),
        }
    }

    pub(crate) fn judge(&mut self, peaks: &[f32], floors: Option<&[f32]>, ceiling: f64) -> Verdict {
        let bins = self.peaks.bins;
        let (low, high) = finite_range(peaks);
        let per_bin =
            if high > low { ((bins - 1) as f32 / (high - low)).min(f32::MAX) } else { 0.0 };
        self.peaks.fill(self.scorer.group, peaks, low, per_bin);
        self.peaks.impurities(self.scorer.impurity, false, &mut self.under);
        self.peaks.impurities(self.scorer.impurity, true, &mut self.over);
        let estimate = least(self.under.iter().zip(&self.over).map(|(under, over)| under + over));
        let cut =
            self.best_cut(peaks, ceiling.min(estimate) + SLACK).filter(|cut| cut.score <= ceiling);

        let bound = floors.map_or(f64::NEG_INFINITY, |floors| {
            self.floors.fill(self.scorer.group, floors, low, per_bin);
            self.floors.impurities(self.scorer.impurity, true, &mut self.over);
            least((0..bins).map(|bin| self.bound(bin, &self.floors, ceiling + SLACK)))
        });
        Verdict { cut, estimate: cut.map_or(estimate, |cut| cut.score), bound }
    }

    /// No threshold in `bin` scores less on values between `floors` and the peaks: the peaks below
    /// the bin surely fail, and the floors above it surely hold.
    #[inline]
    fn bound(&self, bin: usize, floors: &Histogram, enough: f64) -> f64 {
        let loose = self.under[bin] + self.over[bin + 1];
        if loose > enough {
            return loose;
        }
        self.scorer
            .two_class_bound(|class| [self.peaks.below(class, bin), floors.below(class, bin + 1)])
            .unwrap_or(loose)
    }

    /// Searches each run of bins that may hold a cut within `limit`.
    fn best_cut(&mut self, peaks: &[f32], limit: f64) -> Option<Cut> {
        let group = self.scorer.group;
        let classes = 0..group.classes.len();
        let (mut best, mut next) = (None, 0);
        while let Some(first) =
            (next..self.peaks.bins).find(|&bin| self.bound(bin, &self.peaks, limit) <= limit)
        {
            next = (first + 1..self.peaks.bins)
                .find(|&bin| self.bound(bin, &self.peaks, limit) > limit)
                .unwrap_or(self.peaks.bins);
            // The gap before the run's first peak starts in an earlier bin.
            let occupied = |&bin: &usize| {
                classes
                    .clone()
                    .any(|class| self.peaks.below(class, bin) < self.peaks.below(class, bin + 1))
            };
            let first = (0..first).rfind(occupied).unwrap_or(first);
            self.contenders.clear();
            for (class, traces) in (0..).zip(&group.classes) {
                let members = self.peaks.bin_of[traces.clone()].iter().zip(traces.clone());
                let members = members
                    .filter(|&(&bin, _)| usize::from(bin).wrapping_sub(first) < next - first);
                members.for_each(|(_, at)| {
                    self.contenders.push((peaks[at], class, group.weights[at]))
                });
            }
            let mut failing: Vec<f64> =
                classes.clone().map(|class| self.peaks.below(class, first)).collect();
            self.scorer.descend(&mut self.contenders, &mut failing, limit, &mut best);
        }
        best
    }
}

#[derive(Clone, Copy)]
struct Scorer<'a> {
    impurity: Impurity,
    group: &'a Group,
}

impl Scorer<'_> {
    /// The score when so much of each class's weight fails.
    #[inline]
    fn score(self, failing: &[f64]) -> f64 {
        self.impurity.of(failing.iter().copied()) + self.holding_impurity(failing)
    }

    #[inline]
    fn holding_impurity(self, failing: &[f64]) -> f64 {
        self.impurity.of(self
            .group
            .totals
            .iter()
            .zip(failing)
            .map(|(total, failing)| total - failing))
    }

    /// The least score when the failing traces of each of two classes number within a range.
    /// Impurity is concave, so it is at a corner.
    #[inline]
    fn two_class_bound(self, range: impl Fn(usize) -> [f64; 2]) -> Option<f64> {
        let ([a, b], [c, d]) = (self.group.classes.len() == 2).then(|| (range(0), range(1)))?;
        Some(least([[a, c], [a, d], [b, c], [b, d]].iter().map(|failing| self.score(failing))))
    }

    /// Offers the gaps between `members`, and adds them to
    /// `failing`. It is a quicksort that skips each part that cannot come within `limit`.
    fn descend(
        self,
        members: &mut [Contender],
        failing: &mut [f64],
        limit: f64,
        best: &mut Option<Cut>,
    ) {
        if members.len() <= 24 {
            members.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mut below = f32::INFINITY;
            for &mut (above, class, weight) in members {
                self.offer(below, above, failing, best);
                failing[class as usize] += f64::from(weight);
                below = above;
            }
            return;
        }
        let mut after = failing.to_vec();
        members.iter().for_each(|&(_, class, weight)| after[class as usize] += f64::from(weight));
        let bound = self.two_class_bound(|class| [failing[class], after[class]]);
        let bound = bound.unwrap_or_else(|| {
            self.impurity.of(failing.iter().copied()) + self.holding_impurity(&after)
        });
        if bound > limit || members.iter().all(|member| member.0 == members[0].0) {
            return failing.copy_from_slice(&after);
        }
        let middle = members.len() / 2;
        let above = members.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0)).1.0;
        let (lower, upper) = members.split_at_mut(middle);
        let below = lower
            .iter()
            .fold(f32::NEG_INFINITY, |most, &(peak, ..)| if peak > most { peak } else { most });
        self.descend(lower, failing, limit, best);
        self.offer(below, above, failing, best);
        self.descend(upper, failing, limit, best);
    }

    fn offer(self, below: f32, above: f32, failing: &[f64], best: &mut Option<Cut>) {
        if below < above {
            Cut { score: self.score(failing), below, above }.offer_to(best);
        }
    }
}

struct Histogram {
    bins: usize,
    is_weighted: bool,
    bin_of: Vec<u8>,
    /// For each class, the weight of its values below each bin, and then of all.
    below: Vec<f64>,
    mixes: Vec<Mix>,
}

impl Histogram {
    fn fill(&mut self, group: &Group, values: &[f32], low: f32, per_bin: f32) {
        for (bin, &value) in self.bin_of.iter_mut().zip(values) {
            // Adding 2²³ rounds into the low bits, which vectorises where a checked cast does not.
            *bin = ((if value > low { value - low } else { 0.0 }) * per_bin + 8_388_608.0).to_bits()
                as u8;
        }
        for (class, below) in group.classes.iter().zip(self.below.chunks_exact_mut(self.bins + 1)) {
            if self.is_weighted {
                below.fill(0.0);
                for at in class.clone() {
                    below[(usize::from(self.bin_of[at]) + 1).min(self.bins)] +=
                        f64::from(group.weights[at]);
                }
                (1..=self.bins).for_each(|bin| below[bin] += below[bin - 1]);
                continue;
            }
            // Counting is quicker.
            let mut counts = [0u32; 256];
            self.bin_of[class.clone()].iter().for_each(|&bin| counts[usize::from(bin)] += 1);
            let mut sum = 0;
            for (below, count) in below[1..].iter_mut().zip(counts) {
                sum += count;
                *below = f64::from(sum);
            }
        }
    }

    fn below(&self, class: usize, bin: usize) -> f64 {
        self.below[class * (self.bins + 1) + bin]
    }

    /// The impurity of the values below each bin or, for the `upper` side, of the others.
    fn impurities(&mut self, impurity: Impurity, upper: bool, sides: &mut [f64]) {
        self.mixes.fill(Mix::default());
        for below in self.below.chunks_exact(self.bins + 1) {
            let (all, sign) = if upper { (below[self.bins], -1.0) } else { (0.0, 1.0) };
            self.mixes
                .iter_mut()
                .zip(below)
                .for_each(|(mix, below)| *mix = impurity.add(*mix, all + sign * below));
        }
        sides.iter_mut().zip(&self.mixes).for_each(|(side, &mix)| *side = impurity.finish(mix));
    }
}

fn least(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::INFINITY, |least, value| if value < least { value } else { least })
}

/// The least and greatest finite value, in lanes so that it vectorises.
pub(crate) fn finite_range(values: &[f32]) -> (f32, f32) {
    const LANES: usize = 8;
    let (mut lows, mut highs) = ([f32::MAX; LANES], [f32::MIN; LANES]);
    let mut widen = |chunk: &[f32]| {
        for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(chunk) {
            let finite = if value >= f32::MIN { value } else { f32::MAX };
            *low = if finite < *low { finite } else { *low };
            *high = if value > *high { value } else { *high };
        }
    };
    let (chunks, rest) = values.as_chunks::<LANES>();
    chunks.iter().for_each(|chunk| widen(chunk));
    widen(rest);
    (lows.into_iter().fold(f32::MAX, f32::min), highs.into_iter().fold(f32::MIN, f32::max))
}
