//! Draws models for people and for tools, and writes what a run found into its output folder.

mod automaton;
mod compact_dot;
mod data;
mod diagram;
mod export;
mod files;
mod folder;
mod formulas;
mod guards;
mod mermaid;
mod monitor;
mod page;
mod plot;
mod publish;
mod regex;
mod report_file;
mod stl;
mod title;

pub use self::export::{Format, export};
pub use self::publish::{Publisher, Written};
pub use self::report_file::ReportFile;
