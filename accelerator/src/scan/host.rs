//! A scan on the host's threads: the partial of each part, and then each part from those before it.

use std::mem::MaybeUninit;
use std::sync::Mutex;

use isofold_core::internal::{self, Ids};
use isofold_core::{Result, Summand};

use super::{Scan, Scanning};
use crate::backend::host::Threads;
use crate::lock;
use crate::memory::HostElements;
use crate::terms::{HostTerms, for_each_block};

pub(super) fn scan<T: Summand, R: Scanning<T>>(
    Scan { queue, carries, target, is_exclusive, start, .. }: Scan<'_, '_, T, R>,
    threads: &Threads,
    terms: &dyn HostTerms<T>,
) -> Result<()> {
    let (shift, start) =
        (usize::from(is_exclusive).min(target.len()), start.unwrap_or_else(R::identity));
    let cut = threads.cut(target.len() - shift, terms.cost() + size_of::<T>());
    let carries = carries.room::<u8>(cut.parts * size_of::<R::Partial>())?;
    let carries = HostElements::<MaybeUninit<R::Partial>>::of(carries.span(), queue)?;
    let target = HostElements::<T>::of(target.span(), queue)?;
    // SAFETY: both arrays are exclusive, and have these elements.
    let carries = unsafe {
        target.part(0..shift).fill(R::finish(&start));
        carries.part(0..cut.parts)
    };

    // The last part's partial is of no use. All threads share the work of each other one.
    let mut carry = start;
    for (part, slot) in carries.iter_mut().enumerate() {
        slot.write(carry);
        let (positions, total) = (cut.positions(part), Mutex::new(&mut carry));
        let count = if part + 1 < cut.parts { positions.len() } else { 0 };
        let fold = |partial: &mut R::Partial, run: std::ops::Range<usize>| {
            let run = positions.start + run.start..positions.start + run.end;
            // SAFETY: the positions are below the count, and the terms have no effect.
            unsafe {
                for_each_block(terms, run, &mut |_, block| R::fold(partial, block, Ids::From(0)))
            }
        };
        threads.fold_runs(count, terms.cost(), R::identity, fold, |own| {
            R::merge(&mut lock(&total), own)
        })?;
    }

    cut.for_each(&|part, positions| {
        // SAFETY: each carry is written. The terms have no effect, and the parts, which do not
        // overlap, have the target to themselves.
        unsafe {
            let mut partial = carries[part].assume_init();
            for_each_block(terms, positions, &mut |first, block| {
                let prefixes = target.part(shift + first..shift + first + block.len());
                internal::scan::<T, R>(&mut partial, block, prefixes);
            })
        }
    })
}
