//! A plugin on the bare ABI as it stood at version 1.4.0, which uses what has been appended since 1.0.0.
//! Never edit this folder: if the host cannot use this library, the host has broken its promise.

#[path = "../api/lib.rs"]
mod api;
mod components;
mod passive;
mod relay;
mod systems;
mod witnesses;

use abi_stable::prefix_type::PrefixTypeTrait;
use abi_stable::std_types::{RErr, ROk};
pub use api::*;
use serde_json::Value;

#[abi_stable::export_root_module]
fn module() -> ModuleRef {
    Module { open: components::open }.leak_into_prefix()
}

/// An output or a label that is unknown, or that a kind lacks.
const NONE: u32 = u32::MAX;

fn refuse<T>() -> Outcome<T> {
    RErr(r#"{"kind": "invalid", "message": "not offered"}"#.into())
}

fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_default()
}

fn written(json: Value) -> Outcome<Json> {
    ROk(json.to_string().into())
}
