//! A Surmise miner: it takes the last output for the state. Replace it with your own algorithm.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::{Automaton, Context, Error, Kind, Mealy, Miner, Plugin, Query, Result};
use surmise_sdk::{StateId, Task};

/// Has a state for each output.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Options {}

struct LastOutput {
    inputs: usize,
}

impl LastOutput {
    fn new(_: Options, task: &Task, _: &Context) -> Result<Self> {
        Ok(Self { inputs: task.inputs()? })
    }
}

impl Miner for LastOutput {
    fn mine(&mut self, traces: &[Query<'_>]) -> Result<Automaton> {
        let unknown_row = |state| vec![Transition::unknown(state); self.inputs];
        let (mut states, mut table) = (HashMap::new(), unknown_row(StateId(0)));
        for trace in traces {
            let mut state = StateId(0);
            for (input, &output) in trace.word.iter().zip(trace.expected) {
                let new_state = StateId::new(states.len() + 1);
                let to = *states.entry(output).or_insert(new_state);
                if to == new_state {
                    table.extend(unknown_row(to));
                }
                // The latest trace wins. The host lists those that the machine contradicts.
                table[state.index() * self.inputs + input.index()] = Transition { to, output };
                state = to;
            }
        }
        Mealy::new(self.inputs, StateId(0), table).map(Automaton::Mealy).map_err(Error::failed)
    }
}

fn module() -> Plugin {
    Plugin::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
        .miner("PLUGIN_NAME", LastOutput::new)
        .supporting(&[Kind::Mealy])
}

surmise_sdk::export!(module);

#[test]
fn it_learns_a_counter() -> Result<()> {
    let task = Task::new(surmise_sdk::Alphabet::Inputs(2));
    let host = surmise_sdk::testing::TestHost::new([module()]);
    surmise_sdk::conformance::check_miner(&task, &mut *host.miner(&serde_json::Value::Null, &task)?)
}
