//! An automaton as its file holds it, with names in place of handles.

use std::path::Path;
use std::sync::Arc;

use surmise_sdk::automata::dot;
use surmise_sdk::automata::saved::{
    PluginName, SavedLabeller, SavedMealy, SavedPartial, SavedSfa, SavedSymbolicMealy,
};
use surmise_sdk::files::Caveats;
use surmise_sdk::{Arguments, DynAlgebra, Error, Guard, Kind, NamedMealy, Result, Sfa};
use surmise_text::count;

use super::text::model_json;
use crate::registry::{Builder, Registry};

pub enum SavedMachine {
    /// A transition that is not known has no name among the outputs.
    Mealy(NamedMealy),
    SymbolicMealy(SavedSymbolicMealy),
    Sfa(SavedSfa),
    Labeller(SavedLabeller),
    /// An acceptor or a labeller that has no answer for some words.
    Partial(SavedPartial),
}

impl SavedMachine {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Mealy(_) => Kind::Mealy,
            Self::SymbolicMealy(_) => Kind::SymbolicMealy,
            Self::Sfa(_) => Kind::Acceptor,
            Self::Labeller(_) | Self::Partial(SavedPartial { has_labels: true, .. }) => {
                Kind::Labeller
            }
            Self::Partial(_) => Kind::Acceptor,
        }
    }

    /// Whether it has no answer for some words.
    pub fn is_partial(&self) -> bool {
        match self {
            Self::Mealy(model) => !model.machine.table().iter().all(|it| it.is_known()),
            other => matches!(other, Self::Partial(_)),
        }
    }

    /// Such as `Mealy machine with 9 states, 7 inputs and 11 outputs`.
    pub fn description(&self) -> String {
        let states = count(self.state_count(), "state");
        let steps = |inputs, outputs| {
            format!("{states}, {} and {}", count(inputs, "input"), count(outputs, "output"))
        };
        match self {
            Self::Mealy(it) => {
                let partial = if self.is_partial() { "partial " } else { "" };
                format!("{partial}Mealy machine with {}", steps(it.inputs.len(), it.outputs.len()))
            }
            Self::SymbolicMealy(it) => format!(
                "symbolic Mealy machine with {}",
                steps(it.inputs.len(), it.outputs().len())
            ),
            Self::Sfa(_) => format!("symbolic automaton with {states}"),
            Self::Partial(it) if it.has_labels => format!("partial labeller with {states}"),
            Self::Partial(_) => format!("partial symbolic automaton with {states}"),
            Self::Labeller(it) => {
                format!("labeller with {states} and {}", count(it.labels().len(), "label"))
            }
        }
    }

    /// The table of its algebra, if it answers whole words.
    pub fn algebra(&self) -> Option<&serde_json::Value> {
        match self {
            Self::Mealy(_) | Self::SymbolicMealy(_) => None,
            Self::Sfa(model) => Some(&model.algebra),
            Self::Labeller(model) => Some(&model.algebra),
            Self::Partial(model) => Some(&model.algebra),
        }
    }

    pub fn state_count(&self) -> usize {
        match self {
            Self::Mealy(model) => model.machine.state_count(),
            Self::SymbolicMealy(model) => model.states.len(),
            Self::Sfa(model) => model.states.len(),
            Self::Labeller(model) => model.states.len(),
            Self::Partial(model) => model.states.len(),
        }
    }

    pub fn to_json(&self, caveats: Caveats) -> Result<String> {
        match self {
            Self::Mealy(model) => model_json("mealy", caveats, &SavedMealy::new(model)),
            Self::SymbolicMealy(model) => model_json("symbolic-mealy", caveats, model),
            Self::Sfa(model) => model_json("sfa", caveats, model),
            Self::Labeller(model) => model_json("labeller", caveats, model),
            Self::Partial(model) => {
                model_json(if model.has_labels { "labeller" } else { "sfa" }, caveats, model)
            }
        }
    }

    /// The exact DOT form, for tools.
    pub fn to_dot(&self, caveats: Caveats) -> String {
        let dot = match self {
            Self::Mealy(model) => dot::write_mealy(model),
            Self::SymbolicMealy(model) => dot::write_symbolic_mealy(model),
            Self::Sfa(model) => dot::write_sfa(model),
            Self::Labeller(model) => dot::write_labeller(model),
            Self::Partial(model) => dot::write_labeller(&model.captioned()),
        };
        dot.replacen('\n', &format!("\n{}", caveats.to_dot()), 1)
    }
}

/// Builds the algebra that a saved automaton names, and reads its guards in it.
pub(crate) fn revive(
    saved: &SavedSfa,
    path: &Path,
    registry: &Arc<Registry>,
) -> Result<(Sfa<Guard>, DynAlgebra)> {
    let algebra = revive_algebra(&saved.algebra, &saved.plugins, path, registry)?;
    let sfa =
        saved.load(&algebra).map_err(|cause| Error::invalid(cause).in_file(path.display()))?;
    Ok((sfa, algebra))
}

pub(crate) fn revive_algebra(
    config: &serde_json::Value,
    plugins: &[PluginName],
    path: &Path,
    registry: &Arc<Registry>,
) -> Result<DynAlgebra> {
    Builder::idle(registry).algebra(config).map_err(|it| unbuilt(&it, plugins, path, registry))
}

/// Builds the algebras of a saved machine's arguments.
pub(crate) fn revive_arguments(
    saved: &SavedSymbolicMealy,
    path: &Path,
    registry: &Arc<Registry>,
) -> Result<Arguments> {
    let (names, builder) =
        (Vec::from_iter(saved.inputs.iter().map(String::as_str)), Builder::idle(registry));
    Arguments::new(&names, &saved.arguments, |config| builder.algebra(config))
        .map_err(|error| unbuilt(&error, &saved.plugins, path, registry))
}

fn unbuilt(error: &Error, plugins: &[PluginName], path: &Path, registry: &Registry) -> Error {
    let refusal = Error::new(error.kind(), error.message())
        .context("cannot build the model's algebra")
        .in_file(path.display());
    match plugins.iter().find(|plugin| !registry.has_plugin(&plugin.name)) {
        Some(plugin) => refusal
            .with_help(format!("load plugin `{}` {} with `--plugin`", plugin.name, plugin.version)),
        None => refusal,
    }
}
