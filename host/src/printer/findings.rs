//! What properties, flows and queries have shown, for the terminal.

use surmise_engine::questions::{Audit, Finding, Flow, Found, Shortcut};
use surmise_text::{count, plain};

use super::words::{name, steps, word};
use crate::concealed::redact;

/// A run's summary leaves the rest to the report.
const MOST_SHORTCUTS: usize = 5;

/// Unless `is_settled`, a property that is not violated may yet be.
pub(super) fn properties(findings: &[Finding], is_settled: bool) -> Vec<String> {
    let lines = |finding: &Finding| {
        let name = &finding.name;
        match finding {
            Finding { holds: false, word, outputs, .. } => {
                [vec![format!("violated {name}, at the last step of")], steps(word, outputs)]
                    .concat()
            }
            Finding { unknown, vacuous, .. } if !unknown.is_null() => {
                let cause =
                    if *vacuous { "its premise never occurs" } else { "it is not violated" };
                vec![
                    format!("unknown  {name}: {cause} as far as the model is known"),
                    format!(
                        "         it does not know, for one, the last step of {}",
                        word(unknown)
                    ),
                ]
            }
            Finding { vacuous: true, .. } => {
                vec![format!("vacuous  {name} holds, but only because its premise never occurs")]
            }
            _ if is_settled => vec![format!("holds    {name}")],
            _ => vec![format!("open     {name} has no violation so far")],
        }
    };
    findings.iter().flat_map(lines).map(|line| redact(&line)).collect()
}

pub(super) fn shortcuts(shortcuts: &[Shortcut]) -> Vec<String> {
    let line = |it: &Shortcut| format!("shortcut {}: {}", breach(it), word(&it.word));
    let mut lines = Vec::from_iter(shortcuts.iter().take(MOST_SHORTCUTS).map(line));
    let hidden = shortcuts.len() - lines.len();
    lines.extend((hidden > 0).then(|| format!("         and {hidden} more, in the report")));
    lines
}

fn breach(Shortcut { inputs, .. }: &Shortcut) -> String {
    match inputs.as_array().map(Vec::as_slice) {
        Some([earlier, later]) => format!("{} and {} can be swapped", name(earlier), name(later)),
        _ => format!("{} can be skipped", word(inputs)),
    }
}

pub(crate) fn audit(audit: &Audit) -> String {
    let mut lines = properties(&audit.properties, true);
    for Flow { word, outputs, shortcuts } in &audit.flows {
        lines.extend((!lines.is_empty()).then(String::new));
        lines.push(match shortcuts.len() {
            0 if audit.partial => "flow     has no shortcut as far as the model is known".into(),
            0 => "flow     has no shortcut to its last step".into(),
            found => format!("flow     has {} to its last step", count(found, "shortcut")),
        });
        lines.extend(steps(word, outputs));
        for (shortcut, outputs) in shortcuts {
            lines.push(format!("shortcut {}", breach(shortcut)));
            lines.extend(steps(&shortcut.word, outputs));
        }
    }
    Vec::from_iter(lines.iter().map(|line| plain(line))).join("\n")
}

pub(crate) fn found(found: &Found) -> String {
    match found {
        Found { word, .. } if word.is_null() => "no word meets the query".into(),
        Found { word, label, .. } if !label.is_null() => format!("{word} -> {label}"),
        Found { word, outputs, .. } if outputs.is_null() => word.to_string(),
        _ => {
            let lines = [word(&found.word)].into_iter().chain(steps(&found.word, &found.outputs));
            Vec::from_iter(lines.map(|line| plain(&line))).join("\n")
        }
    }
}
