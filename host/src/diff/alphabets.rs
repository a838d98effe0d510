//! Brings two acceptors into one algebra, over the letters that they share.
//!
//! Two algebras have a letter in common if both read its JSON form.

use surmise_sdk::automata::sfa::{Edge, State};
use surmise_sdk::{Algebra, DynAlgebra, Error, Guard, Letter, Pick, Result, Sfa};

/// Alphabets up to this size can be matched letter by letter.
const MAX_LISTED: usize = 1 << 16;
/// A guard without an order can be matched if it holds, or lacks, at most this many letters.
const MAX_POINTS: usize = 1 << 10;

type Model = (Sfa<Guard>, DynAlgebra);

pub(super) struct Reconciled {
    pub algebra: DynAlgebra,
    /// Together they leave out the letters that either lacks.
    pub automata: [Sfa<Guard>; 2],
    /// The letters that each has alone.
    pub unshared: [Option<String>; 2],
}

pub(super) fn reconcile(a: &Model, b: &Model) -> Result<Reconciled> {
    let reversed = || {
        let mut reconciled = move_into(b, a)?;
        reconciled.automata.reverse();
        reconciled.unshared.reverse();
        Some(reconciled)
    };
    let reconciled = move_into(a, b).or_else(reversed).ok_or_else(|| {
        Error::invalid(format!(
            "the letters of algebra {} cannot be matched with those of {}",
            a.1.config(),
            b.1.config()
        ))
        .with_help("learn both with the same `[algebra]`")
    })?;
    if reconciled.automata.iter().any(|sfa| sfa.states[sfa.initial.index()].edges.is_empty()) {
        return Err(Error::invalid("they have no letter in common"));
    }
    Ok(reconciled)
}

/// Rewrites the second model's guards in the first one's algebra.
fn move_into((resident, to): &Model, (guest, from): &Model) -> Option<Reconciled> {
    let bridge = Bridge { from, to };
    let alike = from.config() == to.config();
    let (moved, guest_alone) = match (!alike).then(|| bridge.translator()).flatten() {
        Some(translate) => (bridge.automaton(guest, &*translate)?, bridge.left_behind()),
        None => (bridge.automaton(guest, &|guard| bridge.verbatim(guard))?, None),
    };
    let shared =
        union(to, moved.states[moved.initial.index()].edges.iter().map(|edge| edge.guard.clone()));
    Some(Reconciled {
        algebra: to.clone(),
        automata: [resident.clone(), moved],
        unshared: [describe_rest(to, &shared), guest_alone],
    })
}

fn describe_rest(algebra: &DynAlgebra, shared: &Guard) -> Option<String> {
    let rest = algebra.not(shared);
    (!algebra.is_empty(&rest)).then(|| algebra.describe(&rest))
}

fn union(algebra: &DynAlgebra, guards: impl Iterator<Item = Guard>) -> Guard {
    guards.fold(algebra.bottom(), |all, guard| algebra.or(&all, &guard))
}

fn ends(algebra: &DynAlgebra, guard: &Guard) -> Option<[Letter; 2]> {
    Some([algebra.witness(guard, Pick::Least)?, algebra.witness(guard, Pick::Greatest)?])
}

fn is_ordered(algebra: &DynAlgebra) -> bool {
    ends(algebra, &algebra.top())
        .is_some_and(|[least, greatest]| algebra.range(&least, &greatest).is_some())
}

type Translator<'a> = dyn Fn(&Guard) -> Option<Guard> + 'a;

#[derive(Clone, Copy)]
struct Bridge<'a> {
    from: &'a DynAlgebra,
    to: &'a DynAlgebra,
}

impl<'a> Bridge<'a> {
    fn back(self) -> Self {
        Self { from: self.to, to: self.from }
    }

    fn letter(self, letter: Letter) -> Option<Letter> {
        self.to.letter_from_json(&self.from.letter_to_json(&letter)).ok()
    }

    fn automaton(self, sfa: &Sfa<Guard>, translate: &Translator) -> Option<Sfa<Guard>> {
        let state = |state: &State<Guard>| {
            let edges: Option<Vec<_>> = state
                .edges
                .iter()
                .map(|edge| Some(Edge { guard: translate(&edge.guard)?, to: edge.to }))
                .collect();
            Some(State::merged(self.to, state.accepting, edges?))
        };
        Some(Sfa {
            initial: sfa.initial,
            states: sfa.states.iter().map(state).collect::<Option<_>>()?,
        })
    }

