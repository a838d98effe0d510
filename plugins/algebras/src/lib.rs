//! Boolean algebras over characters, integers, bit vectors and words, and ways to combine them.

mod bdd;
mod decision_tree;
mod equality;
mod intervals;
mod nested;
mod parts;
mod product;
mod ranges;
mod scale;
mod union;

use rand::{RngExt, SeedableRng};
use surmise_sdk::automata::Pick;
use surmise_sdk::{Plugin, Rng};

/// How every algebra here writes the guard that holds all letters.
const ANY: &str = "any";
/// How every algebra here writes the guard that holds no letter.
const NONE: &str = "none";

/// The `equality`, `intervals`, `bdd`, `sfa`, `product` and `union` algebras.
pub fn module() -> Plugin {
    Plugin::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
        .algebra("equality", equality::Equality::new)
        .algebra("intervals", intervals::Intervals::new)
        .algebra("bdd", bdd::Bdds::new)
        .algebra("sfa", nested::Nested::new)
        .algebra("product", product::Product::new)
        .algebra("union", union::Union::new)
}

/// Stretches one pick into many, for a letter with several parts.
fn picks(pick: Pick) -> impl FnMut() -> Pick {
    let mut rng =
        if let Pick::Random(number) = pick { Some(Rng::seed_from_u64(number)) } else { None };
    move || rng.as_mut().map_or(pick, |rng| Pick::Random(rng.random()))
}

/// A class of characters, of the argument with the first of these names if there is one.
fn named(names: &[&str], class: String) -> String {
    match names.first() {
        Some(name) => format!("{name} in {class}"),
        None => class,
    }
}
