//! `surmise eval`: runs a model on words or on a data file.

use std::io::{self, BufRead, Read, Write};
use std::path::Path;

use serde_json::Value;
use surmise_engine::loaded::Loaded;
use surmise_engine::model::{Model, StlModel};
use surmise_engine::registry::{Registry, Sources};
use surmise_engine::signals::Evaluation;
use surmise_report::ReportFile;
use surmise_sdk::files::read_text;
use surmise_sdk::{Error, Result};

use crate::cli::EvalArgs;
use crate::terminal::written;

/// The longest line of stdin.
const MAX_LINE_BYTES: u64 = 1 << 26;

pub(super) fn run(arguments: &EvalArgs, sources: &Sources) -> Result<()> {
    let EvalArgs { model: path, file, window, stride, report, .. } = arguments;
    match Model::read(path)? {
        (Model::Stl(model), _) => signals(&model, arguments),
        _ if window.is_some() || stride.is_some() || report.is_some() => {
            Err(Error::invalid("`--window`, `--stride` and `--report` are for models of signals")
                .in_file(path.display()))
        }
        (Model::Automaton(model), caveats) => {
            let model = Loaded::new((model, caveats), path, || Registry::load(sources, &[]))?;
            each_word(file.as_deref(), |line| model.predict(line))
        }
    }
}

fn signals(model: &StlModel, arguments: &EvalArgs) -> Result<()> {
    let EvalArgs { file, window, stride, report, data: flags, .. } = arguments;
    let file = file.as_deref().ok_or_else(|| {
        Error::invalid("an STL model runs on a data file").with_help("name one after the model")
    })?;
    let mut stdout = io::stdout().lock();
    let output = &mut |lines: &[u8]| written(stdout.write_all(lines).and_then(|()| stdout.flush()));
    let evaluation =
        Evaluation { model, flags, window: window.as_deref(), stride: stride.as_deref(), output };
    if file == Path::new("-") {
        return match report {
            Some(_) => Err(Error::invalid("`--report` needs a file")
                .with_help("save the stream, or use `monitor --report`")),
            None => evaluation.stream(&mut io::stdin().lock()),
        };
    }
    let report = report.as_deref().map(ReportFile::open).transpose()?;
    let (traces, warnings) = evaluation.file(file, report.is_some())?;
    report.map_or(Ok(()), |report| report.write_evaluated(model, file, &traces, &warnings))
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
