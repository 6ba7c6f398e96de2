//! What a program takes of a device's room for arguments and constants.

use isofold_core::{Error, ErrorKind, Result};

use super::{ElementCode, Parameters, Skeleton, element_parameters};
use crate::Language;
use crate::backend::{Limits, Target};
use crate::memory::{Access, Span};

pub(crate) struct Footprint {
    /// Whether an array has its offset beside it, and a constant is an argument too.
    is_opencl: bool,
    size_bytes: usize,
    argument_bytes: usize,
    constants: usize,
    constant_bytes: usize,
}

impl Footprint {
    pub(crate) fn of(element: &dyn ElementCode, skeleton: &dyn Skeleton, target: Target) -> Self {
        let mut footprint = Self {
            is_opencl: target.language == Language::OpenCl,
            size_bytes: if element.form().narrow { 4 } else { 8 },
            argument_bytes: 0,
            constants: element.tables().len(),
            constant_bytes: element.tables().iter().sum(),
        };
        let listed = element_parameters(element, skeleton, &mut footprint);
        listed.and_then(|()| skeleton.parameters(&mut footprint)).expect("only binding can fail");
        footprint
    }

    /// The first limit that it is over.
    pub(crate) fn excess(&self, limits: Limits) -> Option<Error> {
        let (constants, constant_bytes) = limits.constants.unwrap_or((usize::MAX, usize::MAX));
        let in_arrays = "keep some in a NumArray";
        let (needed, limit, what, cure) = [
            (
                self.argument_bytes,
                limits.argument_bytes,
                "bytes of arguments",
                "put values in a Constant",
            ),
            (self.constants, constants, "constants and constant tables", in_arrays),
            (
                self.constant_bytes,
                constant_bytes,
                "bytes of constants and constant tables",
                in_arrays,
            ),
        ]
        .into_iter()
        .find(|(needed, limit, ..)| needed > limit)?;
        let message = format!("it has {needed} {what}, and the limit here is {limit}; {cure}");
        Some(Error::new(ErrorKind::Unsupported, message))
    }

    fn add(&mut self, bytes: usize) {
        let alignment = 1 << (bytes | 8).trailing_zeros();
        self.argument_bytes = self.argument_bytes.next_multiple_of(alignment) + bytes;
    }
}

impl Parameters for Footprint {
    fn array(&mut self, _: &str, _: &str, _: Span<'_>, _: Access) -> Result<()> {
        self.add(if self.is_opencl { 16 } else { 8 });
        Ok(())
    }

    fn scratch(&mut self, _: &str, _: Span<'_>) -> Result<()> {
        self.add(8);
        Ok(())
    }

    fn constant(&mut self, _: &str, _: &str, span: Span<'_>, _: usize, _: u64) -> Result<()> {
        self.constants += 1;
        self.constant_bytes += span.len();
        if self.is_opencl {
            self.add(8);
        }
        Ok(())
    }

    fn value(&mut self, _: &str, _: &str, bytes: &[u8]) {
        self.add(bytes.len());
    }

    fn size(&mut self, _: &str, _: usize) {
        self.add(self.size_bytes);
    }

    fn fault_record(&mut self) {
        [8, 4, 8].into_iter().for_each(|bytes| self.add(bytes));
    }
}
