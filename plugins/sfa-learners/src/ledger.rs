//! Decides which optional questions are worth asking, from how often their kind has paid off in this run.

use std::collections::BTreeMap;

/// A kind of question that may find a mistake before the tester does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hunch {
    /// A transition that was copied, or widened, does lead where it is taken to.
    OwnEdge,
    /// A class belongs to a guard, because it would complete a guard known from elsewhere.
    KnownSet,
    /// Any class belongs to a guard that holds many letters.
    WideGuard,
    /// Any class belongs to a guard that holds one letter.
    NarrowGuard,
    /// A transition into a state that was just split belongs to the new half.
    SplitTarget,
    /// The letter that enters a state loops there.
    Loop,
    /// A state has a transition of one before it.
    Predecessor,
    /// A state has a transition of one after it.
    Successor,
    /// A state has a transition of one that shares a target with it.
    SharedTarget,
    /// A state has a transition of one that shares a predecessor with it.
    Sibling,
    /// A state has a transition that several others have.
    Popular,
    /// A state has a transition of any other.
    Stranger,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Record {
    asked: u64,
    hits: u64,
}

pub(crate) struct Ledger {
    /// How many queries one saved equivalence query is worth.
    price: u64,
    pub(crate) records: BTreeMap<Hunch, Record>,
}

impl Ledger {
    pub(crate) fn new(price: u64) -> Self {
        Self { price, records: BTreeMap::new() }
    }

    /// A kind starts with the credit for one hit, and each hit earns as much again.
    pub(crate) fn affords(&self, hunch: Hunch) -> bool {
        let Record { asked, hits } = self.records.get(&hunch).copied().unwrap_or_default();
        asked < self.price * (hits + 1)
    }

    pub(crate) fn note(&mut self, hunch: Hunch, hit: bool) {
        let record = self.records.entry(hunch).or_default();
        record.asked += 1;
        record.hits += u64::from(hit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_hit_earns_its_own_kind_the_price_again() {
        let mut ledger = Ledger::new(3);
        ledger.note(Hunch::Loop, true);
        let mut misses = |hunch| {
            let mut count = 0;
            while ledger.affords(hunch) {
                ledger.note(hunch, false);
                count += 1;
            }
            count
        };
        assert_eq!([misses(Hunch::Loop), misses(Hunch::Sibling)], [5, 3]);
    }
}
