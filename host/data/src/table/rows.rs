//! A batch of a stream's rows, in flat vectors.

/// Rows of a stream. Reusing one spares an allocation for each batch.
#[derive(Default)]
pub struct Rows {
    pub(super) heads: Vec<Head>,
    /// `signals` for each head.
    pub(super) readings: Vec<f64>,
    pub(super) signals: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Head {
    pub trace: usize,
    pub line: u64,
    pub time: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub trace: usize,
    pub line: u64,
    /// Since its trace's first row, and strictly rising.
    pub time: Option<f64>,
    /// NaN for a gap.
    pub readings: &'a [f64],
}

impl Rows {
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Row<'_>> {
        self.heads.iter().enumerate().map(|(index, &Head { trace, line, time })| Row {
            trace,
            line,
            time,
            readings: &self.readings[index * self.signals..][..self.signals],
        })
    }

    /// Drops the readings of a row that has no head.
    pub(super) fn drop_loose_readings(&mut self) {
        self.readings.truncate(self.heads.len() * self.signals);
    }
}
