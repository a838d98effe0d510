//! Plugins as an outsider meets them: loading, faults, C, templates, and the promise of compatibility.

mod api_1_4;
mod c_oracles;
mod compatibility;
mod faults;
mod kinds;
mod loading;
mod release_1;
mod templates;

use serde_json::{Value, json};
use surmise_tests::{library, repository};

fn quickstart_oracle() -> Value {
    json!({ "kind": "model", "path": repository().join("examples/quickstart/file-server.dot") })
}

fn library_path(name: &str) -> String {
    library(name).to_str().unwrap().into()
}
