//! Reading text and model files, with errors that name the file and the place.

use std::num::NonZeroUsize;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use surmise_automata::saved::{
    SavedLabeller, SavedMealy, SavedPartial, SavedSfa, SavedSymbolicMealy,
};
use surmise_automata::{NamedMealy, dot};

use crate::{Error, Result};

/// The largest model, pipeline or word file that is read.
const MAX_BYTES: u64 = 1 << 30;

/// The `format` of a model file.
#[doc(hidden)]
pub const MODEL_FORMAT: &str = "surmise-model";
/// The `version` of a model file that every release reads.
#[doc(hidden)]
pub const MODEL_VERSION: u64 = 1;
/// The `version` of one with a `word_length`, which release 1 would take to hold for all words.
const BOUNDED_VERSION: u64 = 2;
/// The `version` of a partial one, which earlier releases would call damaged.
const PARTIAL_VERSION: u64 = 3;
/// Opens a comment that holds a caveat, in DOT.
const DOT_CAVEAT: &str = "// surmise: ";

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
    /// A symbolic automaton, whose guards are still JSON, or a DFA from DOT.
    Sfa(SavedSfa),
    /// A labeller, whose guards are still JSON, or a Moore machine from DOT.
    Labeller(SavedLabeller),
    /// A Mealy machine with arguments, whose guards are still JSON.
    SymbolicMealy(SavedSymbolicMealy),
    /// A Mealy machine with unknown transitions, which have no name among its outputs.
    #[doc(hidden)]
    PartialMealy(NamedMealy),
    /// An acceptor or a labeller that has no answer for some words.
    #[doc(hidden)]
    Partial(SavedPartial),
    /// A model that is not an automaton.
    #[doc(hidden)]
    Other {
        /// Its `kind`.
        kind: String,
        /// The whole file.
        text: String,
    },
}

/// What a model file says against its own model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[doc(hidden)]
#[non_exhaustive]
pub struct Caveats {
    /// Its run had not finished, so it may be wrong anywhere.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unfinished: bool,
    /// It claims nothing about longer words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub word_length: Option<NonZeroUsize>,
    /// It was learned from a log, and the system was asked nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub mined: bool,
    /// What it leaves out is unknown.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
}

impl Caveats {
    /// The lowest `version` of a `model.json` that no release misreads.
    pub fn version(&self) -> u64 {
        match self {
            Self { partial: true, .. } => PARTIAL_VERSION,
            Self { word_length: Some(_), .. } => BOUNDED_VERSION,
            _ => MODEL_VERSION,
        }
    }

    /// Each caveat as a sentence's predicate, to follow a name for the model.
    pub fn predicates(&self) -> impl Iterator<Item = String> + use<> {
        let unfinished = self
            .unfinished
            .then(|| "is unfinished: its run did not reach its end, so it may be wrong".into());
        let bounded = self
            .word_length
            .map(|length| format!("claims nothing about words longer than {length}"));
        let mined = self.mined.then(|| "was mined from a log, and is untested".into());
        let partial = self
            .partial
            .then(|| "is partial: where it has no transition, what happens is unknown".into());
        [unfinished, bounded, mined, partial].into_iter().flatten()
    }

    /// The comments that record them in DOT, each on a line.
    pub fn to_dot(&self) -> String {
        let flags =
            [(self.unfinished, "unfinished"), (self.mined, "mined"), (self.partial, "partial")];
        let flags = flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1.into());
        let bounded = self.word_length.map(|length| format!("word_length {length}"));
        let notes = flags.chain(bounded);
        notes.map(|note: String| format!("  {DOT_CAVEAT}{note}\n")).collect()
    }

    fn from_dot(text: &str) -> Self {
        let notes = || text.lines().filter_map(|line| line.trim().strip_prefix(DOT_CAVEAT));
        Self {
            unfinished: notes().any(|note| note == "unfinished"),
            mined: notes().any(|note| note == "mined"),
            partial: notes().any(|note| note == "partial"),
            word_length: notes().find_map(|note| note.strip_prefix("word_length ")?.parse().ok()),
        }
    }
}

/// Reads a `model.json`, or a machine in DOT, and logs a warning if the file says that the model
/// is unfinished, mined or only for short words. It refuses a partial model, and never causes a library to load.
pub fn read_model(path: &Path) -> Result<ModelFile> {
    let (model, caveats) = read(path, false)?;
    for predicate in caveats.predicates() {
        tracing::warn!("the model {} {predicate}", path.display());
    }
    Ok(model)
}

/// Like [`read_model`], for a caller that honours the caveats itself, and takes a partial model.
#[doc(hidden)]
pub fn read_any_model(path: &Path) -> Result<(ModelFile, Caveats)> {
    read(path, true)
}

