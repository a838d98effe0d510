//! A data file's bytes and text, unpacked if it is named `.gz`.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;
use surmise_sdk::{Error, Result};

/// The largest file, packed or not.
pub(crate) const MAX_BYTES: u64 = 1 << 30;

fn last_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_packed(path: &Path) -> bool {
    last_extension(path) == "gz"
}

/// In lower case. That of `a.csv.gz` is `csv`.
pub(crate) fn extension(path: &Path) -> String {
    if is_packed(path) { last_extension(&path.with_extension("")) } else { last_extension(path) }
}

pub(crate) fn too_large_unpacked() -> String {
    "it unpacks to more than 1 GiB".into()
}

pub(crate) fn unreadable(path: &Path, cause: impl Display) -> Error {
    Error::invalid(format!("cannot read the file: {cause}")).in_file(path.display())
}

pub(crate) fn bytes(path: &Path) -> Result<Vec<u8>> {
    let too_large = || unreadable(path, "it is larger than 1 GiB");
    let file = File::open(path).map_err(|cause| unreadable(path, cause))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > MAX_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    if is_packed(path) {
        let unpacked = MultiGzDecoder::new(file).take(MAX_BYTES + 1).read_to_end(&mut bytes);
        unpacked.map_err(|cause| {
            unreadable(path, format!("it is not gzip, or it is damaged ({cause})"))
        })?;
    } else {
        file.take(MAX_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| unreadable(path, cause))?;
    }
    match bytes.len() as u64 {
        ..=MAX_BYTES => Ok(bytes),
        _ if is_packed(path) => Err(unreadable(path, too_large_unpacked())),
        _ => Err(too_large()),
    }
}

/// UTF-8, or UTF-16 with a byte order mark.
pub(crate) fn text(path: &Path) -> Result<String> {
    let bytes = bytes(path)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        // Copying a large file would take as long as splitting it.
        (Cow::Borrowed(text), _, false) if text.len() == bytes.len() => {
            String::from_utf8(bytes).map_err(|_| not_text().in_file(path.display()))
        }
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let good = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER));
            Err(not_text().in_file(format!("{}:{}", path.display(), good.count() + 1)))
        }
    }
}

pub(crate) fn not_text() -> Error {
    Error::invalid("the data is not UTF-8 text").with_help("save it as UTF-8")
}

/// The lines that are not blank, trimmed, with their numbers. Files that were joined have marks of byte order.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let lines = text.split(if text.contains('\n') { '\n' } else { '\r' });
    let lines = lines.map(|line| line.trim_start_matches('\u{feff}').trim());
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}
