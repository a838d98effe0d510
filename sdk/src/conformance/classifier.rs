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

/// Checks that classifiers from `new`, which [bound healthy data](crate::Ability::BoundHealthyData), accept
/// noise like that which they have seen, refuse a leap far outside it, and give the same tree for the same data.
pub fn check_envelope(new: impl Fn() -> Result<Box<dyn Classifier>>) -> Result<()> {
    let mut rng = Rng::seed_from_u64(0);
    for (recordings, samples) in [(1, 2000), (40, 50)] {
        let mut noise = || Vec::from_iter((0..samples).map(|_| rng.random_range(0.0..1.0)));
        let trace = |values: Vec<f64>| Trace::new(1, values).expect("finite samples");
        let set = TrainingSet::new(
            Signature::new(vec!["x".into()], 0.5),
            vec!["normal".into(), "anomaly".into()],
            Vec::from_iter((0..recordings).map(|_| (trace(noise()), 0))),
        )?;
        let trees = new()?.train(&set)?;
        let (healthy, mut faulty) = (noise()[..50].to_vec(), noise()[..50].to_vec());
        faulty[20..].fill(100.0);
        let fault = match &trees[..] {
            _ if trees != new()?.train(&set)? => "the same seed and traces gave different trees",
            [tree] if tree.predict(&trace(healthy)) != 0 => "it refused fresh noise like its own",
            [tree] if tree.predict(&trace(faulty)) != 1 => "it accepted a leap to 100",
            [_] => continue,
            _ => "it returned several trees",
        };
        return Err(Error::failed(format!(
            "on noise from 0 to 1, in {recordings} × {samples} samples, {fault}"
        )));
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
