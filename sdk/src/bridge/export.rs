//! What [`export!`](crate::export) expands to, so that authors need no `abi_stable` of their own.

use std::marker::PhantomData;

pub use abi_stable::library::LibHeader;
use abi_stable::library::{__call_root_module_loader, CheckTypeLayout, RootModuleResult};
use abi_stable::prefix_type::PrefixTypeTrait;
use abi_stable::std_types::ROption;
use surmise_plugin_api::log::SinkBox;
use surmise_plugin_api::plugin::PluginBox;
use surmise_plugin_api::{Module, ModuleRef, Outcome};

use super::panics::{catch, install_panic_hook};
use super::{log, plugin, to_outcome};
use crate::Plugin;

/// Makes this `cdylib` crate a Surmise plugin. It takes a function that returns the [`Plugin`](crate::Plugin).
///
/// The library's `tracing` spans and events then appear in the host's log.
#[macro_export]
macro_rules! export {
    ($module:expr) => {
        const _: () = {
            struct Entry;

            impl $crate::bridge::export::Entry for Entry {
                fn plugin() -> $crate::Plugin {
                    $module()
                }
            }

            // The name under which `abi_stable` looks for a library's header.
            #[unsafe(export_name = "_1as_0lib_1header_0root_bmodule_bloader")]
            static HEADER: $crate::bridge::export::LibHeader =
                $crate::bridge::export::header::<Entry>();
        };
    };
}

pub trait Entry {
    fn plugin() -> Plugin;
}

#[allow(unsafe_code)]
pub const fn header<E: Entry>() -> LibHeader {
    // SAFETY: the constructor returns a `ModuleRef`, which is the type named here.
    unsafe { LibHeader::from_constructor::<ModuleRef>(Library::<E>::module, CheckTypeLayout::Yes) }
}

struct Library<E>(PhantomData<E>);

impl<E: Entry> Library<E> {
    extern "C" fn module() -> RootModuleResult {
        __call_root_module_loader(|| Module { open: Self::open }.leak_into_prefix())
    }

    extern "C" fn open(sink: ROption<SinkBox>) -> Outcome<PluginBox> {
        to_outcome(catch("the plugin's module function", || {
            install_panic_hook();
            if let ROption::RSome(sink) = sink {
                log::forward_to(sink);
            }
            Ok(plugin::export(E::plugin()))
        }))
    }
}
