//! Labels one trace as its samples come: each row by an envelope, or each window by trees.

use std::collections::VecDeque;

use serde_json::{Map, Value};
use surmise_data::{Interpolation, Pace, even_samples};
use surmise_sdk::stl::Trace;
use surmise_sdk::stl::host::{Cause, Doubt, Event, Moment, Specification, Violations};

use super::lines::{Labelled, number, why};
use super::reach;
use crate::model::{Decision, StlModel, Windows};

/// How a model goes along a recording.
pub(super) enum Slide {
    Samples(Box<Specification>),
    Windows(Windows),
}

pub(super) enum Found {
    Label(Labelled),
    Doubt(Doubt),
}

pub(super) struct Slider<'a> {
    model: &'a StlModel,
    state: State<'a>,
    /// The time of the last reading, and the silences before it that a window may still meet.
    last_reading: f64,
    silences: VecDeque<[f64; 2]>,
}

enum State<'a> {
    /// With the times of the rows that wait for their label. A sample that was made up gets no line.
    Samples(Option<Box<Violations<'a>>>, VecDeque<f64>),
    /// With the next window's first sample, and the times and values from just before it.
    Windows(Windows, usize, VecDeque<(f64, Vec<f64>)>),
}

impl<'a> Slider<'a> {
    pub(super) fn new(model: &'a StlModel, slide: &'a Slide) -> Self {
        let state = match slide {
            Slide::Samples(envelope) => {
                State::Samples(Some(Violations::of_each_sample(envelope).into()), VecDeque::new())
            }
            Slide::Windows(windows) => State::Windows(*windows, 0, VecDeque::new()),
        };
        Self { model, state, last_reading: 0.0, silences: VecDeque::new() }
    }

    pub(super) fn held(&self) -> usize {
        match &self.state {
            State::Samples(violations, _) => violations.as_ref().map_or(0, |it| it.held()),
            State::Windows(.., samples) => samples.len(),
        }
    }

    /// Comes before the samples that the row completes. Says whether it is the first to outlast an envelope's runs.
    pub(super) fn row(&mut self, time: f64, readings: &[f64], pace: Pace) -> bool {
        let has_reading = readings.iter().any(|it| !it.is_nan());
        let before =
            if has_reading { std::mem::replace(&mut self.last_reading, time) } else { time };
        match &mut self.state {
            State::Samples(_, rows) => rows.push_back(time),
            State::Windows(..) if pace.is_silence(time - before) => {
                self.silences
                    .push_back([(before / pace.step).round() + 1.0, (time / pace.step).round()]);
            }
            State::Windows(..) => {}
        }
        reach::end_of_runs(self.model).is_some_and(|end| before <= end && end < time)
    }

    pub(super) fn sample(
        &mut self,
        moment: Moment,
        values: &[f64],
        (pace, interpolation): (Pace, Interpolation),
        found: &mut dyn FnMut(Found),
    ) {
        let (model, step) = (self.model, pace.step);
        match &mut self.state {
            State::Samples(violations, rows) => {
                violations
                    .iter_mut()
                    .for_each(|it| it.push(moment, values, |event| tell(event, rows, step, found)));
            }
            State::Windows(Windows { length, stride }, first, samples) => {
                samples.push_back((moment.time / step, values.into()));
                loop {
                    while samples.get(1).is_some_and(|(position, _)| *position <= *first as f64) {
                        samples.pop_front();
                    }
                    if moment.time / step < (*first + *length - 1) as f64 - 0.01 {
                        return;
                    }
                    let [start, after] = [*first, *first + *length].map(|it| it as f64);
                    while self.silences.pop_front_if(|[_, end]| *end <= start).is_some() {}
                    let met = self.silences.iter().take_while(|[from, _]| *from < after);
                    // As in training, a window that is mostly invention is passed over.
                    if 2.0 * met.map(|[from, to]| to.min(after) - from.max(start)).sum::<f64>()
                        > after - start
                    {
                        *first += *stride;
                        continue;
                    }
                    let signal = |signal: usize| {
                        let readings = samples
                            .iter()
                            .map(|(position, values)| (position - *first as f64, values[signal]));
                        even_samples(readings, *length, pace, interpolation)
                    };
                    match Trace::new(
                        values.len(),
                        Vec::from_iter((0..values.len()).flat_map(signal)),
                    ) {
                        Some(window) => label(model, &window, *first, found),
                        None => found(Found::Doubt(Doubt::Undefined)),
                    }
                    *first += *stride;
                }
            }
        }
    }

    /// Ends the trace, and says whether it was too short for a window.
    pub(super) fn finish(mut self, step: f64, found: &mut dyn FnMut(Found)) -> bool {
        match &mut self.state {
            State::Samples(violations, rows) => {
                violations
                    .take()
                    .into_iter()
                    .for_each(|it| it.finish(|event| tell(event, rows, step, found)));
                false
            }
            State::Windows(_, first, _) => *first == 0,
        }
    }
}

fn tell(event: Event, rows: &mut VecDeque<f64>, step: f64, found: &mut dyn FnMut(Found)) {
    match event {
        // A row with no reading has the sample that was made up for it.
        Event::Sample { time: now, cause } => {
            while let Some(time) = rows.pop_front_if(|time| *time <= now + 1e-6 * step) {
                let detail = if let Some(Cause::Comparison(seen)) = &cause {
                    Some(("value", number(seen.value)))
                } else {
                    None
                };
                let (class, because) =
                    (usize::from(cause.is_some()), cause.as_ref().map(|it| why(it).into()));
                found(Found::Label(Labelled { start: None, time, class, because, detail }));
            }
        }
        Event::Doubt(doubt) => found(Found::Doubt(doubt)),
        Event::Began { .. } | Event::Ended { .. } => {}
    }
}

fn label(model: &StlModel, window: &Trace, first: usize, found: &mut dyn FnMut(Found)) {
    let decision = model.decide(window);
    doubt(model, &decision, window).into_iter().for_each(|it| found(Found::Doubt(it)));
    let [start, time] =
        [first, first + window.samples() - 1].map(|it| model.reading.signature.time(it));
    let because = Some(decision.because(model.vocabulary()));
    let (class, detail) = (decision.class, Some(confidence(model, &decision, window)));
    found(Found::Label(Labelled { start: Some(start), time, class, because, detail }));
}

/// A tree's robustness, or a forest's votes.
pub(super) fn confidence(
    model: &StlModel,
    decision: &Decision,
    trace: &Trace,
) -> (&'static str, Value) {
    match model.written_out() {
        [tree] => ("robustness", number(tree.robustness(trace))),
        _ => (
            "votes",
            Map::from_iter(
                model.labels.iter().cloned().zip(decision.votes.iter().map(|&it| it.into())),
            )
            .into(),
        ),
    }
}

/// What the label rests on in place of readings. A forest outvotes the odd empty window, but not a derived signal
/// that is undefined.
pub(super) fn doubt(model: &StlModel, decision: &Decision, trace: &Trace) -> Option<Doubt> {
    match model.written_out() {
        [tree] => tree.formula(decision.class).verdict(trace).doubt,
        _ => model.derived.extend(trace).err().map(|_| Doubt::Undefined),
    }
}
