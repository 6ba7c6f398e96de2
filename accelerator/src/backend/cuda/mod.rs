//! CUDA through the driver API, in the device's primary context, which other libraries share.

mod event;
mod module;
mod nvrtc;
mod stream;

use std::ops::Range;
use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUdevice_attribute, CUresult};
use cudarc::driver::{DriverError, result as driver};
use isofold_core::{Error, ErrorKind, Result};
use isofold_devinfo::{DeviceId, DeviceInfo};

use super::cache::Cache;
use super::host::Host;
use super::{Binary, Driver, Memory, Stream, Target};
use crate::counters::Counter;
use crate::{MemoryKind, Priority, invalid};
use module::CudaBinary;

fn failed_to(action: &'static str) -> impl Fn(DriverError) -> Error {
    move |error| {
        let out_of_memory = error.0 == CUresult::CUDA_ERROR_OUT_OF_MEMORY;
        let kind = if out_of_memory { ErrorKind::OutOfMemory } else { ErrorKind::Driver };
        let cause = error.error_string().unwrap_or_default().to_string_lossy();
        Error::new(kind, format!("CUDA failed to {action}: {cause} ({:?})", error.0))
    }
}

/// A primary context that stays retained until the process ends.
#[derive(Clone, Copy)]
struct Context(sys::CUcontext);

// SAFETY: the driver API may be called from any thread that has made the context current.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    /// Makes driver calls in this context, whichever one the thread used last.
    fn run<T>(self, calls: impl FnOnce() -> Result<T, DriverError>) -> Result<T, DriverError> {
        // SAFETY: the context is never released.
        unsafe { driver::ctx::set_current(self.0) }.and_then(|()| calls())
    }

    fn allocate(self, kind: MemoryKind, bytes: usize) -> Result<Memory, DriverError> {
        // SAFETY: the memory is handed on as untyped addresses.
        self.run(|| unsafe {
            if kind == MemoryKind::Pinned {
                let flags = sys::CU_MEMHOSTALLOC_PORTABLE | sys::CU_MEMHOSTALLOC_DEVICEMAP;
                // With unified addressing the device uses the host's address.
                let host = driver::malloc_host(bytes, flags)?.cast::<u8>();
                Ok(Memory { handle: host.expose_provenance() as u64, host })
            } else if kind == MemoryKind::Unified {
                let handle =
                    driver::malloc_managed(bytes, sys::CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL)?;
                Ok(Memory { handle, host: std::ptr::with_exposed_provenance_mut(handle as usize) })
            } else {
                Ok(Memory { handle: driver::malloc_sync(bytes)?, host: null_mut() })
            }
        })
    }

    /// The device that holds an address. `None` for pinned and managed memory, which all reach.
    fn device_of(self, address: u64) -> Result<Option<usize>, DriverError> {
        use sys::CUpointer_attribute as Attribute;
        let ask = |attribute| {
            let mut value = 0_u32;
            // SAFETY: each of the three attributes fits 32 bits, and the address is not followed.
            let get = || unsafe {
                sys::cuPointerGetAttribute((&raw mut value).cast(), attribute, address).result()
            };
            self.run(get).map(|()| value)
        };
        let on_a_device = ask(Attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE)?
            == sys::CUmemorytype::CU_MEMORYTYPE_DEVICE as u32
            && ask(Attribute::CU_POINTER_ATTRIBUTE_IS_MANAGED)? == 0;
        let ordinal = || ask(Attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
        on_a_device.then(|| Ok(ordinal()? as usize)).transpose()
    }

    /// # Safety
    /// As for `Driver::free`.
    unsafe fn free(self, kind: MemoryKind, memory: Memory) {
        // SAFETY: `allocate` made the unused memory with the call that pairs with this kind's.
        // A failure only leaks it.
        let _ = self.run(|| unsafe {
            match kind {
                MemoryKind::Pinned => driver::free_host(memory.host.cast()),
                _ => driver::free_sync(memory.handle),
            }
        });
    }
}

