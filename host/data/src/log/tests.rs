use std::io::Write;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::tests::damage::mangled;

const TABLE: &str = "trace,input,output\na,open,ok\nb,read,denied\na,read,\"1,5\"\nb,open,ok\n";

fn read_named(name: &str, bytes: &[u8], flags: &LogFlags) -> Result<RawLog> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read(&folder.path().join(name), flags)
}

/// Each session's inputs and answers.
fn content(log: &RawLog) -> Value {
    let session = |session: &Session| {
        let answers = session.events.iter().filter_map(|it| it.output).chain(session.label);
        let inputs = Value::from_iter(session.events.iter().map(|it| log.value(it.input).clone()));
        json!([inputs, Value::from_iter(answers.map(|it| log.value(it).clone()))])
    };
    log.sessions.iter().map(session).collect()
}

fn of(text: &str) -> Value {
    content(&read_named("log", text.as_bytes(), &LogFlags::default()).unwrap())
}

fn sessions() -> Value {
    json!([[["open", "read"], ["ok", "1,5"]], [["read", "open"], ["denied", "ok"]]])
}

#[test]
fn every_form_of_a_log_gives_the_same_sessions() {
    for text in [
        TABLE,
        "\u{feff}Report of 3 March\r\n\r\nSession ID;Request;Response;Host\r\na;open;ok;x\r\nb;read;denied;x\r\n;;;\r\na;read;1,5;x\r\nb;open;ok;x",
        "output\tinput\tid\nok\topen\ta\n1,5\tread\ta\noutput\tinput\tid\ndenied\tread\tb\nok\topen\tb\n",
        "trace  input output\na  open ok\na read   1,5\nb read denied\nb open ok\n",
        "id|case|step|event|status\n1|a|2|read|1,5\n2|a|1|open|ok\n3|b|9|read|denied\n4|b|10|open|ok\n",
        "trace,step,time,input,output\na,2,5,read,\"1,5\"\na,1,5,open,ok\nb,1,5,read,denied\nb,2,6,open,ok\n",
        "time;trace;input;output\ns;;;\n3,5;a;read;1,5\n3,5;a;open;ok\n2;b;open;ok\n1;b;read;denied\n",
        "date,time,trace,input,output\n2026-03-02,00:00:01,a,read,\"1,5\"\n2026-03-01,23:59:59,a,open,ok\n2026-03-02,08:00:00,b,read,denied\n2026-03-02,09:00:00,b,open,ok\n",
        "{\"word\":[\"open\",\"read\"],\"answer\":[\"ok\",\"1,5\"]}\n\n{\"answer\":[\"denied\",\"o\\u006b\",null],\"word\":[\"read\",\"open\",\"x\"]}",
        "{\"trace\":1,\"input\":\"open\",\"output\":\"ok\"}\n{\"input\":\"read\",\"trace\":2,\"output\":\"denied\",\"x\":[\"\\n\"]}\n\n{\"trace\":1,\"input\":\"read\",\"output\":\"1,5\"}\n{\"trace\":2,\"input\":\"open\",\"output\":\"ok\"}",
    ] {
        assert_eq!(of(text), sessions(), "{text}");
    }
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(TABLE.as_bytes()).unwrap();
    let wide = Vec::from_iter(format!("\u{feff}{TABLE}").encode_utf16().flat_map(u16::to_le_bytes));
    for (name, bytes) in [("log.csv.gz", packed.finish().unwrap()), ("log.csv", wide)] {
        assert_eq!(content(&read_named(name, &bytes, &LogFlags::default()).unwrap()), sessions());
    }
    let columns = Some(["trace", "input", "output"].map(String::from).into());
    let headless = TABLE.split_once('\n').unwrap().1.as_bytes();
    let log = read_named("log", headless, &LogFlags { columns, ..LogFlags::default() }).unwrap();
    assert_eq!((content(&log), log.sessions[1].events[1].line), (sessions(), 4));
}

#[test]
fn a_folder_may_have_a_file_for_each_session() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("1.csv", "input;output\nopen;ok\nread;1,5"),
        ("2.csv", "input,output\nread,denied\nopen,ok"),
        (".notes", "?"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(content(&read(folder.path(), &LogFlags::default()).unwrap()), sessions());
}

