//! OpenCL 1.2, for CPUs and GPUs.

mod command_queue;
mod event;
mod locked;
mod module;
mod stream;

use std::collections::HashMap;
use std::ffi::{CStr, c_void};
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex};

use isofold_core::{Error, ErrorKind, Result};
use isofold_devinfo::{DeviceInfo, DeviceKind};
use opencl3::device::{CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, CL_FP_DENORM, Device};
use opencl3::error_codes::{
    CL_INVALID_BUFFER_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY,
    CL_OUT_OF_RESOURCES, ClError,
};
use opencl3::memory::{self, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE};
use opencl3::types::{cl_int, cl_mem};

use super::cache::Cache;
use super::host::Host;
use super::host::pages::{HUGE_PAGE, prefer_huge};
use super::{Binary, Driver, Limits, Memory, Place, Stack, Stream, Target};
use crate::counters::Counter;
use crate::tuning::{EVENT_SLOTS, GPU_GROUP_SIZE, LARGEST_LOCKED_HOST_BLOCK};
use crate::{Language, MemoryKind, Priority, invalid, lock};
use command_queue::{CommandQueue, PLAINLY_ZEROED_BYTES};
use locked::LockedPages;
use module::BuiltProgram;
use stream::OpenClStream;

/// How the names of drivers' own variables start, such as `POCL_EXTRA_BUILD_FLAGS`.
const VARIABLES: [&str; 8] =
    ["POCL_", "OCLGRIND_", "AMD_OCL_", "CL_CONFIG_", "IGC_", "RUSTICL_", "CLOVER_", "CLVK_"];

/// An OpenCL object. All but kernels may be used from any thread, and a kernel has one owner.
#[derive(Clone, Copy)]
struct Handle(*mut c_void);

// SAFETY: as the type's comment says.
unsafe impl Send for Handle {}
// SAFETY: as the type's comment says.
unsafe impl Sync for Handle {}

fn is_out_of_memory(code: cl_int) -> bool {
    [CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_INVALID_BUFFER_SIZE]
        .contains(&code)
}

/// NVIDIA says "out of resources" when it has no room for a buffer. After a launch, that code also
/// stands for a bad access.
fn allocation_lacks_room(code: cl_int) -> bool {
    is_out_of_memory(code) || code == CL_OUT_OF_RESOURCES
}

fn failed_to(action: &'static str) -> impl Fn(cl_int) -> Error {
    move |code| {
        let kind = if is_out_of_memory(code) { ErrorKind::OutOfMemory } else { ErrorKind::Driver };
        Error::new(kind, format!("OpenCL failed to {action}: {} ({code})", ClError(code)))
    }
}

fn buffer(memory: Memory) -> cl_mem {
    std::ptr::with_exposed_provenance_mut(memory.handle as usize)
}

pub(super) struct OpenCl {
    info: &'static DeviceInfo,
    device: Handle,
    /// Kept until the process ends.
    context: Handle,
    /// Maps memory, so that the host does not wait behind a user's queue.
    service: CommandQueue,
    target: Target,
    shares_host_memory: bool,
    /// The small blocks of host memory.
    locked: Mutex<HashMap<usize, LockedPages>>,
    build_options: &'static CStr,
    cache: Cache,
}

impl OpenCl {
    pub(super) fn open(info: &'static DeviceInfo) -> Result<Self> {
        let id = info.opencl_device().expect("an OpenCL device has a handle");
        let device = Device::new(id);
        require_exact_arithmetic(info, device)?;
        let cpu_shaped = is_cpu_shaped(info)?;
        let largest = device.max_work_group_size().map_err(|ClError(code)| code);
        let largest = largest.map_err(failed_to("describe the device"))?;
        let group_size =
            if cpu_shaped { 1 } else { GPU_GROUP_SIZE.min(1 << largest.max(1).ilog2()) };
        let context = opencl3::context::context::create_context(&[id], null(), None, null_mut());
        let (context, id) = (Handle(context.map_err(failed_to("open the device"))?), Handle(id));
        let build_options = build_options(device);
        // PoCL names the processor that it compiles for in the device's version.
        let version = device.version().unwrap_or_default();
        Ok(Self {
            info,
            device: id,
            context,
            service: CommandQueue::new(context, id, Priority::Normal, false)?,
            target: Target {
                language: Language::OpenCl,
                cpu_shaped,
                group_size,
                single_pass: false,
                stack: stack(info, group_size),
                limits: limits(info, device),
            },
            locked: Mutex::default(),
            shares_host_memory: device.host_unified_memory().unwrap_or(false),
            build_options,
            cache: Cache::open(info, &[&version, &build_options.to_string_lossy()], &VARIABLES),
        })
    }

