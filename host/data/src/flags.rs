//! What users can say about a data file.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::{Error, Result};

use crate::cells::repeated;

/// The values of `time_format` that are not patterns.
pub(crate) const NUMBER: &str = "number";
pub(crate) const EXCEL: &str = "excel";

// How to read data: keys under `[data]`, and flags of `eval` and `monitor`.
#[derive(Clone, Default, Deserialize, JsonSchema, clap::Args)]
#[command(next_help_heading = "Data options")]
pub struct DataFlags {
    /// The kind of file. Default: by its extension.
    #[arg(long, ignore_case = true)]
    pub format: Option<DataFormat>,
    /// The column that says which trace a row belongs to. Default: `trace`, `trace_id`, `run` or `id`.
    #[arg(long, value_name = "NAME")]
    pub trace_column: Option<String>,
    /// The column of times. Default: `time`, `timestamp`, `t`, `datetime`, `time_ms` or `date`.
    #[arg(long, value_name = "NAME")]
    pub time_column: Option<String>,
    /// The column of labels. Default: `label` or `class`.
    #[arg(long, value_name = "NAME")]
    pub label_column: Option<String>,
    /// The columns to use as signals; default: all others. For files without column names, the
    /// signals' names; default: `x0`, `x1` and so on. For `eval`, a column for each of the model's signals.
    #[arg(long, value_name = "NAMES")]
    #[schemars(length(min = 1))]
    pub signals: Option<Vec<String>>,
    /// Columns to leave out.
    #[arg(long, value_name = "NAMES")]
    pub ignore: Option<Vec<String>>,
    /// The names of the columns of a table that has no header.
    #[arg(long, value_name = "NAMES")]
    #[schemars(length(min = 1))]
    pub columns: Option<Vec<String>>,
    /// How times are written: a `strftime` pattern such as `%d/%m/%Y %H:%M`, `number`, or `excel`
    /// for day numbers. Default: as the column shows.
    #[arg(long, value_name = "PATTERN")]
    pub time_format: Option<String>,
    /// What to keep of rows with the same time. Default: they are refused.
    #[arg(long, value_name = "RULE", ignore_case = true)]
    pub duplicates: Option<Duplicates>,
    /// Commas in numbers mark decimals, even where they could mark thousands.
    #[arg(long)]
    #[serde(default)]
    pub decimal_comma: bool,
    /// The time between samples, to which traces are resampled. Default: the data's usual step, or
    /// 1 if it has no times.
    #[arg(long, value_name = "TIME")]
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub step: Option<f64>,
    /// How a value between two readings is filled in. Default: `linear`.
    #[arg(long, value_name = "RULE", ignore_case = true)]
    pub interpolation: Option<Interpolation>,
    #[arg(skip)]
    #[serde(skip)]
    pub purpose: Purpose,
}

impl DataFlags {
    /// The flags of a command line, where one `--signals`, `--ignore` or `--columns` is a list
    /// with commas, and several are a name each.
    pub fn for_command(&self, purpose: Purpose) -> Self {
        let names = |given: &Option<Vec<String>>| match given.as_deref() {
            Some([list]) => Some(list.split(',').map(String::from).collect()),
            _ => given.clone(),
        };
        let [signals, ignore, columns] = [&self.signals, &self.ignore, &self.columns].map(names);
        Self { purpose, signals, ignore, columns, ..self.clone() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.step.is_some_and(|step| !(step.is_normal() && step > 0.0)) {
            return Err(Error::invalid("the step must be a positive number"));
        }
        if let Some(twice) = self.signals.as_deref().and_then(repeated) {
            return Err(Error::invalid(format!("`signals` names `{twice}` twice")));
        }
        match self.time_format.as_deref() {
            Some(format) if !format.contains('%') && ![NUMBER, EXCEL].contains(&format) => Err(
                Error::invalid(format!("`{format}` is not a `time_format`")).with_help(format!(
                    "give a pattern such as `%d/%m/%Y %H:%M:%S`, or `{NUMBER}` or `{EXCEL}`"
                )),
            ),
            _ => Ok(()),
        }
    }

    pub(crate) fn duplicates(&self) -> Option<Duplicates> {
        self.duplicates.or(self.purpose.columns.duplicates)
    }

    pub(crate) fn decimal_comma(&self) -> bool {
        self.decimal_comma || self.purpose.columns.decimal_comma
    }
}

/// What a command needs from a table, so that the rest cannot get in its way.
#[derive(Clone, Default)]
pub struct Purpose {
    pub ignores_labels: bool,
    /// A trace's label may change from row to row.
    pub labels_rows: bool,
    /// Columns to look for before those with the usual names.
    pub columns: Columns,
    /// Given the names of the columns that could be signals, returns the positions of those to read.
    /// Its error is passed on unchanged. It may be called more than once, and only tables heed it.
    pub select: Option<Select>,
}

pub type Select = Arc<dyn Fn(&[String]) -> Result<Vec<usize>> + Send + Sync>;

/// How a model's training data was read, beyond what goes without saying. Flags come before it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Columns {
    pub trace: Option<String>,
    pub time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_format: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicates: Option<Duplicates>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
    /// For a table that has no header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub names: Option<Vec<String>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub decimal_comma: bool,
    /// The model's windows may count rows, so only a column that is named, here or in the usual way,
    /// holds times.
    #[serde(skip)]
    pub may_count_rows: bool,
}

impl Columns {
    pub(crate) fn named_by(flags: &DataFlags) -> Self {
        Self {
            trace: flags.trace_column.clone(),
            time: flags.time_column.clone(),
            time_format: flags.time_format.clone(),
            duplicates: flags.duplicates,
            ignore: flags.ignore.clone().unwrap_or_default(),
            names: flags.columns.clone(),
            decimal_comma: flags.decimal_comma,
            may_count_rows: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Duplicates {
    /// The first row.
    First,
    /// Each signal's last reading.
    Last,
    /// The mean of each signal's readings.
    Mean,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum DataFormat {
    /// A header, then a row for each sample, separated by commas, tabs, semicolons or bars.
    Table,
    /// A row for each trace: its label, then its samples.
    Ucr,
    /// The `.ts` format of the UCR and UEA archives.
    Ts,
    /// A MAT v5 file with `data`, `t` and `labels`.
    Mat,
    /// A table in an Excel workbook.
    Xlsx,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Interpolation {
    /// On the line between the readings before and after.
    #[default]
    Linear,
    /// The last reading, as suits modes and switches.
    Hold,
}
