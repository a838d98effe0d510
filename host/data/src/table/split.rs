//! Cuts text into rows and cells.
//!
//! Quoting is RFC 4180's. The `csv` crate is not used because it never refuses input: there, a stray
//! quote swallows every row up to the next one.

use std::ops::Range;

use surmise_sdk::{Error, Result};

/// Stands for any run of spaces and tabs.
pub(super) const SPACES: u8 = b' ';

/// One row of a table.
pub(super) struct Line<'a> {
    text: &'a str,
    spans: &'a [Range<usize>],
    /// The line of the file that it starts on.
    pub number: u64,
}

impl<'a> Line<'a> {
    pub(super) fn len(&self) -> usize {
        self.spans.len()
    }

    /// Not trimmed, and empty past the row's end.
    #[inline]
    pub(super) fn cell(&self, column: usize) -> &'a str {
        self.spans.get(column).map_or("", |span| &self.text[span.clone()])
    }

    pub(super) fn trimmed(&self) -> impl Iterator<Item = &'a str> {
        (0..self.len()).map(|column| self.cell(column).trim())
    }

    pub(super) fn is_blank(&self) -> bool {
        self.trimmed().all(str::is_empty)
    }
}

/// Text that may be only the start of a table.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub arrived: &'a str,
    pub is_whole: bool,
}

/// Where the next row starts.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub byte: usize,
    lines_before: u64,
    /// A row is returned at its `\r`, so a `\n` may still follow.
    after_return: bool,
}

impl Position {
    pub(super) fn line(&self) -> u64 {
        self.lines_before + 1
    }
}

#[derive(Clone)]
pub(super) struct Splitter {
    separator: u8,
    /// How many cells a row has, once that is known.
    pub width: usize,
    pub position: Position,
    spans: Vec<Range<usize>>,
    /// The cells of a row that has quotes.
    unquoted: String,
}

/// What a quote at the start of a cell turns out to be.
enum Quote {
    /// It ends here.
    Closed(usize),
    Stray,
    Undecided,
}

impl Splitter {
    pub(super) fn new(separator: u8) -> Self {
        let (position, spans, unquoted) = Default::default();
        Self { separator, width: usize::MAX, position, spans, unquoted }
    }

    /// The next row, if all of it has arrived. An error is about the line of `position`.
    #[inline]
    pub(super) fn next<'a>(&'a mut self, text: Text<'a>) -> Result<Option<Line<'a>>> {
        let bytes = text.arrived.as_bytes();
        if self.position.after_return {
            // Python's `csv` module writes `\r\r\n` on Windows.
            self.position.byte += match bytes[self.position.byte..] {
                [b'\n', ..] => 1,
                [b'\r', b'\n', ..] => 2,
                [] | [b'\r'] if !text.is_whole => return Ok(None),
                _ => 0,
            };
            self.position.after_return = false;
        }
        let (first, separator) = (self.position.byte, self.separator);
        if first == bytes.len() {
            return Ok(None);
        } else if separator == SPACES {
            return self.next_with_care(text);
        }
        self.spans.clear();
        let (mut start, mut end) = (first, bytes.len());
        for (at, &byte) in (first..).zip(&bytes[first..]) {
            if byte == separator {
                self.spans.push(start..at);
                start = at + 1;
            } else if byte <= b'"' {
                if byte == b'\n' || byte == b'\r' {
                    end = at;
                    break;
                } else if byte == b'"' && at == start {
                    return self.next_with_care(text);
                }
            }
        }
        self.spans.push(start..end);
        let number = self.finish(text, end, 1);
        Ok(number.map(|number| Line { text: text.arrived, spans: &self.spans, number }))
    }

