//! `surmise-state-merging` as a loadable library.

surmise_sdk::export!(surmise_state_merging::module);
