//! A sample's time, as its file would have it.

use crate::Origin;

impl Origin {
    /// The number for a time since the first row, without the noise that adding it up has made.
    #[inline]
    pub fn own_time(&self, time: f64) -> f64 {
        let own = self.number() + time;
        if own as i64 as f64 == own {
            return own;
        }
        let size = time.max(self.number().abs()).max(own.abs());
        let decimals = (14.0 - size.log10().floor()).clamp(0.0, 22.0);
        let scale = 10f64.powi(decimals as i32);
        let rounded = (own * scale).round() / scale;
        if (rounded - own).abs() <= 2.0 * f64::EPSILON * size { rounded } else { own }
    }

    /// A date if the file has dates, and otherwise a number.
    pub fn describe(&self, time: f64) -> String {
        self.date(time).unwrap_or_else(|| self.own_time(time).to_string())
    }
}
