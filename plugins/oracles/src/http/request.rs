//! A request, compiled, and its bytes on the wire.
//!
//! They are written here, since a library would lower the case of header names and resolve `..` in paths,
//! and a tester means them as they are written.

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use surmise_sdk::{Error, Result};
use ureq_proto::http::{HeaderName, Method};

use super::body::{Body, Fields};
use super::options;
use crate::readable::percent_encoded;
use crate::server::PORT;
use crate::variables::{Piece, Template, Values, Variables};

/// What cannot stand in a request's target as it is (RFC 3986, appendix A).
const NOT_IN_TARGET: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>');
const DEFAULT_HEADERS: [(&str, &str); 3] = [
    ("User-Agent", concat!("surmise/", env!("CARGO_PKG_VERSION"))),
    ("Accept", "*/*"),
    ("Accept-Encoding", "identity"),
];

pub(super) type Headers = Vec<(String, Template)>;

#[derive(Clone)]
pub(super) struct Request {
    pub(super) method: String,
    path: Template,
    query: Fields,
    headers: Headers,
    body: Option<Body>,
}

/// What a request takes from its worker.
pub(super) struct Sender<'a> {
    pub(super) authority: &'a str,
    pub(super) prefix: &'a str,
    pub(super) port: u16,
    pub(super) values: &'a Values,
}

/// A request with its values filled in, but no cookies yet.
pub(super) struct Filled {
    pub(super) target: String,
    headers: Vec<(String, Vec<u8>)>,
    body: Vec<u8>,
}

pub(super) fn headers(table: &IndexMap<String, String>, variables: &Variables) -> Result<Headers> {
    let header = |name: &String, value: &str| {
        if HeaderName::try_from(name).is_err() {
            return Err(Error::invalid(format!("{name:?} cannot be a header's name")));
        } else if ["Content-Length", "Transfer-Encoding"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(name))
        {
            return Err(Error::invalid(format!(
                "`{name}` follows from the body, and cannot be set"
            )));
        } else if breaks_a_line(value.as_bytes()) {
            return Err(Error::invalid(format!("the header `{name}` has a line break or U+0000")));
        }
        Ok((name.clone(), Template::new(value, variables)?))
    };
    let headers = table.iter().map(|(name, value)| header(name, value).map_err(|it| it.at(name)));
    headers.collect::<Result<_>>().map_err(|error| error.at("headers"))
}

fn breaks_a_line(value: &[u8]) -> bool {
    memchr::memchr3(b'\r', b'\n', 0, value).is_some()
}

fn find<'a, T>(headers: &'a [(String, T)], name: &str) -> Option<&'a T> {
    headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

impl Request {
    pub(super) fn new(
        request: &options::Request,
        common: &Headers,
        variables: &Variables,
    ) -> Result<Self> {
        let method = request.method.clone().unwrap_or_else(|| "GET".into());
        if Method::try_from(method.as_str()).is_err() {
            return Err(Error::invalid(format!("{method:?} cannot be a method")).at("method"));
        } else if method.chars().all(|letter| letter.is_ascii_lowercase()) {
            tracing::warn!(
                "the method `{method}` is sent in small letters, which few servers know"
            );
        }
        let path = request.path.as_deref().unwrap_or("/");
        if !path.starts_with('/') && path != "*" {
            let error = Error::invalid(format!("the path `{path}` does not start with `/`"))
                .with_help("every request goes to the oracle's `url`, and a variable is one part of a path");
            return Err(error.at("path"));
        }
        let mut headers = headers(&request.headers, variables)?;
        let inherited = common.iter().filter(|(name, _)| find(&headers, name).is_none());
        headers.extend(Vec::from_iter(inherited.cloned()));
        let content_type = find(&headers, "Content-Type").map(Template::fixed_text);
        let body = Body::new(request, &content_type.unwrap_or_default(), variables)?;
        let implied = body.as_ref().and_then(Body::content_type).map(|it| ("Content-Type", it));
        for (name, value) in DEFAULT_HEADERS.into_iter().chain(implied) {
            if find(&headers, name).is_none() {
                headers.push((name.into(), Template::new(value, variables)?));
            }
        }
        Ok(Self {
            method,
            path: Template::new(path, variables).map_err(|error| error.at("path"))?,
            query: Fields::new(&request.query, variables).map_err(|error| error.at("query"))?,
            headers,
            body,
        })
    }

