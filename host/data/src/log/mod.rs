//! Logs as people have them: chooses the reader of each file.

mod abbadingo;
mod json_events;
mod json_lines;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use surmise_sdk::{Error, Result};
use surmise_text::count;

pub use crate::events::{Event, LogFlags, LogFormat, RawLog, Session, Shape, ValueId, lookalikes};
use crate::source::lines;
use crate::table::{Written, read_events};
use crate::{source, xlsx};

/// Reads a file, or all files of a folder. There is at least one session.
pub fn read(path: &Path, flags: &LogFlags) -> Result<RawLog> {
    let mut log = RawLog::default();
    for file in files(path)? {
        log.files.push(file.display().to_string());
        read_file(&file, flags, &mut log)?;
    }
    match log.sessions.is_empty() {
        true => Err(Error::invalid("the log has no traces").in_file(path.display())),
        false => Ok(log),
    }
}

/// A folder's hidden files and subfolders are passed over.
fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries = path.read_dir().and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|cause| source::unreadable(path, cause))?;
    let is_hidden = |file: &Path| {
        file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['.', '~']))
    };
    files.retain(|file| file.is_file() && !is_hidden(file));
    files.sort();
    Ok(files)
}

fn read_file(path: &Path, flags: &LogFlags, log: &mut RawLog) -> Result<()> {
    let is_workbook = matches!(source::extension(path).as_str(), "xlsx" | "xlsm");
    if flags.format.map_or(is_workbook, |format| format == LogFormat::Xlsx) {
        let (sheet, sheets) = xlsx::choose_sheet(path, |sheet| sheet.csv.len())?;
        if sheets > 1 {
            log.warn(format!(
                "of {}, only the fullest was read: `{}`",
                count(sheets, "sheet"),
                sheet.name
            ));
        }
        return read_events(&sheet.csv, Written::FromSheet, flags, log);
    }
    read_text(&source::text(path)?, flags, log)
}

fn read_text(text: &str, flags: &LogFlags, log: &mut RawLog) -> Result<()> {
    let Some((number, first)) = lines(text).next() else { return Ok(()) };
    // Below a comment, which is then refused as one.
    let is_record =
        |(_, line): (u32, &str)| line.starts_with(r#"{"word""#) && !first.starts_with('[');
    match flags.format {
        Some(LogFormat::Text) => {
            let event = |(line, text)| Event { input: log.text(text), output: None, line };
            let events = lines(text).map(event).collect();
            log.add(Shape::Messages, Session { line: number, events, ..Session::default() })
        }
        Some(LogFormat::Jsonl) => json_lines::read(text, flags, log),
        Some(LogFormat::Abbadingo) => abbadingo::read(text, log),
        None if first.starts_with('{') || lines(text).take(3).any(is_record) => json_lines::read(text, flags, log),
        None if first.strip_prefix('[').is_some_and(|it| it.is_empty() || it.starts_with(['{', '"'])) => {
            Err(Error::invalid("this is a JSON list, where each line must be an object")
                .in_file(log.here(number))
                .with_help(r#"write a line such as {"word": ["a", "b"], "answer": ["x", "y"]} for each trace"#))
        }
        None if flags.columns.is_none() && abbadingo::header(first).is_some() => abbadingo::read(text, log),
        _ => read_events(text, Written::Elsewhere, flags, log),
    }
}
