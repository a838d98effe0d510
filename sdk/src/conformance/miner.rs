//! What a miner must make of a log that leaves no doubt.

use surmise_automata::{Algebra, Letter, Output, Pick, Word};

use crate::{Alphabet, Automaton, Error, Kind, Miner, Query, Result, Task};

/// The log has every word of up to this many letters, and the check adds two more.
const LONGEST: usize = 7;

/// Checks that a miner which was built for `task` learns to count its first letter modulo three, or an
/// acceptor's multiples of three, from every short word of two letters.
pub fn check_miner(task: &Task, miner: &mut dyn Miner) -> Result<()> {
    let letters = match &task.alphabet {
        Alphabet::Inputs(count) => (*count > 1).then_some([Letter(0), Letter(1)]),
        Alphabet::Symbolic(algebra) => {
            algebra.witness(&algebra.top(), Pick::Least).and_then(|first| {
                Some([
                    first,
                    algebra.witness(&algebra.not(&algebra.singleton(&first)), Pick::Least)?,
                ])
            })
        }
    };
    let letters = letters.ok_or_else(|| Error::invalid("the check needs two letters"))?;
    let count =
        |word: &[Letter]| Output::new(word.iter().filter(|&&it| it == letters[0]).count() % 3);
    let answer = |word: &Word| match task.kind() {
        Kind::Acceptor => vec![(count(word) == Output(0)).into()],
        Kind::Labeller => vec![count(word)],
        _ => (1..=word.len()).map(|length| count(&word[..length])).collect(),
    };
    let words_of = |length: usize| {
        (0..1 << length)
            .map(move |bits: usize| Word::from_iter((0..length).map(|at| letters[bits >> at & 1])))
    };
    let log = Vec::from_iter((0..=LONGEST).flat_map(words_of).map(|word| (answer(&word), word)));
    let mined =
        miner.mine(&Vec::from_iter(log.iter().map(|(expected, word)| Query { word, expected })))?;
    for word in (0..=LONGEST + 2).flat_map(words_of) {
        let found = match (&mined, &task.alphabet) {
            (Automaton::Mealy(machine), &Alphabet::Inputs(count))
                if machine.input_count() == count =>
            {
                machine.run(&word)
            }
            (Automaton::Labeller(labeller), Alphabet::Symbolic(algebra)) => {
                labeller.sfa().check(algebra).map_err(Error::failed)?;
                vec![labeller.label(algebra, &word)]
            }
            _ => return Err(Error::failed("its automaton is of the wrong kind for the log")),
        };
        if found != answer(&word) {
            let spelt =
                String::from_iter(word.iter().map(|&it| if it == letters[0] { 'a' } else { 'b' }));
            return Err(Error::failed(format!(
                "from every word of up to {LONGEST} letters, it did not learn to count `a` modulo 3: it is wrong on {spelt:?}"
            )));
        }
    }
    Ok(())
}
