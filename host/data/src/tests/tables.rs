use std::sync::Arc;

use surmise_sdk::Error;

use super::{CLEAN, ROWS, TS, check, flags, load, refused, saved, shown};
use crate::{DataFlags, Dataset};

fn values(dataset: &Dataset) -> Vec<(&str, &[f64])> {
    dataset
        .examples
        .iter()
        .map(|example| (example.label.as_deref().unwrap_or("-"), example.trace.values()))
        .collect()
}

#[test]
fn every_spelling_gives_the_same_traces() {
    for (name, text) in [
        ("a.csv", CLEAN.to_string()),
        ("a.CSV", format!("\u{feff}Pump test, day 3\n\n{}\n,,,\n", CLEAN.replace('\n', "\r\n"))),
        ("a.csv", CLEAN.replace(',', ";").replace('.', ",")),
        ("a.tsv", CLEAN.replace(',', " \t").replace("trace", "Trace ID").replace("time", "Time (s)")),
        ("a.csv", ",label,x,t,id\n7,,3,2,0\n8,b,5,1,1\n9,a,1.5,0,0\n,label,x,t,id\n10,b,-4,0,1\n11,a,2,1,0\n".into()),
        ("a.csv", CLEAN.replace(",0,", ",2024-02-29 23:59:59,").replace(",1,", ",2024-03-01T00:00:00Z,").replace("0,2,", "0,2024-03-01 00:00:01,")),
        ("a.ts", TS.into()),
        ("a.tsv", ROWS.into()),
        ("a.tsv", format!("Pump test of day three\n\n{}", ROWS.replace('.', ","))),
        ("a.txt", CLEAN.into()),
        ("a.tsv", format!("Pump test\n{}", CLEAN.replace(',', "\t"))),
        ("a.txt", "  a  1.5e0 2 3\r\n\r\n  b -4 5\r\n".into()),
    ] {
        let dataset = load(name, &text, &DataFlags::default()).unwrap();
        assert_eq!(values(&dataset), [("a", &[1.5, 2.0, 3.0][..]), ("b", &[-4.0, 5.0])], "{text}");
        assert_eq!(dataset.signature.step, 1.0, "{text}");
        assert!(dataset.warnings.iter().all(|warning| warning.contains("`format = \"ucr\"`")), "{text}");
    }
}

#[test]
fn errors_name_their_line_and_cause() {
    for (name, text, place, cause) in [
        ("a.csv", String::new(), "a.csv", "empty"),
        ("a.csv", "trace,time,x,label\n".into(), "a.csv", "only a header"),
        ("a.csv", "1,2\n3,4\n".into(), "a.csv:1", "no header"),
        (
            "a.csv",
            CLEAN.replace("-4", "oops").replace('\n', "\r\n\r\n"),
            "a.csv:9",
            "column `x`: `oops` is not a number",
        ),
        ("a.csv", CLEAN.replace("-4", "inf"), "a.csv:5", "not a finite"),
        (
            "a.csv",
            CLEAN.replace("3,a", "3,b"),
            "a.csv:4",
            "two labels: `b` here, and `a` on line 2",
        ),
        ("a.csv", CLEAN.replace("0,2,3", "0,0,3"), "a.csv:4", "time twice, here and on line 2"),
        ("a.csv", CLEAN.replace("1,1,5,b", "1,1"), "a.csv:6", "2 cells"),
        ("a.csv", CLEAN.replace("-4", "\"1,234\""), "a.csv:5", "decimals or thousands"),
        ("a.csv", CLEAN.replace("1,1,5", "1,1e12,5"), "a.csv:5", "50 million"),
        ("a.csv", CLEAN.replace("-4", "").replace("5,b", ",b"), "a.csv:5", "no reading of `x`"),
        ("a.csv", "x,x\n1,2\n".into(), "a.csv:1", "two columns"),
        ("a.ts", TS.replace("-4,5:", "-4,5:6:"), "a.ts:6", "2 signals, not 1"),
        ("a.ts", TS.replace(":b", ""), "a.ts:6", "labels under"),
        ("a.tsv", ROWS.replace("-4", "x"), "a.tsv:2", "at sample 1"),
        ("a.csv", "id,time,x\n1,0,5\n2,1,6\n3,2,7\n".into(), "a.csv", "may not name traces"),
        ("a.txt", "# time x\n0.0 5\n0.5 6\n".into(), "a.txt:1", "does not look like labels"),
        ("a.txt", "0 5\n1 6\n2 6\n3 6\n4 6\n".into(), "a.txt:1", "does not look like labels"),
        ("a.mat", "text".into(), "a.mat", "not a MAT v5"),
    ] {
        let error = load(name, &text, &DataFlags::default()).err().unwrap();
        assert!(
            error.place().unwrap().ends_with(place) && error.message().contains(cause),
            "{error}"
        );
    }
}

