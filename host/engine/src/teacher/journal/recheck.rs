//! Asks a few of a journal's words again. Its header cannot show that a password was mended or a server
//! replaced, and a model of the old system would then pass from the journal alone.
//!
//! It works on names, in a session of its own, so that the resumed run still retraces the first.

use std::hash::BuildHasher;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde_json::Value;
use surmise_sdk::{Error, ErrorKind, Oracle, Result, Session};
use surmise_text::headline;

use super::reader::Reader;
use crate::control::Control;
use crate::machine::{Answers, Symbols};
use crate::teacher::counts::Counts;

struct Tuning {
    /// The most words that an unchanged system is asked.
    words: usize,
    /// They are chosen from this many of the first records, and as many spread over the rest.
    candidates: u64,
    /// What it is worth to see an input give an output, where seeing it after one more step is worth 1.
    reply_worth: usize,
    /// A difference must come in this many runs, so that it is no glitch of today's.
    tries: usize,
    /// The journal's side of it may be a glitch too. So this many words are tried that end alike, and
    /// that more of its runs agree on, out of the first `tallied`.
    witnesses: usize,
    tallied: usize,
    /// The runs that must agree, in a journal without conflicts and in one with them.
    lead: i64,
    lead_in_noise: i64,
}

const TUNING: Tuning = Tuning {
    words: 6,
    candidates: 300,
    reply_worth: 8,
    tries: 3,
    witnesses: 4,
    tallied: 50_000,
    lead: 2,
    lead_in_noise: 4,
};

/// Steps from a reset, and the journal's output for each.
type Steps = Vec<(Value, String)>;

pub(super) fn run(
    journal: &Reader,
    oracle: &dyn Oracle,
    symbols: &Symbols,
    word_length: usize,
    counts: &Counts,
    control: &Control,
) -> Result<Option<String>> {
    let words = telling_words(journal, symbols, word_length)?;
    if words.is_empty() {
        return Ok(None);
    }
    let finding = oracle.open(0).and_then(|session| {
        let deterministic = oracle.describe().deterministic;
        Inspector { journal, session, symbols, word_length, counts, control, deterministic }
            .inspect(&words)
    });
    match finding {
        Ok(Finding::Unchanged) => Ok(None),
        Ok(Finding::Unclear(difference)) => Ok(Some(format!(
            "the system may have changed since the journal: {difference}. If it has, learn again with `--fresh`"
        ))),
        Ok(Finding::Changed(difference)) => Err(Error::failed(format!(
            "the system or a secret has changed since the journal: {difference}"
        ))
        .in_file(journal.path.display())
        .with_help(
            "restore it, discard the journal with `--fresh`, or name another folder with `--out`",
        )),
        Err(error) if error.kind() == ErrorKind::Stopped => Err(error),
        Err(error) => Ok(Some(format!(
            "the system could not be asked whether it has changed since the journal: {}",
            headline(error.message())
        ))),
    }
}

fn owned(steps: &[(&Value, &str)]) -> Steps {
    steps.iter().map(|&(input, output)| (input.clone(), output.into())).collect()
}

/// Records that between them show as many different replies as they can.
fn telling_words(journal: &Reader, symbols: &Symbols, word_length: usize) -> Result<Vec<Steps>> {
    let (mut reader, mut candidates) = (journal.rewound(symbols)?, Vec::new());
    let stride = journal.records.div_ceil(TUNING.candidates);
    for number in 0.. {
        let Some(record) = reader.next_record()? else { break };
        if number < TUNING.candidates || number % stride == 0 {
            let steps = record.steps_within(word_length, symbols);
            candidates
                .extend((!steps.is_empty()).then(|| (features(&steps, symbols), owned(&steps))));
        }
    }
    let (mut shown, mut words) = (FxHashSet::default(), Vec::new());
    while words.len() < TUNING.words {
        let gain = |features: &FxHashSet<(u64, usize)>| {
            features.difference(&shown).map(|it| it.1).sum::<usize>()
        };
        let best = candidates.iter().rev().max_by_key(|(features, _)| gain(features));
        let Some((features, steps)) = best.filter(|(features, _)| gain(features) > 0) else {
            break;
        };
        words.push(steps.clone());
        shown.extend(features);
    }
    Ok(words)
}

/// What the steps show, each as a hash with its worth.
fn features(steps: &[(&Value, &str)], symbols: &Symbols) -> FxHashSet<(u64, usize)> {
    let feature = |shown: &[(&Value, &str)], worth| (FxBuildHasher.hash_one(shown), worth);
    match symbols.answers {
        Answers::EachStep => {
            let replies = steps.chunks(1).map(|step| feature(step, TUNING.reply_worth));
            replies.chain(steps.windows(2).map(|pair| feature(pair, 1))).collect()
        }
        // Both verdicts are wanted, but most words are rejected whatever the system.
        Answers::WholeWord => {
            let (verdict, is_accepted) =
                (steps[0].1, !symbols.has_labels && steps[0].1 == symbols.output_name(true.into()));
            [
                feature(steps, 1 + usize::from(is_accepted)),
                feature(&[(&Value::Null, verdict)], TUNING.reply_worth),
            ]
            .into_iter()
            .collect()
        }
    }
}

enum Finding {
    Unchanged,
    /// The system differs from a run that nothing in the journal confirms.
    Unclear(String),
    Changed(String),
}

