//! A known machine of any kind, which a learner must learn or a tester must tell from a hypothesis.

use rand::RngExt;
use surmise_automata::symbolic_mealy::{Branch, Inputs};

use crate::testing::Simulator;
use crate::{
    Algebra, Alphabet, Automaton, DynAlgebra, Error, Guard, Labeller, Learner, Letter, Mealy,
    Output, Pick, Result, Rng, Sfa, SymbolicMealy, Task, Word,
};

const MOST_QUERIES: u64 = 500_000;
const MOST_ROUNDS: usize = 2000;

pub(super) enum Subject {
    Mealy(Mealy),
    Acceptor(Sfa<Guard>, DynAlgebra),
    Labeller(Labeller<Guard>, DynAlgebra),
    SymbolicMealy(SymbolicMealy<Guard>, Inputs<DynAlgebra>),
}

impl Subject {
    pub(super) fn task(&self) -> Task {
        let over = |algebra: &DynAlgebra| Task::new(Alphabet::Symbolic(algebra.clone()));
        match self {
            Self::Mealy(machine) => Task::new(Alphabet::Inputs(machine.input_count())),
            Self::Acceptor(_, algebra) => over(algebra),
            Self::Labeller(_, algebra) => Task { has_labels: true, ..over(algebra) },
            Self::SymbolicMealy(_, inputs) => Task {
                arguments: Some(inputs.clone()),
                ..Task::new(Alphabet::Inputs(inputs.algebras().len()))
            },
        }
    }

    pub(super) fn simulator(&self) -> Simulator {
        match self {
            Self::Mealy(machine) => Simulator::mealy(machine.clone()),
            Self::Acceptor(sfa, algebra) => Simulator::sfa(sfa.clone(), algebra.clone()),
            Self::Labeller(it, algebra) => Simulator::labeller(it.clone(), algebra.clone()),
            Self::SymbolicMealy(it, inputs) => {
                Simulator::symbolic_mealy(it.clone(), inputs.clone())
            }
        }
    }

    pub(super) fn automaton(&self) -> Automaton {
        match self {
            Self::Mealy(machine) => Automaton::Mealy(machine.clone()),
            Self::Acceptor(sfa, _) => Automaton::Acceptor(sfa.clone()),
            Self::Labeller(labeller, _) => Automaton::Labeller(labeller.clone()),
            Self::SymbolicMealy(machine, _) => Automaton::SymbolicMealy(machine.clone()),
        }
    }

    /// The conjecture over this one's letters, if it is of this kind, complete and deterministic.
    fn admit(&self, conjecture: Automaton) -> Result<Self> {
        let admitted = match (self, conjecture) {
            (Self::Mealy(own), Automaton::Mealy(it)) => match it.input_count() {
                count if count == own.input_count() => Ok(Self::Mealy(it)),
                count => Err(format!("there are {count} inputs, and not {}", own.input_count())),
            },
            (Self::Acceptor(_, algebra), Automaton::Acceptor(it)) => {
                it.check(algebra).map(|()| Self::Acceptor(it, algebra.clone()))
            }
            (Self::Labeller(_, algebra), Automaton::Labeller(it)) => {
                it.sfa().check(algebra).map(|()| Self::Labeller(it, algebra.clone()))
            }
            (Self::SymbolicMealy(_, inputs), Automaton::SymbolicMealy(it)) => it
                .check(inputs, |input| format!("input {input}"))
                .map(|()| Self::SymbolicMealy(it, inputs.clone())),
            (_, other) => {
                return Err(Error::failed(format!("it conjectured {}", other.kind().noun())));
            }
        };
        admitted.map_err(|cause| Error::failed(format!("in its conjecture, {cause}")))
    }

    /// `None` if the word has a letter that is not an input.
    pub(super) fn answer(&self, word: &[Letter]) -> Option<Vec<Output>> {
        match self {
            Self::Mealy(machine) => {
                word.iter().all(|it| it.index() < machine.input_count()).then(|| machine.run(word))
            }
            Self::Acceptor(sfa, algebra) => Some(vec![sfa.accepts(algebra, word).into()]),
            Self::Labeller(labeller, algebra) => Some(vec![labeller.label(algebra, word)]),
            Self::SymbolicMealy(machine, inputs) => Some(machine.run(inputs, word)),
        }
    }

    pub(super) fn shortest_difference(
        &self,
        other: &Self,
        pick: impl FnMut() -> Pick,
    ) -> Option<Word> {
        match (self, other) {
            (Self::Mealy(a), Self::Mealy(b)) => a.shortest_difference(b),
            (Self::Acceptor(a, algebra), Self::Acceptor(b, _)) => {
                a.shortest_difference(b, algebra, pick)
            }
            (Self::Labeller(a, algebra), Self::Labeller(b, _)) => {
                a.shortest_difference(b, algebra, pick)
            }
            (Self::SymbolicMealy(a, inputs), Self::SymbolicMealy(b, _)) => {
                a.shortest_difference(b, inputs, pick)
            }
            _ => unreachable!("the kit compares machines of one kind"),
        }
    }

