//! Follows one trace, from its rows to its lines, its warnings and its sketch.

use surmise_data::{Filled, Gap, Gaps, Origin, Pace, Sampler};
use surmise_sdk::Result;
use surmise_sdk::stl::host::{Doubt, Event, Moment, Monitor, Specification, Verdict, Violations};

use super::lines::{Lines, Subject};
use super::notes::Notes;
use super::reach;
use super::sketch::Sketch;
use super::slider::{Found, Slide, Slider};
use super::text::Text;
use crate::model::StlModel;
use crate::outcome::traces::Stretch;

/// How many rows of a stream may wait for a signal's next reading.
const PATIENCE: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    /// One for each trace.
    Verdicts,
    Series,
    Violations,
}

/// What is run on the traces.
#[derive(Clone, Copy)]
pub(super) enum Charge<'a> {
    Formula(&'a Specification, &'a Text, Wanted),
    Model(&'a StlModel, &'a Slide),
}

/// What the traces of one run share.
pub(super) struct Court<'a> {
    pub charge: Charge<'a>,
    pub signals: &'a [String],
    /// The signals that a report draws, if there is one.
    pub drawn: Option<Vec<usize>>,
    pub pace: Pace,
    pub lines: Lines<'a>,
    pub notes: Notes,
    pub has_violation: bool,
    pub sketches: Vec<Sketch>,
}

impl<'a> Court<'a> {
    pub(super) fn new(
        charge: Charge<'a>,
        signals: &'a [String],
        pace: Pace,
        lines: Lines<'a>,
        notes: Notes,
    ) -> Self {
        Self {
            charge,
            signals,
            drawn: None,
            pace,
            lines,
            notes,
            has_violation: false,
            sketches: Vec::new(),
        }
    }

    fn wants(&self, wanted: Wanted) -> bool {
        matches!(self.charge, Charge::Formula(.., own) if own == wanted)
    }
}

pub(super) struct Judge<'a> {
    gaps: Gaps,
    sampler: Sampler,
    monitor: Option<Monitor<'a>>,
    violations: Option<Violations<'a>>,
    slider: Option<Slider<'a>>,
    pub findings: Findings,
}

pub(super) struct Findings {
    pub subject: Subject,
    /// On the whole trace, once that is decided.
    pub verdict: Option<Verdict>,
    doubts: Vec<Doubt>,
    sketch: Option<Sketch>,
    /// A model's labels, if there is a report.
    pub stretches: Vec<Stretch>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(court: &Court<'a>, name: &str, origin: Origin) -> Self {
        let (signals, has_report, notes) =
            (court.signals.len(), court.drawn.is_some(), &court.notes);
        let patience = if notes.is_live { PATIENCE } else { usize::MAX };
        let (monitor, violations, slider, sketch) = match court.charge {
            Charge::Formula(specification, _, wanted) => {
                let monitor = match wanted {
                    Wanted::Verdicts => Some(Monitor::of_first_sample(specification)),
                    Wanted::Series => Some(Monitor::of_each_sample(specification)),
                    Wanted::Violations => None,
                };
                let violations =
                    (monitor.is_none() || has_report).then(|| Violations::new(specification));
                (monitor, violations, None, has_report.then(|| Sketch::new(name, origin)))
            }
            Charge::Model(model, slide) => (None, None, Some(Slider::new(model, slide)), None),
        };
        let (subject, (verdict, doubts, stretches)) =
            (Subject::new(name, origin), Default::default());
        Self {
            gaps: Gaps::new(signals),
            sampler: Sampler::new(signals, notes.interpolation, patience),
            monitor,
            violations,
            slider,
            findings: Findings { subject, verdict, doubts, sketch, stretches },
        }
    }

    /// About how many samples it remembers.
    pub(super) fn held(&self) -> usize {
        self.monitor.as_ref().map_or(0, Monitor::held)
            + self.violations.as_ref().map_or(0, Violations::held)
            + self.slider.as_ref().map_or(0, Slider::held)
    }

    pub(super) fn row(&mut self, court: &mut Court, time: f64, readings: &[f64]) -> Result<()> {
        for gap in self.gaps.push(time, readings, court.pace) {
            self.findings.gap(court, &gap);
        }
        if self.slider.as_mut().is_some_and(|slider| slider.row(time, readings, court.pace)) {
            court.notes.warn_of_data(&reach::of_long_run(&self.findings.subject.name));
        }
        self.sample(court, Some((time, readings)))
    }

