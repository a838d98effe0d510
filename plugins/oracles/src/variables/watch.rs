//! Options that should match at least once in a run. One that never does gives a smaller model in silence.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Watch(usize);

/// All workers share them.
#[derive(Default)]
pub(crate) struct Watches {
    /// Each one's warning, and whether it has matched.
    watches: Vec<(String, AtomicBool)>,
    outputs: Mutex<FxHashSet<String>>,
}

impl Watches {
    pub(crate) fn add(&mut self, warning: String) -> Watch {
        self.watches.push((warning, AtomicBool::new(false)));
        Watch(self.watches.len() - 1)
    }

    pub(crate) fn note_match(&self, watch: Watch) {
        self.watches[watch.0].1.store(true, Relaxed);
    }

    pub(crate) fn note_output(&self, output: &str) {
        if self.unmatched().next().is_some() && !self.outputs().contains(output) {
            self.outputs().insert(output.into());
        }
    }

    /// Says nothing if one of the model's outputs came only from a journal, since a match may have too.
    pub(crate) fn warnings(&self, model_outputs: &[&str]) -> Vec<String> {
        let seen = self.outputs();
        // The host has rewritten an output that held a secret.
        let saw_all = model_outputs.iter().all(|it| seen.contains(*it) || it.contains("${env:"));
        self.unmatched().filter(|_| saw_all).cloned().collect()
    }

    fn unmatched(&self) -> impl Iterator<Item = &String> {
        self.watches
            .iter()
            .filter(|(_, matched)| !matched.load(Relaxed))
            .map(|(warning, _)| warning)
    }

    fn outputs(&self) -> MutexGuard<'_, FxHashSet<String>> {
        self.outputs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
