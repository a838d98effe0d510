//! The exit statuses.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    Failed = 1,
    Invalid = 2,
    /// A difference, a violated property or formula, a shortcut or a plugin's fault.
    Found = 3,
    Stopped = 4,
}

impl Exit {
    pub(crate) fn found_unless(is_clean: bool) -> Self {
        if is_clean { Self::Done } else { Self::Found }
    }
}
