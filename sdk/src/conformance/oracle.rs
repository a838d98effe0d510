//! What an oracle must do: answer a word the same way whatever came before its reset.

use rand::{RngExt, SeedableRng};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use surmise_automata::saved::{SavedLabeller, SavedSymbolicMealy};

use crate::{
    Algebra, Arguments, DynAlgebra, Error, Letter, Machine, Oracle, Output, Pick, Result, Rng,
    Script, Session, WhiteBox, Word,
};

const WORDS: usize = 120;
const LONGEST: usize = 12;

/// Checks that random words get the same answers in another order and in a new session, and that a
/// white box agrees with its own model. An acceptor or a labeller needs an `algebra`. The system is really
/// queried.
pub fn check_oracle(oracle: &dyn Oracle, algebra: Option<&DynAlgebra>) -> Result<()> {
    let description = oracle.describe();
    let system = match (&description.machine, algebra) {
        (Machine::Mealy { .. }, _) if description.arguments.is_some() => {
            return Err(Error::invalid("the oracle describes arguments")
                .with_help("check it with `check_oracle_with_arguments`"));
        }
        (Machine::Mealy { inputs }, _) => System::Mealy(distinct(inputs)?),
        (Machine::Acceptor, Some(algebra)) => {
            oracle.check_algebra(algebra)?;
            if description.has_labels {
                System::Labeller(algebra)
            } else {
                System::Acceptor(algebra)
            }
        }
        (Machine::Acceptor, None) => {
            let kind = if description.has_labels { "a labeller" } else { "an acceptor" };
            return Err(Error::invalid(format!("{kind} cannot be checked without an algebra")));
        }
    };
    check(oracle, &system)
}

/// Does as [`check_oracle`] does, for a Mealy system whose inputs have these `arguments`. They take random
/// values, and their least and greatest.
pub fn check_oracle_with_arguments(oracle: &dyn Oracle, arguments: &Arguments) -> Result<()> {
    let description = oracle.describe();
    match &description.machine {
        Machine::Mealy { inputs } if inputs.len() != arguments.inputs().algebras().len() => {
            Err(Error::invalid("the arguments were built for other inputs than the oracle's"))
        }
        Machine::Mealy { inputs } if description.takes_arguments => {
            check(oracle, &System::SymbolicMealy(distinct(inputs)?, arguments))
        }
        _ => {
            Err(Error::invalid("the oracle does not describe a Mealy system that takes arguments"))
        }
    }
}

fn distinct(inputs: &[String]) -> Result<&[String]> {
    if inputs.is_empty() || (1..inputs.len()).any(|index| inputs[..index].contains(&inputs[index]))
    {
        return Err(Error::failed(format!(
            "its inputs must be distinct, and at least one: {inputs:?}"
        )));
    }
    Ok(inputs)
}

fn check(oracle: &dyn Oracle, system: &System<'_>) -> Result<()> {
    let mut rng = Rng::seed_from_u64(0);
    let words: Vec<Word> = (0..WORDS)
        .map(|number| {
            (0..=number * LONGEST / WORDS).filter_map(|_| system.letter(&mut rng)).collect()
        })
        .collect();
    let mut session = oracle.open(0)?;
    let answers =
        words.iter().map(|word| system.ask(&mut *session, word)).collect::<Result<Vec<_>>>()?;
    // Shortest first, so that the first difference is a small one.
    let compare = |when: &str, again: &mut dyn FnMut(usize) -> Result<Value>| {
        (0..WORDS).try_for_each(|number| match again(number)? {
            answer if answer == answers[number] => Ok(()),
            answer => Err(Error::failed(format!(
                "the word {} gave {} at first, but {answer} {when}",
                system.spell(&words[number]),
                answers[number]
            ))),
        })
    };
    compare("after other words; does `reset` undo everything?", &mut |number| {
        system.ask(&mut *session, &words[WORDS - 1 - number])?;
        system.ask(&mut *session, &words[number])
    })?;
    drop(session);
    let mut session = oracle.open(0)?;
    compare("in a new session", &mut |number| system.ask(&mut *session, &words[number]))?;
    if let System::Mealy(inputs) = system {
        compare("with `step_by_number`", &mut |number| {
            session.reset()?;
            let step = |input: &Letter| match session.step_by_number(*input)? {
                Some(output) => Ok(output.to_owned()),
                None => session.step(&inputs[input.index()]),
            };
            words[number].iter().map(step).collect()
        })?;
    }
    if matches!(system, System::Mealy(_) | System::SymbolicMealy(..)) {
        (words.iter().zip(&answers)).try_for_each(|(word, answer)| {
            check_script(&mut *session, system.spell(word), answer)
        })?;
    }
    if !oracle.describe().white_box {
        return Ok(());
    }
    let answers = system.ask_model(oracle, &words)?;
    compare("in its model", &mut |number| Ok(answers[number].clone()))
}

