//! Loads compiled programs and launches their kernels.

use std::ffi::c_void;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{DriverError, result as driver};
use isofold_core::{Error, ErrorKind, Result};

use super::nvrtc::Images;
use super::stream::address;
use super::{Context, failed_to};
use crate::backend::{Binary, Geometry, LaunchArgument, Module, Place, c_string, no_such_entry};
use crate::invalid;

struct LoadedModule(Context, sys::CUmodule);

// SAFETY: a module may be used from any thread.
unsafe impl Send for LoadedModule {}
// SAFETY: as above.
unsafe impl Sync for LoadedModule {}

impl LoadedModule {
    fn new(context: Context, image: &[u8]) -> Result<Arc<Self>> {
        // SAFETY: the image is a whole cubin, or PTX that ends in a NUL.
        let module = context.run(|| unsafe { driver::module::load_data(image.as_ptr().cast()) });
        Ok(Arc::new(Self(context, module.map_err(failed_to_load)?)))
    }

    /// The address and size of a variable, if the module has it.
    fn symbol(&self, name: &str) -> Result<Option<(sys::CUdeviceptr, usize)>> {
        let name = c_string(name)?;
        // SAFETY: the module is loaded.
        if_found(self.0.run(|| unsafe { driver::module::get_global(self.1, name) }))
    }
}

fn failed_to_load(error: DriverError) -> Error {
    match error.0 {
        CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION => Error::new(
            ErrorKind::Driver,
            "the CUDA driver is too old for this NVRTC; update it, or put the NVRTC of its own \
             CUDA version first on LD_LIBRARY_PATH (for CUDA 12, PyPI's nvidia-cuda-nvrtc-cu12)",
        ),
        _ => failed_to("load a program")(error),
    }
}

impl Drop for LoadedModule {
    fn drop(&mut self) {
        // SAFETY: those who launch from a module wait for their kernels before they let it go.
        let _ = self.0.run(|| unsafe { driver::module::unload(self.1) });
    }
}

pub(super) struct CudaBinary {
    /// The form that the driver took.
    image: Vec<u8>,
    /// Serves every stream if the program has no constants.
    shared: Arc<LoadedModule>,
}

impl Binary for CudaBinary {}

impl CudaBinary {
    /// `image` is one of NVRTC's, whole.
    pub(super) fn load(context: Context, image: Vec<u8>) -> Result<Self> {
        LoadedModule::new(context, &image).map(|shared| Self { image, shared })
    }

    pub(super) fn load_either(context: Context, images: Images) -> Result<Self> {
        Self::load(context, images.cubin).or_else(|as_cubin| {
            Self::load(context, images.ptx).map_err(|as_ptx| {
                // The PTX is only the fallback, and may fail for a lesser reason.
                Error::new(as_cubin.kind(), format!("as a cubin: {as_cubin}; as PTX: {as_ptx}"))
            })
        })
    }

    pub(super) fn image(&self) -> &[u8] {
        &self.image
    }
}

struct Symbol {
    /// `None` if the compiler dropped a constant that nothing reads.
    address: Option<sys::CUdeviceptr>,
    version: u64,
}

pub(super) struct Functions {
    module: Arc<LoadedModule>,
    stream: sys::CUstream,
    functions: Vec<sys::CUfunction>,
    symbols: Vec<Symbol>,
    resident_groups: Option<usize>,
    /// The dynamic shared memory that the driver has granted. Only a lone entry takes any.
    shared_bytes: u32,
    /// A launch's device addresses, and the pointers to all its arguments.
    addresses: Vec<sys::CUdeviceptr>,
    pointers: Vec<*mut c_void>,
}

// SAFETY: the handles may be used from any thread, and `pointers` is read only within a launch.
unsafe impl Send for Functions {}

impl Functions {
    pub(super) fn new(
        stream: sys::CUstream,
        binary: &CudaBinary,
        entries: &[String],
        constants: &[String],
    ) -> Result<Self> {
        let context = binary.shared.0;
        // A constant belongs to its module, so each stream needs its own to see its own values.
        let module = match constants {
            [] => Arc::clone(&binary.shared),
            _ => LoadedModule::new(context, &binary.image)?,
        };
        let function = |entry: &String| {
            let name = c_string(entry)?;
            // SAFETY: the module is loaded.
            let found = context.run(|| unsafe { driver::module::get_function(module.1, name) });
            if_found(found)?.ok_or_else(|| no_such_entry(entry))
        };
        let symbol = |constant: &String| {
            Ok(Symbol { address: module.symbol(constant)?.map(|(address, _)| address), version: 0 })
        };
        let functions = entries.iter().map(function).collect::<Result<_>>()?;
        let symbols = constants.iter().map(symbol).collect::<Result<_>>()?;
        let (addresses, pointers) = Default::default();
        Ok(Self {
            module,
            stream,
            functions,
            symbols,
            resident_groups: None,
            shared_bytes: 0,
            addresses,
            pointers,
        })
    }

