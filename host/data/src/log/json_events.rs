//! A line of JSON for each event. It is written out as CSV, with a column for each key, and read as any table is.

use indexmap::IndexSet;
use serde_json::{Map, Value};
use surmise_sdk::{Error, Result};

use crate::events::{LogFlags, RawLog};
use crate::source::{MAX_BYTES, lines};
use crate::table::{Written, read_events};

/// Each line is as wide as all keys, so ids among them would make the table huge.
const MAX_KEYS: usize = 200;

pub(super) fn not_json(cause: &serde_json::Error) -> Error {
    let message = cause.to_string();
    let what = message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what);
    Error::invalid(format!("bad JSON in column {}: {what}", cause.column()))
}

pub(super) fn read(text: &str, flags: &LogFlags, log: &mut RawLog) -> Result<()> {
    let (mut keys, mut csv, mut written) = (IndexSet::<String>::new(), String::new(), 1);
    for (number, line) in lines(text) {
        let record: Map<String, Value> =
            serde_json::from_str(line).map_err(|it| not_json(&it).in_file(log.here(number)))?;
        for key in record.keys() {
            if !keys.contains(key) {
                keys.insert(key.clone());
            }
        }
        if keys.len() > MAX_KEYS {
            let message =
                format!("the events have more than {MAX_KEYS} different keys, which is the limit");
            return Err(Error::invalid(message).in_file(log.here(number)));
        } else if csv.len() as u64 > MAX_BYTES {
            let message = "the events make a table of more than 1 GiB, with a column for each key";
            return Err(Error::invalid(message).in_file(log.here(number)));
        }
        csv.extend((written..number).map(|_| '\n'));
        written = number;
        for key in &keys {
            let text = match record.get(key) {
                None | Some(Value::Null) => String::new(),
                Some(Value::String(text)) => text.replace('\n', "\\n").replace('\r', "\\r"),
                Some(other) => other.to_string(),
            };
            csv.extend(["\"", &text.replace('"', "\"\""), "\","]);
        }
    }
    let flags = LogFlags { columns: Some(keys.into_iter().collect()), ..flags.clone() };
    read_events(&csv, Written::FromSheet, &flags, log)
}
