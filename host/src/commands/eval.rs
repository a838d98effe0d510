//! `surmise eval`: runs a model on words or on a data file.

use std::io::{self, BufRead, Read, Write};
use std::path::Path;

use serde_json::Value;
use surmise_data::DataFlags;
use surmise_engine::loaded::Loaded;
use surmise_engine::model::Model;
use surmise_engine::registry::{Registry, Sources};
use surmise_engine::signals;
use surmise_sdk::files::read_text;
use surmise_sdk::{Error, Result};

use crate::terminal::{print_lines, written};

/// The longest line of stdin.
const MAX_LINE_BYTES: u64 = 1 << 26;

pub(super) fn run(
    path: &Path,
    file: Option<&Path>,
    flags: &DataFlags,
    sources: &Sources,
) -> Result<()> {
    match Model::read(path)? {
        (Model::Stl(model), _) => print_lines(signals::eval(&model, file, flags)?),
        (Model::Automaton(model), caveats) => {
            let model = Loaded::new((model, caveats), path, || Registry::load(sources, &[]))?;
            each_word(file, |line| model.predict(line))
        }
    }
}

/// Answers each line as it comes, so that another program can hold a dialogue over stdin.
fn each_word(file: Option<&Path>, answer: impl Fn(&str) -> Result<Value>) -> Result<()> {
    let (name, mut input): (String, Box<dyn BufRead>) =
        match file.filter(|&path| path != Path::new("-")) {
            Some(path) => (path.display().to_string(), Box::new(io::Cursor::new(read_text(path)?))),
            None => ("stdin".into(), Box::new(io::stdin().lock())),
        };
    let (mut stdout, mut line) = (io::stdout().lock(), String::new());
    for number in 1.. {
        let here = |error: Error| error.in_file(format!("{name}:{number}"));
        line.clear();
        match input
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_line(&mut line)
            .map_err(|cause| here(Error::invalid(cause)))? as u64
        {
            0 => break,
            MAX_LINE_BYTES => return Err(here(Error::invalid("the line is longer than 64 MiB"))),
            _ => {}
        }
        if line.trim_start_matches('\u{feff}').trim().is_empty() {
            continue;
        }
        if !written(writeln!(
            stdout,
            "{}",
            surmise_text::defused(&answer(&line).map_err(here)?.to_string())
        ))? {
            break;
        }
    }
    Ok(())
}
