//! The stable ABI between Surmise and its plugins.
