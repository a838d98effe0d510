//! Times as files write them: numbers, dates, times of day and Excel's days.

mod clock;
mod dates;
mod excel;
mod moment;
mod origin;
pub(crate) mod shown;
mod spelling;
mod unit;

pub(crate) use self::clock::{Clock, Days};
pub(crate) use self::excel::is_likely_day;
pub use self::origin::Origin;
pub(crate) use self::spelling::{Shape, shape};
pub(crate) use self::unit::{seconds_in, split_unit};
