//! `surmise-stl-trees` as a loadable library.

surmise_sdk::export!(surmise_stl_trees::module);
