//! Sends a log through a machine, and counts. The host makes a miner's machine honest with these counts, and
//! takes none of its figures on trust.

use rustc_hash::FxHashMap;
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::automata::sfa::{Edge, State};
use surmise_sdk::{
    Algebra, Automaton, Error, Labeller, Letter, Mealy, Output, Query, Result, StateId,
};

use crate::machine::{Labelled, Symbols, View};

/// Where a machine gives an answer: in a state, on an input or at a word's end.
pub(super) type Site = (StateId, Option<Letter>);

/// An answer of the log's that the machine does not give.
pub(super) struct Miss {
    pub trace: usize,
    /// Its position in the trace's answer.
    pub at: usize,
    pub site: Site,
    pub logged: Output,
    pub expected: Output,
}

pub(super) struct Census {
    /// For each state, how often each of its inputs or edges was taken.
    pub taken: Vec<Vec<u64>>,
    /// For each state, how many words ended there.
    pub ended: Vec<u64>,
    /// In the log's order. A trace has none after an unknown step.
    pub misses: Vec<Miss>,
}

impl Census {
    pub(super) fn new(machine: &Labelled, traces: &[Query<'_>]) -> Self {
        let (mut ended, mut misses) = (vec![0; machine.state_count()], Vec::new());
        let mut answer = |trace, at, site, logged, expected| {
            misses.extend((logged != expected).then_some(Miss {
                trace,
                at,
                site,
                logged,
                expected,
            }));
        };
        let taken = match machine.view() {
            View::Mealy(mealy) => {
                let mut taken = vec![vec![0; mealy.input_count()]; mealy.state_count()];
                for (trace, query) in traces.iter().enumerate() {
                    let mut state = mealy.initial();
                    for (at, (&input, &logged)) in query.word.iter().zip(query.expected).enumerate()
                    {
                        let step = mealy.step(state, input);
                        answer(trace, at, (state, Some(input)), logged, step.output);
                        if !step.is_known() {
                            break;
                        }
                        taken[state.index()][input.index()] += 1;
                        state = step.to;
                    }
                }
                taken
            }
            _ => {
                let (labeller, algebra) = machine.as_labeller().expect("no log has arguments");
                let (states, mut edges) = (&labeller.sfa().states, FxHashMap::default());
                let mut taken =
                    Vec::from_iter(states.iter().map(|state| vec![0; state.edges.len()]));
                for (trace, query) in traces.iter().enumerate() {
                    let mut state = labeller.sfa().initial;
                    for letter in query.word {
                        let own = &states[state.index()].edges;
                        let edge = *edges.entry((state, *letter)).or_insert_with(|| {
                            own.iter()
                                .position(|it| algebra.contains(&it.guard, letter))
                                .unwrap_or(0)
                        });
                        taken[state.index()][edge] += 1;
                        state = own[edge].to;
                    }
                    ended[state.index()] += 1;
                    answer(
                        trace,
                        0,
                        (state, None),
                        query.expected[0],
                        labeller.labels()[state.index()],
                    );
                }
                taken
            }
        };
        Self { taken, ended, misses }
    }

    /// How many answers the log has there.
    pub(super) fn answers_at(&self, (state, input): Site) -> u64 {
        match input {
            Some(input) => self.taken[state.index()][input.index()],
            None => self.ended[state.index()],
        }
    }
}

/// Checks what a miner returned, and makes all that its log did not show unknown.
pub(super) fn grounded(
    mined: Automaton,
    traces: &[Query<'_>],
    symbols: &Symbols,
) -> Result<Labelled> {
    let is_given = |it: Output| it == Output::UNKNOWN || it.index() < symbols.outputs().len();
    let census = |mined| Census::new(&Labelled::vouched(mined, symbols), traces);
    let grounded = match (&mined, symbols.algebra()) {
        (Automaton::Mealy(mealy), None)
            if mealy.input_count() == symbols.inputs().len()
                && mealy.table().iter().all(|it| is_given(it.output)) =>
        {
            let taken = census(mined.clone()).taken;
            let step = |state: StateId, input: Letter| match taken[state.index()][input.index()] {
                0 => Transition::unknown(state),
                _ => mealy.step(state, input),
            };
            let table =
                mealy.states().flat_map(|state| mealy.inputs().map(move |it| step(state, it)));
            Mealy::new(mealy.input_count(), mealy.initial(), table.collect()).map(Automaton::Mealy)
        }
        (Automaton::Labeller(labeller), Some(algebra))
            if labeller.labels().iter().copied().all(is_given) =>
        {
            labeller.sfa().check(algebra).map_err(Error::failed)?;
            let Census { taken, ended, .. } = census(mined.clone());
            let (mut sfa, void) = (labeller.sfa().clone(), StateId::new(ended.len()));
            for (state, taken) in sfa.states.iter_mut().zip(taken) {
                let edges = state.edges.drain(..).zip(taken);
                let edges = edges
                    .map(|(edge, count)| if count > 0 { edge } else { Edge { to: void, ..edge } });
                *state = State::merged(algebra, false, Vec::from_iter(edges));
            }
            sfa.states.push(State {
                accepting: false,
                edges: vec![Edge { guard: algebra.top(), to: void }],
            });
            let label =
                |(&label, ended): (&Output, u64)| if ended > 0 { label } else { Output::UNKNOWN };
            let labels = labeller.labels().iter().zip(ended).map(label).chain([Output::UNKNOWN]);
            Labeller::new(sfa, labels.collect()).map(Automaton::Labeller)
        }
        _ => {
            Err("its automaton is of the wrong kind for the log, or has outputs that the log lacks"
                .into())
        }
    };
    Ok(Labelled::vouched(grounded.map_err(Error::failed)?, symbols))
}
