//! What `product` and `union` share: a list of other algebras.

use serde_json::{Value, json};
use surmise_sdk::{AlgebraConfig, Context, DynAlgebra, Error, Result};

const MOST_PARTS: usize = 64;

/// Has the host build each algebra of the `of` option.
pub(crate) fn build(of: &[AlgebraConfig], context: &Context) -> Result<Vec<DynAlgebra>> {
    if !(1..=MOST_PARTS).contains(&of.len()) {
        return Err(Error::invalid(format!(
            "`of` must list 1 to {MOST_PARTS} algebras, not {}",
            of.len()
        ))
        .at("of"));
    }
    of.iter()
        .enumerate()
        .map(|(index, config)| context.algebra(config).map_err(|error| error.at(index).at("of")))
        .collect()
}

pub(crate) fn resolved_options(parts: &[DynAlgebra]) -> Value {
    json!({ "of": parts.iter().map(DynAlgebra::config).collect::<Vec<_>>() })
}

/// Reads a list that has one `what` for each part.
pub(crate) fn read_each<T>(
    parts: &[DynAlgebra],
    json: &Value,
    what: &str,
    read: impl Fn(&DynAlgebra, &Value) -> Result<T, String>,
) -> Result<Vec<T>, String> {
    let items = json.as_array().filter(|items| items.len() == parts.len());
    let items = items.ok_or_else(|| {
        format!(
            "expected a list with a {what} for each of the {} algebras, not {json}",
            parts.len()
        )
    })?;
    parts.iter().zip(items).map(|(part, item)| read(part, item)).collect()
}
