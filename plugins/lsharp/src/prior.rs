//! Rebuilding the basis from a model of an earlier version (after Kruger, Junges and Rot, "State
//! matching and multiple references in adaptive active automata learning", 2024).
//!
//! Invariant: a prior only suggests words to ask. States and targets come from the answers alone, so a
//! wrong prior costs queries and never correctness.

use rustc_hash::FxHashSet;
use surmise_sdk::{Mealy, Output, Query, Result, StateId, Teacher};

use crate::basis::{Slot, Status};
use crate::observation_tree::{NodeId, ObservationTree};
use crate::reference::Reference;
use crate::rules::Rules;
use crate::tuning::TUNING;

pub(crate) struct Prior {
    reference: Reference,
    /// For each state of the basis, the prior's state that is most like it.
    matches: Vec<StateId>,
    failures: Vec<u8>,
    tried: FxHashSet<(Slot, StateId)>,
}

impl Prior {
    pub(crate) fn new(machine: &Mealy) -> Self {
        let machine = machine.minimised();
        let failures = vec![0; machine.state_count()];
        Self {
            reference: Reference::new(machine),
            matches: Vec::new(),
            failures,
            tried: FxHashSet::default(),
        }
    }

    /// The state that disagrees least with the observations below `node`; `favourite` wins ties.
    fn best_match(&self, tree: &ObservationTree, node: NodeId, favourite: StateId) -> StateId {
        let mut best = (self.disagreements(tree, node, favourite, usize::MAX), favourite);
        for state in self.reference.machine.states() {
            if best.0 == 0 {
                break;
            }
            let count = self.disagreements(tree, node, state, best.0);
            if count < best.0 {
                best = (count, state);
            }
        }
        best.1
    }

    fn disagreements(
        &self,
        tree: &ObservationTree,
        node: NodeId,
        state: StateId,
        limit: usize,
    ) -> usize {
        let mut pairs = vec![(node, state)];
        let (mut at, mut count) = (0, 0);
        while at < pairs.len() && pairs.len() < TUNING.prior_evidence && count < limit {
            let (node, state) = pairs[at];
            for edge in tree.children(node) {
                let step = self.reference.machine.step(state, edge.input);
                if step.output != Output::UNKNOWN {
                    count += usize::from(step.output != edge.output);
                    pairs.push((edge.to, step.to));
                }
            }
            at += 1;
        }
        count
    }

    /// Looks for the prior's states that the basis lacks.
    pub(crate) fn rebuild(&mut self, rules: &mut Rules, teacher: &mut dyn Teacher) -> Result<()> {
        if self.matches.len() == rules.seen.basis.len() {
            return Ok(());
        }
        self.match_states(rules)?;
        let mut present: FxHashSet<_> = self.matches.iter().copied().collect();
        let mut next = 0;
        while let Some(&source) = self.matches.get(next) {
            for slot in rules.seen.basis.slots(StateId::new(next)) {
                let sought = self.reference.machine.step(source, slot.input).to;
                if present.contains(&sought)
                    || self.failures[sought.index()] == TUNING.prior_attempts
                    || rules.seen.basis.progress(slot).status == Status::Promoted
                    || rules.may_be_complete()
                    || !self.tried.insert((slot, sought))
                {
                    continue;
                }
                if self.isolate(slot, sought, rules, teacher)? {
                    present.insert(sought);
                    self.matches.push(sought);
                } else {
                    self.failures[sought.index()] += 1;
                }
            }
            next += 1;
        }
        Ok(())
    }

    fn match_states(&mut self, rules: &Rules) -> Result<()> {
        for state in rules.seen.basis.states() {
            rules.context.check_cancelled()?;
            let walk = self
                .reference
                .machine
                .walk(self.reference.machine.initial(), rules.seen.basis.access(state));
            let by_access = walk.last().map_or(self.reference.machine.initial(), |step| step.to);
            let favourite = self.matches.get(state.index()).copied().unwrap_or(by_access);
            let best = self.best_match(&rules.seen.tree, rules.seen.basis.node(state), favourite);
            self.matches.resize(self.matches.len().max(state.index() + 1), best);
            self.matches[state.index()] = best;
        }
        Ok(())
    }

    /// Asks the words that would set the slot's node apart from the basis if it were the `sought`
    /// state of the prior, and promotes it if they do.
    fn isolate(
        &mut self,
        slot: Slot,
        sought: StateId,
        rules: &mut Rules,
        teacher: &mut dyn Teacher,
    ) -> Result<bool> {
        let word = rules.seen.basis.word(slot);
        let node = rules.seen.tree.ask(Query::new(&word), teacher)?;
        for state in rules.seen.basis.states() {
            let access = rules.seen.basis.access(state).to_vec();
            let sides = [(&word[..], sought), (&access[..], self.matches[state.index()])];
            for _ in 0..TUNING.prior_separators {
                if rules.seen.is_apart(node, state) {
                    break;
                }
                let separator = self.reference.separator(sides[0].1, sides[1].1);
                for (access, expected_state) in sides {
                    if rules.seen.fits(access.len() + separator.len())
                        && !rules.seen.is_apart(node, state)
                    {
                        rules.seen.tree.ask(Query::new(&[access, &separator].concat()), teacher)?;
                        let trace = rules
                            .seen
                            .tree
                            .trace(rules.seen.tree.end(NodeId::ROOT, access), &separator);
                        self.reference.check(expected_state, &trace);
                    }
                }
            }
            if !rules.seen.is_apart(node, state) {
                return Ok(false);
            }
        }
        rules.promote(slot, teacher).map(|()| true)
    }
}
