//! The prefix tree of everything that the system has answered.
//!
//! Invariant: a node holds the output of its word's last letter or, where words are answered whole, the answer
//! to its word. It holds `UNKNOWN` if there has been none. Below an output for a letter lies only what was
//! seen in runs that gave it, or that recovered from a glitch.

use std::cell::{Ref, RefCell};

use rustc_hash::FxHashSet;
use surmise_sdk::automata::tree::{NodeId, PrefixTree};
use surmise_sdk::{Error, Letter, Mealy, Output, Query, Result, StateId, Word};

use super::noise::{Leads, Reliance, TUNING};
use crate::machine::{Answers, Labelled};

/// The standing of a node's output.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// The runs that gave it, less those that gave another. At 0, the next run decides.
    pub lead: u8,
    pub greatest_lead: u8,
    /// Rises with each dissent, and fades with each agreement.
    pub suspicion: u8,
    pub reliance: Reliance,
}

impl Tally {
    fn agree(&mut self) {
        self.lead = self.lead.saturating_add(1);
        self.greatest_lead = self.greatest_lead.max(self.lead);
        self.suspicion = self.suspicion.saturating_sub(1);
    }
}

/// A run gave `seen` at the end of a word, where the cache held another output.
pub(super) struct Conflict {
    pub word: Word,
    pub node: NodeId,
    pub held: Output,
    pub seen: Output,
    pub before: Tally,
    /// Whether `seen` has taken the place of `held`.
    pub overturned: bool,
}

pub(super) struct Cache {
    answers: Answers,
    tree: PrefixTree,
    /// One for each node.
    tallies: Vec<Tally>,
    trail: RefCell<Trail>,
}

/// The way to the node that was last looked up. Most words start as the one before did.
struct Trail {
    word: Word,
    /// The root, and the node after each letter.
    nodes: Vec<NodeId>,
    outputs: Vec<Output>,
}

