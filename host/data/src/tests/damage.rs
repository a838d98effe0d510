use std::path::Path;

use proptest::prelude::*;

use super::mat::two_signal_mat;
use super::packed::{gzip, workbook, workbook_parts, zipped};
use super::{CLEAN, ROWS, TS, load};
use crate::table::{self, Written};
use crate::{Columns, DataFlags, Dataset, Example, IncidentsOf, Origin};

const DATED: &str =
    "date;time;x;note\n-;-;bar;\n25/03/2024;1:00:00 PM;1,5;\"a\nb\"\n26/03/2024;13:00:00.5Z;2;c\n";
const STAMPED: &str =
    "@timeStamps true\n@data\n(2024-03-01 12:00,1),(2024-03-01 12:01,2):(2024-03-01 12:01,3)\n";
const SHEET: &str = "Pump\ntime,x,label\n@45361.5,1.5,a\n\n@45361.75,2,a\n@45362,,a";
const EVENTS: [&str; 4] = [
    "trace,start,end,label\na,1,2.5,leak\n\nb,1e1,20,\"dry, hot\"\n",
    "Incidents\nid;from (min);to;class;unit\n;;s;;\n1;0,5;90;leak;a\n2;3;400;dry\n",
    "start,end,label\n2024-03-01 08:00:00+01:00,2024-03-01T09:00Z,leak\n2024-03-02,2024-03-02,dry\n",
    "start\tend\tlabel\n25/03/2024 1:00 PM\t26/03/2024 23:59\tleak\n23:00\t23:30:00.5\tdry\n",
];
/// A `time_format` or none, and two times in it.
const TIMES: [&str; 12] = [
    "|2024-02-29T23:59:59.999999999+05:30|2024-03-01T00:00:01Z",
    "|9999-12-31 23:59:58|9999-12-31 23:59:59",
    "|01/02/24 1:30 PM|13/02/24 12:00:01 AM",
    "|Fri, 01 Mar 2024 08:00:00 GMT|Sat, 02 Mar 2024 08:00:00 -0100",
    "|23:59:59,5|00:00:01",
    "|20240301|20240302",
    "|1709280000000000001|1709280000000000002.5",
    "|45361.0416666667|45361.0833333333",
    "excel|45361.5|2958465.99",
    "number|-1e-9|1.5e300",
    "%d.%m.%Y %H:%M:%S%.f %z|01.03.2024 08:00:00.25 +0100|01.03.2024 08:00:01 +0100",
    "%s%.f|1709280000.5|253402207199.9",
];

/// One of the texts, with up to four pieces cut out or put in.
pub(crate) fn mangled(texts: &[&str], letters: &str) -> impl Strategy<Value = String> + use<> {
    let texts = Vec::from_iter(texts.iter().map(|text| Vec::from_iter(text.chars())));
    let inserted =
        prop::collection::vec(prop::sample::select(Vec::from_iter(letters.chars())), 0..3);
    let edits = prop::collection::vec((any::<prop::sample::Index>(), 0..3usize, inserted), 1..5);
    (prop::sample::select(texts), edits).prop_map(|(mut text, edits)| {
        for (place, removed, inserted) in edits {
            let start = place.index(text.len() + 1);
            text.splice(start..text.len().min(start + removed), inserted);
        }
        String::from_iter(text)
    })
}

fn check_file(name: &str, bytes: Vec<u8>) -> Result<(), TestCaseError> {
    match load(name, bytes, &DataFlags::default()) {
        Ok(Dataset { examples, signature, .. }) => {
            for Example { trace, .. } in examples {
                prop_assert_eq!(trace.values().len(), trace.samples() * signature.signals.len());
            }
        }
        Err(error) => {
            prop_assert!(error.place().is_some_and(|place| place.contains(name)), "{}", error)
        }
    }
    Ok(())
}

