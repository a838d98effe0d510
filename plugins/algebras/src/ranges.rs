//! Sets of integers. The ranges are always sorted, and neither overlap nor touch, so equal sets
//! have equal representations.

use surmise_sdk::automata::Pick;

/// A set of integers, as inclusive ranges.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ranges(Vec<(i64, i64)>);

impl FromIterator<(i64, i64)> for Ranges {
    fn from_iter<I: IntoIterator<Item = (i64, i64)>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|(low, high)| low <= high).collect();
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(ranges)
    }
}

impl Ranges {
    pub(crate) fn span(low: i64, high: i64) -> Self {
        Self::from_iter([(low, high)])
    }

    pub(crate) fn runs(&self) -> &[(i64, i64)] {
        &self.0
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = i64> + '_ {
        self.0.iter().flat_map(|&(low, high)| low..=high)
    }

    pub(crate) fn count(&self) -> u128 {
        self.0.iter().map(|&(low, high)| u128::from(high.abs_diff(low)) + 1).sum()
    }

    pub(crate) fn contains(&self, member: i64) -> bool {
        self.0
            .get(self.0.partition_point(|&(_, high)| high < member))
            .is_some_and(|&(low, _)| low <= member)
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        self.0.iter().chain(&other.0).copied().collect()
    }

    pub(crate) fn intersection(&self, other: &Self) -> Self {
        let (mut ours, mut theirs, mut shared) = (&self.0[..], &other.0[..], Vec::new());
        while let (Some(a), Some(b)) = (ours.first(), theirs.first()) {
            let (low, high) = (a.0.max(b.0), a.1.min(b.1));
            if low <= high {
                shared.push((low, high));
            }
            let ends_first = if a.1 < b.1 { &mut ours } else { &mut theirs };
            *ends_first = &ends_first[1..];
        }
        Self(shared)
    }

    /// The integers from `min` to `max` that this set, which lies among them, lacks.
    pub(crate) fn complement(&self, min: i64, max: i64) -> Self {
        let starts =
            [Some(min)].into_iter().chain(self.0.iter().map(|(_, high)| high.checked_add(1)));
        let ends = self.0.iter().map(|(low, _)| low.checked_sub(1)).chain([Some(max)]);
        Self(
            starts
                .zip(ends)
                .filter_map(|(low, high)| low.zip(high))
                .filter(|(low, high)| low <= high)
                .collect(),
        )
    }

    pub(crate) fn pick(&self, pick: Pick) -> Option<i64> {
        match pick {
            Pick::Least => self.0.first().map(|&(low, _)| low),
            Pick::Greatest => self.0.last().map(|&(_, high)| high),
            Pick::Random(number) => {
                let mut skip = u128::from(number).checked_rem(self.count())? as u64;
                self.0.iter().find_map(|&(low, high)| {
                    let member = low.checked_add_unsigned(skip).filter(|&member| member <= high);
                    skip = skip.saturating_sub(high.abs_diff(low)).saturating_sub(1);
                    member
                })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn edge_values() -> impl Iterator<Item = i64> {
        (i64::MIN..i64::MIN + 4).chain(-4..4).chain(i64::MAX - 3..=i64::MAX)
    }

    fn sets() -> impl Strategy<Value = Vec<(i64, i64)>> {
        let end = || proptest::sample::select(Vec::from_iter(edge_values()));
        vec((end(), end()), 0..4)
    }

    proptest! {
        #[test]
        fn operations_keep_the_normal_form_and_never_overflow(a in sets(), b in sets(), number: u64) {
            let holds = |set: &[(i64, i64)], x| set.iter().any(|&(low, high)| low <= x && x <= high);
            let (left, right) = (Ranges::from_iter(a.clone()), Ranges::from_iter(b.clone()));
            let results = [left.union(&right), left.intersection(&right), left.complement(i64::MIN, i64::MAX)];
            for x in edge_values() {
                let expected = [holds(&a, x) || holds(&b, x), holds(&a, x) && holds(&b, x), !holds(&a, x)];
                prop_assert_eq!(results.each_ref().map(|set| set.contains(x)), expected);
            }
            for set in results {
                prop_assert_eq!(&Ranges::from_iter(set.runs().to_vec()), &set);
                prop_assert_eq!(set.pick(Pick::Random(number)).map(|x| set.contains(x)), (set.count() > 0).then_some(true));
            }
        }
    }
}
