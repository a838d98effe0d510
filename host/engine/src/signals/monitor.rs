//! Checks a formula on a file or on a stream. Both hand each trace's rows to a [`Judge`].

use std::io::Read;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use surmise_data::{self as data, DataFlags, Pace, Purpose, Recordings, Rows, Stream};
use surmise_sdk::stl::host::Specification;
use surmise_sdk::{Error, Result};

use super::follower::{Follower, STDIN};
use super::judge::{Charge, Court, Judge, Wanted};
use super::lines::{Lines, Output, Subject};
use super::notes::Notes;
use super::sketch::Sketch;
use super::text::Text;

const MOST_DRAWN: usize = 12;

pub struct Monitoring<'a> {
    text: Text,
    flags: DataFlags,
    /// The columns whose names the formula defines, once the header is read.
    hidden: Arc<OnceLock<Vec<String>>>,
    wanted: Wanted,
    has_report: bool,
    output: Output<'a>,
}

/// What is left when all lines are out.
pub struct Monitored {
    /// Whether a violation was printed.
    pub has_violation: bool,
    /// What stopped a stream before its end.
    pub failure: Option<Error>,
    pub formula: String,
    pub source: String,
    pub warnings: Vec<String>,
    /// The signals in the sketches, each with the numbers that the formula compares it with.
    pub signals: Vec<(String, Vec<f64>)>,
    pub sketches: Vec<Sketch>,
}

impl<'a> Monitoring<'a> {
    /// `formula` is the text of one, or the path of a file that holds it.
    pub fn new(
        formula: &str,
        flags: &DataFlags,
        wanted: Wanted,
        has_report: bool,
        output: Output<'a>,
    ) -> Result<Self> {
        let text = Text::of(formula)?;
        let hidden = Arc::<OnceLock<_>>::default();
        let (named, noted) = (text.clone(), hidden.clone());
        let select = move |columns: &[String]| {
            let specification = named.parse(columns, None)?;
            if !specification.hidden().is_empty() {
                noted.get_or_init(|| specification.hidden().into());
            }
            Ok(specification.signals().into())
        };
        let purpose =
            Purpose { ignores_labels: true, select: Some(Arc::new(select)), ..Purpose::default() };
        Ok(Self { text, flags: flags.for_command(purpose), hidden, wanted, has_report, output })
    }

    pub fn file(mut self, path: &Path) -> Result<Monitored> {
        let recordings = data::recordings(path, &self.flags)?;
        let (started, pace) = (Instant::now(), recordings.pace(&self.flags)?);
        let Recordings { signals, traces, warnings, seconds_per_unit } = &recordings;
        let specification = self.text.parse(signals, *seconds_per_unit)?;
        let (text, is_plain) =
            (self.text.clone(), self.wanted == Wanted::Verdicts && !self.has_report);
        let mut court = self.court(&specification, signals, *seconds_per_unit, Some(path), pace);
        warnings.iter().for_each(|warning| court.notes.warn_of_data(warning));
        let on_grid = specification.on_grid(pace.step);
        if let Err(error) = &on_grid
            && traces.iter().all(|recording| recording.as_trace(pace.step).is_some())
        {
            return Err(text.refuse(error));
        }
        text.blind_spots(&specification, pace.step).into_iter().for_each(|it| court.notes.warn(it));
        for recording in traces {
            // Whole columns at a time are quicker, and give the same verdict.
            if let (true, Ok(formula)) = (is_plain, &on_grid)
                && let Some(trace) = recording.as_trace(pace.step)
            {
                let verdict = formula.verdict(&trace);
                verdict.doubt.into_iter().for_each(|it| court.notes.doubt(&recording.name, it));
                court.lines.verdict(
                    &Subject::new(&recording.name, recording.origin),
                    None,
                    verdict,
                );
                continue;
            }
            let mut judge = Judge::new(&court, &recording.name, recording.origin);
            recording
                .each_row(pace.step, |time, readings| judge.row(&mut court, time, readings))
                .and_then(|()| judge.finish(&mut court))
                .map_err(|error| error.in_file(&recording.place))?
                .print_verdict(&mut court);
        }
        tracing::debug!(seconds = started.elapsed().as_secs_f64(), "evaluated");
        conclude(court, &specification, text, traces.len())
    }

