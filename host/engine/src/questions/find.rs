//! A shortest word that meets a query.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::Value;
use surmise_sdk::{Algebra, DynAlgebra, Error, Guard, Result, Sfa, WhiteBox, Word};

use super::property::Query;
use crate::loaded::{Loaded, Wanted};
use crate::machine::Readable;
use crate::registry::{Builder, Registry, pattern_oracle};

#[derive(Serialize)]
pub struct Found {
    /// `null` if there is none.
    pub word: Value,
    /// A Mealy machine's answer.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub outputs: Value,
    /// A labeller's answer.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub label: Value,
}

/// For a Mealy machine, `query` is a formula about the last step. For an acceptor or a labeller it is a regular
/// expression, which may match anywhere in the word.
pub fn find(
    model: &Loaded,
    query: &str,
    wanted: Wanted<'_>,
    registry: &Arc<Registry>,
) -> Result<Found> {
    let symbols = &model.symbols;
    let word = match model.acceptor(wanted)? {
        None => {
            let mut query = Query::new(query, symbols)?;
            query
                .doubts(Some(&model.machine), symbols)
                .iter()
                .for_each(|doubt| tracing::warn!("{doubt}"));
            query.shortest(&model.machine, symbols, model.longest())?
        }
        Some((sfa, algebra)) => {
            let both = sfa.product(&containing(query, algebra, registry)?, algebra, |a, b| a && b);
            readable_member(&both, algebra).filter(|word| word.len() <= model.longest())
        }
    };
    if word.is_none() {
        model.warn_of_limit();
    }
    let answer = word.as_ref().map(|word| symbols.answer_to_json(&model.machine.answer(word)));
    let [outputs, label] =
        [Value::is_array, Value::is_string].map(|fits| answer.clone().filter(fits).into());
    Ok(Found { word: word.map(|word| symbols.word_to_json(&word)).into(), outputs, label })
}

/// The words in which the pattern matches somewhere.
fn containing(pattern: &str, algebra: &DynAlgebra, registry: &Arc<Registry>) -> Result<Sfa<Guard>> {
    if pattern.is_empty() {
        return Ok(Sfa::constant(algebra, true));
    } else if !algebra.words_are_strings() {
        return Err(Error::invalid(
            "a regular expression matches text, and this model's words are not",
        )
        .with_help("the empty query `''` finds any word"));
    }
    let automaton = |pattern: &str| {
        let oracle = Builder::idle(registry).oracle(&pattern_oracle(pattern))?.component;
        match oracle.model(Some(algebra))? {
            WhiteBox::Sfa(sfa) => Ok(sfa),
            WhiteBox::Mealy(_) => Err(Error::failed("a pattern's model is no acceptor")),
        }
    };
    // On its own first, so that an error counts from its start and a stray `)` cannot close the group around it.
    let alone = automaton(pattern).map_err(|error| {
        let cause =
            error.message().split_once("`: ").map_or(error.message(), |(_oracle, cause)| cause);
        Error::new(error.kind(), cause).context("in the query")
    })?;
    if alone.shortest_accepted(algebra, || surmise_sdk::Pick::Least).is_none() {
        tracing::warn!(
            "the query matches no word of the model's alphabet, so the model says nothing of it"
        );
    }
    automaton(&format!("(?s:.*)(?:{pattern})(?s:.*)"))
}

/// A shortest accepted word, in the letters that are easiest to read.
fn readable_member(sfa: &Sfa<Guard>, algebra: &DynAlgebra) -> Option<Word> {
    let readable = Readable::new(algebra);
    let (mut ways, mut queue) = (FxHashMap::default(), VecDeque::from([sfa.initial]));
    while let Some(mut state) = queue.pop_front() {
        if sfa.states[state.index()].accepting {
            let mut word = Word::new();
            while let Some(&(before, letter)) = ways.get(&state) {
                word.push(letter);
                state = before;
            }
            word.reverse();
            return Some(word);
        }
        let edges = sfa.states[state.index()].edges.iter();
        let mut edges =
            Vec::from_iter(edges.filter_map(|it| Some((readable.letter(&it.guard)?, it.to))));
        edges.sort_by_key(|((rank, _), _)| *rank);
        for ((_, letter), to) in edges {
            if to != sfa.initial && !ways.contains_key(&to) {
                ways.insert(to, (state, letter));
                queue.push_back(to);
            }
        }
    }
    None
}
