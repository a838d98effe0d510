//! Equivalence and minimisation, on pairs of branches that share a letter.

use indexmap::{IndexMap, IndexSet};

use super::{Branch, Inputs, SymbolicMealy};
use crate::mealy::Transition;
use crate::sfa::sort_by_least_letter;
use crate::{Algebra, Letter, Pick, StateId, Word};

impl<P: Clone> SymbolicMealy<P> {
    /// Each way in which a state of this machine and one of `other` can take one letter: the input, the
    /// guard, and the two transitions.
    #[doc(hidden)]
    pub fn joint_steps<'a, A>(
        &'a self,
        other: &'a Self,
        inputs: &'a Inputs<A>,
        (ours, theirs): (StateId, StateId),
    ) -> impl Iterator<Item = (usize, P, [Transition; 2])>
    where
        A: Algebra<Letter = Letter, Predicate = P>,
    {
        let rows = self.states[ours.index()].iter().zip(&other.states[theirs.index()]);
        rows.zip(inputs.algebras()).enumerate().flat_map(|(input, ((ours, theirs), algebra))| {
            let pairs = ours.iter().flat_map(move |a| theirs.iter().map(move |b| (a, b)));
            pairs.filter_map(move |(a, b)| {
                let guard = algebra.and(&a.guard, &b.guard);
                (!algebra.is_empty(&guard)).then_some((input, guard, [a.transition, b.transition]))
            })
        })
    }

    /// A shortest word on which two machines over the same inputs and outputs differ. `pick` chooses each
    /// letter from those that follow its path in both.
    pub fn shortest_difference<A>(
        &self,
        other: &Self,
        inputs: &Inputs<A>,
        mut pick: impl FnMut() -> Pick,
    ) -> Option<Word>
    where
        A: Algebra<Letter = Letter, Predicate = P>,
    {
        // Each pair reached, with the position of the pair before it and the step in between.
        let mut reached = IndexMap::from([((self.initial, other.initial), None)]);
        let mut at = 0;
        let last = 'search: loop {
            let pair = *reached.get_index(at)?.0;
            for (input, guard, [a, b]) in self.joint_steps(other, inputs, pair) {
                if a.output != b.output {
                    break 'search (at, input, guard);
                }
                reached.entry((a.to, b.to)).or_insert(Some((at, input, guard)));
            }
            at += 1;
        };
        let steps = Vec::from_iter(std::iter::successors(Some(&last), |it| reached[it.0].as_ref()));
        let letter = |(_, input, guard): &(usize, usize, P)| {
            Some(inputs.letter(*input, inputs.algebras()[*input].witness(guard, pick())?))
        };
        steps.into_iter().rev().map(letter).collect()
    }

    /// The smallest machine that behaves alike, in canonical form: one branch for each output and target,
    /// in the order of their least letters, and states numbered breadth first.
    pub fn minimised<A>(&self, inputs: &Inputs<A>) -> Self
    where
        A: Algebra<Letter = Letter, Predicate = P>,
    {
        let leaders = self.leaders(inputs);
        let (mut order, mut states) = (IndexSet::from([leaders[self.initial.index()]]), Vec::new());
        while let Some(&leader) = order.get_index(states.len()) {
            let merged = |(branches, algebra): (&Vec<Branch<P>>, &A)| {
                let mut branches = branches.clone();
                for Branch { transition, .. } in &mut branches {
                    transition.to = leaders[transition.to.index()];
                }
                let mut branches = Branch::merged(algebra, branches);
                sort_by_least_letter(algebra, &mut branches, |branch| &branch.guard);
                for Branch { transition, .. } in &mut branches {
                    transition.to = StateId::new(order.insert_full(transition.to).0);
                }
                branches
            };
            states.push(
                self.states[leader.index()].iter().zip(inputs.algebras()).map(merged).collect(),
            );
        }
        Self { initial: StateId(0), states }
    }

    /// For each state, the first that behaves as it does, by Moore's refinement.
    fn leaders<A>(&self, inputs: &Inputs<A>) -> Vec<StateId>
    where
        A: Algebra<Letter = Letter, Predicate = P>,
    {
        let mut leaders = vec![StateId(0); self.states.len()];
        loop {
            let seen = |transition: Transition| (transition.output, leaders[transition.to.index()]);
            // Only states that have the same transitions need their guards compared.
            let mut groups = IndexMap::<_, Vec<StateId>>::new();
            let leader = |(state, row): (usize, &Vec<Vec<Branch<P>>>)| {
                let of_input = |(branches, algebra): (&Vec<Branch<P>>, &A)| {
                    let taken = branches.iter().filter(|branch| !algebra.is_empty(&branch.guard));
                    std::collections::BTreeSet::from_iter(taken.map(|it| seen(it.transition)))
                };
                let outline = Vec::from_iter(row.iter().zip(inputs.algebras()).map(of_input));
                let (group, state) =
                    (groups.entry((leaders[state], outline)).or_default(), StateId::new(state));
                let is_alike = |&other: &StateId| {
                    self.joint_steps(self, inputs, (state, other))
                        .all(|(.., [a, b])| seen(a) == seen(b))
                };
                group.iter().copied().find(is_alike).unwrap_or_else(|| {
                    group.push(state);
                    state
                })
            };
            let refined = Vec::from_iter(self.states.iter().enumerate().map(leader));
            if refined == leaders {
                return leaders;
            }
            leaders = refined;
        }
    }
}
