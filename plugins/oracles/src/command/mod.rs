//! The `command` oracle: a program that is run once for each word.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use surmise_sdk::Algebra;
use surmise_sdk::child::{Finished, Limits, Program};
use surmise_sdk::{
    Context, Description, DynAlgebra, Error, ErrorKind, Exchange, Oracle, Result, Session,
};

use crate::identity::{self, incidental};
use crate::pattern::Pattern;
use crate::readable::{excerpt, text};
use crate::settings::{self, MAX_MS, millis};

const PLACEHOLDER: &str = "{word}";
/// The label of an output in which `pattern` is not found.
const NO_MATCH: &str = "no match";

/// A program that is run once for each word, and accepts it by exiting with status 0 or by printing
/// something that matches a pattern. With `label`, it labels the word instead. A signal or a time-out is an error, not a rejection.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Options {
    /// The program and its arguments, run in the pipeline's folder without a shell. The word takes
    /// the place of an argument that is exactly `{word}`; without one, it arrives on standard input.
    /// A word of characters is given as text, and any other as JSON.
    #[schemars(length(min = 1))]
    command: Vec<String>,
    /// Variables to add to the program's environment.
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// Whether a newline follows a word on standard input.
    #[serde(default)]
    newline: bool,
    /// Makes the program a labeller, and says what a word's label is.
    label: Option<Label>,
    /// A regular expression. If given, a word is accepted when it is found in the program's output
    /// (less its last line end), whatever the exit status. With `label = "output"`, the label is its
    /// group 1, or the whole match if it has no groups, or `no match`.
    pattern: Option<String>,
    /// The output that `pattern` is looked for in, or that is the label.
    #[serde(default)]
    stream: Stream,
    /// The exit statuses other than 0 that are answers. Any other is then an error, so that a broken
    /// program is not learned as one that rejects. Default: all of them.
    #[schemars(transform = incidental)]
    reject_statuses: Option<Vec<u8>>,
    /// How long one run may take, in milliseconds.
    #[serde(default = "settings::default_timeout_ms")]
    #[schemars(range(min = 1, max = MAX_MS))]
    #[schemars(transform = incidental)]
    timeout_ms: u64,
    /// How much one run may print.
    #[serde(default = "settings::default_max_reply_bytes")]
    #[schemars(range(min = 1))]
    #[schemars(transform = incidental)]
    max_reply_bytes: usize,
    /// Promises that a word always gets the same answer. Nothing is then asked twice to confirm it,
    /// and a conflict is an error.
    #[serde(default)]
    #[schemars(transform = incidental)]
    deterministic: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Stream {
    /// Standard output.
    #[default]
    Stdout,
    /// Standard error.
    Stderr,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Label {
    /// The exit status in decimal, such as `0`.
    Status,
    /// What it prints on `stream`, less the last line end, whatever the exit status. Backslashes, control
    /// characters and bytes that are not UTF-8 are escaped.
    Output,
}

pub(crate) struct Command(Arc<Plan>);

struct Plan {
    options: Options,
    program: Program,
    pattern: Option<Pattern>,
    /// The position of the first `{word}` in the command.
    word_argument: Option<usize>,
}

pub(crate) fn build(options: Options, context: &Context) -> Result<Command> {
    let program = settings::program(&options.command, &options.env, context)?;
    let pattern = Pattern::optional(&options.pattern, "pattern")?;
    if options.label == Some(Label::Status) && pattern.is_some() {
        return Err(Error::invalid("`pattern` reads the output, but the label is the exit status")
            .with_help("remove it, or set `label = \"output\"` to take the label from the match")
            .at("pattern"));
    }
    let word_argument = options.command.iter().position(|argument| argument == PLACEHOLDER);
    if word_argument == Some(0) {
        return Err(Error::invalid("`{word}` cannot be the program").at(0).at("command"));
    }
    if let Some((name, _)) = options.env.iter().find(|(_, value)| *value == PLACEHOLDER) {
        return Err(Error::invalid("`{word}` can stand only for an argument").at(name).at("env"));
    }
    // Spliced into a script, a word would be run as code.
    if word_argument.is_none()
        && options.command.iter().any(|argument| argument.contains(PLACEHOLDER))
    {
        tracing::warn!(
            "`{{word}}` is replaced only as a whole argument, so words will arrive on standard input"
        );
    }
    Ok(Command(Arc::new(Plan { options, program, pattern, word_argument })))
}

impl Oracle for Command {
    fn describe(&self) -> Description {
        let mut description = Description::acceptor(identity::of(&self.0.options));
        description.has_labels = self.0.options.label.is_some();
        description.copies = None;
        description.deterministic = self.0.options.deterministic;
        description
    }

    fn open(&self, _worker: usize) -> Result<Box<dyn Session>> {
        Ok(Box::new(Runner { plan: Arc::clone(&self.0), word: String::new(), finished: None }))
    }

    fn check_algebra(&self, algebra: &DynAlgebra) -> Result<()> {
        match self.0.word_argument {
            Some(index) if algebra.words_are_strings() && algebra.letter_from_json(&"\0".into()).is_ok() => {
                Err(Error::invalid("the alphabet has U+0000, which cannot be passed in place of `{word}`")
                    .with_help("set `min = 1` in `[algebra]`, or drop `{word}` to send words on standard input")
                    .at(index)
                    .at("command"))
            }
            _ => Ok(()),
        }
    }
}

impl Plan {
    fn run(&self, word: &str) -> Result<Finished> {
        let limits =
            Limits { time: millis(self.options.timeout_ms), bytes: self.options.max_reply_bytes };
        if self.word_argument.is_some() {
            let fill =
                |argument: &str| if argument == PLACEHOLDER { word } else { argument }.to_owned();
            self.program.filled(fill).run(&[], limits)
        } else if self.options.newline {
            self.program.run(format!("{word}\n").as_bytes(), limits)
        } else {
            self.program.run(word.as_bytes(), limits)
        }
    }

    fn output<'a>(&self, finished: &'a Finished) -> &'a [u8] {
        let output = match self.options.stream {
            Stream::Stdout => &finished.stdout,
            Stream::Stderr => &finished.stderr,
        };
        output.strip_suffix(b"\r\n").or(output.strip_suffix(b"\n")).unwrap_or(output)
    }

    /// The exit status, if it is an answer.
    fn status(&self, finished: &Finished) -> Result<i32> {
        let ending = || {
            finished.explain(format!("`{}` ended with {}", self.program.name(), finished.status))
        };
        let Some(code) = finished.status.code() else {
            let answer = if self.options.label.is_some() { "label" } else { "rejection" };
            return Err(Error::lost(ending()).with_help(format!(
                "a signal is not a {answer}: the program crashed or was killed"
            )));
        };
        let rejects = |statuses: &Vec<u8>| statuses.iter().any(|&status| i32::from(status) == code);
        if code != 0 && !self.options.reject_statuses.as_ref().is_none_or(rejects) {
            return Err(Error::failed(ending())
                .with_help("if that status is an answer, add it to `reject_statuses`"));
        }
        Ok(code)
    }

    fn verdict(&self, finished: &Finished) -> Result<bool> {
        let status = self.status(finished)?;
        Ok(match &self.pattern {
            Some(pattern) => pattern.is_match(self.output(finished)),
            None => status == 0,
        })
    }

    fn label(&self, finished: &Finished) -> Result<String> {
        let (status, output) = (self.status(finished)?, self.output(finished));
        Ok(match (self.options.label, &self.pattern) {
            (Some(Label::Status) | None, _) => status.to_string(),
            (Some(Label::Output), None) => text(output),
            (Some(Label::Output), Some(pattern)) => {
                let group = pattern.group("1").unwrap_or(0);
                match pattern.captures(output).and_then(|groups| groups.get(group)) {
                    Some(found) => text(found.as_bytes()),
                    None => NO_MATCH.into(),
                }
            }
        })
    }
}

