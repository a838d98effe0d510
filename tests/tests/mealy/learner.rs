use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use surmise_sdk::testing::Simulator;
use surmise_sdk::{
    ErrorKind, Hypothesis, Letter, Mealy, Output, Query, Result, Rng, Teacher, Word,
};

use crate::machines::{host, learn, machine, random_machine, single_changes, task};

fn every_option() -> [Value; 4] {
    [("guess", "adaptive"), ("guess", "separating"), ("strict", "adaptive"), ("strict", "separating")]
        .map(|(identification, sequences)| json!({ "identification": identification, "sequences": sequences }))
}

fn mealy(hypothesis: Hypothesis) -> Mealy {
    let Hypothesis::Mealy(machine) = hypothesis else { panic!("not a Mealy machine") };
    machine
}

#[test]
fn learns_the_minimal_machine_in_no_more_conjectures_than_states() {
    for seed in 0..300 {
        let system = random_machine(seed, if seed % 10 == 0 { 200 } else { 25 });
        let states = system.minimised().state_count();
        for options in every_option() {
            let learned = learn(&system, &task(&system), &options, "exact", seed);
            assert!(learned.equals(&system), "seed {seed}, {options}");
            assert_eq!(learned.model.state_count(), states, "seed {seed}, {options}");
            assert!(learned.conjectures <= states, "seed {seed}, {options}");
        }
    }
}

/// A counterexample that wanders before it shows the difference, if one does.
fn long_difference(system: &Mealy, hypothesis: &Mealy, rng: &mut Rng) -> Option<Word> {
    let shortest = system.shortest_difference(hypothesis)?;
    let mut word = || {
        (0..100).map(|_| Letter::new(rng.random_range(0..system.input_count()))).collect::<Word>()
    };
    Some(
        (0..20)
            .map(|_| word())
            .find(|word| system.run(word) != hypothesis.run(word))
            .unwrap_or(shortest),
    )
}

#[test]
fn stays_within_the_query_bound_on_long_counterexamples() {
    for seed in 0..200 {
        let system = random_machine(seed, 25);
        let (k, n) = (system.input_count() as u64, system.minimised().state_count() as u64);
        for options in every_option() {
            let mut rng = Rng::seed_from_u64(seed);
            let mut learner = host(seed).learner(&options, &task(&system)).unwrap();
            let mut teacher = Simulator::mealy(system.clone());
            let mut m = 1;
            while let Some(word) = long_difference(
                &system,
                &mealy(learner.conjecture(&mut teacher).unwrap()),
                &mut rng,
            ) {
                m = m.max(word.len());
                learner.refine(&word, &mut teacher).unwrap();
            }
            let bound = k * n * n + (n - 1) * u64::from(m.ilog2() + 2);
            assert!(
                teacher.queries() <= bound,
                "seed {seed}, {options}: {} > {bound}",
                teacher.queries()
            );
        }
    }
}

#[test]
fn a_conjecture_with_the_known_number_of_states_is_right() {
    for seed in 0..400 {
        let system = random_machine(seed, 40);
        let mut task = task(&system);
        task.known_states = Some(system.minimised().state_count());
        assert!(learn(&system, &task, &json!({}), "exact", seed).equals(&system), "seed {seed}");
    }
}

#[test]
fn wrong_priors_never_cost_correctness() {
    for seed in 0..60 {
        let system = random_machine(seed, 15).minimised();
        let inputs = system.input_count() as u32;
        let unrelated = machine(9, inputs, |state, input| ((state * 5 + input + 1) % 9, state % 3));
        let lacking_an_input = machine(system.state_count() as u32, inputs, |state, input| {
            let step = system.table()[(state * inputs + input) as usize];
            if input == 0 { (state, Output::UNKNOWN.0) } else { (step.to.0, step.output.0) }
        });
        let changed = single_changes(&system).step_by(29).map(|prior| vec![prior]);
        for priors in changed
            .chain([vec![unrelated.clone()], vec![unrelated, lacking_an_input, system.clone()]])
        {
            let mut task = task(&system);
            (task.priors, task.known_states) = (priors, Some(system.state_count()));
            assert!(
                learn(&system, &task, &json!({}), "exact", seed).equals(&system),
                "seed {seed}"
            );
        }
    }
}

/// Opens only after twenty particular inputs in a row.
fn lock() -> Mealy {
    machine(20, 4, |state, input| match input == state * state % 7 % 4 {
        true => ((state + 1) % 20, u32::from(state == 19)),
        false => (0, 0),
    })
}

