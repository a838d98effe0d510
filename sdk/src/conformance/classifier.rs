//! What a classifier must manage on separable data.
