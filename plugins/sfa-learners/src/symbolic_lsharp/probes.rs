//! Tries the values that are likeliest to show a guard wrong, before a tester has to come across them.

use surmise_sdk::automata::guards::runs;
use surmise_sdk::{Algebra, Letter, Pick, Result, Teacher};

use super::{Place, SymbolicLSharp, TUNING};
use crate::ledger::Hunch;

impl SymbolicLSharp {
    /// Says whether it asked anything. It starts nothing once there have been so many mends.
    pub(super) fn probe(&mut self, last_mend: usize, teacher: &mut dyn Teacher) -> Result<bool> {
        let before = self.probed.len();
        for place in self.places() {
            if self.mends >= last_mend || !self.inputs.varies(place.input) {
                continue;
            }
            for values in self.ends(place) {
                self.try_values(place, values, teacher)?;
            }
            for values in
                Vec::from_iter(self.classes[place.input].all().iter().map(|it| it.representative))
            {
                if self.ledger.affords(Hunch::KnownSet)
                    && let Some(hit) = self.try_values(place, values, teacher)?
                {
                    self.ledger.note(Hunch::KnownSet, hit);
                }
            }
        }
        Ok(self.probed.len() > before)
    }

    /// The ends of the ranges that its leaves have, and the middle of the alphabet.
    fn ends(&self, place: Place) -> Vec<Letter> {
        let (algebra, mut ends) = (self.algebra(place), Vec::new());
        for (_, region) in self.router(place).leaf_regions(algebra) {
            ends.extend(runs(algebra, &region).take(TUNING.ranges_checked).flatten());
        }
        let [least, greatest] =
            [Pick::Least, Pick::Greatest].map(|pick| algebra.witness(&algebra.top(), pick));
        ends.extend(
            least.zip(greatest).and_then(|(least, greatest)| algebra.between(&least, &greatest)),
        );
        ends
    }

    /// Finds where the values lead, and mends the hypothesis if it says otherwise. Returns whether it did, or
    /// `None` if they have been tried before.
    fn try_values(
        &mut self,
        place: Place,
        values: Letter,
        teacher: &mut dyn Teacher,
    ) -> Result<Option<bool>> {
        let letter = self.inputs.letter(place.input, values);
        if !self.probed.insert((place.state, letter)) {
            return Ok(None);
        }
        let node = self.observations.ask(self.access(place.state), &[letter], teacher)?;
        let (before, mut word) = (self.mends, self.observations.word(node));
        self.mend(&word, teacher)?;
        self.find_state(node, teacher)?;
        let target = self.access(self.step(place.state, letter).to);
        word.extend(self.observations.witness(node, target).unwrap_or_default());
        self.mend(&word, teacher)?;
        Ok(Some(self.mends > before))
    }
}
