use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::Arc;

use proptest::prelude::*;
use surmise_sdk::{Error, Result};

use super::{CLEAN, check_error, flags, saved, shown};
use crate::{DataFlags, Recording, Recordings, Rows, Stream};

/// Gives one piece for each read. After the last it ends, or fails as a writer that stays silent would hang.
struct Pipe {
    pieces: VecDeque<Vec<u8>>,
    stays_open: bool,
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(piece) = self.pieces.pop_front() else {
            return if self.stays_open { Err(io::Error::other("it would wait")) } else { Ok(0) };
        };
        buffer[..piece.len()].copy_from_slice(&piece);
        Ok(piece.len())
    }
}

fn pipe(content: impl AsRef<[u8]>, piece: usize, stays_open: bool) -> Pipe {
    Pipe { pieces: content.as_ref().chunks(piece).map(Vec::from).collect(), stays_open }
}

/// The rows that a stream returns, and how it ends.
fn drain(source: impl Read, flags: &DataFlags) -> (Recordings, Result<()>) {
    let (mut all, mut rows) = (Recordings::default(), Rows::default());
    let end = Stream::open(source, flags).and_then(|mut stream| {
        all.signals = stream.signals().into();
        while stream.read(&mut rows)? {
            for row in rows.iter() {
                while row.trace >= all.traces.len() {
                    let (name, origin) = stream.trace(all.traces.len());
                    let (times, readings) =
                        (row.time.map(|_| Vec::new()), vec![Vec::new(); row.readings.len()]);
                    all.traces.push(Recording {
                        row_labels: Vec::new(),
                        name: name.into(),
                        label: None,
                        place: String::new(),
                        times,
                        origin,
                        readings,
                    });
                }
                let trace = &mut all.traces[row.trace];
                trace.times.iter_mut().for_each(|times| times.extend(row.time));
                trace
                    .readings
                    .iter_mut()
                    .zip(row.readings)
                    .for_each(|(all, &reading)| all.push(reading));
            }
            all.warnings.extend(stream.take_warnings());
            all.seconds_per_unit = stream.seconds_per_unit();
        }
        Ok(())
    });
    (all, end)
}

/// Asks for `x`, as a formula would.
fn wanting_x(arguments: &str) -> DataFlags {
    let mut flags = flags(arguments);
    flags.purpose.ignores_labels = true;
    flags.purpose.select = Some(Arc::new(|names| {
        names
            .iter()
            .position(|name| name == "x")
            .map(|x| vec![x])
            .ok_or_else(|| Error::invalid("no `x`"))
    }));
    flags
}

const TABLES: [(&str, &str); 16] = [
    (CLEAN, ""),
    ("time,x\n0,1\n", ""),
    ("x\n1\n", ""),
    ("time,x\r0,1\r", ""),
    ("\u{feff}Pump é\r\n\r\ntime;x\r\nms;bar\r\n0;1,5\r\n;\r\n2;2\r\n", ""),
    ("Device,PLC\nRate,10\nTime,12:00:00\nt,x\n0,1\n", ""),
    ("Pump,A\nRate,10\nx,y,z\n0,1,2\n", ""),
    ("note,x\n\"a\nb\",1\n", ""),
    ("x,y\n1,2\n,\n,\n3,4\n", ""),
    ("time\tx\tnote\n0\t1\t\"open\n", ""),
    ("trace|t|x\na|5|1\nb|0|2\na|6|3\ntrace|t|x\nb|1|\n", ""),
    ("datetime;x\n2020-03-09 10:14:33+01:00;1\n", ""),
    ("date,time,x\n25/03/2024,23:59,1\n26/03/2024,00:00,2\n", ""),
    ("time x\n0  1\n", ""),
    ("0 1\n", "--columns;time,x"),
    ("time,x\n0,1\n0,2\n1,3\n", "--duplicates;first"),
];

#[test]
fn a_stream_gives_a_file_s_rows_without_waiting_for_more() {
    for (text, arguments) in TABLES {
        let file = saved("a.csv", text, &wanting_x(arguments)).unwrap();
        for piece in [1, 2, 7, 1000] {
            let (stream, end) = drain(pipe(text, piece, true), &wanting_x(arguments));
            assert!(end.unwrap_err().message().contains("it would wait"), "{text}");
            let facts = |read: &Recordings| {
                (
                    shown(read),
                    read.warnings.clone(),
                    read.seconds_per_unit,
                    read.traces[0].origin.date(0.0),
                )
            };
            assert_eq!(facts(&stream), facts(&file), "{text}");
        }
    }
}

#[test]
fn the_last_row_needs_no_line_end_and_utf16_is_read() {
    let utf16 = Vec::from_iter(
        "\u{feff}time,x,note\r\n0,1,é\r\n1,2,".encode_utf16().flat_map(u16::to_le_bytes),
    );
    let (stream, end) = drain(pipe(utf16, 3, false), &flags(""));
    assert_eq!(
        (shown(&stream).as_str(), stream.traces[0].name.as_str(), end.is_ok()),
        ("0,1 x=1,2", "-", true)
    );
}

