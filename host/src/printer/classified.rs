//! What a `classify` run found, for the terminal.

use surmise_engine::model::{Scope, StlModel, clauses};
use surmise_engine::outcome::classified::{Confusion, Status, Summary};
use surmise_report::Written;
use surmise_text::{count, plain};

use crate::concealed::redact;

/// The terminal shows a confusion matrix up to this size, and this many misclassified traces.
const MOST_SHOWN: usize = 10;
const MOST_CLAUSES: usize = 40;

pub(super) fn text(summary: &Summary, model: &StlModel, written: &Written) -> String {
    let is_envelope = model.scope == Scope::Samples;
    let shape = match (is_envelope, model.tree()) {
        (true, _) => format!("an envelope of {}", count(summary.primitives, "bound")),
        (_, Some(_)) => format!("a tree with {}", count(summary.primitives, "primitive")),
        _ => format!(
            "{} with {}",
            count(model.trees.len(), "tree"),
            count(summary.primitives, "primitive")
        ),
    };
    let mut lines =
        vec![format!("Learned {shape} from {}, in {:.1} s.", summary.data, summary.seconds)];
    let (formulas, vocabulary) = (model.formulas(), model.vocabulary());
    if is_envelope {
        let all = clauses(&formulas[0].1);
        lines.extend([String::new(), "A sample is normal while:".into()]);
        lines.extend(
            all.iter().take(MOST_CLAUSES).map(|it| format!("  {}", it.to_sentence(vocabulary))),
        );
        lines.extend(
            (all.len() > MOST_CLAUSES).then(|| {
                format!("  and {} more, which the report lists", all.len() - MOST_CLAUSES)
            }),
        );
    }
    for (label, formula) in formulas.iter().filter(|_| !is_envelope) {
        let (text, sentence) = (formula.to_text(vocabulary), formula.to_sentence(vocabulary));
        lines.extend([
            String::new(),
            format!("{label}: {text}"),
            format!("  That is: {sentence}."),
        ]);
    }
    let definitions =
        formulas.first().map(|it| model.derived.definitions(&it.1.to_text(vocabulary)));
    lines.extend(definitions.into_iter().flatten().map(|it| format!("  where {it}")));
    lines.extend([String::new(), summary.statement.clone()]);
    // Without a test set, an envelope's statement says all.
    let has_details = !is_envelope || summary.status == Status::Tested;
    if has_details && summary.confusion.labels.len() <= MOST_SHOWN {
        lines.push(String::new());
        lines.extend(matrix(&summary.confusion));
    }
    if has_details && !summary.misclassified.is_empty() {
        let names: Vec<&str> = summary
            .misclassified
            .iter()
            .take(MOST_SHOWN)
            .map(|mistake| mistake.trace.as_str())
            .collect();
        let more = if names.len() < summary.misclassified.len() { ", …" } else { "" };
        lines.extend([String::new(), format!("Misclassified: {}{more}", names.join(", "))]);
    }
    lines.extend([
        String::new(),
        format!("Wrote model.json, summary.json and report.html to {}", written.folder.display()),
    ]);
    lines.iter().map(|line| plain(&redact(line))).collect::<Vec<_>>().join("\n")
}

fn matrix(confusion: &Confusion) -> impl Iterator<Item = String> {
    const CORNER: &str = "label \\ predicted";
    let longest = confusion.labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
    let (first, width) = (longest.max(CORNER.len()), longest.max(6));
    let line = move |head: &str, cells: Vec<String>| {
        cells
            .iter()
            .fold(format!("  {head:<first$}"), |line, cell| format!("{line}  {cell:>width$}"))
    };
    let rows = confusion
        .labels
        .iter()
        .zip(&confusion.counts)
        .map(move |(label, row)| line(label, row.iter().map(usize::to_string).collect()));
    std::iter::once(line(CORNER, confusion.labels.clone())).chain(rows)
}
