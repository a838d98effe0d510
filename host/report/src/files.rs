//! The files of a run, and how to tell them from a user's files of the same names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub(crate) const JOURNAL: &str = "journal.jsonl";
pub(crate) const MODEL: &str = "model.json";
pub(crate) const DOT: &str = "model.dot";
pub(crate) const REPORT: &str = "report.html";
pub(crate) const SUMMARY: &str = "summary.json";
pub(crate) const LOCK: &str = ".lock";
/// Holds an unfinished result that may not replace the one above it.
pub(crate) const SUBFOLDER: &str = "unfinished";

/// Each file says what it is within this many bytes.
const HEAD_BYTES: u64 = 1 << 16;

/// The start of a regular file, without its white space.
pub(crate) fn head(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    let file = path.is_file().then(|| File::open(path))?;
    file.and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut bytes)).ok()?;
    Some(String::from_utf8_lossy(&bytes).split_whitespace().collect())
}

/// Whether writing this file would destroy nothing but what a run of any release wrote there.
/// A model may have been copied or written by hand, so it counts only in a folder where a run has been.
pub(crate) fn is_ours(folder: &Path, name: &str) -> bool {
    let path = folder.join(name);
    let top = folder.ancestors().find(|folder| !folder.ends_with(SUBFOLDER)).unwrap_or(folder);
    let shows_a_run = |folder| [LOCK, SUMMARY, JOURNAL].iter().any(|name| is_marked(folder, name));
    let has_seen_a_run = || shows_a_run(folder) || shows_a_run(top);
    match head(&path) {
        None => path.symlink_metadata().is_err(),
        Some(text) if text.is_empty() => true,
        // Its header may be damaged.
        Some(text) if name == JOURNAL && text.contains(r#"{"word":"#) => has_seen_a_run(),
        Some(_) => is_marked(folder, name) && has_seen_a_run(),
    }
}

pub(crate) fn is_marked(folder: &Path, name: &str) -> bool {
    const JOURNAL_MARK: &str = r#"{"format":"surmise-journal""#;
    head(&folder.join(name)).is_some_and(|text| match name {
        LOCK => text.bytes().all(|byte| byte == 0),
        JOURNAL => {
            text.contains(&JOURNAL_MARK[1..]) || !text.is_empty() && JOURNAL_MARK.starts_with(&text)
        }
        SUMMARY => text.contains(r#""format":"surmise-summary""#),
        MODEL => text.contains(r#""format":"surmise-model""#),
        DOT => text.starts_with("digraphmodel{") && text.contains(r#"s0[label="s0"#),
        _ => is_page(&text),
    })
}

pub(crate) fn is_page(head: &str) -> bool {
    head.starts_with("<!doctypehtml>") && head.contains("·Surmise</title>")
}
