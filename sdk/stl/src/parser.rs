//! Reads formulas in RTAMT's syntax, by precedence climbing.
//!
//! A parenthesis may open a term or a formula, so both are parsed as one kind of expression, and
//! each operator checks the kind of its operands.

use std::ops::Range;

use crate::atom::{self, Atom, Side, Test};
use crate::lexer::{self, Token};
use crate::{Formula, Operator, Relation, Signature, Term, Window, decimal, printer};

/// Everything that walks a formula recurses, so the parser bounds how deep one can be.
const MAX_DEPTH: usize = 200;
const AN_ATOM: &str = r#"a condition such as `input("NAME")` or `output(/regex/)`"#;

/// Why a text is not a formula, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ParseError {
    /// The bytes of the text that are at fault.
    pub span: Range<usize>,
    /// What is wrong with them.
    pub message: String,
}

impl ParseError {
    pub(crate) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}

type Result<T> = std::result::Result<T, ParseError>;

impl Formula {
    /// Reads a formula written as in RTAMT, with windows in the signature's time unit.
    pub fn parse(text: &str, signature: &Signature) -> Result<Self> {
        Ok(parse(text, signature, None)?.0)
    }

    /// Reads a formula over the steps of a machine, with windows in steps. Its conditions are the
    /// atoms that come with it: the one at position `i` is written "signal `i` is greater than 0".
    pub fn parse_over_steps(text: &str) -> Result<(Self, Vec<Atom>)> {
        parse(text, &Signature::new(Vec::new(), 1.0), Some(Vec::new()))
    }
}

fn parse(
    text: &str,
    signature: &Signature,
    atoms: Option<Vec<Atom>>,
) -> Result<(Formula, Vec<Atom>)> {
    let (token, span) = lexer::token(text, 0)?;
    let mut parser = Parser { text, signature, atoms, token, span, consumed: 0, nesting: 0 };
    let expression = parser.expression(Binding::Implies)?;
    if parser.token != Token::End {
        return Err(parser.unexpected("an operator or the end of the formula"));
    }
    Ok((expression.formula()?, parser.atoms.unwrap_or_default()))
}

/// How tightly an operator holds its operands, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Implies,
    Or,
    And,
    Since,
    Until,
    Comparison,
    Sum,
    Product,
    Operand,
}

enum Value {
    Term(Term),
    Formula(Formula),
}

struct Expression {
    value: Value,
    span: Range<usize>,
    height: usize,
}

impl Expression {
    fn formula(self) -> Result<Formula> {
        match self.value {
            Value::Formula(formula) => Ok(formula),
            Value::Term(_) => Err(ParseError::new(
                self.span,
                "this is a number, not a condition; compare it, as in `x > 0`",
            )),
        }
    }

