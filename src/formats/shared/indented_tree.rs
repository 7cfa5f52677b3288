//! Trees of inclusive weights, drawn by indentation.
