//! What a classifier must manage on separable data.

use rand::{RngExt, SeedableRng};

use crate::stl::{Signature, Trace, vote};
use crate::{Classifier, Error, Result, Rng, TrainingSet};

/// Checks that classifiers from `new` tell apart two classes that one threshold separates at every
/// sample, on the training traces and on fresh ones, and that the same data gives the same trees.
pub fn check_classifier(new: impl Fn() -> Result<Box<dyn Classifier>>) -> Result<()> {
    let mut rng = Rng::seed_from_u64(0);
    // The smallest case comes first: signals, and the traces' lengths.
    for (signals, lengths) in [(1, 4..=4), (3, 20..=20), (2, 8..=16)] {
        let mut example = |index: usize| {
            let (class, samples) = (index % 2, rng.random_range(lengths.clone()));
            let level =
                |at: usize| if at / samples == signals - 1 { 10.0 * class as f64 } else { 0.0 };
            let values: Vec<f64> = (0..signals * samples)
                .map(|at| level(at) + f64::from(rng.random_range(0..3)))
                .collect();
            (Trace::new(signals, values).expect("finite samples"), class)
        };
        let examples: Vec<_> = (0..60).map(&mut example).collect();
        let signature =
            Signature::new((0..signals).map(|signal| format!("x{signal}")).collect(), 0.5);
        let set = TrainingSet::new(
            signature,
            vec!["low".into(), "high".into()],
            examples[..40].iter().cloned(),
        )?;

        let trees = new()?.train(&set)?;
        if trees != new()?.train(&set)? {
            return Err(Error::failed("the same seed and traces gave different trees"));
        }
        if let Some((trace, class)) =
            examples.iter().find(|(trace, class)| vote(&trees, trace, 2).0 != *class)
        {
            let (signal, label) = (signals - 1, &set.labels()[*class]);
            return Err(Error::failed(format!(
                "x{signal} is at most 2 in every `low` trace and at least 10 in every `high` one, yet after 40 such \
                 traces it misclassified a `{label}` trace with x{signal} = {:?}",
                trace.signal(signal)
            )));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stl::Tree;

    struct AlwaysLow;

    impl Classifier for AlwaysLow {
        fn train(&mut self, _: &TrainingSet) -> Result<Vec<Tree>> {
            Ok(vec![Tree::Leaf(0)])
        }
    }

    #[test]
    fn a_constant_classifier_fails_on_the_smallest_case() {
        let error = check_classifier(|| Ok(Box::new(AlwaysLow))).unwrap_err();
        assert!(error.message().contains("a `high` trace with x0 = [1"), "{error}");
    }
}