#[test]
fn an_error_follows_the_rows_before_it() {
    for (bad, phrase) in [
        (&b"2,oops\n"[..], "`oops` is not a number"),
        (b"2\n", "1 cell,"),
        (b"0.5,1\n", "before that of line 3"),
        (b"1,1\n", "`--duplicates`"),
        (b"2,\"1\n3,1\n", "not closed"),
        (b"2,\xff\n", "not UTF-8"),
        (b"2,\"1,234\"\n", "`--decimal-comma`"),
        (&[b'1'; 2 << 20], "longer than 1 MiB"),
    ] {
        let (stream, end) =
            drain(pipe([b"time,x\n0,1\n1,2\n", bad].concat(), 60_000, true), &wanting_x(""));
        assert_eq!(shown(&stream), "0,1 x=1,2");
        check_error(end.unwrap_err(), "<stdin>:4", phrase);
    }
}

#[test]
fn a_stream_with_no_table_or_not_the_wanted_one_is_refused() {
    for text in ["", "time,x\n"] {
        check_error(
            drain(pipe(text, 9, false), &wanting_x("")).1.unwrap_err(),
            "<stdin>",
            "no traces",
        );
    }
    let open_quote = pipe("time,x,note\n0,1,\"a\n1,2,b\n", 1, true);
    check_error(drain(open_quote, &wanting_x("")).1.unwrap_err(), "<stdin>:2", "not closed");
    for text in ["time,y\n0,1\n", "y,z\n0,1\n"] {
        assert_eq!(drain(pipe(text, 9, true), &wanting_x("")).1.unwrap_err().to_string(), "no `x`");
    }
    check_error(
        drain(pipe("0,1\n".repeat(60), 9, true), &flags("")).1.unwrap_err(),
        "<stdin>:1",
        "`--columns`",
    );
}

#[test]
fn what_has_arrived_settles_what_is_ambiguous() {
    for (text, expected, phrase) in [
        ("time;x\n0;1,234\n1;1,5\n", "0,1 x=1.234,1.5", "`--decimal-comma`"),
        (
            "time,x\n1/2/2024,1\n2/2/2024,2\n13/2/2024,3\n",
            "0,86400,1036800 x=1,2,3",
            "`--time-format`",
        ),
        ("time,x\n45361.5,1\n45361.5000115741,2\n", "0,1 x=1,2", "`--time-format`"),
    ] {
        assert_eq!(shown(&drain(pipe(text, 1000, false), &flags("")).0), expected);
        check_error(drain(pipe(text, 1, false), &flags("")).1.unwrap_err(), "", phrase);
    }
    let (stream, _) =
        drain(pipe("time,x\n3/12/2024 23:59,1\n3/13/2024 0:00,2\n", 1, false), &flags(""));
    assert_eq!(shown(&stream), "0,60 x=1,2");
}

#[test]
fn traces_are_limited_and_empty_rows_come_in_batches() {
    let rows = String::from_iter((0..=100_000).map(|trace| format!("{trace},1\n")));
    let (stream, end) = drain(format!("trace,x\n{rows}").as_bytes(), &flags(""));
    assert_eq!(stream.traces.len(), 100_000);
    check_error(end.unwrap_err(), ":100002", "100,000 traces");

    let text = format!("x,y\n1,1\n{}2,2\n", ",\n".repeat(500_000));
    let (mut stream, mut rows) =
        (Stream::open(text.as_bytes(), &flags("")).unwrap(), Rows::default());
    let sizes = Vec::from_iter(std::iter::from_fn(|| {
        stream.read(&mut rows).unwrap().then(|| rows.iter().count())
    }));
    assert!(sizes.iter().sum::<usize>() == 500_002 && sizes.iter().all(|&size| size < 70_000));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_stream_in_any_pieces_equals_its_file(
        rows in prop::collection::vec((0..3usize, 0..3u32, "|NA|-?[0-9]{1,3}(\\.[0-9])?|\"7\"", "[a-z]?|\"a,\n\"\"b\""), 0..30),
        rule in "first|last|mean",
        end in "\n|\r\n|\n\n",
        piece in 1..80usize,
    ) {
        let (mut text, mut clocks) = (format!("trace,time,x,note{end}0,0,1,{end}1,0,1,{end}2,0,1,{end}"), [0; 3]);
        for (trace, wait, x, note) in rows {
            clocks[trace] += wait;
            text += &format!("{trace},{},{x},{note}{end}", f64::from(clocks[trace]) / 10.0);
        }
        let flags = wanting_x(&format!("--duplicates;{rule}"));
        let (stream, end) = drain(pipe(&text, piece, false), &flags);
        prop_assert!(end.is_ok());
        prop_assert_eq!(shown(&stream), shown(&saved("a.csv", text, &flags).unwrap()));
    }

    #[test]
    fn any_stream_ends_or_is_refused_with_a_place(text in "(time|x|trace|[0-9]|1/2/2024|[\n\r\t ,;\".:é]){0,40}", piece in 1..9usize) {
        if let Err(error) = drain(pipe(text, piece, false), &flags("")).1 {
            prop_assert!(error.place().is_some_and(|place| place.starts_with("<stdin>")), "{}", error);
        }
    }
}
