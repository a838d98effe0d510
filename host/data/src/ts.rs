//! The `.ts` format of the UCR and UEA archives: `@` headers, then a line for each trace, with colons
//! between its signals and before its label. Traces are named by their position, from 0.

use std::path::Path;

use surmise_sdk::{Error, Result};

use crate::cells::{self, Numbers, quote};
use crate::flags::DataFlags;
use crate::recording::{Recording, Recordings, with_unnamed_signals};
use crate::time::{Clock, Days, Origin};
use crate::ucr::{lines, readings};

/// What ends each trace's line.
enum Ending {
    Nothing,
    /// One of these classes, in lower case; or any, if none is listed.
    Class(Vec<String>),
    /// A number to be predicted.
    Target,
}

/// Whether text with another extension starts as a `.ts` file does.
pub(crate) fn has_header(text: &str) -> bool {
    let mut header =
        lines(text).map(|(_, line)| line.trim()).take_while(|line| line.starts_with('@'));
    header.any(|line| line.eq_ignore_ascii_case("@data"))
}

pub(crate) fn read(text: &str, path: &Path, flags: &DataFlags) -> Result<Recordings> {
    let place = |line: usize| format!("{}:{line}", path.display());
    let mut lines = lines(text);
    let (mut ending, mut has_stamps) = (Ending::Nothing, false);
    for (number, line) in lines.by_ref() {
        let refuse = |cause: &str| Err(Error::invalid(cause).in_file(place(number)));
        match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            ["@data"] => break,
            ["@classlabel", "true", ref classes @ ..] => {
                ending = Ending::Class(classes.iter().copied().filter_map(cells::label).collect());
            }
            ["@timestamps", "true"] => has_stamps = true,
            ["@targetlabel", "true"] if flags.purpose.ignores_labels => ending = Ending::Target,
            ["@targetlabel", "true"] => {
                return refuse("this file has regression targets, not classes");
            }
            ["@attribute", ..] => {
                return refuse("ARFF files cannot be read; use the archive's `.ts` file");
            }
            [key, ..] if key.starts_with('@') => {}
            _ => {
                return refuse("expected a header that starts with `@`; traces come after `@data`");
            }
        }
    }

    let (mut traces, mut clock) = (Vec::new(), None);
    for (number, line) in lines {
        let here = |error: Error| error.in_file(place(number));
        let mut signals = split_signals(line, has_stamps);
        let mut trace = Recording {
            row_labels: Vec::new(),
            name: traces.len().to_string(),
            label: take_label(&mut signals, &ending).map_err(here)?,
            place: place(number),
            times: None,
            origin: Origin::default(),
            readings: Vec::new(),
        };
        if has_stamps {
            let signals: Vec<_> =
                signals.into_iter().map(pairs).collect::<Result<_>>().map_err(here)?;
            let stamps = signals.iter().flatten().map(|&(stamp, _)| stamp.into());
            let clock = clock.get_or_insert_with(|| Clock::new(stamps, false, flags));
            clock.has_seen_all();
            merge_stamped(&signals, clock, &mut trace).map_err(here)?;
        } else {
            let read = |signal: &&str| readings(signal.split(','), cells::reading, &trace.place);
            trace.readings = signals.iter().map(read).collect::<Result<_>>()?;
        }
        traces.push(trace);
    }
    let mut recordings = with_unnamed_signals(traces, path, flags)?;
    recordings.warnings.extend(clock.iter().flat_map(|clock| clock.guesses("@timeStamps")));
    recordings.seconds_per_unit = clock.filter(Clock::counts_seconds).map(|_| 1.0);
    Ok(recordings)
}

/// Splits at the colons outside brackets, since a time stamp may have some.
fn split_signals(line: &str, has_stamps: bool) -> Vec<&str> {
    if !has_stamps {
        return line.split(':').collect();
    }
    let mut is_inside = false;
    let is_boundary = |letter| {
        is_inside = letter == '(' || (is_inside && letter != ')');
        letter == ':' && !is_inside
    };
    line.split(is_boundary).collect()
}

fn take_label(parts: &mut Vec<&str>, ending: &Ending) -> Result<Option<String>> {
    let mut last = || parts.pop().filter(|_| !parts.is_empty());
    match ending {
        Ending::Nothing => Ok(None),
        Ending::Target => last()
            .and_then(|target| cells::reading(target.trim()))
            .map(|_| None)
            .ok_or_else(|| Error::invalid("the line does not end in a colon and a target")),
        Ending::Class(classes) => last()
            .and_then(cells::label)
            .filter(|label| classes.is_empty() || classes.contains(&label.to_lowercase()))
            .map(Some)
            .ok_or_else(|| {
                Error::invalid(
                    "the line does not end in a colon and one of the labels under `@classLabel`",
                )
            }),
    }
}

/// The stamps and readings in `(0,1.5),(1,2)`.
fn pairs(signal: &str) -> Result<Vec<(&str, f64)>> {
    let mut pairs = Vec::new();
    for text in signal.trim().split_inclusive(')') {
        let text = text.trim_start_matches([',', ' ']);
        let inside = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
        let (stamp, cell) = inside.and_then(|inside| inside.rsplit_once(',')).ok_or_else(|| {
            Error::invalid(format!("{} is not a time and a value in brackets", quote(text)))
        })?;
        let reading =
            cells::reading(cell.trim()).ok_or_else(|| Error::invalid(cells::fault(cell.trim())))?;
        pairs.push((stamp.trim(), reading));
    }
    Ok(pairs)
}

/// Each signal has its own stamps, so it has a gap at those that only others have.
fn merge_stamped(
    signals: &[Vec<(&str, f64)>],
    clock: &mut Clock,
    trace: &mut Recording,
) -> Result<()> {
    const MAX_VALUES: usize = 50_000_000;
    let mut stamped = Vec::new();
    for (signal, pairs) in signals.iter().enumerate() {
        let (mut numbers, mut days) = (Numbers::default(), Days::default());
        for &(stamp, reading) in pairs {
            stamped.push((clock.read(stamp, 0, &mut numbers, &mut days)?, signal, stamp, reading));
        }
    }
    let by_time = |a: &Origin, b: &Origin| a.moment.since(b.moment).total_cmp(&0.0);
    trace.origin = stamped.iter().map(|&(origin, ..)| origin).min_by(by_time).unwrap_or_default();
    let time_of = |own: Origin| own.moment.since(trace.origin.moment) + 0.0;
    let mut times = Vec::from_iter(stamped.iter().map(|&(own, ..)| time_of(own)));
    times.sort_by(f64::total_cmp);
    times.dedup();
    if times.iter().any(|time| !time.is_finite()) {
        return Err(Error::invalid("the time stamps are too far apart"));
    } else if times.len() * signals.len() > stamped.len() + MAX_VALUES {
        return Err(Error::invalid(
            "the signals' time stamps differ, which makes over 50 million gaps",
        ));
    }
    let mut readings = vec![vec![f64::NAN; times.len()]; signals.len()];
    for (own, signal, stamp, reading) in stamped {
        let slot = &mut readings[signal][times.partition_point(|&time| time < time_of(own))];
        if !std::mem::replace(slot, reading).is_nan() {
            return Err(Error::invalid(format!("a signal has the time {} twice", quote(stamp))));
        }
    }
    (trace.times, trace.readings) = (Some(times), readings);
    Ok(())
}
