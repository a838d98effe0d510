//! Completion and identification: asking until each frontier node has one candidate left, or none.
//!
//! A new transition is identified in the same run that explores it. Each of the teacher's workers is
//! a lane that works on one slot at a time, and the lanes advance in step.

use rand::RngExt;
use surmise_sdk::{Letter, Output, Query, Result, Teacher, Word};

use crate::Sequences;
use crate::basis::{Compared, Slot, Status};
use crate::candidates::Candidate;
use crate::learner::LSharp;
use crate::observation_tree::{Edge, NodeId};
use crate::suffix::{self, Cursor, Suffix};

/// One run of the system, on behalf of one slot.
struct Run {
    slot: Slot,
    word: Word,
    /// The node that the word's first `answered` letters lead to.
    node: NodeId,
    answered: usize,
    expected: Vec<Output>,
    /// Absent until the slot's own output is known.
    search: Option<Search>,
}

struct Search {
    edge: Edge,
    candidates: Vec<Candidate>,
    compared: Compared,
    /// The candidates that have been seen to do all that this run has done.
    cursors: Vec<Cursor>,
}

impl Run {
    fn extend(&mut self, suffix: Suffix) {
        self.word.extend(suffix.iter().map(|step| step.0));
        self.expected = suffix.into_iter().map(|step| step.1).collect();
    }
}

impl LSharp {
    /// Works until every slot has a target and no other candidate.
    pub(crate) fn identify_frontier(&mut self, teacher: &mut dyn Teacher) -> Result<()> {
        let workers = teacher.workers().max(1);
        let mut lanes: Vec<Run> = Vec::new();
        loop {
            while lanes.len() < workers
                && let Some(slot) = self.next_slot(lanes.is_empty())?
            {
                lanes.extend(self.begin(slot, teacher)?);
            }
            if lanes.is_empty() {
                return Ok(());
            }
            let batch: Vec<_> = lanes
                .iter()
                .map(|run| Query { word: &run.word, expected: &run.expected })
                .collect();
            let answers = teacher.ask(&batch)?;
            for (run, outputs) in std::mem::take(&mut lanes).into_iter().zip(answers) {
                lanes.extend(self.advance(run, &outputs, teacher)?);
            }
        }
    }

    /// New transitions come first, since they make the new states easier to rule out.
    fn next_slot(&mut self, idle: bool) -> Result<Option<Slot>> {
        if idle && self.unexplored.is_empty() && self.doubtful.is_empty() {
            self.context.check_cancelled()?;
            self.doubtful = self.trust.review(self.basis.len(), self.is_strict()).into();
        }
        if self.doubtful.len() % 4096 == 4095 {
            self.context.check_cancelled()?;
        }
        Ok(self.unexplored.pop_front().or_else(|| self.doubtful.pop_front()))
    }

    /// Starts a run for a slot, unless the tree already settles it.
    fn begin(&mut self, slot: Slot, teacher: &mut dyn Teacher) -> Result<Option<Run>> {
        let progress = self.basis.progress(slot);
        let node = self.basis.node(slot.from);
        let edge = match progress.status {
            Status::Promoted => return Ok(None),
            Status::Open => self.tree.child(node, slot.input),
            Status::Identified => {
                let output = self.basis.step(slot.from, slot.input).output;
                Some(Edge { input: slot.input, output, to: progress.node })
            }
        };
        let Some(edge) = edge else {
            let word = self.basis.word(slot);
            let answered = word.len() - 1;
            return Ok(Some(Run {
                slot,
                word,
                node,
                answered,
                expected: Vec::new(),
                search: None,
            }));
        };
        let (candidates, compared) = self.candidates(slot, edge);
        match candidates[..] {
            [] => self.promote(slot, edge, teacher).map(|_| None),
            [only] => {
                self.assign(slot, edge, only.state, Status::Identified, compared);
                Ok(None)
            }
            _ => Ok(Some(self.separate(slot, edge, candidates, compared))),
        }
    }

    /// A run from a frontier node that rules out at least one of its candidates, if it has several.
    fn separate(
        &mut self,
        slot: Slot,
        edge: Edge,
        candidates: Vec<Candidate>,
        compared: Compared,
    ) -> Run {
        let cursor = |c: &Candidate| Cursor { node: self.basis.node(c.state), weight: c.weight };
        let cursors: Vec<_> = candidates.iter().map(cursor).collect();
        let mut suffix = self.plan(&cursors);
        if suffix.is_empty() {
            suffix = suffix::separating(&self.tree, &cursors);
        }
        let word = self.basis.word(slot);
        let search = Some(Search { edge, candidates, compared, cursors });
        let mut run =
            Run { slot, answered: word.len(), word, node: edge.to, expected: Vec::new(), search };
        run.extend(suffix);
        if run.expected.is_empty() {
            // One more letter is cheap while the system is here, and exposes many wrong guesses.
            run.word.push(Letter(self.rng.random_range(0..self.basis.input_count() as u32)));
        }
        run
    }

    fn plan(&self, cursors: &[Cursor]) -> Suffix {
        match self.options.sequences {
            Sequences::Adaptive => suffix::adaptive(&self.tree, cursors, self.basis.input_count()),
            Sequences::Separating => Suffix::new(),
        }
    }

    /// Takes in a run's answer, and returns what its lane should ask next for the same slot.
    fn advance(
        &mut self,
        mut run: Run,
        outputs: &[Output],
        teacher: &mut dyn Teacher,
    ) -> Result<Option<Run>> {
        let fresh = outputs.get(run.answered..).unwrap_or_default();
        run.node = self.tree.record(run.node, &run.word[run.answered..], fresh)?;
        run.word.truncate(outputs.len());
        let Some(search) = &mut run.search else {
            let edge = Edge { input: run.slot.input, output: fresh[0], to: run.node };
            let (candidates, compared) = self.candidates(run.slot, edge);
            return Ok(Some(self.separate(run.slot, edge, candidates, compared)));
        };
        for (&input, &output) in run.word[run.answered..].iter().zip(fresh) {
            search.cursors.retain_mut(|cursor| {
                let edge = self.tree.child(cursor.node, input).filter(|edge| edge.output == output);
                edge.map(|edge| cursor.node = edge.to).is_some()
            });
        }
        run.answered = run.word.len();
        let suffix = self.plan(&search.cursors);
        if suffix.is_empty() {
            return run.search.map_or(Ok(None), |search| self.conclude(run.slot, search, teacher));
        }
        run.extend(suffix);
        Ok(Some(run))
    }

    fn conclude(
        &mut self,
        slot: Slot,
        search: Search,
        teacher: &mut dyn Teacher,
    ) -> Result<Option<Run>> {
        let Search { edge, mut candidates, compared, .. } = search;
        candidates.retain(|candidate| !self.tree.apart(edge.to, self.basis.node(candidate.state)));
        match candidates[..] {
            // Guessing left states out, and other lanes may have added some.
            [] => self.begin(slot, teacher),
            [only] => {
                self.assign(slot, edge, only.state, Status::Identified, compared);
                Ok(None)
            }
            _ => Ok(Some(self.separate(slot, edge, candidates, compared))),
        }
    }
}
