use super::{check, flags, in_file, refused, saved, shown};
use crate::Columns;

fn table(times: &[&str]) -> String {
    format!("time;x\n{}", String::from_iter(times.iter().map(|time| format!("{time};1\n"))))
}

#[test]
fn every_spelling_gives_its_interval_and_first_date() {
    let noon = "2024-03-25T12:00:00";
    for (first, second, seconds, date) in [
        ("2024-03-25 12:00:00", "2024-03-25T12:00:00.25Z", 0.25, noon),
        (
            "2024-03-31T01:59:59.000+01:00",
            "2024-03-31T03:00:00.000+02:00",
            1.0,
            "2024-03-31T01:59:59+01:00",
        ),
        ("2024-03-25 12:00:00-05:00", "2024-03-25 17:00:01+00", 1.0, "2024-03-25T12:00:00-05:00"),
        ("2024-03-25 12:00:00 +0530", "2024-03-25 06:30:01 UTC", 1.0, "2024-03-25T12:00:00+05:30"),
        ("2024-03-25T12:00:00Z", "2024-03-25T12:00:00,5Z", 0.5, "2024-03-25T12:00:00Z"),
        ("2024-03-25 12:00", "2024-03-25 12:01", 60.0, noon),
        ("2024-02-28", "2024-03-01", 172_800.0, "2024-02-28T00:00:00"),
        ("1969-12-31 23:59:59.5", "1970-01-01 00:00:00", 0.5, "1969-12-31T23:59:59.5"),
        ("1659-01-01", "1659-01-01 00:00:00.001", 0.001, "1659-01-01T00:00:00"),
        ("25/03/2024 12:00", "26/03/2024", 43_200.0, noon),
        ("25.03.2024 12:00:00", "25.03.2024 12:00:00,5", 0.5, noon),
        ("2024/03/25 12:00:00", "2024/3/25 12:00:01", 1.0, noon),
        ("2024-3-25 12:00", "2024-3-26 1:00", 46_800.0, noon),
        ("3/25/2024 12:00:00 PM", "3/26/2024 12:00:01 am", 43_201.0, noon),
        ("3/25/24 12:00\u{202f}PM", "3/25/24 1:00 PM", 3600.0, noon),
        ("3/1/2024 12:01", "3/13/2024 12:01", 12.0 * 86_400.0, "2024-03-01T12:01:00"),
        ("3/1/2024 12:01", "13/1/2024 12:01", 10.0 * 86_400.0, "2024-01-03T12:01:00"),
        ("25-Mar-24 12:00:00", "25-MAR-24 12:00:01", 1.0, noon),
        ("31 May 2024", "1 June 2024", 86_400.0, "2024-05-31T00:00:00"),
        ("Mar 25, 2024, 12:00:00 PM", "Mar 25, 2024, 12:00:01 PM", 1.0, noon),
        (
            "Mon, 25 Mar 2024 12:00:00 GMT",
            "Mon, 25 Mar 2024 12:00:01 GMT",
            1.0,
            "2024-03-25T12:00:00Z",
        ),
        ("20240325T120000", "20240325T120001", 1.0, noon),
        ("9:59:59.5", "10:00", 0.5, "09:59:59.5"),
    ] {
        let read = saved("a.csv", table(&[first, second]), &flags("")).unwrap();
        let trace = &read.traces[0];
        assert_eq!(trace.times, Some(vec![0.0, seconds]), "{first}");
        assert_eq!((trace.origin.date(0.0).unwrap().as_str(), trace.origin.number()), (date, 0.0));
        assert_eq!((read.seconds_per_unit, read.warnings), (Some(1.0), vec![]), "{first}");
    }
}

#[test]
fn an_ambiguous_date_asks_for_its_pattern_unless_it_is_the_only_one() {
    let days = table(&["01/02/2024 12:00", "01/03/2024 12:00"]);
    refused("a.csv:3", &days, "", "`--time-format` to `%d/%m/%Y` or `%m/%d/%Y`");
    refused("a.csv:3", table(&["24/03/25", "24/03/26"]), "", "ambiguous");
    check("a.csv", &days, "--time-format;%m/%d/%Y", "0,86400 x=1,1", &[]);
    check("a.csv", &days, "--time-format;%d/%m/%Y %H:%M", "0,2505600 x=1,1", &[]);
    let one_day = table(&["3/1/2024 12:01", "3/1/2024 12:02"]);
    check("a.csv", &one_day, "", "0,60 x=1,1", &["does not matter within that day"]);
    assert_eq!(saved("a.csv", one_day, &flags("")).unwrap().traces[0].origin.date(0.0), None);
}

