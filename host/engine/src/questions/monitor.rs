//! A past-time formula as a deterministic automaton, built as far as it is walked (after Havelund and Roşu,
//! "Synthesizing Monitors for Safety Properties", TACAS 2002).
//!
//! Invariant: a state holds all of the past that the formula can still see.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use surmise_sdk::stl::{Formula, Term, Window};
use surmise_sdk::{Error, Result};
use surmise_text::grouped;

use super::search::too_large;

const MAX_STATES: usize = 100_000;
/// The most gates that are evaluated in all. It bounds the states' memory too.
const MAX_WORK: usize = 100_000_000;
/// A delay remembers each of its steps.
const MAX_DELAY: usize = 1024;

/// A gate's position. Each gate comes after those that it reads.
type Wire = usize;

enum Gate {
    Constant(bool),
    Atom(usize),
    Not(Wire),
    All(Vec<Wire>),
    /// What the wire was this many steps ago, and false before the start. Its register is those steps' bits.
    Delay(Wire, u32),
    /// `holds since[0,reach] began`. Its register is for how many more steps that can be true: all ones for ever.
    Since {
        holds: Wire,
        began: Wire,
        reach: u64,
    },
}

pub(super) struct Monitor {
    gates: Vec<Gate>,
    /// The registers of the gates that have one.
    states: IndexSet<Box<[u64]>, FxBuildHasher>,
    work: usize,
}

impl Monitor {
    pub(super) fn new(formula: &Formula) -> Result<Self> {
        let mut monitor = Self { gates: Vec::new(), states: IndexSet::default(), work: 0 };
        monitor.compile(formula)?;
        let has_register = |gate: &&Gate| matches!(gate, Gate::Delay(..) | Gate::Since { .. });
        monitor.states.insert(vec![0; monitor.gates.iter().filter(has_register).count()].into());
        Ok(monitor)
    }

    /// The next state, and whether the formula holds at a step where these atoms do.
    pub(super) fn step(&mut self, state: u32, atom: impl Fn(usize) -> bool) -> Result<(u32, bool)> {
        let mut next = self.states[state as usize].clone();
        let (mut registers, mut wires) =
            (next.iter_mut(), Vec::<bool>::with_capacity(self.gates.len()));
        let mut register = || registers.next().expect("each such gate has a register");
        for gate in &self.gates {
            wires.push(match *gate {
                Gate::Constant(value) => value,
                Gate::Atom(position) => atom(position),
                Gate::Not(wire) => !wires[wire],
                Gate::All(ref parts) => parts.iter().all(|&wire| wires[wire]),
                Gate::Delay(wire, steps) => {
                    let bits = register();
                    let oldest = *bits & 1 == 1;
                    *bits = *bits >> 1 | u64::from(wires[wire]) << (steps - 1);
                    oldest
                }
                Gate::Since { holds, began, reach } => {
                    let left = register();
                    let goes_on = wires[holds] && *left > 0;
                    *left = match (wires[began], goes_on) {
                        (true, _) => reach,
                        (false, true) => *left - u64::from(*left != u64::MAX),
                        (false, false) => 0,
                    };
                    wires[began] || goes_on
                }
            });
        }
        self.work += self.gates.len();
        let next = self.states.insert_full(next).0;
        if self.states.len() > MAX_STATES {
            return Err(too_large(&format!("{} states", grouped(MAX_STATES as u64))));
        } else if self.work > MAX_WORK {
            return Err(too_large(&format!("{} operations", grouped(MAX_WORK as u64))));
        }
        Ok((next as u32, wires.last() == Some(&true)))
    }

