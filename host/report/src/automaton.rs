//! The report of an automaton. The page lays out its own diagram, so writing it is cheap.

use std::path::Path;

use serde_json::Value;
use surmise_sdk::files::Caveats;
use surmise_sdk::{Error, Result};

use super::data::{findings_data, model_data};
use super::diagram::Diagram;
use super::page::{self, escape};
use super::title::{is_telling, title_of};
use surmise_engine::model::{SavedMachine, summary_beside};
use surmise_text::count;

/// Past either of these a diagram is a tangle and slow to lay out, so the page can only be walked.
const MAX_DRAWN_STATES: usize = 150;
const MAX_DRAWN_ARROWS: usize = 400;

const MAX_OUTVOTED: usize = 100;

const LAYOUT: &str = concat!(
    "/* dagre and graphlib\n\n",
    include_str!("vendor/LICENSE"),
    "*/\n",
    include_str!("vendor/dagre.min.js")
);
const SCRIPTS: [&str; 17] = [
    include_str!("assets/dom.js"),
    include_str!("assets/values.js"),
    include_str!("assets/calls.js"),
    include_str!("assets/model.js"),
    include_str!("assets/ways.js"),
    include_str!("assets/dead_ends.js"),
    include_str!("assets/address.js"),
    include_str!("assets/layout.js"),
    include_str!("assets/gestures.js"),
    include_str!("assets/diagram.js"),
    include_str!("assets/trace.js"),
    include_str!("assets/walk.js"),
    include_str!("assets/goals.js"),
    include_str!("assets/findings.js"),
    include_str!("assets/table.js"),
    include_str!("assets/curve.js"),
    include_str!("assets/main.js"),
];

/// The page of the model in this file.
pub(crate) fn exported_page(model: &SavedMachine, caveats: Caveats, path: &Path) -> Result<String> {
    let summary = summary_beside(path).filter(|summary| summary["states"] == model.state_count());
    let name = summary.as_ref().and_then(|summary| summary["name"].as_str());
    let title = match name {
        Some(name) if is_telling(name) => name.into(),
        _ => title_of(path),
    };
    automaton_page(&title, model, caveats, summary.as_ref())
}

/// `summary` is the `summary.json` of the run that learned the model, if there is one.
pub(crate) fn automaton_page(
    title: &str,
    model: &SavedMachine,
    caveats: Caveats,
    summary: Option<&Value>,
) -> Result<String> {
    let mut description = format!("A {}", model.description());
    description.extend(model.algebra().map(|algebra| format!(" over {}", algebra_text(algebra))));
    let mut data = model_data(model);
    let diagram =
        (model.state_count() <= MAX_DRAWN_STATES).then(|| Diagram::new(model)).filter(is_drawable);
    let scripts: Vec<&str> = diagram.iter().map(|_| LAYOUT).chain(SCRIPTS).collect();
    data["diagram"] = serde_json::to_value(diagram).map_err(Error::failed)?;
    for key in ["curve", "queries", "status", "seen"] {
        data[key] = summary.map_or(Value::Null, |summary| summary[key].clone());
    }
    for key in ["properties", "shortcuts"] {
        data[key] = summary.map_or(Value::Null, |summary| findings_data(&summary[key]));
    }

    let caveat = |predicate| note("warn", &format!("This model {predicate}."));
    let body = format!(
        "<header><h1>{}</h1> <span class=\"faint\">{}</span></header>\n{}{}{}{}{}",
        escape(title),
        escape(&description),
        summary.map_or_else(
            || note("", "No run is known for this model, so nothing says how far it was tested."),
            trust
        ),
        caveats.predicates().map(caveat).collect::<String>(),
        include_str!("assets/body.html"),
        summary.map(outvoted).unwrap_or_default(),
        summary.map(cost).unwrap_or_default(),
    );
    Ok(page::frame(title, &body, include_str!("assets/automaton.css"), &data, &scripts))
}

/// Self-loops and arrows into sinks do not count, since the page can hide them.
fn is_drawable(diagram: &Diagram) -> bool {
    let targets = diagram.shown().flat_map(|(from, node)| {
        node.arrows.iter().map(|arrow| arrow.to.index()).filter(move |&to| to != from)
    });
    targets.filter(|&to| !diagram.nodes[to].sink).count() <= MAX_DRAWN_ARROWS
}

