//! Checks the pipeline's properties on each hypothesis, and its flows on the last. Whatever a hypothesis
//! shows is put to the system: it is either a counterexample, or true of the system itself.

use surmise_sdk::{Error, ErrorKind, Output, Result, Teacher as _, Word};
use surmise_text::count;

use super::history::History;
use super::settings::Settings;
use crate::machine::{Labelled, Symbols};
use crate::questions::{Finding, Property, bypasses};
use crate::teacher::Teacher;

pub(super) struct Sentry {
    watches: Vec<Watch>,
    /// The words of `[examples] words`.
    flows: Vec<Word>,
    /// The run stops once so many properties are violated.
    limit: Option<usize>,
}

struct Watch {
    property: Property,
    /// The shortest violation that the system has shown, with its answer.
    witness: Option<(Word, Vec<Output>)>,
}

impl Sentry {
    pub(super) fn new(settings: &Settings, flows: &[Word], symbols: &Symbols) -> Result<Self> {
        let watch = |(name, text): (&String, &String)| {
            let property = Property::new(name, text, symbols);
            Ok(Watch {
                property: property.map_err(|it| Property::within_table(it, name))?,
                witness: None,
            })
        };
        let limit = settings.limits.violations;
        if limit.is_some() && settings.properties.is_empty() {
            return Err(Error::invalid("there are no `[properties]` to violate")
                .at("violations")
                .at("limits"));
        }
        let watches = settings.properties.iter().map(watch).collect::<Result<_>>()?;
        Ok(Self { watches, flows: flows.into(), limit })
    }

    /// A token for each value that a property singles out.
    pub(super) fn tokens(&self, symbols: &Symbols) -> Vec<Word> {
        let letters = self.watches.iter().flat_map(|watch| watch.property.telling_letters(symbols));
        letters.map(|letter| vec![letter]).collect()
    }

    /// For testing, which learns no model to search and has no run to cut short.
    pub(super) fn keep_only_properties(&mut self) {
        (self.flows, self.limit) = Default::default();
    }

    /// Returns a counterexample, if the hypothesis has a violation that the system does not share.
    pub(super) fn check(
        &mut self,
        hypothesis: &Labelled,
        longest: usize,
        teacher: &mut Teacher,
        history: &History,
    ) -> Result<Option<Word>> {
        let mut counterexample = None;
        for index in 0..self.watches.len() {
            let Watch { property, witness } = &mut self.watches[index];
            let longest = witness.as_ref().map_or(longest, |(word, _)| word.len() - 1);
            if let Some(word) = property.violation(hypothesis, teacher.symbols(), longest)? {
                let refutation = teacher.refute(hypothesis, &word)?;
                let run = refutation.as_ref().unwrap_or(&word);
                self.judge(run, teacher, history)?;
                counterexample = counterexample.or(refutation);
            }
        }
        Ok(counterexample)
    }

    /// Looks for violations in the system's own answer to a word that it has been asked.
    pub(super) fn judge(
        &mut self,
        word: &Word,
        teacher: &mut Teacher,
        history: &History,
    ) -> Result<()> {
        if self.watches.is_empty() {
            return Ok(());
        }
        let answer = teacher.recall(word)?;
        for index in 0..self.watches.len() {
            let Watch { property, witness } = &mut self.watches[index];
            let length = property.first_failure(word, &answer, teacher.symbols())?;
            let is_shorter =
                |length: &usize| witness.as_ref().is_none_or(|it| *length < it.0.len());
            let Some(length) = length.filter(is_shorter) else { continue };
            // A glitch is no bug. If this is one, the teacher has the run start again.
            teacher.confirm(&[&word[..length]])?;
            if witness.replace((word[..length].into(), answer[..length].into())).is_none() {
                let word = teacher.symbols().excerpt(&word[..length]);
                tracing::warn!("the system violates the property `{}` on {word}", property.name);
            }
            self.publish(teacher.symbols(), history);
        }
        let violated = self.watches.iter().filter(|watch| watch.witness.is_some()).count();
        match self.limit.filter(|&limit| violated >= limit) {
            Some(limit) => Err(Error::stopped(format!(
                "the limit of {} was reached",
                count(limit, "violation")
            ))),
            None => Ok(()),
        }
    }

    /// Forgets each violation whose answer a vote has overturned.
    pub(super) fn review(&mut self, teacher: &mut Teacher, history: &History) -> Result<()> {
        for Watch { property, witness } in &mut self.watches {
            if let Some((word, answer)) = witness
                && teacher.recall(word)? != *answer
            {
                tracing::warn!(
                    "the violation of `{}` rested on a wrong answer, and is withdrawn",
                    property.name
                );
                *witness = None;
            }
        }
        self.publish(teacher.symbols(), history);
        Ok(())
    }

    /// For a hypothesis that has passed its tests: has the system confirm each shortcut, and says which
    /// properties say nothing. `is_exact` spares the queries.
    pub(super) fn conclude(
        &mut self,
        hypothesis: &Labelled,
        (longest, is_exact): (usize, bool),
        teacher: &mut Teacher,
        history: &History,
    ) -> Result<Option<Word>> {
        let (mut shortcuts, mut warnings) = (Vec::new(), Vec::new());
        'flows: for flow in self.flows.iter().filter(|flow| flow.len() <= longest) {
            let found = bypasses(hypothesis, flow, longest).unwrap_or_else(|error| {
                warnings
                    .push(format!("an example is not searched for shortcuts: {}", error.message()));
                Vec::new()
            });
            for bypass in found {
                match if is_exact { Ok(None) } else { teacher.refute(hypothesis, &bypass.word) } {
                    Ok(None) => shortcuts.push(bypass.spell(flow, teacher.symbols())),
                    // The model has passed, whatever becomes of this.
                    Err(error) if error.kind() == ErrorKind::Stopped => {
                        teacher.take_halt();
                        warnings.push(format!("shortcuts may be missing: {}", error.message()));
                        break 'flows;
                    }
                    refuted => return refuted,
                }
            }
        }
        let (symbols, mut findings) = (teacher.symbols(), self.findings(teacher.symbols()));
        for (Watch { property, .. }, finding) in self.watches.iter_mut().zip(&mut findings) {
            finding.vacuous = finding.holds && property.is_vacuous(hypothesis, symbols, longest)?;
            warnings.extend(property.doubts(Some(hypothesis), symbols));
        }
        warnings.into_iter().for_each(|warning| history.warn(warning));
        history.found(findings, (!self.flows.is_empty()).then_some(shortcuts));
        Ok(None)
    }

    /// For words that were put to the system with no model to search: what the properties name and no run had.
    pub(super) fn doubts_of_runs(&self, symbols: &Symbols) -> Vec<String> {
        self.watches.iter().flat_map(|watch| watch.property.doubts(None, symbols)).collect()
    }

    fn findings(&self, symbols: &Symbols) -> Vec<Finding> {
        let finding = |Watch { property, witness }: &Watch| match witness {
            Some((word, answer)) => Finding::violated(property, word, answer, symbols),
            None => Finding::holding(property, false),
        };
        self.watches.iter().map(finding).collect()
    }

    fn publish(&self, symbols: &Symbols, history: &History) {
        history.found(self.findings(symbols), None);
    }
}