/// Plays the word, expecting the wrong output halfway, and then the rest of it without a reset.
fn check_script(session: &mut dyn Session, word: Value, answer: &Value) -> Result<()> {
    let inputs = Vec::<Value>::deserialize(&word).map_err(Error::failed)?;
    let outputs = Vec::<String>::deserialize(answer).map_err(Error::failed)?;
    let half = inputs.len() / 2;
    let mut expected = outputs[half..].to_vec();
    expected.iter_mut().take(1).for_each(|output| output.push('?'));
    let Some(mut played) = session.play(&Script::new(true, inputs.clone(), expected))? else {
        return Ok(());
    };
    let stopped_there = played.len() == half + 1;
    if let Some(rest) = inputs.get(half + 1..).filter(|rest| stopped_there && !rest.is_empty()) {
        played.extend(
            session.play(&Script::new(false, rest.into(), Vec::new()))?.unwrap_or_default(),
        );
    }
    if !stopped_there {
        Err(Error::failed(format!(
            "`play` did not stop at the unexpected output {} of {word}",
            half + 1
        )))
    } else if played != outputs {
        Err(Error::failed(format!(
            "the word {word} gave {answer}, but {} with `play`",
            json!(played)
        )))
    } else {
        Ok(())
    }
}

enum System<'a> {
    Mealy(&'a [String]),
    SymbolicMealy(&'a [String], &'a Arguments),
    Acceptor(&'a DynAlgebra),
    Labeller(&'a DynAlgebra),
}

impl System<'_> {
    fn letter(&self, rng: &mut Rng) -> Option<Letter> {
        match self {
            Self::Mealy(inputs) => Some(Letter::new(rng.random_range(0..inputs.len()))),
            Self::SymbolicMealy(inputs, arguments) => {
                let input = rng.random_range(0..inputs.len());
                let pick = match rng.random_range(0..4) {
                    0 => Pick::Least,
                    1 => Pick::Greatest,
                    _ => Pick::Random(rng.random()),
                };
                let algebra = &arguments.inputs().algebras()[input];
                Some(arguments.inputs().letter(input, algebra.witness(&algebra.top(), pick)?))
            }
            Self::Acceptor(algebra) | Self::Labeller(algebra) => {
                algebra.witness(&algebra.top(), Pick::Random(rng.random()))
            }
        }
    }

    fn spell(&self, word: &[Letter]) -> Value {
        match self {
            Self::Mealy(inputs) => {
                word.iter().map(|input| inputs[input.index()].as_str()).collect()
            }
            Self::SymbolicMealy(inputs, arguments) => {
                let spelt = |&letter| match call(inputs, arguments, letter) {
                    (input, Some(values)) => json!({ "input": input, "arguments": values }),
                    (input, None) => input.into(),
                };
                word.iter().map(spelt).collect()
            }
            Self::Acceptor(algebra) | Self::Labeller(algebra) => algebra.word_to_json(word),
        }
    }

    fn ask(&self, session: &mut dyn Session, word: &[Letter]) -> Result<Value> {
        let answer = match self {
            Self::Mealy(inputs) => session.reset().and_then(|()| {
                word.iter().map(|input| session.step(&inputs[input.index()])).collect()
            }),
            Self::SymbolicMealy(inputs, arguments) => session.reset().and_then(|()| {
                let step = |&letter| match call(inputs, arguments, letter) {
                    (input, Some(values)) => session.step_with(input, &values),
                    (input, None) => session.step(input),
                };
                word.iter().map(step).collect()
            }),
            Self::Acceptor(_) => session.accepts(&self.spell(word)).map(Value::from),
            Self::Labeller(_) => session.label(&self.spell(word)).map(Value::from),
        };
        answer.map_err(|error| error.context(format!("on the word {}", self.spell(word))))
    }

    /// What a white box's own model answers to each word.
    fn ask_model(&self, oracle: &dyn Oracle, words: &[Word]) -> Result<Vec<Value>> {
        let misfit =
            || Error::failed("its model does not have the kind or the inputs that it describes");
        let unsound = |cause| Error::failed(format!("in its model, {cause}"));
        let named = |outputs: Vec<Output>, names: &[&str]| -> Value {
            outputs.iter().map(|output| names.get(output.index()).copied()).collect()
        };
        let handle = |names: &[&str], name: &str| {
            names.iter().position(|it| *it == name).map_or(Output::UNKNOWN, Output::new)
        };
        let words = words.iter();
        match *self {
            Self::Mealy(inputs) => match oracle.model(None)? {
                WhiteBox::Mealy(model) if model.inputs == inputs => {
                    let outputs = Vec::from_iter(model.outputs.iter().map(String::as_str));
                    Ok(words.map(|word| named(model.machine.run(word), &outputs)).collect())
                }
                _ => Err(misfit()),
            },
            Self::Acceptor(algebra) => {
                let WhiteBox::Sfa(sfa) = oracle.model(Some(algebra))? else { return Err(misfit()) };
                sfa.check(algebra).map_err(unsound)?;
                Ok(words.map(|word| sfa.accepts(algebra, word).into()).collect())
            }
            Self::SymbolicMealy(inputs, arguments) => {
                let saved: SavedSymbolicMealy = saved_model(oracle, None)?;
                let (names, outputs) =
                    (Vec::from_iter(inputs.iter().map(String::as_str)), saved.outputs());
                let machine = saved.load(&names, arguments.inputs(), |it| handle(&outputs, it));
                let machine = machine.map_err(unsound)?;
                Ok(words
                    .map(|word| named(machine.run(arguments.inputs(), word), &outputs))
                    .collect())
            }
            Self::Labeller(algebra) => {
                let saved: SavedLabeller = saved_model(oracle, Some(algebra))?;
                let labels = saved.labels();
                let labeller = saved.load(algebra, |it| handle(&labels, it)).map_err(unsound)?;
                Ok(words.map(|word| labels[labeller.label(algebra, word).index()].into()).collect())
            }
        }
    }
}

/// A letter's input, and its arguments if it has any.
fn call<'a>(
    inputs: &'a [String],
    arguments: &Arguments,
    letter: Letter,
) -> (&'a str, Option<Value>) {
    (&inputs[arguments.inputs().split(letter).0], arguments.to_json(letter))
}

