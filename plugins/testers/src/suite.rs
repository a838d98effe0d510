//! Spelling out a suite of tests and running it, for either kind of machine.

use surmise_sdk::{Letter, Output, Query, Result, Teacher, Word};

/// Every word of this length over `letters`, of which there must be some.
pub(crate) fn words_of(letters: Vec<Letter>, length: usize) -> impl Iterator<Item = Word> {
    let count = letters.len();
    let positions = std::iter::successors(Some(vec![0; length]), move |positions| {
        let raised = positions.iter().rposition(|&position| position + 1 < count)?;
        let mut next = positions.clone();
        next[raised] += 1;
        next[raised + 1..].fill(0);
        Some(next)
    });
    positions
        .map(move |positions| positions.into_iter().map(|position| letters[position]).collect())
}

/// Runs tests until the system departs from what is `expected`, and returns that word.
pub(crate) fn first_failure(
    mut tests: impl Iterator<Item = Word>,
    expected: impl Fn(&Word) -> Vec<Output>,
    teacher: &mut dyn Teacher,
) -> Result<Option<Word>> {
    // Batches start small because most hypotheses fail early, and grow so that workers seldom wait.
    let workers = teacher.workers().max(1);
    let mut size = 8 * workers;
    loop {
        let words: Vec<_> = tests.by_ref().take(size).collect();
        if words.is_empty() {
            return Ok(None);
        }
        let outputs: Vec<_> = words.iter().map(&expected).collect();
        let batch: Vec<_> =
            words.iter().zip(&outputs).map(|(word, expected)| Query { word, expected }).collect();
        if let Some(word) = teacher.test(&batch)? {
            return Ok(Some(word));
        }
        size = (size * 2).min(128 * workers);
    }
}
