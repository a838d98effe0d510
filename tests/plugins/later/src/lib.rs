//! The frozen plugin's components on a plugin API with an appended field and method.
//! As a library for tests, it also gives the types that a later host would have.

include!(concat!(env!("OUT_DIR"), "/entry.rs"));

mod counter;

use abi_stable::prefix_type::PrefixTypeTrait;
pub use api::*;

#[abi_stable::export_root_module]
fn module() -> ModuleRef {
    Module { open: counter::open, appended: 42 }.leak_into_prefix()
}
