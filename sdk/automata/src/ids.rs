//! Typed handles. Each is an index into a table that someone else owns, so none is ever saved.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {
            /// The handle of the entry at `index`.
            #[inline]
            pub fn new(index: usize) -> Self {
                debug_assert!(u32::try_from(index).is_ok());
                Self(index as u32)
            }

            /// The position of this handle's entry.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

handle! {
    /// An input of a Mealy machine, or a letter interned by one algebra.
    ///
    /// Equal handles mean equal letters. The order of handles says nothing about an algebra's order.
    Letter
}
handle! {
    /// An interned output of a Mealy machine, or an acceptor's verdict.
    Output
}
handle! {
    /// A state of an automaton.
    StateId
}

impl StateId {
    /// Checks that the highest state that a machine names is among its `count`.
    pub(crate) fn check_among(self, count: usize) -> Result<(), String> {
        if self.index() >= count {
            return Err(format!("state {} is out of range: there are {count} states", self.0));
        }
        Ok(())
    }
}

impl Output {
    /// An acceptor's "no".
    pub const REJECT: Self = Self(0);
    /// An acceptor's "yes".
    pub const ACCEPT: Self = Self(1);
    /// Stands where an output is not known, as for an input that an earlier model lacks.
    pub const UNKNOWN: Self = Self(u32::MAX);
}

impl From<bool> for Output {
    fn from(accepted: bool) -> Self {
        Self(accepted.into())
    }
}

/// A sequence of letters.
pub type Word = Vec<Letter>;