pub(super) struct Cuda {
    info: &'static DeviceInfo,
    context: Context,
    compiler: nvrtc::Compiler,
    cache: Cache,
    /// Without this the host faults on managed memory while any kernel runs.
    shares_managed_memory: bool,
}

impl Cuda {
    pub(super) fn open(info: &'static DeviceInfo) -> Result<Self> {
        let ordinal = info.cuda_ordinal().expect("a CUDA device has an ordinal");
        let (major, minor) = info.compute_capability().expect("a CUDA device has a capability");
        let compiler = nvrtc::Compiler::for_device(10 * major + minor)?;
        let open = || {
            let device = driver::device::get(ordinal as i32)?;
            let attribute = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS;
            // SAFETY: the driver has just given this device.
            unsafe {
                Ok((
                    driver::device::get_attribute(device, attribute)?,
                    driver::primary_ctx::retain(device)?,
                ))
            }
        };
        let (concurrent, context) = open().map_err(failed_to("open the device"))?;
        Ok(Self {
            info,
            context: Context(context),
            cache: compiler.cache(info),
            compiler,
            shares_managed_memory: concurrent != 0,
        })
    }
}

impl Driver for Cuda {
    fn target(&self) -> Option<Target> {
        Some(Target::CUDA)
    }

    fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Option<Memory>> {
        if kind == MemoryKind::Host {
            return Host.allocate(kind, bytes);
        }
        if kind == MemoryKind::Unified && !self.shares_managed_memory {
            let message = format!(
                "{} has no unified memory that the host may use while kernels run; use device or pinned",
                self.info.id()
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        // The driver grants managed memory of any size, and fails only when it is touched.
        let both = self.info.memory_size().saturating_add(DeviceId::HOST.info()?.memory_size());
        if bytes as u64 > both {
            return Ok(None);
        }
        match self.context.allocate(kind, bytes) {
            Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(None),
            // The system may refuse to lock the pages.
            Err(DriverError(
                CUresult::CUDA_ERROR_INVALID_VALUE | CUresult::CUDA_ERROR_OPERATING_SYSTEM,
            )) if kind == MemoryKind::Pinned => Ok(None),
            outcome => outcome.map(Some).map_err(failed_to("allocate memory")),
        }
    }

    unsafe fn free(&self, kind: MemoryKind, memory: Memory, bytes: usize) {
        // SAFETY: the memory is unused, and `allocate` took it from there for this kind.
        unsafe {
            match kind {
                MemoryKind::Host => Host.free(kind, memory, bytes),
                _ => self.context.free(kind, memory),
            }
        }
    }

    unsafe fn adopt(&self, handle: u64, bytes: Range<usize>) -> Result<Memory> {
        // A pool may map several allocations side by side, so the two ends need not share one.
        for offset in [bytes.start, bytes.end - 1] {
            let address = handle.saturating_add(offset as u64);
            let owner = self.context.device_of(address).map_err(|_| {
                invalid(format!("{address:#x} is not in memory that CUDA has allocated"))
            })?;
            if let Some(owner) = owner.filter(|&owner| Some(owner) != self.info.cuda_ordinal()) {
                let id = self.info.id();
                return Err(invalid(format!("{address:#x} is on cuda:{owner}, and not on {id}")));
            }
        }
        Ok(Memory { handle, host: null_mut() })
    }

    fn stream(&self, priority: Priority, _: bool) -> Result<Option<Box<dyn Stream>>> {
        let stream = stream::CudaStream::new(self.context, priority);
        Ok(Some(Box::new(stream.map_err(failed_to("make a queue"))?)))
    }

    fn compile(&self, text: &str, compilations: &Counter) -> Result<Arc<dyn Binary>> {
        Ok(Arc::new(self.cache.load_or_compile(
            text,
            compilations,
            |image| CudaBinary::load(self.context, image),
            || CudaBinary::load_either(self.context, self.compiler.compile(text)?),
            |binary| Some(binary.image().to_vec()),
        )?))
    }
}
