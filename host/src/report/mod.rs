//! Automata for people to read: the report page, Mermaid and compact DOT.

mod automaton;
mod compact_dot;
mod diagram;
mod mermaid;
pub(crate) mod page;

pub(crate) use self::automaton::automaton_page;
pub(crate) use self::compact_dot::compact_dot;
pub(crate) use self::mermaid::mermaid;
