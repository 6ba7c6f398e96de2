//! What a back end provides. Everything above these traits is written once.

#[cfg(any(feature = "cuda", feature = "opencl"))]
mod cache;
#[cfg(feature = "cuda")]
mod cuda;
pub(crate) mod host;
#[cfg(feature = "opencl")]
mod opencl;

use std::any::Any;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use isofold_core::{Error, ErrorKind, Result};
use isofold_devinfo::{Backend, DeviceInfo};

use crate::counters::Counter;
use crate::tuning::GPU_GROUP_SIZE;
use crate::{Language, MemoryKind, Priority};

/// Opens the back end of a listed device.
pub(crate) fn open(info: &'static DeviceInfo) -> Result<Box<dyn Driver>> {
    match info.id().backend() {
        Backend::Host => Ok(Box::new(host::Host)),
        #[cfg(feature = "opencl")]
        Backend::OpenCl => Ok(Box::new(opencl::OpenCl::open(info)?)),
        #[cfg(feature = "cuda")]
        Backend::Cuda => Ok(Box::new(cuda::Cuda::open(info)?)),
        other => Err(Error::new(
            ErrorKind::DeviceNotFound,
            format!("{} needs the `{other}` feature of isofold-accelerator", info.id()),
        )),
    }
}

/// How a device wants its kernels written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub(crate) language: Language,
    /// One long contiguous run for each thread, where a GPU wants neighbours side by side.
    pub(crate) cpu_shaped: bool,
    pub(crate) group_size: usize,
    /// Whether the last group of a launch can see the others' writes, and write to pinned memory.
    pub(crate) single_pass: bool,
    pub(crate) stack: Stack,
    pub(crate) limits: Limits,
}

/// What a device promises one kernel. Some drivers take more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) argument_bytes: usize,
    /// The constants and tables together, in number and in bytes. `None` where tables are not in
    /// constant memory.
    pub(crate) constants: Option<(usize, usize)>,
}

/// The room that one thread has for its variables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stack {
    pub(crate) bytes: usize,
    /// Whether the driver refuses a kernel that needs more. A CPU's overruns it.
    pub(crate) is_checked: bool,
}

impl Stack {
    /// What CUDA gives.
    const OF_GPU: Self = Self { bytes: 512 << 10, is_checked: true };
}

impl Target {
    pub(crate) const CUDA: Self = Self {
        language: Language::Cuda,
        cpu_shaped: false,
        group_size: GPU_GROUP_SIZE,
        single_pass: true,
        stack: Stack::OF_GPU,
        limits: Limits { argument_bytes: 4 << 10, constants: None },
    };
}

/// An allocation. At least one of the two addresses is set.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Memory {
    /// The CUDA pointer or `cl_mem`; zero if kernels cannot reach the memory.
    pub(crate) handle: u64,
    /// Null if the host cannot reach the memory without mapping it.
    pub(crate) host: *mut u8,
}

// SAFETY: these are addresses alone. Whoever follows them orders the accesses.
unsafe impl Send for Memory {}
// SAFETY: as above.
unsafe impl Sync for Memory {}

impl Memory {
    pub(crate) const NONE: Self = Self::on_host(std::ptr::null_mut());

    pub(crate) const fn on_host(host: *mut u8) -> Self {
        Self { handle: 0, host }
    }
}

/// A byte of an allocation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) memory: Memory,
    pub(crate) offset: usize,
}

/// An opened device.
pub(crate) trait Driver: Send + Sync {
    /// `None` on the host, which runs native code.
    fn target(&self) -> Option<Target>;

    /// `None` if memory has run out. `bytes` is not zero.
    fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Option<Memory>>;

    /// # Safety
    /// `allocate` gave `memory` for this kind and size, and nothing uses it any more.
    unsafe fn free(&self, kind: MemoryKind, memory: Memory, bytes: usize);

    /// Someone else's memory, by its address or `cl_mem`, if the driver finds these bytes in it.
    ///
    /// # Safety
    /// A `cl_mem` is alive.
    unsafe fn adopt(&self, handle: u64, bytes: Range<usize>) -> Result<Memory>;

    /// The host address of pinned or unified memory that has no lasting one.
    ///
    /// # Safety
    /// The bytes are allocated, and no work that conflicts with the access is in flight.
    unsafe fn map(&self, at: Place, _bytes: usize, _write: bool) -> Result<*mut u8> {
        Ok(at.memory.host.wrapping_add(at.offset))
    }

    /// # Safety
    /// `map` gave `mapped` for `memory`, and nothing uses it any more.
    unsafe fn unmap(&self, _memory: Memory, _mapped: *mut u8) -> Result<()> {
        Ok(())
    }

    /// `None` on the host, where work is done before the call returns. Only a stream that
    /// `is_timed` has `Stream::time`.
    fn stream(&self, priority: Priority, is_timed: bool) -> Result<Option<Box<dyn Stream>>>;

    /// Counts itself unless the cache on disk has the program. A failure carries the compiler's log.
    fn compile(&self, text: &str, compilations: &Counter) -> Result<Arc<dyn Binary>>;
}

