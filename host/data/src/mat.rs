//! MAT v5 files with `data[trace, signal, sample]`, and optionally `t` and `labels`.

use std::path::Path;

use matfile::{MatFile, NumericData};
use surmise_sdk::host::catch;
use surmise_sdk::{Error, Result};

use crate::flags::DataFlags;
use crate::recording::{Recording, Recordings, no_traces, with_unnamed_signals};

const MAX_BYTES: u64 = 1 << 30;

pub(crate) fn read(path: &Path, flags: &DataFlags) -> Result<Recordings> {
    let refuse = |cause: String| Error::invalid(cause).in_file(path.display());
    if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
        return Err(refuse("cannot read the file: it is larger than 1 GiB".into()));
    }
    let bytes =
        std::fs::read(path).map_err(|cause| refuse(format!("cannot read the file: {cause}")))?;
    if bytes.is_empty() {
        return Err(no_traces(path.display()));
    }
    // The parser panics on some damaged files.
    let file = catch("the MAT reader", || MatFile::parse(&bytes[..]).map_err(Error::invalid))
        .map_err(|_| {
            refuse("this is not a MAT v5 file, or it is damaged".into())
                .with_help("in MATLAB, save it with `-v7` rather than `-v7.3`")
        })?;
    with_unnamed_signals(recordings(&file, path).map_err(refuse)?, path, flags)
}

fn recordings(file: &MatFile, path: &Path) -> Result<Vec<Recording>, String> {
    let (shape, data) = array(file, "data")?.ok_or("the file has no numeric array `data`")?;
    let (traces, signals, samples) = match *shape {
        _ if data.is_empty() => return Ok(Vec::new()),
        [traces, samples] => (traces, 1, samples),
        [traces, signals, samples] => (traces, signals, samples),
        _ => {
            return Err(format!(
                "`data` has {} dimensions; it must be traces × signals × samples",
                shape.len()
            ));
        }
    };
    if traces.checked_mul(signals).and_then(|size| size.checked_mul(samples)) != Some(data.len()) {
        return Err("`data` does not have the size that it declares".into());
    }
    let vector = |name: &str, length: usize, what: &str| match array(file, name)? {
        Some((_, values)) if values.len() != length => Err(format!(
            "`{name}` has {} values, but `data` has {length} {what}; `data` must be traces × signals × samples",
            values.len()
        )),
        found => Ok(found.map(|(_, values)| values)),
    };
    let (times, labels) = (vector("t", samples, "samples")?, vector("labels", traces, "traces")?);
    if times.as_ref().is_some_and(|times| {
        !times.is_sorted_by(|a, b| a < b) || !times.iter().all(|time| time.is_finite())
    }) {
        return Err("the times in `t` must be finite and rising".into());
    }
    if let Some(at) = data.iter().position(|value| value.is_infinite()) {
        return Err(format!(
            "`data({},{},{})` is infinite",
            at % traces + 1,
            at / traces % signals + 1,
            at / traces / signals + 1
        ));
    }
    let recording = |trace: usize| Recording {
        name: trace.to_string(),
        label: labels
            .as_ref()
            .map(|labels| labels[trace] + 0.0)
            .filter(|label| !label.is_nan())
            .map(|label| label.to_string()),
        place: path.display().to_string(),
        times: times.clone(),
        origin: crate::time::Origin::of_number(0.0),
        // MATLAB's first index varies fastest.
        readings: (0..signals)
            .map(|signal| {
                data[trace + signal * traces..].iter().step_by(traces * signals).copied().collect()
            })
            .collect(),
    };
    Ok((0..traces).map(recording).collect())
}

/// An array's shape and values.
type Array<'a> = (&'a [usize], Vec<f64>);

fn array<'a>(file: &'a MatFile, name: &str) -> Result<Option<Array<'a>>, String> {
    let Some(array) = file.find_by_name(name) else { return Ok(None) };
    macro_rules! real_values {
        ($($kind:ident)*) => {
            match array.data() {
                NumericData::Double { real, imag: None } => real.clone(),
                $(NumericData::$kind { real, imag: None } => real.iter().map(|&value| value as f64).collect(),)*
                _ => return Err(format!("`{name}` holds complex numbers")),
            }
        };
    }
    Ok(Some((array.size(), real_values!(Single Int8 UInt8 Int16 UInt16 Int32 UInt32 Int64 UInt64))))
}
