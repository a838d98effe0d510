//! The published properties, flows and models.

use serde_json::{Value, json};
use surmise_tests::{Sandbox, read_mealy, shared};

fn rows(table: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(shared(&format!("data/properties/{table}"))).unwrap();
    let row = |line: &str| {
        let mut cells = Vec::from_iter(line.split('\t').map(String::from));
        cells[0] = shared(&format!("data/{}", cells[0])).display().to_string();
        cells
    };
    text.lines().skip(1).map(row).collect()
}

#[test]
#[ignore = "needs the published data"]
fn properties_get_the_same_verdicts_and_witnesses_as_long() {
    for row in rows("properties.tsv") {
        let length = (row[3] != "holds").then(|| row[3].split(' ').count());
        let audit = Sandbox::new().surmise(&["audit", &row[0], "--property", &row[2], "--json"]);
        let found = &audit.exits(if length.is_some() { 3 } else { 0 }).json()["properties"][0];
        assert_eq!(found["word"].as_array().map(Vec::len), length, "{row:?}");
    }
}

#[test]
#[ignore = "needs the published data"]
fn flows_have_the_same_shortcuts() {
    for row in rows("shortcuts.tsv") {
        let found = Sandbox::new().surmise(&["audit", &row[0], "--flow", &row[1], "--json"]).json();
        let of = |kind: &'static str| {
            found["shortcuts"].as_array().unwrap().iter().filter(move |it| it["kind"] == kind)
        };
        let skipped = Value::from_iter(of("skipped").map(|it| it["inputs"][0].clone()));
        let swapped = Value::from_iter(of("swapped").map(|it| it["inputs"].clone()));
        assert_eq!(
            [skipped, swapped],
            [2, 3].map(|at| row[at].parse::<Value>().unwrap()),
            "{row:?}"
        );
    }
}

#[test]
#[ignore = "needs the published data"]
fn a_cover_catches_every_changed_output_of_mosquitto() {
    for path in ["data/systems/mqtt.dot", "data/mealy/mqtt/mosquitto__two_client_will_retain.dot"]
        .map(shared)
    {
        let (sandbox, model) = (Sandbox::new(), read_mealy(&path));
        let suite = sandbox.surmise(&["sample", path.to_str().unwrap(), "--cover"]).exits(0).stdout;
        sandbox.write("suite", suite);
        sandbox.write("p.json", crate::black_box("changed.json").to_string());
        let right = sandbox.surmise(&["export", path.to_str().unwrap(), "--to", "json"]).json();
        let verify = |system: &Value, status| {
            sandbox.write("changed.json", system.to_string());
            sandbox.surmise(&["verify", "p.json", "--words", "suite"]).exits(status);
        };
        verify(&right, 0);
        for state in 0..model.machine.state_count() {
            for input in 0..model.inputs.len() {
                let mut changed = right.clone();
                changed["states"][state]["transitions"][input]["output"] = json!("changed");
                verify(&changed, 3);
            }
        }
    }
}
