//! Which searches are run on a log, and which of their machines is kept.

use surmise_sdk::{Context, Query, Result};

use crate::evidence::Evidence;
use crate::machine::Machine;
use crate::red_blue::Candidate;
use crate::sample::{Answers, Log, Sample};
use crate::search::Search;
use crate::tuning::{HiddenNoise, TUNING, Temperament};

#[derive(Clone, Copy)]
pub(crate) struct Strategy<'a> {
    pub context: &'a Context,
    pub effort: f64,
    /// The least share of garbled answers, if the user has said.
    pub noise: Option<f32>,
    pub most_states: usize,
}

impl Strategy<'_> {
    /// `None` if the log needs too many states.
    pub(crate) fn learn(self, log: Log<'_>) -> Result<Option<Machine>> {
        let sample = Sample::new(log, TUNING.usual.counts_repeats)?;
        let found = match log.answers {
            Answers::EachStep => self.of_steps(log, &sample)?,
            Answers::WholeWord { .. } => self.of_words([&sample, &Sample::new(log, true)?])?,
        };
        let noisy = self.with_hidden_noise(log, &sample, found.as_ref())?;
        Ok(noisy.or_else(|| found.map(|found| Machine::new(found, log))))
    }

    /// A log that seldom repeats a question may be garbled without contradicting itself. That is believed if it
    /// gives a far smaller machine, and what is outvoted is scattered: real behaviour would recur.
    fn with_hidden_noise(
        self,
        log: Log<'_>,
        sample: &Sample,
        exact: Option<&Candidate>,
    ) -> Result<Option<Machine>> {
        let HiddenNoise { repeats, rate, share, scatter, fewest } = TUNING.hidden_noise;
        if self.noise.is_some()
            || log.answers != Answers::EachStep
            || sample.repeats.iter().any(|it| it.differing > 0)
            || sample.repeats.iter().map(|it| it.all).sum::<u32>() >= repeats
        {
            return Ok(None);
        }
        let most_states = exact.map_or(self.most_states, |exact| exact.states() / 2);
        let lenient = Self { noise: Some(rate), ..self };
        let search = lenient.search(sample, TUNING.usual);
        let is_smaller =
            |noisy: &Candidate| exact.is_none_or(|exact| noisy.size < share * exact.size);
        let Some(greedy) = search.greedy(most_states)?.filter(is_smaller) else { return Ok(None) };
        let noisy = Machine::new(search.improve(greedy, self.effort)?, log);
        let (outvoted, different) = noisy.outvoted;
        Ok((different >= fewest && f64::from(different) >= scatter * f64::from(outvoted))
            .then_some(noisy))
    }

    /// A small greedy machine that overlooks some answers, if there is one.
    pub(crate) fn sketch(self, log: Log<'_>) -> Result<Option<Machine>> {
        let (sample, lenient) = (
            Sample::new(log, false)?,
            Self { noise: Some(self.noise.unwrap_or(0.0).max(TUNING.sliver_noise)), ..self },
        );
        let found = lenient
            .search(&sample, TUNING.sketching)
            .greedy(self.most_states.min(TUNING.sketch_states))?;
        Ok(found.map(|found| Machine::new(found, log)))
    }

    fn search<'a>(&'a self, sample: &'a Sample, temperament: Temperament) -> Search<'a> {
        let evidence = Evidence::new(sample, self.noise.unwrap_or(0.0), temperament);
        Search { sample, evidence, context: self.context }
    }

    fn run(&self, search: &Search<'_>) -> Result<Option<Candidate>> {
        search
            .greedy(self.most_states)?
            .map(|greedy| search.improve(greedy, self.effort))
            .transpose()
    }

    /// One wrong merge makes all the rest of a long trace need new states. So such a log is learned from ever
    /// longer starts of its traces, each mended before the next.
    fn by_stages(self, log: Log<'_>, events: usize, whole: &Sample) -> Result<Option<Candidate>> {
        let (mut length, mut found) = (TUNING.first_stage, None);
        loop {
            let cut = |trace: &Query<'_>| trace.word.len().min(length);
            let starts = log
                .traces
                .iter()
                .map(|it| Query { word: &it.word[..cut(it)], expected: &it.expected[..cut(it)] });
            let is_last = 2 * log.traces.iter().map(cut).sum::<usize>() > events;
            let part = (!is_last)
                .then(|| Sample::new(Log { traces: &Vec::from_iter(starts), ..log }, false))
                .transpose()?;
            let search = self.search(part.as_ref().unwrap_or(whole), TUNING.usual);
            let start = match &found {
                None => search.greedy(self.most_states)?,
                Some(earlier) => search.extend(earlier, self.most_states)?,
            };
            // The early stages are cheap, and decide the rest.
            let improve = |start: Candidate| {
                let (least, most) = TUNING.stage_effort;
                let effort = (TUNING.stage_work / start.work as f64).clamp(least, most);
                search.improve(start, self.effort * effort)
            };
            found = start.map(improve).transpose()?;
            if is_last || found.is_none() {
                return Ok(found);
            }
            length += length / 2;
        }
    }

    fn of_steps(self, log: Log<'_>, sample: &Sample) -> Result<Option<Candidate>> {
        let events: usize = log.traces.iter().map(|trace| trace.word.len()).sum();
        let is_ample = TUNING.ample_traces.contains(&log.traces.len());
        let this =
            Self { effort: self.effort * if is_ample { TUNING.ample_effort } else { 1.0 }, ..self };
        this.usual_or_plain(log, events, sample)
    }

    fn usual_or_plain(
        self,
        log: Log<'_>,
        events: usize,
        sample: &Sample,
    ) -> Result<Option<Candidate>> {
        let usual = match events > TUNING.long_trace * log.traces.len() {
            true => self.by_stages(log, events, sample)?,
            false => self.run(&self.search(sample, TUNING.usual))?,
        };
        let Some(usual) = usual else {
            return self.run(&self.search(sample, TUNING.plain));
        };
        // A tester leaves no transition untried, and taste would split its states by the order of its tests.
        let is_better = |plain: &Candidate, least_known: f64| {
            let is_tighter = plain.states() < usual.states()
                || plain.states() == usual.states() && usual.known_share() < 1.0;
            plain.size < TUNING.plain_share * usual.size
                || is_tighter && plain.known_share() >= least_known
        };
        let guesses_ends = sample.nodes.len() >= TUNING.fewest_to_guess;
        let search = self.search(sample, Temperament { guesses_ends, ..TUNING.plain });
        let plain =
            search.greedy(usual.states() + 2)?.filter(|it| is_better(it, TUNING.nearly_whole));
        let improve = |plain: Candidate| {
            let is_close = (TUNING.nearly_whole..1.0).contains(&plain.known_share())
                && plain.size < TUNING.plain_share * usual.size;
            search.improve(plain, self.effort * if is_close { TUNING.closing_effort } else { 1.0 })
        };
        let plain = plain.map(improve).transpose()?;
        Ok(plain.filter(|plain| is_better(plain, 1.0)).or(Some(usual)))
    }

    /// The smallest machine is most often the right one. `samples` are without and with repeats.
    fn of_words(self, samples: [&Sample; 2]) -> Result<Option<Candidate>> {
        let tasteful = samples.into_iter().flat_map(|sample| {
            TUNING.for_words.map(|(taste, concentration)| {
                (sample, Temperament { taste, concentration, ..TUNING.usual })
            })
        });
        let (mut greedy, mut most_states, mut work) = (Vec::new(), self.most_states, 0);
        for (tried, (sample, temperament)) in
            [(samples[0], TUNING.plain)].into_iter().chain(tasteful).enumerate()
        {
            // Running into the limit is slow, and where two have, the rest will.
            if tried == 2 && greedy.is_empty() {
                break;
            }
            let search = self.search(sample, temperament);
            let Some(found) = search.greedy(most_states)? else { continue };
            (most_states, work) = (most_states.min(3 * found.states()), work + found.work);
            greedy.push((search, found));
            if work as f64 > TUNING.most_work * self.effort.max(1.0) {
                break;
            }
        }
        greedy.sort_by(|a, b| a.1.size.total_cmp(&b.1.size));
        let mut found = Vec::new();
        for (search, start) in greedy.into_iter().take(TUNING.searched_for_words) {
            found.extend([
                start.clone(),
                search.improve(start, self.effort * TUNING.effort_for_words)?,
            ]);
        }
        Ok(found.into_iter().min_by(|a, b| a.size.total_cmp(&b.size)))
    }
}
