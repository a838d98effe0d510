//! The kinds of machine. The rest of the engine does not ask "Mealy or acceptor?", but at most one of
//! two independent questions: whether letters are listed or symbolic ([`Labelled::listed`]), and when
//! answers come ([`Answers`]).

mod answers;
mod cover;
mod labelled;
mod naming;
mod readable;
mod symbols;
mod table;
mod typed;

pub(crate) use self::answers::Answers;
pub(crate) use self::labelled::{Labelled, View};
pub(crate) use self::naming::{adopt, import, spell};
pub(crate) use self::readable::Readable;
pub(crate) use self::symbols::{MAX_WORD_LENGTH, Symbols};
pub(crate) use self::table::{MAX_CLASSES, Table};
pub(crate) use self::typed::{Line, loose_letters, parse_line, parse_word};