#[test]
fn the_right_prior_needs_no_counterexample() {
    for system in (0..100).map(|seed| random_machine(seed, 40)).chain([lock()]) {
        let mut task = task(&system);
        (task.priors, task.known_states) =
            (vec![system.clone()], Some(system.minimised().state_count()));
        let learned = learn(&system, &task, &json!({}), "exact", 0);
        assert!(learned.equals(&system) && learned.conjectures == 1);
    }
}

#[test]
fn guessing_saves_queries_where_most_inputs_are_errors() {
    let system = machine(31, 30, |state, input| match input == state / 3 && state < 30 {
        true => ((state + 1) % 30, 1 + state),
        false => (30, 0),
    });
    let cost = |options| learn(&system, &task(&system), &options, "exact", 0).cost;
    let (guessing, strict) = (cost(json!({})), cost(json!({ "identification": "strict" })));
    assert!(2 * guessing < strict, "{guessing} against {strict}");
}

#[test]
fn a_stopped_learner_offers_the_states_that_it_has_finished() {
    let system = machine(50, 3, |state, input| ((state * 3 + input + 1) % 50, state));
    let mut learner = host(0).learner(&json!({}), &task(&system)).unwrap();
    let stopped = learner.conjecture(&mut Simulator::mealy(system.clone()).with_limit(60));
    assert_eq!(stopped.err().map(|error| error.kind()), Some(ErrorKind::Stopped));
    let guess = mealy(learner.best_guess().unwrap());
    assert!((10..50).contains(&guess.state_count()));
    let words = guess.access_words().into_iter().flatten();
    assert!(words.into_iter().all(|word| guess.run(&word) == system.run(&word)));
}

#[test]
fn a_false_counterexample_is_an_error() {
    let system = machine(1, 1, |_, _| (0, 0));
    let mut learner = host(0).learner(&json!({}), &task(&system)).unwrap();
    let mut teacher = Simulator::mealy(system);
    learner.conjecture(&mut teacher).unwrap();
    let error = learner.refine(&[Letter(0)], &mut teacher).unwrap_err();
    assert!(error.message().contains("gets right"), "{error}");
}

/// A teacher with several workers, which notes how it is used.
struct Watcher {
    simulator: Simulator,
    workers: usize,
    batches: usize,
    confirmed: Vec<Word>,
}

impl Teacher for Watcher {
    fn ask(&mut self, batch: &[Query<'_>]) -> Result<Vec<Vec<Output>>> {
        self.batches += batch.len().div_ceil(self.workers);
        self.simulator.ask(batch)
    }

    fn test(&mut self, batch: &[Query<'_>]) -> Result<Option<Word>> {
        self.simulator.test(batch)
    }

    fn confirm(&mut self, words: &[&[Letter]]) -> Result<()> {
        self.confirmed.extend(words.iter().map(|word| word.to_vec()));
        Ok(())
    }

    fn workers(&self) -> usize {
        self.workers
    }
}

fn watch(system: &Mealy, workers: usize) -> Watcher {
    let mut learner = host(0).learner(&json!({}), &task(system)).unwrap();
    let simulator = Simulator::mealy(system.clone());
    let mut teacher = Watcher { simulator, workers, batches: 0, confirmed: Vec::new() };
    while let Some(word) =
        system.shortest_difference(&mealy(learner.conjecture(&mut teacher).unwrap()))
    {
        learner.refine(&word, &mut teacher).unwrap();
    }
    teacher
}

#[test]
fn learning_is_spread_over_the_workers() {
    let batches = |workers| {
        (0..100).map(|seed| watch(&random_machine(seed, 60), workers).batches).sum::<usize>()
    };
    let (alone, together) = (batches(1), batches(8));
    assert!(3 * together < alone, "{together} rounds with 8 workers, {alone} with one");
}

#[test]
fn confirmed_words_alone_prove_the_number_of_states() {
    for seed in 0..50 {
        let system = random_machine(seed, 10).minimised();
        let confirmed = watch(&system, 1).confirmed;
        // Each split of a confirmed word is a state with a suffix that was seen from it.
        let mut seen = vec![Vec::new(); system.state_count()];
        for word in &confirmed {
            let targets = system.walk(system.initial(), word).map(|step| step.to);
            for (at, state) in [system.initial()].into_iter().chain(targets).enumerate() {
                seen[state.index()].extend((at..=word.len()).map(|end| &word[at..end]));
            }
        }
        for p in system.states() {
            for q in system.states().take(p.index()) {
                let separates = |word: &&[Letter]| {
                    let outputs = |state| system.walk(state, word).map(|step| step.output);
                    seen[q.index()].contains(word) && outputs(p).ne(outputs(q))
                };
                assert!(seen[p.index()].iter().any(separates), "seed {seed}: {p:?} and {q:?}");
            }
        }
    }
}
