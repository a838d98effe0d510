//! The commands as a user meets them.

mod commands;
mod manual;
mod pipelines;
mod verify;

use surmise_tests::Sandbox;

/// A folder with the quickstart example as `pipeline.toml`.
fn quickstart() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.surmise(&["init", "quickstart"]).exits(0);
    sandbox
}
