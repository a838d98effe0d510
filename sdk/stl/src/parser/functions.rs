//! Numbers that are made of others: by a sign, or by a function such as `abs` or `mean`.

use super::{Binding, Parser, Result, Value};
use crate::lexer::Token;
use crate::{Operator, Statistic, Term};

impl Parser<'_> {
    pub(super) fn signed(&mut self) -> Result<(Value, usize)> {
        let (sign, inner) = (self.advance()?, self.expression(Binding::Operand)?);
        let height = inner.height + 1;
        let term = match (sign, inner.term()?) {
            (Token::Operator(Operator::Add), inner) => inner,
            (_, Term::Number(number)) => Term::Number(-number),
            (_, inner) => combine(Term::Number(0.0), Operator::Subtract, inner),
        };
        Ok((Value::Term(term), height))
    }

    pub(super) fn call(&mut self) -> Result<(Value, usize)> {
        let (function, first) = (self.advance()?, self.enclosed('(')?);
        let mut height = first.height + 1;
        let mut term = first.term()?;
        match function {
            Token::Function(function) => term = Term::Apply(function, term.into()),
            Token::Statistic(mut statistic) => {
                let width = self.width_of(statistic)?;
                if let Statistic::Percentile(percent) = &mut statistic {
                    *percent = self.percentage()?;
                }
                term = Term::Moving(statistic, term.into(), width);
            }
            Token::Call(operator) => loop {
                let next = self.enclosed(',')?;
                height = self.within_depth(height.max(next.height + 1))?;
                term = combine(term, operator, next.term()?);
                if operator == Operator::Power || self.token != Token::Punctuation(',') {
                    break;
                }
                height += 1;
            },
            _ => unreachable!("the token is a function's"),
        }
        self.expect(')')?;
        Ok((Value::Term(term), height))
    }
}

pub(super) fn combine(left: Term, operator: Operator, right: Term) -> Term {
    Term::Combine(left.into(), operator, right.into())
}
