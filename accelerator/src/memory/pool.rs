use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::sync::{Arc, Mutex};

use isofold_core::{Error, ErrorKind, Result};

use super::{Block, MemoryKind};
use crate::device::Device;
use crate::lock;
use crate::tuning::{
    COARSEST_BLOCK_STEP, POOL_SHARE_OF_MEMORY, SIZE_CLASS_BITS, SMALLEST_BLOCK_BYTES,
    SMALLEST_POOL_CAPACITY,
};

/// Keeps the memory of dropped arrays for new ones, since drivers allocate and free slowly.
///
/// Each [`Runner`](crate::Runner) has one. Sizes are those of whole blocks, which are up to an
/// eighth larger than what was asked for.
///
/// ```
/// # use isofold_accelerator::{NumArray, Runner};
/// let runner = Runner::host()?;
/// let field = NumArray::<f64>::zeros(&runner.queue()?, 1024)?;
/// assert_eq!(runner.pool().bytes_in_use(), 8192);
/// drop(field);
/// assert_eq!(runner.pool().bytes_cached(), 8192);
/// runner.pool().set_capacity(0);
/// assert_eq!(runner.pool().bytes_cached(), 0);
/// # Ok::<(), isofold_core::Error>(())
/// ```
pub struct MemoryPool {
    device: &'static Device,
    state: Mutex<PoolState>,
}

/// Blocks of one kind and size, the longest unused first, each with the number of its release.
type Class = VecDeque<(u64, Arc<Block>)>;

struct PoolState {
    idle: HashMap<(MemoryKind, usize), Class>,
    releases: u64,
    capacity: usize,
    cached: usize,
    in_use: usize,
}

impl MemoryPool {
    pub(crate) fn new(device: &'static Device) -> Self {
        let memory = usize::try_from(device.info.memory_size()).unwrap_or(usize::MAX);
        let capacity = (memory / POOL_SHARE_OF_MEMORY).max(SMALLEST_POOL_CAPACITY);
        let state = PoolState { idle: HashMap::new(), releases: 0, capacity, cached: 0, in_use: 0 };
        Self { device, state: Mutex::new(state) }
    }

    /// The most bytes that are kept unused. It starts as an eighth of the device's memory.
    pub fn capacity(&self) -> usize {
        lock(&self.state).capacity
    }

    /// Sets the capacity and frees what is over it. Zero turns caching off.
    pub fn set_capacity(&self, bytes: usize) {
        lock(&self.state).capacity = bytes;
        self.trim(bytes);
    }

    /// The bytes that live arrays, storage and reducers hold, in every kind of memory.
    pub fn bytes_in_use(&self) -> usize {
        lock(&self.state).in_use
    }

    /// The bytes that are kept for reuse.
    pub fn bytes_cached(&self) -> usize {
        lock(&self.state).cached
    }

    /// Gives all cached memory back to the driver, once the work that uses it is done.
    pub fn clear(&self) {
        self.trim(0);
    }

    pub(super) fn acquire(&self, kind: MemoryKind, bytes: usize) -> Result<Arc<Block>> {
        let largest = usize::try_from(self.device.info.max_allocation_size()).unwrap_or(usize::MAX);
        let capacity = size_class(bytes, largest).ok_or_else(|| self.out_of_memory(kind, bytes))?;
        let block = match self.reuse(kind, capacity) {
            Some(block) => block,
            None => Arc::new(
                self.allocate(kind, capacity)?.ok_or_else(|| self.out_of_memory(kind, bytes))?,
            ),
        };
        lock(&self.state).in_use += capacity;
        Ok(block)
    }

    pub(super) fn release(&self, block: Arc<Block>) {
        let mut state = lock(&self.state);
        state.in_use -= block.capacity();
        let capacity = state.capacity;
        if block.capacity() <= capacity {
            state.cached += block.capacity();
            state.releases += 1;
            let (key, release) = ((block.kind(), block.capacity()), state.releases);
            state.idle.entry(key).or_default().push_back((release, block));
        }
        drop(state);
        self.trim(capacity);
    }

    fn reuse(&self, kind: MemoryKind, capacity: usize) -> Option<Arc<Block>> {
        let mut state = lock(&self.state);
        let (_, newest) = state.idle.get_mut(&(kind, capacity))?.pop_back()?;
        state.cached -= capacity;
        Some(newest)
    }

    fn allocate(&self, kind: MemoryKind, capacity: usize) -> Result<Option<Block>> {
        if let Some(block) = Block::allocate(self.device, kind, capacity)? {
            return Ok(Some(block));
        }
        self.clear();
        Block::allocate(self.device, kind, capacity)
    }

    /// Freeing may wait for the device, so it happens outside the lock.
    fn trim(&self, bytes: usize) {
        let oldest_over_limit = || {
            let mut state = lock(&self.state);
            if state.cached <= bytes {
                return None;
            }
            let classes = state.idle.values_mut().filter(|class| !class.is_empty());
            let (_, block) = classes.min_by_key(|class| class[0].0)?.pop_front()?;
            state.cached -= block.capacity();
            Some(block)
        };
        std::iter::from_fn(oldest_over_limit).for_each(drop);
    }

    fn out_of_memory(&self, kind: MemoryKind, bytes: usize) -> Error {
        let info = self.device.info;
        let mut message = format!(
            "{} is out of {kind} memory: {bytes} bytes were asked for, \
             the device has {}, and this runner holds {} in all kinds of memory",
            info.id(),
            info.memory_size(),
            self.bytes_in_use(),
        );
        let largest = info.max_allocation_size();
        if largest < info.memory_size() && bytes as u64 > largest {
            message += &format!("; one array may take {largest} at most");
        }
        Error::new(ErrorKind::OutOfMemory, message)
    }
}

/// Rounding does not take a size that the device allows past its `largest`.
fn size_class(bytes: usize, largest: usize) -> Option<usize> {
    let step = (1_usize << bytes.ilog2()) >> SIZE_CLASS_BITS;
    let size =
        bytes.checked_next_multiple_of(step.clamp(SMALLEST_BLOCK_BYTES, COARSEST_BLOCK_STEP))?;
    Some(if bytes <= largest { size.min(largest) } else { size })
}

impl fmt::Debug for MemoryPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryPool")
            .field("capacity", &self.capacity())
            .field("bytes_in_use", &self.bytes_in_use())
            .field("bytes_cached", &self.bytes_cached())
            .finish()
    }
}
