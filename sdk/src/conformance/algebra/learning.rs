//! Has a learner learn random machines whose guards are from an algebra.

use rand::{RngExt, SeedableRng};
use surmise_automata::mealy::Transition;
use surmise_automata::sfa::{Edge, State};
use surmise_automata::symbolic_mealy::{Branch, Inputs};

use super::random_letters;
use crate::conformance::subject::Subject;
use crate::{
    Algebra, DynAlgebra, Error, Guard, Labeller, Learner, Output, Result, Rng, Sfa, StateId,
    SymbolicMealy, Task,
};

/// More than two, so that no learner can take them for verdicts.
const OUTPUTS: usize = 3;

/// Checks that learners from `new` learn random acceptors of one to five states over `algebra`
/// exactly, from counterexamples with least, random and greatest letters.
pub fn check_symbolic_learner(
    algebra: &DynAlgebra,
    new: impl Fn(&Task) -> Result<Box<dyn Learner>>,
) -> Result<()> {
    check_on_random(new, |states, rng| {
        Ok(Subject::Acceptor(random_automaton(algebra, states, rng)?, algebra.clone()))
    })
}

/// Does as [`check_symbolic_learner`] does, with labellers of up to three labels.
pub fn check_labeller_learner(
    algebra: &DynAlgebra,
    new: impl Fn(&Task) -> Result<Box<dyn Learner>>,
) -> Result<()> {
    check_on_random(new, |states, rng| {
        let labels = (0..states).map(|state| Output::new(state % OUTPUTS)).collect();
        let labeller = Labeller::new(random_automaton(algebra, states, rng)?, labels);
        Ok(Subject::Labeller(labeller.map_err(Error::failed)?, algebra.clone()))
    })
}

/// Does as [`check_symbolic_learner`] does, with Mealy machines of three inputs. The first has no argument,
/// and each of the others has one from `algebra`.
pub fn check_symbolic_mealy_learner(
    algebra: &DynAlgebra,
    new: impl Fn(&Task) -> Result<Box<dyn Learner>>,
) -> Result<()> {
    let inputs = inputs_over(algebra);
    check_on_random(new, |states, rng| {
        Ok(Subject::SymbolicMealy(random_machine(&inputs, states, rng)?, inputs.clone()))
    })
}

fn check_on_random(
    new: impl Fn(&Task) -> Result<Box<dyn Learner>>,
    random: impl Fn(usize, &mut Rng) -> Result<Subject>,
) -> Result<()> {
    crate::bridge::panics::catch("the algebra", || {
        let mut rng = Rng::seed_from_u64(0);
        [1, 2, 2, 3, 3, 4, 5]
            .into_iter()
            .try_for_each(|states| random(states, &mut rng)?.check_learner(&new, &mut rng))
    })
}

pub(in crate::conformance) fn inputs_over(algebra: &DynAlgebra) -> Inputs<DynAlgebra> {
    Inputs::new(vec![DynAlgebra::unit(), algebra.clone(), algebra.clone()])
}

/// Up to three guards that partition the alphabet, with their targets among `count` states. One goes on from
/// the state `from` to the next, so that all are reached.
fn random_edges(
    algebra: &DynAlgebra,
    from: usize,
    count: usize,
    rng: &mut Rng,
) -> Result<Vec<Edge<Guard>>> {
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
    let targets = [(from + 1) % count, rng.random_range(0..count), rng.random_range(0..count)];
    let edge = |(guard, to)| Edge { guard, to: StateId::new(to) };
    Ok(guards.into_iter().zip(targets).map(edge).collect())
}

fn random_automaton(algebra: &DynAlgebra, count: usize, rng: &mut Rng) -> Result<Sfa<Guard>> {
    let state = |number: usize| {
        let edges = random_edges(algebra, number, count, rng)?;
        Ok(State::merged(algebra, number + 1 == count || number > 0 && rng.random(), edges))
    };
    Ok(Sfa { initial: StateId(0), states: (0..count).map(state).collect::<Result<_>>()? })
}

pub(in crate::conformance) fn random_machine(
    inputs: &Inputs<DynAlgebra>,
    count: usize,
    rng: &mut Rng,
) -> Result<SymbolicMealy<Guard>> {
    let mut states = vec![Vec::new(); count];
    for (from, row) in states.iter_mut().enumerate() {
        for algebra in inputs.algebras() {
            let edges = random_edges(algebra, from, count, rng)?;
            let branch = |Edge { guard, to }| {
                let output = Output::new(rng.random_range(0..OUTPUTS));
                Branch::new(guard, Transition { to, output })
            };
            row.push(Branch::merged(algebra, edges.into_iter().map(branch)));
        }
    }
    Ok(SymbolicMealy::new(StateId(0), states).minimised(inputs))
}