#[test]
fn bookkeeping_is_no_signal_and_doubtful_readings_are_reported() {
    let text = "Unnamed: 0,trace,time,x,label,class\n0,a,0,1,up,1\n1,a,1,2,up,1\n";
    let dataset = load("a.csv", text, &DataFlags::default()).unwrap();
    assert_eq!((dataset.signature.signals, dataset.warnings.len()), (vec!["x".to_string()], 2));
    let dataset = load("a.csv", "time,x\n0,1\n2,1\n1,5\n3,5\n", &DataFlags::default()).unwrap();
    assert!(dataset.warnings[0].contains("time goes backwards"));
    let flags = DataFlags { signals: Some(vec!["T".into()]), ..DataFlags::default() };
    assert!(load("a.csv", "t,x\n0,1\n", &flags).err().unwrap().message().contains("no column `T`"));
}

const UNTIMED: [&str; 2] = ["no time column", "nor is there a trace"];

#[test]
fn a_quote_never_swallows_rows() {
    let open = "time,x,note\n0,1,ok\n1,1,\"5 inch\n2,900,ok\n";
    for text in [
        open,
        &format!("{open}3,1,\"6 inch\n"),
        &format!("{open}3,1,6\"\n"),
        "time,x,note\n0,1,ok\n1,1,\"5",
    ] {
        refused("a.csv:3", text, "", "not closed");
    }
    for text in [open, &open.replace("900,ok", "900,6\"")] {
        check("a.tsv", text.replace(',', "\t"), "--signals;x", "0,1,2 x=1,1,900", &[]);
    }
}

#[test]
fn quoted_cells_are_read_and_their_lines_counted() {
    let text = "\"time\",\"x\n(bar)\",\"label\"\n\"0\",1,\"a \"\"b\"\", c\"\n1,\"2\" ,\"\"\n";
    check("a.csv", text, "", "a \"b\", c 0,1 x\n(bar)=1,2", &[]);
    check("a.tsv", text.replace(',', "\t"), "", "a \"b\"\t c 0,1 x\n(bar)=1,2", &[]);
    refused("a.csv:5", format!("{text}2,oops,\n"), "", "`oops`");
}

#[test]
fn every_line_end_counts_once() {
    for end in ["\n", "\r\n", "\r", "\r\r\n"] {
        refused("a.csv:3", "time,x\n0,1\n1,oops\n".replace('\n', end), "", "`oops`");
    }
}

#[test]
fn empty_rows_are_gaps_only_where_rows_stand_for_time() {
    check("a.csv", "x,y\n0,0\n,\n\n,\n9,0\n,\n", "", "x=0,NaN,NaN,9 y=0,NaN,NaN,0", &UNTIMED);
    check("a.csv", "x\n\n0\n\n\"\"\n9\n\n", "", "x=0,NaN,NaN,9", &UNTIMED);
    check("a.csv", "x,y\n,\n1,2\n,\nx,y\n3,4\n", "", "x=NaN,1,3 y=NaN,2,4", &UNTIMED);
    check("a.csv", "time,x\n0,0\n,\n1,9\n,\n", "", "0,1 x=0,9", &[]);
    check("a.csv", "trace,x\na,0\n,\nb,9\n", "", "x=0 | x=9", &UNTIMED[..1]);
}

#[test]
fn a_row_of_units_is_passed_over() {
    let text = "time,x,y\n[ms],bar,\n0,1,2\n5,3,4\n";
    check("a.csv", text, "", "0,5 x=1,3 y=2,4", &["line 2 was read as a row of units"]);
    check(
        "a.csv",
        format!("{text}{}", text.replace("0,1,2\n5", "7")),
        "",
        "0,5,7 x=1,3,3 y=2,4,4",
        &["units"],
    );
    check("a.csv", "x,y\nbar,\n1,2\n", "", "x=1 y=2", &[UNTIMED[0], UNTIMED[1], "units"]);
    check("a.csv", "x,note\n,start\n1,\n", "", "x=NaN,1", &[UNTIMED[0], UNTIMED[1], "text"]);
    refused("a.csv:2", "time,x\nnoon,5\n1,2\n", "", "`noon` is not a time");
    refused("a.csv:3", "time,x\n0,1\ns,bar\n1,2\n", "", "`s` is not a time");
}

#[test]
fn text_is_left_out_but_a_bad_number_is_not() {
    let text = "time,state,x,serviced\n0,on,1,2024-01-01\n1,,2,2024-01-01\n";
    check("a.csv", text, "", "0,1 x=1,2", &["`state` holds text", "`serviced` holds text"]);
    check("a.csv", text, "--ignore;state,serviced", "0,1 x=1,2", &[]);
    check(
        "a.csv",
        "time,x\n0,1\n",
        "--ignore;xx",
        "0 x=1",
        &["no column `xx` to ignore; did you mean `x`"],
    );
    refused("a.csv:2", text, "--signals;state", "`on` is not a number");
    refused("a.csv:2", "time,x,y\n0,Bad,1\n1,Bad,1\n2,5,1\n", "", "`Bad` is not a number");
    refused("a.csv:2", "time,x,y\n0,5 bar,1\n1,6 bar,1\n", "", "`5 bar` is not a number");
    refused("a.csv:2", "time,state\n0,on\n", "", "`on` is not a number");
    check("a.csv", "id,time,x\n1,0,5\n2,1,6\n3,2,7\n", "--ignore;id", "0,1,2 x=5,6,7", &[]);
}

