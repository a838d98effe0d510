//! Inputs that carry arguments, and the letters that they make.

use crate::{Algebra, Letter};

/// For each input, the algebra of what it carries. That of an input with no arguments has one letter, 0.
///
/// A letter of a word is an input together with a letter of its algebra, in one handle. The handle of an
/// input with no arguments is its number, as in a plain Mealy machine.
#[derive(Clone, Debug)]
pub struct Inputs<A> {
    algebras: Vec<A>,
}

impl<A: Algebra<Letter = Letter>> Inputs<A> {
    /// There must be at least one.
    pub fn new(algebras: Vec<A>) -> Self {
        assert!(!algebras.is_empty(), "a system has at least one input");
        Self { algebras }
    }

    /// The algebra of each input.
    pub fn algebras(&self) -> &[A] {
        &self.algebras
    }

    /// Whether the input has more than one letter.
    pub fn varies(&self, input: usize) -> bool {
        self.algebras[input].letters(1).is_none()
    }

    /// The letter of an input with these arguments.
    pub fn letter(&self, input: usize, arguments: Letter) -> Letter {
        let handle = arguments.index() * self.algebras.len() + input;
        Letter(u32::try_from(handle).expect("the run has used up its handles for arguments"))
    }

    /// A letter's input, and its arguments as a letter of that input's algebra.
    pub fn split(&self, letter: Letter) -> (usize, Letter) {
        let count = self.algebras.len();
        (letter.index() % count, Letter::new(letter.index() / count))
    }
}
