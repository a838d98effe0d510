//! Which traces are held out together.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use surmise_sdk::Rng;

use super::items::Item;

/// The fold of each trace. Folds differ by at most one in size, and in their share of each class.
pub(super) fn stratify(classes: &[usize], folds: usize, seed: u64) -> Vec<usize> {
    let mut order: Vec<usize> = (0..classes.len()).collect();
    order.shuffle(&mut Rng::seed_from_u64(seed));
    order.sort_by_key(|&trace| classes[trace]);
    let mut fold_of = vec![0; classes.len()];
    order.into_iter().enumerate().for_each(|(rank, trace)| fold_of[trace] = rank % folds);
    fold_of
}

/// The fold of each window, with those of one recording in one fold. The largest recordings are placed first, each
/// where its classes are scarcest.
pub(super) fn by_recording(
    items: &[Item],
    classes: &[usize],
    folds: usize,
    seed: u64,
) -> Vec<usize> {
    let all = Vec::from_iter(0..items.len());
    let mut recordings =
        Vec::from_iter(all.chunk_by(|&a, &b| items[a].recording == items[b].recording));
    recordings.shuffle(&mut Rng::seed_from_u64(seed));
    recordings.sort_by_key(|own| std::cmp::Reverse(own.len()));
    let mut totals = vec![0.0f64; classes.iter().max().map_or(0, |last| last + 1)];
    classes.iter().for_each(|&class| totals[class] += 1.0);
    let (mut shares, mut fold_of) = (vec![vec![0.0; totals.len()]; folds], vec![0; items.len()]);
    for own in recordings {
        let crowding = |&fold: &usize| {
            let like: f64 =
                own.iter().map(|&it| shares[fold][classes[it]] / totals[classes[it]]).sum();
            [like, shares[fold].iter().sum()].map(f64::to_bits)
        };
        let fold = (0..folds).min_by_key(crowding).unwrap_or(0);
        for &item in own {
            shares[fold][classes[item]] += 1.0 / totals[classes[item]];
            fold_of[item] = fold;
        }
    }
    fold_of
}

#[cfg(test)]
mod tests {
    #[test]
    fn folds_share_out_each_class_evenly() {
        let classes: Vec<usize> = (0..103).map(|trace| usize::from(trace % 10 == 0)).collect();
        let folds = super::stratify(&classes, 5, 7);
        for fold in 0..5 {
            let size =
                |class| folds.iter().zip(&classes).filter(|pair| pair == &(&fold, &class)).count();
            assert!(
                (18..=19).contains(&size(0))
                    && (2..=3).contains(&size(1))
                    && (20..=21).contains(&(size(0) + size(1)))
            );
        }
        assert_ne!(folds, super::stratify(&classes, 5, 8));
    }
}
