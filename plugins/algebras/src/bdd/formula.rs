//! Writes a diagram as an irredundant sum of products, by the method of Minato and Morreale.

use biodivine_lib_bdd::{Bdd, BddVariable};

use super::Bdds;
use crate::{ANY, NONE};

/// Past this many products a formula helps nobody, and parity would need exponentially many.
const MOST_PRODUCTS: usize = 32;

type Product = Vec<(BddVariable, bool)>;

pub(super) fn describe(algebra: &Bdds, bdd: &Bdd) -> String {
    if let Some(verdict) = bdd.as_bool() {
        return if verdict { ANY } else { NONE }.into();
    }
    let name = |variable: BddVariable| written(&algebra.names[variable.to_index()]);
    let sum = |bdd: &Bdd| {
        let mut products = Vec::new();
        cover(algebra, bdd, bdd, &mut Vec::new(), &mut products)?;
        let literal = |&(variable, value): &(_, bool)| {
            format!("{}{}", if value { "" } else { "!" }, name(variable))
        };
        let products = products
            .iter()
            .map(|product| product.iter().map(literal).collect::<Vec<_>>().join(" & "));
        Some(products.collect::<Vec<_>>().join(" | "))
    };
    sum(bdd).or_else(|| Some(format!("!({})", sum(&bdd.not())?))).unwrap_or_else(|| {
        let mut read = Vec::from_iter(bdd.support_set());
        read.sort();
        format!("a function of {}", read.into_iter().map(name).collect::<Vec<_>>().join(", "))
    })
}

/// A name that is not one plain word could be taken for a formula, so it is quoted.
fn written(name: &str) -> String {
    let is_word = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if is_word && !["", ANY, NONE].contains(&name) { name.into() } else { format!("{name:?}") }
}

/// Adds products, each extending `path`, that cover `must` and stay within `may`. Returns their sum.
fn cover(
    algebra: &Bdds,
    must: &Bdd,
    may: &Bdd,
    path: &mut Product,
    products: &mut Vec<Product>,
) -> Option<Bdd> {
    if must.is_false() {
        return Some(must.clone());
    }
    if may.is_true() {
        products.push(path.clone());
        return (products.len() <= MOST_PRODUCTS).then(|| may.clone());
    }
    let variable = must.var_of(must.root_pointer()).min(may.var_of(may.root_pointer()));
    let [must, may] =
        [must, may].map(|bdd| [false, true].map(|value| bdd.var_restrict(variable, value)));
    let mut side = |value: bool| {
        let (ours, other) = (usize::from(value), usize::from(!value));
        path.push((variable, value));
        let covered = cover(algebra, &must[ours].and_not(&may[other]), &may[ours], path, products);
        path.pop();
        covered
    };
    let (high, low) = (side(true)?, side(false)?);
    let left = must[0].and_not(&low).or(&must[1].and_not(&high));
    let either = cover(algebra, &left, &may[0].and(&may[1]), path, products)?;
    Some(algebra.decide(variable, &low, &high).or(&either))
}
