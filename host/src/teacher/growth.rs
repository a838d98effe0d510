//! Warns when a black box's outputs or states keep growing, and names what is to blame.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use surmise_sdk::{Exchange, Output};

use super::worker::Novelty;

/// The first warnings come at these sizes, which few protocols reach; each later one at four times the last.
const MANY_OUTPUTS: usize = 64;
const MANY_STATES: u64 = 128;
/// A source of this many outputs is worth naming as the cause of many states.
const SUSPECT_OUTPUTS: usize = 8;

pub(super) struct Growth {
    next_outputs: usize,
    next_states: u64,
    /// The outputs that each input gave first, by the rule that matched.
    sources: BTreeMap<String, Vec<String>>,
    /// How each output first came about.
    exchanges: FxHashMap<Output, Exchange>,
}

impl Growth {
    /// A white box is finite, so nothing is said of it.
    pub(super) fn new(white_box: bool) -> Self {
        let (next_outputs, next_states) =
            if white_box { (usize::MAX, u64::MAX) } else { (MANY_OUTPUTS, MANY_STATES) };
        Self {
            next_outputs,
            next_states,
            sources: BTreeMap::new(),
            exchanges: FxHashMap::default(),
        }
    }

    pub(super) fn exchange(&self, output: Output) -> Option<&Exchange> {
        self.exchanges.get(&output)
    }

    pub(super) fn note_output(&mut self, output: Output, input: &str, novelty: Novelty) {
        let rule = novelty.exchange.as_ref().and_then(|exchange| exchange.rule.as_ref());
        let rule = rule.map(|rule| format!(" ({rule})")).unwrap_or_default();
        let source = format!("the reply to {input:?}{rule}");
        self.sources.entry(source).or_default().push(novelty.name);
        self.exchanges.extend(novelty.exchange.map(|exchange| (output, exchange)));
        let outputs = output.index() + 1;
        if outputs >= self.next_outputs {
            self.next_outputs = outputs * 4;
            tracing::warn!(outputs, "outputs keep growing: {}", self.blame(1).unwrap_or_default());
        }
    }

    pub(super) fn note_states(&mut self, states: u64) {
        if states >= self.next_states {
            self.next_states = states * 4;
            let cause = self.blame(SUSPECT_OUTPUTS).unwrap_or_else(|| {
                "the system may count or queue without bound; `limits.states` ends the run".into()
            });
            tracing::warn!(states, "states keep growing: {cause}");
        }
    }

    fn blame(&self, least: usize) -> Option<String> {
        let (source, outputs) = self
            .sources
            .iter()
            .max_by_key(|(_, outputs)| outputs.len())
            .filter(|(_, outputs)| outputs.len() >= least)?;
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