    fn term(self) -> Result<Term> {
        match self.value {
            Value::Term(term) => Ok(term),
            Value::Formula(_) => Err(ParseError::new(
                self.span,
                "this is a condition, not a number; join conditions with `and`",
            )),
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    signature: &'a Signature,
    /// Those met so far, if the formula is over steps and not signals.
    atoms: Option<Vec<Atom>>,
    token: Token,
    span: Range<usize>,
    /// Where the previous token ended.
    consumed: usize,
    nesting: usize,
}

impl Parser<'_> {
    fn advance(&mut self) -> Result<Token> {
        self.consumed = self.span.end;
        let (token, span) = lexer::token(self.text, self.consumed)?;
        self.span = span;
        Ok(std::mem::replace(&mut self.token, token))
    }

    fn expect(&mut self, punctuation: char) -> Result<()> {
        if self.token != Token::Punctuation(punctuation) {
            return Err(self.unexpected(&format!("`{punctuation}`")));
        }
        self.advance().map(drop)
    }

    fn unexpected(&self, expected: &str) -> ParseError {
        let found = &self.text[self.span.clone()];
        let message = match self.token {
            Token::End => format!("expected {expected}, but the formula ends here"),
            _ if lexer::is_unsupported_operator(found) => format!(
                "the operator `{found}` is not supported; \
                 formulas have not, and, or, implies, eventually, always, until, \
                 prev, s_prev, once, historically and since"
            ),
            _ => format!("expected {expected}, found `{found}`"),
        };
        ParseError::new(self.span.clone(), message)
    }

    fn within_depth(&self, depth: usize) -> Result<usize> {
        if depth > MAX_DEPTH {
            let message = format!("the formula is nested more than {MAX_DEPTH} levels deep");
            return Err(ParseError::new(self.span.clone(), message));
        }
        Ok(depth)
    }

    /// An expression whose outermost operators bind at least as tightly as `loosest`. All binary
    /// operators group to the left, though RTAMT reads `a - b + c` as `a - (b + c)`.
    fn expression(&mut self, loosest: Binding) -> Result<Expression> {
        self.nesting = self.within_depth(self.nesting + 1)?;
        let mut left = self.operand()?;
        loop {
            if self.past_operator() == Some(Token::Since) {
                self.token = Token::Since;
            }
            let (binding, tighter) = match self.token {
                Token::Implies => (Binding::Implies, Binding::Or),
                Token::Or => (Binding::Or, Binding::And),
                Token::And => (Binding::And, Binding::Since),
                Token::Since => (Binding::Since, Binding::Until),
                Token::Until => (Binding::Until, Binding::Comparison),
                Token::Relation(_) => (Binding::Comparison, Binding::Sum),
                Token::Operator(Operator::Add | Operator::Subtract) => {
                    (Binding::Sum, Binding::Product)
                }
                Token::Operator(_) => (Binding::Product, Binding::Operand),
                _ => break,
            };
            if binding < loosest {
                break;
            }
            left = self.infix(left, tighter)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn infix(&mut self, left: Expression, tighter: Binding) -> Result<Expression> {
        let operator = self.advance()?;
        let window = self.window_of(&operator)?;
        let right = self.expression(tighter)?;
        let span = left.span.start..right.span.end;
        let mut height = left.height.max(right.height);
        let value = match operator {
            Token::Operator(operator) => {
                Value::Term(combine(left.term()?, operator, right.term()?))
            }
            Token::Relation(relation) => {
                Value::Formula(Formula::Compare(left.term()?, relation, right.term()?))
            }
            Token::Implies => {
                Value::Formula(Formula::Implies(left.formula()?.into(), right.formula()?.into()))
            }
            Token::Until => Value::Formula(Formula::Until(
                left.formula()?.into(),
                window,
                right.formula()?.into(),
            )),
            Token::Since => Value::Formula(Formula::Since(
                left.formula()?.into(),
                window,
                right.formula()?.into(),
            )),
            _ => {
                let conjunction = operator == Token::And;
                let chain_height = (left.height.saturating_sub(1)).max(right.height);
                let mut parts = vec![left.formula()?, right.formula()?];
                // A chain is one level, however long.
                if let ([Formula::And(chain), _], true) | ([Formula::Or(chain), _], false) =
                    (&mut parts[..], conjunction)
                {
                    let mut chain = std::mem::take(chain);
                    chain.extend(parts.pop());
                    (parts, height) = (chain, chain_height);
                }
                Value::Formula(if conjunction { Formula::And(parts) } else { Formula::Or(parts) })
            }
        };
        Ok(Expression { value, span, height: self.within_depth(height + 1)? })
    }

    fn operand(&mut self) -> Result<Expression> {
        let start = self.span.start;
        let prefix = self.past_operator().filter(|it| *it != Token::Since && self.is_prefix());
        self.token = prefix.unwrap_or(self.token.clone());
        let (value, height) = match self.token.clone() {
            Token::Name(_)
            | Token::Number(_)
            | Token::Function(_)
            | Token::Pow
            | Token::Operator(_)
                if self.atoms.is_some() =>
            {
                (Value::Formula(self.atom()?), 0)
            }
            _ if let Some(signal) = self.signal()? => {
                self.leaf(Value::Term(Term::Signal(signal)))?
            }
            Token::Number(number) => self.leaf(Value::Term(Term::Number(number)))?,
            Token::Constant(value) => self.leaf(Value::Formula(Formula::Constant(value)))?,
            Token::Punctuation('(') => {
                let inner = self.enclosed('(')?;
                self.expect(')')?;
                (inner.value, inner.height)
            }
            Token::Not
            | Token::Eventually
            | Token::Always
            | Token::Previous
            | Token::StrongPrevious
            | Token::Once
            | Token::Historically => self.prefixed_formula()?,
            Token::Function(_)
            | Token::Pow
            | Token::Operator(Operator::Add | Operator::Subtract) => self.prefixed_term()?,
            _ if self.atoms.is_some() => return Err(self.unexpected(AN_ATOM)),
            _ => return Err(self.unexpected("a signal, a number or a condition")),
        };
        Ok(Expression { value, span: start..self.consumed, height: self.within_depth(height)? })
    }

    /// The past-time operator that the current token spells, if it does. A quoted name spells none.
    fn past_operator(&self) -> Option<Token> {
        lexer::past_operator(&self.text[self.span.clone()])
    }

    /// Whether the current word is followed by an operand, so that it cannot be a signal.
    fn is_prefix(&self) -> bool {
        let next = lexer::token(self.text, self.span.end);
        let is_signal = self.signature.signals.iter().any(|it| *it == self.text[self.span.clone()]);
        match next {
            Ok((Token::Name(_), span)) if is_signal => {
                lexer::past_operator(&self.text[span]) != Some(Token::Since)
            }
            Ok((Token::Operator(Operator::Add | Operator::Subtract), _)) => !is_signal,
            Ok((Token::Punctuation(opening), _)) => matches!(opening, '(' | '['),
            Ok((Token::Relation(_) | Token::Operator(_) | Token::End, _)) => false,
            Ok((Token::And | Token::Or | Token::Implies | Token::Until, _)) => false,
            Ok(_) => true,
            Err(_) => !is_signal,
        }
    }

    /// A condition on a step, as a comparison of the signal that stands for it.
    fn atom(&mut self) -> Result<Formula> {
        let is_call = self.text[self.span.end..].trim_start().starts_with('(');
        let atom = match &self.text[self.span.clone()] {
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

    fn leaf(&mut self, value: Value) -> Result<(Value, usize)> {
        self.advance().map(|_| (value, 0))
    }

    fn enclosed(&mut self, opening: char) -> Result<Expression> {
        self.expect(opening)?;
        self.expression(Binding::Implies)
    }

    fn prefixed_formula(&mut self) -> Result<(Value, usize)> {
        let operator = self.advance()?;
        let window = self.window_of(&operator)?;
        let inner = self.expression(Binding::Comparison)?;
        let height = inner.height + 1;
        let inner = Box::new(inner.formula()?);
        let formula = match operator {
            Token::Eventually => Formula::Eventually(window, inner),
            Token::Always => Formula::Always(window, inner),
            Token::Previous => Formula::Previous(inner),
            Token::StrongPrevious => Formula::StrongPrevious(inner),
            Token::Once => Formula::Once(window, inner),
            Token::Historically => Formula::Historically(window, inner),
            _ => Formula::Not(inner),
        };
        Ok((Value::Formula(formula), height))
    }

    fn prefixed_term(&mut self) -> Result<(Value, usize)> {
        let operator = self.advance()?;
        let is_sign = matches!(operator, Token::Operator(_));
        let inner = if is_sign { self.expression(Binding::Operand)? } else { self.enclosed('(')? };
        let mut height = inner.height;
        let term = match (operator, inner.term()?) {
            (Token::Function(function), inner) => Term::Apply(function, inner.into()),
            (Token::Pow, base) => {
                let exponent = self.enclosed(',')?;
                height = height.max(exponent.height);
                combine(base, Operator::Power, exponent.term()?)
            }
            (Token::Operator(Operator::Add), inner) => inner,
            (_, Term::Number(number)) => Term::Number(-number),
            (_, inner) => combine(Term::Number(0.0), Operator::Subtract, inner),
        };
        if !is_sign {
            self.expect(')')?;
        }
        Ok((Value::Term(term), height + 1))
    }

    /// The signal that the current token names, if it does. A signal may share a keyword's name,
    /// as a force `F` does, where the next token rules the keyword out.
    fn signal(&self) -> Result<Option<usize>> {
        let position = |name: &str| self.signature.signals.iter().position(|signal| signal == name);
        let word = &self.text[self.span.clone()];
        let before_operand = || {
            let next = lexer::token(self.text, self.span.end).map(|(token, _)| token);
            matches!(
                next,
                Ok(Token::Punctuation('(' | '[')
                    | Token::Name(_)
                    | Token::Eventually
                    | Token::Always)
            )
        };
        match &self.token {
            Token::Name(name) if let Some(signal) = position(name) => Ok(Some(signal)),
            Token::Name(_) if lexer::is_unsupported_operator(word) && before_operand() => Ok(None),
            Token::Name(name) => {
                let known: Vec<_> = self
                    .signature
                    .signals
                    .iter()
                    .take(20)
                    .map(|name| printer::name(name))
                    .collect();
                let more = if known.len() < self.signature.signals.len() { ", …" } else { "" };
                let (name, known) = (printer::name(name), known.join(", "));
                Err(ParseError::new(
                    self.span.clone(),
                    format!("unknown signal `{name}`; the signals are {known}{more}"),
                ))
            }
            Token::Eventually | Token::Always | Token::Until => {
                Ok(position(word).filter(|_| !before_operand()))
            }
            _ => Ok(None),
        }
    }

    fn window_of(&mut self, operator: &Token) -> Result<Window> {
        use Token::{Always, Eventually, Historically, Once, Since, Until};

        match operator {
            Eventually | Always | Until | Once | Historically | Since => self.window(),
            _ => Ok(Window::UNBOUNDED),
        }
    }

    /// An optional `[start,end]`, as the samples that lie in it.
    fn window(&mut self) -> Result<Window> {
        if self.token != Token::Punctuation('[') {
            return Ok(Window::UNBOUNDED);
        }
        let opening = self.span.start;
        self.advance()?;
        let start = self.time()?;
        self.expect(if self.token == Token::Punctuation(':') { ':' } else { ',' })?;
        let end = self.time()?;
        self.expect(']')?;

        let error = |message: &str| Err(ParseError::new(opening..self.consumed, message));
        if start > end {
            return error("this window ends before it starts");
        } else if self.atoms.is_some() && [start, end].iter().any(|it| it.fract() > 0.0) {
            return error("this window counts steps, so its bounds are whole numbers");
        }
        // A step such as 1/60 is stored rounded, and 1 / 0.0166667 still means the sixtieth.
        let step = self.signature.step;
        let slack = |time: f64| 0.01 + (time / step).min(1e12) * 1e-14;
        let window = Window {
            start: (start / step - slack(start)).ceil() as usize,
            end: (end / step + slack(end)).floor() as usize,
        };
        if window.start > window.end {
            return error(&format!(
                "no sample lies in this window; samples are {} apart",
                decimal::text(step)
            ));
        }
        Ok(window)
    }

    fn time(&mut self) -> Result<f64> {
        let time = match &self.token {
            Token::Number(time) => *time,
            Token::Name(name) if name == "inf" => f64::INFINITY,
            _ => return Err(self.unexpected("a time of 0 or more")),
        };
        self.advance()?;
        if let Token::Name(_) = self.token {
            return Err(ParseError::new(
                self.span.clone(),
                "windows are in the data's own time unit; leave this out",
            ));
        }
        Ok(time)
    }
}

fn combine(left: Term, operator: Operator, right: Term) -> Term {
    Term::Combine(left.into(), operator, right.into())
}
