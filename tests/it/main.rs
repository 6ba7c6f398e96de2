//! Runs the examples. Tests with `device` in their path use the one that `ISOFOLD_DEVICE` names.

mod cg;
mod constant_table;
#[cfg(feature = "devinfo")]
mod demo;
mod support;
