//! A sample's time, as its file would have it.

use super::origin::Origin;

/// `start + elapsed`, without the noise that taking them apart and adding them up has made.
#[inline]
pub fn own_time(start: f64, elapsed: f64) -> f64 {
    let own = start + elapsed;
    if own as i64 as f64 == own {
        return own;
    }
    let size = elapsed.max(start.abs()).max(own.abs());
    let decimals = (14.0 - size.log10().floor()).clamp(0.0, 22.0);
    let scale = 10f64.powi(decimals as i32);
    let rounded = (own * scale).round() / scale;
    if (rounded - own).abs() <= 2.0 * f64::EPSILON * size { rounded } else { own }
}

impl Origin {
    /// A time since the first row, as a date if the file has dates, and otherwise as a number.
    pub fn describe(&self, time: f64) -> String {
        self.date(time).unwrap_or_else(|| own_time(self.number(), time).to_string())
    }
}
