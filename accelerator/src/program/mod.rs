//! Device programs: their text, and the cache that compiles each once for a device.

mod source;

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use isofold_core::{Error, ErrorKind, Result};

pub(crate) use source::{FaultText, ProgramText, Source};

use crate::backend::{Binary, FaultRecord, Module, Stream};
use crate::constant::require_constant_room;
use crate::device::Device;
use crate::lock;

/// Names a source without building it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ProgramKey(TypeId, u64);

impl ProgramKey {
    /// The key of the source that `T` stands for.
    pub(crate) fn of<T: ?Sized + 'static>() -> Self {
        Self(TypeId::of::<T>(), 0)
    }

    /// The key of one of several sources that the type stands for.
    #[must_use]
    pub(crate) fn variant(self, variant: u64) -> Self {
        Self(self.0, variant)
    }
}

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

    /// What the program's kernels write in a fault record, if they can fault.
    pub(crate) fn fault_number(&self) -> Option<u32> {
        self.fault_number
    }

    pub(crate) fn blame(&self, error: Error) -> Error {
        blame(&self.name, error)
    }
}

pub(crate) fn blame(kernel: &str, error: Error) -> Error {
    Error::new(error.kind(), format!("kernel `{kernel}`: {error}"))
}

/// Stays empty after a failure, since a device that was out of memory may have room later.
type Compiled = Arc<Mutex<Option<Arc<Program>>>>;

/// A device's programs. Threads that want the same new one wait for one compilation.
#[derive(Default)]
pub(crate) struct Programs {
    compiled: Mutex<HashMap<(ProgramKey, ProgramKey), Compiled>>,
    /// Entry `n - 1` explains the faults of number `n`.
    faults: Mutex<Vec<(String, FaultText)>>,
}

impl Programs {
    pub(crate) fn get_or_compile(
        &self,
        device: &Device,
        key: (ProgramKey, ProgramKey),
        text: impl FnOnce() -> Result<ProgramText>,
    ) -> Result<Arc<Program>> {
        let compiled = Arc::clone(lock(&self.compiled).entry(key).or_default());
        let mut compiled = lock(&compiled);
        Ok(Arc::clone(match &mut *compiled {
            Some(program) => program,
            empty => empty.insert(Arc::new(self.compile(device, text()?)?)),
        }))
    }

    fn compile(&self, device: &Device, program: ProgramText) -> Result<Program> {
        let ProgramText { name, text, entries, constants, constant_bytes, faults } = program;
        require_constant_room(format_args!("kernel `{name}`"), constant_bytes)?;
        let target = device.target()?;
        let text = format!(
            "#define CPU_SHAPED {}\n#define GROUP_SIZE {}\n{text}",
            u8::from(target.cpu_shaped),
            target.group_size
        );
        let binary = device.backend.compile(&text).map_err(|error| blame(&name, error))?;
        let fault_number = faults.map(|explain| {
            let mut faults = lock(&self.faults);
            faults.push((name.clone(), explain));
            faults.len() as u32
        });
        Ok(Program { name, entries, constants, binary, fault_number })
    }

    /// `None` for a record that holds no fault.
    pub(crate) fn describe_fault(&self, [header, details @ ..]: FaultRecord) -> Option<Error> {
        let (number, code) = (header as u32 as usize, (header >> 32) as u32);
        let faults = lock(&self.faults);
        let (name, explain) = faults.get(number.checked_sub(1)?)?;
        Some(blame(name, Error::new(ErrorKind::Kernel, explain(code, details))))
    }
}
