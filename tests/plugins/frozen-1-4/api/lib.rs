//! The stable ABI between Surmise and its plugins: types only, no logic.
//!
//! Plugin authors use `surmise-sdk`, and never see this crate.
//!
//! # Evolving it
//!
//! A built plugin works with every later host, so within major version 1 only these changes are allowed,
//! each with a new minor version:
//!
//! - appending a method **with a default body** to a trait, after the one marked `last_prefix_field`;
//! - appending a field to [`Module`];
//! - adding an optional key to a [`Json`] document.
//!
//! Plain structs and enums, the marks, supertraits and the package's name never change.

// The code that `abi_stable` derives trips these lints.
#![allow(non_local_definitions, unsafe_code, unreachable_pub, clippy::too_many_arguments)]

pub mod algebra;
pub mod c;
pub mod classifier;
pub mod learning;
pub mod log;
pub mod miner;
pub mod oracle;
pub mod plugin;

use abi_stable::library::RootModule;
use abi_stable::sabi_types::VersionStrings;
use abi_stable::std_types::{ROption, RResult, RString};
use abi_stable::{StableAbi, declare_root_module_statics, package_version_strings};

/// A JSON document: how anything that may grow crosses the boundary.
pub type Json = RString;

/// The result of a call: a value, or an error as JSON. No panic crosses the boundary.
pub type Outcome<T> = RResult<T, Json>;

/// What a library exports.
#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix(prefix_ref = ModuleRef)))]
#[sabi(missing_field(option))]
pub struct Module {
    /// Returns the library's plugin, whose events then go to the sink.
    #[sabi(last_prefix_field)]
    pub open: extern "C" fn(sink: ROption<log::SinkBox>) -> Outcome<plugin::PluginBox>,
}

impl RootModule for ModuleRef {
    declare_root_module_statics! {ModuleRef}
    const BASE_NAME: &'static str = "surmise_plugin";
    const NAME: &'static str = "surmise_plugin";
    const VERSION_STRINGS: VersionStrings = package_version_strings!();
}
