//! What a model asks, and which lines show that.

use serde_json::{Value, json};
use surmise_engine::model::{Question, StlModel};
use surmise_engine::outcome::traces::{Case, Part};
use surmise_sdk::stl::{Formula, Relation, Term, Trace, Tree};

use super::outline::outline;

/// Into how many parts of a trace a forest's attention is divided.
const PARTS: usize = 60;

/// A term that questions are about.
pub(super) struct Subject<'a> {
    pub term: Term,
    /// Each question, with the share of the traces that would meet it if every split were even.
    pub questions: Vec<(&'a Formula, Question<'a>, f64)>,
}

impl Subject<'_> {
    pub(super) fn weight(&self) -> f64 {
        self.questions.iter().map(|it| it.2).sum()
    }

    /// `trace` has the measured signals.
    pub(super) fn line(&self, model: &StlModel, trace: &Trace, points: usize) -> Value {
        let ends = self.questions.iter().take(points / 8).map(|it| it.1.region());
        let edges =
            Vec::from_iter(ends.flat_map(|(_, first, last)| [first, last.saturating_add(1)]));
        let mut line = outline(&values(model, &self.term, trace), points, &edges);
        line["name"] = self.name(model).into();
        line
    }

    pub(super) fn name(&self, model: &StlModel) -> String {
        name(model, &self.term)
    }
}

fn name(model: &StlModel, term: &Term) -> String {
    match term {
        Term::Signal(signal) => model.vocabulary().signals[*signal].clone(),
        _ => term.to_text(model.vocabulary()),
    }
}

fn values(model: &StlModel, term: &Term, trace: &Trace) -> Vec<f64> {
    let compared = Formula::Compare(term.clone(), Relation::Less, Term::Number(0.0));
    match model.derived.written_out(&compared) {
        Ok(Formula::Compare(measured, ..)) => measured.values(trace),
        _ => Vec::new(),
    }
}

/// Those of the model's questions, the most asked first, and then the signals that none is about.
pub(super) fn subjects(model: &StlModel) -> Vec<Subject<'_>> {
    let mut subjects = Vec::<Subject>::new();
    let mut pending = Vec::from_iter(model.trees.iter().rev().map(|tree| (tree, 1.0)));
    while let Some((tree, weight)) = pending.pop() {
        let Tree::Split { formula, holds, fails } = tree else { continue };
        pending.extend([(&**fails, weight / 2.0), (&**holds, weight / 2.0)]);
        for question in Question::all_of(formula) {
            let entry = (formula, question, weight);
            match subjects.iter_mut().rfind(|it| it.term == *question.subject()) {
                Some(subject) => subject.questions.push(entry),
                None => subjects
                    .push(Subject { term: question.subject().clone(), questions: vec![entry] }),
            }
        }
    }
    subjects.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
    let signals = (0..model.vocabulary().signals.len()).map(Term::Signal);
    let unasked = Vec::from_iter(signals.filter(|term| subjects.iter().all(|it| it.term != *term)));
    subjects.extend(unasked.into_iter().map(|term| Subject { term, questions: Vec::new() }));
    subjects
}

/// Where a question looks, on the line of that name.
pub(super) fn region(model: &StlModel, question: &Question) -> Value {
    let (term, first, last) = question.region();
    json!({ "line": name(model, term), "above": question.is_above(), "threshold": question.threshold, "first": first, "last": last })
}

pub(super) fn described(model: &StlModel, formula: &Formula) -> Value {
    json!({
        "text": formula.to_text(model.vocabulary()),
        "sentence": formula.to_sentence(model.vocabulary()),
        "region": Question::of(formula).map(|it| region(model, &it)),
    })
}

/// A tree, with how many training traces of each label reach each node. `depth` is how many answers lead to it.
pub(super) fn node(tree: &Tree, model: &StlModel, cases: &[&Case], depth: usize) -> Value {
    let is_counted = |case: &Case, label| {
        case.part == Part::Training && case.example.label.as_ref() == Some(label)
    };
    let sizes =
        model.labels.iter().map(|label| cases.iter().filter(|it| is_counted(it, label)).count());
    let mut json = match tree {
        Tree::Leaf(class) => json!({ "label": model.labels[*class] }),
        Tree::Split { formula, holds, fails } => {
            let (holding, failing): (Vec<&Case>, Vec<&Case>) =
                cases.iter().partition(|it| it.decision.route[depth]);
            let mut json = described(model, formula);
            json["yes"] = node(holds, model, &holding, depth + 1);
            json["no"] = node(fails, model, &failing, depth + 1);
            json
        }
    };
    json["sizes"] = Vec::from_iter(sizes).into();
    json
}

/// How much of a forest's asking is about a subject, when in a trace, and one question near a root.
pub(super) fn attention(
    model: &StlModel,
    subject: &Subject,
    total: f64,
    samples: usize,
) -> Option<Value> {
    let mut parts = vec![0.0; PARTS.min(samples)];
    for (_, question, weight) in &subject.questions {
        let (_, first, last) = question.region();
        let [first, last] = [first, last].map(|at| at.min(samples - 1) * parts.len() / samples);
        parts[first..=last].iter_mut().for_each(|part| *part += weight);
    }
    let (typical, ..) = subject.questions.iter().max_by(|a, b| a.2.total_cmp(&b.2))?;
    let mut json = described(model, typical);
    json["name"] = subject.name(model).into();
    (json["share"], json["parts"]) = ((subject.weight() / total).into(), parts.into());
    Some(json)
}
