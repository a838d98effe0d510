use super::{TS, check, flags, refused, saved, shown};

#[test]
fn a_ts_file_is_known_by_its_header() {
    check("a.txt", TS, "", "a x0=1.5,2,3 | b x0=-4,5", &[]);
}

#[test]
fn regression_targets_matter_only_to_training() {
    let text = "@targetLabel true\n@data\n1,2:3,4:0.5\n";
    refused("a.ts:1", text, "", "regression targets");
    let mut flags = flags("");
    flags.purpose.ignores_labels = true;
    assert_eq!(shown(&saved("a.ts", text, &flags).unwrap()), "x0=1,2 x1=3,4");
}

#[test]
fn each_signal_of_a_ts_file_has_its_own_time_stamps() {
    let file = |line: &str| format!("@timeStamps true\n@classLabel true a\n@data\n{line}:a\n");
    check(
        "a.ts",
        file("(2,1),(5,?),(6,3):(4,7), (6,8)"),
        "",
        "a 0,2,3,4 x0=1,NaN,NaN,3 x1=NaN,7,NaN,8",
        &[],
    );
    check(
        "a.ts",
        file("(2007-01-01 00:00:00,1),(2007-01-01 00:01:00,2)"),
        "",
        "a 0,60 x0=1,2",
        &[],
    );
    refused("a.ts:4", file("(0,1),(0,2)"), "", "twice");
    refused("a.ts:4", file("1,2"), "", "in brackets");
}
