//! Jobs as a library's caller meets them.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use serde_json::{Value, json};
use surmise_engine::Cancel;
use surmise_engine::config::Pipeline;
use surmise_engine::jobs::{Assignment, Gauge, Observer, Progress, job_of};
use surmise_engine::outcome::Outcome;
use surmise_engine::registry::{Registry, Sources};
use surmise_sdk::ErrorKind;

struct Gauges(Sender<Gauge>);

impl Observer for Gauges {
    fn watch(&self, gauge: Gauge) {
        self.0.send(gauge).unwrap();
    }
}

fn pipeline(path: &Path, pattern: &str, equivalence: Value) -> Pipeline {
    let oracle = json!({ "kind": "regex", "pattern": pattern });
    let text = json!({ "pipeline": "learn", "oracle": oracle, "equivalence": equivalence });
    std::fs::write(path, text.to_string()).unwrap();
    Pipeline::read(path, &[]).unwrap()
}

fn run(
    pipeline: &Pipeline,
    registry: &Arc<Registry>,
    cancel: &Cancel,
    observer: &dyn Observer,
) -> Outcome {
    (job_of(pipeline).unwrap().run)(Assignment { pipeline, registry, cancel, observer }).unwrap()
}

fn wait_for(queries: u64, gauge: &Gauge) {
    while !matches!(gauge(), Progress::Questioning { queries: asked, is_testing: true, .. } if asked >= queries)
    {
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn two_jobs_share_a_process_and_cancelling_one_spares_the_other() {
    let linked: &[fn() -> _] = &[
        surmise_algebras::module,
        surmise_oracles::module,
        surmise_sfa_learners::module,
        surmise_testers::module,
    ];
    let registry = &Registry::load(&Sources { linked, plugins: Vec::new() }, &[]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let endless =
        pipeline(&folder.path().join("a.json"), "a*", json!({ "kind": "explore", "effort": 1e6 }));
    let finite =
        pipeline(&folder.path().join("b.json"), "[0-9]+(x[0-9]+)?", json!({ "kind": "explore" }));
    let alone = run(&finite, registry, &Cancel::default(), &());

    let (cancel, [(first, of_endless), (second, of_finite)]) =
        (Cancel::default(), [mpsc::channel(), mpsc::channel()]);
    let (stopped, finished) = std::thread::scope(|scope| {
        let stopped = scope.spawn(|| run(&endless, registry, &cancel, &Gauges(first)));
        wait_for(1000, &of_endless.recv().unwrap());
        let finished = scope.spawn(|| run(&finite, registry, &Cancel::default(), &Gauges(second)));
        wait_for(1, &of_finite.recv().unwrap());
        cancel.store(true, Relaxed);
        (stopped.join().unwrap(), finished.join().unwrap())
    });
    assert_eq!(stopped.interruption.map(|it| it.kind()), Some(ErrorKind::Stopped));
    assert!(stopped.model.is_some() && stopped.caveats.unfinished);
    assert!(finished.is_finished());
    for key in ["states", "queries", "symbols"] {
        assert_eq!(finished.summary_json[key], alone.summary_json[key]);
    }
}
