//! A property's conditions on an argument, such as `amount > 500`, as guards.

use surmise_sdk::stl::Relation;
use surmise_sdk::stl::host::Test;
use surmise_sdk::{Algebra, DynAlgebra, Error, Guard, Pick, Result};
use surmise_text::suggest;

use crate::machine::Symbols;

/// The condition's guard on each input that has an argument of this name.
pub(super) fn guards(name: &str, test: &Test, symbols: &Symbols) -> Result<Vec<(usize, Guard)>> {
    let (inputs, mut guards) = (0..symbols.inputs().len(), Vec::new());
    for input in inputs.clone() {
        let found = symbols
            .arguments
            .as_ref()
            .and_then(|it| it.guard_on(input, name, |algebra| guard(algebra, test)));
        let blame = |cause| {
            Error::invalid(format!(
                "bad condition on `{name}` of {:?}: {cause}",
                symbols.inputs()[input]
            ))
        };
        guards.extend(found.transpose().map_err(blame)?.map(|guard| (input, guard)));
    }
    if guards.is_empty() {
        let help = match symbols.arguments {
            Some(_) => suggest(
                name,
                Vec::from_iter(inputs.flat_map(|input| symbols.argument_names(input))),
            ),
            None => r#"a condition is `input("NAME")` or `output(/regex/)`"#.into(),
        };
        return Err(Error::invalid(format!("no input has an argument `{name}`")).with_help(help));
    }
    Ok(guards)
}

fn guard(algebra: &DynAlgebra, test: &Test) -> Result<Guard, String> {
    let (relation, value) = match test {
        Test::Compares(relation, value) => (relation, algebra.letter_from_json(value)?),
        Test::In(guard) => return algebra.predicate_from_json(guard),
        _ => unreachable!("only a name is matched"),
    };
    let end = |pick| algebra.witness(&algebra.top(), pick).unwrap_or(value);
    let range = |low, high| {
        algebra.range(&low, &high).ok_or("its algebra has no order; use `==`, `!=` or `in`")
    };
    Ok(match relation {
        Relation::Equal => algebra.singleton(&value),
        Relation::NotEqual => algebra.not(&algebra.singleton(&value)),
        Relation::LessOrEqual => range(end(Pick::Least), value)?,
        Relation::Greater => algebra.not(&range(end(Pick::Least), value)?),
        Relation::GreaterOrEqual => range(value, end(Pick::Greatest))?,
        Relation::Less => algebra.not(&range(value, end(Pick::Greatest))?),
    })
}
