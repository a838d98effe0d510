//! Formulas as RTAMT can read them: with its names, and with variables for the functions that it lacks.

use std::cell::RefCell;

use crate::printer::Printer;
use crate::{Formula, Signature, Term, lexer};

/// Writes formulas for RTAMT. A statistic, a `min` or a `max` becomes a variable, which RTAMT must be fed.
pub struct RtamtWriter<'a> {
    signature: &'a Signature,
    renamed: Signature,
    variables: RefCell<Vec<(String, Term)>>,
}

impl<'a> RtamtWriter<'a> {
    /// The signals get the names that [`Signature::rtamt_names`] gives.
    pub fn new(signature: &'a Signature) -> Self {
        let renamed = Signature::new(signature.rtamt_names(), signature.step);
        Self { signature, renamed, variables: RefCell::default() }
    }

    /// The text of a formula.
    pub fn write(&self, formula: &Formula) -> String {
        Printer { signature: &self.renamed, rtamt: Some(&|term| self.variable(term)) }
            .formula(formula)
    }

    /// The variables in all that was written, each with the term that it stands for.
    pub fn variables(self) -> Vec<(String, Term)> {
        self.variables.into_inner()
    }

    fn variable(&self, term: &Term) -> String {
        let mut variables = self.variables.borrow_mut();
        if let Some((name, _)) = variables.iter().find(|(_, known)| known == term) {
            return name.clone();
        }
        let text = term.to_text(self.signature);
        let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        let mut name = Vec::from_iter(words).join("_");
        while self.renamed.signals.contains(&name) || variables.iter().any(|it| it.0 == name) {
            name.push('_');
        }
        variables.push((name.clone(), term.clone()));
        name
    }
}

impl Formula {
    /// The text for RTAMT, over the variables that [`Signature::rtamt_names`] gives. A statistic, a
    /// `min` or a `max` becomes one more.
    pub fn to_rtamt(&self, signature: &Signature) -> String {
        RtamtWriter::new(signature).write(self)
    }
}

impl Signature {
    /// A distinct RTAMT variable for each signal: its own name where RTAMT allows it, and
    /// otherwise that name with underscores in place of other characters or added at the end.
    pub fn rtamt_names(&self) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for signal in &self.signals {
            let mut name = signal.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            if lexer::name_length(&name) == 0 {
                name.insert(0, '_');
            }
            while rtamt_reserves(&name)
                || names.contains(&name)
                || (name != *signal && self.signals.contains(&name))
            {
                name.push('_');
            }
            names.push(name);
        }
        names
    }
}

fn rtamt_reserves(word: &str) -> bool {
    const OTHER_WORDS: &str = "s ms us ns ps time out topic import input output internal const real float long \
                               complex int bool assertion specification from rise fall";
    lexer::keyword(word).is_some()
        || lexer::prefix_word(word).is_some()
        || lexer::infix_word(word).is_some()
        || OTHER_WORDS.split(' ').any(|reserved| reserved == word)
}
