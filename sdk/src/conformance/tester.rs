//! What a tester must manage: to find a known difference, and to invent none.

use surmise_automata::sfa::{Edge, State};

use crate::testing::Simulator;
use crate::{
    Algebra, Alphabet, DynAlgebra, Error, Hypothesis, Letter, Result, Sfa, StateId, Task, Tester,
    Verdict,
};

const MOST_QUERIES: u64 = 2_000_000;

pub(super) fn check_verdict(
    mut tester: Box<dyn Tester>,
    [system, hypothesis]: [Hypothesis; 2],
    equal: bool,
    teacher: Simulator,
    differs: impl Fn(&[Letter]) -> bool,
) -> Result<()> {
    if tester.needs_model() {
        tester.receive_model(system)?;
    }
    match tester.test(&hypothesis, &mut teacher.with_limit(MOST_QUERIES))? {
        Verdict::Counterexample(word) if !differs(&word) => Err(Error::failed(format!(
            "it gave {:?}, which is no counterexample",
            word.iter().map(|letter| letter.0).collect::<Vec<_>>()
        ))),
        Verdict::Proved | Verdict::Passed { .. } if !equal => {
            Err(Error::failed("it passed a hypothesis that is wrong"))
        }
        _ => Ok(()),
    }
}

/// Checks that testers from `new` pass a right hypothesis and refute a wrong one, on acceptors that
/// count a word's letters modulo one, two or three.
pub fn check_symbolic_tester(
    algebra: &DynAlgebra,
    new: impl Fn(&Task) -> Result<Box<dyn Tester>>,
) -> Result<()> {
    let multiples_of = |period: usize| {
        let state = |count: usize| State {
            accepting: count == 0,
            edges: vec![Edge { guard: algebra.top(), to: StateId::new((count + 1) % period) }],
        };
        Sfa { initial: StateId(0), states: (0..period).map(state).collect() }
    };
    [(1, 1), (2, 2), (2, 1), (3, 2), (2, 3)].into_iter().try_for_each(|(actual, guessed)| {
        let tester = new(&Task::new(Alphabet::Symbolic(algebra.clone())))?;
        let differs = |word: &[Letter]| word.len().is_multiple_of(actual) != word.len().is_multiple_of(guessed);
        let machines = [actual, guessed].map(|period| Hypothesis::Sfa(multiples_of(period)));
        check_verdict(tester, machines, actual == guessed, Simulator::sfa(multiples_of(actual), algebra.clone()), differs).map_err(|error| {
            Error::failed(format!("{}\nthe system accepts lengths that {actual} divides; the hypothesis, those that {guessed} divides", error.message()))
        })
    })
}
