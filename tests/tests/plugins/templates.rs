use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use surmise_tests::{Outcome, Sandbox, repository};

/// A role, a key of its run's summary, and that key's value.
type Expected = (&'static str, &'static str, u32);

/// Builds and uses the crate `my-ROLE` that `create` makes for each role of release 1, and for the `later` ones.
pub(crate) fn each_builds_passes_its_test_and_runs(
    later: &[Expected],
    create: impl Fn(&Sandbox, &str, &str),
) {
    let sandbox = Sandbox::new();
    let first = [
        ("algebra", "states", 3),
        ("oracle", "states", 4),
        ("learner", "states", 3),
        ("tester", "states", 3),
        ("classifier", "primitives", 1),
    ];
    for &(role, key, expected) in first.iter().chain(later) {
        let name = format!("my-{role}");
        create(&sandbox, role, &name);
        let cargo = cargo_in(&sandbox.path(&name));
        assert!(cargo("test").stdout.contains("1 passed"));
        assert!(!cargo("build").stderr.contains("warning"));
        let summary = sandbox
            .surmise(&["run", &format!("{name}/pipeline.toml"), "--json", "--fresh"])
            .exits(0)
            .json();
        assert_eq!(summary[key].as_f64(), Some(expected.into()), "{role}");
        let checked = sandbox
            .surmise(&["plugins", "test", &format!("{name}/target/debug/libmy_{role}.so")])
            .exits(0);
        assert!(checked.stdout.ends_with("1 ok, 0 failed, 0 skipped\n"), "{}", checked.stdout);
    }
}

/// Runs Cargo's commands on a crate outside the workspace. All such crates share one build folder,
/// kept between runs so that the SDK is compiled once, and so take turns.
pub(crate) fn cargo_in(folder: &Path) -> impl Fn(&str) -> Outcome + use<> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let (build, folder) = (repository().join("target/outside"), folder.to_owned());
    std::fs::create_dir_all(&build).unwrap();
    std::os::unix::fs::symlink(&build, folder.join("target")).unwrap();
    std::fs::copy(repository().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    // Cargo takes a crate of the same name for unchanged if its source is older than the last build.
    let source = std::fs::File::open(folder.join("src/lib.rs")).unwrap();
    source.set_modified(SystemTime::now()).unwrap();
    move |command| {
        let _held = &turn;
        let mut cargo = Command::new(env!("CARGO"));
        cargo.arg(command).env_remove("CARGO_TARGET_DIR").current_dir(&folder);
        Outcome::from(cargo.output().unwrap()).exits(0)
    }
}

#[test]
#[ignore = "needs Cargo to fetch and build crates"]
fn each_template_builds_passes_its_test_and_runs() {
    each_builds_passes_its_test_and_runs(&[("miner", "states", 3)], |sandbox, role, name| {
        let sdk = repository().to_str().unwrap();
        let mut new = sandbox.command(&["plugins", "new", role, name, "--sdk", sdk]);
        Outcome::from(new.env_remove("CARGO_TARGET_DIR").output().unwrap()).exits(0);
    });
}

#[test]
#[ignore = "needs Cargo to fetch and build crates"]
fn the_algebra_s_pipeline_survives_a_target_folder_and_a_new_guard_format() {
    let sandbox = Sandbox::new();
    let mut new = sandbox.command(&["plugins", "new", "algebra", "bits", "--sdk"]);
    new.arg(repository()).env("CARGO_TARGET_DIR", repository().join("target/outside"));
    Outcome::from(new.output().unwrap()).exits(0);
    let source = sandbox.read("bits/src/lib.rs");
    let [start, end] =
        ["fn predicate_to_json", "// Reports show"].map(|it| source.find(it).unwrap());
    let as_numbers = r#"
        fn predicate_to_json(&self, set: &u8) -> Value { (*set).into() }
        fn predicate_from_json(&self, json: &Value) -> Result<u8, String> {
            u8::deserialize(json).map_err(|cause| cause.to_string())
        }
    "#;
    sandbox.write("bits/src/lib.rs", [&source[..start], as_numbers, &source[end..]].concat());
    let cargo = cargo_in(&sandbox.path("bits"));
    cargo("build");
    // The library is now only where the variable says.
    std::fs::remove_file(sandbox.path("bits/target")).unwrap();
    let run = sandbox.surmise(&["run", "bits/pipeline.toml", "--json", "--out", "out"]);
    assert_eq!(run.exits(0).json()["states"], 3);
    assert!(sandbox.json("out/model.json")["states"][0]["transitions"][0]["guard"].is_number());
}

#[test]
fn new_takes_a_git_url_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox
        .surmise(&["plugins", "new", "oracle", "device", "--sdk", "file:///srv/surmise"])
        .exits(0);
    assert!(
        sandbox
            .read("device/Cargo.toml")
            .contains(r#"surmise-sdk = { git = "file:///srv/surmise" }"#)
    );
    sandbox.surmise(&["plugins", "new", "tester", "device"]).fails(2, &["exists already"]);
    sandbox.surmise(&["plugins", "new", "oracle", "a\"b"]).fails(2, &["cannot name a crate"]);
    sandbox
        .surmise(&["plugins", "new", "oracle", "other", "--sdk", "nowhere"])
        .fails(2, &["no Surmise SDK at nowhere"]);
}
