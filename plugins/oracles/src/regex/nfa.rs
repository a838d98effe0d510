//! Thompson's construction, over characters rather than bytes.

use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};
use rustc_hash::FxHashMap;
use surmise_sdk::{Error, Result};

use super::{USE_A_PROGRAM, too_big};

/// The most parts that a pattern may have once its counted repetitions are written out.
const MOST_PARTS: usize = 200_000;

/// Sorted, disjoint, inclusive ranges.
pub(super) type CharSet = Vec<(char, char)>;

pub(super) enum Node {
    /// The end of the pattern with this index.
    Match(usize),
    /// Reads a member of the set with this index.
    Read {
        set: usize,
        next: usize,
    },
    Fork(Vec<usize>),
    /// Passes only before the first character.
    AtStart(usize),
    /// Passes only after the last character.
    AtEnd(usize),
}

pub(super) struct Nfa {
    pub(super) nodes: Vec<Node>,
    pub(super) start: usize,
    pub(super) sets: Vec<CharSet>,
}

impl Nfa {
    /// The union of the patterns. `blame` is given an error with the index of the pattern that met it.
    pub(super) fn new(patterns: &[Hir], blame: impl Fn(usize, Error) -> Error) -> Result<Self> {
        let nfa = Self { nodes: Vec::new(), start: 0, sets: Vec::new() };
        let mut compiler = Compiler { nfa, set_numbers: FxHashMap::default(), parts: 0 };
        let mut starts = Vec::new();
        for (index, hir) in patterns.iter().enumerate() {
            let end = compiler.add(Node::Match(index));
            starts.push(compiler.compile(hir, end).map_err(|error| blame(index, error))?);
        }
        let start = compiler.add(Node::Fork(starts));
        Ok(Self { start, ..compiler.nfa })
    }
}

struct Compiler {
    nfa: Nfa,
    set_numbers: FxHashMap<CharSet, usize>,
    parts: usize,
}

impl Compiler {
    /// Returns a node that matches `hir` and goes on to `next`. The parser has limited the depth.
    fn compile(&mut self, hir: &Hir, next: usize) -> Result<usize> {
        self.parts += 1;
        if self.parts.max(self.nfa.nodes.len()) > MOST_PARTS {
            return Err(too_big(format!(
                "written out in full, it has more than {MOST_PARTS} parts"
            )));
        }
        Ok(match hir.kind() {
            HirKind::Empty => next,
            HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0)
                .chars()
                .rfold(next, |next, letter| self.read(vec![(letter, letter)], next)),
            HirKind::Class(Class::Unicode(class)) => {
                self.read(class.iter().map(|range| (range.start(), range.end())).collect(), next)
            }
            // The parser allows only ASCII in a class of bytes.
            HirKind::Class(Class::Bytes(class)) => self.read(
                class.iter().map(|range| (range.start().into(), range.end().into())).collect(),
                next,
            ),
            HirKind::Look(Look::Start) => self.add(Node::AtStart(next)),
            HirKind::Look(Look::End) => self.add(Node::AtEnd(next)),
            HirKind::Look(_) => {
                return Err(Error::invalid("word boundaries and multi-line anchors are look-around, which is not supported").with_help(USE_A_PROGRAM));
            }
            HirKind::Capture(group) => self.compile(&group.sub, next)?,
            HirKind::Concat(parts) => {
                parts.iter().try_rfold(next, |next, part| self.compile(part, next))?
            }
            HirKind::Alternation(choices) => {
                let starts = choices
                    .iter()
                    .map(|choice| self.compile(choice, next))
                    .collect::<Result<_>>()?;
                self.add(Node::Fork(starts))
            }
            HirKind::Repetition(repetition) => self.repeat(repetition, next)?,
        })
    }

    fn repeat(
        &mut self,
        &Repetition { min, max, ref sub, .. }: &Repetition,
        next: usize,
    ) -> Result<usize> {
        let (rest, required) = match max {
            Some(max) => {
                let optional = |later, _| {
                    self.compile(sub, later).map(|once| self.add(Node::Fork(vec![once, next])))
                };
                ((min..max).try_fold(next, optional)?, min)
            }
            None => {
                let again = self.add(Node::Fork(Vec::new()));
                let once = self.compile(sub, again)?;
                self.nfa.nodes[again] = Node::Fork(vec![once, next]);
                if min == 0 { (again, 0) } else { (once, min - 1) }
            }
        };
        (0..required).try_fold(rest, |later, _| self.compile(sub, later))
    }

    fn read(&mut self, characters: CharSet, next: usize) -> usize {
        let set = *self.set_numbers.entry(characters).or_insert_with_key(|characters| {
            self.nfa.sets.push(characters.clone());
            self.nfa.sets.len() - 1
        });
        self.add(Node::Read { set, next })
    }

    fn add(&mut self, node: Node) -> usize {
        self.nfa.nodes.push(node);
        self.nfa.nodes.len() - 1
    }
}
