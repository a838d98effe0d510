//! Every format against the values that it should give, and against damage.

mod archives;
pub(crate) mod damage;
mod mat;
mod packed;
mod resampling;
mod streams;
mod tables;
mod times;

use surmise_sdk::{Error, Result};

use crate::{DataFlags, Dataset, Recordings};

const CLEAN: &str = "trace,time,x,label\n0,0,1.5,a\n0,1,2,a\n0,2,3,a\n1,0,-4,b\n1,1,5,b\n";
const TS: &str = "# note\n@problemName t\n@classLabel true a b\n@data\n1.5,2,3:a\n-4,5:b\n";
const ROWS: &str = "a\t1.5\t2\t3\nb\t-4\t5\tNaN\n";

fn in_file<T>(name: &str, content: impl AsRef<[u8]>, read: impl Fn(&std::path::Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    read(&folder.path().join(name))
}

fn load(name: &str, content: impl AsRef<[u8]>, flags: &DataFlags) -> Result<Dataset> {
    in_file(name, content, |path| crate::read(path, flags))
}

/// Flags as a command line gives them, with `;` between arguments.
fn flags(arguments: &str) -> DataFlags {
    #[derive(clap::Parser)]
    struct Command {
        #[command(flatten)]
        flags: DataFlags,
    }
    let arguments = ["surmise"].into_iter().chain(arguments.split_terminator(';'));
    <Command as clap::Parser>::parse_from(arguments).flags.for_command(Default::default())
}

fn saved(name: &str, content: impl AsRef<[u8]>, flags: &DataFlags) -> Result<Recordings> {
    in_file(name, content, |path| crate::recordings(path, flags))
}

/// Each trace as `label times signal=readings …`, without what it lacks.
fn shown(Recordings { signals, traces, .. }: &Recordings) -> String {
    let list = |numbers: &[f64]| Vec::from_iter(numbers.iter().map(f64::to_string)).join(",");
    let traces = traces.iter().map(|trace| {
        let readings = signals.iter().zip(&trace.readings);
        let readings = readings.map(|(name, readings)| format!("{name}={}", list(readings)));
        let start = trace.label.clone().into_iter().chain(trace.times.as_deref().map(list));
        Vec::from_iter(start.chain(readings)).join(" ")
    });
    Vec::from_iter(traces).join(" | ")
}

/// Checks what a file is read as, and that it gives one warning for each phrase.
#[track_caller]
fn check(
    name: &str,
    content: impl AsRef<[u8]>,
    arguments: &str,
    expected: &str,
    warnings: &[&str],
) {
    let read = saved(name, content, &flags(arguments)).unwrap();
    assert_eq!(shown(&read), expected);
    let agree =
        read.warnings.iter().zip(warnings).all(|(warning, phrase)| warning.contains(phrase));
    assert!(agree && read.warnings.len() == warnings.len(), "{:?}", read.warnings);
}

#[track_caller]
fn check_error(error: Error, place: &str, phrase: &str) {
    let text = format!("{error}\n{}", error.help().unwrap_or_default());
    assert!(
        error.place().is_some_and(|own| own.ends_with(place)) && text.contains(phrase),
        "{text}"
    );
}

/// Checks that the file that `place` names is refused there, with the phrase in its message or help.
#[track_caller]
fn refused(place: &str, content: impl AsRef<[u8]>, arguments: &str, phrase: &str) {
    match load(place.split(':').next().unwrap(), content, &flags(arguments)) {
        Ok(_) => panic!("it was read"),
        Err(error) => check_error(error, place, phrase),
    }
}
