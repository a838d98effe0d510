//! Where in a reply a rule or a capture looks.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;
use serde_json_path::{JsonPath, NormalizedPath, PathElement};
use surmise_sdk::{Error, Result};
use ureq_proto::http::HeaderName;
use ureq_proto::http::header::{CONTENT_ENCODING, CONTENT_TYPE};

use super::jar::Jar;
use super::options::Place;
use super::response::Response;

/// The library reads a JSONPath by recursion, and takes twice as long for each filter within a filter.
const MAX_PATH_DEPTH: usize = 10;

#[derive(Clone)]
pub(super) enum Source {
    /// A rule on the status alone.
    Nothing,
    Body,
    Header(HeaderName),
    Cookie(String),
    Json(JsonPath),
}

/// A reply, and the jar that has taken in its cookies.
pub(super) struct Evidence<'a> {
    pub(super) response: &'a Response,
    jar: &'a Jar,
    json: OnceCell<Option<Value>>,
}

impl Source {
    pub(super) fn new(place: &Place, cookie: &Option<String>) -> Result<Self> {
        match (&place.header, &place.json, cookie) {
            (None, None, None) => Ok(Self::Body),
            (Some(name), None, None) => {
                HeaderName::try_from(name).map(Self::Header).map_err(|_| {
                    Error::invalid(format!("{name:?} cannot be a header's name")).at("header")
                })
            }
            (None, Some(path), None) if depth(path) > MAX_PATH_DEPTH => Err(Error::invalid(
                format!("the JSONPath has more than {MAX_PATH_DEPTH} brackets inside one another"),
            )
            .at("json")),
            (None, Some(path), None) => JsonPath::parse(path).map(Self::Json).map_err(|cause| {
                Error::invalid(format!("`{path}` is not a JSONPath: {cause}"))
                    .with_help("write it as in `$.items[0].id` or `$['access-token']`")
                    .at("json")
            }),
            (None, None, Some(name)) => Ok(Self::Cookie(name.clone())),
            _ => Err(Error::invalid("it can look in only one of `header`, `json` and `cookie`")),
        }
    }
}

/// How deep a JSONPath's brackets go, outside its strings.
fn depth(path: &str) -> usize {
    let (mut open, mut deepest, mut quote, mut bytes) = (0usize, 0, None, path.bytes());
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => _ = bytes.next(),
            (Some(own), _) if byte == own => quote = None,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'[' | b'(') => open += 1,
            (None, b']' | b')') => open = open.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(open);
    }
    deepest
}

impl<'a> Evidence<'a> {
    pub(super) fn new(response: &'a Response, jar: &'a Jar) -> Self {
        Self { response, jar, json: OnceCell::new() }
    }

    /// Each text that stands there. A JSON `null` is none, and a string has no quotes.
    pub(super) fn texts(&self, source: &Source) -> Result<Vec<Cow<'_, [u8]>>> {
        Ok(match source {
            Source::Nothing => vec![Cow::default()],
            Source::Body => vec![self.body()?.into()],
            Source::Header(name) => {
                self.response.headers.get_all(name).iter().map(|it| it.as_bytes().into()).collect()
            }
            Source::Cookie(name) => {
                Vec::from_iter(self.jar.value(name).map(|it| it.as_bytes().into()))
            }
            Source::Json(path) => {
                let body = self.body()?;
                let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
                let json = self.json.get_or_init(|| serde_json::from_slice(body).ok());
                let nodes = json.iter().flat_map(|json| path.query_located(json));
                let texts = nodes.filter_map(|node| match node.node() {
                    Value::Null => None,
                    Value::String(text) => Some(text.as_bytes().into()),
                    // Reading it has rounded a long id, and made `1.1` of `1.10`.
                    Value::Number(number) if number.is_f64() => {
                        as_written(body, node.location()).map(|it| it.as_bytes().into())
                    }
                    other => Some(other.to_string().into_bytes().into()),
                });
                texts.collect()
            }
        })
    }

    /// Whether values there have their characters escaped as in a page.
    pub(super) fn is_markup(&self, source: &Source) -> bool {
        let media = self.response.headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let media = media.unwrap_or_default().to_lowercase();
        matches!(source, Source::Body) && (media.contains("html") || media.contains("xml"))
    }

    fn body(&self) -> Result<&[u8]> {
        let Response { headers, body, .. } = self.response;
        match headers.get(CONTENT_ENCODING) {
            Some(coding)
                if !body.is_empty() && !coding.as_bytes().eq_ignore_ascii_case(b"identity") =>
            {
                Err(Error::failed(format!(
                    "the body is compressed as {coding:?}, so no rule or capture can read it"
                ))
                .with_help(
                    "leave out the `Accept-Encoding` header, or turn compression off in the server",
                ))
            }
            _ => Ok(body),
        }
    }
}

fn as_written<'a>(json: &'a [u8], path: &NormalizedPath<'_>) -> Option<&'a str> {
    let inner = |outer: &'a RawValue, step: &PathElement<'_>| match *step {
        PathElement::Name(name) => {
            serde_json::from_str::<BTreeMap<String, _>>(outer.get()).ok()?.remove(name)
        }
        PathElement::Index(index) => {
            serde_json::from_str::<Vec<_>>(outer.get()).ok()?.get(index).copied()
        }
    };
    path.iter().try_fold(serde_json::from_slice(json).ok()?, inner).map(RawValue::get)
}
