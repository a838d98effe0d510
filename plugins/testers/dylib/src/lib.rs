//! `surmise-testers` as a loadable library.

surmise_sdk::export!(surmise_testers::module);
