//! The differences between two acceptors, grouped by which one accepts and by the letters on which
//! they part.
//!
//! They part on a letter after which their verdicts start to differ, or after which just one can
//! still accept anything. The last letter of a word would say less: with a leading zero allowed in
//! an address, it is any digit, long after the zero.

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use surmise_sdk::{Algebra, DynAlgebra, Error, Guard, Letter, Result, Sfa, StateId, Word};

use super::alphabets::Reconciled;
use super::comparison::{Comparison, Difference, MAX_DIFFERENCES, MAX_PAIRS, Parting};
use super::reached::Reached;
use crate::machine::Readable;

pub(super) fn compare(
    Reconciled { algebra, automata, unshared }: Reconciled,
    listed: usize,
) -> Result<Comparison> {
    let mut classes = Classes::new(&algebra);
    let alphabets = automata.each_ref().map(|sfa| {
        sfa.states[sfa.initial.index()]
            .edges
            .iter()
            .fold(algebra.bottom(), |all, edge| algebra.or(&all, &edge.guard))
    });
    let shared = algebra.and(&alphabets[0], &alphabets[1]);
    let sides = automata.each_ref().map(|sfa| Side::new(sfa, &shared, &mut classes));
    let (words, complete) = search(&sides, &mut classes, listed);
    if words.is_empty() && !complete {
        return Err(Error::stopped(format!(
            "no difference showed in the first {MAX_PAIRS} pairs of states"
        )));
    }
    let difference = |Found { accepter, words, count, parting }: Found| Difference {
        word: algebra.word_to_json(&words[0]),
        count,
        words: words.iter().map(|word| algebra.word_to_json(word)).collect(),
        a: (accepter == 0).into(),
        b: (accepter == 1).into(),
        parting: parting.map(|(length, class)| Parting {
            after: algebra.word_to_json(&words[0][..length]),
            on: algebra.describe(&classes.known[class].guard),
        }),
    };
    let [only_in_a, only_in_b] = unshared.map(Vec::from_iter);
    Ok(Comparison {
        differences: words.into_iter().map(difference).collect(),
        only_in_a,
        only_in_b,
        complete,
        ..Comparison::default()
    })
}

/// A guard that holds some letter. Guards recur, so each is worked on once.
struct Class {
    guard: Guard,
    /// The most readable letter, and how readable it is.
    letter: Letter,
    rank: usize,
}

type ClassId = usize;

struct Classes<'a> {
    algebra: &'a DynAlgebra,
    readable: Readable<'a>,
    /// By the JSON form of the guard.
    known: IndexMap<String, Class>,
    meets: FxHashMap<(ClassId, ClassId), Option<ClassId>>,
}

impl<'a> Classes<'a> {
    fn new(algebra: &'a DynAlgebra) -> Self {
        Self {
            algebra,
            readable: Readable::new(algebra),
            known: IndexMap::new(),
            meets: FxHashMap::default(),
        }
    }

    /// `None` for an empty guard.
    fn intern(&mut self, guard: Guard) -> Option<ClassId> {
        let key = self.algebra.predicate_to_json(&guard).to_string();
        self.known.get_index_of(&key).or_else(|| {
            let (rank, letter) = self.readable.letter(&guard)?;
            Some(self.known.insert_full(key, Class { guard, letter, rank }).0)
        })
    }

    fn meet(&mut self, a: ClassId, b: ClassId) -> Option<ClassId> {
        if let Some(&known) = self.meets.get(&(a, b)) {
            return known;
        }
        let met = self.intern(self.algebra.and(&self.known[a].guard, &self.known[b].guard));
        self.meets.insert((a, b), met);
        met
    }
}

/// One acceptor over the shared letters.
struct Side {
    initial: StateId,
    /// For each state, with the most readable first.
    edges: Vec<Vec<(ClassId, StateId)>>,
    /// For each state, the length of the shortest word that it accepts.
    distances: Vec<Option<usize>>,
}

impl Side {
    fn new(sfa: &Sfa<Guard>, shared: &Guard, classes: &mut Classes) -> Self {
        let mut edges = vec![Vec::new(); sfa.states.len()];
        let mut sources = vec![Vec::new(); sfa.states.len()];
        for (from, state) in sfa.states.iter().enumerate() {
            for edge in &state.edges {
                if let Some(class) = classes.intern(classes.algebra.and(&edge.guard, shared)) {
                    edges[from].push((class, edge.to));
                    sources[edge.to.index()].push(from);
                }
            }
            edges[from].sort_by_key(|&(class, _)| classes.known[class].rank);
        }
        let mut distances: Vec<_> =
            sfa.states.iter().map(|state| state.accepting.then_some(0)).collect();
        let mut queue: VecDeque<_> = (0..distances.len())
            .filter(|&state| distances[state].is_some())
            .map(|state| (state, 0))
            .collect();
        while let Some((state, distance)) = queue.pop_front() {
            for &source in &sources[state] {
                if distances[source].is_none() {
                    distances[source] = Some(distance + 1);
                    queue.push_back((source, distance + 1));
                }
            }
        }
        Self { initial: sfa.initial, edges, distances }
    }

