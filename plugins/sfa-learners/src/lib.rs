//! Learners for symbolic automata.
