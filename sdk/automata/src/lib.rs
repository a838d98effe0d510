//! Mealy machines, Boolean algebras and symbolic automata.
