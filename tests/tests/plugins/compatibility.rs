#![allow(unsafe_code)]

#[path = "../../../host/engine/src/registry/handshake.rs"]
mod handshake;

use abi_stable::library::{AbiHeaderRef, ROOT_MODULE_LOADER_NAME};
use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{RErr, RNone, ROk, ROption, RSlice, RSome, RStr, RString};
use serde_json::json;
use surmise_later_dylib as later;
use surmise_tests::{Sandbox, library};

#[test]
fn plugins_of_an_earlier_and_a_later_api_run_beside_today_s() {
    for (first, second) in
        [("frozen", "lsharp"), ("lsharp", "frozen"), ("later", "lsharp"), ("lsharp", "later")]
    {
        let plugins = [library(first), library(second)];
        let pipeline = json!({ "pipeline": "learn", "plugins": plugins, "oracle": { "kind": "counter" }, "equivalence": { "kind": "one-word" } });
        let summary = Sandbox::new().run(&pipeline, &[]).exits(0).json();
        assert_eq!((&summary["states"], &summary["statement"]), (&json!(3), &json!("nine ticks")));
    }
}

struct LaterHost;

impl later::plugin::Host for LaterHost {
    fn settings(&self) -> later::Outcome<later::Json> {
        ROk(r#"{"folder": ".", "seed": 0, "appended": true}"#.into())
    }

    fn cancelled(&self) -> later::Outcome<ROption<RString>> {
        ROk(RNone)
    }

    fn progress(&self, _: u64, _: ROption<u64>) -> later::Outcome<()> {
        ROk(())
    }

    fn algebra(&self, _: RStr<'_>) -> later::Outcome<later::algebra::SharedAlgebra> {
        RErr(RString::new())
    }

    fn learner(
        &self,
        _: RStr<'_>,
        _: later::learning::Task,
    ) -> later::Outcome<later::learning::LearnerBox> {
        RErr(RString::new())
    }
}

impl later::log::Sink for LaterHost {
    fn max_level(&self) -> u8 {
        0
    }

    fn register(&self, _: RStr<'_>) -> u64 {
        0
    }

    fn new_span(&self, _: u64, _: ROption<u64>, _: RSlice<'_, later::log::Value>) -> u64 {
        1
    }

    fn current_span(&self) -> u64 {
        0
    }

    fn event(&self, _: u64, _: ROption<u64>, _: RSlice<'_, later::log::Value>) {}
    fn record(&self, _: u64, _: RSlice<'_, later::log::Value>) {}
    fn enter(&self, _: u64) {}
    fn exit(&self, _: u64) {}
    fn clone_span(&self, _: u64) {}
    fn drop_span(&self, _: u64) {}

    fn appended(&self, parcel: later::Parcel) -> later::Parcel {
        later::Parcel { number: parcel.number + 1, text: format!("{} back", parcel.text).into() }
    }
}

fn load_in_later_host(name: &str) -> later::ModuleRef {
    // SAFETY: these are our own libraries, and they are never unloaded.
    let header = unsafe {
        *Box::leak(Box::new(libloading::Library::new(library(name)).unwrap()))
            .get::<AbiHeaderRef>(ROOT_MODULE_LOADER_NAME)
            .unwrap()
    };
    handshake::root_module(header.upgrade().unwrap()).unwrap()
}

fn later_sink() -> ROption<later::log::SinkBox> {
    RSome(later::log::SinkBox::from_value(LaterHost, TD_Opaque))
}

#[test]
fn a_later_host_runs_today_s_plugins_with_defaults_for_what_they_lack() {
    for (name, kind) in [("frozen", "counter"), ("frozen-1-4", "toggle"), ("faulty", "faulty")] {
        let module = load_in_later_host(name);
        assert_eq!(module.appended(), None);
        let (plugin, host) =
            (module.open()(later_sink()), later::plugin::HostBox::from_value(LaterHost, TD_Opaque));
        let oracle = plugin.unwrap().oracle(kind.into(), "{}".into(), host).unwrap();
        let mut session = oracle.open(0).unwrap();
        assert!(session.step("tick".into()).is_ok());
        let parcel = session.appended(later::Parcel { number: 7, text: "sent".into() });
        assert_eq!((parcel.number, parcel.text.as_str()), (7, "default"));
    }
}

#[test]
fn a_later_host_and_a_later_plugin_exchange_the_new_struct() {
    let module = load_in_later_host("later");
    assert_eq!(module.appended(), Some(42));
    assert_eq!(module.open()(later_sink()).err().unwrap(), "6 sent back");
}

#[test]
fn components_of_release_1_are_refused_by_name_for_labels_and_arguments() {
    let labeller = json!({ "kind": "regex", "patterns": { "A": "a" } });
    for (mut pipeline, refusal) in [
        (
            json!({ "oracle": labeller, "equivalence": { "kind": "one-word" } }),
            ["tester `one-word`", "does not work on a labeller"],
        ),
        (
            json!({ "oracle": { "kind": "counter" }, "arguments": { "tick": { "by": { "domain": "int" } } } }),
            ["oracle `counter`", "takes no arguments"],
        ),
    ] {
        (pipeline["pipeline"], pipeline["plugins"]) = (json!("learn"), json!([library("frozen")]));
        Sandbox::new().run(&pipeline, &[]).fails(2, &refusal);
    }
}
