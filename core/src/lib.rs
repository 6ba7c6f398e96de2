//! Numeric types and reductions.
