//! `surmise monitor`: checks a formula on a data file or on standard input.

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::Ordering;

use surmise_engine::signals::{Monitoring, Wanted};
use surmise_report::ReportFile;
use surmise_sdk::Result;

use crate::cli::MonitorArgs;
use crate::exit::Exit;
use crate::signals::{self, InterruptibleInput};
use crate::terminal::written;

pub(super) fn run(arguments: &MonitorArgs) -> Result<Exit> {
    let MonitorArgs { formula, file, series, violations, report, data } = arguments;
    let wanted = match (series, violations) {
        (true, _) => Wanted::Series,
        (_, true) => Wanted::Violations,
        _ => Wanted::Verdicts,
    };
    let report = report.as_deref().map(ReportFile::open).transpose()?;
    let mut stdout = io::stdout().lock();
    let mut print = |lines: &[u8]| written(stdout.write_all(lines).and_then(|()| stdout.flush()));
    let monitoring = Monitoring::new(formula, data, wanted, report.is_some(), &mut print)?;
    let is_stream = file == Path::new("-");
    // A stream that has no end is stopped with Ctrl-C, and its report must outlive that.
    let cancel = (is_stream && report.is_some()).then(signals::catch).transpose()?;
    let monitored = match &cancel {
        Some(cancel) => monitoring.stream(&mut InterruptibleInput::open(cancel.clone())?),
        None if is_stream => monitoring.stream(&mut io::stdin().lock()),
        None => monitoring.file(file),
    };
    if let (Some(report), Ok(monitored)) = (report, &monitored) {
        report.write_monitored(monitored)?;
    }
    match monitored.and_then(|it| it.failure.map_or(Ok(it.has_violation), Err)) {
        Err(_) if cancel.is_some_and(|it| it.load(Ordering::Relaxed)) => Ok(Exit::Stopped),
        outcome => outcome.map(|has_violation| Exit::found_unless(!has_violation)),
    }
}