    fn distance(&self, state: StateId) -> Option<usize> {
        self.distances[state.index()]
    }

    /// The guards along a shortest way to acceptance.
    fn completion(&self, mut state: StateId) -> impl Iterator<Item = ClassId> {
        std::iter::from_fn(move || {
            let nearer = self.distance(state)?.checked_sub(1)?;
            let &(class, to) = self.edges[state.index()]
                .iter()
                .find(|&&(_, to)| self.distance(to) == Some(nearer))?;
            state = to;
            Some(class)
        })
    }
}

/// How two states stand to each other. The number is that of a side.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Agree,
    AcceptsAlone(usize),
    /// This side can accept after so many more letters, and the other never will.
    GoesOnAlone(usize, usize),
    BothDead,
}

fn standing(sides: &[Side; 2], states: [StateId; 2]) -> Standing {
    match (sides[0].distance(states[0]), sides[1].distance(states[1])) {
        (None, None) => Standing::BothDead,
        (Some(distance), None) => Standing::GoesOnAlone(0, distance),
        (None, Some(distance)) => Standing::GoesOnAlone(1, distance),
        (Some(0), Some(1..)) => Standing::AcceptsAlone(0),
        (Some(1..), Some(0)) => Standing::AcceptsAlone(1),
        _ => Standing::Agree,
    }
}

struct Found {
    accepter: usize,
    /// Some of the group's shortest words, and how many ways to the parting there are.
    words: Vec<Word>,
    count: u32,
    /// The number of letters before the two part, and the guard on which they do.
    parting: Option<(usize, ClassId)>,
}

#[derive(Default)]
struct Group {
    /// Of its shortest words.
    length: usize,
    /// For some of those, the pair before the parting and the accepter's next state.
    partings: Vec<(usize, StateId)>,
    count: u32,
}

/// The shortest words of each group, and whether the search was complete.
fn search(sides: &[Side; 2], classes: &mut Classes, listed: usize) -> (Vec<Found>, bool) {
    let initial = sides.each_ref().map(|side| side.initial);
    let mut reached = Reached::<_, u32>::new(initial, listed);
    let mut groups = IndexMap::<(usize, ClassId), Group>::new();
    let mut at = 0;
    while let Some(pair) =
        reached.pair(at).filter(|_| reached.len() < MAX_PAIRS && groups.len() < MAX_DIFFERENCES)
    {
        let mut steps = Vec::new();
        for &(ours, p) in &sides[0].edges[pair[0].index()] {
            steps.extend(
                sides[1].edges[pair[1].index()]
                    .iter()
                    .filter_map(|&(theirs, q)| Some((classes.meet(ours, theirs)?, [p, q]))),
            );
        }
        steps.sort_by_key(|&(class, _)| classes.known[class].rank);
        for (class, next) in steps {
            let now = standing(sides, next);
            if let Standing::Agree | Standing::AcceptsAlone(_) = now {
                reached.add(next, at, class as u32);
            }
            let (accepter, rest) = match now {
                Standing::AcceptsAlone(side) if now != standing(sides, pair) => (side, 0),
                Standing::GoesOnAlone(side, distance) => (side, distance),
                _ => continue,
            };
            let length = reached.depth(at) + 1 + rest;
            let group = groups.entry((accepter, class)).or_default();
            if group.partings.is_empty() || length < group.length {
                *group = Group { length, ..Group::default() };
            }
            if length == group.length {
                group
                    .partings
                    .extend((group.partings.len() < listed).then_some((at, next[accepter])));
                group.count = group.count.saturating_add(reached.ways(at));
            }
        }
        at += 1;
    }

    let mut found = Vec::new();
    if let Standing::AcceptsAlone(accepter) | Standing::GoesOnAlone(accepter, 0) =
        standing(sides, initial)
    {
        found.push(Found { accepter, words: vec![Word::new()], count: 1, parting: None });
    }
    for ((accepter, class), Group { partings, count, .. }) in groups {
        let word = |before: Vec<u32>, next| -> Word {
            let guards = before.into_iter().map(|class| class as ClassId).chain([class]);
            guards
                .chain(sides[accepter].completion(next))
                .map(|it| classes.known[it].letter)
                .collect()
        };
        let words = partings
            .iter()
            .flat_map(|&(from, next)| reached.paths(from).map(move |it| word(it, next)));
        let parting = Some((reached.depth(partings[0].0), class));
        found.push(Found { accepter, words: words.take(listed).collect(), count, parting });
    }
    found.sort_by_key(|found| found.words[0].len());
    (found, at == reached.len())
}
