//! Writes formulas, for [`Formula::parse`] and for RTAMT.
//!
//! Every operand that is not a single word is parenthesised or prefixed, so the text never rests
//! on precedence. RTAMT's differs from arithmetic's: it reads `a - b + c` as `a - (b + c)`.

use crate::{Formula, Function, Operator, Relation, Signature, Statistic, Term, Window};
use crate::{decimal, lexer};

impl Formula {
    /// The text that [`Formula::parse`] reads back.
    pub fn to_text(&self, signature: &Signature) -> String {
        Printer { signature, rtamt: None }.formula(self)
    }
}

impl Term {
    /// The text that [`Term::parse`] reads back.
    #[doc(hidden)]
    pub fn to_text(&self, signature: &Signature) -> String {
        Printer { signature, rtamt: None }.term(self)
    }
}

/// A signal's name, in quotes unless it is one plain word.
pub(crate) fn name(name: &str) -> String {
    if !name.is_empty() && lexer::name_length(name) == name.len() && lexer::keyword(name).is_none()
    {
        name.into()
    } else {
        serde_json::Value::from(name).to_string()
    }
}

pub(crate) struct Printer<'a> {
    pub(crate) signature: &'a Signature,
    /// If the text is for RTAMT: names a variable to stand for a term that it lacks.
    pub(crate) rtamt: Option<&'a dyn Fn(&Term) -> String>,
}

