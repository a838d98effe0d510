//! What is too big to be written as a regex.

use surmise_sdk::Error;

/// In bytes. It is the longest that the `regex` oracle reads back.
pub(super) const MAX_LENGTH: usize = 20_000;
/// Groups inside one another. Rust's `regex` allows 250 levels, and counts up to four for a group.
pub(super) const MAX_NESTING: usize = 60;
/// It also keeps every count under PCRE's 65,535.
pub(super) const MAX_STATES: usize = 10_000;
/// States times ranges of characters: the size of the table.
pub(super) const MAX_CELLS: usize = 5_000_000;

pub(super) fn too_big(reason: String) -> Error {
    Error::invalid(format!("the model is too big for a regex: {reason}"))
        .with_help("learn a part of the language, or run the model itself with `surmise eval`")
}
