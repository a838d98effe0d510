//! Inputs with arguments, as a user runs them.

use serde_json::{Value, json};
use surmise_sdk::Algebra;
use surmise_sdk::automata::saved::SavedSfa;
use surmise_tests::Sandbox;

/// A bank that pays from 20 to `limit`, once it has been given a PIN. A transfer has two arguments.
fn bank(limit: i64) -> Value {
    let plain = |input, output, to| json!({ "input": input, "output": output, "to": to });
    let guarded = |input, guard: Value, output, to| json!({ "input": input, "guard": guard, "output": output, "to": to });
    let (all, savings) = (json!([[0, 1_000_000]]), json!({ "in": ["savings"] }));
    json!({
        "format": "surmise-model", "version": 1, "kind": "symbolic-mealy", "initial": 0,
        "inputs": ["PIN", "WITHDRAW", "MOVE"],
        "arguments": {
            "WITHDRAW": { "amount": { "domain": "int", "min": 0, "max": 1_000_000 } },
            "MOVE": {
                "account": { "kind": "equality", "values": ["savings", "abroad"] },
                "amount": { "domain": "int", "min": 0, "max": 1_000_000 },
            },
        },
        "states": [
            { "transitions": [plain("PIN", "OK", 1), plain("WITHDRAW", "DENIED", 0), plain("MOVE", "DENIED", 0)] },
            { "transitions": [
                plain("PIN", "OK", 1),
                guarded("WITHDRAW", json!([[0, 19]]), "TOO_LITTLE", 1),
                guarded("WITHDRAW", json!([[20, limit]]), "PAID", 1),
                guarded("WITHDRAW", json!([[limit + 1, 1_000_000]]), "DENIED", 0),
                guarded("MOVE", json!([[savings, all], [{ "in": ["abroad"] }, [[0, 7_345]]]]), "MOVED", 1),
                guarded("MOVE", json!([[{ "in": ["abroad"] }, [[7_346, 1_000_000]]]]), "DENIED", 1),
            ] },
        ],
    })
}

fn banks() -> Sandbox {
    let sandbox = Sandbox::new();
    for limit in [537, 538] {
        sandbox.write(&format!("{limit}.json"), bank(limit).to_string());
        sandbox.write(&format!("of-{limit}.json"), black_box(&format!("{limit}.json")).to_string());
    }
    sandbox
}

fn black_box(model: &str) -> Value {
    json!({ "pipeline": "learn", "oracle": { "kind": "model", "path": model }, "equivalence": { "kind": "explore" } })
}

fn withdraw(amount: i64) -> Value {
    json!({ "input": "WITHDRAW", "arguments": { "amount": amount } })
}

#[test]
fn each_tester_finds_the_limits() {
    let sandbox = banks();
    for tester in ["exact", "explore", "wp", "random-wp"] {
        let tester = format!("equivalence.kind={tester}");
        let summary = sandbox
            .run(&black_box("537.json"), &["--set", &tester, "--set", "workers=2"])
            .exits(0)
            .json();
        assert_eq!(summary["warnings"], json!([]), "{tester}");
        sandbox.surmise(&["diff", "out/model.json", "537.json"]).exits(0);
    }
    let dot = sandbox.read("out/model.dot");
    assert!(dot.contains("WITHDRAW(20 <= amount <= 537)/PAID"), "{dot}");
    assert!(dot.contains("amount >= 7346)/DENIED"), "{dot}");
}

#[test]
fn words_are_read_as_json_and_as_people_type_them() {
    let sandbox = banks();
    let eval = |line: &str| sandbox.surmise_with_input(&["eval", "537.json"], line);
    for line in [
        json!(["PIN", withdraw(537), { "input": "MOVE", "arguments": { "amount": 9000, "account": "abroad" } }]).to_string(),
        r#"PIN WITHDRAW(amount=537) MOVE(amount = 9000, account="abroad")"#.into(),
        "PIN, WITHDRAW(537), MOVE(account=abroad, amount=9000)".into(),
    ] {
        assert_eq!(eval(&line).exits(0).json(), json!(["OK", "PAID", "DENIED"]), "{line}");
    }
    eval("WITHDRAW").fails(2, &["`amount` has no value", "WITHDRAW(amount=…)"]);
    eval("WITHDRAW(-1)").fails(2, &["bad value of the argument `amount`"]);
    eval("WITHDRAW(sum=1)").fails(2, &["no argument `sum`"]);
    eval("WITHDRAW(1").fails(2, &["no closing"]);
    eval("MOVE(abroad, 1)").fails(2, &["need their names"]);
    eval("WITHDRAW(amount=1, amount=2)").fails(2, &["twice"]);
    eval("PIN(1)").fails(2, &["no argument"]);
    let shown = sandbox.surmise(&["query", "of-537.json", "PIN WITHDRAW(20)"]).exits(0).stdout;
    assert!(shown.contains("WITHDRAW(amount=20)") && shown.contains("PAID"), "{shown}");
}

