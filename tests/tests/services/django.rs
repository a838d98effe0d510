//! Django's admin site, through its real forms.

use serde_json::json;
use surmise_tests::{assert_equivalent, read_mealy};

use crate::{doubts, outputs, sandbox_with};

#[test]
#[ignore = "needs Django"]
fn the_admin_site_equals_what_an_adapter_sees() {
    let sandbox = sandbox_with(&["django.toml", "django_site.py", "django_adapter.py"]);
    let run = sandbox.surmise(&["run", "django.toml", "--out", "out", "--json"]).exits(0);
    assert_eq!(doubts(&run.json()), [""; 0]);
    assert_eq!(
        outputs(
            &sandbox,
            "A_LOGIN A_FORM A_LOGIN A_ADD B_FETCH B_LOGIN B_FETCH B_DELETE A_DELETE B_FETCH A_LOGOUT A_ADD"
        ),
        "BAD_TOKEN 200 TO_INDEX 302 TO_LOGIN TO_INDEX 200 403 302 TO_INDEX 200 TO_LOGIN"
    );

    let model = sandbox.path("by-pipeline.json");
    std::fs::rename(sandbox.path("out/model.json"), &model).unwrap();
    let oracle = json!({
        "kind": "process",
        "command": ["python3", "django_adapter.py", "{port}"],
        "inputs": read_mealy(&model).inputs,
        "server": { "command": ["python3", "django_site.py", "{port}", "{tmp}"], "start_timeout_ms": 60_000 },
    });
    let tester = json!({ "kind": "wp", "extra_states": 1 });
    let adapted =
        json!({ "pipeline": "learn", "workers": 2, "oracle": oracle, "equivalence": tester });
    sandbox.run(&adapted, &["--fresh"]).exits(0);
    assert_equivalent(&sandbox.path("out/model.json"), &model);
}
