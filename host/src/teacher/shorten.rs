//! Shortens a word on which a Mealy system is nondeterministic, since a tester's words are long.

use surmise_sdk::{Letter, Output, Query, Result, Word};

use super::system::{Reason, System};

/// A shorter word that ends alike this many times is given up on.
const TRIES: usize = 8;
/// The most queries that one error message is worth.
const BUDGET: usize = 600;

/// A word, and two outputs that it has ended with.
pub(super) type Witness = (Word, [Output; 2]);

impl System {
    /// Cuts pieces out of the word, longest first, for as long as it still ends in two ways.
    pub(super) fn shorten(&mut self, mut witness: Witness) -> Witness {
        let mut budget = BUDGET;
        // A failure or a limit here takes nothing from the word found so far.
        while let Ok(Some(shorter)) = self.cut_a_piece(&witness, &mut budget) {
            witness = shorter;
        }
        witness
    }

    fn cut_a_piece(
        &mut self,
        (word, answers): &Witness,
        budget: &mut usize,
    ) -> Result<Option<Witness>> {
        for length in (1..word.len()).rev() {
            for start in 0..word.len() - length {
                if *budget < TRIES {
                    return Ok(None);
                }
                let shorter = [&word[..start], &word[start + length..]].concat();
                let known = self.symbols.outputs().len();
                let first = self.last_output(&shorter, budget)?;
                // Any other familiar output means that the cut has led elsewhere.
                for _ in (1..TRIES).filter(|_| answers.contains(&first) || first.index() >= known) {
                    let other = self.last_output(&shorter, budget)?;
                    if other != first {
                        return Ok(Some((shorter, [first, other])));
                    }
                }
            }
        }
        Ok(None)
    }

    fn last_output(&mut self, word: &[Letter], budget: &mut usize) -> Result<Output> {
        *budget -= 1;
        Ok(self.run(&[Query::new(word)], Reason::Doubt)?[0].outputs[word.len() - 1])
    }
}