    pub(super) fn fill(&self, sender: &Sender<'_>) -> Result<Filled> {
        let mut headers = Vec::with_capacity(self.headers.len() + 3);
        if find(&self.headers, "Host").is_none() {
            headers.push(("Host".into(), sender.authority.into()));
        }
        for (name, value) in &self.headers {
            headers.push((name.clone(), fill_header(name, value, sender)?));
        }
        let body = self.body.as_ref().map(|body| body.fill(sender.values));
        if body.is_some() || ["POST", "PUT", "PATCH"].contains(&self.method.as_str()) {
            let length = body.as_ref().map_or(0, Vec::len);
            headers.push(("Content-Length".into(), length.to_string().into()));
        }
        Ok(Filled { target: self.target(sender), headers, body: body.unwrap_or_default() })
    }

    fn target(&self, sender: &Sender<'_>) -> String {
        let mut target = String::new();
        for piece in self.path.pieces() {
            match piece {
                Piece::Text(text) => target.extend(utf8_percent_encode(text, NOT_IN_TARGET)),
                Piece::Value(variable) => match sender.values.get(*variable) {
                    dots @ (b"." | b"..") => target += &"%2E".repeat(dots.len()),
                    value => target += &percent_encoded(value),
                },
            }
        }
        if target != "*" {
            target.insert_str(0, sender.prefix);
        }
        let query = self.query.fill(sender.values);
        if !query.is_empty() {
            target.extend([if target.contains('?') { "&" } else { "?" }, &query]);
        }
        target
    }
}

fn fill_header(name: &str, template: &Template, sender: &Sender<'_>) -> Result<Vec<u8>> {
    let mut filled = Vec::new();
    for piece in template.pieces() {
        let variable = match piece {
            Piece::Text(text) => {
                filled.extend(text.replace(PORT, &sender.port.to_string()).bytes());
                continue;
            }
            Piece::Value(variable) => *variable,
        };
        let value = sender.values.get(variable);
        let fault = match value {
            _ if breaks_a_line(value) => "a line break",
            _ if name.eq_ignore_ascii_case("Cookie") && value.contains(&b';') => "a `;`",
            _ => {
                filled.extend_from_slice(value);
                continue;
            }
        };
        let variable = sender.values.variables().name(variable);
        return Err(Error::failed(format!(
            "the value of `{variable}` holds {fault}, which cannot go into the header `{name}`"
        ))
        .with_help("narrow its capture with a `pattern`"));
    }
    Ok(filled)
}

impl Filled {
    pub(super) fn header(&self, name: &str) -> Option<&[u8]> {
        find(&self.headers, name).map(Vec::as_slice)
    }

    /// Adds the jar's cookies, but for those that the request sets itself.
    pub(super) fn add_cookies<'a>(&mut self, cookies: impl Iterator<Item = (&'a str, &'a str)>) {
        let own = self.headers.iter().position(|(name, _)| name.eq_ignore_ascii_case("Cookie"));
        let own = own.map(|index| self.headers.remove(index).1).unwrap_or_default();
        let own = String::from_utf8_lossy(&own);
        let mut pairs = Vec::from_iter(
            own.split(';').map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()),
        );
        let is_own =
            |name: &str| own.split(';').any(|it| it.split('=').next().map(str::trim) == Some(name));
        pairs.extend(
            cookies
                .filter(|(name, _)| !is_own(name))
                .map(|(name, value)| format!("{name}={value}")),
        );
        if !pairs.is_empty() {
            self.headers.push(("Cookie".into(), pairs.join("; ").into()));
        }
    }

    pub(super) fn bytes(&self, method: &str) -> Vec<u8> {
        let mut bytes = format!("{method} {} HTTP/1.1\r\n", self.target).into_bytes();
        for (name, value) in &self.headers {
            bytes.extend([name.as_bytes(), b": ", value, b"\r\n"].concat());
        }
        bytes.extend([b"\r\n", &self.body[..]].concat());
        bytes
    }
}
