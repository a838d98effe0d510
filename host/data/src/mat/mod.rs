//! MAT v5 files: an array of traces × signals × samples, or a vector for each signal of one trace,
//! and perhaps times and labels.

mod variables;

use std::path::Path;

use surmise_sdk::{Error, Result};
use surmise_text::suggest;

use self::variables::{Content, Fault, Variable};
use crate::dataset::MAX_SIGNALS;
use crate::flags::DataFlags;
use crate::recording::{Recording, Recordings, no_traces, too_many_signals, with_unnamed_signals};
use crate::time::Origin;
use crate::{cells, source};

/// The first of each is binding. The others are guesses, which count only if their length fits.
const TIME_NAMES: [&str; 6] = ["t", "time", "times", "timestamp", "timestamps", "tout"];
const LABEL_NAMES: [&str; 5] = ["labels", "label", "class", "classes", "y"];

pub(crate) fn read(path: &Path, flags: &DataFlags) -> Result<Recordings> {
    let bytes = source::bytes(path)?;
    if bytes.is_empty() {
        return Err(no_traces(path.display()));
    }
    let here = |error: Error| error.in_file(path.display());
    let mut variables = variables::parse(&bytes).map_err(|fault| here(refusal(fault)))?;
    drop(bytes);
    let ignored = || flags.ignore.iter().flatten().chain(&flags.purpose.columns.ignore);
    variables.retain(|variable| !ignored().any(|name| *name == variable.name));

    let mut file = File {
        variables: &variables,
        flags,
        place: path.display().to_string(),
        warnings: Vec::new(),
    };
    let mut recordings = match file.array().map_err(here)? {
        Some(array) => {
            let traces = file.traces_of(array).map_err(here)?;
            with_unnamed_signals(traces, path, &DataFlags { ignore: None, ..flags.clone() })?
        }
        None => file.trace_of_vectors().map_err(here)?,
    };
    recordings.warnings.append(&mut file.warnings);
    Ok(recordings)
}

fn refusal(fault: Fault) -> Error {
    match fault {
        Fault::NotLevel5 => Error::invalid("this is not a MAT v5 file")
            .with_help("in MATLAB, save it with `-v7` rather than `-v7.3`"),
        Fault::Cut => Error::invalid("the file is cut short: it ends inside a variable"),
        Fault::Damaged => Error::invalid("the file is damaged"),
        Fault::TooLarge(cause) => Error::invalid(format!("cannot read the file: {cause}")),
    }
}

impl Variable {
    fn numbers(&self) -> Result<&[f64]> {
        match &self.content {
            Content::Numbers(numbers) => Ok(numbers),
            Content::Texts(_) => Err(Error::invalid(format!("`{}` holds text, not numbers", self.name))),
            Content::Other(what) => Err(Error::invalid(format!("`{}` is {what}, which cannot be read", self.name))
                .with_help("save it as an array of real numbers; labels may also be saved as `cellstr(labels)`")),
        }
    }

    fn length(&self) -> Option<usize> {
        match &self.content {
            Content::Numbers(numbers) => Some(numbers.len()),
            Content::Texts(texts) => Some(texts.len()),
            Content::Other(_) => None,
        }
    }

    /// How many dimensions of an array of numbers are longer than 1.
    fn rank(&self) -> usize {
        let is_numeric = matches!(&self.content, Content::Numbers(numbers) if !numbers.is_empty());
        self.shape.iter().filter(|&&length| is_numeric && length > 1).count()
    }

    /// All its numbers, which are finite or gaps.
    fn readings(&self) -> Result<&[f64]> {
        let numbers = self.numbers()?;
        let Some(mut at) = numbers.iter().position(|value| value.is_infinite()) else {
            return Ok(numbers);
        };
        let index = |length: &usize| {
            let index = at % length + 1;
            at /= length;
            index.to_string()
        };
        let indices = Vec::from_iter(self.shape.iter().map(index)).join(",");
        Err(Error::invalid(format!("`{}({indices})` is infinite", self.name)))
    }
}

struct File<'a> {
    variables: &'a [Variable],
    flags: &'a DataFlags,
    place: String,
    warnings: Vec<String>,
}

