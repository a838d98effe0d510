//! The worked example of a third-party algebra.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::process::Command;

use serde_json::{Value, json};
use surmise_tests::{Sandbox, repository};

use crate::LEARNERS;

const SERVER: &str = r#"
import json, sys
from ipaddress import ip_address, ip_network
for line in sys.stdin:
    ask, reply = json.loads(line), {}
    within = lambda network: ip_address(ask["arguments"]["source"]) in ip_network(network)
    if ask["op"] == "reset":
        is_open = False
    elif within("192.0.2.16/28"):
        is_open, reply = True, {"output": "KNOCKED"}
    else:
        reply = {"output": "PASS" if within("10.0.0.0/8") or is_open and within("172.16.0.0/12") else "DROP"}
    print(json.dumps(reply), flush=True)
"#;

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

    // The same firewall as a server, which is asked about one packet after another.
    sandbox.write("server.py", SERVER);
    let packets = |word: &[&str]| {
        Value::from_iter(
            word.iter().map(|it| json!({ "input": "SEND", "arguments": { "source": it } })),
        )
    };
    let served = json!({
        "pipeline": "learn", "plugins": [library], "arguments": { "SEND": { "source": { "kind": "ipv4" } } },
        "oracle": { "kind": "process", "command": ["python3", "server.py"], "inputs": ["SEND"] },
        "examples": { "words": [packets(&["192.0.2.20", "172.20.0.1"])] },
    });
    sandbox.run(&served, &["--fresh"]).exits(0);
    let dot = sandbox.read("out/model.dot");
    for guard in ["10.0.0.0&#47;8)/PASS", "192.0.2.16&#47;28)/KNOCKED", "172.16.0.0&#47;12)/PASS"] {
        assert!(dot.contains(guard), "{dot}");
    }
}
