//! A formula whose windows are spans of time, so that it fits samples at any times.

use crate::parser::{self, Parsed, Scale};
use crate::{Formula, ParseError, Signature, Term, Window};

/// A formula for a [`Monitor`](crate::host::Monitor) or for [`Violations`](crate::host::Violations).
pub struct Specification {
    text: String,
    seconds_per_unit: f64,
    /// Its bounds are positions among the signature's marks.
    pub(crate) formula: Formula,
    /// If it is a conjunction of `always`: what that asks of each sample.
    at_each_sample: Option<Formula>,
    pub(crate) signature: Signature,
    signals: Vec<usize>,
    unused: Vec<String>,
    hidden: Vec<String>,
    has_units: bool,
    narrowest_spread: f64,
}

impl Specification {
    /// Reads what [`Formula::parse`] does. A bound that names its unit is converted to the data's.
    pub fn parse(
        text: &str,
        signals: &[String],
        seconds_per_unit: f64,
    ) -> Result<Self, ParseError> {
        let Parsed { formula, scale, signals: named, unused, hidden } =
            parser::parse(text, signals, Scale::exact(seconds_per_unit))?;
        Ok(Self {
            text: text.into(),
            seconds_per_unit,
            at_each_sample: at_each_sample(&formula),
            formula,
            signature: Signature { marks: scale.marks, ..Signature::new(signals.into(), 1.0) },
            signals: named.into_iter().collect(),
            unused,
            hidden,
            has_units: scale.has_units,
            narrowest_spread: scale.narrowest_spread,
        })
    }

    /// The same formula for samples that are `step` apart. It is an error if a window holds none of them.
    pub fn on_grid(&self, step: f64) -> Result<Formula, ParseError> {
        let scale = Scale::grid(step, self.seconds_per_unit);
        Ok(parser::parse(&self.text, &self.signature.signals, scale)?.formula)
    }

    /// The positions of the signals that it names, in order.
    pub fn signals(&self) -> &[usize] {
        &self.signals
    }

    /// The named conditions that are no part of the last assertion, and so are not checked.
    pub fn unused(&self) -> &[String] {
        &self.unused
    }

    /// The signals that are not read, since it defines their names.
    pub fn hidden(&self) -> &[String] {
        &self.hidden
    }

    /// Whether a `spread` sees one sample at a time, and so is always 0, if they are `step` apart.
    pub fn has_blind_spread(&self, step: f64) -> bool {
        self.narrowest_spread < 0.99 * step
    }

    /// Whether a bound names its unit.
    pub fn has_units(&self) -> bool {
        self.has_units
    }

    /// Whether something in it looks back from the first sample only, where there is nothing to see.
    pub fn looks_back_from_the_start(&self) -> bool {
        looks_back(&self.formula)
    }

    /// Whether a verdict may have to wait for the trace's end. `less_always` leaves out a leading `always`.
    pub fn waits_for_the_end(&self, less_always: bool) -> bool {
        let formula = if less_always { self.less_always().1 } else { &self.formula };
        has_endless_window(formula)
    }

    /// Whether even the first sample's verdict may need all samples to be remembered.
    pub fn nests_an_endless_window(&self) -> bool {
        self.formula.contains(|it| {
            it.window_ahead().is_some() && it.operands().into_iter().any(has_endless_window)
        })
    }

    /// Each comparison of a signal with a number, as the signal's position and that number.
    pub fn thresholds(&self) -> Vec<(usize, f64)> {
        let (mut found, mut pending) = (Vec::new(), vec![&self.formula]);
        while let Some(formula) = pending.pop() {
            match formula {
                Formula::Compare(Term::Signal(signal), _, Term::Number(number))
                | Formula::Compare(Term::Number(number), _, Term::Signal(signal)) => {
                    found.push((*signal, *number));
                }
                _ => pending.extend(formula.operands()),
            }
        }
        found
    }

    /// The window of a leading `always`, and what stands under it.
    pub(crate) fn less_always(&self) -> (Window, &Formula) {
        match &self.formula {
            Formula::Always(window, inner) => (*window, inner),
            other => (Window::UNBOUNDED, self.at_each_sample.as_ref().unwrap_or(other)),
        }
    }

    pub(crate) fn time(&self, bound: usize) -> f64 {
        self.signature.marks.get(bound).copied().unwrap_or(f64::INFINITY)
    }
}

/// Each of a conjunction of `always` binds the samples in its own window.
fn at_each_sample(formula: &Formula) -> Option<Formula> {
    let clause = |part: &Formula| match part {
        Formula::Always(Window::UNBOUNDED, inner) => Some((**inner).clone()),
        Formula::Always(window, inner) => {
            let is_first_sample = Formula::Previous(Formula::Constant(false).into());
            let is_inside = Formula::Once(*window, is_first_sample.into());
            Some(Formula::Implies(is_inside.into(), inner.clone()))
        }
        _ => at_each_sample(part),
    };
    let Formula::And(parts) = formula else { return None };
    parts.iter().map(clause).collect::<Option<_>>().map(Formula::And)
}

fn has_endless_window(formula: &Formula) -> bool {
    formula.contains(|it| it.window_ahead().is_some_and(|window| window.end == usize::MAX))
}

fn looks_back(formula: &Formula) -> bool {
    use Formula::*;
    match formula {
        Compare(left, _, right) => term_looks_back(left) || term_looks_back(right),
        Once(..) | Historically(..) | Since(..) => true,
        Previous(_) | StrongPrevious(_) | Rise(_) | Fall(_) => true,
        Eventually(..) | Always(..) | Until(..) | Unless(..) | Next(_) | StrongNext(_) => false,
        _ => formula.operands().into_iter().any(looks_back),
    }
}

fn term_looks_back(term: &Term) -> bool {
    match term {
        Term::Number(_) | Term::Signal(_) => false,
        Term::Moving(..) => true,
        Term::Apply(_, inner) => term_looks_back(inner),
        Term::Combine(left, _, right) => term_looks_back(left) || term_looks_back(right),
        Term::Robustness(formula) => looks_back(formula),
    }
}
