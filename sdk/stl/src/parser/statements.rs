//! RTAMT's specifications: declarations, then assertions that may have names. The last is the formula.

use std::collections::{BTreeMap, BTreeSet};

use super::{AN_OPERATOR, Binding, Expression, ParseError, Parser, Result, Value};
use crate::lexer::{self, Token};
use crate::{Formula, Term};

/// Each use of a name copies its expression, so a few lines could make a vast formula.
const MAX_COPIED: usize = 100_000;
const TYPES: [&str; 6] = ["float", "int", "long", "complex", "real", "bool"];

/// The names that the statements so far have introduced.
#[derive(Default)]
pub(super) struct Names {
    defined: BTreeMap<String, Definition>,
    declared: BTreeSet<String>,
    imported_types: BTreeSet<String>,
    copied: usize,
}

struct Definition {
    expression: Expression,
    size: usize,
    is_used: bool,
}

impl Names {
    pub(super) fn defines(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub(super) fn is_used(&self, name: &str) -> bool {
        self.defined.get(name).is_some_and(|it| it.is_used)
    }

    pub(super) fn constant(&self, name: &str) -> Option<f64> {
        match self.defined.get(name)?.expression.value {
            Value::Term(Term::Number(number)) => Some(number),
            _ => None,
        }
    }

    pub(super) fn unused(self) -> Vec<String> {
        let is_unchecked =
            |it: &Definition| !it.is_used && matches!(it.expression.value, Value::Formula(_));
        self.defined.into_iter().filter(|(_, it)| is_unchecked(it)).map(|(name, _)| name).collect()
    }
}

impl Parser<'_> {
    pub(super) fn statements(&mut self) -> Result<Formula> {
        loop {
            if self.declaration()? {
                self.end_statement()?;
                continue;
            }
            let (name, size) = (self.assertion_name()?, self.size);
            let expression = self.expression(Binding::LOOSEST)?;
            self.end_statement()?;
            match name {
                _ if self.token == Token::End => return expression.formula(),
                Some(name) => self.define(name, expression, size)?,
                // RTAMT would drop this assertion for the next, and so hide a missing `and`.
                None => return Err(self.unexpected(AN_OPERATOR)),
            }
        }
    }

    /// What a name stands for, if a statement has defined it.
    pub(super) fn write_out(&mut self, name: &str) -> Result<Option<Expression>> {
        let Some(definition) = self.names.defined.get_mut(name) else { return Ok(None) };
        definition.is_used = true;
        self.size += definition.size;
        self.names.copied += definition.size;
        if self.names.copied > MAX_COPIED {
            let message = "with its names written out, the formula has over 100,000 parts";
            return Err(ParseError::new(self.span.clone(), message));
        }
        Ok(Some(definition.expression.clone()))
    }

    fn end_statement(&mut self) -> Result<()> {
        if self.token == Token::Punctuation(';') {
            self.advance()?;
        }
        Ok(())
    }

    fn define(&mut self, name: String, expression: Expression, size_before: usize) -> Result<()> {
        if self.names.defined.get(&name).is_some_and(|earlier| !earlier.is_used) {
            let message = format!("this replaces a definition of `{name}` that nothing has used");
            return Err(ParseError::new(expression.span, message));
        }
        let definition = Definition { expression, size: self.size - size_before, is_used: false };
        self.names.defined.insert(name, definition);
        Ok(())
    }

    /// Where the `=` after the current token stands, if there is one.
    fn equals_sign(&self) -> Option<usize> {
        let rest = self.rest();
        (rest.starts_with('=') && !rest.starts_with("==")).then_some(self.text.len() - rest.len())
    }

    /// Passes a name, and an `=` after it. Says whether there was one.
    fn name(&mut self) -> Result<(String, bool)> {
        let Token::Name(name) = self.token.clone() else { return Err(self.unexpected("a name")) };
        let sign = self.equals_sign();
        self.span.end = sign.map_or(self.span.end, |sign| sign + 1);
        self.advance()?;
        Ok((name, sign.is_some()))
    }

    fn assertion_name(&mut self) -> Result<Option<String>> {
        let (Token::Name(name), Some(sign)) = (&self.token, self.equals_sign()) else {
            return Ok(None);
        };
        if self.signals.contains(name) && name != "out" && !self.names.declared.contains(name) {
            let message = "equality is written `==`, and a sub-formula cannot have a signal's name";
            return Err(ParseError::new(sign..sign + 1, message));
        }
        Ok(Some(self.name()?.0))
    }

    /// Passes a declaration, if one starts here. Its words stay free for signals, as no operand follows one.
    fn declaration(&mut self) -> Result<bool> {
        if self.token == Token::Punctuation('@') {
            let unclosed = || ParseError::new(self.span.clone(), "this annotation has no `)`");
            self.span.end += self.text[self.span.end..].find(')').ok_or_else(unclosed)? + 1;
            return self.advance().map(|_| true);
        }
        let Ok((Token::Name(next), _)) = lexer::token(self.text, self.span.end) else {
            return Ok(false);
        };
        match self.word() {
            _ if lexer::infix_word(&next).is_some() => return Ok(false),
            "specification" => {
                self.advance()?;
                self.name()?;
            }
            "from" => {
                self.advance()?;
                self.name()?;
                if self.word() != "import" {
                    return Err(self.unexpected("`import`"));
                }
                self.advance()?;
                let (name, _) = self.name()?;
                self.names.imported_types.insert(name);
            }
            qualifier @ ("input" | "output" | "internal" | "const") => {
                self.advance()?;
                self.variable(qualifier == "const")?;
            }
            word if TYPES.contains(&word) || self.names.imported_types.contains(word) => {
                self.variable(false)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// A type, a name and perhaps a value. A signal's readings come before any value, and a variable's
    /// starting number does not stand in for a column that the data lacks.
    fn variable(&mut self, is_constant: bool) -> Result<()> {
        self.name()?;
        let ((name, has_value), size) = (self.name()?, self.size);
        self.names.declared.insert(name.clone());
        if is_constant && !has_value {
            return Err(self.unexpected("`=` and the constant's value"));
        } else if has_value {
            // A constant is one number, even if the next statement starts with a minus.
            let value =
                self.expression(if is_constant { Binding::Operand } else { Binding::LOOSEST })?;
            let is_number = matches!(value.value, Value::Term(Term::Number(_)));
            if is_constant || !(is_number || self.signals.contains(&name)) {
                self.define(name, value, size)?;
            }
        }
        Ok(())
    }
}
