surmise_sdk::export!(surmise_algebras::module);
