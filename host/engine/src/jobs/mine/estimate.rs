//! The error on new traces, estimated from a model that was mined without some.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use surmise_sdk::{Output, Query, Result, Rng};
use surmise_text::{count, grouped};

use super::census::Census;
use crate::machine::Labelled;
use crate::outcome::mined::HeldOut;

/// `None` if the `share` is no whole trace, or leaves none.
pub(super) fn hold_out(
    traces: &[Query<'_>],
    share: f64,
    seed: u64,
    mine: impl FnOnce(&[Query<'_>]) -> Result<Labelled>,
) -> Result<Option<HeldOut>> {
    let size = (traces.len() as f64 * share) as usize;
    if size == 0 || size == traces.len() {
        return Ok(None);
    }
    let mut shuffled = traces.to_vec();
    shuffled.shuffle(&mut Rng::seed_from_u64(seed));
    let (held, kept) = shuffled.split_at(size);
    let misses = Census::new(&mine(kept)?, held).misses;
    let firsts =
        Vec::from_iter(misses.chunk_by(|a, b| a.trace == b.trace).map(|it| it[0].expected));
    let unknown = firsts.iter().filter(|&&expected| expected == Output::UNKNOWN).count();
    Ok(Some(HeldOut { traces: size, wrong: firsts.len() - unknown, unknown }))
}

impl HeldOut {
    pub(super) fn error(self) -> f64 {
        (self.wrong + self.unknown) as f64 / self.traces as f64
    }

    pub(super) fn statement(self) -> String {
        format!(
            "a model mined without {} got {:.1}% of them right: {} wrong, {} unknown",
            count(self.traces, "trace"),
            100.0 * (1.0 - self.error()),
            grouped(self.wrong as u64),
            grouped(self.unknown as u64),
        )
    }
}
