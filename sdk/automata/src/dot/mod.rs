//! Graphviz DOT: reading Mealy machines as people publish them, and writing models.
