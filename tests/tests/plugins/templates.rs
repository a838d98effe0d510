use std::process::Command;

use surmise_tests::{Outcome, Sandbox, repository};

#[test]
#[ignore = "needs Cargo to fetch and build crates"]
fn each_template_builds_passes_its_test_and_runs() {
    let sandbox = Sandbox::new();
    // One build folder for all, kept between runs, so that the SDK is compiled once.
    let build = repository().join("target/outside");
    std::fs::create_dir_all(&build).unwrap();
    for (role, key, expected) in [
        ("algebra", "states", 3),
        ("oracle", "states", 4),
        ("learner", "states", 3),
        ("tester", "states", 3),
        ("classifier", "primitives", 1),
    ] {
        let name = format!("my-{role}");
        sandbox
            .surmise(&["plugins", "new", role, &name, "--sdk", repository().to_str().unwrap()])
            .exits(0);
        std::os::unix::fs::symlink(&build, sandbox.path(&name).join("target")).unwrap();
        std::fs::copy(repository().join("Cargo.lock"), sandbox.path(&name).join("Cargo.lock"))
            .unwrap();
        let cargo = |command: &str| {
            Outcome::from(
                Command::new(env!("CARGO"))
                    .arg(command)
                    .env_remove("CARGO_TARGET_DIR")
                    .current_dir(sandbox.path(&name))
                    .output()
                    .unwrap(),
            )
            .exits(0)
        };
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
