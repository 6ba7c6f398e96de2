use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// What a [`Runner`](crate::Runner) has done since it was opened.
///
/// Compare two readings to show that a loop neither allocates nor brings a field to the host.
/// The host back end counts as a device would.
///
/// ```
/// # use isofold_accelerator::{NumArray, Runner};
/// let runner = Runner::host()?;
/// let mut field = NumArray::<f64>::zeros(&runner.queue()?, 1000)?;
/// let before = runner.counters();
/// field.fill(1.0)?;
/// assert_eq!(runner.counters().allocations(), before.allocations());
/// assert_eq!(runner.counters().bytes_to_host(), before.bytes_to_host());
/// # Ok::<(), isofold_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counters {
    allocations: u64,
    bytes_to_host: u64,
    bytes_from_host: u64,
    launches: u64,
    compilations: u64,
}

impl Counters {
    /// Requests for memory of any kind, whether or not the pool had a block for them.
    pub fn allocations(&self) -> u64 {
        self.allocations
    }

    /// Bytes that the host has read from arrays, and the results of reductions on a device.
    pub fn bytes_to_host(&self) -> u64 {
        self.bytes_to_host
    }

    /// Bytes that the host has written to arrays and constants.
    pub fn bytes_from_host(&self) -> u64 {
        self.bytes_from_host
    }

    /// Kernels launched on an OpenCL or CUDA device.
    pub fn launches(&self) -> u64 {
        self.launches
    }

    /// Device programs that this runner had to compile from source. Those that came from another
    /// runner or the cache on disk do not count. `ISOFOLD_CACHE` names its folder, or is `off`.
    pub fn compilations(&self) -> u64 {
        self.compilations
    }
}

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    pub(crate) fn add(&self, amount: usize) {
        self.0.fetch_add(amount as u64, Relaxed);
    }
}

/// The running totals behind [`Counters`].
#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) allocations: Counter,
    pub(crate) bytes_to_host: Counter,
    pub(crate) bytes_from_host: Counter,
    pub(crate) launches: Counter,
    pub(crate) compilations: Counter,
}

impl Tally {
    pub(crate) fn read(&self) -> Counters {
        Counters {
            allocations: self.allocations.0.load(Relaxed),
            bytes_to_host: self.bytes_to_host.0.load(Relaxed),
            bytes_from_host: self.bytes_from_host.0.load(Relaxed),
            launches: self.launches.0.load(Relaxed),
            compilations: self.compilations.0.load(Relaxed),
        }
    }
}
