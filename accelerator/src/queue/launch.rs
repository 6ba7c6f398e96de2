//! Launches device programs, with no allocation after the first time.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use isofold_core::{Error, ErrorKind, Result};

use super::{Arguments, Label, Lists, RunQueue};
use crate::backend::Module;
use crate::lock;
use crate::program::{
    ElementCode, Footprint, Program, ProgramText, Skeleton, WholeKey, blame, element_parameters,
    too_many_locals,
};

/// A queue's programs, and the lists that each launch fills anew.
#[derive(Default)]
pub(super) struct LoadedPrograms {
    modules: HashMap<WholeKey, (Arc<Program>, Box<dyn Module>)>,
    lists: Lists,
}

impl RunQueue {
    /// Runs the element inside the skeleton, on an OpenCL or CUDA queue. A new pair is compiled.
    ///
    /// # Safety
    /// Nothing else reaches the arrays that either writes. The two stay inside their arrays, and
    /// positions do not race.
    pub(crate) unsafe fn run_program(
        &self,
        element: &dyn ElementCode,
        skeleton: &mut dyn Skeleton,
        label: Label,
    ) -> Result<()> {
        let target = self.device().target()?;
        let (bytes, stack) = (element.local_bytes(), target.stack);
        let refusal = || blame(element.name(), too_many_locals(bytes, stack.bytes));
        if bytes > stack.bytes && !stack.is_checked {
            return Err(refusal());
        }
        // Drivers take more than they promise, and compilers drop many of the copies that were
        // counted. So the driver decides, and a limit only explains its failure.
        // SAFETY: the two functions have the same contract.
        unsafe { self.load_and_launch(element, skeleton, label) }.map_err(|error| {
            let excess = match error.kind() {
                ErrorKind::InvalidArgument => None,
                _ if bytes > stack.bytes => Some(refusal()),
                _ => Footprint::of(element, skeleton, target)
                    .excess(target.limits)
                    .map(|excess| blame(element.name(), excess)),
            };
            match excess {
                Some(excess) => Error::new(ErrorKind::Unsupported, format!("{excess} ({error})")),
                None => error,
            }
        })
    }

    /// # Safety
    /// As for `run_program`.
    unsafe fn load_and_launch(
        &self,
        element: &dyn ElementCode,
        skeleton: &mut dyn Skeleton,
        label: Label,
    ) -> Result<()> {
        let (device, form) = (self.device(), element.form());
        let LoadedPrograms { modules, lists } = &mut *lock(&self.0.programs);
        let (program, module) = match modules.entry((skeleton.key(), element.key(), form)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let target = device.target()?;
                let text = || ProgramText::new(element, skeleton, target);
                let compilations = &self.runner().0.tally.compilations;
                let loaded = label.time_compilation(|| {
                    let program =
                        device.programs.get_or_compile(device, compilations, *entry.key(), text)?;
                    program.load(&*self.timeline().stream).map(|module| (program, module))
                });
                entry.insert(loaded?)
            }
        };
        let passes = skeleton.plan(&mut **module)?;
        let mut arguments = Arguments::new(self, lists);
        (arguments.narrow, arguments.fault_number) = (form.narrow, program.fault_number());
        element_parameters(element, skeleton, &mut arguments)
            .map_err(|error| program.blame(error))?;
        skeleton.parameters(&mut arguments)?;
        if passes.iter().all(Option::is_none) {
            return Ok(());
        }
        let _recording = self.timeline().hold_fault_record();
        // SAFETY: the same functions listed the parameters and the arguments, and this function's
        // contract covers what the program does with them.
        let launched = unsafe { arguments.launch(&mut **module, &passes, label) };
        launched.map(drop).map_err(|error| program.blame(error))
    }
}
