//! The conditions of formulas over a machine's steps.

use super::{ParseError, Parser, Result};
use crate::atom::{self, Atom, Side, Test};
use crate::lexer::{self, Token};
use crate::{Formula, Operator, Relation, Term};

pub(super) const AN_ATOM: &str = r#"a condition such as `input("NAME")` or `output(/regex/)`"#;

impl Parser<'_> {
    /// A condition on a step, as a comparison of the signal that stands for it.
    pub(super) fn atom(&mut self) -> Result<Formula> {
        let is_call = self.rest().starts_with('(');
        let atom = match self.word() {
            "input" if is_call => self.name_test(Side::Input)?,
            "output" if is_call => self.name_test(Side::Output)?,
            _ if matches!(self.token, Token::Name(_)) => self.argument_first()?,
            _ => {
                let (start, lower) = (self.span.start, self.value_first()?);
                // As in `20 <= amount <= 500`, the name may begin a second comparison.
                if matches!(lexer::token(self.text, self.span.end)?.0, Token::Relation(_)) {
                    let upper = self.argument_first()?;
                    return Ok(Formula::And(vec![self.signal_for(lower), self.signal_for(upper)]));
                }
                self.advance()?;
                Atom { span: start..self.consumed, ..lower }
            }
        };
        Ok(self.signal_for(atom))
    }

    fn signal_for(&mut self, atom: Atom) -> Formula {
        let atoms = self.atoms.get_or_insert_default();
        let known = atoms.iter().position(|it| (&it.side, &it.test) == (&atom.side, &atom.test));
        let position = known.unwrap_or(atoms.len());
        atoms.extend(known.is_none().then_some(atom));
        Formula::Compare(Term::Signal(position), Relation::Greater, Term::Number(0.0))
    }

    /// `amount > 500` or `packet in GUARD`.
    fn argument_first(&mut self) -> Result<Atom> {
        let (start, no_atom) = (self.span.start, self.unexpected(AN_ATOM));
        let (name, relation) = match (self.advance()?, &self.token) {
            (Token::Name(name), Token::Relation(relation)) => (name, Some(*relation)),
            (Token::Name(name), Token::Name(word)) if word == "in" => (name, None),
            _ => return Err(no_atom),
        };
        let no_value = || ParseError::new(self.span.clone(), "a value in JSON must follow this");
        let (value, length) = atom::value(&self.text[self.span.end..]).ok_or_else(no_value)?;
        self.span.end += length;
        self.advance()?;
        let test = relation.map_or(Test::In(value.clone()), |it| Test::Compares(it, value));
        Ok(Atom { side: Side::Argument(name), test, span: start..self.consumed })
    }

    /// `500 < amount`, up to the name, which is left as the current token.
    fn value_first(&mut self) -> Result<Atom> {
        let (start, no_atom) = (self.span.start, self.unexpected(AN_ATOM));
        let (value, length) = atom::value(&self.text[start..]).ok_or(no_atom.clone())?;
        self.span.end = start + length;
        self.advance()?;
        let (Token::Relation(relation), Token::Name(name)) = (self.advance()?, &self.token) else {
            return Err(no_atom);
        };
        let test = Test::Compares(atom::mirrored(relation), value);
        Ok(Atom { side: Side::Argument(name.clone()), test, span: start..self.span.end })
    }

    /// `input(…)` or `output(…)`.
    fn name_test(&mut self, side: Side) -> Result<Atom> {
        self.advance()?;
        self.expect('(')?;
        let test = match &self.token {
            Token::Name(name) => Test::Is(name.clone()),
            Token::Operator(Operator::Divide) => {
                let rest = &self.text[self.span.end..];
                let unclosed =
                    || ParseError::new(self.span.clone(), "this pattern has no closing `/)`");
                let length = atom::regex_length(rest).ok_or_else(unclosed)?;
                self.span.end += length + 1;
                Test::Matches(rest[..length].into())
            }
            _ => return Err(self.unexpected("a name in double quotes, or a `/regex/`")),
        };
        let span = self.span.clone();
        self.advance()?;
        self.expect(')')?;
        Ok(Atom { side, test, span })
    }
}
