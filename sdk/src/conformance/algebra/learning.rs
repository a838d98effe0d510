//! Has a learner for acceptors learn random automata.

use rand::{RngExt, SeedableRng};
use surmise_automata::sfa::{Edge, State};

use super::random_letters;
use crate::testing::Simulator;
use crate::{
    Algebra, Alphabet, DynAlgebra, Error, Guard, Hypothesis, Learner, Pick, Result, Rng, Sfa,
    StateId, Task,
};

const MOST_QUERIES: u64 = 500_000;
const MOST_ROUNDS: usize = 2000;

/// Checks that learners from `new` learn random automata of one to five states over `algebra`
/// exactly, from counterexamples with least, random and greatest letters.
pub fn check_symbolic_learner(
    algebra: &DynAlgebra,
    new: impl Fn(&Task) -> Result<Box<dyn Learner>>,
) -> Result<()> {
    crate::bridge::panics::catch("the algebra", || {
        let task = Task::new(Alphabet::Symbolic(algebra.clone()));
        let mut rng = Rng::seed_from_u64(0);
        for states in [1, 2, 2, 3, 3, 4, 5] {
            let target = random_automaton(algebra, states, &mut rng)?;
            let picks: [&mut dyn FnMut() -> Pick; 3] =
                [&mut || Pick::Least, &mut || Pick::Random(rng.random()), &mut || Pick::Greatest];
            for pick in picks {
                learn(new(&task)?.as_mut(), &target, algebra, pick).map_err(|error| {
                    Error::failed(format!(
                        "{error}, while learning this automaton:{}",
                        spell(&target, algebra)
                    ))
                })?;
            }
        }
        Ok(())
    })
}

fn random_automaton(algebra: &DynAlgebra, count: usize, rng: &mut Rng) -> Result<Sfa<Guard>> {
    let state = |number: usize| {
        let letters = random_letters(algebra, 3, rng)?;
        let groups: Vec<_> = letters.iter().map(|&letter| vec![letter]).collect();
        let guards = algebra.partition(&groups).unwrap_or_else(|_| {
            let mut guards: Vec<Guard> =
                letters[1..].iter().map(|letter| algebra.singleton(letter)).collect();
            guards.push(
                guards
                    .iter()
                    .fold(algebra.top(), |rest, guard| algebra.and(&rest, &algebra.not(guard))),
            );
            guards
        });
        // One transition goes on to the next state, so that all are reached.
        let targets =
            [(number + 1) % count, rng.random_range(0..count), rng.random_range(0..count)];
        let edges =
            guards.into_iter().zip(targets).map(|(guard, to)| Edge { guard, to: StateId::new(to) });
        Ok(State::merged(algebra, number + 1 == count || number > 0 && rng.random(), edges))
    };
    Ok(Sfa { initial: StateId(0), states: (0..count).map(state).collect::<Result<_>>()? })
}

fn learn(
    learner: &mut dyn Learner,
    target: &Sfa<Guard>,
    algebra: &DynAlgebra,
    pick: &mut dyn FnMut() -> Pick,
) -> Result<()> {
    let mut teacher = Simulator::sfa(target.clone(), algebra.clone()).with_limit(MOST_QUERIES);
    let mut last: Option<Vec<_>> = None;
    for _ in 0..MOST_ROUNDS {
        let Hypothesis::Sfa(hypothesis) = learner.conjecture(&mut teacher)? else {
            return Err(Error::failed("it conjectured a Mealy machine"));
        };
        hypothesis
            .check(algebra)
            .map_err(|cause| Error::failed(format!("in its conjecture, {cause}")))?;
        if let Some(word) =
            last.filter(|word| hypothesis.accepts(algebra, word) != target.accepts(algebra, word))
        {
            return Err(Error::failed(format!(
                "it is still wrong on the counterexample {}",
                algebra.word_to_json(&word)
            )));
        }
        let Some(word) = hypothesis.shortest_difference(target, algebra, &mut *pick) else {
            return Ok(());
        };
        learner.refine(&word, &mut teacher)?;
        last = Some(word);
    }
    Err(Error::failed(format!("it had not finished after {MOST_ROUNDS} counterexamples")))
}

fn spell(automaton: &Sfa<Guard>, algebra: &DynAlgebra) -> String {
    let line = |(number, state): (usize, &State<Guard>)| {
        let edges: Vec<_> = state
            .edges
            .iter()
            .map(|edge| format!("{} -> {}", algebra.describe(&edge.guard), edge.to.0))
            .collect();
        format!(
            "\n  state {number}{}: {}",
            if state.accepting { " (accepting)" } else { "" },
            edges.join("; ")
        )
    };
    automaton.states.iter().enumerate().map(line).collect()
}
