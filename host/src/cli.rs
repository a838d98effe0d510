//! The command line.

use std::path::PathBuf;

use clap::{ArgAction, ArgGroup, Args, Parser, Subcommand, ValueEnum};
use surmise_data::DataFlags;
use surmise_engine::registry::Sources;
use surmise_report::Format;

use crate::linked;

/// Turns a black box into a model that a person can read.
#[derive(Parser)]
#[command(name = "surmise", bin_name = "surmise", version)]
#[command(
    after_help = "Example:\n  surmise init quickstart demo\n  surmise run demo/pipeline.toml"
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Global {
    /// Load a plugin library, or every library in a folder (repeatable)
    #[arg(long = "plugin", value_name = "PATH", global = true)]
    pub plugins: Vec<PathBuf>,
    /// Leave out the built-in components
    #[arg(long, global = true)]
    pub no_builtins: bool,
    /// Log each round; given twice, each query
    #[arg(short, long, action = ArgAction::Count, global = true)]
    pub verbose: u8,
    /// Log errors only, and show no progress
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    /// The form of the log on stderr
    #[arg(long, value_name = "FORMAT", default_value = "text", global = true)]
    pub log_format: LogFormat,
}

impl Global {
    pub(crate) fn sources(&self) -> Sources {
        let linked = if self.no_builtins { &[] } else { linked::PLUGINS };
        Sources { linked, plugins: self.plugins.clone() }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run a pipeline: learn an automaton from a system or a log, or a formula that classifies signals
    #[command(
        after_help = "Examples:\n  surmise run redis.toml\n  surmise run redis.toml --resume --set limits.seconds=600"
    )]
    Run {
        #[command(flatten)]
        pipeline: PipelineArgs,
        #[command(flatten)]
        options: RunOptions,
    },
    /// Validate a pipeline without touching the system
    #[command(after_help = "Example:\n  surmise check redis.toml")]
    Check {
        #[command(flatten)]
        pipeline: PipelineArgs,
    },
    /// Put one word to the system, and show what was sent, what came back and the output
    #[command(
        after_help = "Examples:\n  surmise query redis.toml 'MULTI SET EXEC'\n  surmise query validator.toml 10.0.0.1"
    )]
    Query {
        #[command(flatten)]
        pipeline: PipelineArgs,
        /// A word in JSON; or input names with spaces or commas between them; or an acceptor's text
        #[arg(allow_hyphen_values = true)]
        word: String,
    },
    /// Test the pipeline's system against a saved model or a file of words; exit 3 if it differs or violates a property
    #[command(
        after_help = "Examples:\n  surmise verify redis.toml out/redis/model.json\n  surmise verify redis.toml --words tests.jsonl"
    )]
    Verify {
        #[command(flatten)]
        pipeline: PipelineArgs,
        /// A model.json, or a Mealy machine, DFA or Moore machine in DOT
        #[arg(required_unless_present = "words")]
        model: Option<PathBuf>,
        /// Ask only these: lines of {"word", "answer"}, or bare words
        #[arg(long, value_name = "FILE")]
        words: Option<PathBuf>,
    },
    /// Compare two automata by behaviour; exit 3 if they differ
    #[command(
        after_help = "Examples:\n  surmise diff out/redis/model.json out/valkey/model.json\n  surmise diff a.json b.json --confirm redis.toml valkey.toml"
    )]
    Diff(DiffArgs),
    /// Check properties and normal flows on a Mealy machine; exit 3 on a violation or a shortcut
    #[command(
        after_help = "Examples:\n  surmise audit model.json --property 'always(output(\"OK\") implies once input(\"PASS\"))'\n  surmise audit model.json --flow 'USER PASS LIST'"
    )]
    Audit(AuditArgs),
    /// Print a shortest word that meets a query
    #[command(
        after_help = "Examples:\n  surmise find server.json 'output(/^230/) and not once input(\"PASS\")'\n  surmise find validator.json '\\n'"
    )]
    Find(FindArgs),
    /// Print words with the answers that a model expects, as JSON Lines
    #[command(
        after_help = "Examples:\n  surmise sample model.json --cover > tests.jsonl\n  surmise sample validator.json --count 100 --rejected"
    )]
    Sample(SampleArgs),
    /// Run a model on words or on a data file, printing one JSON line for each
    #[command(
        after_help = "Examples:\n  echo '[\"MULTI\", \"EXEC\"]' | surmise eval out/redis/model.json\n  surmise eval out/pumps/model.json recordings.csv"
    )]
    Eval(EvalArgs),
    /// List the sessions of a log that depart from a model, and where; exit 3 if one contradicts it
    #[command(
        after_help = "Examples:\n  surmise departures model.json today.csv\n  surmise departures model.json today.log --pipeline mine.toml"
    )]
    Departures(DeparturesArgs),
    /// Print a model in another format
    #[command(after_help = "Example:\n  surmise export out/redis/model.json --to mermaid")]
    Export {
        /// A model.json, or a Mealy machine, DFA or Moore machine in DOT
        model: PathBuf,
        /// The format to print
        #[arg(long, value_name = "FORMAT", ignore_case = true)]
        to: Format,
    },
    /// Check a Signal Temporal Logic formula on a data file, or on a stream as it arrives
    #[command(
        after_help = "Examples:\n  surmise monitor 'always[0,30](pressure < 4.5)' recordings.csv\n  tail -n +1 -f pump.csv | surmise monitor 'mean(pressure, 10) < 4.5' - --violations"
    )]
    Monitor(MonitorArgs),
    /// List the examples, or write one out, ready to run
    #[command(after_help = "Examples:\n  surmise init\n  surmise init quickstart demo")]
    Init {
        /// The example to write
        example: Option<String>,
        /// The folder for its pipeline.toml
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Print the JSON Schema of pipelines, loaded plugins included
    #[command(after_help = "Example:\n  surmise schema > surmise.schema.json")]
    Schema {
        /// Print it as a reference page in Markdown
        #[arg(long)]
        markdown: bool,
    },
    /// List, start or check plugins
    #[command(subcommand, after_help = "Example:\n  surmise plugins list")]
    Plugins(PluginsCommand),
    /// Print a script that completes commands in a shell
    #[command(after_help = "Example:\n  source <(surmise completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Subcommand)]
pub(crate) enum PluginsCommand {
    /// List the components that a pipeline can name
    #[command(after_help = "Example:\n  surmise plugins list --plugin target/debug")]
    List {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
    },
    /// Start a plugin crate, with a test and a pipeline that loads its debug build
    #[command(after_help = "Example:\n  surmise plugins new oracle my-device --sdk ../surmise")]
    New {
        /// The role of its component
        #[arg(value_parser = ["algebra", "oracle", "learner", "tester", "classifier", "miner"])]
        role: String,
        /// The folder to create; its name becomes the crate's and the component's
        name: PathBuf,
        /// Where the SDK is: a checkout of Surmise, or a git URL
        #[arg(long, value_name = "PATH-OR-GIT-URL")]
        sdk: Option<String>,
    },
    /// Check a built plugin against the contracts of its roles; exit 3 on a fault
    #[command(after_help = "Example:\n  surmise plugins test target/debug/libmy_device.so")]
    Test {
        /// The library
        library: PathBuf,
        /// Take components' options from this pipeline (repeatable). Its system is really queried
        #[arg(long = "pipeline", value_name = "FILE")]
        pipelines: Vec<PathBuf>,
    },
}

#[derive(Args)]
pub(crate) struct PipelineArgs {
    /// A pipeline file, in TOML or JSON
    pub pipeline: PathBuf,
    /// Override a key of the pipeline, as in `limits.queries=1000` (repeatable)
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub overrides: Vec<String>,
    /// Take its paths as relative to this folder, and run its commands there [default: its own]
    #[arg(long, value_name = "DIR")]
    pub base: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct RunOptions {
    /// The output folder [default: out/<pipeline's name>]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print summary.json, and nothing else, on stdout
    #[arg(long)]
    pub json: bool,
    /// Go on from the journal in the output folder
    #[arg(long)]
    pub resume: bool,
    /// Discard the journal in the output folder
    #[arg(long, conflicts_with = "resume")]
    pub fresh: bool,
    /// For a program that runs Surmise: log `progress` events, and stop as on Ctrl-C when stdin ends
    #[arg(long)]
    pub supervised: bool,
}

#[derive(Args)]
pub(crate) struct EvalArgs {
    /// A model.json, or a Mealy machine, DFA or Moore machine in DOT
    pub model: PathBuf,
    /// Words, one a line, in JSON or as for `query` (default: stdin); or, for an STL model, a data file or `-` for a table on stdin
    pub file: Option<PathBuf>,
    /// Slide a model of whole traces along the data, in windows this long
    #[arg(long, value_name = "TIME")]
    pub window: Option<String>,
    /// The time from one window to the next [default: the model's, or one step]
    #[arg(long, value_name = "TIME")]
    pub stride: Option<String>,
    /// Draw the signals and the reasons for their labels in this HTML file [default: eval.html]
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "eval.html")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub data: DataFlags,
}

#[derive(Args)]
pub(crate) struct MonitorArgs {
    /// A formula or specification, written as in RTAMT, or the path of a file that holds one
    #[arg(allow_hyphen_values = true)]
    pub formula: String,
    /// A data file or folder, or `-` for a table on stdin
    #[arg(value_name = "DATA")]
    pub file: PathBuf,
    /// Print the verdict at each sample, as soon as it is decided
    #[arg(long)]
    pub series: bool,
    /// Judge the formula, less a leading `always`, at each sample; print where and why it fails, and exit 3 if it does
    #[arg(long, conflicts_with = "series")]
    pub violations: bool,
    /// Draw the signals, with the violations shaded, in this HTML file [default: monitor.html]
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "monitor.html")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub data: DataFlags,
}

