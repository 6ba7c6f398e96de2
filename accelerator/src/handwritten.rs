//! The way out: hand-written CUDA C and OpenCL C, and the driver's own handles.

use std::ffi::c_void;
use std::fmt;

use bytemuck::Pod;
use isofold_core::{Error, ErrorKind, Result};
use isofold_profile::Activity;

use crate::backend::{Geometry, Module};
use crate::memory::{Access, Buffer, Span};
use crate::program::blame;
use crate::queue::{Arguments, Label, Lists, SyncPoint};
use crate::{
    ArrayView, ArrayViewMut, Constant, GenericDeviceStorage, MemoryKind, RunQueue, invalid,
};

/// The language that a device's kernels are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Language {
    /// CUDA C++, as NVRTC compiles it.
    Cuda,
    /// OpenCL C.
    OpenCl,
}

#[derive(Clone, Copy)]
enum RawValue<'a> {
    Array(Span<'a>, Access),
    Value(&'a [u8]),
}

/// An argument of a [`RawKernel`] or of [`RunQueue::with_raw`].
pub struct RawArgument<'a>(RawValue<'a>);

impl<'a> RawArgument<'a> {
    /// A pointer to elements that are only read. On OpenCL a kernel's view must start at 0.
    pub fn input<T: Pod>(array: impl Into<ArrayView<'a, T>>) -> Self {
        Self(RawValue::Array(array.into().span(), Access::Read))
    }

    /// A pointer to elements that are read or written. On OpenCL a kernel's view must start at 0.
    pub fn output<T: Pod>(array: impl Into<ArrayViewMut<'a, T>>) -> Self {
        Self(RawValue::Array(array.into().span(), Access::Write))
    }

    /// A pointer to the constant's present value: `const T*` in CUDA C, and `__constant T*` in
    /// OpenCL C. For CUDA's constant memory, see [`RawKernel::set_symbol`].
    pub fn constant<T: Pod>(constant: &'a Constant<T>) -> Self {
        Self(RawValue::Array(constant.span(), Access::Read))
    }

    /// A pointer to all of the storage, to read and write. It is null while the storage has never
    /// held a byte, which is how CUB is asked for the size that it needs.
    #[doc(alias = "d_temp_storage")]
    pub fn scratch(storage: &'a mut GenericDeviceStorage) -> Self {
        Self::output(storage.bytes_mut())
    }

    /// A value, passed as its bytes.
    pub fn value<T: Pod>(value: &'a T) -> Self {
        Self(RawValue::Value(bytemuck::bytes_of(value)))
    }

    /// The `CUdeviceptr` or `cl_mem` of the array's allocation, and the view's offset in it in
    /// bytes. `None` for a value. Use it only inside [`RunQueue::with_raw`].
    pub fn memory(&self) -> Option<(u64, usize)> {
        match self.0 {
            RawValue::Array(span, _) => Some((span.place().memory.handle, span.place().offset)),
            RawValue::Value(_) => None,
        }
    }

    fn array_bytes(&self) -> usize {
        match self.0 {
            RawValue::Array(span, _) => span.len(),
            RawValue::Value(_) => 0,
        }
    }
}

impl fmt::Debug for RawArgument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RawArgument").field("memory", &self.memory()).finish()
    }
}

fn bind<'a>(
    queue: &'a RunQueue,
    lists: &'a mut Lists,
    given: &[RawArgument<'_>],
) -> Result<Arguments<'a>> {
    let mut arguments = Arguments::new(queue, lists);
    for argument in given {
        match argument.0 {
            RawValue::Array(span, access) => arguments.pointer(span, access)?,
            RawValue::Value(bytes) => arguments.bytes(bytes),
        }
    }
    Ok(arguments)
}

/// A hand-written kernel, compiled for one queue with contraction off.
///
/// ```no_run
/// # use isofold_accelerator::{DeviceId, Language, NumArray, RawArgument, RawKernel, Runner};
/// const SOURCE: &str = r#"extern "C" __global__ void scale(double* x, double a) {
///     x[blockIdx.x * blockDim.x + threadIdx.x] *= a;
/// }"#;
/// let queue = Runner::new(DeviceId::cuda(0))?.queue()?;
/// let mut x = NumArray::from_slice(&queue, &[1.0; 1024])?;
/// let mut scale = RawKernel::new(&queue, Language::Cuda, SOURCE, "scale")?;
/// let arguments = [RawArgument::output(&mut x), RawArgument::value(&2.0_f64)];
/// // SAFETY: the arguments match, and there is one thread for each element.
/// unsafe { scale.launch([4], [256], &arguments)? };
/// assert_eq!(x.to_vec()?, [2.0; 1024]);
/// # Ok::<(), isofold_core::Error>(())
/// ```
pub struct RawKernel {
    entry: String,
    module: Box<dyn Module>,
    shared_bytes: usize,
    lists: Lists,
    last_use: Option<SyncPoint>,
    queue: RunQueue,
}

impl RawKernel {
    /// Compiles `source`, whose kernel `entry` is `extern "C"` in CUDA. An error carries the
    /// compiler's log. A language other than [`RunQueue::language`] is an error.
    pub fn new(queue: &RunQueue, language: Language, source: &str, entry: &str) -> Result<Self> {
        let device = queue.device();
        if device.target()?.language != language {
            let message = format!("{} does not run {language:?} source", device.info.id());
            return Err(blame(entry, Error::new(ErrorKind::Unsupported, message)));
        }
        let load = |binary| queue.timeline().stream.load(&binary, &[entry.to_owned()], &[]);
        let compile = || device.backend.compile(source, &queue.runner().0.tally.compilations);
        let label = queue.label(Activity::Kernel, || (entry, 0));
        let module = label.time_compilation(|| compile().and_then(load));
        let module = module.map_err(|error| blame(entry, error))?;
        let (entry, queue) = (entry.to_owned(), queue.clone());
        Ok(Self { entry, module, shared_bytes: 0, lists: Lists::default(), last_use: None, queue })
    }

