//! The range of some healthy values, and the margins around it.

use surmise_sdk::stl::shortest_decimal;

use super::tuning::TUNING;

#[derive(Clone, Copy)]
pub(super) struct Band {
    pub low: f64,
    pub high: f64,
}

impl Band {
    pub(super) fn of(values: &[f64]) -> Self {
        Self::around(values.iter().map(|&value| Self { low: value, high: value }))
    }

    pub(super) fn around(bands: impl Iterator<Item = Self>) -> Self {
        let none = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };
        bands.fold(none, |a, b| Self { low: a.low.min(b.low), high: a.high.max(b.high) })
    }

    pub(super) fn width(self) -> f64 {
        self.high - self.low
    }

    /// Wider by about these margins, to numbers that are short.
    pub(super) fn widened(self, below: f64, above: f64) -> Self {
        // Rounding alone must not raise an alarm, unless the value never moved.
        let least =
            if self.width() > 0.0 { 1e-9 * self.low.abs().max(self.high.abs()) } else { 0.0 };
        let [below, above] = [below, above].map(|margin| margin.max(least));
        Self {
            low: shortest_decimal(self.low - 1.1 * below, self.low - 0.9 * below),
            high: shortest_decimal(self.high + 0.9 * above, self.high + 1.1 * above),
        }
    }

    /// For values that should not depend on the time, in the order of their recording.
    pub(super) fn steady_margin(values: &[f64]) -> f64 {
        let Some(divide) = between_modes(values) else { return Self::margin_of_one_mode(values) };
        // A change of mode is no drift.
        let modes: [Vec<f64>; 2] = values.iter().partition(|&&value| value < divide).into();
        let least = TUNING.deviations * TUNING.least_deviation * deviation(values);
        modes.iter().map(|mode| Self::margin_of_one_mode(mode)).fold(least, f64::max)
    }

    fn margin_of_one_mode(values: &[f64]) -> f64 {
        let parts = values.chunks(values.len().div_ceil(TUNING.parts));
        let (scatter, drift) =
            (deviation(values), deviation(&Vec::from_iter(parts.clone().map(mean))));
        let wandering = if scatter > 0.0 { (drift / scatter).powi(2) } else { 0.0 };
        let parts = Vec::from_iter(parts.map(Self::of));
        let [below, above] = overshoot(&parts);
        let of_extremes =
            |edge: fn(&Self) -> f64| deviation(&Vec::from_iter(parts.iter().map(edge)));
        let repeatable =
            TUNING.repeatable * of_extremes(|it| it.low).max(of_extremes(|it| it.high));
        below.max(above)
            + TUNING.deviations * scatter.min(repeatable.max(TUNING.least_deviation * scatter))
            + scatter * TUNING.drift * wandering
    }
}

/// A value in the middle of a wide range that hardly any is in, if many lie on both sides of it.
fn between_modes(values: &[f64]) -> Option<f64> {
    let band = Band::of(values);
    let (middle, share) =
        (band.low.midpoint(band.high), |count: usize| count as f64 / values.len() as f64);
    let near = values.iter().filter(|&&it| (it - middle).abs() < band.width() / 4.0).count();
    let below = share(values.iter().filter(|&&it| it < middle).count());
    (share(near) < TUNING.between_modes && below.min(1.0 - below) > TUNING.least_mode)
        .then_some(middle)
}

/// How far a part that is held back falls below the others, and rises above them.
pub(super) fn overshoot(parts: &[Band]) -> [f64; 2] {
    let lead = |mut extremes: Vec<f64>| {
        extremes.sort_by(|a, b| b.total_cmp(a));
        extremes.get(1).map_or(0.0, |second| extremes[0] - second)
    };
    [lead(parts.iter().map(|it| -it.low).collect()), lead(parts.iter().map(|it| it.high).collect())]
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values[0] + values.iter().map(|value| value - values[0]).sum::<f64>() / values.len() as f64
}

/// The standard deviation.
pub(super) fn deviation(values: &[f64]) -> f64 {
    // In units of the range, so that squares neither overflow nor vanish.
    let (mean, unit) = (mean(values), Band::of(values).width());
    let squares = values.iter().map(|value| ((value - mean) / unit).powi(2));
    if unit > 0.0 { unit * (squares.sum::<f64>() / values.len() as f64).sqrt() } else { 0.0 }
}