#[test]
fn whole_words_have_verdicts_or_labels() {
    let verdicts = json!([[["0", "1"], [true]], [[], [false]]]);
    assert_eq!(of("3 2\n1 2 0 1\n-1 1 1\n0 0\n"), verdicts);
    assert_eq!(of("trace,input,label\na,0,\na,1,TRUE\nb,,false\n"), verdicts);
    assert_eq!(of("{\"word\":\"01\",\"answer\":true}\n{\"word\":\"\",\"answer\":false}"), verdicts);
    assert_eq!(of("2 2\n2 1 0\n1 1 1\n"), json!([[["0"], ["2"]], [["1"], ["1"]]]));
}

#[test]
fn a_journal_counts_a_run_that_went_on_once_and_may_be_cut_off() {
    let journal = r#"{"format":"surmise-journal","version":1,"alphabet":{"inputs":["a"]}}
{"word":["a"],"answer":["x"]}
{"word":["a"],"answer":["y"]}
{"word":["a","a"],"answer":["x","z"],"kept":1}
{"word":["a","a"],"ans"#;
    assert_eq!(of(journal), json!([[["a", "a"], ["x", "z"]], [["a"], ["y"]]]));
}

#[test]
fn bad_rows_are_named_by_line() {
    let good = r#"{"word":["a"],"answer":["x"]}"#;
    for (text, line, cause) in [
        (format!("{TABLE}a,read\n"), 6, "has 2 cells"),
        (format!("{TABLE}\n,read,ok\n"), 7, "names no trace"),
        (format!("{TABLE}a,,ok\n"), 6, "no input"),
        (format!("{TABLE}a,\"read,ok\n"), 6, "quote"),
        ("title\ntrace,input,note\n".into(), 2, "no column of outputs"),
        ("time,trace,input,output\n1,a,b,c\nnoon,a,b,c\n".into(), 3, "not a time"),
        ("trace,input,label\na,b,x\na,b,y\n".into(), 3, "two labels"),
        ("2 2\n1 2 0 1\n0 3 0 1\n".into(), 3, "it has 2 letters"),
        (format!("{good}\n{{\"word\":[\"a\"],\"answer\":[]}}"), 2, "has 0 outputs"),
        (format!("{good}\n\n{{\"word\":[\"a\"]}}"), 3, "no `answer`"),
        (format!("{good}\n{{\"word\":[\"a\"],\"answer\":true}}"), 2, "but "),
        (format!("{good}\n{{\"word\":[\"a\"],"), 2, "bad JSON"),
        (format!("# Monday\n{good}"), 1, "bad JSON"),
        (format!("[\n{good}\n]"), 1, "a JSON list"),
    ] {
        let error = read_named("log", text.as_bytes(), &LogFlags::default()).err().unwrap();
        let is_named = error.place().unwrap().ends_with(&format!("log:{line}"));
        assert!(is_named && error.message().contains(cause), "{text}: {error}");
    }
}

#[test]
fn guesses_are_told() {
    for (text, guess) in [
        ("input,output\na,b\n", "a file is one trace"),
        ("id,input,output\n1,a,b\n2,a,b\n", "may not name traces"),
        ("trace,input,output\nA,a,b\nA,a,b\na,a,b\n", "look alike"),
        ("trace,time,input,output\na,2,a,b\na,1,c,d\n", "put in the order of `time`"),
        ("9 2\n1 1 0\n", "announces 9 words"),
    ] {
        let log = read_named("log", text.as_bytes(), &LogFlags::default()).unwrap();
        assert!(log.warnings.concat().contains(guess), "{text}: {:?}", log.warnings);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_mangled_log_is_read_whole_or_refused_with_a_place(
        text in mangled(&[
            TABLE,
            "time;trace;input;label\n10:00;a;x;1\n09:00;a;y;\n",
            "2 2\n1 2 0 1\n0 0\n",
            "{\"trace\":1,\"input\":\"a\",\"output\":2}\n{\"trace\":1,\"input\":\"b\"}\n",
            "{\"format\":\"surmise-journal\"}\n{\"word\":[\"a\"],\"answer\":[\"x\"]}\n{\"word\":[\"a\",1],\"answer\":[\"x\",2],\"kept\":1}\n",
        ], "\"[]{},;:\t\r\n 09aé-"),
    ) {
        let mut log = RawLog::default();
        log.files.push("log".into());
        match read_text(&text, &LogFlags::default(), &mut log) {
            Err(error) => prop_assert!(error.place().is_some(), "{error}"),
            Ok(()) => for session in &log.sessions {
                prop_assert_eq!(session.label.is_some(), log.shape == Some(Shape::Words));
                prop_assert!(session.events.iter().all(|it| it.output.is_some() == (log.shape == Some(Shape::Steps))));
            },
        }
    }
}
