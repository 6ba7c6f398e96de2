//! Device programs: their text, and the cache that compiles each once for a device.

mod footprint;
mod parameters;
mod runs;
mod source;

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use isofold_core::{Error, ErrorKind, Result};
use isofold_kernel::internal::FaultSite;

pub(crate) use footprint::Footprint;
pub(crate) use parameters::Parameters;
pub(crate) use runs::GroupRuns;
pub(crate) use source::{
    ElementCode, Form, ProgramText, Skeleton, SkeletonText, element_parameters,
};

use crate::backend::{Binary, FaultRecord, Module, Stream};
use crate::counters::Counter;
use crate::device::Device;
use crate::lock;

/// Names an element or a skeleton without writing its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProgramKey(TypeId, u64);

impl ProgramKey {
    /// The key of the text that `T` stands for.
    pub(crate) fn of<T: ?Sized + 'static>() -> Self {
        Self(TypeId::of::<T>(), 0)
    }

    /// The key of one of several texts, each with a number below 2^16, that this one stands for.
    #[must_use]
    pub(crate) fn variant(self, variant: usize) -> Self {
        let variant = u16::try_from(variant).expect("a variant has 16 bits");
        Self(self.0, self.1 << 16 | u64::from(variant))
    }
}

/// The keys of a skeleton and an element, and the element's form.
pub(crate) type WholeKey = (ProgramKey, ProgramKey, Form);

pub(crate) struct Program {
    name: String,
    entries: Vec<String>,
    constants: Vec<String>,
    binary: Arc<dyn Binary>,
    fault_number: Option<u32>,
}

impl Program {
    pub(crate) fn load(&self, stream: &dyn Stream) -> Result<Box<dyn Module>> {
        stream.load(&self.binary, &self.entries, &self.constants).map_err(|error| self.blame(error))
    }

    /// What the program's kernels write in a fault record, or 0 if they cannot fault.
    pub(crate) fn fault_number(&self) -> u32 {
        self.fault_number.unwrap_or(0)
    }

    pub(crate) fn blame(&self, error: Error) -> Error {
        blame(&self.name, error)
    }
}

pub(crate) fn blame(kernel: &str, error: Error) -> Error {
    Error::new(error.kind(), format!("kernel `{kernel}`: {error}"))
}

pub(crate) fn too_many_locals(bytes: usize, limit: usize) -> Error {
    let message = format!(
        "its variables and temporaries take {bytes} bytes, and the limit here is {limit}; \
         give each index a row of an output"
    );
    Error::new(ErrorKind::Unsupported, message)
}

/// Stays empty after a failure, since a device that was out of memory may have room later.
type Compiled = Arc<Mutex<Option<Arc<Program>>>>;

/// A device's programs. Threads that want the same new one wait for one compilation.
#[derive(Default)]
pub(crate) struct Programs {
    compiled: Mutex<HashMap<WholeKey, Compiled>>,
    /// Entry `n - 1` explains the faults of number `n`.
    faults: Mutex<Vec<(String, &'static [FaultSite])>>,
}

impl Programs {
    pub(crate) fn get_or_compile(
        &self,
        device: &Device,
        compilations: &Counter,
        key: WholeKey,
        text: impl FnOnce() -> ProgramText,
    ) -> Result<Arc<Program>> {
        let compiled = Arc::clone(lock(&self.compiled).entry(key).or_default());
        let mut compiled = lock(&compiled);
        Ok(Arc::clone(match &mut *compiled {
            Some(program) => program,
            empty => empty.insert(Arc::new(self.compile(device, compilations, text())?)),
        }))
    }

    fn compile(
        &self,
        device: &Device,
        compilations: &Counter,
        program: ProgramText,
    ) -> Result<Program> {
        let ProgramText { name, text, entries, constants, sites } = program;
        let binary =
            device.backend.compile(&text, compilations).map_err(|error| blame(&name, error))?;
        let fault_number = (!sites.is_empty()).then(|| {
            let mut faults = lock(&self.faults);
            faults.push((name.clone(), sites));
            faults.len() as u32
        });
        Ok(Program { name, entries, constants, binary, fault_number })
    }

    /// The error, and the launch's place on its timeline. `None` for a record that holds no fault.
    pub(crate) fn describe_fault(&self, record: FaultRecord) -> Option<(u64, Error)> {
        let [header, index, limit, launch] = record;
        let (number, site) = (header as u32 as usize, (header >> 32) as usize);
        let faults = lock(&self.faults);
        let (name, sites) = faults.get(number.checked_sub(1)?)?;
        let fault = sites[site - 1].fault(index, limit);
        Some((launch, blame(name, Error::new(ErrorKind::Kernel, fault.to_string()))))
    }
}
