//! `monitor` on a pipe that its writer holds open.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use surmise_tests::Sandbox;

struct Pipe {
    child: Child,
    lines: Receiver<String>,
}

impl Pipe {
    fn open(sandbox: &Sandbox, formula: &str, flags: &[&str]) -> Self {
        let mut command = sandbox.command(&[&["monitor", formula, "-"], flags].concat());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, (sender, lines)) = (command.spawn().unwrap(), mpsc::channel());
        let output = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || output.lines().for_each(|it| _ = sender.send(it.unwrap())));
        Self { child, lines }
    }

    /// Writes rows, and waits for the next line.
    #[track_caller]
    fn expect(&mut self, rows: &str, part: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{rows}").unwrap();
        let line = self.lines.recv_timeout(Duration::from_secs(60)).unwrap();
        assert!(line.contains(part), "{line}");
    }

    /// Closes the pipe, and returns the warnings.
    fn close(self) -> String {
        String::from_utf8(self.child.wait_with_output().unwrap().stderr).unwrap()
    }
}

#[test]
fn lines_are_printed_while_the_pipe_is_open() {
    let sandbox = Sandbox::new();
    let mut pipe = Pipe::open(&sandbox, "req -> always[0,1000](x < 5)", &["--violations"]);
    pipe.expect("time,x,req\n0,1,0\n1,2,1\n2,9,0", r#""start":1,"#);
    pipe.close();
    let mut pipe = Pipe::open(&sandbox, "once[0,0.5](x > 1)", &["--series"]);
    pipe.expect("time,x\n0,1", r#""time":0,"#);
    pipe.expect("0.1,2", r#""time":0.1,"#);
    pipe.close();
}

#[test]
fn first_rows_that_are_not_typical_are_reported_and_add_no_flood_of_samples() {
    for (times, gap) in
        [(["0", "100", "101", "102", "103"], true), (["0", "0.001", "60", "120", "180"], false)]
    {
        let sandbox = Sandbox::new();
        let mut pipe = Pipe::open(&sandbox, "x < 5", &["--series"]);
        for (row, time) in times.iter().enumerate() {
            let header = if row == 0 { "time,x\n" } else { "" };
            pipe.expect(&format!("{header}{time},1"), &format!(r#""time":{time},"#));
        }
        let warnings = pipe.close();
        assert!(warnings.contains("give `--step`"), "{warnings}");
        assert_eq!(warnings.contains("a long gap"), gap, "{warnings}");
    }
}

#[test]
fn a_signal_ends_a_stream_with_its_report() {
    let sandbox = Sandbox::new();
    let mut pipe = Pipe::open(&sandbox, "x < 5", &["--violations", "--report"]);
    pipe.expect("time,x\n0,1\n1,9", r#""start":1,"#);
    let _still_open = pipe.child.stdin.take();
    kill_process(Pid::from_child(&pipe.child), Signal::INT).unwrap();
    assert_eq!(pipe.child.wait().unwrap().code(), Some(4));
    assert!(sandbox.read("monitor.html").contains("1 violation in"));
}
