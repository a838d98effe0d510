//! What a tester must manage: to find a known difference, and to invent none.

use rand::SeedableRng;
use surmise_automata::sfa::{Edge, State};

use super::algebra::{inputs_over, random_machine};
use super::subject::Subject;
use crate::bridge::panics::catch;
use crate::{
    Algebra, DynAlgebra, Error, Guard, Labeller, Output, Pick, Result, Rng, Sfa, StateId, Task,
    Tester, Verdict,
};

const MOST_QUERIES: u64 = 2_000_000;

/// Checks the verdict of a tester from `new`. A failure shows both machines.
pub(super) fn check_verdict(
    new: &impl Fn(&Task) -> Result<Box<dyn Tester>>,
    system: &Subject,
    guess: &Subject,
) -> Result<()> {
    let mut tester = new(&system.task())?;
    let judged = catch("the tester", || {
        if tester.needs_model() {
            tester.receive_any(system.automaton())?;
        }
        let mut teacher = system.simulator().with_limit(MOST_QUERIES);
        match tester.test_any(guess.automaton(), &mut teacher)? {
            Verdict::Counterexample(word) if system.answer(&word) == guess.answer(&word) => {
                let word = system.spell_word(&word);
                Err(Error::failed(format!("it gave {word}, which is no counterexample")))
            }
            Verdict::Proved | Verdict::Passed { .. }
                if system.shortest_difference(guess, || Pick::Least).is_some() =>
            {
                Err(Error::failed("it passed a hypothesis that is wrong"))
            }
            _ => Ok(()),
        }
    });
    judged.map_err(|error| {
        let (cause, system, guess) = (error.message(), system.spell(), guess.spell());
        Error::failed(format!("{cause}\nthe system:{system}\nthe hypothesis:{guess}"))
    })
}

/// Accepts the words whose length is a multiple of `period`.
fn counter(algebra: &DynAlgebra, period: usize) -> Sfa<Guard> {
    let state = |count: usize| State {
        accepting: count == 0,
        edges: vec![Edge { guard: algebra.top(), to: StateId::new((count + 1) % period) }],
    };
    Sfa { initial: StateId(0), states: (0..period).map(state).collect() }
}

/// Checks that testers from `new` pass a right hypothesis and refute a wrong one, on acceptors that
/// count a word's letters modulo one, two or three.
pub fn check_symbolic_tester(
    algebra: &DynAlgebra,
    new: impl Fn(&Task) -> Result<Box<dyn Tester>>,
) -> Result<()> {
    let subject = |period| Subject::Acceptor(counter(algebra, period), algebra.clone());
    [(1, 1), (2, 2), (2, 1), (3, 2), (2, 3)]
        .into_iter()
        .try_for_each(|(actual, guessed)| check_verdict(&new, &subject(actual), &subject(guessed)))
}

/// Does as [`check_symbolic_tester`] does, with a label for each remainder. One hypothesis is wrong only in
/// that it exchanges two labels.
pub fn check_labeller_tester(
    algebra: &DynAlgebra,
    new: impl Fn(&Task) -> Result<Box<dyn Tester>>,
) -> Result<()> {
    let subject = |labels: &[u32]| {
        let labels = Vec::from_iter(labels.iter().copied().map(Output));
        let labeller = Labeller::new(counter(algebra, labels.len()), labels);
        labeller.map(|it| Subject::Labeller(it, algebra.clone())).map_err(Error::failed)
    };
    let pairs: [(&[u32], &[u32]); 5] = [
        (&[0], &[0]),
        (&[0, 1, 2], &[0, 1, 2]),
        (&[0, 1], &[0]),
        (&[0, 1, 2], &[0, 1]),
        (&[0, 1, 2], &[0, 2, 1]),
    ];
    pairs.into_iter().try_for_each(|(actual, guessed)| {
        check_verdict(&new, &subject(actual)?, &subject(guessed)?)
    })
}

/// Checks that testers from `new` pass a right hypothesis, and refute one with a wrong output under one of its
/// guards, on random Mealy machines of up to three states whose arguments are from `algebra`.
pub fn check_symbolic_mealy_tester(
    algebra: &DynAlgebra,
    new: impl Fn(&Task) -> Result<Box<dyn Tester>>,
) -> Result<()> {
    catch("the algebra", || {
        let (inputs, mut rng) = (inputs_over(algebra), Rng::seed_from_u64(0));
        (1..=3).try_for_each(|states| {
            let machine = random_machine(&inputs, states, &mut rng)?;
            let mut mutant = machine.clone();
            if let Some(branch) = mutant.states.iter_mut().flatten().flatten().last() {
                branch.transition.output.0 ^= 1;
            }
            let [system, mutant] = [machine, mutant.minimised(&inputs)]
                .map(|machine| Subject::SymbolicMealy(machine, inputs.clone()));
            check_verdict(&new, &system, &system)
                .and_then(|()| check_verdict(&new, &system, &mutant))
        })
    })
}