    /// Drivers allocate on first use, so this zeroes the start: running out shows here, not later.
    fn create_buffer(&self, flags: u64, bytes: usize) -> Result<Memory, cl_int> {
        // SAFETY: the context is alive, and no host pointer is given.
        let created = unsafe { memory::create_buffer(self.context.0, flags, bytes, null_mut()) }?;
        let memory = Memory { handle: created.expose_provenance() as u64, host: null_mut() };
        let zeroed = bytes.min(PLAINLY_ZEROED_BYTES);
        // SAFETY: the buffer is new, and holds these bytes.
        let cleared = unsafe { self.service.zero(Place { memory, offset: 0 }, zeroed) };
        match cleared.and_then(|event| event.wait()) {
            Ok(()) => Ok(memory),
            // SAFETY: nothing else has the buffer.
            Err(code) => unsafe { memory::release_mem_object(created) }.and(Err(code)),
        }
    }

    fn lock_pages(&self, bytes: usize) -> Result<LockedPages, cl_int> {
        let memory = self.create_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes)?;
        // SAFETY: the buffer is new and of this size, and an opened device is never closed.
        unsafe { LockedPages::new(&self.service, memory, bytes) }
    }

    /// A CPU's buffer is plain host memory, which a mapping shows. A failure only loses the hint.
    fn prefer_huge_pages(&self, memory: Memory, bytes: usize) {
        if self.info.kind() == DeviceKind::Cpu && self.shares_host_memory && bytes > HUGE_PAGE {
            // SAFETY: the buffer is new and of this size, and nothing reads through the mapping.
            let _ = unsafe {
                self.map(Place { memory, offset: 0 }, bytes, false).and_then(|mapped| {
                    prefer_huge(mapped, bytes);
                    self.unmap(memory, mapped)
                })
            };
        }
    }
}

fn if_room(allocated: Result<Memory, cl_int>) -> Result<Option<Memory>> {
    match allocated {
        Err(code) if allocation_lacks_room(code) => Ok(None),
        outcome => outcome.map(Some).map_err(failed_to("allocate memory")),
    }
}

fn require_exact_arithmetic(info: &DeviceInfo, device: Device) -> Result<()> {
    let single = device.single_fp_config().unwrap_or(0);
    let needs = [
        (info.f64_support(), "f64"),
        (single & CL_FP_DENORM != 0, "f32 subnormals"),
        (device.endian_little().unwrap_or(true), "the host's byte order"),
    ];
    needs.into_iter().find(|&(met, _)| !met).map_or(Ok(()), |(_, need)| {
        let (id, name) = (info.id(), info.name());
        let message = format!("{id} ({name}) lacks {need}, so it cannot give the host's bits");
        Err(Error::new(ErrorKind::Unsupported, message))
    })
}

/// Warnings are off because some drivers print them, and the library prints nothing.
fn build_options(device: Device) -> &'static CStr {
    if device.single_fp_config().unwrap_or(0) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT == 0 {
        return c"-w";
    }
    c"-w -cl-fp32-correctly-rounded-divide-sqrt -DROUNDS_F32_DIVISION"
}

/// PoCL unpacks a binary into a folder that the binary names. With its own cache off, it deletes
/// that folder when the program is released, and other ranks that use it abort.
fn release_deletes_shared_files(info: &DeviceInfo) -> bool {
    info.platform_version().to_lowercase().contains("pocl")
        && std::env::var("POCL_KERNEL_CACHE").is_ok_and(|value| !value.starts_with('1'))
}

/// A driver that does not say has the least that OpenCL allows.
fn limits(info: &DeviceInfo, device: Device) -> Limits {
    let constants = device.max_constant_args().unwrap_or(8) as usize;
    Limits {
        argument_bytes: device.max_parameter_size().unwrap_or(1024),
        constants: Some((constants, info.constant_memory_size() as usize)),
    }
}

/// On a CPU, a whole group runs on the stack of one of the driver's threads.
fn stack(info: &DeviceInfo, group_size: usize) -> Stack {
    if info.kind() != DeviceKind::Cpu {
        return Stack::OF_GPU;
    }
    // An eighth is left for the driver and for a reduction's own blocks.
    Stack { bytes: thread_stack_bytes() / 8 * 7 / group_size, is_checked: false }
}