    /// Gives each group of later launches this much shared memory: CUDA's `extern __shared__`
    /// array, or one more OpenCL parameter, a `__local` pointer after the others.
    pub fn set_shared_bytes(&mut self, bytes: usize) {
        self.shared_bytes = bytes;
    }

    /// Copies `values` to the start of a `__constant__` or `__device__` variable of CUDA source.
    /// Later launches see them, and earlier ones do not. No other `RawKernel` shares the variable.
    ///
    /// More bytes than it has are an error. So is OpenCL, whose kernels take a
    /// [`RawArgument::constant`].
    #[doc(alias = "cudaMemcpyToSymbol")]
    pub fn set_symbol<T: Pod>(&mut self, name: &str, values: &[T]) -> Result<()> {
        let Self { queue, module, .. } = self;
        let staged = Buffer::from_bytes(queue, MemoryKind::Pinned, bytemuck::cast_slice(values))?;
        let Some(block) = staged.span().block_on(queue)? else { return Ok(()) };
        let label = queue.label(Activity::Copy, || ("constant", staged.len()));
        // SAFETY: the use is recorded, so nothing frees or touches the bytes in the meantime.
        let step = queue.submit([(block, Access::Read)].into_iter(), label, &mut |_| unsafe {
            module.set_symbol(name, staged.span().place(), staged.len())
        });
        self.last_use = Some(step.map_err(|error| blame(&self.entry, error))?);
        Ok(())
    }

    /// Queues `groups` groups of `group_size` threads, in 1 to 3 dimensions with x first, in order
    /// with all other work on the arguments' arrays.
    ///
    /// # Safety
    /// The arguments match the kernel's parameters in number, order and type. The kernel stays
    /// inside its arrays, writes only outputs, and has no race.
    pub unsafe fn launch<const N: usize>(
        &mut self,
        groups: [usize; N],
        group_size: [usize; N],
        arguments: &[RawArgument<'_>],
    ) -> Result<()> {
        const { assert!(1 <= N && N <= 3, "a launch has 1 to 3 dimensions") };
        if groups
            .iter()
            .zip(group_size)
            .any(|(groups, size)| size == 0 || groups.checked_mul(size).is_none())
        {
            let message = format!("cannot launch {groups:?} groups of {group_size:?} threads");
            return Err(blame(&self.entry, invalid(message)));
        }
        if groups.contains(&0) {
            return Ok(());
        }
        let mut geometry = Geometry { shared_bytes: self.shared_bytes, ..Geometry::linear(1, 1) };
        geometry.groups[..N].copy_from_slice(&groups);
        geometry.group_size[..N].copy_from_slice(&group_size);
        let bytes = || arguments.iter().map(RawArgument::array_bytes).sum();
        let label = self.queue.label(Activity::Kernel, || (&self.entry, bytes()));
        // SAFETY: this function has the same contract.
        let launch = |bound: Arguments<'_>| unsafe {
            bound.launch(&mut *self.module, &[Some(geometry)], label)
        };
        let step = bind(&self.queue, &mut self.lists, arguments).and_then(launch);
        self.last_use = Some(step.map_err(|error| blame(&self.entry, error))?);
        Ok(())
    }
}

impl Drop for RawKernel {
    fn drop(&mut self) {
        // A kernel in flight needs its module. The queue's next wait reports any failure.
        let _ = self.last_use.as_ref().map(SyncPoint::wait);
    }
}

impl fmt::Debug for RawKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RawKernel").field("entry", &self.entry).finish_non_exhaustive()
    }
}

impl RunQueue {
    /// The language of hand-written kernels for this queue, or `None` on the host.
    pub fn language(&self) -> Option<Language> {
        self.device().backend.target().map(|target| target.language)
    }

    /// Lends the queue's `CUstream` or `cl_command_queue` to `work`, with a CUDA device's primary
    /// context current. What `work` puts on it, through cuBLAS say, is ordered with all other work
    /// on `arrays`, whose addresses [`RawArgument::memory`] gives. On the host this is an error.
    ///
    /// # Safety
    /// `work` reaches isofold's memory only through `arrays`, as each is declared, and only by
    /// work that it puts on this stream before it returns. It does not destroy the stream.
    #[doc(alias = "platformStream", alias = "cudaStream")]
    pub unsafe fn with_raw<R>(
        &self,
        arrays: &[RawArgument<'_>],
        work: impl FnOnce(*mut c_void) -> R,
    ) -> Result<R> {
        self.device().target()?;
        let (mut work, mut outcome) = (Some(work), None);
        bind(self, &mut Lists::default(), arrays)?.submit(Label::NONE, &mut |stream| {
            stream.activate()?;
            // The use is recorded only on return, and a panic must not skip that.
            let work = work.take().expect("it is submitted once");
            let work = std::panic::AssertUnwindSafe(|| work(stream.handle()));
            outcome = Some(std::panic::catch_unwind(work));
            Ok(())
        })?;
        Ok(outcome.expect("the work ran").unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}
