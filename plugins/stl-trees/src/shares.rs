//! Each trace's percentiles over a window: the levels that it is above for a share of that window.

use surmise_sdk::stl::Window;

use crate::peaks::Sheet;

/// Each trace's values, as integers in the same order, which sort faster.
pub(crate) struct Shares(Vec<Vec<i32>>);

/// It is its own inverse.
fn reorder(bits: i32) -> i32 {
    bits ^ (((bits >> 31) as u32) >> 1) as i32
}

impl Shares {
    pub(crate) fn new(sheets: &[Sheet]) -> Self {
        let mut traces = vec![Vec::new(); sheets.iter().map(|it| it.positions.len()).sum()];
        for Sheet { positions, rows } in sheets {
            for (column, &position) in positions.iter().enumerate() {
                let values = rows[column..].iter().step_by(positions.len());
                let values = values.take_while(|value| !value.is_nan());
                traces[position] = values.map(|value| reorder(value.to_bits() as i32)).collect();
            }
        }
        Self(traces)
    }

    /// For each of the rising `percents`, each trace's percentile: −∞ if it ends before the window does.
    pub(crate) fn over(&self, window: Window, percents: &[u8]) -> Vec<Vec<f32>> {
        let mut found = vec![vec![f32::NEG_INFINITY; self.0.len()]; percents.len()];
        let mut values = Vec::new();
        for (trace, all) in self.0.iter().enumerate().filter(|(_, all)| window.end < all.len()) {
            all[window.start..=window.end].clone_into(&mut values);
            if percents.len() > 1 {
                values.sort_unstable();
            }
            for (found, &percent) in found.iter_mut().zip(percents) {
                let rank = (values.len() * usize::from(percent)).div_ceil(100) - 1;
                let value = if percents.len() > 1 {
                    values[rank]
                } else {
                    *values.select_nth_unstable(rank).1
                };
                found[trace] = f32::from_bits(reorder(value) as u32);
            }
        }
        found
    }
}
