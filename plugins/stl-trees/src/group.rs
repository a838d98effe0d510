//! The traces that a search is to split.

use std::ops::Range;

use crate::impurity::Impurity;

/// A trace, the class that it should be sorted into, and what it weighs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Member {
    pub(crate) class: usize,
    pub(crate) trace: usize,
    pub(crate) weight: f32,
}

/// Traces that stand class by class.
pub(crate) struct Group {
    pub(crate) traces: Vec<usize>,
    pub(crate) classes: Vec<Range<usize>>,
    pub(crate) weights: Vec<f32>,
    /// Each class's weight.
    pub(crate) totals: Vec<f64>,
    /// Each trace's path robustness in standard deviations, if traces are weighted by it.
    pub(crate) paths: Option<Vec<f32>>,
}

impl Group {
    /// `paths` holds the path robustness of all training traces.
    pub(crate) fn new(members: &[Member], paths: Option<&[f32]>) -> Self {
        let mut members = members.to_vec();
        members.sort_unstable_by_key(|it| (it.class, it.trace));
        let (classes, mut end) = (members.chunk_by(|a, b| a.class == b.class), 0);
        let range = |class: &[Member]| {
            end += class.len();
            end - class.len()..end
        };
        Self {
            totals: classes.clone().map(|class| weight(class.iter())).collect(),
            classes: classes.map(range).collect(),
            weights: members.iter().map(|it| it.weight).collect(),
            paths: paths.map(|paths| members.iter().map(|it| paths[it.trace]).collect()),
            traces: members.iter().map(|it| it.trace).collect(),
        }
    }

    pub(crate) fn impurity(&self, impurity: Impurity) -> f64 {
        impurity.of(self.totals.iter().copied())
    }

    /// About `size` of the traces, from all classes alike. Each class keeps its weight.
    pub(crate) fn thinned(&self, size: usize) -> Self {
        let mut members = Vec::new();
        for (class, (range, total)) in self.classes.iter().zip(&self.totals).enumerate() {
            let kept =
                range.clone().step_by(range.len().div_ceil(size.div_ceil(self.classes.len())));
            let weight = exact(total / kept.len() as f64);
            members.extend(kept.map(|at| Member { class, trace: self.traces[at], weight }));
        }
        Self::new(&members, None)
    }
}

pub(crate) fn weight<'a>(members: impl Iterator<Item = &'a Member>) -> f64 {
    members.map(|it| f64::from(it.weight)).sum()
}

/// A weight whose sums do not depend on their order, so that equal splits tie.
pub(crate) fn exact(weight: f64) -> f32 {
    ((weight * 256.0).round() / 256.0) as f32
}
