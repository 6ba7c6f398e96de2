//! Limits and thresholds, each with its reason.
//!
//! Under loom, threads take every slow path at once, and never look at a clock.

use std::time::Duration;

/// Far more threads than a node has cores, and few enough for default process limits.
pub(crate) const MAX_THREAD_RANKS: usize = 4096;

/// Every MPI has tags up to 32,767, and the library keeps that one for itself.
pub(crate) const MAX_TAG: u32 = 32_766;

/// Far above any stencil's, and so that a mistake is quickly refused.
pub(crate) const MAX_HALO: usize = 1024;

/// MPI counts are `int`, and MPICH's broadcast fails at 2 GiB whatever the datatype.
pub(crate) const MAX_MESSAGE_BYTES: usize = 1 << 30;

/// Up to this many MPI ranks, a message to each is one hop where a tree is two, and skips the
/// schedule that MPI builds for each non-blocking collective.
#[cfg(feature = "mpi")]
pub(crate) const DIRECT_RANKS: usize = 4;

/// Their all-reduces go that way too while all the ranks' partials fit in this.
#[cfg(feature = "mpi")]
pub(crate) const DIRECT_REDUCE_BYTES: usize = 64 << 10;

/// Open MPI sends this much eagerly, headers included, on each of its transports, and cuts such a
/// message to fit its receive. It writes a longer one whole, even past the end of the buffer.
#[cfg(feature = "mpi")]
pub(crate) const EAGER_BYTES: usize = 3968;

/// The same from a rank to itself.
#[cfg(feature = "mpi")]
pub(crate) const EAGER_BYTES_TO_SELF: usize = 896;

/// With more steps open, sends are paced. Open MPI takes some microseconds to retry this many.
#[cfg(feature = "mpi")]
pub(crate) const STEPS_BEFORE_BACKLOG: usize = 256;

/// How long a paced send holds up the next. A receiver that is polling makes room far sooner.
#[cfg(feature = "mpi")]
pub(crate) const LONGEST_HOLD: Duration = Duration::from_millis(1);

/// Starts and fruitless polls between two probes for a notice: enough to hide what a probe costs.
#[cfg(feature = "mpi")]
pub(crate) const CALLS_PER_PROBE: u32 = 1 << 10;

/// Up to this many ranks, a check sends to each in turn, and so can name those that are missing.
#[cfg(feature = "mpi")]
pub(crate) const NAMED_RANKS: usize = 1 << 10;

/// How long a checked wait lasts before it is reported, unless `ISOFOLD_PATIENCE` says otherwise.
#[cfg(feature = "mpi")]
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

/// The other operations that a wait polls between two looks at its own: a halo of 26 neighbours in
/// one round, and a cost for each wait that does not grow with the operations that are open.
pub(crate) const POLLS_PER_ROUND: usize = 64;

/// The operations that a start polls while a dropped one is open: more than the one that it adds,
/// and few enough that a flood of starts stays cheap.
pub(crate) const POLLS_PER_START: usize = 4;

/// While all the ranks' terms fit in this, one all-gather beats two steps that move less.
pub(crate) const GATHERED_TERMS_BYTES: usize = 16 << 10;

/// Past this many ranks, a message to each costs more than a tree of wide partials ...
pub(crate) const ALL_TO_ALL_RANKS: usize = 64;

/// ... unless each message is this long, since a partial is some 70 times the size of its term.
pub(crate) const ALL_TO_ALL_SLICE_BYTES: usize = 1 << 10;

/// Partials in flight at once. With MPI's own copies, this stays under 1 MiB on a rank.
pub(crate) const PARTIAL_CHUNK_BYTES: usize = 256 << 10;

/// Consecutive global ids that share a directory rank: long enough that a rank talks to few
/// others, and short enough to spread any numbering evenly.
pub(crate) const DIRECTORY_RUN: u64 = 1 << 10;

/// A program's main thread usually has this much, and rank 0 runs on it.
pub(crate) const RANK_STACK_BYTES: usize = 8 << 20;

/// Operations on threads that share one allocation, and so one visit to a lock.
pub(crate) const COLLECTIVES_PER_BATCH: usize = if cfg!(loom) { 1 } else { 8 };

/// Batches made in advance, so that a loop with several open requests never adds one.
pub(crate) const SPARE_BATCHES: usize = if cfg!(loom) { 1 } else { 3 };

/// Unmatched sends and receives that a thread's mailbox holds before it grows.
pub(crate) const MAILBOX_CAPACITY: usize = 16;

/// Below this, the last thread to arrive copies for all, which saves a round of signals.
pub(crate) const SOLO_BYTES: usize = 2 << 10;

/// What one copy costs beyond its length, in bytes: about a cache line.
pub(crate) const COPY_OVERHEAD_BYTES: usize = 64;

/// Threads reduce in blocks that stay in the first-level cache until they are copied out.
pub(crate) const REDUCE_BLOCK_BYTES: usize = 8 << 10;

/// Polls before a thread does an absent rank's share: time for one that is waiting to claim it.
pub(crate) const POLLS_BEFORE_STEALING: u32 = if cfg!(loom) { 1 } else { 32 };

/// Polls before a rank with a core of its own starts to yield it: some microseconds.
pub(crate) const POLLS_BEFORE_YIELDING: u32 = if cfg!(loom) { 0 } else { 256 };

/// The same under MPI: about a millisecond. MPI copies while it is polled, and a yield to another
/// program would cost a whole time slice.
#[cfg(feature = "mpi")]
pub(crate) const MPI_POLLS_WITH_OWN_CORE: u32 = 1 << 14;

/// How long a thread with a core of its own stays awake. Waking it costs up to 50 µs.
pub(crate) const AWAKE_WITH_OWN_CORE: Duration =
    Duration::from_millis(if cfg!(loom) { 0 } else { 2 });

/// How long a thread that shares a core keeps yielding it before it sleeps.
pub(crate) const AWAKE_WITH_SHARED_CORE: Duration =
    Duration::from_micros(if cfg!(loom) { 0 } else { 200 });

/// A yield this long gave a whole time slice to other work. A thread that sleeps gets its core back
/// as soon as it is woken ...
pub(crate) const SLOW_YIELD: Duration = Duration::from_millis(1);

/// ... so it does that for this long, which makes the next slow yield a small part of its time.
pub(crate) const PAUSE_FROM_YIELDING: Duration = Duration::from_millis(100);
