surmise_sdk::export!(surmise_sfa_learners::module);
