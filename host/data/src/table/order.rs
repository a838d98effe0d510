//! Keeps the times of each trace of a stream strictly rising.

use super::duplicates::Merged;
use super::rows::{Head, Rows};
use crate::flags::Duplicates;

pub(super) struct Order {
    duplicates: Option<Duplicates>,
    /// For each trace its latest row, and the readings if they are held until a later time comes.
    latest: Vec<(Head, Vec<Merged>)>,
}

impl Order {
    pub(super) fn new(duplicates: Option<Duplicates>) -> Self {
        Self { duplicates, latest: Vec::new() }
    }

    fn holds_rows(&self) -> bool {
        matches!(self.duplicates, Some(Duplicates::Last | Duplicates::Mean))
    }

    /// Takes the row whose readings are loose at the end of `rows`, or fails with the one it clashes with.
    #[inline]
    pub(super) fn admit(&mut self, row: Head, rows: &mut Rows) -> Result<(), Head> {
        if row.time.is_none() {
            rows.heads.push(row);
            return Ok(());
        }
        let holds_rows = self.holds_rows();
        let loose = &mut rows.readings[rows.heads.len() * rows.signals..];
        match (self.latest.get_mut(row.trace), self.duplicates) {
            (None, _) if holds_rows => {
                self.latest.push((row, loose.iter().copied().map(Merged::new).collect()))
            }
            (None, _) => {
                self.latest.push((row, Vec::new()));
                rows.heads.push(row);
            }
            (Some((latest, held)), _) if row.time > latest.time => {
                for (held, reading) in held.iter_mut().zip(loose) {
                    *reading = std::mem::replace(held, Merged::new(*reading)).value;
                }
                let before = std::mem::replace(latest, row);
                rows.heads.push(if holds_rows { before } else { row });
            }
            (Some((latest, held)), Some(rule)) if row.time == latest.time => {
                held.iter_mut()
                    .zip(loose)
                    .for_each(|(held, reading)| *held = held.and(*reading, rule));
            }
            (Some((latest, _)), _) => return Err(*latest),
        }
        rows.drop_loose_readings();
        Ok(())
    }

    pub(super) fn release_all(&mut self, rows: &mut Rows) {
        if self.holds_rows() {
            self.latest.sort_by_key(|(head, _)| head.line);
            for (head, held) in self.latest.drain(..) {
                rows.heads.push(head);
                rows.readings.extend(held.iter().map(|merged| merged.value));
            }
        }
    }
}
