//! The answers of a log that its own model outvotes, and what they say about the log.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};
use surmise_sdk::{Letter, Output};
use surmise_text::{count, grouped};

use super::census::{Census, Miss, Site};
use super::corpus::{Corpus, departure};
use crate::outcome::mined::Departure;

const MAX_LISTED: usize = 10_000;
const REMEDY: &str = "if it holds a time or an id, map it to a constant with `rules`";

struct Tuning {
    /// An answer varies if at least this many, and this share, are outvoted in one place. Noise of one in a
    /// hundred hardly ever gets there.
    varying: (u64, f64),
    /// So do all of an input's, if this many and this share are.
    varying_input: (u64, f64),
    /// An input with at least this many different outputs, and this share of its steps, has ids in them.
    crowded: (u64, f64),
    /// A log with more than this share outvoted is not one of a machine with a little noise.
    dirty: f64,
}

const TUNING: Tuning =
    Tuning { varying: (4, 0.2), varying_input: (8, 0.08), crowded: (30, 0.5), dirty: 0.05 };

/// The inputs that seldom give one output twice, each with a warning. Deep in a trace, that contradicts nothing.
pub(super) fn crowded_inputs(corpus: &Corpus) -> Vec<(String, String)> {
    let (inputs, mut pairs) = (corpus.symbols.inputs(), FxHashSet::default());
    let mut counts = vec![(0, 0); inputs.len()];
    for trace in corpus.traces().into_iter().filter(|_| !inputs.is_empty()) {
        for (input, output) in trace.word.iter().zip(trace.expected) {
            let (different, all) = &mut counts[input.index()];
            (*different, *all) = (*different + u64::from(pairs.insert((input, output))), *all + 1);
        }
    }
    let warn = |(name, (different, all)): (&String, (u64, u64))| {
        let (different, all) = (grouped(different), count(all, "step"));
        (
            name.clone(),
            format!(
                "the output of {name:?} varies: it has {different} different ones in {all}; {REMEDY}"
            ),
        )
    };
    inputs
        .iter()
        .zip(counts)
        .filter(|&(_, (different, all))| is_much(different, all, TUNING.crowded))
        .map(warn)
        .collect()
}

fn is_much(part: u64, all: u64, (fewest, share): (u64, f64)) -> bool {
    part >= fewest && part as f64 >= share * all as f64
}

pub(super) struct Dissent {
    pub listed: Vec<Departure>,
    pub traces: usize,
    pub varying: Vec<String>,
    pub warnings: Vec<String>,
}

impl Dissent {
    pub(super) fn new(census: &Census, corpus: &Corpus) -> Self {
        let (mut at_site, mut alike) =
            (FxHashMap::<Site, u64>::default(), FxHashMap::<_, u64>::default());
        let mut by_input = IndexMap::<Letter, Vec<&Miss>>::new();
        let known = || census.misses.iter().filter(|miss| miss.expected != Output::UNKNOWN);
        for miss in known() {
            *at_site.entry(miss.site).or_default() += 1;
            *alike.entry((miss.site, miss.logged)).or_default() += 1;
            miss.site.1.into_iter().for_each(|input| by_input.entry(input).or_default().push(miss));
        }
        let votes =
            |miss: &Miss| at_site.get(&miss.site).map(|lost| census.answers_at(miss.site) - lost);
        let spell = |miss: &Miss| {
            let (log, expected) = (&corpus.log, corpus.symbols.output_to_json(miss.expected));
            Departure {
                votes: votes(miss),
                ..departure(log, &log.sessions[miss.trace], miss.at, expected)
            }
        };
        let place = |miss: &Miss| {
            let Departure { file, line, .. } = spell(miss);
            format!("{file}:{line}")
        };

        let (mut varying, mut warnings) = (Vec::new(), Vec::new());
        by_input.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
        for (input, misses) in by_input {
            let all = census.taken.iter().map(|row| row[input.index()]).sum();
            let is_local = |it: &&&Miss| {
                is_much(at_site[&it.site], census.answers_at(it.site), TUNING.varying)
            };
            let Some(first) = (misses.iter().find(is_local)).or(misses
                .first()
                .filter(|_| is_much(misses.len() as u64, all, TUNING.varying_input)))
            else {
                continue;
            };
            let others = misses.iter().filter(|it| it.site == first.site).map(|it| it.logged);
            let outputs =
                IndexSet::<_>::from_iter([first.expected].into_iter().chain(others.take(50)));
            let outputs =
                outputs.iter().take(3).map(|&it| corpus.symbols.output_to_json(it).to_string());
            let name = &corpus.symbols.inputs()[input.index()];
            warnings.push(format!(
                "the output of {name:?} varies: {} of {} were outvoted, and in one state it is {}, as at {}; {REMEDY}",
                grouped(misses.len() as u64),
                grouped(all),
                Vec::from_iter(outputs).join(" or "),
                place(first),
            ));
            varying.push(name.clone());
        }
        for (name, warning) in crowded_inputs(corpus) {
            if !varying.contains(&name) {
                varying.push(name);
                warnings.push(warning);
            }
        }
        let answers: u64 = census.ended.iter().sum::<u64>().max(match corpus.symbols.algebra() {
            Some(_) => 0,
            None => corpus.events() as u64,
        });
        let lost = census.misses.len() as u64;
        if varying.is_empty() && is_much(lost, answers, (TUNING.varying.0, TUNING.dirty)) {
            warnings.push(format!(
                "{} of {} were outvoted, so they may depend on something that the log does not show",
                grouped(lost),
                count(answers, "answer")
            ));
        }
        let is_tied = |miss: &&Miss| votes(miss) <= Some(alike[&(miss.site, miss.logged)]);
        let mut tied = known().filter(is_tied).filter(|it| {
            it.site.1.is_none_or(|input| !varying.contains(&corpus.symbols.inputs()[input.index()]))
        });
        if let Some(first) = tied.next() {
            warnings.push(format!(
                "the vote against {} was a tie, so there the model may as well be wrong; the first is at {}",
                count(1 + tied.count(), "answer"),
                place(first)
            ));
        }
        Self {
            listed: census.misses.iter().take(MAX_LISTED).map(spell).collect(),
            traces: census.misses.chunk_by(|a, b| a.trace == b.trace).count(),
            varying,
            warnings,
        }
    }
}
