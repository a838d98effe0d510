//! Turns a black box into a model a person can read.
