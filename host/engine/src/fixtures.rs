//! What the property tests of parsers share: damaged texts, and an alphabet of each kind to read them in.

use proptest::prelude::*;
use serde_json::{Value, json};
use surmise_sdk::Arguments;
use surmise_sdk::testing::TestHost;

use crate::machine::Symbols;

pub(crate) fn seeded() -> ProptestConfig {
    let rng_seed = prop::test_runner::RngSeed::Fixed(1);
    ProptestConfig { rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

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

thread_local! {
    /// Inputs with arguments, the same without, a labeller of characters, and an acceptor of numbers.
    pub(crate) static ALPHABETS: [Symbols; 4] = alphabets();
}

fn alphabets() -> [Symbols; 4] {
    let host = TestHost::new([surmise_algebras::module()]);
    let algebra = |config: &Value| host.algebra(config);
    let numbers = json!({ "kind": "intervals", "domain": "int", "min": 0, "max": 999 });
    let payees = json!({ "kind": "equality", "values": ["bob", "a,b"] });
    let table = json!({ "PAY": { "n": numbers, "to": payees }, "SET": { "n": numbers } });
    let names = ["PAY", "SET", "GO", "GO ON"];
    let plain = Symbols::mealy(names.map(String::from).into(), <_>::default()).unwrap();
    let mut with_arguments = plain.clone();
    with_arguments.arguments = Some(Arguments::new(&names, &table, algebra).unwrap());
    let characters = algebra(&json!({ "kind": "intervals", "max": 127 })).unwrap();
    let labeller = Symbols::labeller(characters, <_>::default());
    [with_arguments, plain, labeller, Symbols::acceptor(algebra(&numbers).unwrap())]
}
