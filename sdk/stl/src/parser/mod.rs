//! Reads formulas in RTAMT's syntax, by precedence climbing.
//!
//! A parenthesis may open a term or a formula, so both are parsed as one kind of expression, and
//! each operator checks the kind of its operands.

mod functions;
mod statements;
mod steps;
mod windows;

use std::collections::BTreeSet;
use std::ops::Range;

use self::functions::combine;
use self::statements::Names;
use self::steps::AN_ATOM;
pub(crate) use self::windows::Scale;
use crate::atom::Atom;
use crate::lexer::{self, Token};
use crate::{Formula, Operator, Relation, Signature, Term, Window, printer};

/// Everything that walks a formula recurses, so the parser bounds how deep one can be.
const MAX_DEPTH: usize = 200;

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
    /// Reads a formula or a specification written as in RTAMT, with windows in the signature's time unit.
    /// That is a second wherever a bound names its unit.
    pub fn parse(text: &str, signature: &Signature) -> Result<Self> {
        Ok(parse(text, &signature.signals, Scale::grid(signature.step, 1.0))?.formula)
    }

    /// Reads a formula over the steps of a machine, with windows in steps. Its conditions are the
    /// atoms that come with it: the one at position `i` is written "signal `i` is greater than 0".
    #[doc(hidden)]
    pub fn parse_over_steps(text: &str) -> Result<(Self, Vec<Atom>)> {
        let mut parser = Parser::new(text, &[], Scale::grid(1.0, 1.0))?;
        parser.atoms = Some(Vec::new());
        let expression = parser.expression(Binding::LOOSEST)?;
        if parser.token != Token::End {
            return Err(parser.unexpected(AN_OPERATOR));
        }
        Ok((expression.formula()?, parser.atoms.unwrap_or_default()))
    }
}

impl Term {
    /// Reads one of a comparison's sides, such as `mean(x - y, 10)`.
    #[doc(hidden)]
    pub fn parse(text: &str, signature: &Signature) -> Result<Self> {
        let mut parser = Parser::new(text, &signature.signals, Scale::grid(signature.step, 1.0))?;
        let expression = parser.expression(Binding::LOOSEST)?;
        match expression.value {
            _ if parser.token != Token::End => Err(parser.unexpected(AN_OPERATOR)),
            Value::Term(term) => Ok(term),
            Value::Formula(_) => {
                Err(ParseError::new(expression.span, "this is a condition, not a number"))
            }
        }
    }
}

const AN_OPERATOR: &str = "an operator or the end of the formula";

pub(crate) struct Parsed {
    pub formula: Formula,
    pub scale: Scale,
    /// The positions of the signals that the text names.
    pub signals: BTreeSet<usize>,
    /// Named conditions that no later statement uses.
    pub unused: Vec<String>,
    /// Signals whose names stand for a definition instead.
    pub hidden: Vec<String>,
}

pub(crate) fn parse(text: &str, signals: &[String], scale: Scale) -> Result<Parsed> {
    let text = lexer::without_comments(text)?;
    let mut parser = Parser::new(&text, signals, scale)?;
    let formula = parser.statements()?;
    let Parser { scale, named_signals, names, .. } = parser;
    let hidden = signals.iter().filter(|it| names.is_used(it)).cloned().collect();
    Ok(Parsed { formula, scale, signals: named_signals, unused: names.unused(), hidden })
}

/// How tightly an operator holds its operands, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Xor,
    Iff,
    Implies,
    Or,
    And,
    Since,
    Unless,
    Until,
    Comparison,
    Sum,
    Product,
    Operand,
}

impl Binding {
    const LOOSEST: Self = Self::Xor;
}

#[derive(Clone)]
enum Value {
    Term(Term),
    Formula(Formula),
}

#[derive(Clone)]
struct Expression {
    value: Value,
    span: Range<usize>,
    height: usize,
    /// It is a condition that was hardly meant as a number, like `1 < x` in `1 < x < 2`.
    ends_in_comparison: bool,
}

impl Expression {
    /// As a condition, a term holds where it is positive.
    fn formula(self) -> Result<Formula> {
        match self.value {
            Value::Formula(formula) => Ok(formula),
            Value::Term(Term::Number(_)) => Err(ParseError::new(
                self.span,
                "this is a number, not a condition; compare a signal with it, as in `x > 0`",
            )),
            Value::Term(term) => Ok(Formula::Compare(term, Relation::Greater, Term::Number(0.0))),
        }
    }

