//! Values that are captured from replies and put into later requests, and the arguments of inputs.
//!
//! [`Variables`] are what the pipeline declares, and each worker holds its own [`Values`] of them.

mod arguments;
mod conceal;
mod masking;
mod template;
mod values;
mod watch;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::{Error, Result};

use self::arguments::Arguments;
use self::masking::Masking;
pub(crate) use self::template::{Piece, Template};
pub(crate) use self::values::Values;
pub(crate) use self::watch::{Watch, Watches};

pub(crate) type Declarations = BTreeMap<String, First>;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub(crate) enum First {
    Text(String),
    Number(i64),
    Fresh {
        /// Gives it a new random word of 12 small letters and digits before each query.
        fresh: bool,
    },
    Table {
        /// The value that it has before a query.
        first: String,
        /// Lets its values stand in outputs, for one that is a state or a kind and no token or id.
        #[serde(default)]
        shown: bool,
    },
}

/// A variable's position among the declared ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Variable(usize);

/// How values are written on each side. They are held as requests are written.
#[derive(Clone, Copy, Default)]
pub(crate) struct Notation {
    pub(crate) hex_requests: bool,
    pub(crate) hex_replies: bool,
}

pub(crate) struct Variables {
    declared: Vec<(String, First)>,
    /// A template holds one as a variable past the declared ones.
    pub(crate) arguments: Arguments,
    /// The input whose request is being compiled.
    pub(crate) input: Option<String>,
    masking: Masking,
    notation: Notation,
    /// Whether `${var:` is plain text, as it is in a pipeline that uses nothing new since release 1.
    pub(crate) switched_off: bool,
    pub(crate) watches: Watches,
}

impl Variables {
    pub(crate) fn new(declarations: &Declarations, notation: Notation) -> Result<Self> {
        for (name, first) in declarations {
            let complaint = match first {
                _ if !is_name(name) => "a variable's name has only letters, digits, `_` and `-`",
                First::Fresh { fresh: false } => {
                    "give the variable a first value, or `fresh = true`"
                }
                _ => continue,
            };
            return Err(Error::invalid(complaint).at(name).at("variables"));
        }
        let declared = declarations.clone().into_iter().collect();
        let (arguments, input, masking) = Default::default();
        Ok(Self {
            declared,
            arguments,
            input,
            masking,
            notation,
            switched_off: false,
            watches: Watches::default(),
        })
    }

    /// Takes the names of each input's arguments.
    pub(crate) fn with_arguments(self, names: BTreeMap<String, Vec<String>>) -> Self {
        Self { arguments: Arguments::new(names, self.notation.hex_requests), ..self }
    }

    pub(crate) fn find(&self, name: &str) -> Result<Variable> {
        if let Some(position) = self.declared.iter().position(|(known, _)| known == name) {
            return Ok(Variable(position));
        }
        let mut help = format!("give it a first value, as in `variables.{name} = \"0\"`");
        if !self.declared.is_empty() {
            let known = Vec::from_iter(self.declared.iter().map(|(name, _)| format!("`{name}`")));
            help += &format!(", or use {}", known.join(" or "));
        }
        Err(Error::invalid(format!("the variable `{name}` is not declared")).with_help(help))
    }

    /// An argument of the input whose request is being compiled.
    fn find_argument(&self, written: &str) -> Result<Variable> {
        Ok(Variable(self.declared.len() + self.arguments.find(self.input.as_deref(), written)?))
    }

    pub(crate) fn is_argument(&self, variable: Variable) -> bool {
        variable.0 >= self.declared.len()
    }

    /// What the run as a whole gives reason to doubt. `outputs` are the model's.
    pub(crate) fn warnings(&self, outputs: &[&str]) -> Vec<String> {
        let masked = self.masking.suspects().into_iter().map(|(variable, values)| {
            let name = self.name(variable);
            format!(
                "{values} different values of `{name}` are hidden in outputs behind its name, so the model may take \
                 different states for one. If it is no token or id, declare it as `{name} = {{ first = \"…\", shown = true }}`"
            )
        });
        self.watches.warnings(outputs).into_iter().chain(masked).collect()
    }

    /// The variable that the option at `place` captures, and a watch on whether it ever does.
    pub(crate) fn capture(&mut self, name: &str, place: &str) -> Result<(Variable, Watch)> {
        let warning = format!(
            "the capture of `{name}` in `{place}` never matched, so the model may lack what depends on it; check it with `surmise query`"
        );
        Ok((self.find(name)?, self.watches.add(warning)))
    }

    pub(crate) fn name(&self, variable: Variable) -> &str {
        self.declared
            .get(variable.0)
            .map_or_else(|| self.arguments.written(variable.0 - self.declared.len()), |it| &it.0)
    }

    /// Whether its first value is a number and not text.
    pub(crate) fn is_number(&self, variable: Variable) -> bool {
        matches!(self.declared.get(variable.0), Some((_, First::Number(_))))
    }

    pub(crate) fn is_shown(&self, variable: Variable) -> bool {
        matches!(self.declared[variable.0].1, First::Table { shown: true, .. })
    }

    pub(crate) fn any_fresh(&self) -> bool {
        self.declared.iter().any(|(_, first)| matches!(first, First::Fresh { .. }))
    }

    /// What stands for its value where that must not be seen, or for one that it has had earlier in the query.
    fn placeholder(&self, variable: Variable, is_current: bool) -> String {
        format!("${{{}:{}}}", if is_current { "var" } else { "old" }, self.name(variable))
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '-'))
}