fn read(path: &Path, takes_partial: bool) -> Result<(ModelFile, Caveats)> {
    const NEEDS_WHOLE: &str = "a partial model serves as a `prior`, but not here";
    let text = read_text(path)?;
    if text.trim_start().starts_with('{') {
        return match json_model(text, path)? {
            (_, Caveats { partial: true, .. }) if !takes_partial => {
                Err(Error::invalid("the model has unknown transitions")
                    .in_file(path.display())
                    .with_help(NEEDS_WHOLE))
            }
            found => Ok(found),
        };
    }
    let place = |error: &dot::Error| format!("{}:{}:{}", path.display(), error.line, error.column);
    let (model, warnings) = dot::read(&text).map_err(|error| {
        let refusal = Error::invalid(&error.message).in_file(place(&error));
        error.help.into_iter().fold(refusal, Error::with_help)
    })?;
    for warning in warnings {
        tracing::warn!("{}: {}", place(&warning), warning.message);
    }
    let caveats = Caveats::from_dot(&text);
    let model = match model {
        dot::Model::Mealy(model) => ModelFile::Mealy(model),
        dot::Model::PartialMealy(_, gap) if !takes_partial => {
            return Err(Error::invalid(&gap.message).in_file(place(&gap)).with_help(NEEDS_WHOLE));
        }
        dot::Model::PartialMealy(model, gap) => {
            if !caveats.partial {
                let (place, gap) = (place(&gap), gap.message);
                tracing::warn!(
                    "{place}: {gap}, so the model is partial: what it leaves out is unknown"
                );
            }
            ModelFile::PartialMealy(model)
        }
        dot::Model::Dfa(model) => ModelFile::Sfa(model),
        dot::Model::Moore(model) => ModelFile::Labeller(model),
    };
    let partial = matches!(model, ModelFile::PartialMealy(_));
    Ok((model, Caveats { partial, ..caveats }))
}

fn json_model(text: String, path: &Path) -> Result<(ModelFile, Caveats)> {
    #[derive(Deserialize)]
    struct Header {
        format: Option<String>,
        version: Option<u64>,
        kind: Option<String>,
        // Not flattened, which would hold the whole file in memory once more.
        #[serde(default)]
        unfinished: bool,
        word_length: Option<NonZeroUsize>,
        #[serde(default)]
        mined: bool,
        #[serde(default)]
        partial: bool,
    }

    let refuse = |cause: String| Error::invalid(cause).in_file(path.display());
    let header: Header = parse_json(&text, path)?;
    if header.format.as_deref() != Some(MODEL_FORMAT) {
        return Err(refuse(format!("this is not a model: its `format` is not {MODEL_FORMAT:?}")));
    }
    let Header { unfinished, word_length, mined, partial, .. } = header;
    let caveats = Caveats { unfinished, word_length, mined, partial };
    match header.version {
        Some(version) if (MODEL_VERSION..=PARTIAL_VERSION).contains(&version) => {}
        Some(version) if version > PARTIAL_VERSION => {
            return Err(refuse(format!("the model has format version {version}"))
                .with_help("use a newer release of Surmise"));
        }
        _ => return Err(refuse(format!("the model's `version` must be {}", caveats.version()))),
    }
    let model = match header.kind {
        Some(kind) if partial && kind == "mealy" => {
            let saved: SavedMealy = parse_json(&text, path)?;
            ModelFile::PartialMealy(saved.load_as(true).map_err(refuse)?)
        }
        Some(kind) if partial && (kind == "sfa" || kind == "labeller") => {
            let saved = SavedPartial { has_labels: kind == "labeller", ..parse_json(&text, path)? };
            saved.outline().check_states().map_err(refuse)?;
            ModelFile::Partial(saved)
        }
        Some(kind) if kind == "mealy" => {
            ModelFile::Mealy(parse_json::<SavedMealy>(&text, path)?.load().map_err(refuse)?)
        }
        Some(kind) if kind == "sfa" => {
            let sfa: SavedSfa = parse_json(&text, path)?;
            sfa.check_states().map_err(refuse)?;
            ModelFile::Sfa(sfa)
        }
        Some(kind) if kind == "labeller" => {
            let labeller: SavedLabeller = parse_json(&text, path)?;
            labeller.outline().check_states().map_err(refuse)?;
            ModelFile::Labeller(labeller)
        }
        Some(kind) if kind == "symbolic-mealy" => {
            let machine: SavedSymbolicMealy = parse_json(&text, path)?;
            machine.check_names().map_err(refuse)?;
            ModelFile::SymbolicMealy(machine)
        }
        Some(kind) => ModelFile::Other { kind, text },
        None => return Err(refuse("the model has no `kind`".into())),
    };
    Ok((model, caveats))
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
