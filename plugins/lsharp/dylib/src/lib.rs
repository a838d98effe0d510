//! `surmise-lsharp` as a loadable library.

surmise_sdk::export!(surmise_lsharp::module);