struct Inspector<'a> {
    journal: &'a Reader,
    session: Box<dyn Session>,
    symbols: &'a Symbols,
    word_length: usize,
    counts: &'a Counts,
    control: &'a Control,
    deterministic: bool,
}

impl Inspector<'_> {
    fn inspect(mut self, words: &[Steps]) -> Result<Finding> {
        let (mut finding, mut differing) = (Finding::Unchanged, IndexMap::new());
        for steps in words {
            let Some((length, today)) = self.lasting_difference(steps)? else { continue };
            let steps = &steps[..length];
            let (witnesses, is_noisy) = self.witnesses(steps)?;
            for (witness, lead) in witnesses {
                let found = if witness == steps {
                    Some((length, today.clone()))
                } else {
                    self.lasting_difference(&witness)?
                };
                let Some((_, today)) = found.filter(|it| it.0 == witness.len()) else { continue };
                let difference = self.describe(&witness, &today);
                differing.insert(witness, lead);
                let is_sure = match is_noisy {
                    true => lead >= TUNING.lead_in_noise,
                    false => self.deterministic || differing.values().sum::<i64>() >= TUNING.lead,
                };
                if is_sure {
                    return Ok(Finding::Changed(difference));
                } else if !is_noisy {
                    finding = Finding::Unclear(difference);
                }
            }
        }
        Ok(finding)
    }

    /// After how many steps the system departs from them every time, and its output there.
    fn lasting_difference(&mut self, steps: &[(Value, String)]) -> Result<Option<(usize, String)>> {
        let Some((length, today)) = self.difference(steps)? else { return Ok(None) };
        for _ in 1..TUNING.tries {
            if self.difference(&steps[..length])?.is_none_or(|again| again.0 != length) {
                return Ok(None);
            }
        }
        Ok(Some((length, today)))
    }

    fn difference(&mut self, steps: &[(Value, String)]) -> Result<Option<(usize, String)>> {
        self.counts.note_recheck();
        if self.symbols.answers == Answers::EachStep {
            self.session.reset()?;
        }
        for (length, (input, output)) in (1..).zip(steps) {
            self.control.check()?;
            let today = match self.symbols.answers {
                Answers::EachStep => {
                    let letter = self.symbols.word_from_json(&Value::from([input.clone()]))?[0];
                    self.symbols.secrets.redact(&self.symbols.send(letter, &mut *self.session)?)
                }
                Answers::WholeWord => self.symbols.put(input, &mut *self.session)?.into(),
            };
            if today != *output {
                return Ok(Some((length, today)));
            }
        }
        Ok(None)
    }

    /// These steps and the best-attested ones that end alike, each with the lead of its last output in
    /// the journal. Also whether the journal contradicts itself on such words.
    fn witnesses(&self, steps: &[(Value, String)]) -> Result<(Vec<(Steps, i64)>, bool)> {
        struct Tally {
            /// Of the first run that ended as `steps` do.
            steps: Option<Steps>,
            first_output: String,
            lead: i64,
        }
        let inputs = |steps: &[(&Value, &str)]| {
            FxBuildHasher.hash_one(Vec::from_iter(steps.iter().map(|it| it.0)))
        };
        let own =
            inputs(&Vec::from_iter(steps.iter().map(|(input, output)| (input, output.as_str()))));
        let (input, output) = &steps[steps.len() - 1];
        let (mut tallies, mut is_noisy) = (IndexMap::<u64, Tally>::new(), false);
        let mut reader = self.journal.rewound(self.symbols)?;
        while let Some(record) = reader.next_record()? {
            self.control.check()?;
            let run = record.steps_within(self.word_length, self.symbols);
            for end in record.kept..run.len().min(steps.len()) {
                if self.symbols.answers == Answers::EachStep && run[end].0 != input {
                    continue;
                }
                let (key, seen) = (inputs(&run[..=end]), run[end].1);
                if tallies.len() < TUNING.tallied || key == own || tallies.contains_key(&key) {
                    let tally = tallies.entry(key).or_insert_with(|| Tally {
                        steps: None,
                        first_output: seen.into(),
                        lead: 0,
                    });
                    is_noisy |= tally.first_output != seen;
                    tally.lead += if seen == output { 1 } else { -1 };
                    if seen == output && tally.lead > 1 {
                        tally.steps.get_or_insert_with(|| owned(&run[..=end]));
                    }
                }
            }
        }
        let own_lead = tallies.shift_remove(&own).map_or(1, |tally| tally.lead);
        let mut others: Vec<_> =
            tallies.into_values().filter_map(|it| Some((it.steps?, it.lead))).collect();
        let before =
            |steps: &[(Value, String)]| steps.iter().nth_back(1).map(|step| step.0.clone());
        others.sort_by_cached_key(|(other, lead)| (before(other) != before(steps), -lead));
        others.truncate(TUNING.witnesses);
        Ok((std::iter::once((steps.to_vec(), own_lead)).chain(others).collect(), is_noisy))
    }

    fn describe(&self, steps: &[(Value, String)], today: &str) -> String {
        let (last, then) = &steps[steps.len() - 1];
        match self.symbols.answers {
            Answers::EachStep => {
                let word = Value::from_iter(steps.iter().map(|step| step.0.clone()));
                let word =
                    self.symbols.excerpt(&self.symbols.word_from_json(&word).unwrap_or_default());
                format!("{word} ended with {then:?}, and now ends with {today:?}")
            }
            Answers::WholeWord => format!("{last} was {then}, and is now {today}"),
        }
    }
}
