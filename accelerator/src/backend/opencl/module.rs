//! Builds programs and launches their kernels.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use isofold_core::{Error, ErrorKind, Result};
use opencl3::command_queue::enqueue_nd_range_kernel;
use opencl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_KERNEL_NAME};
use opencl3::kernel::{create_kernel, release_kernel, set_kernel_arg};
use opencl3::program::{self, CL_PROGRAM_BINARIES, CL_PROGRAM_BUILD_LOG};
use opencl3::types::{cl_int, cl_program};

use super::event::ClEvent;
use super::stream::Starter;
use super::{Handle, failed_to};
use crate::backend::{Binary, Geometry, LaunchArgument, Module, c_string, no_such_entry};
use crate::invalid;

pub(super) struct BuiltProgram(Handle);

impl Binary for BuiltProgram {}

impl BuiltProgram {
    pub(super) fn from_source(
        context: Handle,
        device: Handle,
        text: &str,
        options: &CStr,
    ) -> Result<Self> {
        Self::build(program::create_program_with_source(context.0, &[text]), device, options)
    }

    /// `image` is what [`Self::image`] gave on a device like this one, whole.
    pub(super) fn from_image(
        context: Handle,
        device: Handle,
        image: &[u8],
        options: &CStr,
    ) -> Result<Self> {
        // SAFETY: the context was made for this device, which gets one image.
        let created =
            unsafe { program::create_program_with_binary(context.0, &[device.0], &[image]) };
        Self::build(created, device, options)
    }

    /// `None` if the driver has no binary to give.
    pub(super) fn image(&self) -> Option<Vec<u8>> {
        let images = program::get_program_info(self.0.0, CL_PROGRAM_BINARIES).ok()?;
        Vec::<Vec<u8>>::from(images).pop().filter(|image| !image.is_empty())
    }

    fn build(created: Result<cl_program, cl_int>, device: Handle, options: &CStr) -> Result<Self> {
        let built = Self(Handle(created.map_err(failed_to("take a program"))?));
        match program::build_program(built.0.0, &[device.0], options, None, null_mut()) {
            Err(CL_BUILD_PROGRAM_FAILURE) => {
                let log =
                    program::get_program_build_info(built.0.0, device.0, CL_PROGRAM_BUILD_LOG);
                let log = String::from(log.map_err(failed_to("give the compiler's log"))?);
                Err(Error::new(
                    ErrorKind::Kernel,
                    format!("OpenCL cannot compile it:\n{}", log.trim()),
                ))
            }
            outcome => outcome.map(|()| built).map_err(failed_to("build a program")),
        }
    }
}

impl Drop for BuiltProgram {
    fn drop(&mut self) {
        // SAFETY: this gives up its own reference, and kernels hold theirs.
        let _ = unsafe { program::release_program(self.0.0) };
    }
}

/// Kernel objects keep their arguments, so each queue has its own.
pub(super) struct Kernels {
    starter: Starter,
    kernels: Vec<Handle>,
}

impl Kernels {
    pub(super) fn new(
        starter: Starter,
        program: &BuiltProgram,
        entries: &[String],
    ) -> Result<Self> {
        let mut loaded = Self { starter, kernels: Vec::new() };
        for entry in entries {
            let kernel =
                create_kernel(program.0.0, &c_string(entry)?).map_err(|code| match code {
                    CL_INVALID_KERNEL_NAME => no_such_entry(entry),
                    code => failed_to("load a kernel")(code),
                })?;
            loaded.kernels.push(Handle(kernel));
        }
        Ok(loaded)
    }
}

impl Module for Kernels {
    unsafe fn launch(
        &mut self,
        entry: usize,
        geometry: Geometry,
        arguments: &[LaunchArgument],
        values: &[u8],
    ) -> Result<()> {
        let kernel = self.kernels[entry].0;
        let mut index = 0;
        let mut set = |bytes: usize, value: *const c_void| {
            index += 1;
            // SAFETY: each value holds as many bytes, and the driver copies it.
            unsafe { set_kernel_arg(kernel, index - 1, bytes, value) }.map_err(|code| {
                let cause = failed_to("take an argument")(code);
                Error::new(ErrorKind::Launch, format!("argument {index}: {cause}"))
            })
        };
        for argument in arguments {
            let mut set_word = |word: u64| set(size_of::<u64>(), (&raw const word).cast());
            match argument {
                LaunchArgument::Array(at) => {
                    set_word(at.memory.handle).and_then(|()| set_word(at.offset as u64))?
                }
                LaunchArgument::Pointer(at) if at.offset != 0 => {
                    return Err(invalid(
                        "an OpenCL buffer has no offset: pass the whole array, and the offset as a value",
                    ));
                }
                LaunchArgument::Pointer(at) => set_word(at.memory.handle)?,
                LaunchArgument::Constant { memory, .. } => set_word(memory.handle)?,
                LaunchArgument::Value(bytes) => {
                    set(bytes.len(), values[bytes.clone()].as_ptr().cast())?
                }
            }
        }
        if geometry.shared_bytes > 0 {
            set(geometry.shared_bytes, null())?;
        }
        let local = geometry.group_size;
        let global: [usize; 3] = std::array::from_fn(|axis| geometry.groups[axis] * local[axis]);
        let axes = global.iter().rposition(|&threads| threads > 1).unwrap_or(0) as u32 + 1;
        // SAFETY: the queue is alive, every parameter has just been set to a value of its type, and
        // the buffers stay allocated until the kernel is done. Both sizes have all three axes.
        let launched: Result<_, cl_int> = unsafe {
            enqueue_nd_range_kernel(
                self.starter.queue.0,
                kernel,
                axes,
                null(),
                global.as_ptr(),
                local.as_ptr(),
                0,
                null(),
            )
        };
        launched
            .and_then(|command| self.starter.start(ClEvent::new(command)))
            .map_err(|code| Error::new(ErrorKind::Launch, failed_to("launch it")(code).to_string()))
    }
}

impl Drop for Kernels {
    fn drop(&mut self) {
        for kernel in &self.kernels {
            // SAFETY: this gives up its own reference, and queued launches hold theirs.
            let _ = unsafe { release_kernel(kernel.0) };
        }
    }
}
