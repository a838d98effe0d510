//! The boundary search, told where people tend to put boundaries.
//!
//! Landmarks cut the alphabet into cells, such as the digits. A search within one cell takes a few
//! questions, where one over all of Unicode takes twenty. They change the cost, never the result.

use surmise_sdk::automata::guards::{
    GuardLearner, Interruption, Membership, Mistake, derived_learner,
};

use super::Intervals;
use crate::ranges::Ranges;

/// The first character of each cell.
const CHARACTER_CELLS: &str = "\t\x0E !0:A[a{\x7F\u{80}\u{100}\u{10000}";
/// The first integer of each cell.
const INTEGER_CELLS: [i64; 9] =
    [-(1 << 31), -(1 << 15), -128, 0, 1 << 8, 1 << 16, 1 << 31, 1 << 32, 1 << 48];
/// Characters that are often in a guard together.
const KIN: [&str; 2] = [" \t", "+-"];
/// What often joins a whole cell of digits or letters in a guard.
const WORD_CHARACTERS: &str = "0Aa_-.";

pub(super) struct LandmarkSearch(Box<dyn GuardLearner<Intervals>>);

impl LandmarkSearch {
    pub(super) fn new(algebra: &Intervals) -> Self {
        Self(derived_learner(algebra))
    }
}

impl GuardLearner<Intervals> for LandmarkSearch {
    fn refine(
        &mut self,
        algebra: &Intervals,
        mistake: &Mistake<Intervals>,
        holds: &mut Membership<'_, i64>,
    ) -> Result<Ranges, Interruption> {
        let mut guess = mistake.guess.clone();
        let inside = !guess.contains(mistake.letter);
        let mut leads = vec![mistake.letter];
        while let Some(letter) = leads.pop() {
            if !mistake.scope.contains(letter)
                || guess.contains(letter) == inside
                || holds(&letter)? != inside
            {
                continue;
            }
            let (low, high) = cell(algebra, letter);
            let scope = mistake.scope.intersection(&Ranges::span(low, high));
            guess = self.0.refine(algebra, &Mistake::new(guess, letter, scope), holds)?;
            let agrees = |letter: i64| guess.contains(letter) == inside;
            if algebra.0.chars {
                leads.extend(kin(letter, agrees(letter - 1) || agrees(letter + 1)));
            }
            leads.extend(low.checked_sub(1).filter(|_| agrees(low)));
            leads.extend(high.checked_add(1).filter(|_| agrees(high)));
        }
        Ok(guess)
    }
}

/// The first and last letters of the cell that holds `letter`.
fn cell(Intervals(scale): &Intervals, letter: i64) -> (i64, i64) {
    let starts: Vec<i64> = match scale.chars {
        true => CHARACTER_CELLS
            .chars()
            .map(|start| scale.numbers(start as i64, start as i64).0)
            .collect(),
        false => INTEGER_CELLS.into(),
    };
    let (before, after) = starts.split_at(starts.partition_point(|&start| start <= letter));
    (before.last().copied().unwrap_or(i64::MIN), after.first().map_or(i64::MAX, |next| next - 1))
}

/// Characters in other cells that may well share a guard with this one, which may be part of a run.
fn kin(letter: i64, in_run: bool) -> Vec<i64> {
    let Some(letter) = u8::try_from(letter).ok().filter(u8::is_ascii) else { return Vec::new() };
    let mut kin: Vec<u8> = KIN
        .iter()
        .filter(|group| group.contains(char::from(letter)))
        .flat_map(|group| group.bytes())
        .collect();
    if in_run && letter.is_ascii_alphanumeric() {
        kin.extend(WORD_CHARACTERS.bytes());
    }
    if letter.is_ascii_control() {
        kin.push(b' ');
    }
    kin.extend([letter.to_ascii_lowercase(), letter.to_ascii_uppercase()]);
    kin.into_iter().map(i64::from).collect()
}
