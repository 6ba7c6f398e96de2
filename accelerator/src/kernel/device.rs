//! A kernel's device program, and the binding of its parameters, in the same order.

use isofold_core::{Error, ErrorKind, Result};

use super::call::Erased;
use super::domain::Region;
use super::fault::Fault;
use super::layout::Form;
use super::parameter::Slot;
use super::translate::entry::{self, Supplied};
use crate::program::{ProgramKey, Source};
use crate::queue::Arguments;

/// The most numbers in one argument that is passed by value. Each takes 8 bytes, and CUDA has 4 KiB
/// for all of a kernel's arguments.
pub(super) const MOST_SCALARS: usize = 64;

/// How a position becomes an index.
#[derive(Clone, Copy)]
pub(super) struct Indexing {
    pub(super) rank: usize,
    pub(super) listed: bool,
}

impl Indexing {
    pub(super) fn of(region: &Region<'_>) -> Self {
        Self { rank: region.rank, listed: region.list.is_some() }
    }

    pub(super) fn key(self, kernel: &dyn Erased) -> ProgramKey {
        kernel.key().variant(self.listed.into())
    }
}

pub(super) fn source(kernel: &dyn Erased, indexing: Indexing, reduces: bool) -> Result<Source> {
    let mut supplied = Vec::new();
    kernel.slots(&mut |slot| {
        supplied.push(match slot {
            Slot::Value(value) => Supplied { name: value.name, constant: None },
            Slot::Array(fit) => {
                let bytes = fit.array.element_bytes;
                let constant = fit.array.constant.map(|_| (bytes / fit.item_bytes.max(1), bytes));
                Supplied { name: fit.array.name, constant }
            }
        });
        Ok(())
    })?;
    let mut source = Source::new(kernel.name());
    let sites =
        entry::write(&mut source, kernel.callee(), supplied, indexing, reduces).map_err(|why| {
            Error::new(ErrorKind::Unsupported, format!("no device can run it: {why}"))
        })?;
    if !sites.is_empty() {
        source.faults(move |number, [index, limit, _]| {
            let (cause, site) = sites[number as usize - 1];
            Fault { cause, site, index, limit }.to_string()
        });
    }
    Ok(source)
}

pub(super) fn bind(
    kernel: &dyn Erased,
    region: &Region<'_>,
    arguments: &mut Arguments<'_>,
) -> Result<()> {
    for dimension in 0..region.rank {
        arguments.value(&region.start[dimension]);
        arguments.value(&region.end[dimension]);
    }
    if let Some(list) = region.list {
        arguments.input(list.span())?;
    }
    let bound = kernel.slots(&mut |slot| {
        match slot {
            Slot::Array(fit) => {
                match fit.array.constant {
                    Some(version) => arguments.constant(fit.array.span, version)?,
                    None if fit.form.is_output() => arguments.output(fit.array.span)?,
                    None => arguments.input(fit.array.span)?,
                }
                for extent in &fit.extents(region)?[..fit.form.extents(region.rank)] {
                    arguments.value(extent);
                }
                if let (Form::InPlace(_), Some(list)) = (fit.form, region.list) {
                    arguments.input(list.members()?.view().span())?;
                }
            }
            Slot::Value(value) => {
                let (mut words, mut count) = ([0; MOST_SCALARS], 0);
                (value.scalars)(&mut |bits| {
                    words[count] = bits;
                    count += 1;
                });
                match value.is_scalar {
                    true => arguments.bytes(&words[0].to_le_bytes()[..value.bytes]),
                    false => arguments.bytes(bytemuck::cast_slice(&words[..count])),
                }
            }
        }
        Ok(())
    });
    bound.map_err(|error| kernel.blame(error))
}
