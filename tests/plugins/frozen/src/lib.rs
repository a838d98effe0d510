//! A plugin as it was built on the day that plugin API 1.0.0 was fixed. Never edit `api` or `counter.rs`:
//! if the host cannot use this library, the host has broken its promise.

#[path = "../api/lib.rs"]
mod api;
mod counter;

use abi_stable::prefix_type::PrefixTypeTrait;
pub use api::*;

#[abi_stable::export_root_module]
fn module() -> ModuleRef {
    Module { open: counter::open }.leak_into_prefix()
}
