//! `surmise init`: the examples, which are built into the program.
//!
//! An example is `NAME.toml`, whose first line describes it, and the files in the folder `NAME`.

use std::path::{Path, PathBuf};

use surmise_sdk::{Error, Result};

use super::new_files::write_new_files;
use crate::terminal::println;
use surmise_text::suggest;

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

/// Each example's name and pipeline.
fn examples() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    let pipelines = FILES.iter().filter(|(path, _)| Path::new(path).components().count() == 1);
    pipelines.filter_map(|&(path, content)| Some((path.strip_suffix(".toml")?, content)))
}

pub(super) fn list() -> Result<()> {
    for (name, pipeline) in examples() {
        let pipeline = String::from_utf8_lossy(pipeline);
        println(format_args!(
            "{name:<16} {}",
            pipeline.lines().next().unwrap_or_default().trim_start_matches("# ")
        ))?;
    }
    println("\nWrite one out with `surmise init EXAMPLE DIR`.")
}

pub(super) fn write(example: &str, folder: &Path) -> Result<()> {
    let (_, pipeline) = examples().find(|(name, _)| *name == example).ok_or_else(|| {
        Error::invalid(format!("there is no example `{example}`"))
            .with_help(suggest(example, examples().map(|(name, _)| name)))
    })?;
    let path = folder.join("pipeline.toml");
    let companions = FILES
        .iter()
        .filter(|(file, _)| Path::new(file).starts_with(example))
        .map(|&(file, content)| (folder.join(file), content));
    write_new_files(
        &std::iter::once((path.clone(), pipeline))
            .chain(companions)
            .collect::<Vec<(PathBuf, &[u8])>>(),
    )?;
    let text = String::from_utf8_lossy(pipeline);
    // An indented line of its opening comment is a command that must come first.
    let opening = text.lines().take_while(|line| line.starts_with('#'));
    let first = opening.filter_map(|line| line.strip_prefix("#   "));
    let first =
        String::from_iter(first.map(|line| format!("  (cd {} && {line})\n", folder.display())));
    println(format_args!("Wrote {0}. Run it with:\n{first}  surmise run {0}", path.display()))
}