/// A compiled program, which streams of the same back end load.
pub(crate) trait Binary: Any + Send + Sync {}

/// What a kernel reports when it ends an element early: its number and site, the index, the limit
/// and the launch's place on its timeline.
pub(crate) type FaultRecord = [u64; 4];

/// An in-order stream of asynchronous work, with `EVENT_SLOTS` events.
pub(crate) trait Stream: Any + Send + Sync {
    /// The `CUstream` or `cl_command_queue`.
    fn handle(&self) -> *mut c_void;

    /// Readies the calling thread for another library's calls on the handle.
    fn activate(&self) -> Result<()> {
        Ok(())
    }

    /// Makes the event in `slot` stand for all work so far.
    fn record(&self, slot: usize) -> Result<()>;

    fn is_done(&self, slot: usize) -> Result<bool>;

    /// Blocks until the event is done, and says whether a kernel has reported a fault.
    fn wait(&self, slot: usize) -> Result<bool>;

    /// Holds later work back until an event of another stream of this device is done.
    fn follow(&self, other: &dyn Stream, slot: usize) -> Result<()>;

    /// Holds the later work of one of this stream and someone else's back until the other's work so
    /// far is done.
    ///
    /// # Safety
    /// `foreign` is a live stream of this device.
    unsafe fn order_with(&self, foreign: *mut c_void, first: Whose) -> Result<()>;

    /// Queues `work` between two readings of the device's clock, unless it queues nothing. No other
    /// thread is timing work on this stream.
    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Option<Box<dyn Interval>>>;

    /// Where kernels write their `FaultRecord`.
    fn fault_memory(&self) -> Memory;

    /// # Safety
    /// Both ranges stay allocated and free of conflicting access until the copy is done. They do
    /// not overlap, and at least one has a handle.
    unsafe fn copy(&self, to: Place, from: Place, bytes: usize) -> Result<()>;

    /// # Safety
    /// As for `copy`.
    unsafe fn zero(&self, at: Place, bytes: usize) -> Result<()>;

    /// Loads entry points for this stream alone, with the constant symbols that they read.
    fn load(
        &self,
        binary: &Arc<dyn Binary>,
        entries: &[String],
        constants: &[String],
    ) -> Result<Box<dyn Module>>;
}

/// One of isofold's streams, or another library's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Whose {
    Ours,
    Theirs,
}

/// Some work of a stream, on the device's clock.
pub(crate) trait Interval: Any + Send {
    /// Whether `measure` would return at once.
    fn is_done(&self) -> bool;

    /// Waits for the work. Gives the time from the end of `previous` to its start, and its length.
    fn measure(&self, previous: Option<&dyn Interval>) -> Result<[Duration; 2]>;
}

/// One argument of a launch.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "cuda"), expect(dead_code))]
pub(crate) enum LaunchArgument {
    /// What the prelude's `INPUT` or `OUTPUT` declares.
    Array(Place),
    /// A bare pointer.
    Pointer(Place),
    /// These bytes of the launch's values.
    Value(Range<usize>),
    /// Device memory with the contents of the next constant. Equal versions have equal contents.
    Constant { memory: Memory, bytes: usize, version: u64 },
}

/// The threads of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Geometry {
    pub(crate) groups: [usize; 3],
    pub(crate) group_size: [usize; 3],
    pub(crate) shared_bytes: usize,
}

impl Geometry {
    pub(crate) fn linear(groups: usize, group_size: usize) -> Self {
        Self { groups: [groups, 1, 1], group_size: [group_size, 1, 1], shared_bytes: 0 }
    }
}

/// A program loaded for one stream.
pub(crate) trait Module: Send {
    /// How many groups of the first entry a compute unit holds at once, if the driver can say.
    fn resident_groups(&mut self, _group_size: usize) -> Option<usize> {
        None
    }

    /// Queues a copy to the start of a `__constant__` or `__device__` variable.
    ///
    /// # Safety
    /// As for `Stream::copy`.
    unsafe fn set_symbol(&mut self, name: &str, _from: Place, _bytes: usize) -> Result<()> {
        let message = format!(
            "OpenCL cannot set the symbol `{name}`; declare a `__constant` pointer, \
             and pass it a Constant"
        );
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    /// # Safety
    /// The arguments match the entry's parameters, and their memory stays allocated and free of
    /// conflicting access until the kernel is done. The stream outlives the call.
    unsafe fn launch(
        &mut self,
        entry: usize,
        geometry: Geometry,
        arguments: &[LaunchArgument],
        values: &[u8],
    ) -> Result<()>;
}

#[cfg(any(feature = "cuda", feature = "opencl"))]
fn c_string(text: &str) -> Result<std::ffi::CString> {
    std::ffi::CString::new(text)
        .map_err(|_| crate::invalid("device source must not hold a NUL byte"))
}

#[cfg(any(feature = "cuda", feature = "opencl"))]
fn no_such_entry(entry: &str) -> Error {
    let message =
        format!("the source has no kernel `{entry}`; in CUDA C it must be `extern \"C\"`");
    Error::new(ErrorKind::Kernel, message)
}
