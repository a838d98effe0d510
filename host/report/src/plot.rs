//! One signal of a monitored trace, in SVG.

use surmise_engine::signals::{Bucket, Sketch};

const WIDTH: f64 = 1200.0;
const HEIGHT: f64 = 220.0;
const LEFT: f64 = 110.0;
const RIGHT: f64 = 1150.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 194.0;
/// A violation of one sample is still seen.
const THINNEST_SHADE: f64 = 4.0;

struct Axis {
    values: [f64; 2],
    pixels: [f64; 2],
}

impl Axis {
    fn place(&self, value: f64) -> f64 {
        let Self { values: [low, high], pixels: [from, to] } = *self;
        from + (to - from) * ((value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0))
    }

    /// Up to `most` round values, which are those of the axis plus `offset`, and where they stand.
    fn ticks(&self, offset: f64, most: f64) -> Vec<(f64, String)> {
        let [low, high] = self.values.map(|value| value + offset);
        let least_step = (high - low) / most;
        let power = 10f64.powf(least_step.log10().floor());
        let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power);
        let step = steps.into_iter().find(|step| *step >= least_step).unwrap_or(f64::NAN);
        let ticks = (0..=most as u8).map(|index| ((low / step).ceil() + f64::from(index)) * step);
        let tick = |value: f64| (self.place(value - offset), rounded(value, 14));
        ticks.filter(|value| *value <= high).map(tick).collect()
    }
}

fn rounded(value: f64, digits: usize) -> String {
    let value = format!("{value:.*e}", digits - 1).parse().unwrap_or(value) + 0.0;
    let is_plain = value == 0.0 || (1e-6..1e13).contains(&value.abs());
    if is_plain { value.to_string() } else { format!("{value:e}") }
}

/// A number without the noise of its last digits.
pub(crate) fn short(value: f64) -> String {
    rounded(value, 10)
}

pub(crate) fn plot(sketch: &Sketch, signal: usize, thresholds: &[f64]) -> String {
    let values = sketch.buckets.iter().flat_map(|bucket| bucket.ranges[signal]);
    let values = values.chain(thresholds.iter().copied()).filter(|value| value.is_finite());
    let (least, greatest) =
        (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
    let margin = [greatest - least, greatest.abs(), 1.0].into_iter().find(|it| it.is_normal());
    let margin = margin.unwrap_or_default() * 0.06;
    let ends = sketch.buckets.last().map(|it| it.last).into_iter();
    let end = ends.chain(sketch.gaps.last().map(|it| it[1])).fold(0.0, f64::max);
    let x = Axis { values: [0.0, if end > 0.0 { end } else { 1.0 }], pixels: [LEFT, RIGHT] };
    let y = Axis { values: [least - margin, greatest + margin], pixels: [BOTTOM, TOP] };

    let level = |class: &str, at: f64| {
        format!(r#"<line class="{class}" x1="{LEFT}" x2="{RIGHT}" y1="{at:.1}" y2="{at:.1}"/>"#)
    };
    let mut svg = format!(r#"<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img">"#);
    for (at, text) in y.ticks(0.0, 6.0) {
        let (left, baseline) = (LEFT - 8.0, at + 5.0);
        svg += &level("axis", at);
        svg += &format!(r#"<text x="{left}" y="{baseline:.1}" text-anchor="end">{text}</text>"#);
    }
    for (at, text) in x.ticks(sketch.origin.number(), 9.0) {
        let baseline = BOTTOM + 20.0;
        svg += &format!(r#"<text x="{at:.1}" y="{baseline}" text-anchor="middle">{text}</text>"#);
    }
    for (class, spans) in [("gap", &sketch.gaps), ("violation", &sketch.failing)] {
        let shade = |span: &[f64; 2]| {
            let (from, to) = (x.place(span[0]), x.place(span[1]));
            let (from, to) = (from - THINNEST_SHADE / 2.0, to + THINNEST_SHADE / 2.0);
            format!("M{from:.1} {TOP}H{to:.1}V{BOTTOM}H{from:.1}Z")
        };
        if !spans.is_empty() {
            let shades = String::from_iter(spans.iter().map(shade));
            svg += &format!(r#"<path class="{class}" d="{shades}"/>"#);
        }
    }
    let finite = thresholds.iter().filter(|it| it.is_finite());
    svg.extend(finite.map(|&threshold| level("threshold", y.place(threshold))));
    // Along the greatest values and back along the least, which is a line where they are the same.
    let point = |bucket: &Bucket, side: usize| {
        let time = bucket.first.midpoint(bucket.last);
        format!("{:.1},{:.1} ", x.place(time), y.place(bucket.ranges[signal][side]))
    };
    let there = sketch.buckets.iter().map(|bucket| point(bucket, 1));
    let points = String::from_iter(there.chain(sketch.buckets.iter().rev().map(|it| point(it, 0))));
    svg + &format!(r#"<polygon class="signal" points="{points}"/></svg>"#)
}
