//! A pipeline file: reading it, overriding its keys, and pointing errors at its lines.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;
use surmise_sdk::files::{parse_json, read_text};
use surmise_sdk::{Error, Result};

use super::faults::{faults, wants_text};
use super::from_toml;
use super::locate::{self, Syntax};
use super::schema::{self, Table};
use super::validate::validate;
use crate::secrets::{self, Secrets};

/// The most keys in the path of a `--set`.
const MAX_KEY_DEPTH: usize = 32;
/// Its parser needs some twenty times the text in memory before it looks at the nesting.
const MAX_TOML_BYTES: usize = 16 << 20;

pub struct Pipeline {
    path: PathBuf,
    /// The folder that its paths are relative to, if that is not its own.
    pub base: Option<PathBuf>,
    syntax: Syntax,
    text: String,
    /// The keys that `--set` changed, each with its value as it was typed.
    overridden: Vec<(Vec<String>, String)>,
    /// The content, with overrides applied and secrets filled in.
    pub(crate) document: Value,
    pub secrets: Secrets,
}

impl Pipeline {
    pub fn read(path: &Path, overrides: &[String]) -> Result<Self> {
        let mut pipeline = Self::read_without_secrets(path)?;
        overrides.iter().try_for_each(|assignment| pipeline.set(assignment))?;
        pipeline.fill_in_secrets().map_err(|error| pipeline.locate(error))?;
        Ok(pipeline)
    }

