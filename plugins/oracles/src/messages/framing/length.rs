//! Messages whose header says how long they are.

use super::Cut;
use super::options::{Length, LengthFormat};

/// Nine bytes of seven bits fit in 64 bits.
const LONGEST_VARINT: usize = 9;

pub(super) fn cut(bytes: &[u8], length: &Length) -> Result<Option<Cut>, String> {
    let offset = usize::from(length.offset);
    let Some((width, value)) = read(bytes.get(offset..).unwrap_or_default(), length.format)? else {
        return Ok(None);
    };
    let body = i128::from(value) + i128::from(length.adjust);
    if body < 0 {
        return Err(format!("its length is {value}, which `adjust` makes negative"));
    }
    let total = usize::try_from(body).unwrap_or(usize::MAX).saturating_add(offset + width);
    Ok((total <= bytes.len()).then_some(Cut { content: total, total }))
}

/// The width and value of the number at the start of `bytes`, if all of it is there.
fn read(bytes: &[u8], format: LengthFormat) -> Result<Option<(usize, u64)>, String> {
    let shift_in = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
    let big = |width| Some((width, bytes.get(..width)?.iter().fold(0, shift_in)));
    let little = |width| Some((width, bytes.get(..width)?.iter().rev().fold(0, shift_in)));
    Ok(match format {
        LengthFormat::U8 => big(1),
        LengthFormat::U16Be => big(2),
        LengthFormat::U16Le => little(2),
        LengthFormat::U24Be => big(3),
        LengthFormat::U24Le => little(3),
        LengthFormat::U32Be => big(4),
        LengthFormat::U32Le => little(4),
        LengthFormat::U64Be => big(8),
        LengthFormat::U64Le => little(8),
        LengthFormat::Varint => {
            match bytes.iter().take(LONGEST_VARINT).position(|byte| byte & 0x80 == 0) {
                Some(last) => Some((
                    last + 1,
                    bytes[..=last]
                        .iter()
                        .rev()
                        .fold(0, |value, byte| value << 7 | u64::from(byte & 0x7f)),
                )),
                None if bytes.len() < LONGEST_VARINT => None,
                None => {
                    return Err(format!("its length goes on for more than {LONGEST_VARINT} bytes"));
                }
            }
        }
    })
}