struct Runner {
    plan: Arc<Plan>,
    word: String,
    finished: Option<Finished>,
}

impl Runner {
    /// Runs the program on the word, and has `read` make an answer of how it ended.
    fn ask<T>(&mut self, word: &Value, read: fn(&Plan, &Finished) -> Result<T>) -> Result<T> {
        self.word = word.as_str().map_or_else(|| word.to_string(), str::to_owned);
        self.finished = None;
        let answer = self
            .plan
            .run(&self.word)
            .and_then(|finished| read(&self.plan, self.finished.insert(finished)));
        answer.map_err(|error| match error.kind() {
            ErrorKind::Stopped => error,
            _ => error.context(format!("on the word {}", excerpt(self.word.as_bytes(), text))),
        })
    }
}

impl Session for Runner {
    fn accepts(&mut self, word: &Value) -> Result<bool> {
        self.ask(word, Plan::verdict)
    }

    fn label(&mut self, word: &Value) -> Result<String> {
        self.ask(word, Plan::label)
    }

    fn last_exchange(&self) -> Option<Exchange> {
        let received = self.finished.as_ref().map(|finished| {
            let mut received = finished.status.to_string();
            for (stream, bytes) in [("stdout", &finished.stdout), ("stderr", &finished.stderr)] {
                if !bytes.is_empty() {
                    received += &format!(", {stream} {}", excerpt(bytes, text));
                }
            }
            received
        });
        let rule = self.plan.pattern.as_ref().map(|pattern| format!("pattern `{pattern}`"));
        Some(Exchange::new(text(self.word.as_bytes()), received.unwrap_or_default(), rule))
    }
}
