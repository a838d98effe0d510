//! The warnings of a monitor or of `eval`: logged as they arise, and kept for its report.

use std::collections::BTreeMap;

use surmise_data::{Affected, Filled, Interpolation};
use surmise_sdk::stl::host::Doubt;
use surmise_text::count;

/// How many long gaps of a file are listed, and how many warnings a report shows.
const MOST_GAPS: usize = 10;
const MOST_KEPT: usize = 50;

pub(super) struct Notes {
    /// The data's name.
    pub source: String,
    /// The end may never come, so nothing waits for it.
    pub is_live: bool,
    pub interpolation: Interpolation,
    pub kept: Vec<String>,
    gaps: usize,
    rows_filled: Affected,
    cells_filled: Affected,
    doubts: Doubts,
}

impl Notes {
    pub(super) fn new(source: String, is_live: bool, interpolation: Interpolation) -> Self {
        let (rows_filled, cells_filled, doubts, kept) = Default::default();
        Self { source, is_live, interpolation, kept, gaps: 0, rows_filled, cells_filled, doubts }
    }

    pub(super) fn warn(&mut self, warning: String) {
        tracing::warn!("{warning}");
        if self.kept.len() < MOST_KEPT {
            self.kept.push(warning);
        }
    }

    pub(super) fn warn_of_data(&mut self, warning: &str) {
        self.warn(format!("{}: {warning}", self.source));
    }

    pub(super) fn gap(&mut self, gap: &str, is_over: bool) {
        self.gaps += usize::from(is_over);
        if is_over && (self.is_live || self.gaps <= MOST_GAPS) {
            self.warn_of_data(&format!("{gap}, so a violation there would go unseen"));
        } else if !is_over && self.is_live && self.interpolation == Interpolation::Linear {
            self.warn_of_data(&format!(
                "{gap}; verdicts wait for the next one, unless `--interpolation hold` is given"
            ));
        } else if !is_over && self.is_live {
            self.warn_of_data(gap);
        }
    }

    /// Takes what is new about a trace. On a stream, the first of each kind is told at once.
    pub(super) fn fill(&mut self, trace: &str, Filled { rows, cells }: Filled, step: f64) {
        let counts = |notes: &Self| [notes.rows_filled.count, notes.cells_filled.count];
        let before = counts(self);
        self.rows_filled.note(trace, rows);
        self.cells_filled.note(trace, cells);
        for ((before, after), done) in before.into_iter().zip(counts(self)).zip(self.fillings(step))
        {
            if self.is_live && (before, after) == (0, 1) {
                self.warn_of_data(&format!("{done}, first in `{trace}`"));
            }
        }
    }

    fn fillings(&self, step: f64) -> [String; 2] {
        let rule = self.interpolation.name();
        [
            format!("resampled gaps between rows to a step of {step} by {rule}"),
            format!("filled gaps by {rule}"),
        ]
    }

    /// On a stream, the first of each kind is told at once.
    pub(super) fn doubt(&mut self, trace: &str, doubt: Doubt) {
        self.doubts.note(trace, doubt);
        if self.is_live && self.doubts.0[&doubt].count == 1 {
            self.warn(rests_on(doubt, &format!("trace `{trace}`")));
        }
    }

    pub(super) fn finish(&mut self, traces: usize, step: f64) {
        if !self.is_live {
            let [rows, cells] = self.fillings(step);
            let filled = [
                self.rows_filled.warning(&rows, traces),
                self.cells_filled.warning(&cells, traces),
            ];
            let more = self.gaps.checked_sub(MOST_GAPS).filter(|more| *more > 0);
            let more = more.map(|more| format!("and {}", count(more, "more long gap")));
            more.iter().chain(filled.iter().flatten()).for_each(|it| self.warn_of_data(it));
            self.doubts.warnings().into_iter().for_each(|warning| self.warn(warning));
        }
    }
}

/// The traces with each doubt. Their robustness may be infinite, which would read as certainty.
#[derive(Default)]
struct Doubts(BTreeMap<Doubt, Affected>);

impl Doubts {
    fn note(&mut self, trace: &str, doubt: Doubt) {
        self.0.entry(doubt).or_default().note(trace, true);
    }

    fn warnings(&self) -> Vec<String> {
        let warning = |(doubt, Affected { count: traces, first }): (&Doubt, &Affected)| {
            rests_on(*doubt, &format!("{}, first `{first}`", count(*traces, "trace")))
        };
        self.0.iter().map(warning).collect()
    }
}

fn rests_on(doubt: Doubt, traces: &str) -> String {
    match doubt {
        Doubt::EmptyWindow => format!(
            "a verdict rests on an empty window, which starts after the end of {traces}; \
             there `always` holds and `eventually` fails"
        ),
        _ => format!(
            "a verdict rests on an undefined value, such as 0/0, in {traces}; \
             a comparison with one fails, so its negation holds"
        ),
    }
}
