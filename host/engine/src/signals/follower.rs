//! Deals a stream's rows out to their traces, as they arrive.

use std::io::Read;

use surmise_data::{DataFlags, Pace, Rows, Stream};
use surmise_sdk::{Error, Result};

use super::judge::{Charge, Court, Judge};

pub(super) const STDIN: &str = "<stdin>";
/// A stream's step is settled once this many intervals have come.
const SETTLING_INTERVALS: usize = 1000;
/// Before this many intervals, a step is not trusted if it would put over `MOST_BETWEEN` samples in one of them.
const FEW_INTERVALS: usize = 10;
const MOST_BETWEEN: f64 = 1000.0;
/// The most samples that a stream's trace may have to remember, and after how many rows that is checked.
const MAX_HELD: usize = 20_000_000;
const CHECKED_EVERY: u64 = 1 << 16;

#[derive(Default)]
pub(super) struct Follower<'a> {
    judges: Vec<Judge<'a>>,
    /// How many rows each trace has had.
    counts: Vec<u64>,
    /// How many traces have had their whole verdict printed. Those come in order, as for a file.
    printed: usize,
    /// Until the step is settled: the intervals so far, and each trace's last time.
    intervals: Vec<f64>,
    last_times: Vec<f64>,
    /// The first step that rows were judged at, and whether a later one was far from it.
    first_step: Option<f64>,
    has_strayed: bool,
    has_blind_spot: bool,
}

impl<'a> Follower<'a> {
    /// Judges `rows` and all that follows them. Says whether the output still has a reader.
    pub(super) fn follow(
        &mut self,
        court: &mut Court<'a>,
        stream: &mut Stream<&mut dyn Read>,
        mut rows: Rows,
        flags: &DataFlags,
    ) -> Result<bool> {
        loop {
            stream.take_warnings().iter().for_each(|warning| court.notes.warn_of_data(warning));
            self.settle_pace(court, &rows, flags);
            for row in rows.iter() {
                if row.trace == self.judges.len() {
                    let (name, origin) = stream.trace(row.trace);
                    self.judges.push(Judge::new(court, name, origin));
                    self.counts.push(0);
                }
                let (judge, count) = (&mut self.judges[row.trace], &mut self.counts[row.trace]);
                let time = row.time.unwrap_or(*count as f64 * court.pace.step);
                *count += 1;
                let here = |error: Error| error.in_file(format!("{STDIN}:{}", row.line));
                judge.row(court, time, row.readings).map_err(here)?;
                if count.is_multiple_of(CHECKED_EVERY) && judge.held() > MAX_HELD {
                    let error =
                        Error::invalid("the formula's windows hold over 20 million samples");
                    return Err(here(error.with_help("give them ends, or shorten them")));
                }
            }
            while self
                .judges
                .get_mut(self.printed)
                .is_some_and(|it| it.findings.print_verdict(court))
            {
                self.printed += 1;
            }
            if !court.lines.flush()? {
                return Ok(false);
            } else if !stream.read(&mut rows)? {
                return Ok(true);
            }
        }
    }

    pub(super) fn traces(&self) -> usize {
        self.judges.len()
    }

    /// If the input `is_over`, so is each trace. Otherwise only what is decided is printed.
    pub(super) fn finish(self, court: &mut Court, is_over: bool) -> Result<()> {
        for judge in self.judges {
            let findings = if is_over { judge.finish(court) } else { Ok(judge.break_off(court)) };
            findings.map_err(|error| error.in_file(STDIN))?.print_verdict(court);
        }
        Ok(())
    }

    /// Takes the pace from all rows so far, those about to be judged included.
    fn settle_pace(&mut self, court: &mut Court, rows: &Rows, flags: &DataFlags) {
        if self.intervals.len() >= SETTLING_INTERVALS {
            return;
        }
        let mut is_untimed = false;
        for row in rows.iter() {
            let Some(time) = row.time else {
                is_untimed = true;
                break;
            };
            match self.last_times.get_mut(row.trace) {
                Some(last) => self.intervals.push(time - std::mem::replace(last, time)),
                None => self.last_times.push(time),
            }
        }
        if !is_untimed && self.intervals.is_empty() {
            return;
        }
        let (mut pace, is_first) =
            (Pace::of(self.intervals.clone(), flags), self.first_step.is_none());
        let longest = self.intervals.iter().copied().fold(0.0, f64::max);
        if !self.judges.is_empty()
            && self.intervals.len() < FEW_INTERVALS
            && longest > MOST_BETWEEN * pace.usual
        {
            pace = Pace::of(vec![longest], flags);
        }
        let (step, first_step) = (pace.step, *self.first_step.get_or_insert(pace.step));
        if !self.has_strayed && !(0.5..=2.0).contains(&(step / first_step)) {
            self.has_strayed = true;
            court.notes.warn_of_data(&format!(
                "the step now seems to be {step}, but the first rows were judged at {first_step}; \
                 give `--step` to get the verdicts that a file would"
            ));
        }
        if let Charge::Formula(specification, text, _) = court.charge
            && !self.has_blind_spot
            && (is_first || pace != court.pace)
        {
            for warning in text.blind_spots(specification, step) {
                self.has_blind_spot = true;
                court.notes.warn(warning);
            }
        }
        court.pace = pace;
    }
}
