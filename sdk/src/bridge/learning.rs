//! Learners, testers, tasks and hypotheses across the ABI.

use abi_stable::std_types::{ROption, RSlice, RString, RVec};
use bytemuck::{cast_slice, cast_vec};
use serde::{Deserialize, Serialize};
use surmise_automata::sfa::{Edge, State};
use surmise_automata::symbolic_mealy::Inputs;
use surmise_automata::{Letter, Mealy, Sfa, StateId, Word};
use surmise_plugin_api::algebra::SharedAlgebra;
use surmise_plugin_api::learning as abi;
use surmise_plugin_api::{Json, Outcome};

use super::graph::{Wire, import_graph};
use super::panics::Guarded;
use super::teacher::{Borrowed, lend};
use super::{from_appended, from_json, from_outcome, or_raise, to_json};
use crate::{
    Alphabet, Automaton, DynAlgebra, Error, Examples, Guard, Hypothesis, Kind, Learner, Result,
    Task, Teacher, Tester, Verdict,
};

pub(super) fn export_mealy(machine: Mealy) -> abi::Automaton {
    abi::Automaton::Mealy(abi::Mealy {
        inputs: machine.input_count(),
        initial: machine.initial().0,
        table: cast_vec(machine.into_table()).into(),
    })
}

pub(super) fn export_sfa(sfa: &Sfa<Guard>) -> abi::Automaton {
    let edge = |edge: &Edge<Guard>| abi::SfaEdge { guard: edge.guard.0.clone(), to: edge.to.0 };
    let state = |state: &State<Guard>| abi::SfaState {
        accepting: state.accepting,
        edges: state.edges.iter().map(edge).collect(),
    };
    abi::Automaton::Sfa { initial: sfa.initial.0, states: sfa.states.iter().map(state).collect() }
}

pub(super) fn export_hypothesis(hypothesis: Hypothesis) -> abi::Automaton {
    match hypothesis {
        Hypothesis::Mealy(machine) => export_mealy(machine),
        Hypothesis::Sfa(sfa) => export_sfa(&sfa),
    }
}

