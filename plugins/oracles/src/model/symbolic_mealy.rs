//! Simulates a Mealy machine with arguments.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::{Value, json};
use surmise_sdk::automata::SymbolicMealy;
use surmise_sdk::automata::saved::SavedSymbolicMealy;
use surmise_sdk::{
    AlgebraConfig, Arguments, Context, Description, DynAlgebra, Error, Guard, Oracle, Output,
    Result, Session, StateId,
};

use super::blame_file;

struct Model {
    saved: SavedSymbolicMealy,
    /// The model's own algebras. The pipeline's are other instances, and may have fewer letters.
    arguments: Arguments,
    machine: SymbolicMealy<Guard>,
    inputs: IndexSet<String>,
    outputs: IndexSet<String>,
    file: String,
}

#[derive(Clone)]
struct Simulated {
    model: Arc<Model>,
    state: StateId,
}

pub(super) fn build(
    saved: SavedSymbolicMealy,
    path: &Path,
    context: &Context,
) -> Result<Box<dyn Oracle>> {
    let file = path.display().to_string();
    let names = Vec::from_iter(saved.inputs.iter().map(String::as_str));
    let algebra = |config: &Value| context.algebra(&AlgebraConfig(config.clone()));
    let arguments = Arguments::new(&names, &saved.arguments, algebra)
        .map_err(|error| blame_file(&error, "arguments", &file))?;
    check_names(&names, &arguments, context)?;
    let mut outputs = IndexSet::new();
    let handle = |output: &str| Output::new(outputs.insert_full(output.to_owned()).0);
    let machine = saved.load(&names, arguments.inputs(), handle);
    let machine = machine.map_err(|cause| Error::invalid(cause).in_file(&file))?;
    let (state, inputs) = (machine.initial, saved.inputs.iter().cloned().collect());
    let model = Arc::new(Model { saved, arguments, machine, inputs, outputs, file });
    Ok(Box::new(Simulated { model, state }))
}

/// Refuses a pipeline whose `[arguments]` name others than the model's, since no step could be taken.
fn check_names(inputs: &[&str], arguments: &Arguments, context: &Context) -> Result<()> {
    let pipelines = context.arguments();
    if pipelines.values().all(Vec::is_empty) {
        return Ok(());
    }
    for (number, &input) in inputs.iter().enumerate() {
        let own = arguments.names(number);
        let given = Vec::from_iter(pipelines.get(input).into_iter().flatten().map(String::as_str));
        if own.len() != given.len() || given.iter().any(|name| !own.contains(name)) {
            return Err(Error::invalid(format!(
                "the input {input:?} has the arguments {own:?} in the model, and {given:?} in the pipeline"
            ))
            .with_help("leave out `[arguments]` to use the model's own")
            .at("path"));
        }
    }
    Ok(())
}

impl Oracle for Simulated {
    fn describe(&self) -> Description {
        let Model { saved, file, .. } = &*self.model;
        let mut description = Description::mealy(&saved.inputs, file.as_str());
        (description.takes_arguments, description.arguments) =
            (true, Some(saved.arguments.clone()));
        (description.white_box, description.deterministic, description.copies) = (true, true, None);
        description
    }

    fn open(&self, _worker: usize) -> Result<Box<dyn Session>> {
        Ok(Box::new(self.clone()))
    }

    fn saved_model(&self, _algebra: Option<&DynAlgebra>) -> Result<Value> {
        Ok(json!(self.model.saved))
    }
}

impl Session for Simulated {
    fn reset(&mut self) -> Result<()> {
        self.state = self.model.machine.initial;
        Ok(())
    }

    fn step(&mut self, input: &str) -> Result<String> {
        self.step_with(input, &Value::Null)
    }

    fn step_with(&mut self, input: &str, given: &Value) -> Result<String> {
        let Model { arguments, machine, inputs, outputs, file, .. } = &*self.model;
        let number = inputs.get_index_of(input);
        let number =
            number.ok_or_else(|| Error::failed(format!("the model has no input {input:?}")))?;
        let letter = arguments.letter(number, given).map_err(|cause| {
            Error::invalid(format!("the model in {file} cannot take this {input:?}: {cause}"))
                .with_help("leave out `[arguments]` to use the model's own")
        })?;
        let transition = machine.step(arguments.inputs(), self.state, letter);
        self.state = transition.to;
        Ok(outputs[transition.output.index()].clone())
    }
}
