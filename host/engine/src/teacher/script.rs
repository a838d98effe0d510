//! A whole query in one call, for a session where a call costs more than a step.
//!
//! Invariant: the system is sent exactly the inputs that single steps would have sent it.

use surmise_sdk::{Error, Output, Query, Result, Script, Session};

use super::runner::Run;
use crate::machine::Symbols;

/// The rest of the query: after the letters that are `kept` from the last run, or else from a reset.
pub(super) fn of(query: &Query<'_>, kept: Option<usize>, symbols: &Symbols) -> Script {
    let word = &query.word[kept.unwrap_or(0)..];
    let expected = &query.expected[query.expected.len().saturating_sub(word.len())..];
    let name = |&output: &Output| symbols.output_name(output).to_owned();
    let (word, expected) = match expected.iter().position(|&output| output == Output::UNKNOWN) {
        // Every output differs from an unknown one, so the script ends there, whatever it expects.
        Some(at) => (
            &word[..=word.len() - expected.len() + at],
            expected[..at].iter().map(name).chain([String::new()]).collect(),
        ),
        None => (word, expected.iter().map(name).collect()),
    };
    let inputs = word.iter().map(|&letter| symbols.letter_to_json(letter)).collect();
    Script::new(kept.is_none(), inputs, expected)
}

/// Adds the script's outputs to the run, and says whether the session played it.
pub(super) fn play(
    script: &Script,
    session: &mut dyn Session,
    run: &mut Run,
    symbols: &Symbols,
) -> Result<bool> {
    let Some(outputs) = session.play(script)? else { return Ok(false) };
    let end = outputs.iter().enumerate().position(|(at, output)| script.ends_at(at, output));
    // After one step too many, the next query would go on from the wrong state.
    if end.is_none_or(|end| end + 1 != outputs.len()) {
        let (inputs, outputs) = (script.inputs.len(), outputs.len());
        let fault = if end.is_some() { "too late" } else { "too early" };
        return Err(Error::failed(format!(
            "the oracle ended a script of {inputs} inputs {fault}, after {outputs}"
        ))
        .with_help("send each input in turn, and stop just after an output that differs from its `expected` one"));
    }
    for output in &outputs {
        if let (Output::UNKNOWN, Some(novelty)) =
            (run.push(output, symbols), run.novelties.last_mut())
        {
            novelty.exchange = session.last_exchange();
        }
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::teacher::fixtures::{symbols, word};

    struct Replying(&'static [&'static str]);

    impl Session for Replying {
        fn play(&mut self, _: &Script) -> Result<Option<Vec<String>>> {
            Ok(Some(self.0.iter().map(|&output| output.into()).collect()))
        }
    }

    #[test]
    fn a_script_starts_after_what_is_kept_and_ends_at_an_unknown_output() {
        let script = |expected: &[Output], kept| {
            json!(of(&Query { word: &word(&[0, 1, 0, 1]), expected }, kept, &symbols()))
        };
        assert_eq!(
            script(&[Output(1), Output(2), Output(0)], Some(2)),
            json!({"reset": false, "inputs": ["up", "show"], "expected": ["2", "0"]})
        );
        assert_eq!(
            script(&[Output(1), Output::UNKNOWN, Output(0)], None),
            json!({"reset": true, "inputs": ["up", "show", "up"], "expected": ["1", ""]})
        );
    }

    #[test]
    fn a_session_must_stop_just_after_the_first_difference() {
        let query = Query { word: &word(&[0, 0, 0]), expected: &[Output(2), Output(0)] };
        let script = of(&query, None, &symbols());
        let played =
            |outputs| play(&script, &mut Replying(outputs), &mut Run::default(), &symbols());
        for right in [&["x", "2", "0"][..], &["x", "2", "1"], &["x", "1"]] {
            assert!(played(right).unwrap());
        }
        for early in [&[][..], &["x"], &["x", "2"]] {
            assert!(played(early).unwrap_err().message().contains("too early"));
        }
        for late in [&["x", "1", "0"][..], &["x", "2", "0", "0"]] {
            assert!(played(late).unwrap_err().message().contains("too late"));
        }
    }
}
