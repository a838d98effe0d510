//! Rebuilds an automaton over another algebra, whose letters are some or all of its own.

use surmise_sdk::automata::sfa::{Edge, State};
use surmise_sdk::{Algebra, DynAlgebra, Guard, Letter, Pick, Sfa};

/// The largest alphabet that is translated letter by letter.
const MOST_LISTED: usize = 4096;

pub(super) fn translate(
    sfa: &Sfa<Guard>,
    from: &DynAlgebra,
    to: &DynAlgebra,
) -> Result<Sfa<Guard>, String> {
    let listed = to.letters(MOST_LISTED);
    let guard = |guard: &Guard| match &listed {
        Some(letters) => letters.iter().try_fold(to.bottom(), |all, letter| {
            let held = from.contains(guard, &carry(letter, to, from)?);
            Ok(if held { to.or(&all, &to.singleton(letter)) } else { all })
        }),
        None => by_ranges(guard, from, to),
    };
    let state = |state: &State<Guard>| {
        let edges =
            state.edges.iter().map(|edge| Ok(Edge { guard: guard(&edge.guard)?, to: edge.to }));
        Ok(State::merged(to, state.accepting, edges.collect::<Result<Vec<_>, String>>()?))
    };
    let translated = Sfa {
        initial: sfa.initial,
        states: sfa.states.iter().map(state).collect::<Result<_, String>>()?,
    };
    translated.check(to)?;
    Ok(translated)
}

fn carry(letter: &Letter, from: &DynAlgebra, to: &DynAlgebra) -> Result<Letter, String> {
    to.letter_from_json(&from.letter_to_json(letter))
}

fn by_ranges(guard: &Guard, from: &DynAlgebra, to: &DynAlgebra) -> Result<Guard, String> {
    let range = |algebra: &DynAlgebra, low: &Letter, high: &Letter| {
        algebra
            .range(low, high)
            .ok_or("its guards have another form, and the alphabet is neither small nor ordered")
    };
    let end = |pick| to.witness(&to.top(), pick).ok_or("the alphabet is empty");
    let (least, greatest) = (end(Pick::Least)?, end(Pick::Greatest)?);
    let last = carry(&greatest, to, from)?;
    let mut rest = range(from, &carry(&least, to, from)?, &last)?;
    let (mut translated, mut inside) = (to.bottom(), true);
    let sides = [from.not(guard), guard.clone()];
    // From the start of each run on, letters are added to the result or taken from it, in turn.
    while let Some(start) = from.witness(&from.and(&rest, &sides[usize::from(inside)]), Pick::Least)
    {
        let onwards = range(to, &carry(&start, from, to)?, &greatest)?;
        translated = if inside {
            to.or(&translated, &onwards)
        } else {
            to.and(&translated, &to.not(&onwards))
        };
        rest = range(from, &start, &last)?;
        inside = !inside;
    }
    Ok(translated)
}
