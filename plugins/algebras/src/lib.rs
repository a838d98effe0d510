//! Boolean algebras over characters, integers, bit vectors and words.
