//! Signals that the user defines from others.

use serde_json::{Map, Value};
use surmise_sdk::stl::host::Specification;
use surmise_sdk::stl::{Formula, Relation, Signature, Term, Trace, Tree, names_in};
use surmise_sdk::{Error, Result};

/// The most in a model.
const MAX_DERIVED: usize = 200;

#[derive(Clone)]
pub struct Derived {
    /// The measured signals, and then the derived ones.
    pub vocabulary: Signature,
    /// Each is over the signals before it.
    terms: Vec<Term>,
}

impl Derived {
    /// `table` has an expression for each name, in any order. An error is at its name.
    pub(crate) fn new(
        measured: &Signature,
        table: &Map<String, Value>,
        seconds_per_unit: f64,
    ) -> Result<Self> {
        if table.len() > MAX_DERIVED {
            return Err(Error::invalid(format!(
                "there are more than {MAX_DERIVED} derived signals"
            )));
        }
        let mut derived = Self { vocabulary: measured.clone(), terms: Vec::new() };
        let mut pending =
            Vec::from_iter(table.iter().map(|(name, it)| (name, it.as_str().unwrap_or_default())));
        while !pending.is_empty() {
            let waits = |text: &str| {
                names_in(text).iter().any(|used| pending.iter().any(|it| it.0 == used))
            };
            let next =
                pending.iter().position(|it| measured.signals.contains(it.0) || !waits(it.1));
            let (name, text) = pending.remove(next.unwrap_or(0));
            let refuse = |cause: String| {
                Error::invalid(format!("derived signal `{name}`: {cause}")).at(name)
            };
            if measured.signals.contains(name) {
                return Err(refuse("a column has that name already".into()));
            } else if next.is_none() {
                return Err(refuse("its definition depends on itself, or on one that does".into()));
            }
            let term = derived.term(text, seconds_per_unit).map_err(&refuse)?;
            derived.terms.push(term);
            derived.vocabulary.signals.push(name.clone());
            // Written out, it must still be within the limits of a formula.
            let own = Formula::Compare(
                Term::Signal(derived.vocabulary.signals.len() - 1),
                Relation::Less,
                Term::Number(0.0),
            );
            derived.written_out(&own).map_err(refuse)?;
        }
        Ok(derived)
    }

    fn term(&self, text: &str, seconds_per_unit: f64) -> Result<Term, String> {
        let Signature { signals, step, .. } = &self.vocabulary;
        Term::parse(text, &self.vocabulary).map_err(|error| error.message)?;
        // Only a specification knows the data's unit of time.
        let compared = Specification::parse(&format!("({text}) > 0"), signals, seconds_per_unit);
        match compared.and_then(|it| it.on_grid(*step)).map_err(|error| error.message)? {
            Formula::Compare(term, ..) => Ok(term),
            _ => unreachable!("a term was compared"),
        }
    }

    fn measured(&self) -> usize {
        self.vocabulary.signals.len() - self.terms.len()
    }

    /// Each one's position in the vocabulary, and its term.
    pub fn terms(&self) -> impl DoubleEndedIterator<Item = (usize, &Term)> {
        (self.measured()..self.vocabulary.signals.len()).zip(&self.terms)
    }

    pub(crate) fn to_json(&self) -> Map<String, Value> {
        let entry = |(at, term): (usize, &Term)| {
            (self.vocabulary.signals[at].clone(), term.to_text(&self.vocabulary).into())
        };
        self.terms().map(entry).collect()
    }

    /// Those that a text needs, directly or not, in order.
    pub fn used_by(&self, text: &str) -> Vec<(usize, &Term)> {
        let (mut names, mut used) = (names_in(text), Vec::new());
        for (at, term) in self.terms().rev() {
            if names.contains(&self.vocabulary.signals[at]) {
                names.extend(names_in(&term.to_text(&self.vocabulary)));
                used.insert(0, (at, term));
            }
        }
        used
    }

    /// The definitions that a text needs, each as `name = expression`.
    pub fn definitions(&self, text: &str) -> Vec<String> {
        let text_of = |term: &Term| term.to_text(&self.vocabulary);
        let define = |(at, term)| format!("{} = {}", text_of(&Term::Signal(at)), text_of(term));
        self.used_by(text).into_iter().map(define).collect()
    }

    /// A formula's text after its definitions, which `monitor` can run on the measured signals.
    pub fn specification(&self, formula: &Formula) -> String {
        let text = formula.to_text(&self.vocabulary);
        [self.definitions(&text), vec![text]].concat().join("; ")
    }

    /// The same formula over the measured signals.
    pub fn written_out(&self, formula: &Formula) -> Result<Formula, String> {
        if self.terms.is_empty() {
            return Ok(formula.clone());
        }
        let Signature { signals, step, .. } = &self.vocabulary;
        let measured = Signature::new(signals[..self.measured()].into(), *step);
        Formula::parse(&self.specification(formula), &measured).map_err(|error| error.message)
    }

    pub(crate) fn written_out_tree(&self, tree: &Tree) -> Result<Tree, String> {
        let Tree::Split { formula, holds, fails } = tree else { return Ok(tree.clone()) };
        Ok(Tree::split(
            self.written_out(formula)?,
            self.written_out_tree(holds)?,
            self.written_out_tree(fails)?,
        ))
    }

    /// The trace with the derived signals after its own. Fails with a signal and the first sample where it is undefined.
    pub fn extend(&self, trace: &Trace) -> Result<Trace, (usize, usize)> {
        self.terms().try_fold(trace.clone(), |trace, (at, term)| {
            let values = term.values(&trace);
            let undefined = values.iter().position(|value| !value.is_finite()).unwrap_or(0);
            Trace::new(at + 1, [trace.values(), &values].concat()).ok_or((at, undefined))
        })
    }
}