    pub fn stream(mut self, source: &mut dyn Read) -> Result<Monitored> {
        let (mut stream, mut rows) = (Stream::open(source, &self.flags)?, Rows::default());
        if !stream.read(&mut rows)? {
            return Err(Error::invalid("there are no rows here, only a header").in_file(STDIN));
        }
        let (signals, seconds_per_unit) = (stream.signals().to_vec(), stream.seconds_per_unit());
        let specification = self.text.parse(&signals, seconds_per_unit)?;
        let (text, flags) = (self.text.clone(), self.flags.clone());
        let pace = Pace::of(Vec::new(), &flags);
        let mut court = self.court(&specification, &signals, seconds_per_unit, None, pace);
        let mut follower = Follower::default();
        let followed = follower.follow(&mut court, &mut stream, rows, &flags);
        let traces = follower.traces();
        let finished =
            follower.finish(&mut court, followed.as_ref().is_ok_and(|has_reader| *has_reader));
        let failure = followed.and(finished).err();
        court.notes.kept.extend(failure.iter().map(|it| format!("not read to its end: {it}")));
        Ok(Monitored { failure, ..conclude(court, &specification, text, traces)? })
    }

    /// Also warns of what the formula may not do as its author expects.
    fn court<'b>(
        &'b mut self,
        specification: &'b Specification,
        signals: &'b [String],
        seconds_per_unit: Option<f64>,
        file: Option<&Path>,
        pace: Pace,
    ) -> Court<'b> {
        let source = file.map_or(STDIN.into(), |path| path.display().to_string());
        let interpolation = self.flags.interpolation.unwrap_or_default();
        let (wanted, mut notes) = (self.wanted, Notes::new(source, file.is_none(), interpolation));
        for name in specification.unused() {
            notes
                .warn(format!("`{name}` is not checked, since the last assertion does not use it"));
        }
        for name in self.hidden.get().into_iter().flatten() {
            notes.warn_of_data(&format!(
                "the column `{name}` is not read, since the formula defines that name"
            ));
        }
        if specification.has_units() && seconds_per_unit.is_none() {
            notes.warn_of_data("its times name no unit, and are taken as seconds");
        }
        if wanted == Wanted::Verdicts && specification.looks_back_from_the_start() {
            notes.warn(
                "the formula is judged at the first sample, and looks back from there; \
                 put it under `always`, or give `--violations`"
                    .into(),
            );
        }
        let has_endless_window = match wanted {
            Wanted::Verdicts if !self.has_report => specification.nests_an_endless_window(),
            _ => specification.waits_for_the_end(wanted != Wanted::Series),
        };
        if notes.is_live && has_endless_window {
            notes.warn(
                "a window has no end, so lines may wait for the end of the input, and memory grows till then; \
                 bound it, or give `--violations` for a leading `always`"
                    .into(),
            );
        }
        let drawn = specification.signals().iter().copied().take(MOST_DRAWN);
        let drawn = self.has_report.then(|| drawn.collect());
        let charge = Charge::Formula(specification, &self.text, wanted);
        Court { drawn, ..Court::new(charge, signals, pace, Lines::new(self.output), notes) }
    }
}

fn conclude(
    mut court: Court,
    specification: &Specification,
    text: Text,
    traces: usize,
) -> Result<Monitored> {
    court.lines.flush()?;
    court.notes.finish(traces, court.pace.step);
    let thresholds = specification.thresholds();
    let with_thresholds = |signal: usize| {
        let own = thresholds.iter().filter(|(of, _)| *of == signal).map(|(_, number)| *number);
        (court.signals[signal].clone(), own.collect())
    };
    Ok(Monitored {
        has_violation: court.has_violation,
        failure: None,
        formula: text.formula,
        source: court.notes.source,
        warnings: court.notes.kept,
        signals: court.drawn.into_iter().flatten().map(with_thresholds).collect(),
        sketches: court.sketches,
    })
}
