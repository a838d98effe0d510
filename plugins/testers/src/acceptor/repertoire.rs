//! The letters worth trying in an alphabet that may be too big to list.

use rustc_hash::FxHashMap;
use surmise_sdk::automata::guards::runs;
use surmise_sdk::{Algebra, DynAlgebra, Examples, Guard, Letter, Pick, Result, Task};

use crate::notable::{SMALL, distinct, notable};

/// How many of a guard's ranges have their ends tried.
const RANGES: usize = 1024;

/// The commonest separators, in order.
const SEPARATORS: &str = ".-,:/ _+;";

/// An algebra with its notable letters.
pub(super) struct Repertoire {
    pub algebra: DynAlgebra,
    pub examples: Examples,
    pub has_labels: bool,
    /// Letters that systems often single out, in an order that never changes, so that tests made
    /// from them repeat and are answered from the cache.
    pub notable: Vec<Letter>,
    /// Whether `notable` is the whole alphabet.
    pub is_listed: bool,
    /// The notable letters that forms are made of: in text, the printable ones of ASCII.
    pub ordinary: Vec<Letter>,
    /// The characters that formats put between fields, commonest first.
    pub separators: Vec<Letter>,
    /// The most letters that a word may have.
    pub word_length: Option<usize>,
    /// Where letters are characters, the notable ones. Reading them from JSON each time is slow.
    characters: FxHashMap<Letter, char>,
    letters: FxHashMap<char, Letter>,
}

impl Repertoire {
    pub(super) fn new(task: &Task) -> Result<Self> {
        let (algebra, mut examples) = (task.algebra()?.clone(), task.examples.clone());
        // A labeller's examples are to it what an acceptor's accepted ones are.
        examples.accept.append(&mut examples.words);
        let listed = algebra.letters(SMALL);
        let is_listed = listed.is_some();
        let given =
            examples.accept.iter().chain(&examples.reject).chain(&examples.tokens).flatten();
        let notable =
            listed.unwrap_or_else(|| distinct(notable(&algebra).into_iter().chain(given.copied())));
        let spelled = |&letter: &Letter| {
            let json = algebra.words_are_strings().then(|| algebra.letter_to_json(&letter))?;
            Some((letter, json.as_str()?.chars().next()?))
        };
        let characters: FxHashMap<_, _> = notable.iter().filter_map(spelled).collect();
        let letters: FxHashMap<_, _> =
            characters.iter().map(|(&letter, &character)| (character, letter)).collect();
        let of = |character| letters.get(&character).copied();
        let punctuation = ('!'..='~').filter(char::is_ascii_punctuation);
        let separators = distinct(SEPARATORS.chars().chain(punctuation).filter_map(of));
        let printable: Vec<_> = (' '..='~').filter_map(of).collect();
        let ordinary = if printable.is_empty() { notable.clone() } else { printable };
        let word_length = task.word_length;
        Ok(Self {
            algebra,
            examples,
            has_labels: task.has_labels,
            notable,
            is_listed,
            ordinary,
            separators,
            word_length,
            characters,
            letters,
        })
    }

    pub(super) fn is_text(&self) -> bool {
        !self.letters.is_empty()
    }

    /// The letter for a character, if letters are characters and this is one of them.
    pub(super) fn letter(&self, character: char) -> Option<Letter> {
        let known = self.letters.get(&character).copied();
        if known.is_some() || self.is_listed || !self.is_text() {
            return known;
        }
        self.algebra.letter_from_json(&character.to_string().into()).ok()
    }

    /// Those of the characters that are letters.
    pub(super) fn letters(&self, characters: impl IntoIterator<Item = char>) -> Vec<Letter> {
        characters.into_iter().filter_map(|character| self.letter(character)).collect()
    }

    /// The character of a notable letter.
    pub(super) fn character(&self, letter: Letter) -> Option<char> {
        self.characters.get(&letter).copied()
    }

    pub(super) fn common_separators(&self) -> &[Letter] {
        &self.separators[..self.separators.len().min(SEPARATORS.len())]
    }

    /// Whether the word may be put to the system.
    pub(super) fn allows(&self, word: &[Letter]) -> bool {
        self.word_length.is_none_or(|limit| word.len() <= limit)
    }

    /// The first and last letter of each of the guard's ranges. Without an order, two members.
    pub(super) fn ends(&self, guard: &Guard) -> Vec<Letter> {
        let greatest = self.algebra.witness(guard, Pick::Greatest);
        runs(&self.algebra, guard).take(RANGES).flatten().chain(greatest).collect()
    }
}
