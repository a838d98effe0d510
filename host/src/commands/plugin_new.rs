//! `surmise plugins new`: starts a plugin crate from the template of its role.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};

use serde_json::Value;
use surmise_sdk::{Error, Result};

use super::new_files::write_new_files;
use crate::terminal::println;

/// A template's files, in which `PLUGIN_NAME` and `PLUGIN_LIBRARY` are filled in.
macro_rules! template {
    ($role:literal $(, $companion:literal)?) => {
        &[
            ("src/lib.rs", include_str!(concat!("../../templates/", $role, "/lib.rs"))),
            ("pipeline.toml", include_str!(concat!("../../templates/", $role, "/pipeline.toml"))),
            $(($companion, include_str!(concat!("../../templates/", $companion))),)?
        ]
    };
}

pub(super) fn run(role: &str, folder: &Path, sdk: Option<&str>) -> Result<()> {
    let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    if !plain || !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return Err(Error::invalid(format!("{name:?} cannot name a crate"))
            .with_help("use letters, digits, `-` and `_`, and start with a letter"));
    }
    let template: &[(&str, &str)] = match role {
        "algebra" => template!("algebra"),
        "learner" => template!("learner", "model.dot"),
        "tester" => template!("tester", "model.dot"),
        "classifier" => template!("classifier", "data.csv"),
        "miner" => template!("miner", "log.jsonl"),
        _ => template!("oracle"),
    };
    let library = library_path(name);
    // A JSON string is a TOML string too.
    let quoted = Value::from(library.as_str()).to_string();
    let fill =
        |text: &str| text.replace("PLUGIN_NAME", name).replace("\"PLUGIN_LIBRARY\"", &quoted);
    let mut files: Vec<(PathBuf, String)> =
        template.iter().map(|(file, text)| (folder.join(file), fill(text))).collect();
    let manifest = fill(include_str!("../../templates/manifest.toml"))
        .replace("\"SDK_SOURCE\"", &sdk_source(sdk)?);
    files.extend([
        (folder.join("Cargo.toml"), manifest),
        (folder.join(".gitignore"), "/target\n/out\n".into()),
    ]);
    write_new_files(&files)?;
    println(format_args!(
        "Wrote the {role} `{name}`. In {}, go on with:\n  cargo test\n  cargo build\n  surmise run pipeline.toml\n  surmise plugins test {library}",
        folder.display()
    ))
}

/// Where `cargo build`, run in the crate's folder and in this environment, puts the library.
fn library_path(name: &str) -> String {
    let set = |variable| std::env::var(variable).ok().filter(|folder| !folder.is_empty());
    let target = set("CARGO_TARGET_DIR").or_else(|| set("CARGO_BUILD_TARGET_DIR"));
    let file = format!("{DLL_PREFIX}{}{DLL_SUFFIX}", name.replace('-', "_"));
    Path::new(target.as_deref().unwrap_or("target")).join("debug").join(file).display().to_string()
}

/// The SDK's entry in the crate's manifest. Without `--sdk` it is the source that this program was built
/// from, if that is still there, and otherwise the registry's.
fn sdk_source(sdk: Option<&str>) -> Result<String> {
    // A JSON string is a TOML string too.
    let entry = |key: &str, value: &str| format!("{{ {key} = {} }}", Value::from(value));
    let at_path = |path: &Path| {
        let sdk = [path.join("sdk"), path.into()]
            .into_iter()
            .find(|folder| folder.join("src/bridge").is_dir())?;
        Some(entry("path", sdk.canonicalize().ok()?.to_str()?))
    };
    match sdk {
        Some(url) if url.contains("://") => Ok(entry("git", url)),
        Some(path) => at_path(Path::new(path)).ok_or_else(|| {
            Error::invalid(format!("there is no Surmise SDK at {path}")).with_help("name a checkout of Surmise, its `sdk` folder, or a URL such as `ssh://git@host/surmise`")
        }),
        None => Ok(at_path(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).unwrap_or_else(|| {
            tracing::warn!("the crate takes the SDK from the registry; `--sdk` names a checkout or a git URL instead");
            entry("version", env!("CARGO_PKG_VERSION"))
        })),
    }
}