/// What the C library gives a new thread.
#[cfg(unix)]
fn thread_stack_bytes() -> usize {
    let (mut attributes, mut bytes) = (std::mem::MaybeUninit::uninit(), 0);
    // SAFETY: the attributes are read and destroyed only once they are initialized.
    unsafe {
        if libc::pthread_attr_init(attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    bytes
}

#[cfg(not(unix))]
fn thread_stack_bytes() -> usize {
    1 << 20
}

fn is_cpu_shaped(info: &DeviceInfo) -> Result<bool> {
    match std::env::var("ISOFOLD_OPENCL_SHAPE").unwrap_or_default().as_str() {
        "" => Ok(info.kind() == DeviceKind::Cpu),
        "cpu" => Ok(true),
        "gpu" => Ok(false),
        other => Err(invalid(format!("ISOFOLD_OPENCL_SHAPE is {other:?}; it must be cpu or gpu"))),
    }
}

impl Driver for OpenCl {
    fn target(&self) -> Option<Target> {
        Some(self.target)
    }

    fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Option<Memory>> {
        if kind == MemoryKind::Host {
            return match bytes {
                ..=LARGEST_LOCKED_HOST_BLOCK => if_room(self.lock_pages(bytes).map(|pages| {
                    let address = pages.address();
                    lock(&self.locked).insert(address.addr(), pages);
                    Memory::on_host(address)
                })),
                _ => Host.allocate(kind, bytes),
            };
        }
        if kind == MemoryKind::Unified && !self.shares_host_memory {
            let message = format!("{} has no unified memory; use device or pinned", self.info.id());
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        if bytes as u64 > self.info.max_allocation_size() {
            return Ok(None);
        }
        let placement = if kind == MemoryKind::Device { 0 } else { CL_MEM_ALLOC_HOST_PTR };
        let created = self.create_buffer(CL_MEM_READ_WRITE | placement, bytes);
        if_room(created.inspect(|&memory| self.prefer_huge_pages(memory, bytes)))
    }

    unsafe fn free(&self, kind: MemoryKind, memory: Memory, bytes: usize) {
        match (kind, bytes) {
            (MemoryKind::Host, ..=LARGEST_LOCKED_HOST_BLOCK) => {
                lock(&self.locked).remove(&memory.host.addr());
            }
            // SAFETY: the host allocated a block of this kind and size, and nothing uses it.
            (MemoryKind::Host, _) => unsafe { Host.free(kind, memory, bytes) },
            // SAFETY: the caller gives up the one reference. A failure only leaks it.
            _ => _ = unsafe { memory::release_mem_object(buffer(memory)) },
        }
    }

    unsafe fn adopt(&self, handle: u64, bytes: Range<usize>) -> Result<Memory> {
        let memory = Memory { handle, host: null_mut() };
        let ask = |what| {
            let answer = memory::get_mem_object_info(buffer(memory), what);
            answer.map_err(failed_to("describe the buffer"))
        };
        if isize::from(ask(memory::CL_MEM_CONTEXT)?).cast_unsigned() != self.context.0.addr() {
            return Err(invalid(
                "the buffer is of another OpenCL context; make it in that of a queue's `with_raw`",
            ));
        }
        match usize::from(ask(memory::CL_MEM_SIZE)?) {
            size if bytes.end <= size => Ok(memory),
            size => Err(invalid(format!("a buffer of {size} bytes lacks the bytes {bytes:?}"))),
        }
    }

    unsafe fn map(&self, at: Place, bytes: usize, write: bool) -> Result<*mut u8> {
        // SAFETY: the range is inside a live buffer, and no conflicting work is in flight.
        unsafe { self.service.map(at, bytes, write) }.map_err(failed_to("map memory"))
    }

    unsafe fn unmap(&self, memory: Memory, mapped: *mut u8) -> Result<()> {
        // SAFETY: `map` gave this address for this buffer, and nothing uses it any more.
        unsafe { command_queue::unmap(Handle(self.service.raw()), memory, mapped) }
            .map_err(failed_to("unmap memory"))
    }

    fn stream(&self, priority: Priority, is_timed: bool) -> Result<Option<Box<dyn Stream>>> {
        let hinted = self.info.has_extension("cl_khr_priority_hints");
        let priority = if hinted { priority } else { Priority::Normal };
        let queue = CommandQueue::new(self.context, self.device, priority, is_timed)?;
        let seen = self.lock_pages(EVENT_SLOTS * size_of::<u32>());
        let seen = seen.map_err(failed_to("make a queue"))?;
        let faults = self.create_buffer(CL_MEM_READ_WRITE, size_of::<super::FaultRecord>());
        let faults = faults.map_err(failed_to("make a queue"))?;
        Ok(Some(Box::new(OpenClStream::new(queue, faults, seen, is_timed))))
    }

    fn compile(&self, text: &str, compilations: &Counter) -> Result<Arc<dyn Binary>> {
        let Self { context, device, build_options, .. } = *self;
        let text = format!("#pragma OPENCL FP_CONTRACT OFF\n#line 1\n{text}");
        let program = Arc::new(self.cache.load_or_compile(
            &text,
            compilations,
            |image| BuiltProgram::from_image(context, device, &image, build_options),
            || BuiltProgram::from_source(context, device, &text, build_options),
            BuiltProgram::image,
        )?);
        if self.cache.is_on() && release_deletes_shared_files(self.info) {
            std::mem::forget(Arc::clone(&program));
        }
        Ok(program)
    }
}

#[cfg(test)]
mod tests {
    use opencl3::error_codes::CL_INVALID_CONTEXT;

    use super::*;

    #[test]
    fn out_of_resources_means_no_room_only_for_an_allocation() {
        assert!(if_room(Err(CL_OUT_OF_RESOURCES)).unwrap().is_none());
        assert_eq!(if_room(Err(CL_INVALID_CONTEXT)).unwrap_err().kind(), ErrorKind::Driver);
        assert_eq!(failed_to("finish")(CL_OUT_OF_RESOURCES).kind(), ErrorKind::Driver);
    }
}