#[derive(Args)]
pub(crate) struct DiffArgs {
    /// A model.json, or a Mealy machine, DFA or Moore machine in DOT
    pub a: PathBuf,
    /// The model to compare it with
    pub b: PathBuf,
    /// Ask the systems of these two pipelines, and keep the differences that they really show
    #[arg(long, num_args = 2, value_names = ["PIPELINE_A", "PIPELINE_B"], action = ArgAction::Set)]
    pub confirm: Vec<PathBuf>,
    /// List each group's shortest words, and not only the first
    #[arg(long)]
    pub all: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(group(ArgGroup::new("questions").required(true).multiple(true)))]
pub(crate) struct AuditArgs {
    /// A model.json, or a Mealy machine, DFA or Moore machine in DOT
    pub model: PathBuf,
    /// A formula that starts with `always` (repeatable)
    #[arg(long = "property", value_name = "FORMULA", group = "questions")]
    pub formulas: Vec<String>,
    /// A pipeline, or another TOML or JSON file, with a `[properties]` table (repeatable)
    #[arg(long = "properties", value_name = "FILE", group = "questions")]
    pub files: Vec<PathBuf>,
    /// A normal way to a goal, whose steps are tried skipped and swapped (repeatable)
    #[arg(long = "flow", value_name = "WORD", group = "questions", allow_hyphen_values = true)]
    pub flows: Vec<String>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(crate) struct DeparturesArgs {
    /// A model.json, or a Mealy machine, DFA or Moore machine in DOT
    pub model: PathBuf,
    /// A log, or a folder of them
    pub log: PathBuf,
    /// Read the log with the columns and rules of this `mine` pipeline
    #[arg(long, value_name = "FILE")]
    pub pipeline: Option<PathBuf>,
    /// Also exit 3 if a session takes a step that the model does not know
    #[arg(long)]
    pub strict: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(crate) struct FindArgs {
    /// A model.json, or a Mealy machine, DFA or Moore machine in DOT
    pub model: PathBuf,
    /// A formula about the word's last step; for an acceptor or a labeller, a regex that matches anywhere in the word
    #[arg(allow_hyphen_values = true)]
    pub query: String,
    #[command(flatten)]
    pub wanted: WantedArgs,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(crate) struct SampleArgs {
    /// A model.json, or a Mealy machine, DFA or Moore machine in DOT
    pub model: PathBuf,
    /// How many different random words to print, at most 1,000,000
    #[arg(long, value_name = "N", default_value = "10", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    pub count: u32,
    /// Print a small suite that takes every transition
    #[arg(long, conflicts_with = "count")]
    pub cover: bool,
    #[command(flatten)]
    pub wanted: WantedArgs,
    /// All randomness comes from it
    #[arg(long, value_name = "N", default_value = "0")]
    pub seed: u64,
}

#[derive(Args)]
pub(crate) struct WantedArgs {
    /// Take only the words that a labeller gives this label
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    pub label: Option<String>,
    /// Take only the words that an acceptor rejects, or that lack `--label`
    #[arg(long)]
    pub rejected: bool,
}
