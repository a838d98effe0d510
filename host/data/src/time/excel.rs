//! Excel's day numbers, which a spreadsheet saves when a column of dates has lost its format.

use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::Offset;

use super::moment::Moment;
use super::spelling::{self, Parts};

const DAY: f64 = 86_400.0;
/// The day number of 1970-01-01.
const UNIX_EPOCH: f64 = 25_569.0;
/// From 1970 to 2100.
const LIKELY_DAYS: Range<f64> = UNIX_EPOCH..73_051.0;
/// From 2000 to 2050.
const RECENT_DAYS: Range<f64> = 36_526.0..54_789.0;
/// Up to the last day that Excel can show.
const ALL_DAYS: Range<f64> = 0.0..2_958_466.0;
/// The intervals of a minute or more that loggers use, in seconds.
const LOGGING_INTERVALS: [f64; 7] = [60.0, 120.0, 300.0, 600.0, 900.0, 1800.0, 3600.0];

pub(crate) fn is_likely_day(number: f64) -> bool {
    LIKELY_DAYS.contains(&number)
}

/// Whether a column's numbers make sense only as days: they are round as times of day, but not as
/// decimals. A `step` that suits the numbers as they stand says that they are to stay so.
pub(super) fn are_days(numbers: &[f64], step: Option<f64>) -> bool {
    let is_whole = |value: f64, slack: f64| (value - value.round()).abs() < slack;
    let all_whole = |factor, slack| numbers.iter().all(|number| is_whole(number * factor, slack));
    let mut intervals: Vec<f64> = numbers.array_windows().map(|[a, b]| (b - a).abs()).collect();
    intervals.retain(|&interval| interval > 0.0);
    intervals.sort_by(f64::total_cmp);
    let Some(&usual) = intervals.get(intervals.len().saturating_sub(1) / 2) else { return false };
    let seconds = (usual * DAY).round();
    // Thirtieths of a second are also multiples of 48 minutes in days.
    let is_rate =
        seconds >= 60.0 && is_whole(1.0 / usual, 1e-3) && !LOGGING_INTERVALS.contains(&seconds);
    numbers.iter().all(|&number| is_likely_day(number))
        && !all_whole(1e6, 5e-5)
        && (all_whole(DAY, 1e-3) || (numbers.len() > 3 && all_whole(DAY * 1e3, 1e-2)))
        && !is_rate
        && step.is_none_or(|step| step > usual * DAY.sqrt())
}

/// Whether numbers that make sense as they stand would also be round times of recent days.
pub(super) fn could_be_days(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| RECENT_DAYS.contains(number) && (number * 96.0).fract() == 0.0)
}

/// Reads a day number and a time of day, which come from two columns.
pub(super) fn with_time_of_day(cell: &str) -> Option<Parts> {
    let (day, time) = cell.split_once(' ')?;
    let day = day.parse::<u32>().ok().map(f64::from).filter(|&day| is_likely_day(day))?;
    let midnight = Timestamp::from_second(((day - UNIX_EPOCH) * DAY) as i64).ok()?;
    spelling::after_date(Offset::UTC.to_datetime(midnight).date(), time)
}

/// To the millisecond, or to the second if the cell's digits cannot tell the two apart.
pub(super) fn moment(days: f64, cell: &str) -> Option<Moment> {
    let decimals = cell.split_once(['.', ',']).map_or(0, |(_, decimals)| decimals.len());
    let seconds = (days - UNIX_EPOCH) * DAY;
    let is_whole = (seconds - seconds.round()).abs() <= DAY / 2.0 * 0.1f64.powi(decimals as i32);
    let milliseconds = if is_whole { seconds.round() * 1e3 } else { (seconds * 1e3).round() };
    ALL_DAYS
        .contains(&days)
        .then_some(Moment::Decimal { digits: milliseconds as i128, decimals: 3 })
}
