//! A tester of graphs, which tries the ends of each guard of the initial state, and the notable letters.

use abi_stable::rtry;
use abi_stable::std_types::{ROk, ROption, RSome};
use serde_json::json;

use crate::algebra::{Pick, SharedAlgebra};
use crate::learning::{Automaton, Graph, Query, TeacherRef, Tester};
use crate::{Json, NONE, Outcome, parsed, refuse, written};

pub(crate) struct Witnesses {
    /// One for each input.
    pub algebras: Vec<SharedAlgebra>,
    pub needs_model: bool,
    pub model: Option<Graph>,
}

impl Tester for Witnesses {
    fn test(&mut self, _hypothesis: Automaton, _teacher: TeacherRef<'_>) -> Outcome<Json> {
        refuse()
    }

    fn needs_model(&self) -> Outcome<bool> {
        ROk(self.needs_model)
    }

    fn receive_model(&mut self, _model: Automaton) -> Outcome<()> {
        refuse()
    }

    fn test_graph(&mut self, graph: Graph, mut teacher: TeacherRef<'_>) -> Outcome<ROption<Json>> {
        let (details, mut guards) = (parsed(&graph.details), Vec::new());
        for arc in &graph.nodes[graph.initial as usize].arcs {
            let algebra = &self.algebras[arc.input as usize];
            let mut letters = rtry!(algebra.notable_letters());
            for pick in [Pick::Least, Pick::Greatest] {
                letters.extend(rtry!(algebra.witness(&arc.guard, pick)).into_option());
            }
            let label = graph.nodes[arc.to as usize].label;
            let expected = [if arc.output == NONE { label } else { arc.output }];
            for letter in letters {
                if !rtry!(algebra.contains(&arc.guard, letter)) {
                    continue;
                }
                let word = [letter * self.algebras.len() as u32 + arc.input];
                let query = Query { word: word[..].into(), expected: expected[..].into() };
                if let RSome(word) = rtry!(teacher.test([query][..].into())) {
                    let found = json!({ "verdict": "counterexample", "word": word.as_slice() });
                    return written(found).map(RSome);
                }
            }
            let text = rtry!(algebra.describe_as(&arc.guard, r#"["n"]"#.into()));
            guards.extend(text.into_option().map(String::from));
        }
        guards.sort();
        let known = self.model.as_ref().map(|model| model.nodes.len());
        let statement = format!(
            "{} of {} inputs, model {known:?}: {}",
            details["kind"].as_str().unwrap_or_default(),
            details["inputs"],
            guards.join("; ")
        );
        written(json!({ "verdict": "passed", "statement": statement })).map(RSome)
    }

    fn receive_graph(&mut self, model: Graph) -> Outcome<()> {
        self.model = Some(model);
        ROk(())
    }
}
