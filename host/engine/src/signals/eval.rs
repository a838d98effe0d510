//! A learned model's labels for a data file or a stream: one for each trace, window or sample.

use std::io::Read;
use std::path::Path;
use std::time::Instant;

use rayon::prelude::*;
use serde_json::{Value, json};
use surmise_data::{self as data, DataFlags, Example, Pace, Purpose, Recordings, Rows, Stream};
use surmise_sdk::{Error, Result};

use super::follower::{Follower, STDIN};
use super::judge::{Charge, Court, Judge};
use super::lines::{Lines, Output};
use super::notes::Notes;
use super::reach;
use super::slider::{Slide, confidence, doubt};
use crate::model::{Scope, StlModel, Windows, samples_in};
use crate::outcome::traces::{Case, Part, Timeline, Traces};

pub struct Evaluation<'a> {
    pub model: &'a StlModel,
    pub flags: &'a DataFlags,
    /// Spans of time, as the user wrote them.
    pub window: Option<&'a str>,
    pub stride: Option<&'a str>,
    pub output: Output<'a>,
}

impl Evaluation<'_> {
    /// Returns what a report would draw if it `has_report`, and the warnings.
    pub fn file(self, path: &Path, has_report: bool) -> Result<(Traces, Vec<String>)> {
        let (model, flags, mut traces) = (self.model, self.reading()?, Traces::default());
        let mut notes =
            Notes::new(path.display().to_string(), false, flags.interpolation.unwrap_or_default());
        if !self.slides()? {
            let dataset = data::read(path, &flags)?;
            let warnings =
                dataset.warnings.into_iter().chain(reach::of_long_traces(model, &dataset.examples));
            warnings.for_each(|warning| notes.warn(warning));
            traces.cases = self.whole_traces(dataset.examples, &mut notes)?;
            return Ok((traces, notes.kept));
        }
        let recordings = data::recordings(path, &flags)?;
        let (pace, Recordings { signals, warnings, seconds_per_unit, .. }) =
            (recordings.pace(&flags)?, &recordings);
        warnings.iter().for_each(|warning| notes.warn_of_data(warning));
        let slide = self.slide(*seconds_per_unit)?;
        let mut court =
            Court::new(Charge::Model(model, &slide), signals, pace, Lines::new(self.output), notes);
        court.drawn = has_report.then(Vec::new);
        let mut all = Vec::new();
        for recording in &recordings.traces {
            let mut judge = Judge::new(&court, &recording.name, recording.origin);
            let findings = recording
                .each_row(pace.step, |time, readings| judge.row(&mut court, time, readings))
                .and_then(|()| judge.finish(&mut court));
            all.push(findings.map_err(|error| error.in_file(&recording.place))?.stretches);
        }
        court.lines.flush()?;
        court.notes.finish(all.len(), pace.step);
        if has_report {
            let timeline = |(example, stretches)| Timeline {
                example,
                part: Part::New,
                is_held_out: false,
                stretches,
            };
            traces.timelines =
                data::read(path, &flags)?.examples.into_iter().zip(all).map(timeline).collect();
        }
        Ok((traces, court.notes.kept))
    }

    pub fn stream(self, source: &mut dyn Read) -> Result<()> {
        if !self.slides()? {
            return Err(Error::invalid("this model labels whole traces, so it needs a file")
                .with_help("name one, or slide the model along the stream with `--window`"));
        }
        let (flags, mut rows) = (self.reading()?, Rows::default());
        let mut stream = Stream::open(source, &flags)?;
        if !stream.read(&mut rows)? {
            return Err(Error::invalid("there are no rows here, only a header").in_file(STDIN));
        }
        let (signals, slide) = (stream.signals().to_vec(), self.slide(stream.seconds_per_unit())?);
        let notes = Notes::new(STDIN.into(), true, flags.interpolation.unwrap_or_default());
        let (charge, pace) = (Charge::Model(self.model, &slide), Pace::of(Vec::new(), &flags));
        let (mut court, mut follower) = (
            Court::new(charge, &signals, pace, Lines::new(self.output), notes),
            Follower::default(),
        );
        let followed = follower.follow(&mut court, &mut stream, rows, &flags);
        let finished =
            follower.finish(&mut court, followed.as_ref().is_ok_and(|has_reader| *has_reader));
        court.lines.flush().and(followed).and(finished)
    }

    fn reading(&self) -> Result<DataFlags> {
        self.model
            .reading
            .flags(&self.flags.for_command(Purpose { ignores_labels: true, ..Purpose::default() }))
    }

    fn slides(&self) -> Result<bool> {
        let cause = match (self.model.scope, self.window, self.stride) {
            (Scope::Traces { .. }, None, None) => return Ok(false),
            (Scope::Traces { .. }, None, Some(_)) => {
                "this model labels whole traces, so `--stride` needs `--window`"
            }
            (Scope::Windows(_), Some(_), _) => {
                "this model has a window of its own; leave out `--window`"
            }
            (Scope::Samples, Some(_), _) | (Scope::Samples, _, Some(_)) => {
                "an envelope labels each sample; leave out `--window` and `--stride`"
            }
            _ => return Ok(true),
        };
        Err(Error::invalid(cause))
    }

    fn slide(&self, seconds_per_unit: Option<f64>) -> Result<Slide> {
        let samples = |span: Option<&str>| {
            span.map(|it| {
                samples_in(&it.into(), self.model.reading.signature.step, seconds_per_unit)
            })
            .transpose()
        };
        let (window, stride) = (samples(self.window)?, samples(self.stride)?);
        if let Some(warning) = window.and_then(|length| reach::of_window(self.model, length)) {
            tracing::warn!("{warning}");
        }
        Ok(match (self.model.scope, window) {
            (Scope::Windows(own), _) => {
                Slide::Windows(Windows { stride: stride.unwrap_or(own.stride), ..own })
            }
            // It may ask about one moment of a trace, which any longer stride would skip.
            (_, Some(length)) => Slide::Windows(Windows { length, stride: stride.unwrap_or(1) }),
            _ => Slide::Samples(self.model.envelope()?.into()),
        })
    }

    fn whole_traces(self, examples: Vec<Example>, notes: &mut Notes) -> Result<Vec<Case>> {
        let (model, started) = (self.model, Instant::now());
        let judge = |Example { name, trace, .. }: &Example| {
            let decision = model.decide(trace);
            let (key, value) = confidence(model, &decision, trace);
            (
                json!({ "trace": name, "label": model.labels[decision.class], key: value }),
                doubt(model, &decision, trace),
                decision,
            )
        };
        let judged: Vec<(Value, _, _)> = examples.par_iter().map(judge).collect();
        tracing::debug!(seconds = started.elapsed().as_secs_f64(), "evaluated");
        let (mut lines, mut cases) = (Lines::new(self.output), Vec::new());
        for ((line, doubt, decision), example) in judged.into_iter().zip(examples) {
            doubt.into_iter().for_each(|doubt| notes.doubt(&example.name, doubt));
            lines.value(&line);
            cases.push(Case { example, part: Part::New, decision, held_out: None });
        }
        notes.finish(cases.len(), model.reading.signature.step);
        lines.flush().map(|_| cases)
    }
}
