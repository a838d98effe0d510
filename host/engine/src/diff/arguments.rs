//! Compares machines whose inputs have arguments, as plain ones over a letter of each class that their
//! guards make together.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;
use surmise_sdk::automata::guards::classes;
use surmise_sdk::{Algebra, DynAlgebra, Error, Guard, Letter, NamedMealy, Pick, Result};

use super::comparison::{Comparison, Difference};
use super::mealy;
use crate::loaded::Loaded;
use crate::machine::{MAX_CLASSES, Readable, View};

/// One model's guards on an input. The first holds all its letters.
struct Side<'a> {
    algebra: &'a DynAlgebra,
    guards: Vec<Guard>,
}

pub(super) fn compare(models: [&Loaded; 2], listed: usize) -> Result<Comparison> {
    let (mut letters, mut unshared) = (Vec::<Value>::new(), [Vec::new(), Vec::new()]);
    let names = IndexSet::<_>::from_iter(models.iter().flat_map(|model| model.symbols.inputs()));
    for name in names {
        let inputs = models.map(|model| model.symbols.inputs().get_index_of(name));
        let arguments = [0, 1].map(|side| Some(models[side].symbols.argument_names(inputs[side]?)));
        match (inputs, &arguments) {
            (_, [Some(ours), Some(theirs)]) if ours.is_empty() && theirs.is_empty() => {
                letters.push(name.as_str().into())
            }
            ([Some(a), Some(b)], [ours, theirs]) if ours == theirs => {
                let shared = shared_letters(models, [a, b], &mut unshared);
                letters.extend(
                    shared.map_err(|error| error.context(format!("on the input {name:?}")))?,
                );
            }
            _ => {
                for (unshared, arguments) in unshared.iter_mut().zip(&arguments) {
                    unshared.extend(arguments.as_ref().map(|it| match it.is_empty() {
                        true => name.clone(),
                        false => format!("{name}({})", it.join(", ")),
                    }));
                }
            }
        }
    }
    if letters.is_empty() {
        return Err(Error::invalid("they have no input in common")
            .with_help("inputs and arguments are matched by name"));
    }
    let plain = |model: &Loaded| {
        let table =
            model.machine.table_over(model.symbols.word_from_json(&letters.clone().into())?);
        let (inputs, outputs) =
            (letters.iter().map(Value::to_string), model.symbols.outputs().iter().cloned());
        Ok::<_, Error>(NamedMealy {
            machine: table.machine.into_owned(),
            inputs: inputs.collect(),
            outputs: outputs.collect(),
        })
    };
    let mut found = mealy::compare(&plain(models[0])?, &plain(models[1])?, listed)?;
    found.renamed_at.values_mut().for_each(unquote);
    found.differences = regrouped(found.differences, listed);
    [found.only_in_a, found.only_in_b] = unshared;
    Ok(found)
}

/// A letter of each class of the values that both have, in JSON. What one has alone is noted.
fn shared_letters(
    models: [&Loaded; 2],
    inputs: [usize; 2],
    unshared: &mut [Vec<String>; 2],
) -> Result<Vec<Value>> {
    let sides = [0, 1].map(|side| {
        let View::SymbolicMealy(machine, arguments) = models[side].machine.view() else {
            unreachable!("only such a machine has arguments");
        };
        let algebra = &arguments.inputs().algebras()[inputs[side]];
        let guards = [algebra.top()].into_iter().chain(machine.guards(inputs[side]).cloned());
        (Side { algebra, guards: guards.collect() }, arguments)
    });
    let moved_into =
        |home: usize| Some((home, sides[1 - home].0.moved_into(sides[home].0.algebra)?));
    let (home, guests) = moved_into(0).or_else(|| moved_into(1)).ok_or_else(|| {
        Error::invalid("neither model's algebra can hold the other's guards")
            .with_help("learn both with the same `[arguments]`")
    })?;
    let ((Side { algebra, guards }, arguments), input) = (&sides[home], inputs[home]);
    let (symbols, rest) = (&models[home].symbols, algebra.not(&guests[0]));
    let alone = || format!("{}({})", symbols.inputs()[input], arguments.describe(input, &rest));
    unshared[home].extend((!algebra.is_empty(&rest)).then(alone));
    let classes =
        classes(*algebra, guards.iter().chain(&guests), MAX_CLASSES).ok_or_else(|| {
            Error::invalid(format!(
                "the guards make more than {MAX_CLASSES} classes of values, which is the limit"
            ))
        })?;
    let readable = Readable::new(algebra);
    let mut letters = Vec::from_iter(
        classes.iter().filter_map(|it| readable.letter(&algebra.and(it, &guests[0]))),
    );
    letters.sort_by_key(|&(rank, _)| rank);
    let spell = |(_, letter): (usize, Letter)| {
        symbols.letter_to_json(arguments.inputs().letter(input, letter))
    };
    Ok(letters.into_iter().map(spell).collect())
}

impl Side<'_> {
    /// Its guards in another algebra, if that reads them and means the same letters by them.
    fn moved_into(&self, home: &DynAlgebra) -> Option<Vec<Guard>> {
        let moved = |guard: &Guard| {
            let copy = home.predicate_from_json(&self.algebra.predicate_to_json(guard)).ok()?;
            let is_alike = |pick| {
                let ours =
                    self.algebra.witness(guard, pick).map(|it| self.algebra.letter_to_json(&it));
                ours == home.witness(&copy, pick).map(|it| home.letter_to_json(&it))
            };
            let same_options = self.algebra.config() == home.config();
            (same_options || [Pick::Least, Pick::Greatest].into_iter().all(is_alike))
                .then_some(copy)
        };
        self.guards.iter().map(moved).collect()
    }
}

/// Turns each letter of a word from the text of its JSON into that JSON.
fn unquote(word: &mut Value) {
    for letter in word.as_array_mut().into_iter().flatten() {
        *letter =
            letter.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    }
}

/// One group for each input and pair of outputs, whatever the arguments. They come shortest first.
fn regrouped(differences: Vec<Difference>, listed: usize) -> Vec<Difference> {
    let mut groups = IndexMap::<String, Difference>::new();
    for mut difference in differences {
        difference.words.iter_mut().chain([&mut difference.word]).for_each(unquote);
        let last = &difference.word[difference.length() - 1];
        let key = [last.get("input").unwrap_or(last), &difference.a, &difference.b]
            .map(Value::to_string)
            .concat();
        match groups.get_mut(&key) {
            None => drop(groups.insert(key, difference)),
            Some(group) if group.length() == difference.length() => {
                group.count = group.count.saturating_add(difference.count);
                group.words.extend(difference.words);
                group.words.truncate(listed);
            }
            Some(_) => {}
        }
    }
    groups.into_values().collect()
}
