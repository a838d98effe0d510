//! Testers that look for counterexamples to a hypothesis.