#[test]
fn repeated_times_follow_the_rule_that_is_named() {
    let text = "time,x,y\n0,1,\n0,2,4\n0,6,\n1,7,7\n";
    refused("a.csv:3", text, "", "`duplicates`");
    check("a.csv", text, "--duplicates;first", "0,1 x=1,7 y=NaN,7", &[]);
    check("a.csv", text, "--duplicates;last", "0,1 x=6,7 y=4,7", &[]);
    check("a.csv", text, "--duplicates;mean", "0,1 x=3,7 y=4,7", &[]);
}

#[test]
fn columns_name_a_table_without_a_header() {
    let text = "1 0  4.5 \n1 1  5 \n2 0  6 \n";
    for text in [text.into(), format!("Engine test\n{text}"), "1;0;4,5\n1;1;5\n2;0;6\n".into()] {
        check("a.txt", text, "--columns;trace,time,x", "0,1 x=4.5,5 | 0 x=6", &[]);
    }
    check(
        "a.txt",
        text,
        "",
        "1 x0=0,4.5 | 1 x0=1,5 | 2 x0=0,6",
        &["name the columns with `columns`"],
    );
    check("a.txt", format!("trace time x\n{text}"), "", "0,1 x=4.5,5 | 0 x=6", &[]);
    refused("a.txt:1", text, "--columns;time,x", "`columns` has 2 names");
    refused("a.csv:1", "0,1,2\n1,2\n", "--columns;time,x", "3 cells");
    refused("a.csv:1", "0,1\n", "", "`columns`");
    check("a.csv", "7\n0,1\n", "--columns;time,x", "0 x=1", &["line 1 does not fit"]);
}

#[test]
fn a_doubtful_comma_is_read_once_it_is_said_to_be_decimal() {
    refused("a.csv:2", "time;x\n0;1,234\n", "", "`decimal_comma`");
    check("a.csv", "time;x\n0;1,234\n", "--decimal-comma", "0 x=1.234", &[]);
}

#[test]
fn titles_that_name_a_date_or_time_are_not_the_header() {
    check("a.csv", "Date,2024-03-01\nTime,12:00:00\ntime,x\n0,1\n", "", "0 x=1", &[]);
    check("a.csv", "Plant,North,Line A\ndatetime,x\n2024-03-01 12:00,1\n", "", "0 x=1", &[]);
}

#[test]
fn a_label_is_one_class_in_either_normal_form() {
    let text = "trace,time,x,label\na,0,1,d\u{e9}faut\na,1,1,de\u{301}faut\n";
    check("a.csv", text, "", "d\u{e9}faut 0,1 x=1,1", &[]);
}

#[test]
fn the_caller_selects_among_all_possible_signals_before_any_row_is_judged() {
    let selecting = |wanted: &'static [&str]| {
        let mut flags = flags("--ignore;skipped");
        flags.purpose.select = Some(Arc::new(move |names| {
            let position = |name| names.iter().position(|own| own == name);
            let found: Option<_> = wanted.iter().map(position).collect();
            found.ok_or_else(|| Error::invalid(names.join(" ")))
        }));
        flags
    };
    let text = "index,trace,time,x,note,skipped,label\n7,a,0,1,on,0,p\n";
    assert_eq!(
        shown(&saved("a.csv", text, &selecting(&["x", "index"])).unwrap()),
        "p 0 x=1 index=7"
    );
    assert_eq!(shown(&saved("a.csv", text, &selecting(&[])).unwrap()), "p 0");
    let error = saved("a.csv", format!("{text}bad\n"), &selecting(&["y"])).err().unwrap();
    assert_eq!((error.message(), error.place()), ("index x note", None));
    let latency = saved("a.csv", "time_ms,x\n5,1\n7,1\n", &selecting(&["time_ms"])).unwrap();
    assert_eq!(shown(&latency), "time_ms=5,7");
}

#[test]
fn a_folder_s_files_are_read_as_any_other() {
    let folder = tempfile::tempdir().unwrap();
    let write =
        |name: &str, content: &[u8]| std::fs::write(folder.path().join(name), content).unwrap();
    write("1.csv", b"datetime,x,note\n25/03/2024 12:00,1,\n25/03/2024 12:01,2,\n");
    write("2.csv.gz", &super::packed::gzip("datetime,note,x\n01/04/2024,on,3\n02/04/2024,,4\n"));
    let read = crate::recordings(folder.path(), &flags("")).unwrap();
    assert_eq!(
        (shown(&read), read.seconds_per_unit),
        ("0,60 x=1,2 | 0,86400 x=3,4".into(), Some(1.0))
    );
    write("3.csv", b"Time (ms),x\n0,1\n");
    super::check_error(
        crate::recordings(folder.path(), &flags("")).err().unwrap(),
        "3.csv",
        "unit of time",
    );
}
