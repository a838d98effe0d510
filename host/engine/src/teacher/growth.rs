//! Warns when a black box's outputs or states keep growing, and names what is to blame.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use surmise_sdk::{Exchange, Mealy, Output};

use super::cycle;
use super::runner::Novelty;
use crate::machine::Symbols;

/// The first warnings come at these sizes, which few protocols reach; each later one at four times the last.
const MANY_OUTPUTS: usize = 64;
const MANY_STATES: u64 = 128;
/// Past the ten tries or so that systems count to on purpose.
const MANY_LAPS: usize = 12;
/// A cycle of this many laps is worth naming as the cause of many states. A stack of two values
/// has 128 states after seven.
const SUSPECT_LAPS: usize = 4;
/// A source of this many outputs is worth naming. Without one, many outputs just come of many inputs.
const SUSPECT_OUTPUTS: usize = 8;

pub(super) struct Growth {
    next_outputs: usize,
    next_states: u64,
    next_laps: usize,
    /// The size from which a hypothesis is searched for a cycle again.
    next_search: usize,
    /// The cycle that the latest search found, in words.
    cycle: Option<String>,
    /// The outputs that each input gave first, by the rule that matched.
    sources: BTreeMap<String, Vec<String>>,
    /// The source and name of each output that no learner has been told, and that may be a glitch.
    untold: FxHashMap<Output, (String, String)>,
    told: usize,
    /// How each output first came about.
    exchanges: FxHashMap<Output, Exchange>,
}

impl Growth {
    /// A white box is finite, so nothing is said of it. A limit on length ends every cycle.
    pub(super) fn new(white_box: bool, limits_length: bool) -> Self {
        let (next_outputs, next_states) =
            if white_box { (usize::MAX, u64::MAX) } else { (MANY_OUTPUTS, MANY_STATES) };
        Self {
            next_outputs,
            next_states,
            next_laps: MANY_LAPS,
            next_search: if white_box || limits_length { usize::MAX } else { 0 },
            cycle: None,
            sources: BTreeMap::new(),
            untold: FxHashMap::default(),
            told: 0,
            exchanges: FxHashMap::default(),
        }
    }

    pub(super) fn exchange(&self, output: Output) -> Option<&Exchange> {
        self.exchanges.get(&output)
    }

    pub(super) fn note_output(&mut self, output: Output, source: String, novelty: Novelty) {
        let rule = novelty.exchange.as_ref().and_then(|exchange| exchange.rule.as_ref());
        let rule = rule.map(|rule| format!(" ({rule})")).unwrap_or_default();
        self.untold.insert(output, (source + &rule, novelty.name));
        self.exchanges.extend(novelty.exchange.map(|exchange| (output, exchange)));
    }

    /// Counts the new outputs in an answer that is believed.
    pub(super) fn note_answer(&mut self, answer: &[Output]) {
        for output in answer {
            if self.untold.is_empty() {
                return;
            }
            let Some((source, name)) = self.untold.remove(output) else { continue };
            self.sources.entry(source).or_default().push(name);
            self.told += 1;
            if self.told >= self.next_outputs
                && let Some(cause) = self.blame()
            {
                self.next_outputs = self.told * 4;
                tracing::warn!(outputs = self.told, "outputs keep growing: {cause}");
            }
        }
    }

    pub(super) fn note_states(&mut self, states: u64) {
        if states >= self.next_states {
            self.next_states = states * 4;
            self.warn_of_states(states);
        }
    }

    pub(super) fn note_hypothesis(&mut self, machine: &Mealy, symbols: &Symbols) {
        let states = machine.state_count();
        if states < self.next_search {
            return;
        }
        self.next_search = states + states / 8;
        let Some(cycle) = cycle::deepest(machine).filter(|it| it.laps >= SUSPECT_LAPS) else {
            return self.cycle = None;
        };
        self.cycle = Some(format!(
            "each repeat of {} has led to a new state, {} times in a row",
            symbols.word_to_json(&cycle.inputs),
            cycle.laps
        ));
        if cycle.laps >= self.next_laps {
            self.next_laps = cycle.laps * 4;
            self.warn_of_states(states as u64);
        }
    }

    fn warn_of_states(&self, states: u64) {
        let cause = self.blame().unwrap_or_else(|| {
            let cycle = self.cycle.as_ref().map(|cycle| format!("{cycle}, so "));
            format!(
                "{}the system may count or queue without bound; `limits.word_length` bounds the model, and `limits.states` ends the run",
                cycle.unwrap_or_default()
            )
        });
        tracing::warn!(states, "states keep growing: {cause}");
    }

    fn blame(&self) -> Option<String> {
        let (source, outputs) = self
            .sources
            .iter()
            .max_by_key(|(_, outputs)| outputs.len())
            .filter(|(_, outputs)| outputs.len() >= SUSPECT_OUTPUTS)?;
        let latest: Vec<String> = outputs
            .iter()
            .rev()
            .take(3)
            .map(|output| format!("{:?}", output.chars().take(60).collect::<String>()))
            .collect();
        Some(format!(
            "{source} has given {} outputs, such as {}; keep counters, ids and contents out of outputs",
            outputs.len(),
            latest.join(", ")
        ))
    }
}
