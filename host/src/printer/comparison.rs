//! A comparison, for the terminal.

use std::path::Path;

use serde_json::Value;

use surmise_engine::diff::{Comparison, Difference, Parting};
use surmise_text::{count, grouped, plain};

use super::words;

/// The rest of a longer list is left to `--json`.
const MOST_SHOWN: usize = 40;
const MOST_CHARACTERS: usize = 400;

pub(crate) fn describe(found: &Comparison, a: &Path, b: &Path) -> String {
    let symbols = found.symbols;
    let mut lines = vec![format!("a: {}", a.display()), format!("b: {}", b.display())];
    for (side, unshared) in [("a", &found.only_in_a), ("b", &found.only_in_b)] {
        if !unshared.is_empty() {
            lines.push(format!(
                "{symbols} only in {side}, not compared: {}",
                shortened(&unshared.join(", "))
            ));
        }
    }
    for (side, unknown) in [("a", &found.unknown_in_a), ("b", &found.unknown_in_b)] {
        lines.extend(unknown.iter().map(|word| {
            format!(
                "words unknown to {side}, not compared, such as: {}",
                shortened(&words::word(word))
            )
        }));
    }
    if let Some(bound) = found.word_length {
        lines.push(format!("words longer than {bound}, a model's `word_length`, are not compared"));
    }
    if !found.renamed.is_empty() {
        let renamed = found
            .renamed
            .iter()
            .map(|(ours, theirs)| vec![format!("  {} -> {}", name(ours), name(theirs))]);
        list(
            &mut lines,
            format!("{} renamed from a to b:", count(renamed.len(), "output")),
            renamed,
        );
    }
    if found.differences.is_empty() {
        let partly = !found.only_in_a.is_empty() || !found.only_in_b.is_empty();
        let scope =
            if partly { format!(" on the {symbols} that they share") } else { String::new() };
        let verdict = if found.unconfirmed > Some(0) {
            "the systems showed no difference in behaviour"
        } else if found.unknown_in_a.is_some() || found.unknown_in_b.is_some() {
            "wherever both are known, they agree"
        } else if found.equivalent {
            "equivalent"
        } else {
            "apart from those names, they behave alike"
        };
        lines.extend([String::new(), format!("{verdict}{scope}")]);
    } else {
        let title = format!(
            "{} in behaviour, shortest first:",
            count(found.differences.len(), "difference")
        );
        list(&mut lines, title, found.differences.iter().map(difference));
    }
    if let Some(unconfirmed) = found.unconfirmed {
        let note = match unconfirmed {
            0 if found.equivalent => "there was nothing to put to the systems".into(),
            0 => "the systems confirmed each of these".into(),
            _ => format!(
                "the systems did not confirm {} between the models, so one model is wrong: `surmise verify` says which",
                count(unconfirmed, "difference")
            ),
        };
        lines.extend([String::new(), note]);
    }
    if !found.complete {
        lines.extend([
            String::new(),
            "the search reached its limit, so longer words may show more".into(),
        ]);
    }
    lines.iter().map(|line| plain(line) + "\n").collect()
}

fn list(
    lines: &mut Vec<String>,
    title: String,
    entries: impl ExactSizeIterator<Item = Vec<String>>,
) {
    let hidden = entries.len().saturating_sub(MOST_SHOWN);
    lines.extend([String::new(), title]);
    lines.extend(entries.take(MOST_SHOWN).flatten());
    lines.extend((hidden > 0).then(|| format!("  and {hidden} more, which `--json` lists")));
}

fn difference(difference: &Difference) -> Vec<String> {
    let Difference { word, a, b, count, words: listed, .. } = difference;
    let shown = |word: &Value| {
        format!("  {}", if a.is_string() { words::word(word) } else { word.to_string() })
    };
    let mut lines = Vec::from_iter([word].into_iter().chain(listed.iter().skip(1)).map(shown));
    let has_more = *count as usize > lines.len();
    lines.extend(match (a.as_str(), b.as_str()) {
        (Some(a), Some(b)) => vec![format!("    a: {}", name(a)), format!("    b: {}", name(b))],
        _ => vec![acceptance(difference)],
    });
    if has_more {
        let total = grouped((*count).into()) + if *count == u32::MAX { " or more" } else { "" };
        lines.push(match listed.len() {
            0 => format!("    one of {total} shortest words; `--all` lists them"),
            listed => format!("    the first {listed} of {total} shortest words"),
        });
    }
    lines
}

fn acceptance(Difference { a, parting, .. }: &Difference) -> String {
    let place = match parting {
        Some(Parting { after, on }) if after == "" || *after == Value::Array(Vec::new()) => {
            format!("; they part at the start, on {}", shortened(on))
        }
        Some(Parting { after, on }) => format!("; they part after {after}, on {}", shortened(on)),
        None => String::new(),
    };
    format!("    only {} accepts it{place}", if *a == true { "a" } else { "b" })
}

fn name(symbol: &str) -> &str {
    if symbol.is_empty() { "\"\"" } else { symbol }
}

fn shortened(text: &str) -> String {
    text.char_indices()
        .nth(MOST_CHARACTERS)
        .map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}
