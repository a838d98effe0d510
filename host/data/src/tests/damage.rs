use proptest::prelude::*;

use super::mat::two_signal_mat;
use super::{CLEAN, ROWS, TS, load};
use crate::{DataFlags, Dataset, Example};

const DATED: &str =
    "date;time;x;note\n-;-;bar;\n25/03/2024;1:00:00 PM;1,5;\"a\nb\"\n26/03/2024;13:00:00.5Z;2;c\n";
const STAMPED: &str =
    "@timeStamps true\n@data\n(2024-03-01 12:00,1),(2024-03-01 12:01,2):(2024-03-01 12:01,3)\n";

fn mutated(original: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![4 => prop::sample::select(b"\n\r\t ,;:\"@.-e0129[](){}x".to_vec()), 1 => any::<u8>()];
    let edit = (any::<prop::sample::Index>(), 0..3usize, prop::collection::vec(byte, 0..3));
    prop::collection::vec(edit, 1..5).prop_map(move |edits| {
        let mut bytes = original.clone();
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len());
            // A binary file keeps its offsets, or nothing after the edit would be reached.
            let removed = if original.starts_with(b"MATLAB") { inserted.len() } else { removed };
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
            match load(name, bytes, &DataFlags::default()) {
                Ok(Dataset { examples, signature, .. }) => {
                    for Example { trace, .. } in examples {
                        prop_assert_eq!(trace.values().len(), trace.samples() * signature.signals.len());
                    }
                }
                Err(error) => prop_assert!(error.place().is_some_and(|place| place.contains(name)), "{}", error),
            }
        }
    }
}