#[test]
fn a_pattern_reads_what_no_guess_does() {
    for (pattern, times, expected) in [
        ("%Y%m%d%H%M%S", ["20240325120059", "20240325120100"], "0,1"),
        ("%Y%m%d", ["20240229", "20240301"], "0,86400"),
        ("%M:%S%.f", ["00:59.5", "01:00"], "0,0.5"),
        ("%Y-%m", ["2024-02", "2024-03"], "0,2505600"),
        ("%s%.f", ["1700000000.5", "1700000001.75"], "0,1.25"),
    ] {
        check(
            "a.csv",
            table(&times),
            &format!("--time-format;{pattern}"),
            &format!("{expected} x=1,1"),
            &[],
        );
    }
    refused("a.csv:2", table(&["12:00"]), "--time-format;%H.%M", "does not match `time_format`");
    assert!(saved("a.csv", table(&["1"]), &flags("--time-format;iso")).is_err());
}

#[test]
fn times_that_contradict_the_others_are_refused() {
    for times in [
        ["2024-03-25", "5"],
        ["5", "2024-03-25"],
        ["25/03/2024", "03/26/2024"],
        ["2024-02-28", "2024-02-30"],
        ["0", ""],
    ] {
        refused("a.csv:3", table(&times), "", "is not a time");
    }
    refused(
        "a.csv:3",
        table(&["2024-03-25 12:00+01:00", "2024-03-25 12:01"]),
        "",
        "some have none",
    );
    refused("a.csv:3", table(&["-1e308", "1e308"]), "", "too far");
}

#[test]
fn a_time_of_day_passes_midnight_in_each_trace() {
    let text = "trace,time,x\na,23:59:59,1\nb,00:00:05,2\na,00:00:01,3\n";
    check("a.csv", text, "", "0,2 x=1,3 | 0 x=2", &["midnight"]);
    check("a.csv", table(&["00:01", "00:02"]), "", "0,60 x=1,1", &["hours and minutes"]);
}

#[test]
fn a_date_column_is_the_time_or_half_of_it_only_if_it_has_to_be() {
    let untimed = ["no time column", "nor is there"];
    check(
        "a.csv",
        "Date,Time,x\n25/03/2024,23:59,1\n27/03/2024,00:00,2\n",
        "",
        "0,86460 x=1,2",
        &[],
    );
    check("a.csv", "date,time,x\n20240325,23:59,1\n20240326,00:00,2\n", "", "0,60 x=1,2", &[]);
    check(
        "a.csv",
        "Datum,Zeit,x\n25.03.2024,23:59,1\n26.03.2024,00:00,2\n",
        "--time-column;Zeit",
        "0,60 x=1,2",
        &["`Datum` was read as the date"],
    );
    check("a.csv", "date,x\n2024-03-25,1\n2024-03-26,2\n", "", "0,86400 x=1,2", &[]);
    check(
        "a.csv",
        "date,time,x\n2024-03-25,0,1\n2024-03-26,5,2\n",
        "",
        "0,5 x=1,2",
        &["`date` holds text"],
    );
    check(
        "a.csv",
        "date,x\n2024-03-25,1\n2024-03-25,2\n",
        "",
        "x=1,2",
        &[untimed[0], untimed[1], "`date` holds text"],
    );
    check("a.csv", "date,x\n3,1\n4,2\n", "", "date=3,4 x=1,2", &untimed);
    check("a.csv", "time_ms,x\n9,1\n4,2\n", "", "time_ms=9,4 x=1,2", &untimed);
}

#[test]
fn epoch_times_are_subtracted_before_they_are_rounded() {
    let fast = table(&["1700000000.00001", "1700000000.00002", "1700000000.00004"]);
    check("a.csv", &fast, "", "0,0.00001,0.00003 x=1,1,1", &[]);
    check("a.csv", fast.replace('.', ","), "", "0,0.00001,0.00003 x=1,1,1", &[]);
    check("a.csv", table(&["1700000000000000001", "1700000000000000004"]), "", "0,3 x=1,1", &[]);
    check("a.csv", table(&["0", "0.30000000000000004"]), "", "0,0.30000000000000004 x=1,1", &[]);
}

