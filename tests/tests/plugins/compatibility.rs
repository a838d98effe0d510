#![allow(unsafe_code)]

#[path = "../../../host/src/registry/handshake.rs"]
mod handshake;

use abi_stable::library::{AbiHeaderRef, ROOT_MODULE_LOADER_NAME};
use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{RErr, RNone, ROk, ROption, RStr, RString};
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

#[test]
fn a_later_host_runs_today_s_plugins_with_defaults_for_what_they_lack() {
    for (name, kind, field) in
        [("frozen", "counter", None), ("later", "counter", Some(42)), ("faulty", "faulty", None)]
    {
        // SAFETY: these are our own libraries, and they are never unloaded.
        let header = unsafe {
            *Box::leak(Box::new(libloading::Library::new(library(name)).unwrap()))
                .get::<AbiHeaderRef>(ROOT_MODULE_LOADER_NAME)
                .unwrap()
        };
        let module: later::ModuleRef = handshake::root_module(header.upgrade().unwrap()).unwrap();
        assert_eq!(module.appended(), field);
        let host = later::plugin::HostBox::from_value(LaterHost, TD_Opaque);
        let oracle = module.open()(RNone).unwrap().oracle(kind.into(), "{}".into(), host).unwrap();
        let mut session = oracle.open(0).unwrap();
        assert!(session.step("tick".into()).is_ok());
        assert_eq!(session.appended(), 7);
    }
}
