//! What the states share: the guards seen anywhere, and the classes of letters that they make.
//!
//! The classes partition the alphabet, and each known set is a union of classes.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use surmise_sdk::{Algebra, DynAlgebra, Guard, Letter, Pick};

/// Guards that cut across one another, as those over many variables do, make classes without end.
const MOST_CLASSES: usize = u128::BITS as usize;

/// By how many bytes of JSON a class may outgrow the class and the guard that it was made from.
const SIZE_SLACK: usize = 64;

/// A set of classes, one bit each.
pub(crate) type ClassSet = u128;

pub(crate) struct Class {
    pub(crate) letters: Guard,
    /// The letter that stands for the class in questions, so that they are often the same ones.
    pub(crate) representative: Letter,
    pub(crate) is_singleton: bool,
}

pub(crate) struct Classes {
    /// The first always holds the least letter: it is what is left when the others are taken out.
    classes: Vec<Class>,
    known_sets: Vec<ClassSet>,
    /// The class that each letter met so far was in, and how many classes there then were.
    placed: RefCell<FxHashMap<Letter, (usize, usize)>>,
}

impl Class {
    fn new(algebra: &DynAlgebra, letters: Guard) -> Option<Self> {
        let representative = algebra.witness(&letters, Pick::Least)?;
        let is_singleton = algebra
            .is_empty(&algebra.and(&letters, &algebra.not(&algebra.singleton(&representative))));
        Some(Self { letters, representative, is_singleton })
    }
}

impl Classes {
    pub(crate) fn new(algebra: &DynAlgebra) -> Self {
        Self {
            classes: Class::new(algebra, algebra.top()).into_iter().collect(),
            known_sets: Vec::new(),
            placed: RefCell::default(),
        }
    }

    pub(crate) fn all(&self) -> &[Class] {
        &self.classes
    }

    pub(crate) fn known_sets(&self) -> &[ClassSet] {
        &self.known_sets
    }

    pub(crate) fn index_of(&self, algebra: &DynAlgebra, letter: Letter) -> usize {
        let mut placed = self.placed.borrow_mut();
        let (index, count) = placed.entry(letter).or_insert((0, 1));
        // A letter that leaves its class goes to a newer one.
        let holds = |&index: &usize| algebra.contains(&self.classes[index].letters, &letter);
        if *count < self.classes.len() && !holds(index) {
            *index = (*count..self.classes.len()).find(holds).unwrap_or(0);
        }
        *count = self.classes.len();
        *index
    }

    /// Splits the classes that `guard` cuts, and remembers it.
    pub(crate) fn share(&mut self, algebra: &DynAlgebra, guard: &Guard) {
        let sides = [algebra.not(guard), guard.clone()];
        let mut set: ClassSet = 0;
        for index in 0..self.classes.len() {
            let class = &self.classes[index];
            let inside = algebra.contains(guard, &class.representative);
            set |= ClassSet::from(inside) << index;
            if class.is_singleton {
                continue;
            }
            let Some(leaving) =
                Class::new(algebra, algebra.and(&class.letters, &sides[usize::from(!inside)]))
            else {
                continue;
            };
            let staying =
                Class::new(algebra, algebra.and(&class.letters, &sides[usize::from(inside)]));
            let Some(staying) = staying.filter(|_| self.classes.len() < MOST_CLASSES) else {
                return;
            };
            // Languages and diagrams that cut across one another multiply in size, and every
            // guard that is guessed from such a class would be as large.
            let size = |letters| algebra.predicate_to_json(letters).to_string().len();
            if size(&staying.letters).max(size(&leaving.letters))
                > size(&class.letters) + size(guard) + SIZE_SLACK
            {
                return;
            }
            let new = self.classes.len();
            set |= ClassSet::from(!inside) << new;
            self.known_sets.iter_mut().for_each(|known| *known |= (*known >> index & 1) << new);
            self.classes[index] = staying;
            self.classes.push(leaving);
        }
        if !self.known_sets.contains(&set) {
            self.known_sets.push(set);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::Digits;

    #[test]
    fn letters_share_a_class_until_a_guard_parts_them_and_each_guard_is_a_set_of_classes() {
        let digits = Digits::new();
        let (algebra, ranges) = (&digits.algebra, [(2, 5), (4, 7), (5, 5), (0, 6)]);
        let mut classes = Classes::new(algebra);
        for (number, &(low, high)) in ranges.iter().enumerate() {
            classes.share(algebra, &digits.range(low, high));
            let class = |digit: usize| classes.index_of(algebra, digits.letters[digit]);
            let guards = |digit| {
                Vec::from_iter(ranges[..=number].iter().map(|it| (it.0..=it.1).contains(&digit)))
            };
            for a in 0..8 {
                let sets = classes.known_sets().iter().map(|set| set >> class(a) & 1 == 1);
                assert_eq!(Vec::from_iter(sets), guards(a));
                (0..8).for_each(|b| assert_eq!(class(a) == class(b), guards(a) == guards(b)));
            }
            assert_eq!(class(0), 0);
        }
    }
}
