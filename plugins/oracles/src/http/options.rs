//! The `http` oracle's options, as the pipeline gives them.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::identity::incidental;
use crate::server::{RenewalOptions, Service};
use crate::transport::TlsOptions;

/// A web service, described without code. Each input is a request, and its output is the reply's status
/// unless a rule says otherwise. Cookies are kept, and redirects are not followed.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(crate) struct Options {
    /// What each path is added to, such as `https://localhost:8443/api`. Default with `server`:
    /// `http://127.0.0.1:{port}`, or `https` with `tls`.
    #[schemars(transform = incidental)]
    pub(super) url: Option<String>,
    /// The same for independent copies of the server, one for each worker.
    #[serde(default)]
    #[schemars(transform = incidental)]
    pub(super) urls: Vec<String>,
    #[serde(flatten)]
    pub(super) service: Service,
    /// For `https`: whom to trust, and the client's own certificate.
    pub(super) tls: Option<TlsOptions>,
    /// Headers for every request that does not set them itself.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, String>")]
    pub(super) headers: IndexMap<String, String>,
    /// The name of each input, and its request.
    #[schemars(with = "BTreeMap<String, Request>")]
    pub(super) inputs: IndexMap<String, Request>,
    /// Rules that turn a reply into an output. The first whose conditions all hold is used.
    #[serde(default)]
    pub(super) rules: Vec<Rule>,
    /// The outputs for what is not a reply.
    #[serde(default)]
    pub(super) names: Names,
    /// How to bring the server back to its initial state. Default: empty cookie jars.
    #[serde(default)]
    pub(super) reset: Reset,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(super) struct Request {
    /// Any method. Default: `GET`.
    pub(super) method: Option<String>,
    /// The path, with or without a query. Default: `/`.
    pub(super) path: Option<String>,
    /// Fields to add to the query.
    #[schemars(with = "BTreeMap<String, Field>")]
    pub(super) query: IndexMap<String, Field>,
    /// Who sends it. Each client has its own cookie jar.
    pub(super) client: Option<String>,
    /// Headers, whose values may use `{port}`.
    #[schemars(with = "BTreeMap<String, String>")]
    pub(super) headers: IndexMap<String, String>,
    /// A JSON body. A string that is only a variable is sent as a number if its first value is one.
    pub(super) json: Option<Value>,
    /// A form's fields, as a body.
    #[schemars(with = "Option<BTreeMap<String, Field>>")]
    pub(super) form: Option<IndexMap<String, Field>>,
    /// Any other body. Values in it are encoded if its `Content-Type` is JSON, XML, HTML or a form.
    pub(super) body: Option<String>,
    /// Variables to set from the reply, each with where to find it. With no key but `pattern`, that is the body.
    pub(super) capture: BTreeMap<String, Capture>,
}

/// A list sends the field once for each entry.
#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum Field {
    Text(String),
    Number(serde_json::Number),
    Truth(bool),
    List(Vec<String>),
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct Capture {
    #[serde(flatten)]
    pub(super) place: Place,
    /// A cookie that the reply sets, or else that the client has.
    pub(super) cookie: Option<String>,
    /// A regular expression, whose first group is the value. Default: all of it.
    pub(super) pattern: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(super) struct Place {
    /// A header of the reply.
    pub(super) header: Option<String>,
    /// A JSONPath into the body, such as `$.items[0].id`.
    pub(super) json: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct Rule {
    /// The status that the reply must have, such as `404` or `"4xx"`, or a list of them.
    pub(super) status: Option<Statuses>,
    #[serde(flatten)]
    pub(super) place: Place,
    /// A regular expression to look for in the `header`, in the `json` value, or else in the body. Default: `(.*)`.
    pub(super) pattern: Option<String>,
    /// The output, in which `${1}` or `${name}` is what a group captured, `${status}` is the status and `$$` is `$`.
    #[serde(default = "status_alone")]
    #[schemars(length(min = 1))]
    pub(super) output: String,
    /// Variables to set, each to text that is written as `output` is.
    #[serde(default)]
    pub(super) capture: BTreeMap<String, String>,
    /// The inputs whose replies it is for. Default: all.
    #[serde(default)]
    pub(super) inputs: Vec<String>,
}

fn status_alone() -> String {
    "${status}".into()
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum Statuses {
    One(Status),
    Several(#[schemars(length(min = 1))] Vec<Status>),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum Status {
    Code(#[schemars(range(min = 100, max = 999))] u16),
    Class(String),
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Names {
    /// The output when the server hangs up without a reply.
    pub(super) closed: String,
    /// The output from when a server that Surmise started dies, until the next reset. Without it, a
    /// death is taken for an accident, and the query is asked again.
    pub(super) crash: Option<String>,
}

impl Default for Names {
    fn default() -> Self {
        Self { closed: "CLOSED".into(), crash: None }
    }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(super) struct Reset {
    #[serde(flatten)]
    pub(super) renewal: RenewalOptions,
    /// Requests to send before each query. The cookies that they get are kept.
    pub(super) steps: Vec<ResetStep>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct ResetStep {
    /// The name of an input to send, in place of a request of its own.
    pub(super) input: Option<String>,
    /// The output that the reply must give. Default: any, with a warning if its status is always 400 or more.
    pub(super) expect: Option<Status>,
    #[serde(flatten)]
    pub(super) request: Request,
}
