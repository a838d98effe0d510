//! Reading text and model files, with errors that name the file and the place.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use surmise_automata::saved::{SavedMealy, SavedSfa};
use surmise_automata::{NamedMealy, dot};

use crate::{Error, Result};

/// The largest model, pipeline or word file that is read.
const MAX_BYTES: u64 = 1 << 30;

/// The `format` of a model file.
#[doc(hidden)]
pub const MODEL_FORMAT: &str = "surmise-model";
/// The `version` of the model files that this release writes, and the highest that it reads.
#[doc(hidden)]
pub const MODEL_VERSION: u64 = 1;

/// Reads a text file: UTF-8, or UTF-16 with a byte order mark.
pub fn read_text(path: &Path) -> Result<String> {
    use std::io::Read;
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!("cannot read the file: {cause}")).in_file(path.display())
    };
    let too_large = || refuse(&"it is larger than 1 GiB");
    let file = std::fs::File::open(path).map_err(|cause| refuse(&cause))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    if file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(|cause| refuse(&cause))? as u64
        > MAX_BYTES
    {
        return Err(too_large());
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let line =
                text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count()
                    + 1;
            Err(Error::invalid("the file is not UTF-8 text")
                .in_file(format!("{}:{line}", path.display()))
                .with_help("save it as UTF-8"))
        }
    }
}

/// What a model file holds.
#[non_exhaustive]
pub enum ModelFile {
    /// A Mealy machine, from JSON or DOT.
    Mealy(NamedMealy),
    /// A symbolic automaton, whose guards are still JSON.
    Sfa(SavedSfa),
    /// A model that is not an automaton.
    #[doc(hidden)]
    Other {
        /// Its `kind`.
        kind: String,
        /// The whole file.
        text: String,
    },
}

/// Reads a `model.json`, or a Mealy machine in DOT. It never causes a library to load.
pub fn read_model(path: &Path) -> Result<ModelFile> {
    #[derive(Deserialize)]
    struct Header {
        format: Option<String>,
        version: Option<u64>,
        kind: Option<String>,
    }

    let text = read_text(path)?;
    let refuse = |cause: String| Error::invalid(cause).in_file(path.display());
    if !text.trim_start().starts_with('{') {
        let place =
            |error: &dot::Error| format!("{}:{}:{}", path.display(), error.line, error.column);
        return dot::read_mealy(&text)
            .map(ModelFile::Mealy)
            .map_err(|error| Error::invalid(&error.message).in_file(place(&error)));
    }
    let header: Header = parse_json(&text, path)?;
    if header.format.as_deref() != Some(MODEL_FORMAT) {
        return Err(refuse(format!("this is not a model: its `format` is not {MODEL_FORMAT:?}")));
    }
    match header.version {
        Some(MODEL_VERSION) => {}
        Some(version) if version > MODEL_VERSION => {
            return Err(refuse(format!("the model has format version {version}"))
                .with_help("use a newer release of Surmise"));
        }
        _ => return Err(refuse(format!("the model's `version` must be {MODEL_VERSION}"))),
    }
    match header.kind.as_deref() {
        Some("mealy") => {
            parse_json::<SavedMealy>(&text, path)?.load().map(ModelFile::Mealy).map_err(refuse)
        }
        Some("sfa") => {
            let sfa: SavedSfa = parse_json(&text, path)?;
            sfa.check_states().map_err(refuse)?;
            Ok(ModelFile::Sfa(sfa))
        }
        Some(kind) => Ok(ModelFile::Other { kind: kind.into(), text }),
        None => Err(refuse("the model has no `kind`".into())),
    }
}

/// Parses the JSON text of the file at `path`.
#[doc(hidden)]
pub fn parse_json<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        let message = error.to_string();
        let cause = message.trim_end_matches(&format!(" at line {line} column {column}"));
        Error::invalid(cause).in_file(format!("{}:{line}:{column}", path.display()))
    })
}
