//! Terms that are the elements of an array, or the products of two.

use std::ops::{Range, RangeBounds};

use isofold_core::internal::Ids;
use isofold_core::{Dot, Element, Reduction, Result, Sum};

use super::array_source::Arrays;
use super::{Fold, Folded, Terms};
use crate::array::range_within;
use crate::tuning::GATHERED_TERMS;
use crate::{ArrayView, IndexList, NumArray, invalid};

/// An array's elements with their global ids, for `MinLoc` and `MaxLoc`.
///
/// [`NumArray::ids_from`] and [`NumArray::with_ids`] make one. Without it, an element's id is its
/// index in the array or view.
#[derive(Clone, Copy, Debug)]
pub struct Numbered<'a, T> {
    values: ArrayView<'a, T>,
    ids: Numbering<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Numbering<'a> {
    From(u64),
    Listed(ArrayView<'a, u64>),
}

impl<'a, T: Element> ArrayView<'a, T> {
    /// The elements as terms, element `i` having the id `first + i`.
    pub fn ids_from(self, first: u64) -> Numbered<'a, T> {
        Numbered { values: self, ids: Numbering::From(first) }
    }

    /// The elements as terms, element `i` having the id `ids[i]`.
    pub fn with_ids(self, ids: impl Into<ArrayView<'a, u64>>) -> Numbered<'a, T> {
        Numbered { values: self, ids: Numbering::Listed(ids.into()) }
    }
}

impl<T: Element> NumArray<T> {
    /// The elements as terms, element `i` having the id `first + i`.
    pub fn ids_from(&self, first: u64) -> Numbered<'_, T> {
        self.view().ids_from(first)
    }

    /// The elements as terms, element `i` having the id `ids[i]`.
    pub fn with_ids<'a>(&'a self, ids: impl Into<ArrayView<'a, u64>>) -> Numbered<'a, T> {
        self.view().with_ids(ids)
    }
}

/// Which of an array's elements are reduced.
pub enum Chosen<'a> {
    /// These, in memory order.
    Range(Range<usize>),
    /// Those that the list holds.
    Listed(&'a IndexList),
}

/// A range of an array's elements, or an `&IndexList`.
pub trait ArrayDomain {
    /// The elements of an array of `len`, if they fit it.
    fn choose(&self, len: usize) -> Result<Chosen<'_>>;
}

impl<D: RangeBounds<usize>> ArrayDomain for D {
    fn choose(&self, len: usize) -> Result<Chosen<'_>> {
        range_within((self.start_bound().cloned(), self.end_bound().cloned()), len)
            .map(Chosen::Range)
    }
}

impl ArrayDomain for &IndexList {
    fn choose(&self, len: usize) -> Result<Chosen<'_>> {
        self.require_within(len).and_then(|()| self.require_unique()).map(|()| Chosen::Listed(self))
    }
}

impl<T: Element, D: ArrayDomain> Terms<D> for &NumArray<T> {
    type Term = T;

    fn fold<R: Reduction<T>>(self, domain: D, fold: Fold<'_, T, R>) -> Result<Folded<T, R>> {
        self.ids_from(0).fold(domain, fold)
    }
}

impl<T: Element, D: ArrayDomain> Terms<D> for ArrayView<'_, T> {
    type Term = T;

    fn fold<R: Reduction<T>>(self, domain: D, fold: Fold<'_, T, R>) -> Result<Folded<T, R>> {
        self.ids_from(0).fold(domain, fold)
    }
}

impl<T: Element, D: ArrayDomain> Terms<D> for Numbered<'_, T> {
    type Term = T;

    fn fold<R: Reduction<T>>(self, domain: D, fold: Fold<'_, T, R>) -> Result<Folded<T, R>> {
        self.require_ids()?;
        match domain.choose(self.values.len())? {
            Chosen::Range(range) => self.elements(range).fold_all(fold),
            Chosen::Listed(list) => self.fold_listed(list, fold),
        }
    }
}

