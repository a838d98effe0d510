//! Labels that may change from row to row.

use indexmap::IndexSet;

use crate::cells;
use crate::recording::RowLabels;

/// Numbers the labels of one table. 0 is an empty cell.
#[derive(Default)]
pub(super) struct LabelNumbers {
    names: IndexSet<String>,
    latest: (String, u32),
}

impl LabelNumbers {
    pub(super) fn of(&mut self, cell: &str) -> u32 {
        if self.latest.0 != cell {
            let number = cells::label(cell).map_or(0, |name| self.names.insert_full(name).0 + 1);
            self.latest = (cell.into(), number as u32);
        }
        self.latest.1
    }

    /// A trace's own label, if all its rows agree or only its first or last has one. Otherwise its rows' labels.
    pub(super) fn resolve(&self, rows: &[u32]) -> (Option<String>, RowLabels) {
        let name = |number: u32| number.checked_sub(1).map(|at| self.names[at as usize].clone());
        let stretches = Vec::from_iter(rows.chunk_by(u32::eq));
        if let [[own @ (1..), ..]] | [[own @ (1..)], [0, ..]] | [[0, ..], [own @ (1..)]] =
            stretches[..]
        {
            return (name(*own), Vec::new());
        }
        let mut end = 0;
        let stretch = |rows: &[u32]| {
            end += rows.len();
            (end, name(rows[0]))
        };
        (None, stretches.into_iter().map(stretch).collect())
    }
}
