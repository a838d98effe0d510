//! Lends a machine with arguments to a tester of plain ones.
//!
//! Invariant: letters are only ever added, so what that tester remembers keeps its meaning.

use indexmap::IndexSet;
use surmise_sdk::automata::guards::classes;
use surmise_sdk::automata::symbolic_mealy::Inputs;
use surmise_sdk::{
    Algebra, DynAlgebra, Guard, Hypothesis, Letter, Mealy, Output, Pick, Query, Result,
    SymbolicMealy, Task, Teacher, Tester, Verdict, Word,
};

use super::TUNING;
use super::values::Values;

pub(super) struct Listed {
    /// The plain tester's input `i` is the letter at `i`.
    letters: IndexSet<Letter>,
    tester: Box<dyn Tester>,
}

impl Listed {
    pub(super) fn new(task: &Task, plain: impl FnOnce(&Task) -> Box<dyn Tester>) -> Self {
        let (mut task, mut letters) = (task.clone(), IndexSet::new());
        for letter in task.examples.words.iter_mut().chain(&mut task.examples.tokens).flatten() {
            *letter = Letter::new(letters.insert_full(*letter).0);
        }
        task.arguments = None;
        Self { letters, tester: plain(&task) }
    }

    /// Its letters, with one more for each class that has none. Where classes are too many, each guard gets one.
    pub(super) fn letters_for(
        &mut self,
        machine: &SymbolicMealy<Guard>,
        inputs: &Inputs<DynAlgebra>,
        values: &Values,
    ) -> Vec<Letter> {
        for (input, algebra) in inputs.algebras().iter().enumerate() {
            let classes = classes(algebra, machine.guards(input), TUNING.most_classes);
            for class in classes.unwrap_or_else(|| machine.guards(input).cloned().collect()) {
                let held = self
                    .letters
                    .iter()
                    .map(|&letter| inputs.split(letter))
                    .filter(|it| it.0 == input)
                    .map(|it| it.1);
                let member = held
                    .chain(values.notable(input).iter().copied())
                    .find(|it| algebra.contains(&class, it));
                let member = member.or_else(|| algebra.witness(&class, Pick::Least));
                self.letters.extend(member.map(|member| inputs.letter(input, member)));
            }
        }
        self.letters.iter().copied().collect()
    }

    /// `machine` is over all of its letters.
    pub(super) fn test(&mut self, machine: Mealy, teacher: &mut dyn Teacher) -> Result<Verdict> {
        let lent = &mut Lent { letters: &self.letters, teacher };
        Ok(match self.tester.test(&Hypothesis::Mealy(machine), lent)? {
            Verdict::Counterexample(word) => Verdict::Counterexample(lent.spell(&word)),
            verdict => verdict,
        })
    }
}

struct Lent<'a> {
    letters: &'a IndexSet<Letter>,
    teacher: &'a mut dyn Teacher,
}

impl Lent<'_> {
    fn spell(&self, word: &[Letter]) -> Word {
        word.iter().map(|input| self.letters[input.index()]).collect()
    }

    fn pass_on<T>(
        &mut self,
        batch: &[Query<'_>],
        call: impl FnOnce(&mut dyn Teacher, &[Query<'_>]) -> T,
    ) -> T {
        let words = Vec::from_iter(batch.iter().map(|query| self.spell(query.word)));
        let queries =
            words.iter().zip(batch).map(|(word, query)| Query { word, expected: query.expected });
        call(self.teacher, &Vec::from_iter(queries))
    }
}

impl Teacher for Lent<'_> {
    fn ask(&mut self, batch: &[Query<'_>]) -> Result<Vec<Vec<Output>>> {
        self.pass_on(batch, |teacher, batch| teacher.ask(batch))
    }

    fn test(&mut self, batch: &[Query<'_>]) -> Result<Option<Word>> {
        let found = self.pass_on(batch, |teacher, batch| teacher.test(batch))?;
        let input = |letter: &Letter| self.letters.get_index_of(letter).map(Letter::new);
        Ok(found.map(|word| word.iter().filter_map(input).collect()))
    }

    fn workers(&self) -> usize {
        self.teacher.workers()
    }
}