impl Printer<'_> {
    pub(crate) fn formula(&self, formula: &Formula) -> String {
        let join = |parts: &[Formula], word| {
            parts.iter().map(|part| self.operand(part)).collect::<Vec<_>>().join(word)
        };
        let connect =
            |left, word, right| format!("{} {word} {}", self.operand(left), self.operand(right));
        let infix = |left, word: &str, window, right| {
            format!(
                "({}) {word}{} ({})",
                self.formula(left),
                self.window(window),
                self.formula(right)
            )
        };
        match formula {
            // RTAMT has no constants, but these comparisons have their robustness.
            Formula::Constant(value) if self.rtamt.is_some() => {
                if *value { "1e999 > 0" } else { "0 > 1e999" }.into()
            }
            Formula::Constant(value) => value.to_string(),
            Formula::Compare(left, relation, right) => {
                let relation = match relation {
                    Relation::Less => "<",
                    Relation::LessOrEqual => "<=",
                    Relation::Greater => ">",
                    Relation::GreaterOrEqual => ">=",
                    Relation::Equal => "==",
                    Relation::NotEqual => "!==",
                };
                format!("{} {relation} {}", self.term(left), self.term(right))
            }
            Formula::Not(inner) => format!("not({})", self.formula(inner)),
            Formula::And(parts) if parts.is_empty() => self.formula(&Formula::Constant(true)),
            Formula::Or(parts) if parts.is_empty() => self.formula(&Formula::Constant(false)),
            Formula::And(parts) => join(parts, " and "),
            Formula::Or(parts) => join(parts, " or "),
            Formula::Implies(left, right) => connect(left, "implies", right),
            Formula::Iff(left, right) => connect(left, "iff", right),
            Formula::Xor(left, right) => connect(left, "xor", right),
            // RTAMT has no window that starts later and never ends.
            Formula::Eventually(window @ Window { start: 1.., end: usize::MAX }, inner)
            | Formula::Always(window @ Window { start: 1.., end: usize::MAX }, inner)
                if self.rtamt.is_some() =>
            {
                let word =
                    if matches!(formula, Formula::Always(..)) { "always" } else { "eventually" };
                let start = self.window(&Window { end: window.start, ..*window });
                format!("{word}{start}({word}({}))", self.formula(inner))
            }
            Formula::Eventually(window, inner) => {
                format!("eventually{}({})", self.window(window), self.formula(inner))
            }
            Formula::Always(window, inner) => {
                format!("always{}({})", self.window(window), self.formula(inner))
            }
            Formula::Until(left, window, right) => infix(left, "until", window, right),
            Formula::Previous(inner) => format!("prev({})", self.formula(inner)),
            Formula::StrongPrevious(inner) => format!("s_prev({})", self.formula(inner)),
            Formula::Once(window, inner) => {
                format!("once{}({})", self.window(window), self.formula(inner))
            }
            Formula::Historically(window, inner) => {
                format!("historically{}({})", self.window(window), self.formula(inner))
            }
            Formula::Since(left, window, right) => infix(left, "since", window, right),
            Formula::Next(inner) => format!("next({})", self.formula(inner)),
            Formula::StrongNext(inner) => format!("s_next({})", self.formula(inner)),
            Formula::Rise(inner) => format!("rise({})", self.formula(inner)),
            Formula::Fall(inner) => format!("fall({})", self.formula(inner)),
            // RTAMT fails on an `unless` with no window.
            Formula::Unless(left, window, right)
                if self.rtamt.is_some() && *window == Window::UNBOUNDED =>
            {
                let until = infix(left, "until", window, right);
                format!("always({}) or ({until})", self.formula(left))
            }
            Formula::Unless(left, window, right) => infix(left, "unless", window, right),
        }
    }

    fn operand(&self, formula: &Formula) -> String {
        match formula {
            Formula::Not(_) | Formula::Eventually(..) | Formula::Always(..) => {
                self.formula(formula)
            }
            _ => format!("({})", self.formula(formula)),
        }
    }

    fn time(&self, bound: usize) -> String {
        match bound {
            usize::MAX => "inf".into(),
            // RTAMT refuses a bound that is not exactly a multiple of the step.
            _ if self.rtamt.is_some() => decimal::product(self.signature.step, bound),
            _ => decimal::text(self.signature.time(bound)),
        }
    }

    fn window(&self, window: &Window) -> String {
        if *window == Window::UNBOUNDED {
            String::new()
        } else {
            format!("[{},{}]", self.time(window.start), self.time(window.end))
        }
    }

    fn term(&self, term: &Term) -> String {
        let operand = |term: &Term| match term {
            Term::Combine(..) => format!("({})", self.term(term)),
            _ => self.term(term),
        };
        match term {
            Term::Moving(..) | Term::Combine(_, Operator::Min | Operator::Max, _)
                if let Some(variable) = self.rtamt =>
            {
                variable(term)
            }
            Term::Number(number) => decimal::text(*number),
            Term::Signal(signal) => name(&self.signature.signals[*signal]),
            Term::Apply(function, inner) => {
                let function = match function {
                    Function::Abs => "abs",
                    Function::Sqrt => "sqrt",
                    Function::Exp => "exp",
                };
                format!("{function}({})", self.term(inner))
            }
            Term::Moving(statistic, inner, width) => {
                let (inner, width) = (self.term(inner), self.time(*width));
                match statistic {
                    Statistic::Mean => format!("mean({inner}, {width})"),
                    Statistic::Spread => format!("spread({inner}, {width})"),
                    Statistic::Change => format!("change({inner}, {width})"),
                    Statistic::Percentile(percent) => {
                        format!("percentile({inner}, {width}, {percent})")
                    }
                }
            }
            Term::Robustness(formula) => format!("({})", self.formula(formula)),
            Term::Combine(left, operator, right) => {
                let call = |name| format!("{name}({}, {})", self.term(left), self.term(right));
                let operator = match operator {
                    Operator::Add => '+',
                    Operator::Subtract => '-',
                    Operator::Multiply => '*',
                    Operator::Divide => '/',
                    Operator::Power => return call("pow"),
                    Operator::Min => return call("min"),
                    Operator::Max => return call("max"),
                };
                match **right {
                    // RTAMT finds `x - 1` ambiguous with `x` followed by `-1`.
                    Term::Number(number) if self.rtamt.is_some() => {
                        format!("{} {operator} ({})", operand(left), decimal::text(number))
                    }
                    _ => format!("{} {operator} {}", operand(left), operand(right)),
                }
            }
        }
    }
}
