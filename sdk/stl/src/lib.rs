//! Signals and Signal Temporal Logic.
