//! The search for a short expression: several automata of the language, several orders of
//! elimination in each, and a polish for the best.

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
    let mut drafts = Vec::new();
    for nfa in &automata {
        let mut factoring = Factoring::new(TUNING.elimination_steps / automata.len());
        let mut orders = Orders::new(nfa, dfa, &mut factoring);
        orders.try_more(TUNING.first_orders, &mut random, &mut factoring);
        if let Some(best) = &orders.best {
            drafts.push(((best.nesting > MAX_NESTING, best.length), orders));
        }
    }
    let (_, mut orders) = drafts.into_iter().min_by_key(|(rank, _)| *rank)?;
    orders.try_more(TUNING.more_orders, &mut random, &mut Factoring::new(TUNING.elimination_steps));
    Some(polished(orders.best?, dfa, &mut Factoring::new(TUNING.polishing_steps)))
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
