//! Between a run's machines, which are over handles, and saved ones, which are over names.

use indexmap::IndexSet;
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::automata::saved::{
    PartialState, PluginName, SavedBranch, SavedLabeller, SavedPartial, SavedSfa,
    SavedSymbolicMealy,
};
use surmise_sdk::automata::symbolic_mealy::Branch;
use surmise_sdk::{
    Algebra, Arguments, Automaton, Error, Guard, Letter, Mealy, NamedMealy, Output, Result,
    SymbolicMealy,
};

use super::labelled::{Labelled, View};
use super::readable::Readable;
use super::symbols::Symbols;
use crate::model::SavedMachine;

/// The minimal machine with names in place of handles. `plugins` are those behind its algebra.
pub(crate) fn spell(
    machine: &Labelled,
    symbols: &Symbols,
    plugins: Vec<PluginName>,
) -> Result<SavedMachine> {
    let minimal = machine.minimised();
    let minimal = match minimal.view() {
        View::Mealy(machine) => machine,
        View::SymbolicMealy(machine, arguments) => {
            return Ok(SavedMachine::SymbolicMealy(spell_guards(
                machine, arguments, symbols, plugins,
            )));
        }
        View::Labeller(labeller, algebra) if labeller.labels().contains(&Output::UNKNOWN) => {
            let outline = SavedSfa::new(labeller.sfa(), algebra, algebra.config(), plugins);
            return Ok(SavedMachine::Partial(spell_partial(outline, labeller.labels(), symbols)));
        }
        View::Labeller(labeller, algebra) if !symbols.has_labels => {
            let sfa = labeller.acceptor(|label| label == Output::ACCEPT);
            return Ok(SavedMachine::Sfa(SavedSfa::new(&sfa, algebra, algebra.config(), plugins)));
        }
        View::Labeller(labeller, algebra) => {
            let outline = SavedSfa::new(labeller.sfa(), algebra, algebra.config(), plugins);
            let labels = labeller.labels().iter().map(|&label| symbols.output_name(label).into());
            return Ok(SavedMachine::Labeller(SavedLabeller::new(outline, labels)));
        }
        View::Acceptor(sfa, algebra) => {
            return Ok(SavedMachine::Sfa(SavedSfa::new(sfa, algebra, algebra.config(), plugins)));
        }
    };
    let mut used = IndexSet::new();
    let renumber = |&step: &Transition| match step.is_known() {
        true => Transition { output: Output::new(used.insert_full(step.output).0), ..step },
        false => step,
    };
    let table = minimal.table().iter().map(renumber).collect();
    Ok(SavedMachine::Mealy(NamedMealy {
        machine: Mealy::new(minimal.input_count(), minimal.initial(), table)
            .map_err(Error::failed)?,
        inputs: symbols.inputs().iter().cloned().collect(),
        outputs: used.into_iter().map(|output| symbols.output_name(output).into()).collect(),
    }))
}

/// Leaves out the state in which all is unknown, of which a minimal machine has at most one.
fn spell_partial(outline: SavedSfa, labels: &[Output], symbols: &Symbols) -> SavedPartial {
    let SavedSfa { initial, algebra, plugins, words_are_strings, states } = outline;
    let void = (0..states.len()).filter(|&state| state != initial.index()).find(|&state| {
        labels[state] == Output::UNKNOWN
            && states[state].transitions.iter().all(|edge| edge.to.index() == state)
    });
    let void = void.unwrap_or(states.len());
    let mut kept = Vec::new();
    for (at, (state, &label)) in states.into_iter().zip(labels).enumerate() {
        let (answer, mut transitions) = (symbols.output_to_json(label), state.transitions);
        transitions.retain(|edge| edge.to.index() != void);
        transitions.iter_mut().for_each(|edge| edge.to.0 -= u32::from(edge.to.index() > void));
        let (accepting, label) = (answer.as_bool(), answer.as_str().map(String::from));
        kept.extend((at != void).then_some(PartialState { accepting, label, transitions }));
    }
    let has_labels = symbols.has_labels;
    SavedPartial { has_labels, initial, algebra, plugins, words_are_strings, states: kept }
}

fn spell_guards(
    machine: &SymbolicMealy<Guard>,
    arguments: &Arguments,
    symbols: &Symbols,
    plugins: Vec<PluginName>,
) -> SavedSymbolicMealy {
    let inputs = arguments.inputs();
    let readables = Vec::from_iter(inputs.algebras().iter().map(Readable::new));
    let mut states = vec![Vec::new(); machine.states.len()];
    for (state, input, Branch { guard, transition, .. }) in machine.branches() {
        let telling = Some(guard).filter(|_| machine.states[state.index()][input].len() > 1);
        let example = readables[input].letter(guard).map(|(_, it)| inputs.letter(input, it));
        let output = symbols.output_name(transition.output).into();
        let mut saved = SavedBranch::new(symbols.inputs()[input].clone(), output, transition.to);
        saved.guard = telling.map(|guard| inputs.algebras()[input].predicate_to_json(guard));
        saved.text = telling.map(|guard| arguments.describe(input, guard));
        saved.example = example.and_then(|letter| arguments.to_json(letter));
        states[state.index()].push(saved);
    }
    let (inputs, arguments) =
        (symbols.inputs().iter().cloned().collect(), arguments.table().clone());
    SavedSymbolicMealy::new(inputs, arguments, plugins, machine.initial, states)
}

