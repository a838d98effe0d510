//! Λ*, after Drews and D'Antoni, "Learning Symbolic Automata" (TACAS 2017).

mod table;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use surmise_sdk::automata::guards::Mistake;
use surmise_sdk::automata::sfa::{Edge, State};
use surmise_sdk::{
    Algebra, Context, DynAlgebra, Error, Guard, Hypothesis, Learner, Letter, Pick, Result, Sfa,
    StateId, Task, Teacher, Word,
};

use self::table::{Evidence, Table};
use crate::{least_letter, lost_letter};

/// Λ*: fills an observation table, and widens the letters in it into guards with the algebra's
/// partition function. Of the three learners, it usually asks the most.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    /// When a state splits, ask both halves about the letters that either has seen. This spends
    /// queries to save equivalence queries.
    distribute: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { distribute: true }
    }
}

pub(crate) struct LambdaStar {
    algebra: DynAlgebra,
    context: Context,
    distribute: bool,
    any_letter: Letter,
    table: Table,
    evidence: Vec<Evidence>,
    hypothesis: Sfa<Guard>,
    counterexamples: Vec<(Word, bool)>,
}

impl LambdaStar {
    pub(crate) fn new(options: Options, task: &Task, context: &Context) -> Result<Self> {
        let algebra = task.algebra()?.clone();
        let any_letter = least_letter(&algebra)?;
        if let Err(reason) = algebra.partition(&[vec![any_letter]]) {
            return Err(Error::invalid(reason)
                .with_help("use `shared-guards` or `mat-star`, which need none")
                .at("kind"));
        }
        let mut table = Table::new();
        table.add(&[any_letter]);
        task.examples
            .accept
            .iter()
            .chain(&task.examples.reject)
            .for_each(|example| table.add(example));
        let hypothesis = Sfa::constant(&algebra, false);
        Ok(Self {
            algebra,
            context: context.clone(),
            distribute: options.distribute,
            any_letter,
            table,
            evidence: Vec::new(),
            hypothesis,
            counterexamples: Vec::new(),
        })
    }

    fn make_cohesive(&mut self, teacher: &mut dyn Teacher) -> Result<()> {
        loop {
            self.context.progress(self.table.state_count() as u64, None);
            self.context.check_cancelled()?;
            self.table.fill(teacher)?;
            if self.table.close(self.any_letter, teacher)? || self.table.evidence_close() {
                continue;
            }
            if !self.table.make_consistent() {
                return Ok(());
            }
            if self.distribute {
                self.table.fill(teacher)?;
                self.table.distribute();
            }
        }
    }

    fn update_hypothesis(&mut self, teacher: &mut dyn Teacher) -> Result<()> {
        self.make_cohesive(teacher)?;
        let before = std::mem::replace(&mut self.evidence, self.table.evidence_automaton());
        let state = |(number, evidence): (usize, &Evidence)| {
            // Partitioning can be slow, and most rounds add evidence to only one state.
            if before.get(number) == Some(evidence) {
                return Ok(self.hypothesis.states[number].clone());
            }
            let Evidence { accepting, steps } = evidence;
            let mut groups = BTreeMap::<StateId, Vec<Letter>>::new();
            steps
                .iter()
                .for_each(|(&letter, &target)| groups.entry(target).or_default().push(letter));
            let (targets, groups): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
            let guards = self.algebra.partition(&groups).map_err(Error::failed)?;
            Ok(State {
                accepting: *accepting,
                edges: guards
                    .into_iter()
                    .zip(targets)
                    .map(|(guard, to)| Edge { guard, to })
                    .collect(),
            })
        };
        self.hypothesis.states =
            self.evidence.iter().enumerate().map(state).collect::<Result<_>>()?;
        Ok(())
    }