    /// # Safety
    /// As for `Module::launch`.
    unsafe fn update_constants(&mut self, arguments: &[LaunchArgument]) -> Result<(), DriverError> {
        let constants = arguments.iter().filter_map(|argument| match *argument {
            LaunchArgument::Constant { memory, bytes, version } => Some((memory, bytes, version)),
            _ => None,
        });
        for (symbol, (memory, bytes, version)) in self.symbols.iter_mut().zip(constants) {
            if let Some(address) = symbol.address.filter(|_| symbol.version != version) {
                // SAFETY: constants come in the order of their symbols and have their sizes, and
                // the memory stays allocated until the kernel after this copy is done.
                unsafe { sys::cuMemcpyAsync(address, memory.handle, bytes, self.stream).result()? };
                symbol.version = version;
            }
        }
        Ok(())
    }

    fn point_at(&mut self, arguments: &[LaunchArgument], values: &[u8]) {
        self.addresses.clear();
        self.addresses.extend(arguments.iter().map(|argument| match *argument {
            LaunchArgument::Array(at) | LaunchArgument::Pointer(at) => address(at),
            _ => 0,
        }));
        self.pointers.clear();
        self.pointers.extend(arguments.iter().zip(&self.addresses).filter_map(
            |(argument, address)| {
                let pointer: *const c_void = match argument {
                    LaunchArgument::Array(_) | LaunchArgument::Pointer(_) => {
                        std::ptr::from_ref(address).cast()
                    }
                    LaunchArgument::Value(bytes) => values[bytes.clone()].as_ptr().cast(),
                    LaunchArgument::Constant { .. } => return None,
                };
                Some(pointer.cast_mut())
            },
        ));
    }
}

fn if_found<T>(outcome: Result<T, DriverError>) -> Result<Option<T>> {
    match outcome {
        Err(DriverError(CUresult::CUDA_ERROR_NOT_FOUND)) => Ok(None),
        outcome => outcome.map(Some).map_err(failed_to("load a kernel")),
    }
}

impl Module for Functions {
    fn resident_groups(&mut self, group_size: usize) -> Option<usize> {
        if self.resident_groups.is_none() {
            // SAFETY: the function's module is loaded.
            let groups = self.module.0.run(|| unsafe {
                driver::occupancy::max_active_block_per_multiprocessor(
                    self.functions[0],
                    group_size as i32,
                    0,
                )
            });
            self.resident_groups = groups.ok().map(|groups| groups.max(1) as usize);
        }
        self.resident_groups
    }

    unsafe fn set_symbol(&mut self, name: &str, from: Place, bytes: usize) -> Result<()> {
        let (symbol, size) = self.module.symbol(name)?.ok_or_else(|| {
            invalid(format!(
                "the source has no symbol `{name}`; it must be outside any namespace, and not static"
            ))
        })?;
        if bytes > size {
            return Err(invalid(format!("`{name}` has {size} bytes, and cannot take {bytes}")));
        }
        // SAFETY: the symbol has room, and the source stays allocated until the copy is done.
        let copy =
            || unsafe { sys::cuMemcpyAsync(symbol, address(from), bytes, self.stream).result() };
        self.module.0.run(copy).map_err(failed_to("set a symbol"))
    }

    unsafe fn launch(
        &mut self,
        entry: usize,
        geometry: Geometry,
        arguments: &[LaunchArgument],
        values: &[u8],
    ) -> Result<()> {
        // An extent past 32 bits stays one that the driver refuses.
        let narrow = |extent: usize| u32::try_from(extent).unwrap_or(u32::MAX);
        let (grid, block) =
            (geometry.groups.map(narrow).into(), geometry.group_size.map(narrow).into());
        self.point_at(arguments, values);
        let context = self.module.0;
        // SAFETY: the stream is alive, and `pointers` has one live value of the right type for each
        // parameter, which the driver copies. The arrays stay allocated until the kernel is done.
        let launched = context.run(|| unsafe {
            self.update_constants(arguments)?;
            let (function, shared) = (self.functions[entry], narrow(geometry.shared_bytes));
            // A kernel that does not ask gets 48 KiB, less its static shared memory.
            if shared > self.shared_bytes {
                let limit =
                    sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
                sys::cuFuncSetAttribute(function, limit, shared.try_into().unwrap_or(i32::MAX))
                    .result()?;
                self.shared_bytes = shared;
            }
            driver::launch_kernel(function, grid, block, shared, self.stream, &mut self.pointers)
        });
        launched.map_err(|error| {
            Error::new(ErrorKind::Launch, failed_to("launch it")(error).to_string())
        })
    }
}
