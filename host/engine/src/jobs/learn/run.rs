//! Makes an outcome of a run's history, at its end or on its way.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Instant;

use surmise_sdk::Result;
use surmise_sdk::files::Caveats;

use super::evidence::Evidence;
use super::history::{Candidate, Snapshot};
use super::splinters;
use super::trust::Trust;
use crate::machine::spell;
use crate::model::{Model, SavedMachine};
use crate::outcome::learned::{self, Status, Summary};
use crate::outcome::{self, Outcome};
use crate::registry::Builder;
use crate::secrets::Secrets;
use crate::teacher::{Counts, Phase};

/// What is being run, and what it has cost so far.
pub(super) struct Run {
    pub name: String,
    pub seed: u64,
    pub workers: usize,
    pub word_length: Option<usize>,
    pub oracle: String,
    pub learner: String,
    pub tester: String,
    pub builder: Builder,
    pub secrets: Secrets,
    pub started: Instant,
    pub counts: Arc<Counts>,
    /// Whether the journal is still true of the system.
    pub doubt: Option<String>,
}

impl Run {
    fn model(&self, best: &Candidate, status: Status) -> Result<SavedMachine> {
        let limit = self.word_length.filter(|_| status != Status::Exact);
        let cover = limit.map(|limit| best.hypothesis.cover(limit));
        spell(
            cover.as_ref().unwrap_or(&best.hypothesis),
            &best.symbols,
            self.builder.algebra_plugins(),
        )
    }

    pub(super) fn outcome(&self, so_far: Snapshot, trust: Trust) -> Result<Outcome> {
        let Trust { status, statement, mut warnings, rests_on_tests } = trust;
        let (counts, total, best) = (&self.counts, self.counts.total(), so_far.best.as_ref());
        let model = best.map(|best| self.model(best, status)).transpose()?;
        let evidence = best.map(|best| Evidence::new(best, counts, so_far.longest_wrong));
        warnings.extend(match evidence.as_ref().filter(|_| rests_on_tests) {
            Some(evidence) if !status.is_finished() => evidence.doubt_of_stop(),
            // A tester's own doubt comes with better advice.
            Some(evidence) if warnings.is_empty() => evidence.doubt_of_pass(&self.tester),
            _ => None,
        });
        // A model that has passed its tests has described its arguments after all.
        let unfinished = best.filter(|_| status == Status::Stopped);
        warnings.extend(
            unfinished
                .and_then(|it| splinters::find(&it.hypothesis, &it.symbols))
                .map(|it| it.warning),
        );
        warnings.extend(self.doubt.iter().cloned().chain(so_far.warnings));
        warnings.extend(counts.flakiness());
        let mut caveats = Caveats::default();
        caveats.unfinished = !status.is_finished();
        caveats.word_length = self.word_length.and_then(NonZeroUsize::new);
        let summary = Summary {
            pipeline: "learn",
            name: self.name.clone(),
            status,
            statement,
            evidence: evidence
                .as_ref()
                .filter(|_| status != Status::Exact)
                .map(Evidence::statement),
            warnings,
            properties: so_far.properties,
            shortcuts: so_far.shortcuts,
            states: model.as_ref().map_or(0, SavedMachine::state_count),
            total,
            equivalence_queries: so_far.equivalence_queries,
            seconds: self.started.elapsed().as_secs_f64(),
            replayed: counts.replayed(),
            rechecked: counts.rechecked(),
            learning: counts.of(Phase::Learning),
            testing: counts.of(Phase::Testing),
            since_change: evidence.map(|evidence| evidence.since_change).unwrap_or_default(),
            conflicts: counts.conflicts(),
            restarts: counts.restarts(),
            seed: self.seed,
            workers: self.workers,
            oracle: self.oracle.clone(),
            learner: self.learner.clone(),
            tester: self.tester.clone(),
            curve: learned::thinned(&so_far.curve),
        };
        Outcome::new(
            model.map(Model::Automaton),
            caveats,
            outcome::Summary::Learned(summary),
            &self.secrets,
        )
    }
}
