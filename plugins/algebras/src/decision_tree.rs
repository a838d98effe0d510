//! A partition function for letters with several parts: a greedy decision tree, which prefers few
//! cuts and so ignores the parts that do not matter.

use surmise_sdk::automata::Algebra;

/// A letter and the number of its group.
pub(crate) type Sample<'a, A> = (&'a <A as Algebra>::Letter, usize);

/// Cuts the alphabet until each piece has letters of one group. Given letters of several groups,
/// `cut` returns a predicate that holds some of them but not all.
pub(crate) fn partition<A: Algebra>(
    algebra: &A,
    groups: &[Vec<A::Letter>],
    cut: impl Fn(&[Sample<'_, A>]) -> Result<A::Predicate, String>,
) -> Result<Vec<A::Predicate>, String> {
    let mut parts = vec![algebra.bottom(); groups.len()];
    let mut pieces = vec![(algebra.top(), samples::<A>(groups).collect::<Vec<_>>())];
    while let Some((piece, samples)) = pieces.pop() {
        let Some(&(_, group)) = samples.first() else { continue };
        if samples.iter().all(|&(_, other)| other == group) {
            parts[group] = algebra.or(&parts[group], &piece);
            continue;
        }
        let cut = cut(&samples)?;
        let (inside, outside): (Vec<_>, Vec<_>) =
            samples.into_iter().partition(|(letter, _)| algebra.contains(&cut, letter));
        if inside.is_empty() || outside.is_empty() {
            return Err(INSEPARABLE.into());
        }
        pieces.push((algebra.and(&piece, &algebra.not(&cut)), outside));
        pieces.push((algebra.and(&piece, &cut), inside));
    }
    Ok(parts)
}

pub(crate) fn samples<A: Algebra>(
    groups: &[Vec<A::Letter>],
) -> impl Iterator<Item = Sample<'_, A>> {
    groups
        .iter()
        .enumerate()
        .flat_map(|(group, letters)| letters.iter().map(move |letter| (letter, group)))
}

const INSEPARABLE: &str = "letters of different groups cannot be told apart";

/// The candidate that leaves the purest sides, by Gini impurity. The first of equals wins.
pub(crate) fn best_cut<L, C>(
    samples: &[(&L, usize)],
    candidates: impl IntoIterator<Item = C>,
    holds: impl Fn(&C, &L) -> bool,
) -> Result<C, String> {
    let groups = samples.iter().map(|&(_, group)| group + 1).max().unwrap_or(0);
    let purity = |counts: &[f64]| {
        counts.iter().map(|count| count * count).sum::<f64>() / counts.iter().sum::<f64>()
    };
    let mut sides = [vec![0.0; groups], vec![0.0; groups]];
    let scored = candidates.into_iter().map(|candidate| {
        sides.iter_mut().for_each(|counts| counts.fill(0.0));
        for &(letter, group) in samples {
            sides[usize::from(holds(&candidate, letter))][group] += 1.0;
        }
        (purity(&sides[0]) + purity(&sides[1]), candidate)
    });
    // An empty side makes the score not a number.
    let best = scored.filter(|(score, _)| !score.is_nan()).min_by(|(a, _), (b, _)| b.total_cmp(a));
    best.map(|(_, candidate)| candidate).ok_or_else(|| INSEPARABLE.into())
}
