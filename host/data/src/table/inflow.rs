//! The text of a stream that has arrived and has not been used up.

use std::io::{ErrorKind, Read};

use encoding_rs::{Decoder, DecoderResult, UTF_8};
use surmise_sdk::{Error, Result};

use super::split::Text;
use crate::source::not_text;

const READ_BYTES: usize = 64 << 10;

pub(super) struct Inflow<R> {
    source: R,
    bytes: Vec<u8>,
    /// UTF-8, unless a byte order mark says otherwise.
    encoding: Decoder,
    text: String,
    has_ended: bool,
    /// Why nothing follows `text`. It is due once that has been used.
    fault: Option<Error>,
}

impl<R: Read> Inflow<R> {
    pub(super) fn new(source: R) -> Self {
        let (bytes, encoding) = (vec![0; READ_BYTES], UTF_8.new_decoder());
        Self { source, bytes, encoding, text: String::new(), has_ended: false, fault: None }
    }

    /// It is never whole before the end, so a last row with no line end waits for that.
    pub(super) fn text(&self) -> Text<'_> {
        Text { arrived: &self.text, is_whole: self.has_ended }
    }

    pub(super) fn discard(&mut self, bytes: usize) {
        self.text.drain(..bytes);
    }

    /// Blocks until there is a new line end, the text is longer than `most`, or the stream ends.
    pub(super) fn wait(&mut self, most: usize) -> Result<()> {
        loop {
            if let Some(fault) = &self.fault {
                return Err(fault.clone());
            }
            let length = match self.source.read(&mut self.bytes) {
                Ok(length) => length,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                Err(cause) => {
                    return Err(Error::invalid(format!("cannot read the input: {cause}")));
                }
            };
            let before = self.text.len();
            self.text.reserve(
                self.encoding.max_utf8_buffer_length_without_replacement(length).unwrap_or(0),
            );
            match self.encoding.decode_to_string_without_replacement(
                &self.bytes[..length],
                &mut self.text,
                length == 0,
            ) {
                (DecoderResult::InputEmpty, _) => self.has_ended = length == 0,
                _ => self.fault = Some(not_text()),
            }
            if self.has_ended
                || self.text.len() > most
                || self.text[before..].contains(['\n', '\r'])
            {
                return Ok(());
            }
        }
    }
}
