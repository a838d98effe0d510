//! Simulates a symbolic automaton.

use std::path::Path;

use surmise_sdk::automata::saved::SavedSfa;
use surmise_sdk::{Context, Error, Oracle, Result};

pub(super) fn build(_saved: SavedSfa, path: &Path, _context: &Context) -> Result<Box<dyn Oracle>> {
    Err(Error::invalid("cannot simulate a symbolic automaton").in_file(path.display()))
}