    /// Checks that learners from `new` learn it exactly, from counterexamples with least, random and greatest
    /// letters.
    pub(super) fn check_learner(
        &self,
        new: &impl Fn(&Task) -> Result<Box<dyn Learner>>,
        rng: &mut Rng,
    ) -> Result<()> {
        let picks: [&mut dyn FnMut() -> Pick; 3] =
            [&mut || Pick::Least, &mut || Pick::Random(rng.random()), &mut || Pick::Greatest];
        picks.into_iter().try_for_each(|pick| {
            self.teach(new(&self.task())?.as_mut(), pick).map_err(|error| {
                Error::failed(format!("{error}, while learning this automaton:{}", self.spell()))
            })
        })
    }

    fn teach(&self, learner: &mut dyn Learner, pick: &mut dyn FnMut() -> Pick) -> Result<()> {
        let mut teacher = self.simulator().with_limit(MOST_QUERIES);
        let mut last: Option<Word> = None;
        for _ in 0..MOST_ROUNDS {
            let guess = self.admit(learner.conjecture_any(&mut teacher)?)?;
            if let Some(word) = last.filter(|word| guess.answer(word) != self.answer(word)) {
                let word = self.spell_word(&word);
                return Err(Error::failed(format!(
                    "it is still wrong on the counterexample {word}"
                )));
            }
            let Some(word) = guess.shortest_difference(self, &mut *pick) else { return Ok(()) };
            learner.refine(&word, &mut teacher)?;
            last = Some(word);
        }
        Err(Error::failed(format!("it had not finished after {MOST_ROUNDS} counterexamples")))
    }

    pub(super) fn spell_word(&self, word: &[Letter]) -> String {
        match self {
            Self::Mealy(_) => format!("{:?}", Vec::from_iter(word.iter().map(|letter| letter.0))),
            Self::Acceptor(_, algebra) | Self::Labeller(_, algebra) => {
                algebra.word_to_json(word).to_string()
            }
            Self::SymbolicMealy(_, inputs) => {
                let call = |&letter: &Letter| match inputs.split(letter) {
                    (input, _) if !inputs.varies(input) => input.to_string(),
                    (input, it) => {
                        format!("{input}({})", inputs.algebras()[input].letter_to_json(&it))
                    }
                };
                format!("[{}]", Vec::from_iter(word.iter().map(call)).join(", "))
            }
        }
    }

    /// Each state on a new line. Inputs, outputs and labels are numbers.
    pub(super) fn spell(&self) -> String {
        let guarded = |sfa: &Sfa<Guard>, algebra: &DynAlgebra, state: usize| {
            let edges = sfa.states[state].edges.iter();
            edges
                .map(|edge| format!("{} -> {}", algebra.describe(&edge.guard), edge.to.0))
                .collect()
        };
        let line = |state: usize| {
            let (mark, edges): (String, Vec<String>) = match self {
                Self::Mealy(machine) => {
                    let row = machine.row(crate::StateId::new(state)).iter().enumerate();
                    let edges =
                        row.map(|(input, it)| format!("{input} / {} -> {}", it.output.0, it.to.0));
                    (String::new(), edges.collect())
                }
                Self::Acceptor(sfa, algebra) => {
                    let mark = if sfa.states[state].accepting { " (accepting)" } else { "" };
                    (mark.into(), guarded(sfa, algebra, state))
                }
                Self::Labeller(it, algebra) => (
                    format!(" (label {})", it.labels()[state].0),
                    guarded(it.sfa(), algebra, state),
                ),
                Self::SymbolicMealy(machine, inputs) => {
                    let own = machine.branches().filter(|(from, ..)| from.index() == state);
                    let edges = own.map(|(_, input, it)| spell_branch(inputs, input, it));
                    (String::new(), edges.collect())
                }
            };
            format!("\n  state {state}{mark}: {}", edges.join("; "))
        };
        (0..self.automaton().state_count()).map(line).collect()
    }
}

fn spell_branch(inputs: &Inputs<DynAlgebra>, input: usize, branch: &Branch<Guard>) -> String {
    let guard = match inputs.varies(input) {
        true => format!("({})", inputs.algebras()[input].describe(&branch.guard)),
        false => String::new(),
    };
    format!("{input}{guard} / {} -> {}", branch.transition.output.0, branch.transition.to.0)
}