impl<T: Element> Numbered<'_, T> {
    fn require_ids(&self) -> Result<()> {
        let len = self.values.len();
        match self.ids {
            Numbering::From(first) if first.checked_add(len as u64).is_none() => {
                Err(invalid(format!("{len} ids from {first} do not fit below 2^64 - 1")))
            }
            Numbering::Listed(ids) if ids.len() != len => {
                Err(invalid(format!("there are {} ids for {len} elements", ids.len())))
            }
            _ => Ok(()),
        }
    }

    fn elements(self, range: Range<usize>) -> Self {
        let ids = match self.ids {
            Numbering::From(first) => Numbering::From(first + range.start as u64),
            Numbering::Listed(ids) => Numbering::Listed(ids.elements(range.clone())),
        };
        Self { values: self.values.elements(range), ids }
    }

    fn ids_on_host<R>(&self, fold: &Fold<'_, T, R>) -> Result<Ids<'_>> {
        match self.ids {
            Numbering::From(first) => Ok(Ids::From(first)),
            Numbering::Listed(ids) => ids.on_host(fold.queue()).map(Ids::Listed),
        }
    }

    fn fold_all<R: Reduction<T>>(self, fold: Fold<'_, T, R>) -> Result<Folded<T, R>> {
        if fold.queue().host_threads().is_none() {
            return self.fold_on_device(None, fold);
        }
        let (values, ids) = (self.values.on_host(fold.queue())?, self.ids_on_host(&fold)?);
        fold.of_slice(values, ids)
    }

    fn fold_listed<R: Reduction<T>>(
        self,
        list: &IndexList,
        fold: Fold<'_, T, R>,
    ) -> Result<Folded<T, R>> {
        if fold.queue().host_threads().is_none() {
            return self.fold_on_device(Some(list), fold);
        }
        list.span().block_on(fold.queue())?;
        let (values, ids) = (self.values.on_host(fold.queue())?, self.ids_on_host(&fold)?);
        let id = |index: usize| match ids {
            Ids::From(first) => first + index as u64,
            Ids::Listed(ids) => ids[index],
        };
        let indices = list.indices();
        fold.of_runs(list.len(), size_of::<T>() + size_of::<usize>(), &|partial, run| {
            for indices in indices[run].chunks(GATHERED_TERMS) {
                let (mut terms, mut ids) = ([T::zeroed(); GATHERED_TERMS], [0; GATHERED_TERMS]);
                for (slot, &index) in indices.iter().enumerate() {
                    (terms[slot], ids[slot]) = (values[index], id(index));
                }
                R::fold(partial, &terms[..indices.len()], Ids::Listed(&ids[..indices.len()]));
            }
            Ok(())
        })
    }

    fn fold_on_device<R: Reduction<T>>(
        self,
        list: Option<&IndexList>,
        fold: Fold<'_, T, R>,
    ) -> Result<Folded<T, R>> {
        let (first_id, ids) = match self.ids {
            Numbering::From(first) => (first, None),
            Numbering::Listed(ids) => (0, Some(ids.span())),
        };
        let arrays = Arrays {
            x: self.values.span(),
            y: None,
            ids,
            list: list.map(IndexList::span),
            first_id,
        };
        // SAFETY: the list's indices and the ids' length were checked against the values.
        unsafe { arrays.fold(list.map_or(self.values.len(), IndexList::len), fold) }
    }
}

impl<T: Dot> Fold<'_, T, Sum> {
    pub(super) fn of_products(
        self,
        a: ArrayView<'_, T>,
        b: ArrayView<'_, T>,
    ) -> Result<Folded<T, Sum>> {
        if a.len() != b.len() {
            let (a, b) = (a.len(), b.len());
            return Err(invalid(format!("a dot product needs equal lengths, not {a} and {b}")));
        }
        if self.queue().host_threads().is_none() {
            let arrays =
                Arrays { x: a.span(), y: Some(b.span()), ids: None, list: None, first_id: 0 };
            // SAFETY: both arrays have this length.
            return unsafe { arrays.fold(a.len(), self) };
        }
        let (a, b) = (a.on_host(self.queue())?, b.on_host(self.queue())?);
        let alone = || isofold_core::dot(a, b);
        if let Some(sum) = self
            .shortcut(a.len(), 2 * size_of::<T>(), alone, |share| T::estimate_products(a, b, share))
        {
            return Ok(Folded::Output(sum));
        }
        self.of_runs(a.len(), 2 * size_of::<T>(), &|partial, run| {
            T::fold_products(partial, &a[run.clone()], &b[run]);
            Ok(())
        })
    }
}