    /// As a number, a condition is its robustness.
    fn term(self) -> Result<Term> {
        let advice = match self.value {
            Value::Term(term) => return Ok(term),
            Value::Formula(formula) if !self.ends_in_comparison => {
                return Ok(Term::Robustness(formula.into()));
            }
            Value::Formula(Formula::Compare(..)) => "join conditions with `and`",
            Value::Formula(_) => "bracket an operator with its operand, as in `x - (prev x) < 1`",
        };
        Err(ParseError::new(self.span, format!("this is a condition, not a number; {advice}")))
    }
}

struct Parser<'a> {
    text: &'a str,
    signals: &'a [String],
    named_signals: BTreeSet<usize>,
    scale: Scale,
    names: Names,
    /// Those met so far, if the formula is over steps and not signals.
    atoms: Option<Vec<Atom>>,
    token: Token,
    span: Range<usize>,
    /// Where the previous token ended.
    consumed: usize,
    nesting: usize,
    /// How many expressions have been built, with names written out.
    size: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, signals: &'a [String], scale: Scale) -> Result<Self> {
        let (token, span) = lexer::token(text, 0)?;
        Ok(Self {
            text,
            signals,
            named_signals: BTreeSet::new(),
            scale,
            names: Names::default(),
            atoms: None,
            token,
            span,
            consumed: 0,
            nesting: 0,
            size: 0,
        })
    }

    /// The current token as it is written. A quoted name keeps its quotes, and so spells no keyword.
    fn word(&self) -> &'a str {
        &self.text[self.span.clone()]
    }

    /// The text after the current token.
    fn rest(&self) -> &'a str {
        self.text[self.span.end..].trim_start()
    }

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
        let message = match self.token {
            Token::End => format!("expected {expected}, but the formula ends here"),
            _ => format!("expected {expected}, found `{}`", self.word()),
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
            if let Some(operator) = lexer::infix_word(self.word()) {
                self.token = operator;
            }
            let (binding, tighter) = match self.token {
                Token::Xor => (Binding::Xor, Binding::Iff),
                Token::Iff => (Binding::Iff, Binding::Implies),
                Token::Implies => (Binding::Implies, Binding::Or),
                Token::Or => (Binding::Or, Binding::And),
                Token::And => (Binding::And, Binding::Since),
                Token::Since => (Binding::Since, Binding::Unless),
                Token::Unless => (Binding::Unless, Binding::Until),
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
        if self.atoms.is_some() && tighter > Binding::Comparison {
            return Err(self.unexpected("`and`, `or` or another operator on conditions"));
        }
        let operator = self.advance()?;
        let window = self.window_of(&operator)?;
        let right = self.expression(tighter)?;
        let span = left.span.start..right.span.end;
        let mut height = left.height.max(right.height);
        let ends_in_comparison = matches!(operator, Token::Relation(_));
        let value = match operator {
            Token::Operator(operator) => {
                Value::Term(combine(left.term()?, operator, right.term()?))
            }
            Token::Relation(relation) => {
                Value::Formula(Formula::Compare(left.term()?, relation, right.term()?))
            }
            Token::And | Token::Or => {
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
            _ => {
                let (left, right) = (left.formula()?.into(), right.formula()?.into());
                Value::Formula(match operator {
                    Token::Implies => Formula::Implies(left, right),
                    Token::Iff => Formula::Iff(left, right),
                    Token::Xor => Formula::Xor(left, right),
                    Token::Until => Formula::Until(left, window, right),
                    Token::Unless => Formula::Unless(left, window, right),
                    _ => Formula::Since(left, window, right),
                })
            }
        };
        self.size += 1;
        Ok(Expression { value, span, height: self.within_depth(height + 1)?, ends_in_comparison })
    }

    fn operand(&mut self) -> Result<Expression> {
        let start = self.span.start;
        let prefix = lexer::prefix_word(self.word()).filter(|_| self.is_prefix());
        let function = lexer::function_word(self.word()).filter(|_| self.rest().starts_with('('));
        if let Some(operator) = prefix.or(function) {
            self.token = operator;
        }
        let mut ends_in_comparison = false;
        let (value, height) = match self.token.clone() {
            Token::Name(_)
            | Token::Number(_)
            | Token::Function(_)
            | Token::Call(_)
            | Token::Statistic(_)
            | Token::Operator(_)
                if self.atoms.is_some() =>
            {
                (Value::Formula(self.atom()?), 0)
            }
            Token::Name(name) if let Some(defined) = self.write_out(&name)? => {
                self.advance()?;
                (defined.value, defined.height)
            }
            _ if let Some(signal) = self.signal()? => {
                self.named_signals.insert(signal);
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
            | Token::Next
            | Token::StrongNext
            | Token::Once
            | Token::Historically => {
                let operator = self.advance()?;
                let window = self.window_of(&operator)?;
                let inner = self.expression(Binding::Comparison)?;
                ends_in_comparison = inner.ends_in_comparison;
                prefixed(&operator, window, inner)?
            }
            Token::Rise | Token::Fall => {
                let (operator, inner) = (self.advance()?, self.enclosed('(')?);
                self.expect(')')?;
                prefixed(&operator, Window::UNBOUNDED, inner)?
            }
            Token::Function(_) | Token::Call(_) | Token::Statistic(_) => self.call()?,
            Token::Operator(Operator::Add | Operator::Subtract) => self.signed()?,
            _ if self.atoms.is_some() => return Err(self.unexpected(AN_ATOM)),
            _ => return Err(self.unexpected("a signal, a number or a condition")),
        };
        self.size += 1;
        let (span, height) = (start..self.consumed, self.within_depth(height)?);
        Ok(Expression { value, span, height, ends_in_comparison })
    }

    /// Whether the current word is followed by an operand, so that it cannot be a signal.
    fn is_prefix(&self) -> bool {
        let word = self.word();
        let is_signal = self.signals.iter().any(|it| it == word) || self.names.defines(word);
        match lexer::token(self.text, self.span.end) {
            Ok((Token::Name(_), span)) if is_signal => {
                lexer::infix_word(&self.text[span]).is_none()
            }
            Ok((Token::Name(next), _)) if self.atoms.is_some() => next != "in",
            Ok((Token::Operator(Operator::Add | Operator::Subtract), _)) => !is_signal,
            Ok((Token::Punctuation(opening), _)) => matches!(opening, '(' | '['),
            Ok((Token::Relation(_) | Token::Operator(_) | Token::End, _)) => false,
            Ok((Token::And | Token::Or | Token::Implies | Token::Iff | Token::Until, _)) => false,
            Ok(_) => true,
            Err(_) => !is_signal,
        }
    }

    fn leaf(&mut self, value: Value) -> Result<(Value, usize)> {
        self.advance().map(|_| (value, 0))
    }

    fn enclosed(&mut self, opening: char) -> Result<Expression> {
        self.expect(opening)?;
        Ok(Expression { ends_in_comparison: false, ..self.expression(Binding::LOOSEST)? })
    }

    /// The signal that the current token names, if it does. A signal may share a keyword's name,
    /// as a force `F` does, where the next token rules the keyword out.
    fn signal(&self) -> Result<Option<usize>> {
        let position = |name: &str| self.signals.iter().position(|signal| signal == name);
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
            Token::Name(name) => {
                let known =
                    Vec::from_iter(self.signals.iter().take(20).map(|it| printer::name(it)));
                let more = if known.len() < self.signals.len() { ", …" } else { "" };
                let (name, known) = (printer::name(name), known.join(", "));
                Err(ParseError::new(
                    self.span.clone(),
                    format!("unknown signal `{name}`; the signals are {known}{more}"),
                ))
            }
            Token::Eventually | Token::Always | Token::Until => {
                Ok(position(self.word()).filter(|_| !before_operand()))
            }
            _ => Ok(None),
        }
    }
}

fn prefixed(operator: &Token, window: Window, inner: Expression) -> Result<(Value, usize)> {
    let height = inner.height + 1;
    let inner = Box::new(inner.formula()?);
    let formula = match operator {
        Token::Eventually => Formula::Eventually(window, inner),
        Token::Always => Formula::Always(window, inner),
        Token::Previous => Formula::Previous(inner),
        Token::StrongPrevious => Formula::StrongPrevious(inner),
        Token::Next => Formula::Next(inner),
        Token::StrongNext => Formula::StrongNext(inner),
        Token::Once => Formula::Once(window, inner),
        Token::Historically => Formula::Historically(window, inner),
        Token::Rise => Formula::Rise(inner),
        Token::Fall => Formula::Fall(inner),
        _ => Formula::Not(inner),
    };
    Ok((Value::Formula(formula), height))
}
