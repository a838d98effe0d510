use std::thread;
use std::time::{Duration, Instant};

use super::*;
use crate::ErrorKind;
use crate::testing::TestHost;

const ROOMY: Limits = Limits { time: Duration::from_secs(20), bytes: 1 << 22 };
const HASTY: Limits = Limits { time: Duration::from_millis(100), ..ROOMY };

fn script(text: &str) -> Program {
    Program::new(["sh", "-c", text], &TestHost::new([]).context()).unwrap()
}

fn soon(holds: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !holds() && start.elapsed() < ROOMY.time {
        thread::sleep(Duration::from_millis(5));
    }
    holds()
}

/// An orphan stays a zombie where nothing reaps it.
fn is_dead(process: &[u8]) -> bool {
    let process = str::from_utf8(process).unwrap().trim();
    std::fs::read_to_string(format!("/proc/{process}/stat"))
        .ok()
        .is_none_or(|stat| stat.contains(") Z "))
}

#[test]
fn runs_a_program_on_more_input_than_a_pipe_holds() {
    let input = vec![b'x'; 1 << 20];
    let finished = script("cat; echo oops >&2; exit 3").run(&input, ROOMY).unwrap();
    assert_eq!((finished.status.code(), &finished.stderr[..]), (Some(3), &b"oops\n"[..]));
    assert!(finished.stdout == input);
    assert!(script("exit 0").run(&input, ROOMY).unwrap().status.success());
}

#[test]
fn a_run_ends_with_its_program_and_takes_the_descendants_along() {
    let finished = script("sleep 600 & echo $!").run(b"", ROOMY).unwrap();
    assert!(soon(|| is_dead(&finished.stdout)));
}

#[test]
fn a_run_keeps_to_its_limits() {
    assert!(script("sleep 600").run(b"", HASTY).unwrap_err().message().contains("within 100 ms"));
    assert!(
        script("yes").run(b"", ROOMY).unwrap_err().message().contains("more than 4194304 bytes")
    );
}

#[test]
fn a_child_outlives_the_thread_that_started_it() {
    let mut dialogue =
        thread::spawn(|| script("exec cat 2>&-").converse().unwrap()).join().unwrap();
    thread::sleep(Duration::from_millis(50));
    assert_eq!(dialogue.ask(b"\n hello\r\n", ROOMY).unwrap(), b"hello");
}

#[test]
fn dropping_a_dialogue_kills_the_descendants() {
    let mut dialogue = script("sleep 600 & read line; echo $!; read line").converse().unwrap();
    let descendant = dialogue.ask(b"\n", ROOMY).unwrap().to_vec();
    drop(dialogue);
    assert!(soon(|| is_dead(&descendant)));
}

#[test]
fn a_death_is_lost_and_explained_even_if_a_descendant_holds_the_pipe() {
    for text in ["echo broken >&2; exit 7", "sleep 600 & echo broken >&2; exit 7"] {
        let error = script(text).converse().unwrap().ask(b"\n", ROOMY).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Lost);
        assert!(
            error.message().contains("exit status: 7") && error.message().ends_with("| broken"),
            "{error}"
        );
    }
}

#[test]
fn a_dialogue_keeps_to_its_limits() {
    let ask = |text, request: &[u8], limits| {
        script(text).converse().unwrap().ask(request, limits).unwrap_err()
    };
    assert!(ask("sleep 600", &[b'\n'; 1 << 20], HASTY).message().contains("within 100 ms"));
    assert!(ask("cat /dev/zero", b"\n", ROOMY).message().contains("more than 4194304 bytes"));
    assert!(ask("yes ''", b"\n", ROOMY).message().contains("more than 4194304 bytes"));
}

#[test]
fn a_log_keeps_only_its_end() {
    let running = script("yes | head -c 3000000; echo last >&2").start().unwrap();
    assert!(running.status(ROOMY.time).unwrap().success());
    assert!(soon(|| running.log().ends_with("last\n")));
    assert!(running.log().len() < 100_000);
}

#[test]
fn a_server_that_ignores_sigterm_is_killed() {
    let running = script("trap '' TERM; echo ready; sleep 600").start().unwrap();
    assert!(soon(|| running.log().contains("ready")));
    let process = running.id().to_string();
    drop(running);
    assert!(is_dead(process.as_bytes()));
}

#[test]
fn a_command_line_in_one_string_gets_a_hint() {
    let program = Program::new(["python3 adapter.py"], &TestHost::new([]).context()).unwrap();
    assert!(program.start().err().unwrap().help().unwrap().contains("its own item"));
}
