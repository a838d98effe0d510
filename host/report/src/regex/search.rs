//! The search for a short expression: several automata of the language, several orders of
//! elimination in each, and a polish for the best few.

use indexmap::IndexSet;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::dfa::Dfa;
use super::elimination::Orders;
use super::expression::Expr;
use super::factoring::Factoring;
use super::limits::MAX_NESTING;
use super::nfa::Nfa;
use super::polish::polished;
use super::reversal::Reversal;
use super::tuning::{Budget, TUNING};
use super::universal::Universal;

/// The model must accept some word. `None` if every draft outgrew the limits.
pub(super) fn shortest_expression(dfa: &Dfa) -> Option<Expr> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let automata = automata(dfa, &mut random);
    let mut finalists = Vec::new();
    for nfa in &automata {
        let mut factoring = Factoring::new(TUNING.elimination_steps / automata.len());
        let mut orders = Orders::new(nfa, dfa, &mut factoring);
        orders.try_more(TUNING.first_orders, &mut random, &mut factoring);
        finalists.extend(orders.best.is_some().then_some(orders));
    }
    let length = |orders: &Orders| orders.best.as_ref().map_or(0, |best| best.length);
    finalists.sort_by_key(length);
    finalists.dedup_by(|a, b| a.best == b.best);
    finalists.truncate(TUNING.finalists);
    let shortest = length(finalists.first()?);
    finalists.retain(|orders| length(orders) <= shortest * TUNING.finalist_ratio);

    let shares = finalists.len();
    let finish = |mut orders: Orders| {
        let mut factoring = Factoring::new(TUNING.elimination_steps / shares);
        orders.try_more(TUNING.more_orders, &mut random, &mut factoring);
        Some(polished(orders.best?, dfa, &mut Factoring::new(TUNING.polishing_steps / shares)))
    };
    finalists.into_iter().filter_map(finish).min_by_key(|it| (it.nesting > MAX_NESTING, it.length))
}

fn automata(dfa: &Dfa, random: &mut ChaCha8Rng) -> IndexSet<Nfa> {
    let mut automata = IndexSet::new();
    automata.insert(Nfa::of_table(&dfa.next, dfa.initial, |state| dfa.accepting[state]));
    let budget = Budget::new(TUNING.pruning_steps);
    let Some(reversal) = Reversal::new(dfa, &budget) else { return automata };
    automata.insert(reversal.nfa);
    if let Some(universal) = Universal::new(dfa, &reversal.endings, &budget) {
        automata.extend(
            (0..TUNING.prunings).map_while(|round| universal.pruned(round, random, &budget)),
        );
    }
    automata
}
