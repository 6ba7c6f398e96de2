//! What the benchmark topics in `src/bin` share.

pub mod fields;
pub mod kernels;
mod table;
mod timing;

pub use table::Table;
pub use timing::{Timings, median, time_after_lead_in, time_together};
