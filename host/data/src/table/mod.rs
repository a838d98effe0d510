//! Long-form tables: a row for each sample of each trace.
//!
//! `split` cuts rows, `header` and `layout` settle the columns, and `decode` reads a row. `whole`
//! gathers a file's rows in any order, and `stream` passes them on as they come.

mod decode;
mod duplicates;
mod events;
mod header;
mod incidents;
mod inflow;
mod layout;
mod order;
mod roles;
mod row_labels;
mod rows;
mod split;
mod stream;
mod text_columns;
mod whole;

pub(crate) use self::events::read_events;
pub(crate) use self::incidents::incidents;
pub use self::incidents::{Incident, IncidentsOf};
pub use self::rows::{Row, Rows};
pub use self::stream::Stream;
pub(crate) use self::whole::{Written, read};
