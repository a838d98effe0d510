//! What a journal records of an oracle's options.
//!
//! Invariant: each key is named here and not by an options struct, is always present, and is null at
//! its default. So a journal outlives new options, and a key that it lacks is one that came later.

use serde::Serialize;
use serde_json::{Map, Value, json};

#[derive(Default)]
pub(crate) struct Identity(Map<String, Value>);

impl Identity {
    /// Records an option whose default is its type's.
    pub(crate) fn with<T: Serialize + Default>(self, key: &str, value: &T) -> Self {
        self.with_default(key, value, T::default())
    }

    pub(crate) fn with_default(
        mut self,
        key: &str,
        value: impl Serialize,
        default: impl Serialize,
    ) -> Self {
        let value = Some(json!(value)).filter(|value| *value != json!(default));
        self.0.insert(key.into(), value.into());
        self
    }
}

impl From<Identity> for Value {
    fn from(identity: Identity) -> Self {
        identity.0.into()
    }
}
