//! Each trace's maximum over any window, in time logarithmic in its width.

use surmise_sdk::stl::Window;

/// The values of some traces of similar length: a row for each time, with NaN past a trace's end.
pub(crate) struct Sheet {
    /// Which of the traces that were asked for each column is.
    pub(crate) positions: Vec<usize>,
    pub(crate) rows: Vec<f32>,
}

pub(crate) struct Peaks(Vec<Pyramid>);

/// Row `i` of level `k` holds each trace's maximum over samples `i·2ᵏ` to `(i+1)·2ᵏ − 1`.
struct Pyramid {
    positions: Vec<usize>,
    levels: Vec<Vec<f32>>,
}

impl Peaks {
    /// Of the values, or their negatives if `falling`, that last for `hold` more samples.
    pub(crate) fn new(sheets: Vec<Sheet>, falling: bool, hold: usize) -> Self {
        Self(sheets.into_iter().map(|sheet| Pyramid::new(sheet, falling, hold)).collect())
    }

    /// Writes each trace's peak in the window: −∞ if the trace ends before it.
    pub(crate) fn over(&self, window: Window, peaks: &mut [f32]) {
        peaks.fill(f32::NEG_INFINITY);
        self.include(window.start, window.end + 1, peaks);
    }

    /// Raises the peaks by the samples from `start` to just before `end`.
    pub(crate) fn include(&self, start: usize, end: usize, peaks: &mut [f32]) {
        if let [only] = &self.0[..] {
            return only.include(start, end, peaks);
        }
        for part in self.0.iter().filter(|part| start < part.length()) {
            let mut own = Vec::from_iter(part.positions.iter().map(|&at| peaks[at]));
            part.include(start, end, &mut own);
            part.positions.iter().zip(own).for_each(|(&at, peak)| peaks[at] = peak);
        }
    }
}

impl Pyramid {
    fn new(Sheet { positions, rows: mut base }: Sheet, falling: bool, hold: usize) -> Self {
        let (width, length) = (positions.len(), base.len() / positions.len());
        if falling {
            base.iter_mut().for_each(|value| *value = -*value);
        }
        let mut held = 0;
        while held < hold {
            let shift = (held + 1).min(hold - held);
            for time in 0..length.saturating_sub(shift) {
                let (row, later) = base[time * width..].split_at_mut(shift * width);
                lower(&mut row[..width], later);
            }
            held += shift;
        }

        let mut levels = vec![base];
        while let Some(finer) = levels.last().filter(|level| level.len() >= 2 * width) {
            let mut coarser = Vec::with_capacity(finer.len() / 2);
            for pair in finer.chunks_exact(2 * width) {
                let (first, second) = pair.split_at(width);
                coarser.extend(first.iter().zip(second).map(|(&a, &b)| if b > a { b } else { a }));
            }
            levels.push(coarser);
        }
        Self { positions, levels }
    }

    fn length(&self) -> usize {
        self.levels[0].len() / self.positions.len()
    }

    fn include(&self, mut start: usize, end: usize, peaks: &mut [f32]) {
        let (end, width) = (end.min(self.length()), self.positions.len());
        while start < end {
            let level = start.trailing_zeros().min((end - start).ilog2());
            raise(peaks, &self.levels[level as usize][(start >> level) * width..]);
            start += 1 << level;
        }
    }
}

// Plain comparisons compile to one instruction for several traces; `f32::max` does not. Both pass over NaN.
fn raise(peaks: &mut [f32], row: &[f32]) {
    peaks
        .iter_mut()
        .zip(row)
        .for_each(|(peak, &value)| *peak = if value > *peak { value } else { *peak });
}

fn lower(floors: &mut [f32], row: &[f32]) {
    floors
        .iter_mut()
        .zip(row)
        .for_each(|(floor, &value)| *floor = if value < *floor { value } else { *floor });
}
