//! A small system that can misbehave, as an oracle and as a runner, for the tests of each layer.

use std::sync::{Arc, Mutex};

use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::{
    Description, Letter, Mealy, Oracle, Output, Query, Result, Session, StateId, Word,
};

use super::counts::Cost;
use super::growth::Growth;
use super::runner::{Arrival, Order, Place, Run, Runner};
use super::system::System;
use crate::machine::Symbols;

/// Input 0 counts modulo three and shows the count; input 1 keeps it.
pub(super) fn machine() -> Mealy {
    let row = |count: u32| {
        [(count + 1) % 3, count].map(|to| Transition { to: StateId(to), output: Output(to) })
    };
    Mealy::new(2, StateId(0), (0..3).flat_map(row).collect()).unwrap()
}

pub(super) fn symbols() -> Symbols {
    let mut symbols = Symbols::mealy(vec!["up".into(), "show".into()], <_>::default()).unwrap();
    for name in ["0", "1", "2"] {
        symbols.intern(name);
    }
    symbols
}

pub(super) fn word(letters: &[u32]) -> Word {
    letters.iter().map(|&letter| Letter(letter)).collect()
}

pub(super) fn order(query: Query<'_>) -> Order<'_> {
    Order { query, worker: None, continues: None }
}

pub(super) fn honest(_: u64, output: String) -> Result<String> {
    Ok(output)
}

pub(super) fn glitch_at(step: u64) -> impl FnMut(u64, String) -> Result<String> {
    move |now, output| Ok(if now == step { "noise".into() } else { output })
}

/// What the system has seen, and how it misbehaves: from its step count and true output to its reply.
struct Ledger {
    cost: Cost,
    reply: Box<dyn FnMut(u64, String) -> Result<String> + Send>,
}

#[derive(Clone)]
pub(super) struct Fake {
    state: StateId,
    ledger: Arc<Mutex<Ledger>>,
}

impl Fake {
    pub(super) fn new(reply: impl FnMut(u64, String) -> Result<String> + Send + 'static) -> Self {
        let ledger = Ledger { cost: Cost::default(), reply: Box::new(reply) };
        Self { state: StateId(0), ledger: Arc::new(Mutex::new(ledger)) }
    }

    pub(super) fn cost(&self) -> Cost {
        self.ledger.lock().unwrap().cost
    }
}

impl Oracle for Fake {
    fn describe(&self) -> Description {
        Description::mealy(["up", "show"], 0)
    }

    fn open(&self, _: usize) -> Result<Box<dyn Session>> {
        Ok(Box::new(self.clone()))
    }
}

impl Session for Fake {
    fn reset(&mut self) -> Result<()> {
        self.ledger.lock().unwrap().cost.queries += 1;
        self.state = StateId(0);
        Ok(())
    }

    fn step(&mut self, input: &str) -> Result<String> {
        self.state = machine().step(self.state, Letter((input == "show").into())).to;
        let ledger = &mut *self.ledger.lock().unwrap();
        ledger.cost.symbols += 1;
        (ledger.reply)(ledger.cost.symbols, self.state.0.to_string())
    }
}

/// Stands in for the layers below the one under test. It runs each word whole, in turn.
#[derive(Clone)]
pub(super) struct Scripted(pub Fake);

impl Scripted {
    pub(super) fn new(reply: impl FnMut(u64, String) -> Result<String> + Send + 'static) -> Self {
        Self(Fake::new(reply))
    }
}

impl Runner for Scripted {
    fn run(
        &mut self,
        orders: &[Order<'_>],
        symbols: &Symbols,
        arrived: Arrival<'_>,
    ) -> Result<Vec<Run>> {
        let run = |order: &Order<'_>| {
            let outputs = order.head_start().unwrap_or_default().to_vec();
            let mut run =
                Run { kept: outputs.len(), repeated: outputs.len(), outputs, ..Run::default() };
            self.0.reset()?;
            self.0.state = run.outputs.last().map_or(StateId(0), |_| {
                machine().walk(StateId(0), &order.query.word[..run.kept]).last().unwrap().to
            });
            for &input in &order.query.word[run.kept..] {
                run.push(&symbols.send(input, &mut self.0)?, symbols);
                if symbols.answers.first_difference(&order.query, &run.outputs).is_some() {
                    break;
                }
            }
            arrived(order, &run).map(|()| run)
        };
        orders.iter().map(run).collect()
    }
}

pub(super) fn system(runner: impl Runner + 'static, workers: usize) -> System {
    System {
        runner: Box::new(runner),
        places: (0..workers).map(|_| Place::default()).collect(),
        symbols: symbols(),
        counts: Arc::default(),
        control: Arc::default(),
        query_limit: None,
        growth: Growth::new(true, false),
    }
}
