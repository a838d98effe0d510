//! What to start, and where.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{self, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};

use crate::bridge::orphans::Watchdog;
use crate::{Context, Error, Result};

/// A program with its arguments and environment. Making one starts nothing.
#[derive(Clone)]
pub struct Program {
    command: Vec<String>,
    environment: Vec<(String, String)>,
    pub(super) context: Context,
    /// Started with the first child, and shared among clones.
    watchdog: Arc<OnceLock<io::Result<Arc<Watchdog>>>>,
}

impl Program {
    /// Takes the program and then its arguments. A program whose name has a `/` is relative to the
    /// pipeline's folder; any other is looked for in `PATH`.
    pub fn new(
        command: impl IntoIterator<Item = impl Into<String>>,
        context: &Context,
    ) -> Result<Self> {
        let command: Vec<String> = command.into_iter().map(Into::into).collect();
        if command.first().is_none_or(String::is_empty) {
            return Err(Error::invalid("the command names no program").with_help(
                r#"list the program and its arguments, as in ["python3", "adapter.py"]"#,
            ));
        }
        if let Some(index) = command.iter().position(|argument| argument.contains('\0')) {
            return Err(Error::invalid("an argument cannot hold U+0000").at(index));
        }
        Ok(Self {
            command,
            environment: Vec::new(),
            context: context.clone(),
            watchdog: Arc::default(),
        })
    }

    /// Adds variables to the environment that the program inherits.
    pub fn with_environment(
        mut self,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> Self {
        self.environment.extend(variables);
        self
    }

    /// A copy in which `fill` has rewritten each word of the command and each variable's value.
    pub fn filled(&self, fill: impl Fn(&str) -> String) -> Self {
        Self {
            command: self.command.iter().map(|argument| fill(argument)).collect(),
            environment: self
                .environment
                .iter()
                .map(|(name, value)| (name.clone(), fill(value)))
                .collect(),
            context: self.context.clone(),
            watchdog: Arc::clone(&self.watchdog),
        }
    }

    /// The first word of the command, for messages.
    pub fn name(&self) -> &str {
        &self.command[0]
    }

    pub(super) fn command(&self) -> Command {
        let folder = self.folder();
        let mut command = if self.name().contains('/') {
            Command::new(folder.join(self.name()))
        } else {
            Command::new(self.name())
        };
        command
            .args(&self.command[1..])
            .envs(self.environment.iter().cloned())
            .current_dir(folder)
            .process_group(0);
        command
    }

    fn folder(&self) -> PathBuf {
        let folder = PathBuf::from(".").join(self.context.folder());
        path::absolute(&folder).unwrap_or(folder)
    }

    pub(super) fn watchdog(&self) -> Result<Arc<Watchdog>> {
        let watchdog = self.watchdog.get_or_init(|| Watchdog::start().map(Arc::new));
        watchdog.as_ref().cloned().map_err(|cause| self.cannot_start(cause))
    }

    pub(super) fn cannot_start(&self, cause: &io::Error) -> Error {
        let name = self.name();
        let error = Error::failed(format!("cannot start `{name}`: {cause}"));
        match cause.kind() {
            io::ErrorKind::NotFound if name.contains(' ') => error.with_help(
                "no shell reads the command: give each argument as its own item of the list",
            ),
            io::ErrorKind::NotFound if name.contains('/') => error.with_help(
                "the path is relative to the pipeline file; check a script's `#!` line too",
            ),
            io::ErrorKind::NotFound if self.folder().join(name).is_file() => {
                error.with_help(format!("write `./{name}` to run the file beside the pipeline"))
            }
            io::ErrorKind::NotFound => {
                error.with_help("install it, add its folder to PATH, or give its full path")
            }
            io::ErrorKind::PermissionDenied => {
                error.with_help("make it executable, or name its interpreter first")
            }
            _ => error,
        }
    }
}
