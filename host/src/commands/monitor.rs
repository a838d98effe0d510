//! `surmise monitor`: checks a formula on a data file or on standard input.

use std::io::{self, Write};
use std::path::Path;

use surmise_engine::signals::{Monitoring, Wanted};
use surmise_report::MonitorReport;
use surmise_sdk::Result;

use crate::cli::MonitorArgs;
use crate::exit::Exit;
use crate::terminal::written;

pub(super) fn run(arguments: &MonitorArgs) -> Result<Exit> {
    let MonitorArgs { formula, file, series, violations, report, data } = arguments;
    let wanted = match (series, violations) {
        (true, _) => Wanted::Series,
        (_, true) => Wanted::Violations,
        _ => Wanted::Verdicts,
    };
    let report = report.as_deref().map(MonitorReport::open).transpose()?;
    let mut stdout = io::stdout().lock();
    let mut print = |lines: &[u8]| written(stdout.write_all(lines).and_then(|()| stdout.flush()));
    let monitoring = Monitoring::new(formula, data, wanted, report.is_some(), &mut print)?;
    let monitored = if file == Path::new("-") {
        monitoring.stream(&mut io::stdin().lock())
    } else {
        monitoring.file(file)
    }?;
    report.map(|report| report.write(&monitored)).transpose()?;
    Ok(Exit::found_unless(!monitored.has_violation))
}
