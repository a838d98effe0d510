//! The prefix tree of everything that the system has answered.
//!
//! Invariant: a node comes after its parent, so one pass in order sees every word after its prefixes.
//! A Mealy system's node holds the output of its word's last letter. An acceptor's holds the verdict on
//! its word, and is `UNKNOWN` if that word is only a prefix of one that was asked.

use rustc_hash::FxHashMap;
use surmise_sdk::{Alphabet, Hypothesis, Letter, Output, Query, StateId, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct NodeId(u32);

const ROOT: NodeId = NodeId(0);

impl NodeId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// After this many agreeing observations an answer is settled, and a change is the system's own.
pub(super) const SETTLED: u8 = 3;

struct Node {
    parent: NodeId,
    letter: Letter,
    output: Output,
    /// Most nodes have at most one child, which then needs no hashing. `ROOT` stands for none.
    first_child: NodeId,
    /// How many runs gave `output`.
    seen: u8,
}

/// A run gave `seen` at the end of a word, where the cache holds another output.
pub(super) struct Conflict {
    pub word: Word,
    pub node: NodeId,
    pub seen: Output,
}

pub(super) struct Cache {
    acceptor: bool,
    nodes: Vec<Node>,
    later_children: FxHashMap<(NodeId, Letter), NodeId>,
}

impl Cache {
    pub(super) fn new(acceptor: bool) -> Self {
        let root = Node {
            parent: ROOT,
            letter: Letter(0),
            output: Output::UNKNOWN,
            first_child: ROOT,
            seen: 0,
        };
        Self { acceptor, nodes: vec![root], later_children: FxHashMap::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The id that the next new node will have.
    pub(super) fn next_id(&self) -> NodeId {
        NodeId(self.nodes.len() as u32)
    }

    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    fn child(&self, parent: NodeId, letter: Letter) -> Option<NodeId> {
        match self.node(parent).first_child {
            ROOT => None,
            first if self.node(first).letter == letter => Some(first),
            _ => self.later_children.get(&(parent, letter)).copied(),
        }
    }

    fn child_or_new(&mut self, parent: NodeId, letter: Letter) -> NodeId {
        self.child(parent, letter).unwrap_or_else(|| {
            let id = self.next_id();
            self.nodes.push(Node {
                parent,
                letter,
                output: Output::UNKNOWN,
                first_child: ROOT,
                seen: 0,
            });
            match &mut self.nodes[parent.index()].first_child {
                first @ &mut ROOT => *first = id,
                _ => drop(self.later_children.insert((parent, letter), id)),
            }
            id
        })
    }

    /// The nodes that hold the answer to `word`, for as far as it is known.
    fn answering(&self, word: &[Letter]) -> impl Iterator<Item = &Node> {
        let (skipped, stepped) = if self.acceptor { (word, &[][..]) } else { (&[][..], word) };
        let end = skipped
            .iter()
            .try_fold(ROOT, |node, &letter| self.child(node, letter))
            .filter(|_| self.acceptor);
        let path = stepped
            .iter()
            .scan(ROOT, |node, &letter| self.child(*node, letter).inspect(|&child| *node = child));
        end.into_iter()
            .chain(path)
            .map(|id| self.node(id))
            .take_while(|node| node.output != Output::UNKNOWN)
    }

    fn answer_length(&self, word: &[Letter]) -> usize {
        if self.acceptor { 1 } else { word.len() }
    }

    pub(super) fn recall(&self, word: &[Letter]) -> Vec<Output> {
        let mut known = Vec::with_capacity(self.answer_length(word));
        known.extend(self.answering(word).map(|node| node.output));
        known
    }

    /// The answer, if the system need not be asked.
    pub(super) fn answer(&self, query: &Query<'_>) -> Option<Vec<Output>> {
        let mut known = self.recall(query.word);
        match self.first_difference(query, &known) {
            Some(position) => known.truncate(position + 1),
            None if known.len() < self.answer_length(query.word) => return None,
            None => {}
        }
        Some(known)
    }

    /// Where an answer, or the start of one, first differs from what its query expects.
    pub(super) fn first_difference(&self, query: &Query<'_>, outputs: &[Output]) -> Option<usize> {
        let start = self.answer_length(query.word) - query.expected.len();
        let offset = outputs
            .get(start..)?
            .iter()
            .zip(query.expected)
            .position(|(found, expected)| found != expected)?;
        Some(start + offset)
    }

    /// The part of `word` that the first `outputs` outputs of its answer are about.
    pub(super) fn answered_part<'a>(&self, word: &'a [Letter], outputs: usize) -> &'a [Letter] {
        if self.acceptor { word } else { &word[..outputs] }
    }

    /// Whether two runs have agreed on the whole answer to `word`.
    pub(super) fn is_confirmed(&self, word: &[Letter]) -> bool {
        self.answering(word).take_while(|node| node.seen >= 2).count() == self.answer_length(word)
    }

    /// Takes in a run, up to its first conflict. Its first `repeated` outputs were taken in before.
    pub(super) fn record(
        &mut self,
        word: &[Letter],
        outputs: &[Output],
        repeated: usize,
    ) -> Result<(), Conflict> {
        let mut id = if self.acceptor {
            word.iter().fold(ROOT, |node, &letter| self.child_or_new(node, letter))
        } else {
            ROOT
        };
        for (position, &seen) in outputs.iter().enumerate() {
            if !self.acceptor {
                id = self.child_or_new(id, word[position]);
            }
            let node = &mut self.nodes[id.index()];
            if node.output == Output::UNKNOWN {
                (node.output, node.seen) = (seen, 1);
            } else if node.output == seen {
                node.seen = node.seen.saturating_add((position >= repeated).into());
            } else {
                return Err(Conflict {
                    word: self.answered_part(word, position + 1).into(),
                    node: id,
                    seen,
                });
            }
        }
        Ok(())
    }

    /// The output at a node, and how many runs gave it.
    pub(super) fn observation(&self, id: NodeId) -> (Output, u8) {
        (self.node(id).output, self.node(id).seen)
    }

    /// Replaces a wrong output. What only the faulty run saw after it is forgotten, since a late reply
    /// shifts every later one.
    pub(super) fn overturn(&mut self, id: NodeId, output: Output) {
        (self.nodes[id.index()].output, self.nodes[id.index()].seen) = (output, SETTLED);
        if !self.acceptor {
            let mut below = vec![false; self.nodes.len()];
            below[id.index()] = true;
            for (index, node) in self.nodes.iter_mut().enumerate().skip(id.index() + 1) {
                below[index] = below[node.parent.index()];
                if below[index] && node.seen < 2 {
                    node.output = Output::UNKNOWN;
                }
            }
        }
    }

    /// A shortest cached word on which a checked hypothesis is wrong.
    pub(super) fn contradiction(
        &self,
        hypothesis: &Hypothesis,
        alphabet: &Alphabet,
    ) -> Option<Word> {
        match (hypothesis, alphabet) {
            (Hypothesis::Mealy(machine), _) => {
                self.shortest_wrong((machine.initial(), Output::UNKNOWN), |state, letter| {
                    let transition = machine.step(state, letter);
                    (transition.to, transition.output)
                })
            }
            (Hypothesis::Sfa(sfa), Alphabet::Symbolic(algebra)) => {
                let verdict = |state: StateId| (state, sfa.states[state.index()].accepting.into());
                let mut steps = FxHashMap::default();
                self.shortest_wrong(verdict(sfa.initial), |state, letter| {
                    let step = || sfa.step(algebra, state, &letter).unwrap_or(state);
                    verdict(*steps.entry((state, letter)).or_insert_with(step))
                })
            }
            (Hypothesis::Sfa(_), Alphabet::Inputs(_)) => None,
        }
    }

    pub(super) fn transitions_taken(
        &self,
        machine: &surmise_sdk::Mealy,
    ) -> rustc_hash::FxHashSet<(StateId, Letter)> {
        let mut taken = rustc_hash::FxHashSet::default();
        let mut reached = vec![machine.initial()];
        for node in &self.nodes[1..] {
            let from = reached[node.parent.index()];
            reached.push(machine.step(from, node.letter).to);
            if node.output != Output::UNKNOWN {
                taken.insert((from, node.letter));
            }
        }
        taken
    }

    fn shortest_wrong(
        &self,
        initial: (StateId, Output),
        mut step: impl FnMut(StateId, Letter) -> (StateId, Output),
    ) -> Option<Word> {
        let mut reached: Vec<(StateId, u32)> = Vec::with_capacity(self.nodes.len());
        let mut shortest = None;
        for (index, node) in self.nodes.iter().enumerate() {
            let parent = reached.get(node.parent.index());
            let ((state, output), depth) = parent
                .map_or((initial, 0), |&(state, depth)| (step(state, node.letter), depth + 1));
            reached.push((state, depth));
            if node.output != Output::UNKNOWN
                && node.output != output
                && shortest.is_none_or(|(_, least)| depth < least)
            {
                shortest = Some((NodeId(index as u32), depth));
            }
        }
        let (end, depth) = shortest?;
        let ancestors =
            std::iter::successors(Some(self.node(end)), |node| Some(self.node(node.parent)));
        let mut word: Word = ancestors.take(depth as usize).map(|node| node.letter).collect();
        word.reverse();
        Some(word)
    }
}