/// The saved model over the run's symbols.
pub(crate) fn adopt(model: &SavedMachine, symbols: &mut Symbols) -> Result<Labelled> {
    let misfit = |cause| {
        Error::invalid(format!("the model does not fit the pipeline's algebra: {cause}"))
            .with_help("without an `[algebra]` table, the model's own is used")
    };
    let (algebra, arguments) = (symbols.algebra().cloned(), symbols.arguments.clone());
    let automaton = match (model, algebra, arguments) {
        (SavedMachine::Mealy(model), None, None) => {
            match_inputs(&model.inputs, symbols)?;
            Automaton::Mealy(import(model, symbols)?)
        }
        (SavedMachine::SymbolicMealy(saved), _, Some(arguments)) => {
            match_inputs(&saved.inputs, symbols)?;
            match_arguments(saved, symbols)?;
            let inputs = symbols.inputs().clone();
            let names = Vec::from_iter(inputs.iter().map(String::as_str));
            let machine = saved.load(&names, arguments.inputs(), |name| intern(name, symbols));
            let misfit = |cause| {
                Error::invalid(format!("the model does not fit the `[arguments]`: {cause}"))
            };
            Automaton::SymbolicMealy(machine.map_err(misfit)?)
        }
        (SavedMachine::Sfa(saved), Some(algebra), _) if !symbols.has_labels => {
            Automaton::Acceptor(saved.load(&algebra).map_err(misfit)?)
        }
        (SavedMachine::Labeller(saved), Some(algebra), _) if symbols.has_labels => {
            Automaton::Labeller(saved.load(&algebra, |name| intern(name, symbols)).map_err(misfit)?)
        }
        (SavedMachine::Partial(saved), Some(algebra), _)
            if saved.has_labels == symbols.has_labels =>
        {
            Automaton::Labeller(saved.load(&algebra, |name| intern(name, symbols)).map_err(misfit)?)
        }
        _ => {
            let (ours, theirs) = (model.kind().noun(), symbols.kind().noun());
            return Err(Error::invalid(format!("the model is {ours}, but the oracle is {theirs}")));
        }
    };
    Ok(Labelled::vouched(automaton, symbols))
}

fn intern(name: &str, symbols: &mut Symbols) -> Output {
    symbols.intern(&symbols.secrets.redact(name))
}

/// Refuses a model that lacks one of the system's inputs.
fn match_inputs(own: &[String], symbols: &Symbols) -> Result<()> {
    let shared: IndexSet<_> = own.iter().filter_map(|name| symbols.input(name)).collect();
    let lacked = (0..symbols.inputs().len()).find(|&input| !shared.contains(&Letter::new(input)));
    if let Some(missing) = lacked.map(|input| &symbols.inputs()[input]) {
        return Err(Error::invalid(format!("the model lacks the system's input {missing:?}"))
            .with_help("learn it again, or take the input out of the pipeline"));
    }
    for extra in own.iter().filter(|input| symbols.input(input).is_none()) {
        tracing::warn!("the pipeline lacks the model's input {extra:?}, so it is not tested");
    }
    Ok(())
}

/// A guard names no argument, so it would be read as well for others, or for the same in another order.
fn match_arguments(model: &SavedSymbolicMealy, symbols: &Symbols) -> Result<()> {
    for (input, name) in symbols.inputs().iter().enumerate() {
        let own = model.arguments.get(name).and_then(|it| it.as_object()).into_iter().flatten();
        let (own, given) =
            (Vec::from_iter(own.map(|it| it.0.as_str())), symbols.argument_names(input));
        if own != given {
            return Err(Error::invalid(format!(
                "the input {name:?} has the arguments {own:?} in the model, and {given:?} in the pipeline"
            )));
        }
    }
    Ok(())
}

/// The model over the run's inputs and output handles. An input that it lacks loops with an unknown output.
pub(crate) fn import(model: &NamedMealy, symbols: &mut Symbols) -> Result<Mealy> {
    let outputs: Vec<Output> = model.outputs.iter().map(|name| intern(name, symbols)).collect();
    let mut columns = vec![None; symbols.inputs().len()];
    for (column, name) in model.machine.inputs().zip(&model.inputs) {
        if let Some(input) = symbols.input(name) {
            columns[input.index()] = Some(column);
        }
    }
    let transition = |state, column| {
        let Transition { to, output } = model.machine.step(state, column);
        Transition { to, output: outputs.get(output.index()).copied().unwrap_or(Output::UNKNOWN) }
    };
    let row = |state| {
        columns.iter().map(move |column| {
            column.map_or(Transition::unknown(state), |column| transition(state, column))
        })
    };
    Mealy::new(
        columns.len(),
        model.machine.initial(),
        model.machine.states().flat_map(row).collect(),
    )
    .map_err(Error::failed)
}
