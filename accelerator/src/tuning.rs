//! Every tuning figure, with its reason.

use std::ops::RangeInclusive;
use std::time::Duration;

/// Host work that touches fewer bytes stays on the caller. One thread streams this much in a few
/// microseconds, several times what it takes to hand work to a spinning thread and merge.
pub(crate) const BYTES_WORTH_SHARING: usize = 512 << 10;

/// Waking a sleeping thread costs the caller a system call, which only this much work repays,
/// unless calls follow each other closely.
pub(crate) const BYTES_WORTH_WAKING: usize = 4 << 20;

/// The least that a thread claims at a time, so that claiming costs nothing beside the work.
pub(crate) const SMALLEST_RUN_BYTES: usize = 128 << 10;

/// Each thread's share is cut in this many runs, so that others can take over a late thread's.
pub(crate) const RUNS_PER_THREAD: usize = 8;

/// Runs start at multiples of this many positions: threads then share no cache line.
pub(crate) const RUN_ALIGNMENT: usize = 64;

/// How long an idle thread looks for work before it sleeps. It spans the gap between the kernels
/// of a time step. Under loom, which has no clock, a thread sleeps at once.
pub(crate) const IDLE_BEFORE_SLEEP: Duration =
    Duration::from_micros(if cfg!(loom) { 0 } else { 200 });

/// Spins between offers of the core to another thread, which matters with more threads than cores.
pub(crate) const SPINS_PER_YIELD: u32 = if cfg!(loom) { 1 } else { 64 };

/// Computed terms are folded in blocks of this size, which stay in the first-level cache.
pub(crate) const HOST_BLOCK_BYTES: usize = 8 << 10;

/// The ids that are made at a time, which take as much room as such a block.
pub(crate) const HOST_BLOCK_IDS: usize = 1024;

/// A kernel of fewer operations waits for memory, which 512-bit loads reach more slowly.
pub(crate) const WEIGHT_WORTH_WIDEST_VECTORS: usize = 24;

/// Items of these sizes are prefetched for an index list, whose gaps hide them from the processor's
/// own prefetcher. Shorter ones share their lines, and it finds its way through longer ones.
pub(crate) const PREFETCHED_ITEM_BYTES: RangeInclusive<usize> = 64..=512;

/// How far ahead in the list that is: about the latency of memory, for items so long.
pub(crate) const PREFETCHED_POSITIONS: usize = 8;

/// Host arrays start on a cache line, which is also the widest vector.
pub(crate) const HOST_ALIGNMENT: usize = 64;

/// The smallest block of the pool. Device allocators hand out nothing finer.
pub(crate) const SMALLEST_BLOCK_BYTES: usize = 256;

/// Block sizes between two powers of two, as a power of two: a block wastes at most an eighth.
pub(crate) const SIZE_CLASS_BITS: u32 = 3;

/// Blocks are rounded up by at most this, so that a huge array that fits the device is not refused.
pub(crate) const COARSEST_BLOCK_STEP: usize = 2 << 20;

/// The pool keeps at most this fraction of the device's memory, leaving the rest to other libraries.
pub(crate) const POOL_SHARE_OF_MEMORY: usize = 8;

/// The pool's capacity where the size of memory is unknown.
pub(crate) const SMALLEST_POOL_CAPACITY: usize = 64 << 20;

/// On OpenCL, blocks of host memory up to this size are page-locked, so that no driver blocks on a
/// copy to them. It is above the largest result of a reduction.
#[cfg(feature = "opencl")]
pub(crate) const LARGEST_LOCKED_HOST_BLOCK: usize = 64 << 10;

/// Events that a queue keeps. A wait for older work uses a later event, which is only slower.
pub(crate) const EVENT_SLOTS: usize = 32;

/// Threads in a GPU group: eight warps keep the merge within a group short.
pub(crate) const GPU_GROUP_SIZE: usize = 256;

/// The rows of a box that a GPU group takes side by side.
pub(crate) const TILE_ROWS: usize = 4;

/// A box that whole tiles would make larger by more than this is taken in row-major order.
pub(crate) const MOST_TILE_PADDING: f64 = 1.5;

/// The indices of a tile that one thread takes, so that their loads are in flight together and
/// those that they share are made once. A long kernel has enough loads of its own.
pub(crate) fn tile_depth(weight: usize) -> usize {
    if weight <= 64 { 4 } else { 1 }
}

/// A GPU thread takes one index at a time of a kernel whose variables are larger.
pub(crate) const FEW_LOCAL_BYTES: usize = 2 << 10;

/// A launch of fewer indices takes about as long with every check, so it gets no program of its own.
pub(crate) const INDICES_WORTH_A_FORM: usize = 1 << 14;

/// Programs that one kernel may have for different sets of settled checks. Most need one.
pub(crate) const MOST_FORMS: usize = 8;

/// Groups that a reduction gives each GPU compute unit where the driver cannot say how many fit.
pub(crate) const GPU_GROUPS_PER_UNIT: usize = 4;

/// The fewest terms that a GPU thread reduces, since ending a thread costs as much as several.
pub(crate) const GPU_TERMS_PER_THREAD: usize = 8;