impl Cache {
    pub(super) fn new(answers: Answers) -> Self {
        let trail =
            Trail { word: Word::new(), nodes: vec![NodeId::ROOT], outputs: vec![Output::UNKNOWN] };
        Self {
            answers,
            tree: PrefixTree::default(),
            tallies: vec![Tally::default()],
            trail: trail.into(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.tree.size()
    }

    /// Moves the trail along `word`, for as far as the tree has it.
    fn follow(&self, word: &[Letter]) -> Ref<'_, Trail> {
        let mut trail = self.trail.borrow_mut();
        let shared = trail.word.iter().zip(word).take_while(|(a, b)| a == b).count();
        trail.cut(shared);
        for edge in self.tree.walk(trail.nodes[shared], &word[shared..]) {
            trail.push(edge.input, edge.to, edge.output);
        }
        drop(trail);
        self.trail.borrow()
    }

    /// Where in the trail of `word` its answer starts.
    fn first_depth(&self, word: &[Letter]) -> usize {
        word.len() + 1 - self.answers.length(word)
    }

    /// The answer to `word`, for as far as it has this lead.
    pub(super) fn recall(&self, word: &[Letter], lead: u8) -> Vec<Output> {
        let (trail, length) = (self.follow(word), self.known_length(word, lead));
        trail.outputs.get(self.first_depth(word)..).map_or(&[][..], |known| &known[..length]).into()
    }

    /// How many outputs of the answer to the word on the trail have this lead.
    fn known_length(&self, word: &[Letter], lead: u8) -> usize {
        let trail = self.trail.borrow();
        let held = trail.nodes.iter().zip(&trail.outputs).skip(self.first_depth(word));
        held.take_while(|&(&id, &output)| output != Output::UNKNOWN && self.tally(id).lead >= lead)
            .count()
    }

    /// The answer, if the system need not be asked.
    pub(super) fn answer(&self, query: &Query<'_>) -> Option<Vec<Output>> {
        let trail = self.follow(query.word);
        let held = trail.outputs.get(self.first_depth(query.word)..)?;
        let length = match self.answers.first_difference(query, held) {
            Some(position) => position + 1,
            None => self.answers.length(query.word),
        };
        (length <= held.len() && length <= self.known_length(query.word, 1))
            .then(|| held[..length].into())
    }

    /// How many of the query's last expectations are left once those that the cache bears out are dropped.
    pub(super) fn open_expectations(&self, query: &Query<'_>) -> usize {
        let known = self.recall(query.word, 1);
        let borne_out = self.answers.first_difference(query, &known).unwrap_or(known.len());
        query.expected.len().min(self.answers.length(query.word) - borne_out)
    }

    /// Whether a run that went wrong was still wrong where the cached outputs next change. Before
    /// that, replies that come a step late look right.
    pub(super) fn stayed_wrong(&self, word: &[Letter], outputs: &[Output]) -> Option<bool> {
        let known = self.recall(word, 0);
        let glitch = known.iter().zip(outputs).position(|(known, seen)| known != seen)?;
        let change = (glitch + 1..known.len()).find(|&at| known[at] != known[at - 1])?;
        Some(*outputs.get(change)? != known[change])
    }

    /// Takes in a run, whose first `repeated` outputs were taken in before. Returns how many outputs
    /// counted, and the conflicts. After one that it loses, a run counts again only if it `may_recover`.
    pub(super) fn record(
        &mut self,
        query: &Query<'_>,
        outputs: &[Output],
        repeated: usize,
        may_recover: bool,
    ) -> Result<(u64, Vec<Conflict>)> {
        let word = query.word;
        let has_room =
            self.tree.make_room(word.len()).is_ok() && self.tallies.try_reserve(word.len()).is_ok();
        if !has_room {
            return Err(Error::stopped("there is no memory for more answers"));
        }
        let first_expected = self.answers.length(word) - query.expected.len();
        let first_depth = self.first_depth(word);
        drop(self.follow(word));
        let (mut counted, mut conflicts, mut shaken) = (0, Vec::new(), 0usize);
        for (position, &seen) in outputs.iter().enumerate() {
            let (depth, trail) = (first_depth + position, self.trail.get_mut());
            let as_expected =
                || position >= first_expected && query.expected[position - first_expected] == seen;
            let held = trail.outputs.get(depth).copied().unwrap_or(Output::UNKNOWN);
            let is_new = held == Output::UNKNOWN;
            if shaken > 0 && (!may_recover || is_new && !as_expected()) {
                break;
            } else if is_new {
                let id = self.store(&word[..depth], seen);
                self.tallies[id.index()].agree();
                counted += 1;
            } else if shaken == 0 && position >= repeated {
                let id = trail.nodes[depth];
                counted += 1;
                if held == seen {
                    self.tallies[id.index()].agree();
                } else {
                    conflicts.push(self.dispute(id, &word[..depth], seen, as_expected()));
                    drop(self.follow(word));
                }
            }
            let is_held = self.trail.get_mut().outputs[depth] == seen;
            shaken = if is_held { shaken.saturating_sub(1) } else { TUNING.recovery };
        }
        Ok((counted, conflicts))
    }

    /// Gives an output to a word that the trail leads to or through, and returns its node.
    #[inline]
    fn store(&mut self, word: &[Letter], output: Output) -> NodeId {
        let trail = self.trail.get_mut();
        if let Some(&id) = trail.nodes.get(word.len()) {
            self.tree.set_output(id, output);
            trail.outputs[word.len()] = output;
        }
        for depth in trail.word.len()..word.len() {
            let output = if depth + 1 == word.len() { output } else { Output::UNKNOWN };
            trail.push(word[depth], self.tree.add(trail.nodes[depth], word[depth], output), output);
            self.tallies.push(Tally::default());
        }
        trail.nodes[word.len()]
    }

    fn dispute(
        &mut self,
        id: NodeId,
        word: &[Letter],
        seen: Output,
        as_expected: bool,
    ) -> Conflict {
        let (held, tally) = (self.tree.output(id), &mut self.tallies[id.index()]);
        let before = *tally;
        // The hypothesis breaks a tie that nothing hangs on, which saves running the test a third time.
        let overturned = before.lead == 0
            || (before.lead, before.reliance) == (1, Reliance::None) && as_expected;
        if before.lead > 0 {
            tally.lead -= 1;
            tally.suspicion = before.suspicion.saturating_add(TUNING.dissent);
        }
        if overturned {
            (tally.lead, tally.greatest_lead) = (1, 1);
            self.store(word, seen);
            self.forget_below(id);
        }
        Conflict { word: word.into(), node: id, held, seen, before, overturned }
    }

    /// What followed a wrong output goes with it, since a late reply shifts every later one.
    fn forget_below(&mut self, id: NodeId) {
        if self.answers == Answers::WholeWord {
            return;
        }
        let mut below = Vec::new();
        self.tree.descend(id, (), |(), edge| {
            (edge.output != Output::UNKNOWN).then(|| below.push(edge.to))
        });
        for id in below {
            self.tree.set_output(id, Output::UNKNOWN);
            self.tallies[id.index()] = Tally::default();
        }
        self.trail.get_mut().cut(0);
    }

    pub(super) fn output(&self, id: NodeId) -> Output {
        self.tree.output(id)
    }

    pub(super) fn tally(&self, id: NodeId) -> Tally {
        self.tallies[id.index()]
    }

    /// Lets a vote begin anew, as if after one dissent.
    pub(super) fn reopen(&mut self, id: NodeId) {
        self.tallies[id.index()].suspicion = TUNING.dissent + 1;
    }

    /// Forgets a vote that was left open, so that the answer can change without raising an alarm.
    pub(super) fn unsettle(&mut self, id: NodeId) {
        let tally = &mut self.tallies[id.index()];
        tally.lead = tally.lead.min(TUNING.settled - 1);
        (tally.greatest_lead, tally.suspicion) = (tally.lead, 0);
    }

    pub(super) fn rely(&mut self, word: &[Letter], reliance: Reliance) {
        drop(self.follow(word));
        let (first, length) = (self.first_depth(word), self.known_length(word, 0));
        for id in self.trail.get_mut().nodes.iter().skip(first).take(length) {
            let tally = &mut self.tallies[id.index()];
            tally.reliance = tally.reliance.max(reliance);
        }
    }

    pub(super) fn forget_reliance(&mut self) {
        self.tallies.iter_mut().for_each(|tally| tally.reliance = Reliance::None);
    }

    /// The words that are relied on without these leads, each before its prefixes.
    pub(super) fn short_of(&self, leads: Leads) -> Vec<(Word, Reliance)> {
        let tallies = self.tallies.iter().enumerate().rev();
        tallies
            .filter(|(_, tally)| tally.lead < leads.of(tally.reliance))
            .map(|(index, tally)| (self.tree.word_to(NodeId::new(index)), tally.reliance))
            .collect()
    }

    /// The earliest of the shortest cached words on which the hypothesis is wrong.
    pub(super) fn contradiction(&self, hypothesis: &Labelled) -> Option<Word> {
        let ((initial, label), mut step) = (hypothesis.start(), hypothesis.stepper());
        let is_wrong = |id, held, label| held != label && self.tally(id).lead > 0;
        if is_wrong(NodeId::ROOT, self.output(NodeId::ROOT), label) {
            return Some(Word::new());
        }
        let mut shortest = (usize::MAX, NodeId::ROOT);
        self.tree.descend(NodeId::ROOT, (initial, 1), |(state, depth), edge| {
            let (next, label) = step(state, edge.input);
            if is_wrong(edge.to, edge.output, label) {
                shortest = shortest.min((depth, edge.to));
            }
            (depth < shortest.0).then_some((next, depth + 1))
        });
        (shortest.1 != NodeId::ROOT).then(|| self.tree.word_to(shortest.1))
    }

    pub(super) fn transitions_taken(&self, machine: &Mealy) -> FxHashSet<(StateId, Letter)> {
        let mut taken = FxHashSet::default();
        self.tree.descend(NodeId::ROOT, machine.initial(), |from, edge| {
            taken.extend((edge.output != Output::UNKNOWN).then_some((from, edge.input)));
            Some(machine.step(from, edge.input).to)
        });
        taken
    }
}

impl Trail {
    fn cut(&mut self, letters: usize) {
        self.word.truncate(letters);
        self.nodes.truncate(letters + 1);
        self.outputs.truncate(letters + 1);
    }