#[test]
fn a_moved_limit_is_found_by_diff_verify_and_a_suite() {
    let sandbox = banks();
    let found = sandbox
        .surmise(&[
            "diff",
            "537.json",
            "538.json",
            "--json",
            "--confirm",
            "of-537.json",
            "of-538.json",
        ])
        .exits(3)
        .json();
    assert_eq!(
        found["differences"],
        json!([{ "word": ["PIN", withdraw(538)], "a": "DENIED", "b": "PAID", "count": 1 }])
    );
    sandbox.write("suite", sandbox.surmise(&["sample", "537.json", "--cover"]).exits(0).stdout);
    sandbox
        .write("random", sandbox.surmise(&["sample", "537.json", "--count", "50"]).exits(0).stdout);
    sandbox.surmise(&["verify", "of-537.json", "--words", "random"]).exits(0);
    for (system, status) in [("of-537.json", 0), ("of-538.json", 3)] {
        sandbox.surmise(&["verify", system, "537.json"]).exits(status);
        sandbox.surmise(&["verify", system, "--words", "suite"]).exits(status);
    }
}

#[test]
fn a_property_may_put_a_guard_on_an_argument() {
    let sandbox = banks();
    let find = |query| sandbox.surmise(&["find", "537.json", query, "--json"]);
    for query in [
        r#"output("PAID") and amount > 536"#,
        r#"536 < amount and output("PAID")"#,
        r#"(536 < amount <= 600) and output("PAID")"#,
        r#"output("PAID") and (amount in [[537, 600]])"#,
    ] {
        assert_eq!(find(query).exits(0).json()["word"], json!(["PIN", withdraw(537)]), "{query}");
    }
    assert_eq!(
        find(r#"output("MOVED") and account == "abroad" and amount >= 7346"#).json()["word"],
        Value::Null
    );
    find("amuont > 1").fails(2, &["did you mean `amount`?"]);
    find(r#"account > "abroad""#).fails(2, &["no order"]);

    let capped = r#"always(output("PAID") implies amount <= 537)"#;
    for (limit, status) in [(537, 0), (538, 3)] {
        let mut pipeline = black_box(&format!("{limit}.json"));
        pipeline["properties"] = json!({ "capped": capped });
        sandbox.run(&pipeline, &[]).exits(status);
        sandbox.surmise(&["audit", "out/model.json", "--property", capped]).exits(status);
    }
    let audit = sandbox
        .surmise(&[
            "audit",
            "537.json",
            "--flow",
            "PIN MOVE(account=savings, amount=5) WITHDRAW(50)",
            "--json",
        ])
        .exits(3)
        .json();
    assert_eq!(audit["shortcuts"][0]["word"], json!(["PIN", withdraw(50)]));
}

#[test]
fn misplaced_arguments_are_refused() {
    let sandbox = banks();
    let number = json!({ "domain": "int" });
    let tcp = |send| json!({ "kind": "tcp", "address": "127.0.0.1:1", "inputs": { "SET": send, "GET": "GET" } });
    for (oracle, arguments, phrase) in [
        (tcp("SET ${arg:m}"), json!({ "SET": { "n": number } }), "`${arg:n}`"),
        (tcp("SET ${arg:n} ${arg:m}"), json!({ "SET": { "n": number } }), "has no argument `m`"),
        (
            tcp("SET ${arg:n}"),
            json!({ "SET": { "n": { "values": ["${env:PATH}"] } } }),
            "a secret cannot stand here",
        ),
        (tcp("SET"), json!({ "SEET": { "n": number } }), "did you mean `SET`?"),
        (
            tcp("SET ${arg:n}"),
            json!({ "SET": { "n": { "kind": "interval" } } }),
            "did you mean `intervals`?",
        ),
        (
            json!({ "kind": "regex", "pattern": "a" }),
            json!({ "SET": { "n": number } }),
            "an acceptor has none",
        ),
    ] {
        sandbox
            .run(&json!({ "pipeline": "learn", "oracle": oracle, "arguments": arguments }), &[])
            .fails(2, &[phrase]);
    }
    sandbox
        .run(&black_box("537.json"), &["--set", "learner.kind=lsharp"])
        .fails(2, &["learner `lsharp`", "with arguments"]);
}

/// A machine of one state, whose one input is answered with `hit` just in one block of its arguments' guards.
fn with_window(sandbox: &Sandbox, arguments: Value, block: Value) -> Value {
    let mut parts = Vec::from_iter(arguments.as_object().unwrap().values().cloned());
    let (config, guard) = match parts.len() {
        1 => (parts.remove(0), block),
        _ => (json!({ "kind": "product", "of": parts }), json!([block])),
    };
    let algebra = crate::algebra(&config);
    let rest =
        algebra.predicate_to_json(&algebra.not(&algebra.predicate_from_json(&guard).unwrap()));
    let transitions = [(guard, "hit"), (rest, "ok")]
        .map(|(guard, output)| json!({ "input": "P", "guard": guard, "output": output, "to": 0 }));
    let model = json!({
        "format": "surmise-model", "version": 1, "kind": "symbolic-mealy", "initial": 0, "inputs": ["P"],
        "arguments": { "P": arguments }, "states": [{ "transitions": transitions }],
    });
    sandbox.write("window.json", model.to_string());
    black_box("window.json")
}

#[test]
fn notable_values_are_tried_in_each_field_and_together() {
    let (sandbox, int) = (Sandbox::new(), json!({ "kind": "intervals", "domain": "int" }));
    let (all, text) = (json!([[i64::MIN, i64::MAX]]), json!({ "kind": "intervals" }));
    let strings = json!({ "kind": "sfa", "inner": { "kind": "intervals", "min": 32, "max": 126 } });
    let long = crate::algebra(&strings["inner"]);
    let long =
        json!(SavedSfa::new(&crate::pattern(&long, ".{31,}"), &long, Value::Null, Vec::new()));
    for (arguments, block) in [
        (json!({ "a": int, "b": text }), json!([all, [[59, 59]]])),
        (json!({ "a": int, "b": int }), json!([[[2, 64]], [[20, 30]]])),
        (json!({ "d": int, "m": int, "y": int }), json!([[[1, 28]], [[1, 12]], [[1970, 2038]]])),
        (json!({ "a": { "kind": "union", "of": [int, text] } }), json!([[[256, 256]], []])),
        (json!({ "a": text }), json!([[0x3b1, 0x3c9]])),
        (json!({ "a": strings }), long),
    ] {
        sandbox.run(&with_window(&sandbox, arguments, block), &[]).exits(0);
        sandbox.surmise(&["diff", "out/model.json", "window.json"]).exits(0);
    }
}

#[test]
fn the_values_that_a_property_names_are_sent() {
    let sandbox = Sandbox::new();
    let mut pipeline = with_window(
        &sandbox,
        json!({ "v": { "kind": "intervals", "domain": "int" } }),
        json!([[48_611, 48_611]]),
    );
    pipeline["properties"] = json!({ "plain": r#"always(v == 48611 implies output("ok"))"# });
    sandbox.run(&pipeline, &[]).exits(3);
}

#[test]
fn the_order_of_a_table_s_keys_changes_no_model() {
    let (sandbox, int) =
        (Sandbox::new(), json!({ "kind": "intervals", "domain": "int", "min": 0, "max": 99 }));
    let mut pipeline =
        with_window(&sandbox, json!({ "a": int, "b": int }), json!([[[0, 9]], [[0, 49]]]));
    pipeline["arguments"] = json!({ "P": { "b": int, "a": int } });
    sandbox.run(&pipeline, &[]).exits(0);
    let mut model = sandbox.json("out/model.json");
    assert_eq!(
        sandbox.surmise(&["diff", "out/model.json", "window.json", "--json"]).exits(0).json()["only_in_a"],
        json!([])
    );
    model["arguments"] = pipeline["arguments"].take();
    sandbox.write("shuffled.json", model.to_string());
    sandbox.surmise(&["sample", "shuffled.json"]).fails(2, &["in the order of their names"]);
}

/// An adapter in Python, whose `step(name, x, memory)` has this body.
fn adapted(sandbox: &Sandbox, inputs: &[&str], body: &str) -> Value {
    sandbox.write("adapter.py", format!(
        "import json, random, sys\ndef step(name, x, memory):\n    {body}\nfor line in sys.stdin:\n    ask = json.loads(line)\n    \
         if ask['op'] == 'reset':\n        memory = {{}}\n        print('{{}}', flush=True)\n    else:\n        \
         print(json.dumps({{'output': str(step(ask['input'], ask['arguments']['x'], memory))}}), flush=True)\n"
    ));
    let arguments =
        Value::from_iter(inputs.iter().map(|&input| {
            (input, json!({ "x": { "domain": "int", "min": 0, "max": 1_000_000 } }))
        }));
    json!({ "pipeline": "learn", "arguments": arguments, "oracle": { "kind": "process", "command": ["python3", "adapter.py"], "inputs": inputs } })
}

#[test]
#[ignore = "needs Python"]
fn an_argument_that_no_guard_describes_is_named() {
    let sandbox = Sandbox::new();
    let remembers =
        "return memory.setdefault('x', x) is None if name == 'SET' else memory.get('x') == x";
    for (inputs, body) in
        [(&["SET", "CHECK"][..], remembers), (&["SET"], "return x % 2"), (&["SET"], "return x")]
    {
        let summary = sandbox.run(&adapted(&sandbox, inputs, body), &["--fresh"]).exits(4).json();
        let warnings = summary["warnings"].to_string();
        assert!(
            warnings.contains("the argument `x` of \\\"SET\\\"")
                && warnings.contains("`variables`"),
            "{body}: {warnings}"
        );
    }
}

#[test]
#[ignore = "needs Python"]
fn a_run_resumes_and_outvotes_glitches() {
    let sandbox = Sandbox::new();
    let counts = "memory['n'] = n = (memory.get('n', 0) + (x > 4321 * (1 + memory.get('n', 0)))) % 3; return ";
    let pipeline = adapted(&sandbox, &["ADD"], &format!("{counts} n == 2"));
    let whole = sandbox.run(&pipeline, &[]).exits(0).json();
    sandbox.write("whole.json", sandbox.read("out/model.json"));
    assert_eq!(whole["states"], 3);
    sandbox.run(&pipeline, &["--fresh", "--set", "limits.queries=150"]).exits(4);
    let resumed = sandbox.run(&pipeline, &["--resume"]).exits(0).json();
    assert_eq!((&resumed["replayed"], &resumed["queries"]), (&json!(150), &whole["queries"]));

    let noisy =
        adapted(&sandbox, &["ADD"], &format!("{counts} (n == 2) != (random.random() < 0.002)"));
    sandbox.run(&noisy, &["--fresh"]).exits(0);
    assert_eq!(sandbox.read("out/model.json"), sandbox.read("whole.json"));
}

/// The guards of the learned model's transitions on this input, with their outputs.
fn guards(sandbox: &Sandbox, input: &str) -> Vec<String> {
    let model = sandbox.json("out/model.json");
    let transitions = model["states"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["transitions"].as_array().unwrap());
    let guarded = transitions.filter(|it| it["input"] == input && it["text"].is_string());
    guarded
        .map(|it| format!("{} / {}", it["text"].as_str().unwrap(), it["output"].as_str().unwrap()))
        .collect()
}

fn learn_example(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.surmise(&["init", name]).exits(0);
    let summary =
        sandbox.surmise(&["run", "pipeline.toml", "--out", "out", "--json"]).exits(0).json();
    assert_eq!(summary["warnings"], json!([]));
    sandbox
}

#[test]
#[ignore = "needs redis-server"]
fn redis_gives_up_its_thresholds() {
    let sandbox = learn_example("redis-limits");
    let select = guards(&sandbox, "SELECT");
    for wanted in [
        "index <= -2147483649 | index >= 2147483648 / NOT_A_NUMBER",
        "-2147483648 <= index <= -1 | 16 <= index <= 2147483647 / NO_SUCH_DB",
        "index = 0 / OK",
        "1 <= index <= 15 / OK",
    ] {
        assert!(select.contains(&wanted.into()), "{select:#?}");
    }
    assert_eq!(
        guards(&sandbox, "LINDEX"),
        ["position <= -4 | position >= 3 / NIL", "-3 <= position <= 2 / ITEM"]
    );
}

#[test]
#[ignore = "needs aiosmtpd"]
fn aiosmtpd_gives_up_its_size_limit() {
    let sandbox = Sandbox::new();
    let server = "python3 -m aiosmtpd -n -s 1000000 -l 127.0.0.1:{port} -c aiosmtpd.handlers.Sink";
    let oracle = json!({
        "kind": "tcp", "suffix": "\r\n", "greeting": "^220", "rules": [{ "pattern": r"^(\d{3})", "output": "${1}" }],
        "server": { "command": Vec::from_iter(server.split(' ')) },
        "reply": { "framing": "lines", "last_line": r"^\d{3}( |$)" },
        "inputs": { "EHLO": "EHLO a", "MAIL": "MAIL FROM:<a@b> SIZE=${arg:size}", "RSET": "RSET" },
    });
    let arguments = json!({ "MAIL": { "size": { "domain": "int" } } });
    sandbox
        .run(&json!({ "pipeline": "learn", "oracle": oracle, "arguments": arguments }), &[])
        .exits(0);
    assert_eq!(
        guards(&sandbox, "MAIL"),
        ["size < 0 / 501", "0 <= size <= 1000000 / 250", "size >= 1000001 / 552"]
    );
}

#[test]
#[ignore = "needs Python"]
fn the_bank_example_is_learned_over_http() {
    let withdraw = guards(&learn_example("bank"), "WITHDRAW");
    for wanted in [
        "20 <= amount <= 500 / 200 paid",
        "501 <= amount <= 2750 / 202 confirm",
        "20 <= amount <= 2750 / 200 paid",
    ] {
        assert!(withdraw.contains(&wanted.into()), "{withdraw:#?}");
    }
}
