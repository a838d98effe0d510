//! Puts what the engine found into lines for the terminal.

mod classified;
pub(crate) mod comparison;
pub(crate) mod findings;
mod learned;
pub(crate) mod mined;
pub(crate) mod verification;
mod words;

use surmise_engine::jobs::Exchanged;
use surmise_engine::model::Model;
use surmise_engine::outcome::{Outcome, Summary};
use surmise_report::Written;
use surmise_text::plain;

use crate::concealed::redact;

pub(crate) fn outcome(outcome: &Outcome, written: &Written) -> String {
    match (&outcome.summary, &outcome.model) {
        (Summary::Learned(summary), Some(Model::Automaton(model))) => {
            learned::text(summary, Some(model), written)
        }
        (Summary::Learned(summary), _) => learned::text(summary, None, written),
        (Summary::Classified(summary), Some(Model::Stl(model))) => {
            classified::text(summary, model, written)
        }
        (Summary::Mined(summary), Some(Model::Automaton(model))) => {
            mined::text(summary, model, written)
        }
        (Summary::Mined(summary), _) => plain(&redact(&summary.statement)),
        (Summary::Classified(summary), _) => plain(&redact(&summary.statement)),
    }
}

pub(crate) fn exchange(Exchanged { title, exchange, output }: Exchanged) -> String {
    let mut rows = Vec::new();
    if let Some(exchange) = exchange {
        rows.extend([("sent".into(), exchange.sent), ("received".into(), exchange.received)]);
        rows.extend(exchange.rule.map(|rule| ("rule".into(), rule)));
        rows.extend(exchange.details);
    }
    rows.extend(output.map(|output| ("output".into(), plain(&redact(&output)))));
    let rows = rows.iter().map(|(label, text)| {
        let lines = Vec::from_iter(redact(text).split('\n').map(plain)).join("\n            ");
        format!("\n  {:<9} {}", plain(label), if text.is_empty() { "(nothing)" } else { &lines })
    });
    std::iter::once(plain(&redact(&title))).chain(rows).collect()
}
