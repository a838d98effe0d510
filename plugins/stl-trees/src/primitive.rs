//! The formulas that a node may ask.
//!
//! Negating a formula only swaps a node's children, so `eventually` over a signal and over its
//! negative stands for `always` too.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::stl::{Formula, Relation, Statistic, Term, Window, shortest_decimal};

use crate::view::View;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    First,
    Second,
    Shapes,
}

/// What must happen at some sample of a window: a view passes a threshold, and stays past it for
/// `hold` more samples. First-level primitives have a hold of 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Event {
    pub(crate) hold: usize,
    pub(crate) view: View,
    pub(crate) falling: bool,
}

impl Event {
    /// Both directions of every view, at each of the holds.
    pub(crate) fn all(views: &[View], holds: &[usize]) -> Vec<Self> {
        let of_hold = |&hold| {
            views
                .iter()
                .flat_map(move |&view| [false, true].map(|falling| Self { hold, view, falling }))
        };
        holds.iter().flat_map(of_hold).collect()
    }
}

/// A primitive without its threshold. It gives each trace a *peak*: the highest value that the view, negated
/// for a falling event, reaches and holds in the window, or else a percentile of the view there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Probe {
    pub(crate) event: Event,
    pub(crate) window: Window,
    pub(crate) percent: Option<u8>,
}

impl Probe {
    pub(crate) fn share(view: View, window: Window, percent: u8) -> Self {
        Self { event: Event { hold: 0, view, falling: false }, window, percent: Some(percent) }
    }

    /// The primitive whose robustness is a trace's peak less `level`. `term` is the view's.
    pub(crate) fn primitive(self, mut term: Term, level: f64) -> Formula {
        let Self { event: Event { hold, falling, .. }, mut window, percent } = self;
        if let Some(percent) = percent {
            term = Term::Moving(
                Statistic::Percentile(percent),
                term.into(),
                window.end - window.start,
            );
            window.start = window.end;
        }
        let (relation, threshold) =
            if falling { (Relation::Less, -level) } else { (Relation::Greater, level) };
        let mut inner = Formula::Compare(term, relation, Term::Number(threshold + 0.0));
        if hold > 0 {
            inner = Formula::Always(Window { start: 0, end: hold }, Box::new(inner));
        }
        Formula::Eventually(window, Box::new(inner))
    }
}

/// Holds that span every scale: 0, 1, 2, 4, 8 and so on.
pub(crate) fn doubling_holds(samples: usize) -> Vec<usize> {
    std::iter::successors(Some(0), |hold| Some((2 * hold).max(1)))
        .take_while(|&hold| hold < samples)
        .collect()
}

/// A short level that peak `above` exceeds and peak `below` does not, near the middle of the gap.
/// `below` is −∞ when the window lies past the end of those traces; then any `spread` will do.
pub(crate) fn level_between(below: f64, above: f64, spread: f64) -> f64 {
    let low = if below.is_finite() { below } else { (above - spread).next_down().max(f64::MIN) };
    let level = shortest_decimal(0.6 * low + 0.4 * above, 0.4 * low + 0.6 * above);
    if (low..above).contains(&level) { level } else { low }
}
