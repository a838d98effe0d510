//! The worked example of a third-party algebra.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::process::Command;

use surmise_tests::{Sandbox, repository};

use crate::LEARNERS;

#[test]
#[ignore = "needs cargo to build the example, and Python"]
fn all_three_learners_learn_the_firewall_with_its_own_algebra() {
    // The templates' build folder and the workspace's versions, so that the SDK is compiled once.
    let (example, target) =
        (repository().join("examples/firewall"), repository().join("target/outside"));
    std::fs::copy(repository().join("Cargo.lock"), example.join("Cargo.lock")).unwrap();
    let built = Command::new(env!("CARGO"))
        .args(["build", "--quiet", "--target-dir"])
        .arg(&target)
        .current_dir(&example)
        .status();
    assert!(built.unwrap().success());

    let sandbox = Sandbox::new();
    let library = "target/debug/libfirewall.so";
    sandbox.write(
        library,
        std::fs::read(target.join(format!("debug/{DLL_PREFIX}firewall{DLL_SUFFIX}"))).unwrap(),
    );
    for file in ["pipeline.toml", "exact.toml", "rules.json", "firewall.py"] {
        sandbox.write(file, std::fs::read(example.join(file)).unwrap());
    }
    for kind in LEARNERS {
        let learn = |pipeline| {
            sandbox
                .surmise(&[
                    "run",
                    pipeline,
                    "--out",
                    "out",
                    "--fresh",
                    "--set",
                    &format!("learner.kind={kind}"),
                ])
                .exits(0);
            sandbox.json("out/model.json")["states"].take()
        };
        let proved = learn("exact.toml");
        assert_eq!(proved.as_array().unwrap().len(), 5);
        assert_eq!(proved[0]["transitions"][1]["text"], "10.0.0.0/8");
        assert_eq!(learn("pipeline.toml"), proved, "{kind}");
    }
    sandbox.surmise(&["plugins", "test", library]).exits(0);
}
