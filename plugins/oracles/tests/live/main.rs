//! The live oracles, driven through the ABI against small scripts and loopback servers.

mod http;
mod mangled;
mod programs;
mod socket;
mod tcp;
mod udp;
mod variables;

use serde_json::Value;
use surmise_sdk::testing::TestHost;
use surmise_sdk::{Error, Oracle, Result, Session};

/// The oracle of `base` with the keys of `changes` laid over it.
fn build(mut base: Value, changes: Value) -> Result<Box<dyn Oracle>> {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    TestHost::new([surmise_oracles::module()]).oracle(&base)
}

/// Resets the system, and returns its outputs on the inputs, all separated by spaces.
fn ask(session: &mut dyn Session, word: &str) -> Result<String> {
    session.reset()?;
    Ok(word.split(' ').map(|input| session.step(input)).collect::<Result<Vec<_>>>()?.join(" "))
}

#[track_caller]
fn assert_says(error: &Error, part: &str) {
    assert!(error.message().contains(part), "expected `{part}` in: {error}");
}
