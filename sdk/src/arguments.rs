//! The arguments of a system's inputs: their names and algebras, and their letters in JSON.

use serde_json::{Map, Value, json};
use surmise_automata::symbolic_mealy::Inputs;
use surmise_automata::{Algebra, Letter, Pick};

use crate::{AlgebraPlugin, DynAlgebra, Error, Guard, Result};

/// An `[arguments]` table, built for a system's inputs.
///
/// An input with one argument has that argument's algebra, and one with several has their `product`, in the
/// order of their names, so that no guard depends on the order of a table's keys.
#[derive(Clone)]
pub struct Arguments {
    inputs: Inputs<DynAlgebra>,
    /// For each input, the name and the algebra of each of its arguments.
    parts: Vec<Vec<(String, DynAlgebra)>>,
    table: Value,
}

impl Arguments {
    /// `build` makes an algebra from its table, as [`Context::algebra`](crate::Context::algebra) does. An
    /// error blames a key within `table`.
    pub fn new(
        names: &[&str],
        table: &Value,
        build: impl Fn(&Value) -> Result<DynAlgebra>,
    ) -> Result<Self> {
        let not_table = || Error::invalid("it must be a table, with an algebra for each argument");
        if let Some(stranger) =
            table.as_object().ok_or_else(not_table)?.keys().find(|it| !names.contains(&it.as_str()))
        {
            return Err(Error::invalid(format!("there is no input {stranger:?}")).at(stranger));
        }
        let (mut algebras, mut parts, mut resolved) = (Vec::new(), Vec::new(), Map::new());
        let unit = DynAlgebra::unit();
        for &input in names {
            let own =
                table.get(input).map(|own| own.as_object().ok_or_else(|| not_table().at(input)));
            let part = |(name, config): (&String, &Value)| {
                Ok((name.clone(), build(config).map_err(|error| error.at(name).at(input))?))
            };
            let mut own: Vec<(String, _)> =
                own.transpose()?.into_iter().flatten().map(part).collect::<Result<_>>()?;
            own.sort_by(|a, b| a.0.cmp(&b.0));
            let configs = Map::from_iter(own.iter().map(|(name, it)| (name.clone(), it.config())));
            algebras.push(match &own[..] {
                [] => unit.clone(),
                [(_, only)] => only.clone(),
                _ => build(&json!({ "kind": "product", "of": Vec::from_iter(configs.values()) }))
                    .map_err(|error| Error::new(error.kind(), error.message()).at(input))?,
            });
            resolved.extend((!own.is_empty()).then(|| (input.into(), configs.into())));
            parts.push(own);
        }
        Ok(Self { inputs: Inputs::new(algebras), parts, table: resolved.into() })
    }

    /// The algebra of each input.
    pub fn inputs(&self) -> &Inputs<DynAlgebra> {
        &self.inputs
    }

    /// The table, with defaults filled in.
    #[doc(hidden)]
    pub fn table(&self) -> &Value {
        &self.table
    }

    /// The names of an input's arguments.
    pub fn names(&self, input: usize) -> Vec<&str> {
        self.parts[input].iter().map(|(name, _)| name.as_str()).collect()
    }

    /// A letter's arguments by name, or `None` if its input has none.
    pub fn to_json(&self, letter: Letter) -> Option<Value> {
        let (input, arguments) = self.inputs.split(letter);
        let json = || self.inputs.algebras()[input].letter_to_json(&arguments);
        let values = match self.parts[input].len() {
            0 => return None,
            1 => vec![json()],
            _ => json().as_array()?.clone(),
        };
        Some(self.names(input).into_iter().zip(values).collect())
    }