fn saved_model<T: DeserializeOwned>(
    oracle: &dyn Oracle,
    algebra: Option<&DynAlgebra>,
) -> Result<T> {
    serde_json::from_value(oracle.saved_model(algebra)?).map_err(|cause| {
        Error::failed(format!("its `saved_model` is not of the kind that it describes: {cause}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Description;

    /// Echoes its inputs, and gives these when they come by number.
    struct Echo([&'static str; 2]);

    impl Oracle for Echo {
        fn describe(&self) -> Description {
            Description::mealy(["a", "b"], "echo")
        }

        fn open(&self, _: usize) -> Result<Box<dyn Session>> {
            Ok(Box::new(Self(self.0)))
        }
    }

    impl Session for Echo {
        fn reset(&mut self) -> Result<()> {
            Ok(())
        }

        fn step(&mut self, input: &str) -> Result<String> {
            Ok(input.into())
        }

        fn step_by_number(&mut self, input: Letter) -> Result<Option<&str>> {
            Ok(Some(self.0[input.index()]))
        }
    }

    #[test]
    fn steps_by_number_must_agree_with_steps_by_name() {
        check_oracle(&Echo(["a", "b"]), None).unwrap();
        let error = check_oracle(&Echo(["b", "a"]), None).unwrap_err();
        assert!(error.message().ends_with("with `step_by_number`"), "{error}");
    }
}
