//! The kernel macro.
