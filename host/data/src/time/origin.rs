//! What a trace's time 0 is in its file.

use jiff::Timestamp;
use jiff::tz::Offset;

use super::moment::Moment;

/// The time of a trace's first row. The default is that of a trace without times.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Origin {
    pub(crate) moment: Moment,
    pub(crate) scale: Scale,
}

/// What a moment counts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Scale {
    #[default]
    Number,
    /// Seconds since 1970, written at this offset or at none.
    Date(Option<Offset>),
    /// Seconds since midnight.
    TimeOfDay(Option<Offset>),
    /// Seconds, on a date that could be read in two ways.
    UnknownDate,
}

impl Origin {
    pub(crate) fn of_number(number: f64) -> Self {
        Self { moment: Moment::Float(number), scale: Scale::Number }
    }

    /// The first row's own time if times are numbers, and otherwise 0.
    pub fn number(&self) -> f64 {
        match self.scale {
            Scale::Number => self.moment.to_f64(),
            _ => 0.0,
        }
    }

    pub(crate) fn is_time_of_day(&self) -> bool {
        matches!(self.scale, Scale::TimeOfDay(_))
    }

    /// Whether its day and month could be read either way.
    pub(crate) fn is_ambiguous(&self) -> bool {
        self.scale == Scale::UnknownDate
    }

    /// How long after a trace's first row this time is, if the two can be compared. Against dates, a number counts
    /// the seconds since that row.
    pub(crate) fn since(&self, first: &Self) -> Option<f64> {
        use Scale::{Date, Number, TimeOfDay};
        match (self.scale, first.scale) {
            (Number, Number) => Some(self.moment.since(first.moment)),
            (Number, _) => Some(self.moment.to_f64()),
            (Date(own), Date(other)) | (TimeOfDay(own), TimeOfDay(other)) => {
                let is_local = |offset: Option<Offset>| offset.is_none_or(|it| it == Offset::UTC);
                let agree = own.is_some() == other.is_some() || (is_local(own) && is_local(other));
                agree.then(|| self.moment.since(first.moment))
            }
            (Scale::UnknownDate, Scale::UnknownDate) => Some(self.moment.since(first.moment)),
            _ => None,
        }
    }

    /// If times are dates, the one `time` seconds after the first row, in RFC 3339 form and with the
    /// first row's offset. Times of day give a time of day.
    pub fn date(&self, time: f64) -> Option<String> {
        let (pattern, offset) = match self.scale {
            Scale::Date(offset) => ("%Y-%m-%dT%H:%M:%S%.f", offset),
            Scale::TimeOfDay(offset) => ("%H:%M:%S%.f", offset),
            Scale::Number | Scale::UnknownDate => return None,
        };
        // Beyond a few days, a float's nanoseconds are noise.
        let ticks = if time.abs() < 1e6 { 1e9 } else { 1e6 };
        let part = (time.fract() * ticks).round() * (1e9 / ticks);
        let elapsed = i128::from(time as i64) * 1_000_000_000 + part as i128;
        let nanoseconds = self.moment.nanoseconds() + elapsed;
        let (whole, part) = (nanoseconds / 1_000_000_000, nanoseconds % 1_000_000_000);
        let instant = Timestamp::new(whole.try_into().ok()?, part as i32).ok()?;
        let local = offset.unwrap_or(Offset::UTC).to_datetime(instant).strftime(pattern);
        Some(match offset.map(Offset::seconds) {
            _ if !time.is_finite() => return None,
            None => local.to_string(),
            Some(0) => format!("{local}Z"),
            Some(seconds) => {
                let (sign, minutes) = (if seconds < 0 { '-' } else { '+' }, seconds.abs() / 60);
                format!("{local}{sign}{:02}:{:02}", minutes / 60, minutes % 60)
            }
        })
    }
}
