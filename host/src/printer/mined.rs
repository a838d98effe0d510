//! What a log has shown, for the terminal.

use serde_json::Value;
use surmise_engine::jobs::Departures;
use surmise_engine::model::SavedMachine;
use surmise_engine::outcome::mined::{Departure, Summary};
use surmise_report::Written;
use surmise_text::{count, grouped, plain};

use crate::concealed::redact;

/// A run's summary leaves the rest to its files.
const MOST_OUTVOTED: usize = 5;

pub(super) fn text(summary: &Summary, model: &SavedMachine, written: &Written) -> String {
    let mut lines = vec![
        format!("mined    a {}", model.description()),
        format!(
            "from     {}, {}, {:.2} s",
            count(summary.traces, "trace"),
            count(summary.events, "event"),
            summary.seconds
        ),
        format!("evidence {}", summary.evidence),
        format!("error    {}", summary.statement),
    ];
    if summary.outvoted_steps > 0 {
        let (answers, traces) =
            (count(summary.outvoted_steps, "answer"), count(summary.outvoted_traces, "trace"));
        lines.push(format!("outvoted {answers} in {traces}"));
        lines.extend(
            summary
                .outvoted
                .iter()
                .take(MOST_OUTVOTED)
                .map(|it| format!("         {}", departure(it))),
        );
        let hidden = summary.outvoted_steps.saturating_sub(MOST_OUTVOTED) as u64;
        lines.extend(
            (hidden > 0)
                .then(|| format!("         and {} more; see summary.json", grouped(hidden))),
        );
    }
    lines.push(format!("files    {}: {}", written.folder.display(), written.files.join(", ")));
    shown(&lines)
}

pub(crate) fn departures(found: &Departures) -> String {
    let line = |it: &Departure| {
        format!("{} {}", if it.expected.is_null() { "unknown " } else { "differs " }, departure(it))
    };
    let mut lines = Vec::from_iter(found.departures.iter().map(line));
    let [following, differing, unknown] =
        [found.traces - found.departures.len(), found.differing, found.unknown]
            .map(|it| grouped(it as u64));
    lines.push(format!(
        "{}: {following} as in the model, {differing} different, {unknown} unknown",
        count(found.traces, "trace")
    ));
    shown(&lines)
}

fn shown(lines: &[String]) -> String {
    Vec::from_iter(lines.iter().map(|line| plain(&redact(line)))).join("\n")
}

fn departure(
    Departure { trace, file, line, step, input, logged, expected, votes }: &Departure,
) -> String {
    let mut text = format!("{file}:{line}: ");
    text.extend(trace.iter().map(|name| format!("trace {name}, ")));
    text += &match step {
        Some(step) => format!("step {step}: {input} gave {logged}"),
        None => format!("the answer is {logged}"),
    };
    match (expected, votes) {
        (Value::Null, _) => text,
        (_, Some(votes)) => format!("{text}, against {} for {expected}", count(*votes, "vote")),
        (_, None) => format!("{text}, where the model has {expected}"),
    }
}