    /// Adds a counterexample to the table with its letters shrunk: each becomes a letter that the
    /// table has, or else one at the very boundary that the hypothesis misses. Otherwise a tester
    /// that picks far letters could move a boundary by a little in each of many rounds.
    fn add_shrunk(
        &mut self,
        mut word: Word,
        verdict: bool,
        teacher: &mut dyn Teacher,
    ) -> Result<()> {
        let mut state = self.hypothesis.initial;
        for position in 0..word.len() {
            let letter = word[position];
            let edges = &self.hypothesis.states[state.index()].edges;
            let edge = edges
                .iter()
                .find(|edge| self.algebra.contains(&edge.guard, &letter))
                .ok_or_else(|| lost_letter(&self.algebra, letter))?;
            let mut still_wrong = |letter| {
                word[position] = letter;
                teacher.accepts(&word).map(|answer| answer == verdict)
            };
            let (mut right, mut wrong) = (self.nearest_evidence(state, edge, letter), letter);
            if still_wrong(right)? {
                wrong = right;
            } else if self.span(right, wrong).is_some() {
                // The neighbour first, because least witnesses already lie on a boundary.
                let mut probe = self.neighbour(wrong, right);
                while let Some(middle) = probe {
                    if still_wrong(middle)? {
                        wrong = middle
                    } else {
                        right = middle
                    }
                    probe = self
                        .algebra
                        .between(&right, &wrong)
                        .or_else(|| self.algebra.between(&wrong, &right));
                }
                self.table.add(&[&word[..position], &[right]].concat());
            } else if self.algebra.range(&right, &right).is_none() {
                for near in self.near_boundary(right, wrong, still_wrong)? {
                    self.table.add(&[&word[..position], &[near]].concat());
                }
            }
            word[position] = wrong;
            state = edge.to;
        }
        self.table.add(&word);
        Ok(())
    }

    /// Where there is no order to search, the letters that the algebra's guard learner asks about to
    /// tell these two apart. They hem in the boundary, which counterexamples would do one a round.
    fn near_boundary(
        &self,
        right: Letter,
        wrong: Letter,
        mut still_wrong: impl FnMut(Letter) -> Result<bool>,
    ) -> Result<Vec<Letter>> {
        let Self { algebra, .. } = self;
        let (mut learner, mut asked) = (algebra.guard_learner(), Vec::new());
        // It is only told of the right letter, and searches around the wrong one.
        for mistake in [
            Mistake::new(algebra.top(), right, algebra.singleton(&right)),
            Mistake::new(algebra.bottom(), wrong, algebra.top()),
        ] {
            learner.refine(algebra, &mistake, &mut |&letter| {
                asked.push(letter);
                Ok(still_wrong(letter)?)
            })?;
        }
        Ok(asked)
    }

    /// The letters from one of these to the other, if the algebra's order can be searched between them.
    fn span(&self, a: Letter, b: Letter) -> Option<Guard> {
        [(a, b), (b, a)].into_iter().find_map(|(low, high)| {
            self.algebra.between(&low, &high).and_then(|_| self.algebra.range(&low, &high))
        })
    }

    fn neighbour(&self, letter: Letter, towards: Letter) -> Option<Letter> {
        let others = self
            .algebra
            .and(&self.span(letter, towards)?, &self.algebra.not(&self.algebra.singleton(&letter)));
        let ends = [Pick::Least, Pick::Greatest].map(|pick| self.algebra.witness(&others, pick));
        ends.into_iter().flatten().find(|&end| end != towards)
    }

    /// A letter known to take `edge`: in an ordered algebra, the nearest with only such letters in
    /// between, and otherwise the newest.
    fn nearest_evidence(&self, state: StateId, edge: &Edge<Guard>, letter: Letter) -> Letter {
        let evidence = &self.evidence[state.index()].steps;
        let known: Vec<Letter> = evidence
            .iter()
            .filter(|(_, target)| **target == edge.to)
            .map(|(&known, _)| known)
            .collect();
        let mut room = edge.guard.clone();
        let mut nearest = known[known.len() - 1];
        for &known in &known {
            match self.span(known, letter) {
                _ if known == letter => return letter,
                Some(span)
                    if self
                        .algebra
                        .is_empty(&self.algebra.and(&span, &self.algebra.not(&room))) =>
                {
                    (nearest, room) = (known, span)
                }
                _ => {}
            }
        }
        nearest
    }
}

impl Learner for LambdaStar {
    fn conjecture(&mut self, teacher: &mut dyn Teacher) -> Result<Hypothesis> {
        if self.evidence.is_empty() {
            self.update_hypothesis(teacher)?;
        }
        Ok(Hypothesis::Sfa(self.hypothesis.clone()))
    }

    fn refine(&mut self, counterexample: &[Letter], teacher: &mut dyn Teacher) -> Result<()> {
        self.counterexamples.push((counterexample.into(), teacher.accepts(counterexample)?));
        let mut shrunk = 0;
        // A shrunk word may leave the original wrong, and a new partition may spoil an earlier one.
        while let Some((word, verdict)) = self
            .counterexamples
            .iter()
            .rfind(|(word, verdict)| self.hypothesis.accepts(&self.algebra, word) != *verdict)
            .cloned()
        {
            if shrunk > word.len() {
                self.table.add(&word);
            } else {
                self.add_shrunk(word, verdict, teacher)?;
            }
            shrunk += 1;
            self.update_hypothesis(teacher)?;
        }
        Ok(())
    }
}