/// Runs for each core of a CPU OpenCL device: enough to even out a core that starts late.
pub(crate) const CPU_GROUPS_PER_UNIT: usize = 8;

/// The shortest run of a CPU OpenCL device, about what handing it to a core costs.
pub(crate) const CPU_POSITIONS_PER_GROUP: usize = 4096;

/// The largest value that `fill` passes as a kernel argument. OpenCL promises 1 KiB for all of them.
pub(crate) const LARGEST_FILL_ARGUMENT: usize = 512;

/// The most terms for one group, which keeps each word of its exact sum clear of overflow.
pub(crate) const MOST_TERMS_PER_GROUP: usize = 1 << 28;

/// The levels of a GPU thread's exact sum that every term goes through, and all of them.
///
/// Three take all of an `f64` down to 2^-15 of the thread's largest at worst, in 9 of the 40
/// additions that an H100 can do for each term that it reads. Six take terms over 40 decimal orders.
/// Several sums in one pass get fewer, to keep them all in registers.
pub(crate) fn gpu_levels(summands: usize, any_f64: bool) -> (usize, usize) {
    let eager = if any_f64 { 3 } else { 2 };
    match summands {
        ..=1 => (eager, 2 * eager),
        2..=3 => (eager, eager + 1),
        _ => (eager, eager),
    }
}

/// The terms that a GPU thread computes side by side, so that their loads are in flight together.
/// A long kernel has enough loads of its own, and many sums leave no registers.
pub(crate) fn gpu_batch(weight: usize, scalars: usize) -> usize {
    match (weight, scalars) {
        (..=4, ..=1) => 8,
        (..=64, ..=3) => 4,
        _ => 1,
    }
}

/// A scatter's shared cells have at most this many locks, so that many threads seldom meet.
pub(crate) const STRIPES: usize = 256;

/// The fewest cells under one lock.
pub(crate) const SMALLEST_STRIPE: usize = 256;

/// A thread makes its own copy of a scatter's cells once it has had a term for so many of them. By
/// then the locks have cost about what making and merging a copy does.
pub(crate) const CELLS_PER_TERM_WORTH_A_COPY: usize = 4;

/// The most that the threads' copies of one scatter's cells take together.
pub(crate) const MOST_COPIED_BYTES: usize = 2 << 30;

/// The spills that a device's first attempt has room for. Ordinary terms make next to none.
pub(crate) const FIRST_SPILL_CAPACITY: usize = 1 << 12;

/// With more spills than this, and than there are cells, a device takes its work in parts.
pub(crate) const SPILLS_IN_A_PART: usize = if cfg!(test) { 1 << 13 } else { 1 << 21 };

/// The columns that a host thread sums side by side, which is what the core takes at once.
pub(crate) const COLUMNS_OF_A_THREAD: usize = 1024;

/// The most that a host thread's partials take, where few results are cut by their terms.
pub(crate) const MOST_PARTIAL_BYTES: usize = 1 << 20;

/// The part of a vector that stays in the second-level cache while each row is multiplied by it.
pub(crate) const SHARED_READ_TERMS: usize = 16 << 10;

/// The threads that fold one piece of a long result: a warp.
pub(crate) const TEAM_SIZE: usize = 32;

/// A result with no more terms has one thread, since merging a team costs as much as these.
pub(crate) const TERMS_OF_A_THREAD: usize = 32;

/// A segment is cut in pieces of at most this length, until it has `MOST_PIECES`.
pub(crate) const TERMS_OF_A_PIECE: usize = 2048;

/// One thread merges a result's pieces. So many teams keep a GPU's memory busy.
pub(crate) const MOST_PIECES: usize = 2048;

/// The threads that fill a GPU's compute unit.
pub(crate) const GPU_THREADS_PER_UNIT: usize = 2048;

/// The bits by which the host sorts in one pass. Their table stays in the first-level cache.
pub(crate) const BITS_OF_A_DIGIT: u32 = 11;

/// The standard library sorts fewer items faster than buckets do.
pub(crate) const ITEMS_WORTH_BUCKETS: usize = 512;

/// The fewest that a pass aims to leave in a bucket, which the library sorts with no branches.
pub(crate) const ITEMS_OF_A_BUCKET: usize = 8;

/// The most that compiled programs take on disk: room for some thousands.
#[cfg(any(feature = "cuda", feature = "opencl"))]
pub(crate) const CACHE_BYTES: u64 = 256 << 20;

/// What a process writes between two scans of the cache, which are slow on a network file system.
/// A scan leaves this much free, and no entry is larger.
#[cfg(any(feature = "cuda", feature = "opencl"))]
pub(crate) const CACHE_BYTES_PER_SCAN: u64 = 16 << 20;

/// How finely the cache tells time. An entry's last use is noted no more often, so that a job's
/// ranks do not all write to it. A temporary file this old has lost its writer.
#[cfg(any(feature = "cuda", feature = "opencl"))]
pub(crate) const CACHE_TIME_STEP: Duration = Duration::from_secs(3600);
