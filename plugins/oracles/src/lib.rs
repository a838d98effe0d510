//! Oracles for models, patterns, programs and TCP servers.
