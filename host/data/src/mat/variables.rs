//! The variables of a MAT file, as MathWorks' "MAT-File Format" lays out Level 5.
//!
//! The `matfile` crate is not used: it stops in silence at a cut, skips cell arrays, and refuses
//! files with `int32` arrays or objects.

use std::io::Read;

use flate2::read::ZlibDecoder;

use crate::source::{MAX_BYTES, too_large_unpacked};

const HEADER_BYTES: usize = 128;
/// The most numbers in one array, since a byte in the file may become eight.
const MAX_NUMBERS: usize = 500_000_000;

// The types of elements.
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const UTF8: u32 = 16;

// The classes of arrays.
const CELL: u32 = 1;
const STRUCT: u32 = 2;
const CHAR: u32 = 4;
const SPARSE: u32 = 5;
const NUMERIC: std::ops::RangeInclusive<u32> = 6..=15;
/// Such as `string`, `datetime` and `table`. Their contents are not documented.
const OPAQUE: u32 = 17;
const COMPLEX_FLAG: u32 = 0x800;

pub(super) struct Variable {
    pub name: String,
    pub shape: Vec<usize>,
    pub content: Content,
}

pub(super) enum Content {
    /// As many as the shape says. The first index varies fastest.
    Numbers(Vec<f64>),
    /// The rows of a character array, or the cells of a cell array of texts and numbers.
    Texts(Vec<String>),
    /// What it is, for a message.
    Other(String),
}

pub(super) enum Fault {
    NotLevel5,
    Cut,
    Damaged,
    TooLarge(String),
}

/// In a file that has no arrays of numbers outside structs, their fields count as variables.
pub(super) fn parse(file: &[u8]) -> Result<Vec<Variable>, Fault> {
    let is_big_endian = match file.get(HEADER_BYTES - 4..HEADER_BYTES) {
        Some(b"\0\x01IM") => false,
        Some(b"\x01\0MI") => true,
        _ => return Err(Fault::NotLevel5),
    };
    let mut elements = Elements { rest: &file[HEADER_BYTES..], is_big_endian };
    let (mut variables, mut fields, mut room) = (Vec::new(), Vec::new(), MAX_BYTES);
    while !elements.rest.iter().all(|&byte| byte == 0) {
        let mut element = elements.next().map_err(|_| Fault::Cut)?;
        let mut unpacked = Vec::new();
        if element.kind == COMPRESSED {
            let read = ZlibDecoder::new(element.bytes).take(room + 1).read_to_end(&mut unpacked);
            let length = read.map_err(|_| Fault::Damaged)? as u64;
            room = room.checked_sub(length).ok_or_else(|| Fault::TooLarge(too_large_unpacked()))?;
            element = Elements { rest: &unpacked, is_big_endian }.next()?;
        }
        let array = Array::new(element)?;
        if array.class() == STRUCT && array.size() == Some(1) {
            fields.extend(array.fields()?);
        } else if !array.name.is_empty() {
            variables.push(array.variable()?);
        }
    }
    let has_readings = |variable: &Variable| matches!(&variable.content, Content::Numbers(numbers) if numbers.len() > 1);
    if !variables.iter().any(|variable| variable.name == "data" || has_readings(variable)) {
        variables.append(&mut fields);
    }
    Ok(variables)
}

#[derive(Clone, Copy)]
struct Element<'a> {
    kind: u32,
    bytes: &'a [u8],
    is_big_endian: bool,
}

struct Elements<'a> {
    rest: &'a [u8],
    is_big_endian: bool,
}

impl<'a> Elements<'a> {
    fn word(&mut self) -> Result<u32, Fault> {
        let (&word, rest) = self.rest.split_first_chunk().ok_or(Fault::Damaged)?;
        self.rest = rest;
        Ok(if self.is_big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) })
    }

    fn next(&mut self) -> Result<Element<'a>, Fault> {
        let tag = self.word()?;
        // Up to four bytes share one word of 64 bits with their tag.
        let (kind, length, padded) = match tag >> 16 {
            0 => {
                let length = self.word()? as usize;
                (tag, length, if tag == COMPRESSED { length } else { length.next_multiple_of(8) })
            }
            length @ 1..=4 => (tag & 0xffff, length as usize, 4),
            _ => return Err(Fault::Damaged),
        };
        let bytes = self.rest.get(..length).ok_or(Fault::Damaged)?;
        self.rest = self.rest.get(padded..).unwrap_or_default();
        Ok(Element { kind, bytes, is_big_endian: self.is_big_endian })
    }
}

