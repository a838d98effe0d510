//! The spellings of dates and of times of day, each read by `jiff`.

use std::borrow::Cow;

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::{BrokenDownTime, Meridiem};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

/// The dates that need no `time_format`.
#[rustfmt::skip]
pub(super) const DATES: [&str; 29] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d",
    "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m.%d.%Y", "%d-%m-%Y", "%m-%d-%Y",
    "%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d.%m.%y", "%y.%m.%d",
    "%d-%m-%y", "%m-%d-%y", "%y-%m-%d",
    "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%d/%b/%Y", "%a, %d %b %Y",
    "%b %d, %Y", "%b %d %Y", "%B %d, %Y", "%B %d %Y", "%A, %B %d, %Y",
];

/// What a cell says of a time.
#[derive(Clone, Copy, Default)]
pub(super) struct Parts {
    pub date: Option<Date>,
    pub time: Option<Time>,
    pub offset: Option<Offset>,
}

/// Which parts a cell has.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Date,
    TimeOfDay,
    Both,
}

pub(crate) fn shape(cell: &str) -> Option<Shape> {
    if !(4..64).contains(&cell.len()) || !cell.contains(|c: char| c.is_ascii_digit()) {
        return None;
    } else if time_of_day(cell).is_some() {
        return Some(Shape::TimeOfDay);
    }
    let parts = iso(cell).or_else(|| {
        DATES.iter().find_map(|pattern| {
            let (date, length) = date_at_start(pattern, cell)?;
            after_date(date, &cell[length..])
        })
    })?;
    Some(if parts.time.is_some() { Shape::Both } else { Shape::Date })
}

#[inline]
pub(super) fn iso(cell: &str) -> Option<Parts> {
    let pieces = Pieces::parse(cell).ok()?;
    Some(Parts {
        date: Some(pieces.date()),
        time: pieces.time(),
        offset: pieces.to_numeric_offset(),
    })
}

/// The date that a cell starts with, and the length of its text.
pub(super) fn date_at_start(pattern: &str, cell: &str) -> Option<(Date, usize)> {
    let (mut fields, length) = BrokenDownTime::parse_prefix(pattern, cell).ok()?;
    let is_cut = cell.get(length..)?.starts_with(|c: char| c.is_ascii_digit());
    // `%Y` takes `24` for the year 24, and `%Y%m%d` takes fewer than eight digits.
    let is_short = fields.year()? < 1000 || (pattern == "%Y%m%d" && length != 8);
    Some((date_of(&mut fields)?, length)).filter(|_| !is_cut && !is_short)
}

/// A month alone stands for its first day.
fn date_of(fields: &mut BrokenDownTime) -> Option<Date> {
    if fields.month().is_some() && fields.day().is_none() {
        fields.set_day(Some(1)).ok()?;
    }
    fields.to_date().ok()
}

/// Reads what follows a date: nothing, or a time of day.
pub(super) fn after_date(date: Date, rest: &str) -> Option<Parts> {
    let parts = match rest.trim_start_matches([' ', ',', 'T', '_', ':', '-']) {
        _ if rest.is_empty() => Parts::default(),
        rest => time_of_day(rest)?,
    };
    Some(Parts { date: Some(date), ..parts })
}

/// `12:30`, `12:30:05.25` or `1:30 PM`, perhaps with an offset.
pub(super) fn time_of_day(text: &str) -> Option<Parts> {
    let without = |text, suffix: &str| -> Option<&str> {
        let (start, end) = str::split_at_checked(text, str::len(text).checked_sub(suffix.len())?)?;
        end.eq_ignore_ascii_case(suffix).then(|| start.trim_end())
    };
    let (mut text, mut offset) = (text, None);
    if let Some(at) = text.find(['+', '-']) {
        let pattern = if text[at..].contains(':') || text.len() - at == 3 { "%:::z" } else { "%z" };
        offset = BrokenDownTime::parse(pattern, &text[at..]).ok()?.offset();
        text = text[..at].trim_end();
    }
    if let Some(rest) = ["Z", "UTC", "GMT"].iter().find_map(|zone| without(text, zone)) {
        (text, offset) = (rest, offset.or(Some(Offset::UTC)));
    }
    let half_day = [("AM", Meridiem::AM), ("PM", Meridiem::PM)]
        .into_iter()
        .find_map(|(name, half)| Some((without(text, name)?, half)));
    let text = half_day.map_or(text, |(rest, _)| rest);
    let pattern = match (text.bytes().filter(|&byte| byte == b':').count(), half_day) {
        (1, None) => "%H:%M",
        (2, None) => "%H:%M:%S%.f",
        (1, Some(_)) => "%I:%M",
        (2, Some(_)) => "%I:%M:%S%.f",
        _ => return None,
    };
    let text: Cow<str> =
        if text.contains(',') { text.replace(',', ".").into() } else { text.into() };
    let mut fields = BrokenDownTime::parse(pattern, text.as_bytes()).ok()?;
    fields.set_meridiem(half_day.map(|(_, half)| half));
    Some(Parts { date: None, time: Some(fields.to_time().ok()?), offset })
}

/// Whether a `strftime` pattern reads a time of day.
pub(super) fn has_time_of_day(pattern: &str) -> bool {
    let letters =
        pattern.split('%').skip(1).filter_map(|rest| rest.chars().find(char::is_ascii_alphabetic));
    letters.into_iter().any(|letter| "HIklMRSsT".contains(letter))
}

/// Reads a whole cell by a `strftime` pattern.
pub(super) fn by_pattern(pattern: &str, cell: &str) -> Result<Parts, String> {
    let mut fields = BrokenDownTime::parse(pattern, cell).map_err(|cause| cause.to_string())?;
    if fields.timestamp().is_some() {
        let instant = fields.to_timestamp().map_err(|cause| cause.to_string())?;
        let utc = Offset::UTC.to_datetime(instant);
        let nanoseconds = fields.subsec_nanosecond().unwrap_or(0);
        let time = utc.time().with().subsec_nanosecond(nanoseconds).build().ok();
        return Ok(Parts { date: Some(utc.date()), time, offset: Some(Offset::UTC) });
    }
    let is_dated = fields.year().is_some() || fields.month().is_some() || fields.day().is_some();
    let date = is_dated.then(|| date_of(&mut fields).ok_or("there is no such date, or no year"));
    if fields.hour().is_none() {
        fields.set_hour(Some(0)).map_err(|cause| cause.to_string())?;
    }
    let time = fields.to_time().map_err(|cause| cause.to_string())?;
    Ok(Parts { date: date.transpose()?, time: Some(time), offset: fields.offset() })
}
