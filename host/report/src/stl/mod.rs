//! The report page of an STL model. This gathers what its scripts draw.

mod outline;
mod questions;

use serde_json::{Value, json};
use surmise_engine::model::{Question, Scope, StlModel, clauses, healthy_label};
use surmise_engine::outcome::traces::{Case, Part, Stretch, Timeline, Traces};
use surmise_sdk::stl::{Formula, Term};

use self::questions::{Subject, attention, described, node, region, subjects};
use crate::page::frame;

/// The page stays small whatever the data: traces and long recordings each get about this many points in all.
const POINTS: usize = 250_000;
const FEWEST_IN_A_LINE: usize = 240;
const MOST_LISTED: usize = 5000;
const MOST_TIMELINES: usize = 80;
const MOST_STRETCHES: usize = 4000;
/// The traces that stand behind each question.
const BACKGROUND: usize = 120;
const MOST_MISCLASSIFIED: usize = 30;
/// The lines of each trace: those that questions are about, and signals.
const MOST_ASKED: usize = 24;
const MOST_IN_A_FOREST: usize = 6;
const MOST_SIGNALS: usize = 12;

pub(crate) fn page(model: &StlModel, summary: Option<&Value>, known: &Traces) -> String {
    let (all, is_envelope) = (subjects(model), model.scope == Scope::Samples);
    let tree = model.tree().filter(|_| !is_envelope);
    let most = if model.tree().is_some() { MOST_ASKED } else { MOST_IN_A_FOREST };
    let asked = || all.iter().take(most).filter(|it| !it.questions.is_empty());
    let drawn = with_signals(asked().collect(), &all);

    let longest = known.cases.iter().map(|it| it.example.trace.samples()).max();
    let asked_until =
        all.iter().flat_map(|it| &it.questions).map(|it| it.1.last.saturating_add(1)).max();
    let (samples, total) = (
        longest.or(asked_until).unwrap_or(1).min(u32::MAX as usize),
        all.iter().map(Subject::weight).sum(),
    );
    let formulas = model.formulas();
    let formula = |(label, formula): &(&str, Formula)| {
        let mut json = described(model, formula);
        json["label"] = (*label).into();
        json
    };
    let texts = Vec::from_iter(
        all.iter()
            .filter(|it| !it.questions.is_empty())
            .map(|it| it.term.to_text(model.vocabulary())),
    );
    let mut data = json!({
        "summary": summary,
        "labels": model.labels,
        "healthy": healthy_label(model.labels.iter().map(String::as_str)),
        "step": model.vocabulary().step,
        "samples": samples,
        "trees": model.trees.len(),
        "unit": if matches!(model.scope, Scope::Windows(_)) { "window" } else { "trace" },
        "definitions": model.derived.definitions(&texts.join(" ")),
        "signals": Vec::from_iter(drawn.iter().filter(|it| matches!(it.term, Term::Signal(_))).map(|it| it.name(model))),
        "tree": tree.map(|tree| node(tree, model, &Vec::from_iter(&known.cases), 0)),
        "cases": known.cases.len(),
        "recordings": known.timelines.len(),
    });
    if is_envelope {
        data["bounds"] = clauses(&formulas[0].1).iter().map(|it| described(model, it)).collect();
        data["regions"] =
            Question::all_of(&formulas[0].1).iter().map(|it| region(model, it)).collect();
    } else if tree.is_some() {
        data["formulas"] = formulas.iter().map(formula).collect();
    } else {
        data["attention"] = asked().filter_map(|it| attention(model, it, total, samples)).collect();
    }
    data["traces"] = traces(model, &known.cases, &drawn).into();
    data["timelines"] = timelines(model, &known.timelines, &all).into();
    let title = summary.and_then(|summary| summary["name"].as_str()).unwrap_or("STL model");
    let scripts = [
        include_str!("chart.js"),
        include_str!("explain.js"),
        include_str!("timeline.js"),
        include_str!("report.js"),
    ];
    frame(title, "<main></main>", include_str!("report.css"), &data, &scripts)
}

fn with_signals<'a>(
    mut chosen: Vec<&'a Subject<'a>>,
    all: &'a [Subject<'a>],
) -> Vec<&'a Subject<'a>> {
    let signals = all.iter().filter(|it| matches!(it.term, Term::Signal(_))).take(MOST_SIGNALS);
    let others =
        Vec::from_iter(signals.filter(|signal| chosen.iter().all(|it| it.term != signal.term)));
    chosen.extend(others);
    chosen
}

