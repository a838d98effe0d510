//! All layers together, against simulated systems that count for themselves.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use surmise_sdk::testing::Simulator;
use surmise_sdk::{ErrorKind, Teacher as _};

use super::fixtures::{Fake, glitch_at, honest, machine, symbols, word};
use super::*;

fn teacher(
    workers: usize,
    reply: impl FnMut(u64, String) -> Result<String> + Send + 'static,
) -> (Teacher, impl Fn() -> Cost) {
    over(Fake::new(reply), workers, None)
}

fn journalled(
    workers: usize,
    path: &Path,
    existing: Existing,
) -> (Teacher, impl Fn() -> Cost + use<>) {
    let journal = Journal::open(&JournalFile { path: path.into(), existing }, json!(0), &symbols());
    over(Fake::new(honest), workers, Some(journal.unwrap()))
}

fn over(system: Fake, workers: usize, journal: Option<Journal>) -> (Teacher, impl Fn() -> Cost) {
    let (oracle, budget) = (Arc::new(system.clone()), Budget { workers, ..Budget::default() });
    (Teacher::new(oracle, symbols(), journal, budget, Arc::default(), &Arc::default()), move || {
        system.cost()
    })
}

type Batches = Vec<Vec<(Word, Vec<Output>)>>;

fn batches() -> impl Strategy<Value = Batches> {
    let query = (prop::collection::vec((0..2u32, 0..3u32), 0..7), 0..4usize).prop_map(
        |(steps, expected)| {
            (
                steps.iter().map(|step| Letter(step.0)).collect(),
                steps.iter().take(expected).map(|step| Output(step.1)).collect(),
            )
        },
    );
    prop::collection::vec(prop::collection::vec(query, 1..6), 1..12)
}

fn ask_all(
    teacher: &mut dyn surmise_sdk::Teacher,
    batches: &[Vec<(Word, Vec<Output>)>],
) -> Vec<Vec<Output>> {
    let ask = |batch: &Vec<(Word, Vec<Output>)>| {
        teacher
            .ask(&batch.iter().map(|(word, expected)| Query { word, expected }).collect::<Vec<_>>())
            .unwrap()
    };
    batches.iter().flat_map(ask).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn answers_are_right_and_counts_are_the_system_s_own(batches in batches(), workers in 1..5usize, crash_every in 40..90u64) {
        let mut simulator = Simulator::mealy(machine());
        let expected = ask_all(&mut simulator, &batches);
        let (mut steady, seen) = teacher(workers, honest);
        prop_assert_eq!(&ask_all(&mut steady, &batches), &expected);
        prop_assert_eq!(steady.counts().total(), seen());
        prop_assert!(workers > 1 || (seen().queries, seen().symbols) == (simulator.queries(), simulator.symbols()));

        let (mut crashing, seen) = teacher(workers, move |step, output| if step % crash_every == 0 { Err(Error::lost("gone")) } else { Ok(output) });
        prop_assert_eq!(&ask_all(&mut crashing, &batches), &expected);
        prop_assert_eq!(crashing.counts().total(), seen());
    }

    #[test]
    fn a_resumed_run_retraces_the_first_and_asks_only_what_was_torn_off(batches in batches(), workers in 1..4usize, torn in 0..3usize) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let run = |existing| {
            let (mut teacher, seen) = journalled(workers, &path, existing);
            (ask_all(&mut teacher, &batches), teacher.counts().total(), seen().queries)
        };
        let (answers, cost, _) = run(Existing::Refuse);
        let text = std::fs::read(&path).unwrap();
        std::fs::write(&path, &text[..text.len() - torn]).unwrap();
        let resumed = run(Existing::Resume);
        prop_assert_eq!(&resumed.0, &answers);
        prop_assert!(resumed.2 <= u64::from(torn > 0));
        prop_assert!(torn > 0 || resumed.1 == cost);
        prop_assert_eq!(run(Existing::Resume).2, 0);
    }
}

/// A teacher of an honest system, resumed from a journal of these records.
fn resumed(records: &[Value]) -> (Teacher, impl Fn() -> Cost + use<>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal");
    let header = json!({ "format": "surmise-journal", "version": 1, "oracle": 0, "alphabet": symbols().describe() });
    let lines: String =
        [&header].into_iter().chain(records).map(|line| format!("{line}\n")).collect();
    std::fs::write(&path, lines).unwrap();
    journalled(1, &path, Existing::Resume)
}

#[test]
fn one_journalled_run_never_confirms_itself() {
    let whole = json!({ "word": ["up", "up", "up"], "answer": ["noise", "2", "0"] });
    let start = json!({ "word": ["up"], "answer": ["noise"] });
    let rest = json!({ "word": ["up", "up", "up"], "answer": ["noise", "2", "0"], "kept": 1 });
    for (records, lengths) in [
        (vec![whole], [1, 2, 3]),
        (vec![start.clone(), rest.clone()], [1, 3, 2]),
        (vec![start, rest], [3, 2, 1]),
    ] {
        let (mut teacher, seen) = resumed(&records);
        for length in lengths {
            teacher.voter.system.forget_places();
            teacher.outputs(&vec![Letter(0); length]).unwrap();
        }
        assert_eq!(seen().queries, 0);
        assert_eq!(teacher.confirm(&[&word(&[0])]).unwrap_err().kind(), ErrorKind::Revised);
    }
}

#[test]
fn an_outvoted_record_is_not_used_again() {
    let (mut teacher, _) = resumed(&[
        json!({ "word": ["up", "up"], "answer": ["1", "2"] }),
        json!({ "word": ["up", "show"], "answer": ["noise", "1"] }),
    ]);
    teacher.outputs(&word(&[0, 0])).unwrap();
    assert_eq!(teacher.outputs(&word(&[0, 1])).unwrap(), [Output(1), Output(1)]);
    assert_eq!(teacher.counts().conflicts(), 1);
}

#[test]
fn a_revision_is_reported_until_the_host_has_heard() {
    let (mut teacher, _) = teacher(1, glitch_at(2));
    let word = word(&[0, 0, 0]);
    teacher.outputs(&word).unwrap();
    assert_eq!(teacher.confirm(&[&word]).unwrap_err().kind(), ErrorKind::Revised);
    assert_eq!(teacher.outputs(&word).unwrap_err().kind(), ErrorKind::Revised);
    teacher.take_halt();
    assert_eq!(teacher.outputs(&word).unwrap(), machine().run(&word));
}

#[test]
fn a_run_that_strays_from_its_journal_asks_nothing_that_it_holds() {
    let (mut teacher, seen) = resumed(&[
        json!({ "word": ["show"], "answer": ["0"] }),
        json!({ "word": ["up", "up", "up"], "answer": ["1", "2", "new"] }),
    ]);
    assert_eq!(teacher.outputs(&word(&[0, 0])).unwrap(), [Output(1), Output(2)]);
    let hypothesis = Labelled::new(surmise_sdk::Automaton::Mealy(machine()), &symbols()).unwrap();
    assert_eq!((teacher.contradiction(&hypothesis), seen().queries), (Some(word(&[0, 0, 0])), 0));
}
