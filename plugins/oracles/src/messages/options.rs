//! The options that `tcp` and `udp` share, as the pipeline gives them.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::identity::incidental;
use crate::server::{RenewalOptions, Service};
use crate::settings::{MAX_MS, is_default};

/// `X` has the keys that only this kind's requests have, and `R` is its `reply` table.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(bound(deserialize = "X: Deserialize<'de>, R: Deserialize<'de> + Default"))]
#[schemars(bound = "X: JsonSchema + Serialize, R: JsonSchema + Serialize + Default")]
pub(super) struct Talk<X, R> {
    /// Where the server listens, as `host:port`. Not needed if `server` uses `{port}`.
    #[schemars(transform = incidental)]
    pub(super) address: Option<String>,
    /// Where independent copies of the server listen, one for each worker.
    #[serde(default)]
    #[schemars(transform = incidental)]
    pub(super) addresses: Vec<String>,
    #[serde(flatten)]
    pub(super) service: Service,
    /// The name of each input, and what is sent for it.
    #[schemars(with = "BTreeMap<String, Input<X>>")]
    pub(super) inputs: IndexMap<String, Input<X>>,
    /// How everything that is sent is written, and how patterns see replies.
    #[serde(default)]
    pub(super) encoding: Encoding,
    /// Added to the end of everything that is sent, such as `"\r\n"`.
    #[serde(default)]
    pub(super) suffix: String,
    /// Which messages make up one reply.
    #[serde(default)]
    pub(super) reply: R,
    /// Rules that turn a message into an output. The first that matches is used, and a message that
    /// none matches is its own output.
    #[serde(default)]
    pub(super) rules: Vec<Rule>,
    /// The outputs for what is not a message.
    #[serde(default)]
    pub(super) names: Names,
    /// How to bring the server back to its initial state. Default: new connections.
    #[serde(default = "Reset::<X>::none")]
    pub(super) reset: Reset<X>,
}

impl<X, R> Talk<X, R> {
    /// The kind's own keys, of each input and reset step.
    pub(super) fn requests(&self) -> impl Iterator<Item = &X> {
        let tables = self.inputs.values().filter_map(|input| match input {
            Input::Text(_) => None,
            Input::Table(request) => Some(&request.more),
        });
        tables.chain(self.reset.steps.iter().map(|step| &step.more))
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum Input<X> {
    Text(String),
    Table(Request<X>),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct Request<X> {
    /// What to send.
    pub(super) send: String,
    /// Who sends it. Each client has its own connection, which is opened when it is first used.
    pub(super) client: Option<String>,
    #[serde(flatten)]
    pub(super) more: X,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Encoding {
    /// UTF-8 text.
    #[default]
    Text,
    /// Two hex digits a byte. What is sent may have spaces; patterns see lower case and no spaces.
    Hex,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct Reply {
    /// How patterns see messages, if not in the oracle's `encoding`.
    pub(super) encoding: Option<Encoding>,
    /// Where a reply ends. Default: `fence` if there is one, else `count`.
    pub(super) end: Option<End>,
    /// For `count`: the messages in a reply, not counting those that a rule drops. Default: 1.
    #[schemars(range(min = 1))]
    pub(super) count: Option<usize>,
    /// For `fence`: a request that changes nothing and is always answered.
    pub(super) fence: Option<Fence>,
    /// How long the server must send nothing to count as silent, in milliseconds. Default: 200. On
    /// Linux, a server that Surmise started is not silent while it is computing or waiting for a
    /// processor, so 1 or 2 is enough for one that never sleeps before it replies.
    #[schemars(range(min = 1, max = MAX_MS), transform = incidental)]
    pub(super) silence_ms: Option<u64>,
    /// The longest that the server may pause, in milliseconds. Default: 6000. A silence that no input
    /// breaks is waited out for this long, once for each input that leads to one. With 0, every silence is
    /// believed, even from a server that never answers.
    #[schemars(range(max = MAX_MS), transform = incidental)]
    pub(super) longest_pause_ms: Option<u64>,
    /// What to do with a message that comes after its reply has ended.
    #[serde(default)]
    pub(super) late: Late,
}

impl Reply {
    /// Spelling out a default that depends on other options does not make it another system.
    pub(super) fn leave_out_defaults(&mut self, encoding: Encoding) {
        self.encoding.take_if(|own| *own == encoding);
        self.end.take_if(|end| *end != End::Silence);
        self.count.take_if(|count| *count == 1);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum End {
    /// After `count` messages, or at a silence if fewer come.
    Count,
    /// At the answer to the `fence`.
    Fence,
    /// At a silence.
    Silence,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Fence {
    /// What is sent after each input.
    pub(super) send: String,
    /// A pattern for its answer, which is not part of the output.
    pub(super) answer: String,
    /// How many times in turn it is sent, for a server that may answer it ahead of other messages.
    #[serde(default = "one_round")]
    #[schemars(range(min = 1))]
    pub(super) rounds: u8,
}

fn one_round() -> u8 {
    1
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Late {
    /// Ask the query again, and stop with an explanation if it keeps happening.
    #[default]
    Retry,
    /// Throw the message away.
    Drop,
    /// Count it as part of the next reply.
    Keep,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    /// A regular expression to look for in the message, less its last line end. `.` matches line ends too.
    pub(super) pattern: String,
    /// The output, in which `${1}` or `${name}` is what a group captured and `$$` is `$`. An empty
    /// one drops the message.
    pub(super) output: String,
    /// Variables to set, each to text that is written as `output` is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) capture: BTreeMap<String, String>,
    /// The inputs whose replies it is for. Default: all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) inputs: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Names {
    /// The output when no message comes.
    pub(super) silence: String,
    /// The output when the server hangs up.
    pub(super) closed: String,
    /// The output from when a server that Surmise started dies, until the next reset. Without it, a
    /// death is taken for an accident, and the query is asked again.
    pub(super) crash: Option<String>,
    /// What stands between the outputs of several messages in one reply.
    pub(super) separator: String,
}

impl Default for Names {
    fn default() -> Self {
        Self {
            silence: "TIMEOUT".into(),
            closed: "CLOSED".into(),
            crash: None,
            separator: "+".into(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields, bound = "X: JsonSchema + Serialize")]
pub(super) struct Reset<X> {
    #[serde(flatten)]
    pub(super) renewal: RenewalOptions,
    /// The connection that the steps are sent on.
    #[serde(default)]
    pub(super) connection: ResetConnection,
    /// What is sent before each query. Rules capture from the replies.
    #[serde(default = "Vec::<ResetStep<X>>::new")]
    pub(super) steps: Vec<ResetStep<X>>,
}

impl<X> Reset<X> {
    fn none() -> Self {
        let (renewal, connection, steps) = Default::default();
        Self { renewal, connection, steps }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ResetConnection {
    /// A new one, which the query then uses.
    #[default]
    New,
    /// A new one, which is closed before the query opens its own.
    Separate,
    /// The last query's, if it is still open.
    Same,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct ResetStep<X> {
    /// What to send.
    pub(super) send: Option<String>,
    /// The name of an input to send, in place of `send`.
    pub(super) input: Option<String>,
    /// The output that the reply must give. Default: any but a hang-up. After an expected hang-up,
    /// the next step opens a new connection.
    pub(super) expect: Option<String>,
    /// Who sends it. Default: the `input`'s client.
    pub(super) client: Option<String>,
    #[serde(flatten)]
    pub(super) more: X,
}
