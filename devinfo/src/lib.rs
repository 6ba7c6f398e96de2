//! Device queries.
