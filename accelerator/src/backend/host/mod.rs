//! The host: every kind of memory is its own, and work is native code on threads.

mod cores;
#[cfg(all(test, loom))]
mod model;
pub(super) mod pages;
mod sync;
mod threads;
mod workers;

use std::alloc::Layout;
use std::ops::Range;
use std::sync::Arc;

use isofold_core::{Error, ErrorKind, Result};

pub(crate) use cores::share_of_cores;
pub(crate) use threads::{Cut, Threads};

use super::{Binary, Driver, Memory, Stream, Target};
use crate::counters::Counter;
use crate::tuning::HOST_ALIGNMENT;
use crate::{MemoryKind, Priority};

pub(crate) struct Host;

impl Driver for Host {
    fn target(&self) -> Option<Target> {
        None
    }

    fn allocate(&self, _kind: MemoryKind, bytes: usize) -> Result<Option<Memory>> {
        let Ok(layout) = Layout::from_size_align(bytes, HOST_ALIGNMENT) else {
            return Ok(None);
        };
        // SAFETY: the size is not zero.
        let host = unsafe { std::alloc::alloc(layout) };
        if host.is_null() {
            return Ok(None);
        }
        pages::prefer_huge(host, bytes);
        Ok(Some(Memory::on_host(host)))
    }

    unsafe fn free(&self, _kind: MemoryKind, memory: Memory, bytes: usize) {
        // SAFETY: `allocate` gave this address for this layout, which it checked.
        unsafe {
            let layout = Layout::from_size_align_unchecked(bytes, HOST_ALIGNMENT);
            std::alloc::dealloc(memory.host, layout);
        }
    }

    unsafe fn adopt(&self, address: u64, _: Range<usize>) -> Result<Memory> {
        Ok(Memory::on_host(std::ptr::with_exposed_provenance_mut(address as usize)))
    }

    fn stream(&self, _: Priority, _: bool) -> Result<Option<Box<dyn Stream>>> {
        Ok(None)
    }

    fn compile(&self, _text: &str, _compilations: &Counter) -> Result<Arc<dyn Binary>> {
        Err(runs_no_source())
    }
}

pub(crate) fn runs_no_source() -> Error {
    let message = "the host runs no device source; open a `cuda` or `opencl` device";
    Error::new(ErrorKind::Unsupported, message)
}