fn mutated(original: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![4 => prop::sample::select(b"\n\r\t ,;:\"@.-e0129[](){}x".to_vec()), 1 => any::<u8>()];
    let edit = (any::<prop::sample::Index>(), 0..3usize, prop::collection::vec(byte, 0..3));
    prop::collection::vec(edit, 1..5).prop_map(move |edits| {
        let mut bytes = original.clone();
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len());
            // A binary file keeps its offsets, or nothing after the edit would be reached.
            let is_binary = original.starts_with(b"MATLAB") || original.starts_with(b"PK");
            let removed = if is_binary { inserted.len() } else { removed };
            bytes.splice(start..(start + removed).min(bytes.len()), inserted);
        }
        bytes
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1),  failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_data_is_read_or_refused_with_a_place(files in (mutated(CLEAN.into()), mutated(TS.into()), mutated(ROWS.into()), mutated(two_signal_mat()), mutated(DATED.into()), mutated(STAMPED.into()))) {
        for (name, bytes) in [("a.csv", files.0), ("a.ts", files.1), ("a.tsv", files.2), ("a.mat", files.3), ("a.csv", files.4), ("a.ts", files.5)] {
            check_file(name, bytes)?;
        }
    }

    #[test]
    fn a_damaged_archive_is_read_or_refused_with_a_place(packed in mutated(gzip(CLEAN)), book in mutated(workbook(&[("Log", SHEET)]))) {
        check_file("a.csv.gz", packed)?;
        check_file("a.xlsx", book)?;
    }

    #[test]
    fn a_workbook_with_damaged_xml_is_read_or_refused_with_a_place(
        (part, xml) in prop::sample::select(vec![0, 0, 0, 0, 1, 2, 3, 4usize])
            .prop_flat_map(|part| (Just(part), mutated(workbook_parts(&[("Log", SHEET)]).remove(part).1))),
    ) {
        let mut parts = workbook_parts(&[("Log", SHEET)]);
        parts[part].1 = xml;
        check_file("a.xlsx", zipped(&parts))?;
    }

    #[test]
    fn mangled_times_are_read_in_order_or_refused_with_a_place(
        text in mangled(&TIMES, "0123599-+:./ ,%eTZYdzé"),
    ) {
        let (format, times) = text.split_once('|').unwrap_or(("", &text));
        let flags = DataFlags { time_format: (!format.is_empty()).then(|| format.into()), ..DataFlags::default() };
        let rows = String::from_iter(times.split('|').map(|time| format!("{time};1\n")));
        if flags.check().is_ok() {
            match table::read(&format!("time;x\n{rows}"), Written::Elsewhere, Path::new("a"), &flags, &mut Columns::default()) {
                Ok(read) => for trace in read.traces {
                    let times = trace.times.unwrap_or_default();
                    prop_assert!(times.is_sorted() && times.iter().all(|time| time.is_finite()), "{:?}", times);
                    prop_assert!(times.iter().all(|&time| !trace.origin.describe(time).is_empty()));
                },
                Err(error) => prop_assert!(error.place().is_some(), "{}", error),
            }
        }
    }

    #[test]
    fn a_mangled_table_of_events_is_read_or_refused_with_a_place(text in mangled(&EVENTS, "\n\r\t ,;:\"./-+e0129(s)aé"), decimal_comma: bool) {
        let columns = Columns { decimal_comma, ..Columns::default() };
        let data = IncidentsOf { columns: &columns, seconds_per_unit: Some(1.0), is_trace: &|name| name == "a" };
        let spans = table::incidents(&text, Written::Elsewhere, Path::new("events"), &data).and_then(|events| {
            events.iter().map(|event| event.steps_since(&Origin::of_number(0.0), 0.5)).collect::<Result<Vec<_>, _>>()
        });
        match spans {
            Ok(spans) => prop_assert!(spans.iter().all(|[start, end]| start <= end), "{:?}", spans),
            Err(error) => prop_assert!(error.place().is_some_and(|place| place.starts_with("events")), "{}", error),
        }
    }
}

/// With each row padded to the header, this would take 45 GB.
#[test]
fn short_events_under_a_wide_header_take_little_memory() {
    let text = format!(
        "start,end,label{}\n{}1,2,leak,,a",
        ",note".repeat(19_000),
        "1,2,leak\n".repeat(100_000)
    );
    let data = IncidentsOf {
        columns: &Columns::default(),
        seconds_per_unit: None,
        is_trace: &|name| name == "a",
    };
    let events = table::incidents(&text, Written::Elsewhere, Path::new("events"), &data).unwrap();
    assert_eq!((events[0].trace.as_deref(), events[100_000].trace.as_deref()), (None, Some("a")));
}
