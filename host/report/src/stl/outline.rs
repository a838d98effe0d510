//! A line in few points, each of which is a true sample.

use serde_json::{Value, json};

/// Each stretch keeps its least and greatest sample, since thresholds are about those. No stretch crosses one
/// of the `edges`, and the samples beside those stay, so the line passes a threshold in a window just if the samples do.
pub(super) fn outline(samples: &[f64], points: usize, edges: &[usize]) -> Value {
    let finite = || samples.iter().copied().filter(|it| it.is_finite());
    let range = finite().fold(f64::MIN, f64::max) - finite().fold(f64::MAX, f64::min);
    // Digits much finer than a pixel would triple the page.
    let scale = 10f64.powf(3.0 - range.log10().floor());
    let rounded = |at: usize| {
        Some((samples[at] * scale).round() / scale)
            .filter(|it| it.is_finite())
            .unwrap_or(samples[at])
    };
    if samples.len() <= points {
        return json!({ "values": Vec::from_iter((0..samples.len()).map(rounded)) });
    }
    let edges = edges.iter().copied().filter(|edge| (1..samples.len()).contains(edge));
    let mut cuts = Vec::from_iter((0..samples.len()).step_by(samples.len().div_ceil(points / 2)));
    cuts.extend(edges.clone().chain([samples.len()]));
    cuts.sort_unstable();
    let mut kept =
        Vec::from_iter(edges.flat_map(|edge| [edge - 1, edge]).chain([0, samples.len() - 1]));
    for &[start, end] in cuts.array_windows() {
        let order = |a: &usize, b: &usize| samples[*a].total_cmp(&samples[*b]);
        kept.extend((start..end).min_by(order).into_iter().chain((start..end).max_by(order)));
    }
    kept.sort_unstable();
    kept.dedup();
    json!({ "values": Vec::from_iter(kept.iter().copied().map(rounded)), "at": kept })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_thinned_line_has_the_true_extremes_on_both_sides_of_an_edge() {
        let sample = |at: usize| 12e6 + if at == 2999 { 50.0 } else { (at * 7919 % 13) as f64 };
        let samples = Vec::from_iter((0..6000).map(sample));
        let line = super::outline(&samples, 100, &[3000]);
        let numbers =
            |key: &str| line[key].as_array().unwrap().iter().map(|it| it.as_f64().unwrap());
        let points = Vec::from_iter(numbers("at").zip(numbers("values")));
        assert!(
            points.len() < 110 && points.iter().all(|&(at, value)| samples[at as usize] == value)
        );
        assert!(points.contains(&(2999.0, 12_000_050.0)) && points.iter().any(|it| it.0 == 3000.0));
    }
}
