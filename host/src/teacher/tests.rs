//! The teacher against simulated systems.
