//! The testers for Mealy machines whose inputs carry arguments.
//!
//! A hypothesis can be wrong in a guard or in its states. The [`generators`] look for the first. For the
//! second, the tester of plain machines gets it over one letter of each class that its guards make.

mod exact;
mod fields;
mod generators;
mod listed;
mod values;

use rand::SeedableRng;
use surmise_sdk::automata::symbolic_mealy::Inputs;
use surmise_sdk::{
    Automaton, Context, DynAlgebra, Result, Rng, Task, Teacher, Tester, Verdict, Word,
};

pub(crate) use self::exact::Exact;
use self::generators::Survey;
use self::listed::Listed;
use self::values::Values;
use crate::counted;
use crate::scheduler::{Allowance, Outcome, Patience, Price, Scheduler};

struct Tuning {
    /// The resets and inputs that the guards of even the smallest hypothesis must survive.
    floor: f64,
    /// And those for each argument in each state: enough for a few hundred values.
    for_each_place: f64,
    growth: f64,
    /// The mean length of a walk. Each of its steps tries a value, where a single probe needs a whole test.
    walk_steps: u32,
    /// The most classes of one input's values that the states are tested with.
    most_classes: usize,
    /// How many of a guard's ranges have their ends tried.
    ranges: usize,
    /// The forms of letter, and the fields of each, whose notable values are tried.
    most_forms: usize,
    most_fields: usize,
    /// The fields whose values are also tried together, and the combinations that each past the first adds. With
    /// that many, two fields meet in their 30 likeliest values, and three in their 15.
    most_crossed: usize,
    crossings: usize,
    /// How many values that leave a state as it is may share one test.
    values_in_a_test: usize,
}

const TUNING: Tuning = Tuning {
    floor: 3000.0,
    for_each_place: 1500.0,
    growth: 1.0,
    walk_steps: 12,
    most_classes: 128,
    ranges: 256,
    most_forms: 4,
    most_fields: 16,
    most_crossed: 4,
    crossings: 450,
    values_in_a_test: 12,
};

pub(crate) struct Guarded {
    inputs: Inputs<DynAlgebra>,
    values: Values,
    examples: Vec<Word>,
    scheduler: Scheduler,
    listed: Listed,
    known_states: Option<usize>,
    rng: Rng,
}

impl Guarded {
    /// `plain` builds the tester of the states.
    pub(crate) fn new(
        inputs: &Inputs<DynAlgebra>,
        allowance: Allowance,
        (task, context): (&Task, &Context),
        plain: impl FnOnce(&Task) -> Box<dyn Tester>,
    ) -> Self {
        Self {
            inputs: inputs.clone(),
            values: Values::new(inputs, &task.examples),
            examples: task.examples.words.clone(),
            scheduler: Scheduler::new(allowance, Price::Steps),
            listed: Listed::new(task, plain),
            known_states: task.known_states,
            rng: Rng::seed_from_u64(!context.seed()),
        }
    }
}

impl Tester for Guarded {
    fn test_any(&mut self, hypothesis: Automaton, teacher: &mut dyn Teacher) -> Result<Verdict> {
        let Automaton::SymbolicMealy(machine) = &hypothesis else {
            return Err(hypothesis.unexpected());
        };
        let (inputs, machine) = (&self.inputs, &machine.minimised(&self.inputs));
        let letters = self.listed.letters_for(machine, inputs, &self.values);
        let survey = Survey::new(machine, inputs, &letters, &self.values);
        let width: usize = survey.places.iter().map(|&(_, input)| self.values.width(input)).sum();
        let floor = TUNING.floor + TUNING.for_each_place * width as f64;
        let generators = generators::all(&survey, &self.examples, &mut self.rng);
        let expected = |word: &Word| machine.run(inputs, word);
        let coverage = match self.scheduler.run(
            generators,
            Patience { floor, growth: TUNING.growth },
            expected,
            teacher,
        )? {
            Outcome::Refuted(word) => return Ok(Verdict::Counterexample(word)),
            Outcome::Survived(coverage) => coverage,
        };
        let (mut statement, mut warnings) =
            (format!("guards: {}", coverage.extent("test")), Vec::from_iter(coverage.warning()));
        if self.known_states.is_none_or(|known| machine.states.len() < known) {
            let (of_states, more) =
                match self.listed.test(machine.over(inputs, &letters), teacher)? {
                    Verdict::Passed { statement, warnings } => (statement, warnings),
                    refuted => return Ok(refuted),
                };
            statement +=
                &format!("; states, over {}: {of_states}", counted(letters.len(), "letter"));
            // One state is no surprise where the arguments make the outputs differ.
            warnings.extend(more.into_iter().filter(|it| {
                it != crate::mealy::STATELESS || letters.len() == inputs.algebras().len()
            }));
        }
        if !self.values.are_listed() {
            statement +=
                "; a narrow range of values that no bound or example hints at would be missed";
        }
        // Both halves may have run out of time.
        warnings.dedup_by(|a, b| a.split(':').next() == b.split(':').next());
        Ok(Verdict::Passed { statement, warnings })
    }
}
