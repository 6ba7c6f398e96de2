//! Correctly rounded sums, reduction operators and numeric types.

mod error;
mod placement;

pub use bytemuck::{Pod, Zeroable};
pub use error::{Error, ErrorKind, Result};
pub use placement::Placement;