    /// Reads the guard's JSON form in the other algebra. That may stretch "all but these" over a
    /// wider alphabet, so its ends are checked.
    fn verbatim(self, guard: &Guard) -> Option<Guard> {
        let read = self.to.predicate_from_json(&self.from.predicate_to_json(guard)).ok();
        let belongs = |letter| {
            self.back().letter(letter).is_some_and(|letter| self.from.contains(guard, &letter))
        };
        read.filter(|read| ends(self.to, read).is_none_or(|ends| ends.into_iter().all(belongs)))
    }

    /// The first way of translating guards that suits the two algebras.
    fn translator(self) -> Option<Box<Translator<'a>>> {
        if is_ordered(self.from) && is_ordered(self.to) {
            return Some(Box::new(move |guard| self.by_ranges(guard)));
        }
        if let Some(letters) = self.listed() {
            let held = move |guard: &Guard| {
                let held = letters.iter().filter(|(ours, _)| self.from.contains(guard, ours));
                Some(union(self.to, held.map(|(_, theirs)| self.to.singleton(theirs))))
            };
            return Some(Box::new(held));
        }
        is_ordered(self.to).then(|| Box::new(move |guard: &Guard| self.by_points(guard)) as _)
    }

    /// The letters that do not cross.
    fn left_behind(self) -> Option<String> {
        if let Some(shared) =
            self.back().translator().and_then(|translate| translate(&self.to.top()))
        {
            return describe_rest(self.from, &shared);
        }
        let all_cross =
            ends(self.from, &self.from.top())?.into_iter().all(|end| self.letter(end).is_some());
        let [low, high] = self.shared_ends()?.map(|(end, _)| self.from.letter_to_json(&end));
        (!all_cross).then(|| format!("those outside {low} to {high}"))
    }

    /// Every shared letter in both algebras, if either can list its own.
    fn listed(self) -> Option<Vec<(Letter, Letter)>> {
        let forward = |letters: Vec<Letter>| {
            letters.into_iter().filter_map(|ours| Some((ours, self.letter(ours)?))).collect()
        };
        let backward = |letters: Vec<Letter>| {
            letters
                .into_iter()
                .filter_map(|theirs| Some((self.back().letter(theirs)?, theirs)))
                .collect()
        };
        self.from
            .letters(MAX_LISTED)
            .map(forward)
            .or_else(|| self.to.letters(MAX_LISTED).map(backward))
    }

    /// The least and the greatest shared letter in both algebras.
    fn shared_ends(self) -> Option<[(Letter, Letter); 2]> {
        let (ours, theirs) = (ends(self.from, &self.from.top())?, ends(self.to, &self.to.top())?);
        let inner = |end: usize| {
            self.letter(ours[end])
                .map(|crossed| (ours[end], crossed))
                .or_else(|| Some((self.back().letter(theirs[end])?, theirs[end])))
        };
        Some([inner(0)?, inner(1)?])
    }

    fn by_ranges(self, guard: &Guard) -> Option<Guard> {
        let Self { from, to } = self;
        let Some([(low, _), (high, _)]) = self.shared_ends() else { return Some(to.bottom()) };
        let mut rest = from.and(guard, &from.range(&low, &high)?);
        let mut translated = to.bottom();
        while let Some([first, greatest]) = ends(from, &rest) {
            let gaps = from.and(&from.not(&rest), &from.range(&first, &greatest)?);
            let run = match from.witness(&gaps, Pick::Least) {
                Some(gap) => from.and(&rest, &from.range(&first, &gap)?),
                None => rest.clone(),
            };
            let last = from.witness(&run, Pick::Greatest)?;
            translated = to.or(&translated, &to.range(&self.letter(first)?, &self.letter(last)?)?);
            rest = from.and(&rest, &from.not(&run));
        }
        Some(translated)
    }

    /// Translates a guard that holds a few letters, or all but a few, into an ordered algebra.
    fn by_points(self, guard: &Guard) -> Option<Guard> {
        let Self { from, to } = self;
        let Some([(_, low), (_, high)]) = self.shared_ends() else { return Some(to.bottom()) };
        let (mut rests, mut members) =
            ([guard.clone(), from.not(guard)], [to.bottom(), to.bottom()]);
        for side in [0, 1].into_iter().cycle().take(2 * (MAX_POINTS + 1)) {
            let Some(letter) = from.witness(&rests[side], Pick::Least) else {
                let held = if side == 0 { members[0].clone() } else { to.not(&members[1]) };
                return Some(to.and(&held, &to.range(&low, &high)?));
            };
            rests[side] = from.and(&rests[side], &from.not(&from.singleton(&letter)));
            if let Some(crossed) = self.letter(letter) {
                members[side] = to.or(&members[side], &to.singleton(&crossed));
            }
        }
        None
    }
}
