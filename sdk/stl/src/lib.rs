//! Signal Temporal Logic in discrete time: traces, formulas, their text and their semantics, and
//! decision trees whose nodes are formulas.
//!
//! A [`Formula`] refers to signals by position and to time by sample. A [`Signature`] supplies the
//! names and the time unit when it is read or written. Items hidden from these docs serve the host, and
//! may change in any release.
//!
//! ```
//! use surmise_stl::{Formula, Signature, Trace};
//!
//! let signature = Signature::new(vec!["speed".into()], 0.5);
//! let formula = Formula::parse("eventually[0,1](speed > 3)", &signature)?;
//! let trace = Trace::new(1, vec![1.0, 5.0, 2.0, 9.0]).unwrap();
//! assert!(formula.holds(&trace));
//! assert_eq!(formula.robustness(&trace), 2.0);
//! # Ok::<(), surmise_stl::ParseError>(())
//! ```
#![warn(missing_docs)]

mod atom;
mod decimal;
mod formula;
#[doc(hidden)]
pub mod host;
mod lexer;
mod logic;
mod monitor;
mod moving;
mod parser;
mod printer;
mod rtamt;
mod saved;
mod semantics;
mod sentence;
mod sliding;
mod specification;
mod trace;
mod tree;

pub use decimal::shortest_decimal;
pub use formula::{Formula, Function, Operator, Relation, Statistic, Term, Window};
pub use lexer::names_in;
pub use parser::ParseError;
pub use trace::{Signature, Trace};
pub use tree::{Tree, vote};