impl<'a> File<'a> {
    fn named(&self, name: &str) -> Option<&'a Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    fn required(&self, name: &str) -> Result<&'a Variable> {
        self.named(name).ok_or_else(|| {
            Error::invalid(format!("there is no variable `{name}`")).with_help(suggest(
                name,
                self.variables.iter().map(|variable| variable.name.as_str()),
            ))
        })
    }

    /// `data`, or else the only array with the most dimensions. `None` if there are only vectors.
    fn array(&mut self) -> Result<Option<&'a Variable>> {
        if let Some(data) = self.named("data") {
            return Ok(Some(data));
        }
        let rank = self.variables.iter().map(Variable::rank).max().unwrap_or(0).max(2);
        match Vec::from_iter(self.variables.iter().filter(|variable| variable.rank() == rank))[..] {
            [] => Ok(None),
            [only] => {
                self.warnings.push(format!(
                    "there is no `data`, so the traces were read from `{}`",
                    only.name
                ));
                Ok(Some(only))
            }
            [first, second, ..] => Err(Error::invalid(format!(
                "there is no `data`, and either `{}` or `{}` could hold the traces",
                first.name, second.name
            ))
            .with_help("name the variables to leave out under `ignore` or `--ignore`")),
        }
    }

    /// The variable that the user names, or the one with the first of `names`, or one that `fits`.
    fn with_role(
        &mut self,
        given: Option<&str>,
        names: &[&str],
        what: &str,
        fits: impl Fn(usize) -> bool,
    ) -> Result<Option<&'a Variable>> {
        if let Some(name) = given {
            return self.required(name).map(Some);
        } else if let Some(usual) = self.named(names[0]) {
            return Ok(Some(usual));
        }
        // `T` is as likely a temperature.
        let guessed = names.iter().filter(|&&name| name != "t").find_map(|name| {
            let is_it = |variable: &&Variable| {
                variable.name.eq_ignore_ascii_case(name) && variable.length().is_none_or(&fits)
            };
            self.variables.iter().filter(|variable| variable.rank() < 2).find(is_it)
        });
        match guessed {
            Some(Variable { name, content: Content::Other(kind), .. }) => {
                self.warnings
                    .push(format!("`{name}` is {kind}, so it could not be read as the {what}"));
                Ok(None)
            }
            Some(Variable { name, .. }) => {
                self.warnings.push(format!("`{name}` was read as the {what}"));
                Ok(guessed)
            }
            None => Ok(None),
        }
    }

    fn times(&mut self, fits: impl Fn(usize) -> bool) -> Result<Option<&'a Variable>> {
        let DataFlags { time_column, purpose, .. } = self.flags;
        let trained = purpose.columns.time.as_deref().filter(|name| self.named(name).is_some());
        self.with_role(time_column.as_deref().or(trained), &TIME_NAMES, "times", fits)
    }

    fn labels(&mut self, names: &[&str], traces: usize) -> Result<Vec<Option<String>>> {
        let DataFlags { label_column, purpose, .. } = self.flags;
        if purpose.ignores_labels {
            return Ok(vec![None; traces]);
        }
        let labels: Vec<_> =
            match self
                .with_role(label_column.as_deref(), names, "labels", |length| length == traces)?
            {
                None => return Ok(vec![None; traces]),
                Some(labels) => {
                    check_length(labels, traces, "traces")?;
                    let label =
                        |number: &f64| (!number.is_nan()).then(|| (number + 0.0).to_string());
                    match &labels.content {
                        Content::Texts(texts) => {
                            texts.iter().map(|text| cells::label(text)).collect()
                        }
                        _ => labels.numbers()?.iter().map(label).collect(),
                    }
                }
            };
        Ok(labels)
    }

    fn traces_of(&mut self, array: &Variable) -> Result<Vec<Recording>> {
        let (name, data) = (&array.name, array.readings()?);
        let times = self.times(|length| match array.shape[..] {
            [rows, columns] => length == rows || length == columns,
            _ => array.shape.last() == Some(&length),
        })?;
        // The lengths of traces, signals and samples, and how far apart each lies in `data`.
        let ([traces, signals, samples], [trace_stride, signal_stride, sample_stride]) = match array
            .shape[..]
        {
            _ if data.is_empty() => return Ok(Vec::new()),
            [rows, columns]
                if rows != columns && times.and_then(Variable::length) == Some(rows) =>
            {
                self.warnings
                    .push(format!("`{name}` was read as one trace, with a row for each sample"));
                ([1, columns, rows], [0, rows, 1])
            }
            [traces, samples] => {
                if name != "data" {
                    self.warnings.push(format!("each row of `{name}` was read as a trace"));
                }
                ([traces, 1, samples], [1, 0, traces])
            }
            [traces, signals, samples] => {
                ([traces, signals, samples], [1, traces, traces * signals])
            }
            ref shape => {
                return Err(Error::invalid(format!(
                    "`{name}` has {} dimensions; it must be traces × signals × samples",
                    shape.len()
                )));
            }
        };
        if signals > MAX_SIGNALS {
            return Err(too_many_signals(&self.place));
        }
        let (times, origin) = since_first(times, samples)?;
        let labels = self.labels(&LABEL_NAMES, traces)?;
        let recording = |(trace, label): (usize, Option<String>)| {
            let readings = |signal: usize| {
                let from = &data[trace * trace_stride + signal * signal_stride..];
                from.iter().step_by(sample_stride).take(samples).copied().collect()
            };
            Recording {
                row_labels: Vec::new(),
                name: trace.to_string(),
                label,
                place: self.place.clone(),
                times: times.clone(),
                origin,
                readings: (0..signals).map(readings).collect(),
            }
        };
        Ok(labels.into_iter().enumerate().map(recording).collect())
    }

    fn trace_of_vectors(&mut self) -> Result<Recordings> {
        let mut vectors =
            Vec::from_iter(self.variables.iter().filter(|variable| variable.rank() == 1));
        let longest = vectors.iter().filter_map(|vector| vector.length()).max();
        let longest = longest.ok_or_else(|| Error::invalid("the file has no array of numbers"))?;
        let times = self.times(|length| length == longest)?;
        let samples = times.and_then(Variable::length).unwrap_or(longest);
        vectors.retain(|vector| {
            vector.length() == Some(samples) && times.is_none_or(|times| times.name != vector.name)
        });
        if let Some(names) = &self.flags.signals {
            vectors = names.iter().map(|name| self.required(name)).collect::<Result<_>>()?;
        }
        if !(1..=MAX_SIGNALS).contains(&vectors.len()) {
            let signals = vectors.len();
            return Err(Error::invalid(format!(
                "the file has {signals} vectors of signals; it needs 1 to {MAX_SIGNALS}"
            )));
        }
        self.warnings.push(format!("there is no `data`, so the vectors of {samples} numbers were read as the signals of one trace"));
        let (times, origin) = since_first(times, samples)?;
        let readings = |vector: &&Variable| {
            check_length(vector, samples, "samples")?;
            vector.readings().map(Vec::from)
        };
        let readings = vectors.iter().map(readings).collect::<Result<_>>()?;
        // Here `y` is a signal.
        let label = self.labels(&LABEL_NAMES[..LABEL_NAMES.len() - 1], 1)?.remove(0);
        Ok(Recordings {
            signals: vectors.iter().map(|vector| vector.name.clone()).collect(),
            traces: vec![Recording {
                row_labels: Vec::new(),
                name: "0".into(),
                label,
                place: self.place.clone(),
                times,
                origin,
                readings,
            }],
            ..Recordings::default()
        })
    }
}

fn check_length(vector: &Variable, expected: usize, what: &str) -> Result<()> {
    match vector.length() {
        Some(length) if length != expected => Err(Error::invalid(format!(
            "`{}` has {length} values, but the data has {expected} {what}; an array must be traces × signals × samples",
            vector.name
        ))),
        _ => Ok(()),
    }
}

fn since_first(times: Option<&Variable>, samples: usize) -> Result<(Option<Vec<f64>>, Origin)> {
    let Some(variable) = times else { return Ok((None, Origin::default())) };
    check_length(variable, samples, "samples")?;
    let numbers = variable.numbers()?;
    let times = Vec::from_iter(numbers.iter().map(|time| time - numbers[0]));
    if !times.is_sorted_by(|a, b| a < b) || !times.iter().all(|time| time.is_finite()) {
        return Err(Error::invalid(format!(
            "the times in `{}` must be finite and rising",
            variable.name
        )));
    }
    Ok((Some(times), Origin::of_number(numbers.first().copied().unwrap_or(0.0))))
}
