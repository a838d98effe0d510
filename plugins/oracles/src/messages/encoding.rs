//! Between the pipeline's strings and the wire's bytes.

use std::borrow::Cow;

use surmise_sdk::{Error, Result};

use super::options::Encoding;
use crate::readable;

impl Encoding {
    /// The bytes that a string of the pipeline stands for.
    pub(super) fn bytes(self, written: &str) -> Result<Vec<u8>> {
        match self {
            Self::Text => Ok(written.into()),
            Self::Hex => {
                hex::decode(written.split_whitespace().collect::<String>()).map_err(|_| {
                    Error::invalid(format!("`{written}` is not hex"))
                        .with_help("write two digits a byte, as in `c0 00`")
                })
            }
        }
    }

    /// The bytes of a request whose values have been filled in, if it is still well written.
    pub(super) fn filled(self, mut written: Vec<u8>) -> Option<Vec<u8>> {
        match self {
            Self::Text => Some(written),
            Self::Hex => {
                written.retain(|byte| !byte.is_ascii_whitespace());
                hex::decode(written).ok()
            }
        }
    }

    /// A message as patterns see it.
    pub(super) fn view(self, message: &[u8]) -> Cow<'_, [u8]> {
        match self {
            Self::Text => message.into(),
            Self::Hex => hex::encode(message).into_bytes().into(),
        }
    }

    /// Bytes as people see them.
    pub(super) fn show(self, bytes: &[u8]) -> String {
        readable::text(&self.view(bytes))
    }

    /// The start of some bytes, for an error message.
    pub(super) fn excerpt(self, bytes: &[u8]) -> String {
        readable::excerpt(bytes, |bytes| self.show(bytes))
    }
}
