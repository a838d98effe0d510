//! Chooses the letter of a guard that a person can most easily read and type.

use serde_json::Value;
use surmise_sdk::{Algebra, DynAlgebra, Guard, Letter, Pick};

pub(crate) struct Readable<'a> {
    algebra: &'a DynAlgebra,
    /// Those of our favourite letters that the alphabet has, best first.
    favourites: Vec<Letter>,
}

impl<'a> Readable<'a> {
    pub(crate) fn new(algebra: &'a DynAlgebra) -> Self {
        let characters = ('a'..='z')
            .chain('0'..='9')
            .chain('A'..='Z')
            .chain(('!'..='~').filter(char::is_ascii_punctuation))
            .chain([' ', 'é', '\n', '\t']);
        let favourites: Vec<Value> = match algebra.words_are_strings() {
            true => characters.map(|letter| letter.to_string().into()).collect(),
            false => [0, 1, -1].map(Value::from).into(),
        };
        Self {
            algebra,
            favourites: favourites
                .iter()
                .filter_map(|json| algebra.letter_from_json(json).ok())
                .collect(),
        }
    }

    /// Each favourite that the guard has, best first, or else any one letter of it.
    pub(crate) fn letters(&self, guard: &Guard) -> Vec<Letter> {
        let favourites = self.favourites.iter().filter(|it| self.algebra.contains(guard, it));
        match Vec::from_iter(favourites.copied()) {
            none if none.is_empty() => self.letter(guard).map(|(_, it)| it).into_iter().collect(),
            some => some,
        }
    }

    /// The letter and its rank, where less is better. `None` if the guard is empty.
    pub(crate) fn letter(&self, guard: &Guard) -> Option<(usize, Letter)> {
        let least = self.algebra.witness(guard, Pick::Least)?;
        let favourite = self
            .favourites
            .iter()
            .copied()
            .enumerate()
            .find(|(_, letter)| self.algebra.contains(guard, letter));
        favourite.or_else(|| {
            let magnitude = |letter: &Letter| {
                self.algebra.letter_to_json(letter).as_i64().map(i64::unsigned_abs)
            };
            let ends = [Some(least), self.algebra.witness(guard, Pick::Greatest)];
            Some((self.favourites.len(), ends.into_iter().flatten().min_by_key(magnitude)?))
        })
    }
}
