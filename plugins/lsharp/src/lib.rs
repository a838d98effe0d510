//! `lsharp`: the L# learner for Mealy machines (Vaandrager, Garhewal, Rot and Wißmann, "A new approach
//! for active automata learning based on apartness", 2022).

mod advice;
mod apartness;
mod basis;
mod confirmation;
mod consistency;
mod counterexample;
mod fatal;
#[cfg(test)]
mod fixtures;
mod guessing;
mod horizon;
mod learner;
mod likelihood;
mod observation_tree;
mod observations;
mod prior;
mod reference;
mod rules;
mod run;
mod separation;
mod sieve;
mod suffix;
mod trust;
mod tuning;
mod twins;

use schemars::JsonSchema;
use serde::Deserialize;
use surmise_sdk::Plugin;

/// The plugin that offers the `lsharp` learner.
pub fn module() -> Plugin {
    Plugin::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
        .learner("lsharp", learner::LSharp::new)
}

/// Learns a Mealy machine with L#, which adds a state only when it has seen it differ from all others.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Options {
    /// How the state that a transition enters is found.
    identification: Identification,
    /// Which inputs are sent to tell the candidates for that state apart.
    sequences: Sequences,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Identification {
    /// Once an output has often led to the same few states, consider only those. This asks fewer
    /// queries, and leaves a wrong guess for the tester to find.
    #[default]
    Guess,
    /// Rule out every other state for every transition, as the L# paper does.
    Strict,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Sequences {
    /// Adaptive distinguishing sequences: choose each input from the outputs so far, to rule out as
    /// many candidates as possible in one run.
    #[default]
    Adaptive,
    /// Separating sequences: one run tells two candidates apart.
    Separating,
}