    /// The formula's wire is the last that this adds.
    fn compile(&mut self, formula: &Formula) -> Result<Wire> {
        Ok(match formula {
            Formula::Constant(value) => self.add(Gate::Constant(*value)),
            Formula::Compare(Term::Signal(position), ..) => self.add(Gate::Atom(*position)),
            Formula::Not(inner) => self.negation(inner)?,
            Formula::And(parts) => {
                let parts = parts.iter().map(|part| self.compile(part)).collect::<Result<_>>()?;
                self.add(Gate::All(parts))
            }
            Formula::Or(parts) => {
                let parts = parts.iter().map(|part| self.negation(part)).collect::<Result<_>>()?;
                self.not_all(parts)
            }
            Formula::Implies(premise, conclusion) => {
                let parts = vec![self.compile(premise)?, self.negation(conclusion)?];
                self.not_all(parts)
            }
            Formula::StrongPrevious(inner) => {
                let inner = self.compile(inner)?;
                self.delay(inner, 1)?
            }
            Formula::Previous(inner) => {
                let inner = self.compile(inner)?;
                self.previous(inner)?
            }
            Formula::Rise(inner) | Formula::Fall(inner) => {
                let holds = self.compile(inner)?;
                let fails = self.add(Gate::Not(holds));
                let is_rise = matches!(formula, Formula::Rise(_));
                let (now, before) = if is_rise { (holds, fails) } else { (fails, holds) };
                let before = self.previous(before)?;
                self.add(Gate::All(vec![now, before]))
            }
            Formula::Xor(left, right) => self.xor(left, right)?,
            Formula::Iff(left, right) => {
                let differs = self.xor(left, right)?;
                self.add(Gate::Not(differs))
            }
            Formula::Once(window, inner) => {
                let inner = self.compile(inner)?;
                self.once(inner, *window)?
            }
            Formula::Historically(window, inner) => {
                let inner = self.compile(inner)?;
                self.historically(inner, *window)?
            }
            // `l since[a,b] r` is `l since[0,b−a] r` as it was `a` steps ago, and `l` from then on.
            Formula::Since(left, window, right) => {
                let (holds, began) = (self.compile(left)?, self.compile(right)?);
                let then = self.since(holds, began, *window)?;
                let Some(end) = window.start.checked_sub(1) else { return Ok(then) };
                let ever_since = self.historically(holds, Window { start: 0, end })?;
                self.add(Gate::All(vec![then, ever_since]))
            }
            _ => {
                return Err(Error::invalid("`eventually`, `until`, `unless`, `next` and an inner `always` look ahead, and a step is judged by its past")
                    .with_help("say it backwards, with `once`, `historically`, `since`, `prev` or `s_prev`"));
            }
        })
    }

    fn add(&mut self, gate: Gate) -> Wire {
        self.gates.push(gate);
        self.gates.len() - 1
    }

    fn negation(&mut self, formula: &Formula) -> Result<Wire> {
        self.compile(formula).map(|wire| self.add(Gate::Not(wire)))
    }

    fn not_all(&mut self, parts: Vec<Wire>) -> Wire {
        let all = self.add(Gate::All(parts));
        self.add(Gate::Not(all))
    }

    fn xor(&mut self, left: &Formula, right: &Formula) -> Result<Wire> {
        let both = [self.compile(left)?, self.compile(right)?];
        let neither = both.map(|wire| self.add(Gate::Not(wire)));
        let parts = vec![self.not_all(both.into()), self.not_all(neither.into())];
        Ok(self.add(Gate::All(parts)))
    }

    fn previous(&mut self, wire: Wire) -> Result<Wire> {
        let failed = self.add(Gate::Not(wire));
        self.delay(failed, 1).map(|failed| self.add(Gate::Not(failed)))
    }

    fn once(&mut self, wire: Wire, window: Window) -> Result<Wire> {
        let always = self.add(Gate::Constant(true));
        self.since(always, wire, window)
    }

    fn historically(&mut self, wire: Wire, window: Window) -> Result<Wire> {
        let failed = self.add(Gate::Not(wire));
        self.once(failed, window).map(|failed| self.add(Gate::Not(failed)))
    }

    /// The delay comes last, where it sees long runs of one value and so has few states.
    fn since(&mut self, holds: Wire, began: Wire, Window { start, end }: Window) -> Result<Wire> {
        let reach = if end == usize::MAX { u64::MAX } else { (end - start) as u64 };
        let wire = self.add(Gate::Since { holds, began, reach });
        self.delay(wire, start)
    }

    fn delay(&mut self, mut wire: Wire, mut steps: usize) -> Result<Wire> {
        if steps > MAX_DELAY {
            return Err(too_large(&format!("a window that starts {MAX_DELAY} steps back")));
        }
        while steps > 0 {
            let held = u64::BITS.min(steps as u32);
            wire = self.add(Gate::Delay(wire, held));
            steps -= held as usize;
        }
        Ok(wire)
    }
}
