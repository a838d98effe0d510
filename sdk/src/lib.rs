//! Write Surmise plugins in safe Rust.