    /// The letter of an input with these arguments by name, or the reason why there is none.
    pub fn letter(&self, input: usize, given: &Value) -> Result<Letter, String> {
        let (parts, none) = (&self.parts[input], Map::new());
        let given = given.as_object().or(given.is_null().then_some(&none));
        let given = given.ok_or("the arguments must be an object, with a value for each name")?;
        if let Some(stranger) = given.keys().find(|name| parts.iter().all(|part| part.0 != **name))
        {
            return Err(format!("there is no argument `{stranger}`"));
        }
        let value = |(name, algebra): &(String, DynAlgebra)| {
            let value =
                given.get(name).ok_or_else(|| format!("the argument `{name}` has no value"))?;
            let fits = algebra.letter_from_json(value).map(|_| value.clone());
            fits.map_err(|cause| format!("bad value of the argument `{name}`: {cause}"))
        };
        let mut values = parts.iter().map(value).collect::<Result<Vec<_>, _>>()?;
        let json = if values.len() == 1 { values.remove(0) } else { values.into() };
        Ok(self.inputs.letter(input, self.inputs.algebras()[input].letter_from_json(&json)?))
    }

    /// The guard on an input that holds where one of its arguments is in a guard of its own, which `make`
    /// builds in that argument's algebra. `None` if the input has no such argument.
    #[doc(hidden)]
    pub fn guard_on(
        &self,
        input: usize,
        name: &str,
        make: impl FnOnce(&DynAlgebra) -> Result<Guard, String>,
    ) -> Option<Result<Guard, String>> {
        let parts = &self.parts[input];
        let position = parts.iter().position(|part| part.0 == name)?;
        Some(make(&parts[position].1).and_then(|guard| {
            if parts.len() == 1 {
                return Ok(guard);
            }
            let mut block =
                Vec::from_iter(parts.iter().map(|(_, it)| it.predicate_to_json(&it.top())));
            block[position] = parts[position].1.predicate_to_json(&guard);
            self.inputs.algebras()[input].predicate_from_json(&json!([block]))
        }))
    }

    /// A guard on an input as people write it, such as `20 <= amount <= 500`.
    #[doc(hidden)]
    pub fn describe(&self, input: usize, guard: &Guard) -> String {
        self.inputs.algebras()[input].describe_as(guard, &self.names(input))
    }
}

impl DynAlgebra {
    /// The algebra of an input with no arguments. Its one letter is `Letter(0)`, and `[]` in JSON.
    pub fn unit() -> Self {
        let unit = crate::bridge::algebra::export(Unit, Value::Null, "an input with no arguments");
        // This gives the letter its handle.
        unit.letters(1);
        unit
    }
}

struct Unit;

impl AlgebraPlugin for Unit {}

impl Algebra for Unit {
    type Letter = ();
    type Predicate = bool;

    fn top(&self) -> bool {
        true
    }

    fn and(&self, a: &bool, b: &bool) -> bool {
        a & b
    }

    fn or(&self, a: &bool, b: &bool) -> bool {
        a | b
    }

    fn not(&self, holds: &bool) -> bool {
        !holds
    }

    fn contains(&self, holds: &bool, (): &()) -> bool {
        *holds
    }

    fn singleton(&self, (): &()) -> bool {
        true
    }

    fn witness(&self, holds: &bool, _: Pick) -> Option<()> {
        holds.then_some(())
    }

    fn letter_to_json(&self, (): &()) -> Value {
        json!([])
    }

    fn letter_from_json(&self, json: &Value) -> Result<(), String> {
        (*json == json!([])).then_some(()).ok_or_else(|| "the input has no arguments".into())
    }

    fn predicate_to_json(&self, holds: &bool) -> Value {
        (*holds).into()
    }

    fn predicate_from_json(&self, json: &Value) -> Result<bool, String> {
        json.as_bool().ok_or_else(|| "the input has no arguments".into())
    }

    fn describe(&self, holds: &bool) -> String {
        if *holds { "the input" } else { "nothing" }.into()
    }

    fn letters(&self, limit: usize) -> Option<Vec<()>> {
        (limit > 0).then(|| vec![()])
    }
}
