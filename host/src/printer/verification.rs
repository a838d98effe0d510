//! What `verify` found, for the terminal.

use std::path::Path;

use surmise_engine::Cost;
use surmise_engine::jobs::{Replay, Verdict, Verification};
use surmise_text::{count, grouped, plain};

use super::findings;
use crate::concealed::redact;

const MOST_SHOWN: usize = 10;

pub(crate) fn of_model(Verification { verdict, properties, cost }: &Verification) -> String {
    let statement = match verdict {
        Verdict::Agrees { statement, .. } => {
            format!("The system agrees with the model: {}", plain(&redact(statement)))
        }
        Verdict::Differs { word, expected, found } => format!(
            "The system differs from the model.\nword     {word}\nmodel    {expected}\nsystem   {found}"
        ),
    };
    let is_settled = matches!(verdict, Verdict::Agrees { .. });
    finish(vec![statement], &findings::properties(properties, is_settled), *cost)
}

pub(crate) fn of_words(Replay { trials, properties, cost, .. }: &Replay, file: &Path) -> String {
    let judged = trials.iter().filter(|trial| !trial.expected.is_empty()).count();
    let misses = Vec::from_iter(trials.iter().filter_map(|trial| Some((trial, trial.miss()?))));
    let mut lines = vec![match misses.len() {
        0 => format!("The system answers as expected on {}.", count(judged, "word")),
        missed => format!(
            "The system differs on {} of {}.",
            grouped(missed as u64),
            count(judged, "word")
        ),
    }];
    for (trial, (source, expected)) in misses.iter().take(MOST_SHOWN) {
        let (place, word, found) = (plain(&file.display().to_string()), &trial.word, &trial.found);
        lines.push(format!(
            "{place}:{}\n  word     {word}\n  {source:<8} {expected}\n  system   {found}",
            trial.line
        ));
    }
    let hidden = misses.len().saturating_sub(MOST_SHOWN);
    lines.extend((hidden > 0).then(|| format!("and {hidden} more")));
    finish(lines, &findings::properties(properties, false), *cost)
}

fn finish(
    mut lines: Vec<String>,
    properties: &[String],
    Cost { queries, symbols }: Cost,
) -> String {
    lines.extend(properties.iter().map(|line| plain(line)));
    lines.push(format!("cost     {}, {}", count(queries, "query"), count(symbols, "symbol")));
    lines.join("\n")
}
