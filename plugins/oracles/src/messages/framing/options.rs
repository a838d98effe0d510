//! The keys of `reply` that say where a message ends.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::{Error, Result};

use super::Framing;
use crate::messages::options::Encoding;
use crate::pattern::Pattern;
use crate::settings::{only_with, required};

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(in crate::messages) struct Cutting {
    /// Where a message ends.
    #[serde(default)]
    framing: Kind,
    /// For `line` and `lines`: what ends a line. Default: a line feed, with or without a carriage return.
    delimiter: Option<String>,
    /// For `lines`: a pattern for a message's last line.
    last_line: Option<String>,
    /// For `length`: where a message says how long it is.
    length: Option<Length>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    /// A message is one line.
    #[default]
    Line,
    /// A message is all lines up to one that matches `last_line`.
    Lines,
    /// A message has a header that gives its `length`.
    Length,
    /// A message is one value of the Redis protocol, RESP2 or RESP3.
    Resp,
    /// A message is all that arrives before a silence.
    Raw,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::messages) struct Length {
    /// How many bytes come before the length.
    #[serde(default)]
    pub(super) offset: u16,
    /// How the length is written.
    pub(super) format: LengthFormat,
    /// Added to the length to give the number of bytes that follow it: -4 if four bytes of length
    /// count themselves.
    #[serde(default)]
    pub(super) adjust: i32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(in crate::messages) enum LengthFormat {
    /// One byte.
    U8,
    /// Two bytes, the most significant first.
    U16Be,
    /// Two bytes, the least significant first.
    U16Le,
    /// Three bytes, the most significant first.
    U24Be,
    /// Three bytes, the least significant first.
    U24Le,
    /// Four bytes, the most significant first.
    U32Be,
    /// Four bytes, the least significant first.
    U32Le,
    /// Eight bytes, the most significant first.
    U64Be,
    /// Eight bytes, the least significant first.
    U64Le,
    /// Seven bits a byte, the least significant first, as in MQTT and Protocol Buffers.
    Varint,
}

pub(in crate::messages) fn framing(reply: &Cutting, encoding: Encoding) -> Result<Framing> {
    use Kind::{Length, Line, Lines, Raw, Resp};

    only_with(&reply.last_line, "last_line", reply.framing == Lines, r#"framing = "lines""#)?;
    only_with(&reply.length, "length", reply.framing == Length, r#"framing = "length""#)?;
    only_with(
        &reply.delimiter,
        "delimiter",
        matches!(reply.framing, Line | Lines),
        r#"framing = "line" or "lines""#,
    )?;
    let delimiter = reply.delimiter.as_deref().map(|written| encoding.bytes(written)).transpose();
    let delimiter = delimiter.map_err(|error| error.at("delimiter"))?;
    if delimiter.as_ref().is_some_and(Vec::is_empty) {
        return Err(Error::invalid("the delimiter is empty").at("delimiter"));
    }
    Ok(match reply.framing {
        Line => Framing::Lines { delimiter, last_line: None },
        Lines => {
            let pattern = Pattern::new(required(&reply.last_line, "last_line", "framing")?);
            Framing::Lines {
                delimiter,
                last_line: Some((pattern.map_err(|error| error.at("last_line"))?, encoding)),
            }
        }
        Length => Framing::Length(*required(&reply.length, "length", "framing")?),
        Resp => Framing::Resp,
        Raw => Framing::Raw,
    })
}
