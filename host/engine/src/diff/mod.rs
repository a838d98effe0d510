//! Compares two automata by behaviour.

mod alphabets;
mod arguments;
mod comparison;
mod confirm;
mod labeller;
mod mealy;
mod reached;
mod renaming;
mod sfa;

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use surmise_sdk::{DynAlgebra, Error, Guard, Result, Sfa};

pub use self::comparison::{Comparison, Difference, Listing, Parting};
use crate::loaded::Loaded;
use crate::model::{SavedMachine, revive};
use crate::registry::Registry;

pub fn compare(
    a: &Path,
    b: &Path,
    listing: Listing,
    registry: &Arc<Registry>,
) -> Result<Comparison> {
    let listed = listing.limit();
    let ((ours, our_caveats), (theirs, their_caveats)) =
        (SavedMachine::read(a)?, SavedMachine::read(b)?);
    let algebras = [&ours, &theirs].map(|model| model.algebra().cloned());
    let load = |model, path| Loaded::new(model, path, || Ok(registry.clone()));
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
        (ours, theirs) if algebras == [None, None] => {
            let (ours, theirs) = (load((ours, our_caveats), a)?, load((theirs, their_caveats), b)?);
            (arguments::compare([&ours, &theirs], listed), "inputs")
        }
        (ours, theirs) if ours.kind() == theirs.kind() => {
            let (ours, our_answers) = answered(&load((ours, our_caveats), a)?);
            let (theirs, their_answers) = answered(&load((theirs, their_caveats), b)?);
            let (reconciled, answers) =
                (alphabets::reconcile(&ours, &theirs), [our_answers, their_answers]);
            (reconciled.map(|it| labeller::compare(it, answers, listed)), "letters")
        }
        (ours, theirs) => {
            let (ours, theirs) = (ours.kind().noun(), theirs.kind().noun());
            (Err(Error::invalid(format!("the first is {ours}, and the second {theirs}"))), "")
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
    found.equivalent = found.differences.is_empty() && found.renamed.is_empty();
    Ok(Comparison { symbols, algebras, ..found })
}

/// A model that answers whole words, with each state's answer.
fn answered(model: &Loaded) -> ((Sfa<Guard>, DynAlgebra), Vec<Value>) {
    let (labeller, algebra) = model.machine.as_labeller().expect("it has an algebra");
    let answers = labeller.labels().iter().map(|&it| model.symbols.output_to_json(it)).collect();
    ((labeller.into_sfa(), algebra.clone()), answers)
}
