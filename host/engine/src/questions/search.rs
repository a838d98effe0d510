//! A breadth-first search of a machine run side by side with a watcher.

use surmise_sdk::{Error, Letter, Mealy, Output, Result, StateId, Word};
use surmise_text::grouped;

/// Each takes 16 bytes.
const MAX_PAIRS: usize = 10_000_000;
/// About a second's work.
const MAX_STEPS: u64 = 200_000_000;

/// A deterministic automaton over steps, whose states are numbered densely from 0, the initial one.
pub(super) trait Watcher {
    fn step(&mut self, state: u32, input: Letter, output: Output) -> Result<Move>;
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Move {
    /// This step is the one that is looked for.
    Hit,
    To(u32),
    /// No word that starts so is of interest.
    Nowhere,
}

struct Pair {
    machine: StateId,
    watcher: u32,
    parent: u32,
    input: Letter,
}

/// A shortest word of at most `longest` of these inputs whose last step is a hit. It takes no unknown transition.
pub(super) fn shortest(
    machine: &Mealy,
    inputs: &[Letter],
    watcher: &mut impl Watcher,
    longest: usize,
) -> Result<Option<Word>> {
    let start = Pair { machine: machine.initial(), watcher: 0, parent: 0, input: Letter::new(0) };
    let (mut seen, mut pairs) = (Seen::new(machine), vec![start]);
    seen.insert(machine.initial(), 0);
    let mut level = 0..1;
    for _length in 0..longest {
        for at in level.clone() {
            let (row, watching) = (machine.row(pairs[at].machine), pairs[at].watcher);
            for &input in inputs {
                let step = row[input.index()];
                if !step.is_known() {
                    continue;
                }
                match watcher.step(watching, input, step.output)? {
                    Move::Hit => return Ok(Some(path(&pairs, at, input))),
                    Move::To(watcher) if seen.insert(step.to, watcher) => {
                        pairs.push(Pair { machine: step.to, watcher, parent: at as u32, input });
                    }
                    Move::To(_) | Move::Nowhere => {}
                }
            }
            // The model's own size is never the formula's fault.
            let steps = at.saturating_sub(4 * machine.state_count()) as u64 * inputs.len() as u64;
            if pairs.len() > MAX_PAIRS.max(4 * machine.state_count()) {
                return Err(too_large(&format!(
                    "{} pairs of its states and the model's",
                    grouped(MAX_PAIRS as u64)
                )));
            } else if steps > MAX_STEPS {
                return Err(too_large(&format!("{} steps beside the model", grouped(MAX_STEPS))));
            }
        }
        level = level.end..pairs.len();
        if level.is_empty() {
            break;
        }
    }
    Ok(None)
}

pub(super) fn too_large(limit: &str) -> Error {
    Error::invalid(format!("the formula's monitor is too large: the limit is {limit}"))
        .with_help("narrow its windows, start them at 0, or split it into several properties")
}

fn path(pairs: &[Pair], mut at: usize, last: Letter) -> Word {
    let mut word = vec![last];
    while at != 0 {
        word.push(pairs[at].input);
        at = pairs[at].parent as usize;
    }
    word.reverse();
    word
}

/// For each of the watcher's states, a bit for each of the machine's. Most watchers have a few states.
struct Seen {
    dense: Vec<u64>,
    stride: usize,
    sparse: rustc_hash::FxHashSet<(StateId, u32)>,
}

impl Seen {
    const MOST_DENSE_WORDS: usize = 1 << 23;

    fn new(machine: &Mealy) -> Self {
        let stride = machine.state_count().div_ceil(64);
        Self { dense: Vec::new(), stride, sparse: Default::default() }
    }

    fn insert(&mut self, machine: StateId, watcher: u32) -> bool {
        let (at, bit) =
            (watcher as usize * self.stride + machine.index() / 64, 1 << (machine.index() % 64));
        if at >= Self::MOST_DENSE_WORDS {
            return self.sparse.insert((machine, watcher));
        } else if at >= self.dense.len() {
            self.dense.resize(at + 1, 0);
        }
        let is_new = self.dense[at] & bit == 0;
        self.dense[at] |= bit;
        is_new
    }
}