pub(super) fn import_hypothesis(automaton: abi::Automaton) -> Result<Hypothesis> {
    match automaton {
        abi::Automaton::Mealy(abi::Mealy { inputs, initial, table }) => {
            Mealy::new(inputs, StateId(initial), cast_vec(table.into_vec()))
                .map(Hypothesis::Mealy)
                .map_err(Error::failed)
        }
        abi::Automaton::Sfa { initial, states } => {
            let edge = |edge: abi::SfaEdge| Edge { guard: Guard(edge.guard), to: StateId(edge.to) };
            let state = |state: abi::SfaState| State {
                accepting: state.accepting,
                edges: state.edges.into_iter().map(edge).collect(),
            };
            Ok(Hypothesis::Sfa(Sfa {
                initial: StateId(initial),
                states: states.into_iter().map(state).collect(),
            }))
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct TaskDetails {
    inputs: usize,
    examples: Examples,
    known_states: Option<usize>,
    word_length: Option<usize>,
    has_labels: bool,
}

pub(super) fn export_task(task: &Task) -> Result<abi::Task> {
    let (inputs, algebra) = match &task.alphabet {
        Alphabet::Inputs(count) => (*count, None),
        Alphabet::Symbolic(algebra) => (0, Some(algebra.0.clone())),
    };
    let details = to_json(&TaskDetails {
        inputs,
        examples: task.examples.clone(),
        known_states: task.known_states,
        word_length: task.word_length,
        has_labels: task.has_labels,
    })?;
    Ok(abi::Task {
        algebra: algebra.into(),
        priors: task.priors.iter().cloned().map(export_mealy).collect(),
        details,
    })
}

pub(super) fn export_inputs(inputs: &Inputs<DynAlgebra>) -> RVec<SharedAlgebra> {
    inputs.algebras().iter().map(|algebra| algebra.0.clone()).collect()
}

/// `arguments` is empty unless the inputs have some.
pub(super) fn import_task(task: abi::Task, arguments: RVec<SharedAlgebra>) -> Result<Task> {
    let TaskDetails { inputs, examples, known_states, word_length, has_labels } =
        from_json(&task.details)?;
    let alphabet = task
        .algebra
        .into_option()
        .map_or(Alphabet::Inputs(inputs), |algebra| Alphabet::Symbolic(DynAlgebra(algebra)));
    let mut priors = Vec::new();
    for prior in task.priors {
        if let Hypothesis::Mealy(machine) = import_hypothesis(prior)? {
            priors.push(machine);
        }
    }
    let arguments = (!arguments.is_empty())
        .then(|| Inputs::new(arguments.into_iter().map(DynAlgebra).collect()));
    Ok(Task { alphabet, examples, priors, known_states, word_length, has_labels, arguments })
}

impl abi::Learner for Guarded<Box<dyn Learner>> {
    fn conjecture(&mut self, teacher: abi::TeacherRef<'_>) -> Outcome<abi::Automaton> {
        self.call_mut(|learner| {
            Ok(export_hypothesis(learner.conjecture_any(&mut Borrowed(teacher))?.try_into()?))
        })
    }

    fn refine(
        &mut self,
        counterexample: RSlice<'_, u32>,
        teacher: abi::TeacherRef<'_>,
    ) -> Outcome<()> {
        self.call_mut(|learner| learner.refine(cast_slice(&counterexample), &mut Borrowed(teacher)))
    }

    fn best_guess(&mut self) -> Outcome<ROption<abi::Automaton>> {
        self.call_mut(|learner| {
            let guess = learner.best_guess_any().map(Hypothesis::try_from).transpose()?;
            Ok(guess.map(export_hypothesis).into())
        })
    }

    fn assumption(&self) -> Outcome<ROption<RString>> {
        self.call(|learner| Ok(learner.assumption().map(RString::from).into()))
    }

    fn conjecture_graph(&mut self, teacher: abi::TeacherRef<'_>) -> Outcome<ROption<abi::Graph>> {
        self.call_mut(|it| {
            Wire::graph(it.conjecture_any(&mut Borrowed(teacher))?).map(ROption::RSome)
        })
    }

    fn best_graph(&mut self) -> Outcome<ROption<abi::Graph>> {
        self.call_mut(|learner| Ok(learner.best_guess_any().map(Wire::graph).transpose()?.into()))
    }
}

/// With the kind of machine that it was built for.
pub(super) struct ForeignLearner(pub abi::LearnerBox, pub Kind);

impl Learner for ForeignLearner {
    fn conjecture(&mut self, teacher: &mut dyn Teacher) -> Result<Hypothesis> {
        import_hypothesis(lend(teacher, |teacher| self.0.conjecture(teacher))?)
    }

    fn refine(&mut self, counterexample: &[Letter], teacher: &mut dyn Teacher) -> Result<()> {
        lend(teacher, |teacher| self.0.refine(cast_slice(counterexample).into(), teacher))
    }

    fn best_guess(&mut self) -> Option<Hypothesis> {
        // The run has already failed for another reason, which is the one to report.
        import_hypothesis(from_outcome(self.0.best_guess()).ok()?.into_option()?).ok()
    }

    fn assumption(&self) -> Option<String> {
        or_raise(self.0.assumption()).into_option().map(String::from)
    }

    fn conjecture_any(&mut self, teacher: &mut dyn Teacher) -> Result<Automaton> {
        if Kind::BASIC.contains(&self.1) {
            return self.conjecture(teacher).map(Automaton::from);
        }
        let graph = lend(teacher, |teacher| self.0.conjecture_graph(teacher))?;
        import_graph(from_appended(Outcome::ROk(graph))?)
    }

    fn best_guess_any(&mut self) -> Option<Automaton> {
        if Kind::BASIC.contains(&self.1) {
            return self.best_guess().map(Automaton::from);
        }
        import_graph(from_appended(self.0.best_graph()).ok()?).ok()
    }
}

/// A verdict on the wire, where each kind is an object that can take more keys.
#[derive(Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
enum Finding {
    Counterexample {
        word: Word,
    },
    Proved {},
    Passed {
        statement: String,
        #[serde(default)]
        warnings: Vec<String>,
    },
}

fn export_verdict(verdict: Verdict) -> Result<Json> {
    to_json(&match verdict {
        Verdict::Counterexample(word) => Finding::Counterexample { word },
        Verdict::Proved => Finding::Proved {},
        Verdict::Passed { statement, warnings } => Finding::Passed { statement, warnings },
    })
}

impl abi::Tester for Guarded<Box<dyn Tester>> {
    fn test(&mut self, hypothesis: abi::Automaton, teacher: abi::TeacherRef<'_>) -> Outcome<Json> {
        self.call_mut(|tester| {
            export_verdict(
                tester.test_any(import_hypothesis(hypothesis)?.into(), &mut Borrowed(teacher))?,
            )
        })
    }

    fn needs_model(&self) -> Outcome<bool> {
        self.call(|tester| Ok(tester.needs_model()))
    }

    fn receive_model(&mut self, model: abi::Automaton) -> Outcome<()> {
        self.call_mut(|tester| tester.receive_any(import_hypothesis(model)?.into()))
    }

    fn test_graph(
        &mut self,
        hypothesis: abi::Graph,
        teacher: abi::TeacherRef<'_>,
    ) -> Outcome<ROption<Json>> {
        self.call_mut(|tester| {
            export_verdict(tester.test_any(import_graph(hypothesis)?, &mut Borrowed(teacher))?)
                .map(ROption::RSome)
        })
    }

    fn receive_graph(&mut self, model: abi::Graph) -> Outcome<()> {
        self.call_mut(|tester| tester.receive_any(import_graph(model)?))
    }
}

pub(super) struct ForeignTester(pub abi::TesterBox);

impl Tester for ForeignTester {
    fn test(&mut self, hypothesis: &Hypothesis, teacher: &mut dyn Teacher) -> Result<Verdict> {
        self.test_any(hypothesis.clone().into(), teacher)
    }

    fn test_any(&mut self, hypothesis: Automaton, teacher: &mut dyn Teacher) -> Result<Verdict> {
        let finding = lend(teacher, |teacher| match Wire::from(hypothesis) {
            Wire::Basic(hypothesis) => self.0.test(hypothesis, teacher).map(ROption::RSome),
            Wire::Graph(hypothesis) => self.0.test_graph(hypothesis, teacher),
        })?;
        Ok(match from_json(&from_appended(Outcome::ROk(finding))?)? {
            Finding::Counterexample { word } => Verdict::Counterexample(word),
            Finding::Proved {} => Verdict::Proved,
            Finding::Passed { statement, warnings } => Verdict::Passed { statement, warnings },
        })
    }

    fn needs_model(&self) -> bool {
        or_raise(self.0.needs_model())
    }

    fn receive_model(&mut self, model: Hypothesis) -> Result<()> {
        self.receive_any(model.into())
    }

    fn receive_any(&mut self, model: Automaton) -> Result<()> {
        from_outcome(match Wire::from(model) {
            Wire::Basic(model) => self.0.receive_model(model),
            Wire::Graph(model) => self.0.receive_graph(model),
        })
    }
}
