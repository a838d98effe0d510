//! A finished machine over listed letters, whose outputs the log has voted on.

use rustc_hash::FxHashMap;
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::{Error, Letter, Mealy, Output, Result, StateId};

use crate::red_blue::Candidate;
use crate::sample::Log;

/// Its initial state is the first. Each row ends with the state's label.
pub(crate) struct Machine {
    width: usize,
    targets: Vec<Option<StateId>>,
    outputs: Vec<Output>,
    /// What it costs to describe it and the answers that it outvotes, in nats.
    pub size: f64,
    /// How many answers it outvotes, and how many different ones those are.
    pub outvoted: (u32, u32),
}

impl Machine {
    /// Merging counts only majorities. This finds the commonest output where there is none, and the first of a tie.
    pub(crate) fn new(Candidate { targets, size, .. }: Candidate, log: Log<'_>) -> Self {
        let (width, mut votes) = (log.letters + 1, FxHashMap::default());
        let mut leaders = vec![(0, Output::UNKNOWN); targets.len()];
        for trace in log.traces {
            let mut state = StateId(0);
            for (input, output) in log.steps(trace) {
                let cell = state.index() * width + input.index();
                let leader = &mut leaders[cell];
                if leader.1 == output {
                    leader.0 += 1;
                } else {
                    let own: &mut u32 = votes.entry((cell, output)).or_default();
                    *own += 1;
                    if *own > leader.0 {
                        let former = std::mem::replace(leader, (*own, output));
                        votes.insert((cell, former.1), former.0);
                    }
                }
                state = targets[cell].unwrap_or(state);
            }
        }
        let lost = votes
            .into_iter()
            .filter(|&((cell, output), count)| count > 0 && output != leaders[cell].1);
        let outvoted = lost.fold((0, 0), |sum, (_, count)| (sum.0 + count, sum.1 + 1));
        Self {
            width,
            targets,
            outputs: leaders.into_iter().map(|it| it.1).collect(),
            size,
            outvoted,
        }
    }

    pub(crate) fn states(&self) -> impl Iterator<Item = StateId> + use<> {
        (0..self.targets.len() / self.width).map(StateId::new)
    }

    pub(crate) fn target(&self, state: StateId, letter: Letter) -> Option<StateId> {
        self.targets[state.index() * self.width + letter.index()]
    }

    pub(crate) fn label(&self, state: StateId) -> Output {
        self.outputs[(state.index() + 1) * self.width - 1]
    }

    pub(crate) fn to_mealy(&self) -> Result<Mealy> {
        let step = |state: StateId, input: usize| match self.target(state, Letter::new(input)) {
            Some(to) => Transition { to, output: self.outputs[state.index() * self.width + input] },
            None => Transition::unknown(state),
        };
        let inputs = self.width - 1;
        let table =
            self.states().flat_map(|state| (0..inputs).map(move |input| step(state, input)));
        Mealy::new(inputs, StateId(0), table.collect()).map_err(Error::failed)
    }
}