/// The background and the mistakes come first, and get their lines whatever else does.
fn traces(model: &StlModel, cases: &[Case], drawn: &[&Subject]) -> Vec<Value> {
    let label = |case: &Case| {
        case.example.label.as_deref().unwrap_or(&model.labels[case.decision.class]).to_string()
    };
    let is_wrong =
        |case: &Case| case.held_out.is_some() || label(case) != model.labels[case.decision.class];
    let mut ranks = Vec::from_iter(cases.iter().map(|it| if is_wrong(it) { 1 } else { 3 }));
    for own in &model.labels {
        let members = (0..cases.len())
            .filter(|&at| cases[at].part != Part::Test && label(&cases[at]) == *own);
        let members = Vec::from_iter(members);
        let stride = members.len().div_ceil(BACKGROUND.div_ceil(model.labels.len())).max(1);
        // A rare label's traces are the likeliest to be looked up.
        members
            .iter()
            .filter(|_| 4 * members.len() < cases.len())
            .for_each(|&at| ranks[at] = ranks[at].min(2));
        members.into_iter().step_by(stride).for_each(|at| ranks[at] = 0);
    }
    (0..cases.len())
        .filter(|&at| is_wrong(&cases[at]))
        .take(MOST_MISCLASSIFIED)
        .for_each(|at| ranks[at] = 0);
    let mut order = Vec::from_iter(0..cases.len());
    order.sort_by_key(|&at| ranks[at]);
    order.truncate(MOST_LISTED);

    let (points, mut spent) =
        ((POINTS / (order.len() * drawn.len()).max(1)).max(FEWEST_IN_A_LINE), 0);
    let mut traces = Vec::from_iter(order.into_iter().map(|at| {
        let case @ Case { example, part, held_out, decision } = &cases[at];
        let mut json = json!({
            "name": example.name,
            "part": part,
            "label": example.label,
            "predicted": model.labels[decision.class],
            "samples": example.trace.samples(),
        });
        let flags = [("wrong", is_wrong(case)), ("background", ranks[at] == 0)];
        flags.into_iter().filter(|it| it.1).for_each(|(key, _)| json[key] = true.into());
        held_out.iter().for_each(|(label, because)| {
            json["heldOut"] = json!({ "label": label, "because": because })
        });
        let mut reason = None;
        if model.tree().is_some() {
            json["route"] =
                String::from_iter(decision.route.iter().map(|&it| if it { 'y' } else { 'n' }))
                    .into();
        } else {
            json["votes"] = decision.votes.clone().into();
            json["reason"] = decision.reasons.first().map(|it| described(model, it)).into();
            reason = decision.reasons.first().and_then(|it| Some((it, Question::of(it)?, 1.0)));
        }
        let reason = reason.filter(|own| drawn.iter().all(|it| it.term != *own.1.subject()));
        let reason = reason.map(|it| Subject { term: it.1.subject().clone(), questions: vec![it] });
        if ranks[at] == 0 || spent < POINTS {
            let lines = drawn.iter().copied().chain(&reason);
            spent += lines.clone().count() * points.min(example.trace.samples());
            json["lines"] = lines.map(|it| it.line(model, &example.trace, points)).collect();
        }
        (at, json)
    }));
    traces.sort_by_key(|it| it.0);
    traces.into_iter().map(|it| it.1).collect()
}

/// Those that the model has not learned from come first, and among them those whose label changes.
fn timelines(model: &StlModel, all: &[Timeline], subjects: &[Subject]) -> Vec<Value> {
    let mut chosen = Vec::from_iter(all);
    chosen.sort_by_key(|it| (it.part == Part::Training, it.stretches.len() < 2));
    chosen.truncate(MOST_TIMELINES);
    let timeline = |Timeline { example, part, is_held_out, stretches }: &&Timeline| {
        let stretches = &stretches[..stretches.len().min(MOST_STRETCHES)];
        let is_named = |subject: &&Subject| {
            let text = subject.term.to_text(model.vocabulary());
            let starts = [format!("{text} <"), format!("{text} >")];
            let mut reasons = stretches.iter().filter_map(|it| it.because.as_ref());
            reasons.any(|because| starts.iter().any(|start| because.contains(start)))
        };
        let named = subjects.iter().take(1000).filter(is_named).take(MOST_IN_A_FOREST);
        let drawn = with_signals(named.collect(), subjects);
        let points = (POINTS / (chosen.len() * drawn.len())).max(FEWEST_IN_A_LINE);
        let (step, origin) = (model.vocabulary().step, example.origin);
        let stretch = |it: &Stretch| {
            let when =
                it.because.as_ref().map(|_| [it.first, it.last].map(|time| origin.describe(time)));
            json!({ "first": it.first / step, "last": it.last / step, "label": it.label, "because": it.because, "when": when })
        };
        let spans = example.spans.iter().take(MOST_STRETCHES);
        json!({
            "name": example.name,
            "part": part,
            "heldOut": is_held_out,
            "samples": example.trace.samples(),
            "start": origin.number(),
            "date": origin.date(0.0),
            "label": example.label,
            "given": Vec::from_iter(spans.map(|it| json!({ "first": it.samples.start, "last": it.samples.end - 1, "label": it.label }))),
            "stretches": Vec::from_iter(stretches.iter().map(stretch)),
            "isCut": stretches.len() == MOST_STRETCHES,
            "lines": Vec::from_iter(drawn.iter().map(|it| it.line(model, &example.trace, points))),
        })
    };
    chosen.iter().map(timeline).collect()
}