/// Such as `intervals (domain char, min 0, max 127)`. Lists and inner algebras are left to the model file.
fn algebra_text(algebra: &Value) -> String {
    let scalars = algebra
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, value)| *key != "kind" && (value.is_string() || value.is_number()));
    let options: Vec<String> =
        scalars.map(|(key, value)| format!("{key} {}", text(value))).collect();
    let kind = algebra["kind"].as_str().unwrap_or("the default algebra");
    if options.is_empty() { kind.into() } else { format!("{kind} ({})", options.join(", ")) }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

fn note(class: &str, html: &str) -> String {
    format!("<p class=\"note {class}\">{html}</p>\n")
}

/// How far the model can be trusted.
fn trust(summary: &Value) -> String {
    let (class, title, caution) = match summary["status"].as_str() {
        Some("exact") => ("good", "Exact", ""),
        Some("tested") => ("", "Tested", " Testing is not proof."),
        Some("mined") => ("", "Mined", ""),
        Some("running") => ("bad", "Still running", " This is the best model so far."),
        _ => ("bad", "Stopped early", " This is the best model so far."),
    };
    let statement = escape(summary["statement"].as_str().unwrap_or_default().trim_end_matches('.'));
    let warnings = summary["warnings"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|warning| note("warn", &format!("<b>Warning:</b> {}", escape(&text(warning)))));
    let evidence =
        summary["evidence"].as_str().map(|text| format!("<br><b>Evidence:</b> {}.", escape(text)));
    let evidence = evidence.unwrap_or_default();
    note(class, &format!("<b>{title}:</b> {statement}.{caution}{evidence}"))
        + &warnings.collect::<String>()
}

/// The steps of a log that its model contradicts.
fn outvoted(summary: &Value) -> String {
    let Some(steps) = summary["outvoted"].as_array().filter(|it| !it.is_empty()) else {
        return String::new();
    };
    let row = |step: &Value| {
        let place = escape(&format!("{}:{}", text(&step["file"]), step["line"]));
        let cells = ["trace", "input", "logged", "expected", "votes"].map(|key| {
            format!("<td>{}</td>", step.get(key).map(|it| escape(&text(it))).unwrap_or_default())
        });
        format!("<tr><td>{place}</td>{}</tr>", cells.concat())
    };
    let rows: String = steps.iter().take(MAX_OUTVOTED).map(row).collect();
    let all = summary["outvoted_steps"].as_u64().unwrap_or_default();
    let rest = if all > MAX_OUTVOTED as u64 {
        format!(" These are the first {MAX_OUTVOTED}.")
    } else {
        String::new()
    };
    format!(
        "<h2>Outvoted</h2>\n<section id=\"outvoted\"><p>The model contradicts {} of the log.{rest}</p><table><tr><th>Line</th>\
         <th>Trace</th><th>Input</th><th>The log has</th><th>The model has</th><th>Votes for that</th></tr>{rows}</table></section>\n",
        count(all, "answer")
    )
}

fn cost(summary: &Value) -> String {
    let counted = |value: &Value, noun| value.as_u64().map(|number| count(number, noun));
    let spent = |part: &Value| {
        Some(format!(
            "{}, {}",
            counted(&part["queries"], "query")?,
            counted(&part["symbols"], "symbol")?
        ))
    };
    let named = |key: &str| summary.get(key).map(text);
    let rows = [
        (
            "Log",
            counted(&summary["traces"], "trace")
                .zip(counted(&summary["events"], "event"))
                .map(|(traces, events)| format!("{traces}, {events}")),
        ),
        ("Total", spent(summary)),
        ("Learning", spent(&summary["learning"])),
        ("Testing", spent(&summary["testing"])),
        ("Since the last change", spent(&summary["since_change"])),
        (
            "From the journal",
            counted(&summary["replayed"], "query").filter(|_| summary["replayed"] != 0),
        ),
        ("Rounds", counted(&summary["equivalence_queries"], "equivalence query")),
        ("Time", summary["seconds"].as_f64().map(|seconds| format!("{seconds:.2} s"))),
        ("Oracle", named("oracle")),
        ("Learner", named("learner")),
        ("Miner", named("miner")),
        ("Tester", named("tester")),
        ("Seed", named("seed")),
    ];
    let rows: String = rows
        .into_iter()
        .filter_map(|(name, value)| {
            Some(format!("<tr><th>{name}</th><td>{}</td></tr>", escape(&value?)))
        })
        .collect();
    format!(
        "<h2>The run</h2>\n<section id=\"run\"><div id=\"curve\"></div><table>{rows}</table></section>\n"
    )
}
