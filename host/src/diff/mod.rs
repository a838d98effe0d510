//! `surmise diff`: compares two automata by behaviour.

use std::path::Path;
use std::sync::Arc;

use surmise_sdk::{Error, Result};

use crate::Exit;
use crate::registry::Registry;

pub(crate) fn run(_a: &Path, _b: &Path, _as_json: bool, _registry: &Arc<Registry>) -> Result<Exit> {
    Err(Error::failed("this build cannot compare automata"))
}