    #[inline]
    fn push(&mut self, letter: Letter, node: NodeId, output: Output) {
        self.word.push(letter);
        self.nodes.push(node);
        self.outputs.push(output);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use surmise_sdk::Automaton;

    use super::*;
    use crate::teacher::fixtures::{machine, symbols, word};

    fn record(cache: &mut Cache, letters: &[u32], outputs: &[u32]) -> Vec<Conflict> {
        let outputs = Vec::from_iter(outputs.iter().copied().map(Output));
        cache.record(&Query::new(&word(letters)), &outputs, 0, false).unwrap().1
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_knows_the_prefixes_of_runs_or_else_just_their_words(words in prop::collection::vec(prop::collection::vec(0..2u32, 0..6), 1..30)) {
            let words = Vec::from_iter(words.iter().map(|letters| word(letters)));
            let (mut stepwise, mut whole) = (Cache::new(Answers::EachStep), Cache::new(Answers::WholeWord));
            for (number, word) in words.iter().enumerate() {
                let (query, outputs, verdict) = (Query::new(word), machine().run(word), vec![Output::new(word.len() % 2)]);
                let is_covered = word.is_empty() || words[..number].iter().any(|run| run.starts_with(word));
                prop_assert_eq!(stepwise.answer(&query), is_covered.then(|| outputs.clone()));
                prop_assert_eq!(whole.answer(&query), words[..number].contains(word).then(|| verdict.clone()));
                prop_assert!(stepwise.record(&query, &outputs, 0, false).unwrap().1.is_empty());
                prop_assert!(whole.record(&query, &verdict, 0, false).unwrap().1.is_empty());
            }
        }
    }

    #[test]
    fn a_known_difference_answers_a_longer_query() {
        let cache = &mut Cache::new(Answers::EachStep);
        record(cache, &[0, 0], &[1, 2]);
        let answer = |expected: [u32; 3]| {
            cache.answer(&Query { word: &word(&[0, 0, 0]), expected: &expected.map(Output) })
        };
        assert_eq!(
            [answer([1, 0, 0]), answer([1, 2, 0])],
            [Some(vec![Output(1), Output(2)]), None]
        );
    }

    #[test]
    fn an_output_that_is_outvoted_takes_what_followed_with_it() {
        let cache = &mut Cache::new(Answers::EachStep);
        record(cache, &[0, 0, 1], &[1, 9, 9]);
        assert!(!record(cache, &[0, 0], &[1, 2])[0].overturned);
        assert_eq!(cache.recall(&word(&[0, 0, 1]), 1), [Output(1)]);
        assert!(record(cache, &[0, 0], &[1, 2])[0].overturned);
        assert_eq!(cache.recall(&word(&[0, 0, 1]), 0), [Output(1), Output(2)]);
    }

    #[test]
    fn a_contradiction_is_the_earliest_of_the_shortest() {
        let hypothesis = Labelled::new(Automaton::Mealy(machine()), &symbols()).unwrap();
        let cache = &mut Cache::new(Answers::EachStep);
        record(cache, &[0, 0], &[1, 2]);
        assert_eq!(cache.contradiction(&hypothesis), None);
        record(cache, &[0, 0, 0], &[1, 2, 2]);
        record(cache, &[1, 1, 1], &[0, 2, 2]);
        record(cache, &[0, 1], &[1, 0]);
        assert_eq!(cache.contradiction(&hypothesis), Some(word(&[1, 1])));
    }
}