#[test]
fn the_origin_is_the_earliest_row() {
    let origin = |times| saved("a.csv", table(times), &flags("")).unwrap().traces[0].origin;
    assert_eq!((origin(&["7.5", "-2"]).number(), origin(&["7.5"]).date(0.0)), (-2.0, None));
    let date = origin(&["2024-03-26 00:00+01:00", "2024-03-25 23:59:59.9+01:00"])
        .date(0.30000000000000004);
    assert_eq!(date.unwrap(), "2024-03-26T00:00:00.2+01:00");
}

#[test]
fn the_header_gives_the_unit() {
    for (header, unit) in [
        ("Time (ms),x", Some(1e-3)),
        ("time_us,x", Some(1e-6)),
        ("t [h],x", Some(3600.0)),
        ("time,x\nmin,bar", Some(60.0)),
        ("time,x", None),
    ] {
        let read = saved("a.csv", format!("{header}\n0,1\n2,1\n"), &flags("")).unwrap();
        assert_eq!((shown(&read).as_str(), read.seconds_per_unit), ("0,2 x=1,1", unit), "{header}");
    }
}

#[test]
fn excel_s_days_are_seconds_unless_they_make_sense_as_they_stand() {
    let days = table(&["45361.5", "45361.5000115741", "45361.5000231481"]);
    check("a.csv", &days, "", "0,1,2 x=1,1,1", &["Excel's day numbers"]);
    check("a.csv", table(&["45361", "45361.0416666667"]), "", "0,3600 x=1,1", &["Excel's"]);
    check("a.csv", table(&["45361", "45362"]), "--time-format;excel", "0,86400 x=1,1", &[]);
    check("a.csv", table(&["45361.25", "45361.5"]), "", "0,0.25 x=1,1", &["plain numbers"]);
    check(
        "a.csv",
        "date,time,x\n45361,23:59,1\n45363,00:00,2\n",
        "",
        "0,86460 x=1,2",
        &["Excel's"],
    );
    let origin = saved("a.csv", &days, &flags("")).unwrap().traces[0].origin;
    assert_eq!(origin.date(1.0).unwrap(), "2024-03-10T12:00:01");
    for opt_out in ["--time-format;number", "--step;0.00001157407"] {
        check("a.csv", &days, opt_out, "0,0.0000115741,0.0000231481 x=1,1,1", &[]);
    }
    for rate in [1.0, 3.0, 10.0, 30.0, 60.0, 128.0, 256.0, 1000.0, 44_100.0] {
        let times =
            Vec::from_iter((0..100).map(|row| (45_361.0 + f64::from(row) / rate).to_string()));
        let text = table(&Vec::from_iter(times.iter().map(String::as_str)));
        assert_eq!(saved("a.csv", text, &flags("")).unwrap().seconds_per_unit, None, "{rate}");
    }
}

#[test]
fn what_training_worked_out_reads_new_data_that_is_written_alike_or_otherwise() {
    let trained = |text: &str, arguments| {
        in_file("a.txt", text, |path| crate::read_for_training(path, &flags(arguments))).unwrap().1
    };
    let read = |text: &str, columns: &Columns| {
        let mut flags = flags("");
        flags.purpose.columns = Columns { may_count_rows: true, ..columns.clone() };
        shown(&saved("a.txt", text, &flags).unwrap())
    };
    let iso = "datetime,x\n2024-02-01,1\n2024-02-02,2\n";
    let columns = trained("datetime,x\n25/03/2024,1\n", "");
    assert_eq!(read("datetime,x\n01/02/2024,1\n02/02/2024,2\n", &columns), "0,86400 x=1,2");
    assert_eq!(read(iso, &columns), "0,86400 x=1,2");
    assert_eq!(read(iso, &Columns::default()), "x=1,2");

    let columns = trained("0 1 7\n", "--columns;time,x,spare;--ignore;spare;--duplicates;last");
    assert_eq!(read("0 1 7\n0 2 7\n", &columns), "0 x=2");
    assert_eq!(read("x,y,time\n5,6,0\n", &columns), "0 x=5 y=6");
}
