//! The library's own tags. A program's sends have the lower ones of the first lane.

use std::ffi::c_int;

use crate::tuning::MAX_TAG;

/// The steps of a lane start in the same order on every rank, so one tag serves them all.
pub(super) const FIRST_STEPS: c_int = MAX_TAG as c_int + 1;

// The others are on the late lane's communicator.

pub(super) const LATE_STEPS: c_int = 0;

pub(super) const NOTICE: c_int = 1;

/// A slot's own, above the two before. MPI refuses one past its highest tag, which is some
/// millions, and also -2.
pub(super) fn of_bodies(slot: usize) -> c_int {
    c_int::try_from(slot + 2).unwrap_or(-2)
}
