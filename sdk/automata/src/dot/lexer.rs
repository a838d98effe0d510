//! The tokens of the DOT language (<https://graphviz.org/doc/info/lang.html>).

use std::borrow::Cow;

use super::{Fault, excerpt};

/// How a name or value was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quoting {
    Bare,
    Quoted,
    Html,
}

/// A name or value, without its delimiters and with its escapes intact.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Id<'a> {
    pub text: Cow<'a, str>,
    pub quoting: Quoting,
    pub offset: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Id(Id<'a>),
    Arrow,
    Punctuation(u8),
    End,
}

impl Token<'_> {
    pub(super) fn is_keyword(&self, keyword: &str) -> bool {
        matches!(self, Self::Id(id) if id.quoting == Quoting::Bare && id.text.eq_ignore_ascii_case(keyword))
    }

    pub(super) fn describe(&self) -> String {
        match self {
            Self::Id(id) => excerpt(&id.text),
            Self::Arrow => "`->`".into(),
            Self::Punctuation(mark) => format!("`{}`", char::from(*mark)),
            Self::End => "the end of the file".into(),
        }
    }
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The next token and its offset.
    pub(super) fn next(&mut self) -> Result<(Token<'a>, usize), Fault> {
        self.skip_blanks()?;
        let offset = self.at;
        let id = |text, quoting| Token::Id(Id { text, quoting, offset });
        let token = match *self.rest().as_bytes() {
            [] => Token::End,
            [b'-', b'>', ..] => {
                self.at += 2;
                Token::Arrow
            }
            [b'-', b'-', ..] => {
                return Err(Fault::new(offset, "`--` has no direction: write `->`"));
            }
            [b'"', ..] => id(self.joined_strings()?, Quoting::Quoted),
            [b'<', ..] => id(self.html()?.into(), Quoting::Html),
            [first, ..] if first == b'-' || is_name(first) => {
                let length = 1 + self.rest().bytes().skip(1).take_while(|&b| is_name(b)).count();
                self.at += length;
                id(self.text[offset..self.at].into(), Quoting::Bare)
            }
            [mark, ..] if b"{}[]=;,:".contains(&mark) => {
                self.at += 1;
                Token::Punctuation(mark)
            }
            [other, ..] => {
                let message = format!("unexpected {:?} outside quotes", char::from(other));
                return Err(Fault::new(offset, message));
            }
        };
        Ok((token, offset))
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_blanks(&mut self) -> Result<(), Fault> {
        loop {
            let rest = self.rest().trim_start();
            self.at = self.text.len() - rest.len();
            self.at += match rest.as_bytes() {
                [b'#', ..] | [b'/', b'/', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(length) => length + 4,
                    None => return Err(Fault::new(self.at, "this comment is never closed")),
                },
                _ => return Ok(()),
            };
        }
    }

    /// Quoted strings joined by `+`.
    fn joined_strings(&mut self) -> Result<Cow<'a, str>, Fault> {
        let mut text = self.string()?;
        loop {
            self.skip_blanks()?;
            if !self.rest().starts_with('+') {
                return Ok(text);
            }
            self.at += 1;
            self.skip_blanks()?;
            if !self.rest().starts_with('"') {
                return Err(Fault::new(self.at, "expected a quoted string after `+`"));
            }
            text.to_mut().push_str(&self.string()?);
        }
    }

    /// One quoted string. A backslash at the end of a line joins it to the next.
    fn string(&mut self) -> Result<Cow<'a, str>, Fault> {
        let rest = self.rest();
        let mut joined = Cow::from("");
        let (mut start, mut end) = (1, 1);
        while let Some(tail) = rest.as_bytes().get(end..).filter(|tail| !tail.is_empty()) {
            match tail {
                [b'"', ..] => {
                    self.at += end + 1;
                    return Ok(joined + &rest[start..end]);
                }
                [b'\\', b'\n', ..] | [b'\\', b'\r', b'\n', ..] => {
                    joined += &rest[start..end];
                    end += if tail[1] == b'\r' { 3 } else { 2 };
                    start = end;
                }
                [b'\\', ..] => end += 2,
                _ => end += 1,
            }
        }
        Err(Fault::new(self.at, "this quote is never closed"))
    }

    fn html(&mut self) -> Result<&'a str, Fault> {
        let rest = self.rest();
        let mut depth = 0_usize;
        for (end, byte) in rest.bytes().enumerate() {
            depth = depth + usize::from(byte == b'<') - usize::from(byte == b'>');
            if depth == 0 {
                self.at += end + 1;
                return Ok(&rest[1..end]);
            }
        }
        Err(Fault::new(self.at, "this `<` is never closed"))
    }
}

fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | 0x80..)
}
