//! Correctly rounded sums, reduction operators and numeric types.
//!
//! Everything here runs on the calling thread, with the best SIMD that the processor has.
//!
//! ```
//! let terms = [1e100, 0.1, -1e100];
//! assert_eq!(terms.iter().sum::<f64>(), 0.0);
//! assert_eq!(isofold_core::sum(&terms), 0.1);
//! ```

mod component;
mod element;
mod error;
mod exact;
mod float;
mod many;
mod migration;
mod names;
mod packable;
mod placement;
mod ranks;
mod real;
mod reduction;
mod scheduling;
mod simd;
#[cfg(test)]
mod tests;
mod tuning;

pub use bytemuck::{Pod, Zeroable};
pub use element::Element;
pub use error::{Error, ErrorKind, Result};
pub use exact::{ExactSum, ExactTerm, PARTIAL_WORDS};
pub use many::{ExactSums, Strided, Summand, Unrounded};
pub use migration::{Destinations, Migrant};
pub use packable::Packable;
pub use placement::Placement;
pub use ranks::Ranks;
pub use real::{HpReal, LongDouble, Real2, Real2x2, Real3, Real3x3};
pub use reduction::{
    And, AnyOperator, Dot, FastSum, LexMax, LexMin, Located, Max, MaxLoc, Min, MinLoc, Or,
    Reduction, Sum, Xor, dot, partial, reduce, sum,
};

/// What the other isofold crates need. It is not part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::component::Scalar;
    pub use crate::error::invalid;
    pub use crate::exact::accumulator::{
        DIGITS, SAW_MINUS_INFINITY, SAW_MINUS_ZERO, SAW_NAN, SAW_OTHER_TERM, SAW_PLUS_INFINITY,
    };
    pub use crate::exact::estimate::{Runs, Share};
    pub use crate::exact::rounding::round;
    pub use crate::exact::two_sum;
    pub use crate::many::axes::Axes;
    pub use crate::many::cells::{Adding, Cells, exact_sum};
    pub use crate::many::local::Windows;
    pub use crate::many::pair::{LARGE, Pair};
    pub use crate::many::results::{Finishing, Merged, Results};
    pub use crate::many::rule::{Rule, rule_of};
    pub use crate::many::scan::{scan, with_start_words};
    pub use crate::many::segments::fold as fold_segments;
    pub use crate::many::source::{Room, Source, fold as fold_source};
    pub use crate::many::spills::{DIGIT_SHIFT, FIRST_SHIFTED_DIGIT, Spill, Spills};
    pub use crate::many::strided::field::Field;
    pub use crate::many::strided::layout::Layout;
    pub use crate::many::strided::walk::{Walk, joined};
    pub use crate::many::summand::{Addend, Cell, CellOf};
    pub use crate::migration::close_gaps;
    pub use crate::names::Unqualified;
    pub use crate::packable::ItemList;
    pub use crate::ranks::Promised;
    pub use crate::reduction::{Ids, Merging, Operator, Part, WithOperator, Words, wants_ids};
    pub use crate::simd::named::NamedLoops;
    pub use crate::simd::{
        in_standard_mode, keeping_flags, prefetch, stop_at_avx2, unlikely, vectorize,
    };
}