    /// Judges the samples that a row completes, or that the trace's end does.
    #[inline]
    fn sample(&mut self, court: &mut Court, row: Option<(f64, &[f64])>) -> Result<()> {
        let Self { sampler, monitor, violations, slider, findings, .. } = self;
        let (step, before) = (court.pace.step, sampler.filled);
        let mut judge = |moment: Moment, values: &[f64]| {
            if let Some(monitor) = monitor {
                monitor.push(moment, values, |time, it| findings.decided(court, time, it));
            }
            if let Some(violations) = violations {
                violations.push(moment, values, |event| findings.event(court, event));
            }
            if let Some(slider) = slider {
                let grid = (court.pace, court.notes.interpolation);
                slider.sample(moment, values, grid, &mut |found| findings.found(court, found));
            }
            if let (Some(sketch), Some(drawn)) = (&mut findings.sketch, &court.drawn) {
                sketch.sample(moment.time, drawn.iter().map(|&signal| values[signal]));
            }
        };
        let sampled = match row {
            Some((time, readings)) => sampler.push(time, readings, step, &mut judge),
            None => sampler.finish(step, &mut judge),
        };
        let (name, Filled { rows, cells }) = (&findings.subject.name, sampler.filled);
        if sampler.filled != before {
            let new = Filled { rows: rows && !before.rows, cells: cells && !before.cells };
            court.notes.fill(name, new, step);
        }
        sampled.map_err(|refusal| refusal.explain(name, court.signals))
    }

    pub(super) fn finish(mut self, court: &mut Court) -> Result<Findings> {
        self.sample(court, None)?;
        let Self { gaps, monitor, violations, slider, mut findings, .. } = self;
        gaps.finish().iter().for_each(|gap| findings.gap(court, gap));
        if let Some(monitor) = monitor {
            monitor.finish(|time, verdict| findings.decided(court, time, verdict));
        }
        if let Some(violations) = violations {
            violations.finish(|event| findings.event(court, event));
        }
        if slider
            .is_some_and(|it| it.finish(court.pace.step, &mut |found| findings.found(court, found)))
        {
            let name = &findings.subject.name;
            court.notes.warn_of_data(&format!(
                "trace `{name}` is shorter than a window, and gets no label"
            ));
        }
        court.sketches.extend(findings.sketch.take());
        Ok(findings)
    }

    /// The input has broken off: all rows so far are judged, but no window is cut short.
    pub(super) fn break_off(mut self, court: &mut Court) -> Findings {
        // Why the input broke off matters more than a signal that had no reading by then.
        _ = self.sample(court, None);
        let Self { gaps, mut findings, .. } = self;
        gaps.finish().iter().for_each(|gap| findings.gap(court, gap));
        court.sketches.extend(findings.sketch.take().map(Sketch::broken_off));
        findings
    }
}

impl Findings {
    /// Prints the verdict on the whole trace, and says whether there was one.
    pub(super) fn print_verdict(&mut self, court: &mut Court) -> bool {
        self.verdict.take().map(|it| court.lines.verdict(&self.subject, None, it)).is_some()
    }

    #[inline]
    fn decided(&mut self, court: &mut Court, time: f64, verdict: Verdict) {
        if let Some(doubt) = verdict.doubt {
            self.doubt(court, doubt);
        }
        match court.wants(Wanted::Series) {
            true => court.lines.verdict(&self.subject, Some(time), verdict),
            false => self.verdict = Some(verdict),
        }
    }

    fn found(&mut self, court: &mut Court, found: Found) {
        match (found, court.charge) {
            (Found::Doubt(doubt), _) => self.doubt(court, doubt),
            (Found::Label(it), Charge::Model(model, _)) => {
                let label = &model.labels[it.class];
                court.lines.label(&self.subject, label, &it);
                if court.drawn.is_some() {
                    let times = [it.start.unwrap_or(it.time), it.time];
                    Stretch::extend(&mut self.stretches, times, label, || it.because);
                }
            }
            (Found::Label(_), Charge::Formula(..)) => unreachable!("only a model gives labels"),
        }
    }

    fn event(&mut self, court: &mut Court, event: Event) {
        match event {
            _ if !court.wants(Wanted::Violations) => {}
            Event::Doubt(doubt) => self.doubt(court, doubt),
            _ => {
                court.has_violation = true;
                court.lines.event(&self.subject, &event);
            }
        }
        if let Some(sketch) = &mut self.sketch {
            sketch.event(event);
        }
    }

    fn doubt(&mut self, court: &mut Court, doubt: Doubt) {
        if !self.doubts.contains(&doubt) {
            self.doubts.push(doubt);
            court.notes.doubt(&self.subject.name, doubt);
        }
    }

    fn gap(&mut self, court: &mut Court, gap: &Gap) {
        let Subject { name, origin, .. } = &self.subject;
        let text = gap.describe(name, court.signals, |time| origin.describe(time));
        court.notes.gap(&text, gap.to.is_some());
        if let (Some(sketch), Some(to)) = (&mut self.sketch, gap.to) {
            sketch.gap([gap.from, to]);
        }
    }
}
