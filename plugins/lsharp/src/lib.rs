//! The L# learner for Mealy machines.
