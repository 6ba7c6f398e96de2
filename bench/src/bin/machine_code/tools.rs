//! From CUDA source to a listing of machine code, through NVRTC and `nvdisasm`.

use std::ffi::{CStr, CString};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use cudarc::nvrtc::{result as nvrtc, sys};

/// Those of isofold's CUDA back end, on an H100.
const OPTIONS: [&str; 6] = [
    "--fmad=false",
    "--ftz=false",
    "--prec-div=true",
    "--prec-sqrt=true",
    "--std=c++17",
    "--gpu-architecture=sm_90",
];

/// Call this first: cudarc panics where there is no NVRTC, and this says how to get one.
pub(crate) fn nvrtc_version() -> Result<String> {
    // SAFETY: this only tries to load the library.
    let is_present = unsafe { sys::is_culib_present() };
    ensure!(is_present, "no libnvrtc on LD_LIBRARY_PATH; `cargo xtask bench machine_code` gets it");
    let (mut major, mut minor) = (0, 0);
    // SAFETY: both pointers are to live integers.
    unsafe { sys::nvrtcVersion(&mut major, &mut minor) }.result()?;
    Ok(format!("{major}.{minor}"))
}

/// Also leaves the source, the cubin and the listing in files named `stem`.
pub(crate) fn listing(source: &str, stem: &Path) -> Result<String> {
    let cubin = stem.with_extension("cubin");
    fs::write(stem.with_extension("cu"), source)?;
    fs::write(&cubin, compile(source)?)?;
    let output = Command::new("nvdisasm").arg(&cubin).output();
    let output = output.context("cannot run nvdisasm; `cargo xtask bench machine_code` gets it")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    fs::write(stem.with_extension("sass"), &output.stdout)?;
    Ok(String::from_utf8(output.stdout)?)
}

/// The program is never destroyed, since the process makes few and ends soon.
fn compile(source: &str) -> Result<Vec<u8>> {
    let source = CString::new(source)?;
    let program = nvrtc::create_program(&source, Some(c"kernel.cu"))?;
    // SAFETY: the program and its source are alive.
    if unsafe { nvrtc::compile_program(program, &OPTIONS) }.is_err() {
        // SAFETY: the program is alive.
        let log = unsafe { nvrtc::get_program_log(program) }?;
        bail!("{}", CStr::from_bytes_until_nul(bytemuck::cast_slice(&log))?.to_string_lossy());
    }
    let mut size = 0;
    // SAFETY: the program is compiled, and the cubin has room for the size that NVRTC gave.
    unsafe {
        sys::nvrtcGetCUBINSize(program, &mut size).result()?;
        let mut cubin = vec![0_u8; size];
        sys::nvrtcGetCUBIN(program, cubin.as_mut_ptr().cast()).result()?;
        Ok(cubin)
    }
}
