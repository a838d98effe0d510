//! The few lines that end a `learn` run.

use surmise_engine::model::SavedMachine;
use surmise_engine::outcome::learned::{Status, Summary};
use surmise_report::Written;
use surmise_text::{count, plain};

use super::findings;
use crate::concealed::redact;

/// Says what was learned, how far it was checked, and where the files are.
pub(super) fn text(summary: &Summary, model: Option<&SavedMachine>, written: &Written) -> String {
    let learned = model.map_or("nothing yet".into(), |model| format!("a {}", model.description()));
    let statement = redact(&summary.statement);
    let trust = match summary.status {
        Status::Exact => format!("exact    {statement}"),
        Status::Tested => format!("tested   {statement}"),
        Status::Stopped | Status::Running => {
            format!("stopped  {statement}; this is the best so far, and may be wrong")
        }
    };
    let replayed = if summary.replayed > 0 {
        format!(" ({} from the journal)", surmise_text::grouped(summary.replayed))
    } else {
        String::new()
    };
    let (queries, symbols) =
        (count(summary.total.queries, "query"), count(summary.total.symbols, "symbol"));
    let mut lines = vec![format!("learned  {learned}"), trust];
    lines.extend(summary.evidence.iter().map(|evidence| format!("evidence {evidence}")));
    lines.extend(findings::properties(&summary.properties, summary.status.is_finished()));
    lines.extend(summary.shortcuts.iter().flat_map(|shortcuts| findings::shortcuts(shortcuts)));
    lines.extend([
        format!(
            "cost     {queries}{replayed}, {symbols}, {}, {:.2} s",
            count(summary.equivalence_queries, "equivalence query"),
            summary.seconds
        ),
        format!(
            "files    {}: {}",
            redact(&written.folder.display().to_string()),
            written.files.join(", ")
        ),
    ]);
    Vec::from_iter(lines.iter().map(|line| plain(line))).join("\n")
}
