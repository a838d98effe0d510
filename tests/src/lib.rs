//! What the end-to-end tests share: a scratch folder to run `surmise` in, and ways to judge the outcome.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use surmise_sdk::NamedMealy;
use surmise_sdk::files::{ModelFile, read_model};

/// The root of the checkout.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A file of the published data, which only interop tests may need.
pub fn shared(path: &str) -> PathBuf {
    let root = std::env::var_os("SURMISE_DATA")
        .map_or_else(|| repository().join("../shared"), PathBuf::from);
    let path = root.join(path);
    assert!(
        path.exists(),
        "{} is missing; set SURMISE_DATA to the folder that holds `data`",
        path.display()
    );
    path
}

/// The folder of the running test, where Cargo also puts the plugins' libraries.
fn deps_folder() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().into()
}

/// One of the host package's programs.
pub fn program(name: &str) -> PathBuf {
    deps_folder().with_file_name(format!("{name}{}", std::env::consts::EXE_SUFFIX))
}

/// The loadable build of a first-party plugin, such as `lsharp`.
pub fn library(plugin: &str) -> PathBuf {
    use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
    deps_folder()
        .join(format!("{DLL_PREFIX}surmise_{}_dylib{DLL_SUFFIX}", plugin.replace('-', "_")))
}

pub const PLUGINS: [&str; 7] =
    ["algebras", "lsharp", "oracles", "sfa-learners", "state-merging", "stl-trees", "testers"];

/// A scratch folder in which `surmise` runs, cut off from the user's own plugins.
pub struct Sandbox(tempfile::TempDir);

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file with its folders, and returns its path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Links every first-party library into a folder, and returns the folder's name.
    pub fn plugin_folder(&self) -> &'static str {
        fs::create_dir_all(self.path("plugins")).unwrap();
        for library in PLUGINS.map(library) {
            let link = self.path("plugins").join(library.file_name().unwrap());
            if !link.exists() {
                std::os::unix::fs::symlink(&library, link).unwrap();
            }
        }
        "plugins"
    }

    /// The command, for tests that set its environment or signal it.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(program("surmise"));
        command.args(arguments).current_dir(self.0.path()).stdin(Stdio::null());
        command.env_remove("SURMISE_PLUGIN_PATH").env("XDG_DATA_HOME", self.path("user-data"));
        command
    }

    pub fn surmise(&self, arguments: &[&str]) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    pub fn surmise_with_input(&self, arguments: &[&str], input: &str) -> Outcome {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap().into()
        })
    }

    /// Saves the pipeline as `pipeline.json`, and runs it into the folder `out` with `--json`.
    pub fn run(&self, pipeline: &Value, more: &[&str]) -> Outcome {
        self.write("pipeline.json", format!("{pipeline:#}"));
        self.surmise(&[&["run", "pipeline.json", "--out", "out", "--json"], more].concat())
    }
}

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Checks the status, and that stderr holds each of the phrases.
    #[track_caller]
    pub fn fails(self, status: i32, phrases: &[&str]) -> Self {
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "{phrase:?} is not in:\n{}", self.stderr);
        }
        self.exits(status)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause}: {self:#?}"))
    }

    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Reads a Mealy machine from JSON or DOT.
#[track_caller]
pub fn read_mealy(path: &Path) -> NamedMealy {
    match read_model(path).unwrap() {
        ModelFile::Mealy(model) => model,
        _ => panic!("{} is not a Mealy machine", path.display()),
    }
}

/// Walks the product of two saved Mealy machines, matching inputs and outputs by name.
#[track_caller]
pub fn assert_equivalent(a: &Path, b: &Path) {
    let (a, b) = (read_mealy(a), read_mealy(b));
    assert_eq!(a.inputs.len(), b.inputs.len());
    let column = |name| {
        b.machine
            .inputs()
            .nth(b.inputs.iter().position(|other| other == name).expect("the same inputs"))
            .unwrap()
    };
    let columns: Vec<_> = a.inputs.iter().map(column).collect();
    let mut pending = vec![(a.machine.initial(), b.machine.initial())];
    let mut seen = std::collections::HashSet::from([pending[0]]);
    while let Some((p, q)) = pending.pop() {
        for (input, &column) in a.machine.inputs().zip(&columns) {
            let (ours, theirs) = (a.machine.step(p, input), b.machine.step(q, column));
            assert_eq!(
                a.outputs[ours.output.index()],
                b.outputs[theirs.output.index()],
                "at {p:?} and {q:?} on {}",
                a.inputs[input.index()]
            );
            if seen.insert((ours.to, theirs.to)) {
                pending.push((ours.to, theirs.to));
            }
        }
    }
}
