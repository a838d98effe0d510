//! Search beyond the greedy choice: take some of a machine's decisions back, let merging make them again, and
//! keep the result if it describes the log more briefly. The second time, each decision knows the whole machine.

use rand::RngExt;
use rand::seq::IndexedRandom;
use surmise_sdk::{Context, Result, Rng, StateId};

use crate::evidence::Evidence;
use crate::red_blue::{Candidate, Order, RedBlue};
use crate::sample::Sample;
use crate::tuning::TUNING;

#[derive(Clone, Copy)]
enum Move {
    /// One transition must lead elsewhere. What was decided on the strength of it is reopened.
    Redirect,
    /// All that enter one state choose again, which finds a state that is a copy of another.
    Dissolve,
    /// One transition gets a new state, and the rarer ones into its old target may follow it.
    Split,
    /// All rare states at once, since a wrong merge leaves a chain of them.
    DissolveRare,
    /// Random rare transitions choose again.
    Shake,
}

const MOVES: [Move; 5] =
    [Move::Redirect, Move::Dissolve, Move::Split, Move::DissolveRare, Move::Shake];

pub(crate) struct Search<'a> {
    pub sample: &'a Sample,
    pub evidence: Evidence,
    pub context: &'a Context,
}

impl Search<'_> {
    /// `None` if it has too many states.
    pub(crate) fn greedy(&self, most_states: usize) -> Result<Option<Candidate>> {
        let nothing = vec![None; self.sample.inputs];
        RedBlue::new(self.sample, &self.evidence, self.context).complete(
            &nothing,
            None,
            most_states,
        )
    }

    /// A machine for a longer log, from one for its start. The rarest decisions are made again, and more and more
    /// of them until the rest fit. `None` if none of that helps.
    pub(crate) fn extend(
        &self,
        earlier: &Candidate,
        most_states: usize,
    ) -> Result<Option<Candidate>> {
        let (mut best, mut doubted) = (None::<Candidate>, 0);
        let most_taken = earlier.counts.iter().copied().max().unwrap_or(0);
        loop {
            let kept = |(to, &count): (&Option<StateId>, &u32)| to.filter(|_| count > doubted);
            let plan = Vec::from_iter(earlier.targets.iter().zip(&earlier.counts).map(kept));
            let most = best.as_ref().map_or(most_states, |best| best.states() + 2);
            let found = RedBlue::new(self.sample, &self.evidence, self.context)
                .complete(&plan, None, most)?;
            // Without noise, an outvoted answer costs infinitely much.
            let cost = best.as_ref().map_or(f64::INFINITY, |best| best.cost);
            best = found.filter(|found| found.cost < cost).or(best);
            if doubted >= most_taken
                || best.as_ref().is_some_and(|best| best.states() <= earlier.states())
            {
                return Ok(best);
            }
            doubted = TUNING.doubt_growth * doubted + 1;
        }
    }

    /// The best machine that so much `effort` finds, starting from the greedy one.
    pub(crate) fn improve(&self, greedy: Candidate, effort: f64) -> Result<Candidate> {
        let (mut merger, mut rng) =
            (RedBlue::new(self.sample, &self.evidence, self.context), self.context.rng());
        let allowed =
            |multiple: f64| effort * (multiple * greedy.work as f64).min(TUNING.most_work);
        let (budget, patience) = (allowed(TUNING.budget), allowed(TUNING.patience));
        let (mut best, mut current, mut spent, mut last_gain) = (greedy.clone(), greedy, 0.0, 0.0);
        while spent < budget && spent - last_gain < patience {
            self.context.check_cancelled()?;
            self.context.progress(spent as u64, Some(budget as u64));
            let Some((plan, order)) = ruin(&current, &mut rng) else { break };
            let found = merger.complete(&plan, order, 2 * current.states() + 2)?;
            spent = merger.work() as f64;
            let slack =
                TUNING.temperature * (1.0 - spent / budget).max(0.0) * -rng.random::<f64>().ln();
            current = found.filter(|found| found.cost < current.cost + slack).unwrap_or(current);
            if current.cost < best.cost - TUNING.notable {
                last_gain = spent;
            }
            if current.cost < best.cost {
                best = current.clone();
            }
        }
        Ok(best)
    }
}

/// The machine's targets, with some left open. `None` if it has no transition.
fn ruin(machine: &Candidate, rng: &mut Rng) -> Option<(Vec<Option<StateId>>, Option<Order>)> {
    let Candidate { targets, counts, inputs, .. } = machine;
    let taken = Vec::from_iter((0..targets.len()).filter(|&at| targets[at].is_some()));
    // Outvoted answers that gather in one state show that two have been taken for one.
    let unrest = |&at: &usize| targets[at].map_or(0.0, |to| machine.unrest[to.index()]);
    let follows_unrest = machine.unrest.iter().any(|&it| it > 0.0) && rng.random();
    // A common transition is seldom wrong, but does the most harm when it is.
    let weight = |at: &usize| {
        f64::from(counts[*at]).sqrt() * if follows_unrest { unrest(at).into() } else { 1.0 }
    };
    let cell = *taken.choose_weighted(rng, weight).ok().or(taken.first())?;
    let (target, state) = (targets[cell], StateId::new(rng.random_range(0..machine.states())));
    let is_within = |at: usize, share: f32| counts[at] as f32 <= share * counts[cell] as f32;
    let traffic = Vec::from_iter(counts.chunks(*inputs).map(|row| row.iter().sum::<u32>()));
    let moves = if follows_unrest { &[Move::Redirect, Move::Split][..] } else { &MOVES };
    let kind = *moves.choose_weighted(rng, |&kind| TUNING.moves[kind as usize]).ok()?;
    let mut plan = targets.clone();
    for at in taken {
        let is_open = match kind {
            Move::Redirect if Some(StateId::new(at / inputs)) == target => {
                is_within(at, TUNING.commoner)
            }
            Move::Redirect => at == cell || is_within(at, TUNING.rarer),
            Move::Dissolve => targets[at] == Some(state),
            Move::Split => targets[at] == target && is_within(at, 1.0),
            Move::DissolveRare => {
                targets[at].is_some_and(|to| traffic[to.index()] <= traffic[state.index()])
            }
            Move::Shake => is_within(at, 1.0) && rng.random_bool(TUNING.shaken),
        };
        plan[at].take_if(|_| is_open);
    }
    let order = match kind {
        Move::Redirect => Some(Order { cell, avoided: target }),
        Move::Split => Some(Order { cell, avoided: None }),
        _ => None,
    };
    Some((plan, order))
}
