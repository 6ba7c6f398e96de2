//! Builds `openmp.c` for this processor, and calls it.

use std::ffi::c_int;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use libloading::Library;

pub(crate) struct OpenMp {
    serial: unsafe extern "C" fn(*const f64, usize) -> f64,
    parallel: unsafe extern "C" fn(*const f64, usize, c_int) -> f64,
}

impl OpenMp {
    pub(crate) fn build() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let (source, built) = (folder.path().join("openmp.c"), folder.path().join("openmp.so"));
        std::fs::write(&source, include_str!("openmp.c"))?;
        let flags = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC", "-o"];
        let status = Command::new("cc").args(flags).args([&built, &source]).status();
        ensure!(status.context("cc")?.success(), "the peer needs a C compiler with OpenMP");
        // SAFETY: the library is the source above, whose functions have these types. It is never
        // unloaded, since its threads outlive a call.
        unsafe {
            let library = Box::leak(Box::new(Library::new(built)?));
            Ok(Self {
                serial: *library.get(b"serial_sum")?,
                parallel: *library.get(b"parallel_sum")?,
            })
        }
    }

    pub(crate) fn serial_sum(&self, terms: &[f64]) -> f64 {
        // SAFETY: it reads this many terms.
        unsafe { (self.serial)(terms.as_ptr(), terms.len()) }
    }

    pub(crate) fn parallel_sum(&self, terms: &[f64], threads: usize) -> f64 {
        // SAFETY: it reads this many terms.
        unsafe { (self.parallel)(terms.as_ptr(), terms.len(), threads as c_int) }
    }
}