    /// Leaves each `${env:NAME}` as it is written, which is how a model names it too.
    pub(crate) fn read_without_secrets(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let syntax = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "toml" && text.len() > MAX_TOML_BYTES => {
                return Err(Error::invalid("a pipeline in TOML may have at most 16 MiB")
                    .in_file(path.display()));
            }
            Some(extension) if extension == "toml" => Syntax::Toml,
            Some(extension) if extension == "json" => Syntax::Json,
            _ => {
                return Err(Error::invalid("the file's name must end in `.toml` or `.json`")
                    .in_file(path.display()));
            }
        };
        let document = match syntax {
            Syntax::Json => Ok(parse_json::<Table>(&text, path)?.into()),
            Syntax::Toml => {
                let table = toml::from_str(&text).map_err(|error| {
                    let place = locate::place(path, &text, error.span().map(|span| span.start));
                    Error::invalid(error.message()).in_file(place)
                })?;
                from_toml::to_json(toml::Value::Table(table), &[])
            }
        };
        let (base, overridden, secrets, content) = Default::default();
        let mut pipeline =
            Self { path: path.into(), base, syntax, text, overridden, document: content, secrets };
        pipeline.document = document.map_err(|error| pipeline.locate(error))?;
        Ok(pipeline)
    }

    fn set(&mut self, assignment: &str) -> Result<()> {
        let refuse =
            |cause: &str| Error::invalid(format!("cannot apply `--set {assignment}`: {cause}"));
        let (key, text) =
            assignment.split_once('=').ok_or_else(|| refuse("it must be KEY=VALUE"))?;
        let keys: Vec<String> = key.split('.').map(|key| key.trim().into()).collect();
        if keys.len() > MAX_KEY_DEPTH {
            return Err(refuse("the key is nested too deeply"));
        }
        let mut slot = &mut self.document;
        for key in &keys {
            if slot.is_null() {
                *slot = Table::new().into();
            }
            slot = match slot {
                Value::Object(table) => table.entry(key).or_insert(Value::Null),
                Value::Array(items) => key
                    .parse()
                    .ok()
                    .and_then(|index: usize| items.get_mut(index))
                    .ok_or_else(|| refuse("the list has no such entry"))?,
                _ => return Err(refuse(&format!("`{key}` is not inside a table"))),
            };
        }
        // Shells strip quotes, so whatever is not a JSON or TOML value is a string.
        let as_toml =
            || toml::from_str::<toml::Table>(&format!("value = {text}")).ok()?.remove("value");
        *slot = match (serde_json::from_str(text), as_toml()) {
            (Ok(json), _) => json,
            (_, None | Some(toml::Value::Datetime(_))) => text.into(),
            (_, Some(value)) => {
                from_toml::to_json(value, &keys).map_err(|it| refuse(it.message()))?
            }
        };
        self.overridden.push((keys, text.into()));
        Ok(())
    }

    /// Shells strip quotes, so `--set` cannot tell `0` from `"0"`. Where `schema` wants text, it is text.
    pub fn read_overrides_as(&mut self, schema: impl FnOnce() -> Value) {
        let is_scalar = |value: &Value| value.is_number() || value.is_boolean();
        let pointer = |keys: &[String]| -> String {
            keys.iter()
                .map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1")))
                .collect()
        };
        let doubtful = self.overridden.iter().rev();
        let mut doubtful = Vec::from_iter(
            doubtful
                .filter(|(keys, _)| self.document.pointer(&pointer(keys)).is_some_and(is_scalar)),
        );
        if doubtful.is_empty() {
            return;
        }
        let (schema, document) = (schema(), self.document.clone());
        let faults = faults(&schema, &document);
        doubtful.retain(|(keys, _)| wants_text(&faults, keys));
        for (keys, text) in doubtful {
            if let Some(slot) = self.document.pointer_mut(&pointer(keys)).filter(|it| is_scalar(it))
            {
                *slot = text.as_str().into();
            }
        }
    }

    fn fill_in_secrets(&mut self) -> Result<()> {
        let examples = ["accept", "reject", "tokens", "words"].map(|key| ["examples", key]);
        for keys in examples.iter().map(|keys| &keys[..]).chain([&["algebra"][..], &["arguments"]])
        {
            let mut found = keys.iter().fold(&self.document, |table, key| &table[key]).clone();
            // The name of an input may hold one, and is saved as it is written.
            let words =
                found.as_array_mut().filter(|_| keys.ends_with(&["words"])).into_iter().flatten();
            words
                .filter_map(Value::as_array_mut)
                .for_each(|word| word.retain(|it| !it.is_string()));
            if secrets::mentioned_in(&found) {
                let error = Error::invalid(
                    "a secret cannot stand here, because the model would give it away",
                );
                return Err(keys.iter().rev().fold(error, Error::at));
            }
        }
        self.secrets = Secrets::expand(&mut self.document)?;
        Ok(())
    }

    /// The file's name without its extension.
    pub fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// The folder that its paths are relative to.
    pub(crate) fn folder(&self) -> &Path {
        let folder = self.base.as_deref().or(self.path.parent());
        folder.filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// The libraries and folders under `plugins`. A value of another type is refused with the other settings.
    pub fn plugins(&self) -> Vec<PathBuf> {
        let listed = self.document["plugins"].as_array().into_iter().flatten();
        listed.filter_map(Value::as_str).map(|path| self.folder().join(path)).collect()
    }

    /// The pipeline's own file, and every other that one of its strings names, outside these keys.
    pub(crate) fn named_files(&self, skipped: &[&str]) -> Vec<PathBuf> {
        let (mut files, mut open) = (vec![self.path.clone()], vec![&self.document]);
        while let Some(value) = open.pop() {
            match value {
                Value::String(text) => {
                    files.extend(Some(self.folder().join(text)).filter(|it| it.is_file()))
                }
                Value::Array(items) => open.extend(items),
                Value::Object(table) => open.extend(
                    table.iter().filter(|it| !skipped.contains(&it.0.as_str())).map(|it| it.1),
                ),
                _ => {}
            }
        }
        files
    }

    pub(crate) fn seed(&self) -> u64 {
        self.document["seed"].as_u64().unwrap_or(0)
    }

    /// Checks the pipeline against its job's schema, and reads the job's own keys.
    pub(crate) fn settings<T: DeserializeOwned>(&self, schema: Value) -> Result<T> {
        validate(&self.document, &schema, "the pipeline")?;
        let mut own = self.document.as_object().cloned().unwrap_or_default();
        own.retain(|key, _| !schema::COMMON_KEYS.contains(&key.as_str()));
        surmise_sdk::host::parse_options(&own.into())
    }

    /// Gives an error that blames an option the place where that option stands.
    pub fn locate(&self, error: Error) -> Error {
        if error.place().is_some() || error.option().is_empty() {
            return error;
        }
        let blamed = error.option();
        let place = match self.overridden.iter().rev().find(|(keys, _)| blamed.starts_with(keys)) {
            Some((keys, _)) => format!("--set {}", keys.join(".")),
            None => locate::place(
                &self.path,
                &self.text,
                locate::offset(&self.text, self.syntax, blamed),
            ),
        };
        error.in_file(place)
    }
}
