//! Indexing on the host, where a bad index is a fault and not a panic.

#![allow(missing_docs, reason = "plumbing that mirrors Rust's operators")]

use super::fault::{Cause, Checked};

pub trait Indexed {
    type Index;
    type Item;

    fn kernel_index(&self, index: Self::Index, site: &'static str) -> Checked<&Self::Item>;

    /// It is here for every type, so that method lookup cannot pass over an `InPlace` to its row.
    #[inline(always)]
    fn kernel_index_mut(&mut self, index: usize, site: &'static str) -> Checked<&mut Self::Item>
    where
        Self: Writable<<Self as Indexed>::Item>,
    {
        let items = self.items_mut();
        match index < items.len() {
            true => Ok(&mut items[index]),
            false => Cause::Index.at(site, index, items.len()),
        }
    }

    #[inline(always)]
    fn kernel_range(
        &self,
        start: usize,
        end: Option<usize>,
        site: &'static str,
    ) -> Checked<&[Self::Item]>
    where
        Self: Writable<<Self as Indexed>::Item>,
    {
        let items = self.items();
        Ok(&items[range(start, end, items.len(), site)?])
    }

    #[inline(always)]
    fn kernel_range_mut(
        &mut self,
        start: usize,
        end: Option<usize>,
        site: &'static str,
    ) -> Checked<&mut [Self::Item]>
    where
        Self: Writable<<Self as Indexed>::Item>,
    {
        let items = self.items_mut();
        let range = range(start, end, items.len(), site)?;
        Ok(&mut items[range])
    }
}

#[inline(always)]
fn range(
    start: usize,
    end: Option<usize>,
    len: usize,
    site: &'static str,
) -> Checked<std::ops::Range<usize>> {
    match end.unwrap_or(len) {
        end if end > len => Cause::Range.at(site, end, len),
        end if start > end => Cause::Range.at(site, start, end),
        end => Ok(start..end),
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel can only read single elements of `{Self}`",
    note = "an index writes its own element alone: `*out = ...`"
)]
pub trait Writable<T> {
    fn items(&self) -> &[T];
    fn items_mut(&mut self) -> &mut [T];
}

/// Gives slice methods to arrays and slices alone.
pub trait ArrayOrSlice<T>: Writable<T> {
    #[inline(always)]
    fn kernel_slice(&self) -> &[T] {
        self.items()
    }
}

pub trait Extents {
    fn kernel_extent(&self, dimension: usize, site: &'static str) -> Checked<usize>;
}

macro_rules! sequence {
    ([$($generics:tt)*] $ty:ty) => {
        impl<$($generics)*> Indexed for $ty {
            type Index = usize;
            type Item = T;

            #[inline(always)]
            fn kernel_index(&self, index: usize, site: &'static str) -> Checked<&T> {
                match index < self.len() {
                    true => Ok(&self[index]),
                    false => Cause::Index.at(site, index, self.len()),
                }
            }
        }

        impl<$($generics)*> Writable<T> for $ty {
            #[inline(always)]
            fn items(&self) -> &[T] {
                self
            }

            #[inline(always)]
            fn items_mut(&mut self) -> &mut [T] {
                self
            }
        }

        impl<$($generics)*> ArrayOrSlice<T> for $ty {}
    };
}

sequence!([T][T]);
sequence!([T, const N: usize] [T; N]);
