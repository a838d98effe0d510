surmise_sdk::export!(surmise_oracles::module);
