//! Buffer sizes and thread counts of `reduce`. Together they bound a rank's memory.

use std::time::Duration;

/// A tile for the host is still in the core's own cache when it is reduced.
pub(super) const HOST_TILE_BYTES: usize = 256 << 10;

/// A tile for a device hides the cost of a copy and a launch. One of files in opposite orders has
/// runs of some 4 KiB in both.
pub(super) const LARGE_TILE_BYTES: usize = 4 << 20;

/// Reading is the slow part, and this many threads copy from the page cache as fast as memory goes.
pub(super) const MAX_HOST_STREAMS: usize = 16;

/// This many threads read about as fast as a PCIe link takes the data away.
pub(super) const MAX_DEVICE_STREAMS: usize = 4;

/// The ranks of a node together leave most of a small device's memory to others.
pub(super) const DEVICE_MEMORY_DIVISOR: u64 = 4;

/// A square of this side touches few enough cache lines to keep them all, whatever the strides.
pub(super) const TRANSPOSE_BLOCK: usize = 16;

/// Work that ends sooner than this shows no progress bar.
pub(super) const PROGRESS_DELAY: Duration = Duration::from_millis(300);