impl Element<'_> {
    /// MATLAB stores an array in the narrowest type that holds it, whatever its class.
    fn numbers(self) -> Result<Vec<f64>, Fault> {
        macro_rules! read {
            ($number:ty) => {{
                let read = if self.is_big_endian {
                    <$number>::from_be_bytes
                } else {
                    <$number>::from_le_bytes
                };
                match self.bytes.as_chunks() {
                    (chunks, _) if chunks.len() > MAX_NUMBERS => {
                        Err(Fault::TooLarge("an array has over 500 million numbers".into()))
                    }
                    (chunks, []) => Ok(chunks.iter().map(|&chunk| read(chunk) as f64).collect()),
                    _ => Err(Fault::Damaged),
                }
            }};
        }
        match self.kind {
            1 => read!(i8),
            2 => read!(u8),
            3 => read!(i16),
            4 | 17 => read!(u16),
            5 => read!(i32),
            6 | 18 => read!(u32),
            7 => read!(f32),
            9 => read!(f64),
            12 => read!(i64),
            13 => read!(u64),
            _ => Err(Fault::Damaged),
        }
    }

    fn name(self) -> String {
        String::from_utf8_lossy(self.bytes).into()
    }

    fn utf16(self) -> Result<Vec<u16>, Fault> {
        if self.kind == UTF8 {
            return Ok(self.name().encode_utf16().collect());
        }
        Ok(self.numbers()?.into_iter().map(|unit| unit as u16).collect())
    }
}

/// An array whose contents are still to be read.
struct Array<'a> {
    flags: u32,
    shape: Vec<usize>,
    name: String,
    parts: Elements<'a>,
}

impl<'a> Array<'a> {
    fn new(Element { kind, bytes, is_big_endian }: Element<'a>) -> Result<Self, Fault> {
        let parts = Elements { rest: bytes, is_big_endian };
        let mut array =
            Self { flags: *NUMERIC.start(), shape: vec![0, 0], name: String::new(), parts };
        if kind != MATRIX {
            return Err(Fault::Damaged);
        } else if bytes.is_empty() {
            return Ok(array);
        }
        array.flags = Elements { rest: array.parts.next()?.bytes, is_big_endian }.word()?;
        if array.class() != OPAQUE {
            array.shape =
                array.parts.next()?.numbers()?.into_iter().map(|size| size as usize).collect();
        }
        array.name = array.parts.next()?.name();
        if array.shape.len() < 2 { Err(Fault::Damaged) } else { Ok(array) }
    }

    fn class(&self) -> u32 {
        self.flags & 0xff
    }

    fn size(&self) -> Option<usize> {
        self.shape.iter().try_fold(1usize, |size, &length| size.checked_mul(length))
    }

    fn variable(mut self) -> Result<Variable, Fault> {
        let content = if self.class() == CELL { self.cells()? } else { self.flat_content()? };
        Ok(Variable { name: self.name, shape: self.shape, content })
    }

    /// Never looks inside another array, so that nesting costs no stack.
    fn flat_content(&mut self) -> Result<Content, Fault> {
        let size = self.size().ok_or(Fault::Damaged)?;
        Ok(match self.class() {
            class if NUMERIC.contains(&class) && self.flags & COMPLEX_FLAG != 0 => {
                Content::Other("an array of complex numbers".into())
            }
            class if NUMERIC.contains(&class) && size == 0 => Content::Numbers(Vec::new()),
            class if NUMERIC.contains(&class) => match self.parts.next()?.numbers()? {
                numbers if numbers.len() == size => Content::Numbers(numbers),
                _ => return Err(Fault::Damaged),
            },
            CHAR if size == 0 => Content::Texts(Vec::new()),
            CHAR => {
                let (units, rows) = (self.parts.next()?.utf16()?, self.shape[0]);
                let row = |row: usize| {
                    String::from_utf16_lossy(&Vec::from_iter(
                        units[row..].iter().step_by(rows).copied(),
                    ))
                };
                Content::Texts((0..rows.min(units.len())).map(row).collect())
            }
            SPARSE => Content::Other("a sparse array".into()),
            CELL => Content::Other("a cell array".into()),
            STRUCT => Content::Other("a struct".into()),
            OPAQUE => {
                self.parts.next()?;
                Content::Other(format!("a `{}` object", self.parts.next()?.name()))
            }
            _ => Content::Other("an object".into()),
        })
    }

    fn cells(&mut self) -> Result<Content, Fault> {
        let mut texts = Vec::new();
        for _ in 0..self.size().ok_or(Fault::Damaged)? {
            texts.push(match Array::new(self.parts.next()?)?.flat_content()? {
                Content::Texts(mut rows) if rows.len() <= 1 => rows.pop().unwrap_or_default(),
                Content::Numbers(numbers) if numbers.len() <= 1 => {
                    numbers.iter().filter(|number| !number.is_nan()).map(f64::to_string).collect()
                }
                _ => return Ok(Content::Other("a cell array of arrays".into())),
            });
        }
        Ok(Content::Texts(texts))
    }

    fn fields(mut self) -> Result<Vec<Variable>, Fault> {
        let name_bytes = self.parts.next()?.numbers()?.first().map_or(1, |&length| length as usize);
        let names = self.parts.next()?;
        let field = |name: &[u8]| {
            let name = String::from_utf8_lossy(name).trim_end_matches('\0').into();
            Ok(Variable { name, ..Array::new(self.parts.next()?)?.variable()? })
        };
        names.bytes.chunks(name_bytes.max(1)).map(field).collect()
    }
}
