//! Learners for symbolic automata.

mod classes;
#[cfg(test)]
mod fixtures;
mod lambda_star;
mod ledger;
mod mat_star;
mod router;
mod shared_guards;
mod symbolic_lsharp;

use surmise_sdk::{
    Algebra, DynAlgebra, Error, Kind, Letter, Output, Pick, Plugin, Query, Result, Teacher, Word,
};

/// The `shared-guards`, `symbolic-lsharp`, `mat-star` and `lambda-star` learners.
pub fn module() -> Plugin {
    Plugin::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
        .learner("shared-guards", shared_guards::SharedGuards::new)
        .supporting(&[Kind::Acceptor, Kind::Labeller])
        .learner("symbolic-lsharp", symbolic_lsharp::SymbolicLSharp::new)
        .supporting(&[Kind::SymbolicMealy])
        .learner("mat-star", mat_star::MatStar::new)
        .learner("lambda-star", lambda_star::LambdaStar::new)
}

/// The letter to use where any will do.
fn least_letter(algebra: &DynAlgebra) -> Result<Letter> {
    algebra
        .witness(&algebra.top(), Pick::Least)
        .ok_or_else(|| Error::invalid("the algebra has no letters"))
}

/// Asks about several words in one batch, which workers can share.
fn accepts_each(teacher: &mut dyn Teacher, words: &[Word]) -> Result<Vec<bool>> {
    let batch: Vec<_> = words.iter().map(|word| Query::new(word)).collect();
    Ok(teacher.ask(&batch)?.iter().map(|answer| *answer == [Output::ACCEPT]).collect())
}

/// Rivest and Schapire's binary search. Given that `agrees` holds of `low` and not of `high`, it
/// finds a position where it holds, and fails at the next.
fn breakpoint(
    mut low: usize,
    mut high: usize,
    mut agrees: impl FnMut(usize) -> Result<bool>,
) -> Result<usize> {
    while high - low > 1 {
        let middle = low.midpoint(high);
        if agrees(middle)? { low = middle } else { high = middle }
    }
    Ok(low)
}

/// Guards made with a lawful algebra's `and` and `not` cannot lose a letter.
fn lost_letter(algebra: &DynAlgebra, letter: Letter) -> Error {
    Error::failed(format!(
        "the {} algebra is inconsistent about the letter {}",
        algebra.config()["kind"],
        algebra.letter_to_json(&letter)
    ))
    .with_help("check the algebra with `surmise plugins test`")
}
