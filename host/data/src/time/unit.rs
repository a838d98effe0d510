//! Units of time, as headers write them.

const UNITS: [(f64, &[&str]); 7] = [
    (1e-9, &["ns", "nsec", "nanos", "nanosecond", "nanoseconds"]),
    (1e-6, &["us", "µs", "μs", "usec", "micros", "microsecond", "microseconds"]),
    (1e-3, &["ms", "msec", "millis", "millisecond", "milliseconds"]),
    (1.0, &["s", "sec", "secs", "second", "seconds"]),
    (60.0, &["min", "mins", "minute", "minutes"]),
    (3600.0, &["h", "hr", "hrs", "hour", "hours"]),
    (86_400.0, &["d", "day", "days"]),
];

/// The seconds in a unit such as `ms` or `[ms]`.
pub(crate) fn seconds_in(unit: &str) -> Option<f64> {
    let unit = unit.trim_matches(['(', ')', '[', ']', ' ']).to_lowercase();
    UNITS.iter().find(|(_, names)| names.contains(&unit.as_str())).map(|&(seconds, _)| seconds)
}

/// Splits `Time (ms)`, `time_ms` or `Time/ms` into the name and the seconds in its unit.
pub(crate) fn split_unit(name: &str) -> Option<(&str, f64)> {
    let (bare, unit) =
        name.trim_end_matches([')', ']', ' ']).rsplit_once(['(', '[', '_', ' ', '/'])?;
    Some((bare.trim(), seconds_in(unit)?))
}
