//! The best threshold when each trace weighs its robustness.
//!
//! A trace weighs the lesser of its path's robustness and its distance from the threshold. As the
//! threshold rises, that weight is flat, falls to zero at the peak, rises, and is flat again. So
//! each class's weight on each side is a line that bends three times a trace, and one sweep over
//! the bends scores every gap.

use crate::group::Group;
use crate::impurity::Impurity;
use crate::threshold::{Cut, finite_range};

/// `offset + slope × threshold`.
#[derive(Clone, Copy, Default)]
struct Line {
    offset: f64,
    slope: f64,
}

/// The best cut at the middle of a gap. Its score is minus the gain.
pub(crate) fn best_cut(
    impurity: Impurity,
    Group { classes, weights, .. }: &Group,
    paths: &[f32],
    peaks: &[f32],
) -> Option<Cut> {
    // A trace that ends before the window counts as one standard deviation below the others.
    let (low, high) = finite_range(peaks);
    let place = |peak: f32| f64::from(peak.max(low - 1.0));
    let reach = f64::from(high) - f64::from(low) + 1.0;

    // Sides alternate: a class's failing traces, then its holding ones.
    let mut lines = vec![Line::default(); 2 * classes.len()];
    let mut bends = Vec::with_capacity(4 * peaks.len());
    for (class, traces) in classes.iter().enumerate() {
        for trace in traces.clone() {
            let (peak, path) = (place(peaks[trace]), f64::from(paths[trace]).min(reach));
            let (fails, holds, cost) = (2 * class, 2 * class + 1, f64::from(weights[trace]));
            lines[holds].offset += cost * path;
            bends.extend([
                (peak - path, holds, -cost),
                (peak, holds, cost),
                (peak, fails, cost),
                (peak + path, fails, -cost),
            ]);
        }
    }
    bends.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut bends = bends.into_iter().peekable();
    let mut sorted = peaks.to_vec();
    sorted.sort_unstable_by(f32::total_cmp);

    let mut best = None;
    for &[below, above] in sorted.array_windows().filter(|[below, above]| below < above) {
        let threshold = place(below).midpoint(place(above));
        while let Some((at, side, turn)) = bends.next_if(|bend| bend.0 <= threshold) {
            lines[side].slope += turn;
            lines[side].offset -= turn * at;
        }
        let weights = |side: usize| {
            lines[side..]
                .iter()
                .step_by(2)
                .map(move |line| (line.offset + line.slope * threshold).max(0.0))
        };
        let together = || weights(0).zip(weights(1)).map(|(fails, holds)| fails + holds);
        let gain = impurity.of(together()) - impurity.of(weights(0)) - impurity.of(weights(1));
        // Rounded, so that equal gains tie and the margin decides.
        let score = -(gain / together().sum::<f64>().max(f64::MIN_POSITIVE) * 1e9).round() / 1e9;
        Cut { score, below, above }.offer_to(&mut best);
    }
    best
}