    /// The same, with the place in `file` on an error.
    #[inline]
    pub(super) fn next_in<'a>(
        &'a mut self,
        text: Text<'a>,
        file: &str,
    ) -> Result<Option<Line<'a>>> {
        let line = self.position.line();
        self.next(text).map_err(|error| error.in_file(format!("{file}:{line}")))
    }

    /// Moves past a row that ends at `end`, if it does, and returns its first line.
    #[inline]
    fn finish(&mut self, text: Text, end: usize, lines: u64) -> Option<u64> {
        let ending = text.arrived.as_bytes().get(end);
        if ending.is_none() && !text.is_whole {
            return None;
        }
        let number = self.position.line();
        self.position = Position {
            byte: end + usize::from(ending.is_some()),
            lines_before: self.position.lines_before + lines,
            after_return: ending == Some(&b'\r'),
        };
        Some(number)
    }

    fn separates(&self, byte: u8) -> bool {
        byte == self.separator || (self.separator == SPACES && byte == b'\t')
    }

    /// Where the unquoted text from `start` ends.
    fn cell_end(&self, bytes: &[u8], start: usize) -> usize {
        let is_end = |&byte: &u8| self.separates(byte) || byte == b'\n' || byte == b'\r';
        bytes[start..].iter().position(is_end).map_or(bytes.len(), |length| start + length)
    }

    /// For a row with quotes, or with runs of spaces.
    fn next_with_care<'a>(&'a mut self, text: Text<'a>) -> Result<Option<Line<'a>>> {
        let (arrived, bytes) = (text.arrived, text.arrived.as_bytes());
        let (mut at, mut lines) = (self.position.byte, 1);
        self.spans.clear();
        self.unquoted.clear();
        loop {
            if self.separator == SPACES {
                at += bytes[at..].iter().take_while(|&&byte| self.separates(byte)).count();
            }
            let start = self.unquoted.len();
            match (bytes.get(at) == Some(&b'"')).then(|| self.quote(text, at)) {
                Some(Quote::Closed(close)) => {
                    let inside = &arrived[at + 1..close];
                    lines += inside.bytes().filter(|&byte| byte == b'\n').count() as u64;
                    // Quotes inside come in pairs, of which one is kept.
                    self.unquoted.extend(inside.split_inclusive('"').step_by(2));
                    at = close + 1;
                }
                Some(Quote::Undecided) => return Ok(None),
                Some(Quote::Stray) if self.separator != b'\t' => {
                    return Err(Error::invalid("a quote opens in this row, and is not closed")
                        .with_help("close it; a quote that is part of a cell is written twice, as in \"5\"\" pipe\""));
                }
                Some(Quote::Stray) | None => {}
            }
            let end = self.cell_end(bytes, at);
            self.unquoted.push_str(&arrived[at..end]);
            self.spans.push(start..self.unquoted.len());
            if !bytes.get(end).is_some_and(|&byte| self.separates(byte)) {
                let number = self.finish(text, end, lines);
                return Ok(number.map(|number| Line {
                    text: &self.unquoted,
                    spans: &self.spans,
                    number,
                }));
            }
            at = end + 1;
        }
    }

    /// Tab-separated text has no quoting, but R and Excel quote its cells all the same. There a quote
    /// counts if it wraps a whole cell, and nothing waits for one to close.
    fn quote(&self, text: Text, open: usize) -> Quote {
        let (arrived, bytes) = (text.arrived, text.arrived.as_bytes());
        let is_tabbed = self.separator == b'\t';
        let (mut from, mut line_start) = (open + 1, None);
        while let Some(length) = memchr::memchr3(b'"', b'\n', b'\r', &bytes[from..]) {
            let at = from + length;
            from = at + 1;
            if bytes[at..].starts_with(b"\"\"") {
                from += 1;
            } else if line_start.is_some_and(|start| self.looks_like_row(&arrived[start..at])) {
                return Quote::Stray;
            } else if bytes[at] == b'"' {
                let ends_cell = arrived[from..self.cell_end(bytes, from)].trim().is_empty();
                let is_closed = ends_cell || (line_start.is_none() && !is_tabbed);
                return if is_closed { Quote::Closed(at) } else { Quote::Stray };
            } else if is_tabbed && !text.is_whole {
                return Quote::Stray;
            } else {
                line_start = Some(from);
            }
        }
        if text.is_whole { Quote::Stray } else { Quote::Undecided }
    }

    fn looks_like_row(&self, line: &str) -> bool {
        let cells = || line.split(char::from(self.separator));
        let width = if self.separator == b'\t' { self.width.min(2) } else { self.width };
        cells().count() >= width
            && cells().any(|cell| crate::cells::loose_number(cell.trim()).is_some())
    }
}
