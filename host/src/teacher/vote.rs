//! Settles conflicting answers by asking again, and tells a glitch from a nondeterministic system.

use std::sync::atomic::Ordering::Relaxed;

use indexmap::IndexMap;
use surmise_sdk::{Error, ErrorKind, Letter, Output, Query, Result};

use super::Teacher;
use super::cache::{Conflict, SETTLED};
use super::system::Reason;

/// This many answers settle a vote if they are unanimous.
const QUICK_VOTES: usize = 3;
/// Otherwise this many do,
const FULL_VOTES: usize = 12;
/// unless this many of them dissent, which rare glitches do not explain.
const DISSENT: usize = 3;
/// Runs in one vote, those spoilt by a conflict earlier in the word included.
const MAX_RUNS: usize = 40;

impl Teacher {
    /// Repairs the cache if it was wrong. Returns whether that changed an answer that may have been used.
    pub(super) fn settle(&mut self, conflict: &Conflict) -> Result<bool> {
        let mut revised = false;
        loop {
            let replayed = self.system.counts.replayed();
            match self.vote(conflict, &mut revised) {
                // That vote ended the earlier run, and the user may have mended its cause since.
                Err(error)
                    if error.kind() == ErrorKind::Failed
                        && self.system.counts.replayed() > replayed => {}
                outcome => return outcome.map(|overturned| revised | overturned),
            }
        }
    }

    /// Sets `revised` if settling an earlier part of the word changes an answer.
    fn vote(&mut self, conflict: &Conflict, revised: &mut bool) -> Result<bool> {
        let (cached, seen) = self.cache.observation(conflict.node);
        if cached == conflict.seen || cached == Output::UNKNOWN {
            return Ok(false);
        } else if self.deterministic {
            return Err(self.nondeterminism(
                &conflict.word,
                [cached, conflict.seen],
                "the oracle declares itself deterministic, and is not".into(),
            ));
        }
        self.system.counts.conflicts.fetch_add(1, Relaxed);
        let mut votes: IndexMap<Output, usize> = IndexMap::new();
        for _ in 0..MAX_RUNS {
            let run = self.system.run(&[Query::new(&conflict.word)], Reason::Doubt)?.remove(0);
            match self.cache.record(&conflict.word, &run.outputs, run.repeated) {
                Err(earlier) if earlier.node != conflict.node => {
                    *revised |= self.settle(&earlier)?
                }
                _ => *votes.entry(run.outputs[run.outputs.len() - 1]).or_default() += 1,
            }
            let cast: usize = votes.values().sum();
            let Some((&leader, &support)) = votes.iter().max_by_key(|(_, count)| **count) else {
                continue;
            };
            if cast - support >= DISSENT {
                break;
            } else if cast >= if cast == support { QUICK_VOTES } else { FULL_VOTES } {
                self.system.forget_places();
                return self.apply(conflict, leader, (cached, seen));
            }
        }
        let other = votes.keys().copied().find(|&output| output != cached).unwrap_or(conflict.seen);
        let cause = self.likely_cause(&conflict.word, [cached, other], &votes);
        let witness = (conflict.word.clone(), [cached, other]);
        let (word, answers) = if self.system.symbols.algebra().is_some() {
            witness
        } else {
            self.system.shorten(witness)
        };
        Err(self.nondeterminism(&word, answers, cause))
    }

    fn apply(
        &mut self,
        conflict: &Conflict,
        winner: Output,
        (cached, seen): (Output, u8),
    ) -> Result<bool> {
        let symbols = &self.system.symbols;
        let loser = if winner == cached { conflict.seen } else { cached };
        let (kept, dropped) = (symbols.output_name(winner), symbols.output_name(loser));
        tracing::debug!(word = %symbols.word_to_json(&conflict.word), kept, dropped, overturned = winner != cached, "vote");
        if winner == cached {
            return Ok(false);
        } else if seen >= SETTLED {
            let cause = "a leaky reset: the answer held for a while and then changed for good, so something survives from one query to the next";
            return Err(self.nondeterminism(&conflict.word, [cached, winner], cause.into()));
        }
        self.cache.overturn(conflict.node, winner);
        Ok(conflict.node < self.first_unreported)
    }

    fn likely_cause(
        &self,
        word: &[Letter],
        answers: [Output; 2],
        votes: &IndexMap<Output, usize>,
    ) -> String {
        let exchanges = || answers.iter().filter_map(|&output| self.system.growth.exchange(output));
        let before = self.cache.recall(word).iter().rev().nth(1).copied();
        if self.system.symbols.algebra().is_some() {
            "the verdict depends on earlier words, on the time or on chance".into()
        } else if votes.len() > 2 && votes.values().all(|&count| count == 1) {
            let rule = exchanges()
                .find_map(|exchange| exchange.rule.as_ref())
                .map(|rule| format!(" ({rule})"));
            format!(
                "the reply holds a time, an id or a counter that no reset clears; keep it out of the output{}",
                rule.unwrap_or_default()
            )
        } else if exchanges().any(|exchange| exchange.received.is_empty()) {
            "a late reply, taken for silence; wait longer, or mark the end of a reply in another way".into()
        } else if before.is_some_and(|before| answers.contains(&before)) {
            "leftover bytes, or a late reply: one answer is that of the input before; make sure that each reply is read to its end".into()
        } else {
            "a leaky reset, which lets one query affect the next; or else a late reply, leftover bytes, or chance in the system".into()
        }
    }

    fn nondeterminism(&self, word: &[Letter], answers: [Output; 2], cause: String) -> Error {
        let symbols = &self.system.symbols;
        let [first, second] = answers.map(|output| symbols.output_name(output));
        let word = symbols.word_to_json(word);
        let outcome = if symbols.algebra().is_some() {
            format!("is sometimes {first} and sometimes {second}")
        } else {
            format!("ends sometimes with {first:?} and sometimes with {second:?}")
        };
        let resumed = self.system.counts.replayed() > 0;
        let change =
            if resumed { "; or the system or a secret has changed since the journal" } else { "" };
        Error::failed(format!(
            "the system is nondeterministic: the word {word} {outcome}\nlikely cause: {cause}{change}"
        ))
        .with_help("`surmise query` shows what the system sends for that word")
    }
}
