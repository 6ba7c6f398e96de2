//! OpenCL 1.2, for CPUs and GPUs.

mod module;
mod stream;

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use isofold_core::{Error, ErrorKind, Result};
use isofold_devinfo::{DeviceInfo, DeviceKind};
use opencl3::command_queue::{self as commands};
use opencl3::device::{CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, CL_FP_DENORM, Device};
use opencl3::error_codes::{
    CL_INVALID_BUFFER_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, ClError,
};
use opencl3::memory::{self, CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE};
use opencl3::types::{CL_BLOCKING, cl_int, cl_mem};

use super::cache::Cache;
use super::host::pages::{HUGE_PAGE, prefer_huge};
use super::{Backend, Binary, Memory, Place, Stack, Stream, Target};
use crate::counters::Counter;
use crate::tuning::GPU_GROUP_SIZE;
use crate::{Language, MemoryKind, Priority, invalid};
use module::BuiltProgram;
use stream::{CommandQueue, OpenClStream, PLAINLY_ZEROED_BYTES};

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
            service: CommandQueue::new(context, id, Priority::Normal)?,
            target: Target {
                language: Language::OpenCl,
                cpu_shaped,
                group_size,
                single_pass: false,
                stack: stack(info, group_size),
            },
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

impl Backend for OpenCl {
    fn target(&self) -> Option<Target> {
        Some(self.target)
    }

    fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Option<Memory>> {
        if kind == MemoryKind::Unified && !self.shares_host_memory {
            let message = format!("{} has no unified memory; use device or pinned", self.info.id());
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        if bytes as u64 > self.info.max_allocation_size() {
            return Ok(None);
        }
        let placement = if kind == MemoryKind::Device { 0 } else { CL_MEM_ALLOC_HOST_PTR };
        match self.create_buffer(CL_MEM_READ_WRITE | placement, bytes) {
            Ok(memory) => {
                self.prefer_huge_pages(memory, bytes);
                Ok(Some(memory))
            }
            Err(code) if is_out_of_memory(code) => Ok(None),
            Err(code) => Err(failed_to("allocate memory")(code)),
        }
    }

    unsafe fn free(&self, _kind: MemoryKind, memory: Memory, _bytes: usize) {
        // SAFETY: the caller gives up the one reference. A failure only leaks it.
        let _ = unsafe { memory::release_mem_object(buffer(memory)) };
    }

    unsafe fn map(&self, at: Place, bytes: usize, write: bool) -> Result<*mut u8> {
        let flags = if write { CL_MAP_READ | CL_MAP_WRITE } else { CL_MAP_READ };
        let (queue, buffer, mut mapped) = (self.service.raw(), buffer(at.memory), null_mut());
        // SAFETY: the range is inside a live buffer, and no conflicting work is in flight.
        let event = unsafe {
            commands::enqueue_map_buffer(
                queue,
                buffer,
                CL_BLOCKING,
                flags,
                at.offset,
                bytes,
                &mut mapped,
                0,
                null(),
            )
        };
        event.map(stream::Event::new).map_err(failed_to("map memory"))?;
        Ok(mapped.cast())
    }

    unsafe fn unmap(&self, memory: Memory, mapped: *mut u8) -> Result<()> {
        // SAFETY: `map` gave this address for this buffer, and nothing uses it any more.
        let event = unsafe {
            commands::enqueue_unmap_mem_object(
                self.service.raw(),
                buffer(memory),
                mapped.cast(),
                0,
                null(),
            )
        };
        event.and_then(|event| stream::Event::new(event).wait()).map_err(failed_to("unmap memory"))
    }

    fn stream(&self, priority: Priority) -> Result<Option<Box<dyn Stream>>> {
        let hinted = self.info.has_extension("cl_khr_priority_hints");
        let priority = if hinted { priority } else { Priority::Normal };
        let queue = CommandQueue::new(self.context, self.device, priority)?;
        let faults = self.create_buffer(CL_MEM_READ_WRITE, size_of::<super::FaultRecord>());
        Ok(Some(Box::new(OpenClStream::new(queue, faults.map_err(failed_to("make a queue"))?))))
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
