//! What release 1 gave its users, unchanged, on today's host: its plugin templates, its C header and
//! its example pipelines, each beside the model that release 1 learned from it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use surmise_tests::{Outcome, Sandbox, repository};

use crate::templates::{cargo_in, each_builds_passes_its_test_and_runs};

fn stored(name: &str) -> PathBuf {
    repository().join("tests/stored/release-1").join(name)
}

fn copy(from: &Path, to: &Path) {
    Outcome::from(Command::new("cp").arg("-R").args([from, to]).output().unwrap()).exits(0);
}

/// Changes where a crate finds the SDK, and nothing else.
fn use_today_s_sdk(sandbox: &Sandbox, manifest: &str) {
    let entry = format!("surmise-sdk.path = {:?}", repository().join("sdk"));
    let text = sandbox.read(manifest);
    let old = text.lines().find(|line| line.starts_with("surmise-sdk")).unwrap();
    sandbox.write(manifest, text.replace(old, &entry));
}

fn examples() -> Sandbox {
    let sandbox = Sandbox::new();
    copy(&stored("examples/."), &sandbox.path(""));
    sandbox
}

#[track_caller]
fn assert_learns_the_same(sandbox: &Sandbox, pipeline: &str, more: &[&str]) {
    let file = format!("{pipeline}.toml");
    sandbox.surmise(&[&["run", &file, "--out", "out", "--fresh"], more].concat()).exits(0);
    let model = stored(&format!("models/{}.json", pipeline.replace('/', "-")));
    let plugin = sandbox.path("firewall/target/debug/libfirewall.so");
    let mut diff = sandbox.command(&["diff", "out/model.json"]);
    diff.arg(model)
        .args(plugin.exists().then(|| ["--plugin".into(), plugin]).into_iter().flatten());
    Outcome::from(diff.output().unwrap()).exits(0);
    fs::remove_dir_all(sandbox.path("out")).unwrap();
}

#[test]
fn its_pipelines_give_equivalent_models() {
    let sandbox = examples();
    for name in
        ["bdd", "equality", "intervals", "product", "quickstart", "sfa", "shell-adapter", "union"]
    {
        assert_learns_the_same(&sandbox, name, &[]);
    }
    assert_learns_the_same(&sandbox, "validator/specification", &[]);
}

#[test]
fn its_classifier_judges_recordings_alike() {
    let sandbox = examples();
    sandbox.surmise(&["run", "pumps.toml", "--out", "out"]).exits(0);
    let labels = |model: PathBuf| -> Vec<_> {
        let judged = sandbox.surmise(&["eval", model.to_str().unwrap(), "pumps/recordings.csv"]);
        judged.exits(0).json_lines().iter_mut().map(|line| line["label"].take()).collect()
    };
    let then = labels(stored("models/pumps.json"));
    assert!(then.contains(&"healthy".into()) && then.iter().any(|label| label != "healthy"));
    assert_eq!(labels(sandbox.path("out/model.json")), then);
}

#[test]
fn a_c_oracle_built_on_its_header_loads() {
    let sandbox = examples();
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-o", "lock.so", "lock.c"]).current_dir(sandbox.path("c-oracle"));
    Outcome::from(cc.output().unwrap()).exits(0);
    assert_learns_the_same(&sandbox, "c-oracle", &[]);
}

#[test]
#[ignore = "needs Python"]
fn its_pipelines_of_programs_give_equivalent_models() {
    let sandbox = examples();
    for name in ["command", "python-adapter", "validator"] {
        assert_learns_the_same(&sandbox, name, &[]);
    }
}

#[test]
#[ignore = "needs redis-server, mosquitto and aiosmtpd"]
fn its_pipelines_of_servers_give_equivalent_models() {
    let sandbox = examples();
    for name in ["redis", "mqtt", "smtp"] {
        // The count spares the last round of testing, which other tests run on these servers.
        let model = surmise_tests::read_mealy(&stored(&format!("models/{name}.json")));
        let known = format!("known_states={}", model.machine.state_count());
        assert_learns_the_same(&sandbox, name, &["--set", &known]);
    }
}

#[test]
#[ignore = "needs Cargo to fetch and build crates"]
fn its_templates_build_against_today_s_sdk() {
    each_builds_passes_its_test_and_runs(&[], |sandbox, _, name| {
        copy(&stored("templates").join(name), &sandbox.path(name));
        use_today_s_sdk(sandbox, &format!("{name}/Cargo.toml"));
    });
}

#[test]
#[ignore = "needs Cargo to fetch and build crates, and Python"]
fn its_firewall_algebra_builds_against_today_s_sdk() {
    let sandbox = examples();
    use_today_s_sdk(&sandbox, "firewall/Cargo.toml");
    let cargo = cargo_in(&sandbox.path("firewall"));
    cargo("build");
    for name in ["firewall/exact", "firewall/pipeline"] {
        assert_learns_the_same(&sandbox, name, &[]);
    }
}
