//! Published models and training sets, beside AALpy.

use std::process::Command;

use serde_json::{Value, json};
use surmise_tests::{Outcome, Sandbox, read_mealy, repository, shared};

use crate::{lines, mine, right, walks};

#[test]
#[ignore = "needs AALpy and the published models"]
fn it_mispredicts_fewer_traces_than_edsm() {
    let (mut ours, mut theirs) = (0, 0);
    for name in ["ssh/DropBear", "tcp/TCP_Linux_Client", "bankcard/learnresult_fix", "ble/CYW43455"]
    {
        let (sandbox, system) =
            (Sandbox::new(), read_mealy(&shared(&format!("data/mealy/{name}.dot"))));
        let fresh = walks(&system, 500, 1);
        mine(&sandbox, &walks(&system, 150, 0));
        ours += 500 - right(&sandbox, &fresh) as u64;
        let mut python = Command::new("python3");
        python.arg(repository().join("tests/bench/walks.py")).arg("edsm");
        python.args([sandbox.path("log"), sandbox.write("fresh", lines(&fresh))]);
        theirs += Outcome::from(python.output().unwrap()).exits(0).json()[0].as_u64().unwrap();
    }
    assert!(10 * ours <= 9 * theirs, "{ours} against {theirs}");
}

#[test]
#[ignore = "needs the published training sets"]
fn a_stamina_set_is_reproduced_and_predicted() {
    let pipeline =
        json!({ "pipeline": "mine", "log": { "path": shared("data/logs/stamina-6.dat") } });
    let summary: Value = Sandbox::new().run(&pipeline, &[]).exits(0).json();
    assert!(
        summary["outvoted_steps"] == 0 && summary["error"].as_f64().unwrap() < 0.025,
        "{}",
        summary["statement"]
    );
}
