//! Compares two automata by behaviour.

mod alphabets;
mod comparison;
mod confirm;
mod mealy;
mod reached;
mod renaming;
mod sfa;

use std::path::Path;
use std::sync::Arc;

use surmise_sdk::{Error, Result};

use self::comparison::MAX_LISTED;
pub use self::comparison::{Comparison, Difference, Parting};
use crate::model::{SavedMachine, revive};
use crate::registry::Registry;

/// With `all`, each difference lists its group's shortest words.
pub fn compare(a: &Path, b: &Path, all: bool, registry: &Arc<Registry>) -> Result<Comparison> {
    let listed = if all { MAX_LISTED } else { 1 };
    let ((ours, our_caveats), (theirs, their_caveats)) =
        (SavedMachine::read(a)?, SavedMachine::read(b)?);
    let algebras = [&ours, &theirs].map(|model| model.algebra().cloned());
    let (compared, symbols) = match (ours, theirs) {
        (SavedMachine::Mealy(ours), SavedMachine::Mealy(theirs)) => {
            (mealy::compare(&ours, &theirs, listed), "inputs")
        }
        (SavedMachine::Sfa(ours), SavedMachine::Sfa(theirs)) => {
            let (ours, theirs) = (revive(&ours, a, registry)?, revive(&theirs, b, registry)?);
            (
                alphabets::reconcile(&ours, &theirs).and_then(|it| sfa::compare(it, listed)),
                "letters",
            )
        }
        (SavedMachine::Mealy(_), _) => {
            (Err(Error::invalid("the first is a Mealy machine, and the second an acceptor")), "")
        }
        (SavedMachine::Sfa(_), _) => {
            (Err(Error::invalid("the first is an acceptor, and the second a Mealy machine")), "")
        }
    };
    let mut found = compared.map_err(|error| {
        error.context(format!("cannot compare {} with {}", a.display(), b.display()))
    })?;
    let bounds = [our_caveats, their_caveats].map(|caveats| caveats.word_length);
    found.word_length = bounds.into_iter().flatten().min().map(usize::from);
    if let Some(bound) = found.word_length {
        // Each word is the shortest of its group, so no group within the bound is lost.
        found.differences.retain(|difference| difference.length() <= bound);
    }
    if !all {
        found.differences.iter_mut().for_each(|difference| difference.words.clear());
    }
    found.equivalent = found.differences.is_empty() && found.renamed.is_empty();
    Ok(Comparison { symbols, algebras, ..found })
}
