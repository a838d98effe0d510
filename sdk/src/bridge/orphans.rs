//! Ties a child process to the life of this one.
