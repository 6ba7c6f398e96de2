//! Stable sorts by key.

mod device;
mod host;
mod radix;

use std::fmt;

use bytemuck::Pod;
use isofold_core::internal::Scalar;
use isofold_core::{Dot, Result};
use isofold_profile::Activity;

use crate::launch::store;
use crate::memory::Span;
use crate::terms::{Indices, IntoTerms, Supply};
use crate::{
    ArrayViewMut, Domain, GenericDeviceStorage, IndexList, NumArray, Reducer, RunQueue, Scanner,
    Terms, invalid,
};

/// Sorts by keys that are integers, `f32` or `f64`, from the least up. Equal keys keep their order.
///
/// Floats are in IEEE 754's total order, as for `total_cmp`: `-0.0` is below `+0.0`, and a NaN is at the
/// end that its sign names. After its first use of a type and a size, a sorter allocates only the
/// lists that it gives.
///
/// ```
/// # use isofold_accelerator::{NumArray, Runner, Sorter};
/// let queue = Runner::host()?.queue()?;
/// let mut cell = NumArray::from_slice(&queue, &[7, 2, 7, 1])?;
/// let mut mass = NumArray::from_slice(&queue, &[0.1, 0.2, 0.3, 0.4])?;
/// let mut sorter = Sorter::new(&queue)?;
/// assert_eq!(sorter.permutation(0..4, &cell)?.indices(), [3, 1, 0, 2]);
/// sorter.sort_by_key(&mut cell, &mut mass)?;
/// assert_eq!((cell.to_vec()?, mass.to_vec()?), (vec![1, 2, 7, 7], vec![0.4, 0.2, 0.1, 0.3]));
/// # Ok::<(), isofold_core::Error>(())
/// ```
#[doc(alias = "DeviceRadixSort", alias = "GenericSorter")]
pub struct Sorter {
    reducer: Reducer,
    scratch: SortScratch,
    /// The terms of a permutation.
    keys: GenericDeviceStorage,
}

struct SortScratch {
    scanner: Scanner,
    /// The count of each digit in each part of the keys, and on a device their running sums.
    tables: [GenericDeviceStorage; 2],
    /// Each back end has its own uses for these.
    spare: [GenericDeviceStorage; 4],
}

/// The keys of a [`Sorter`]: the integers, `f32` and `f64`.
#[diagnostic::on_unimplemented(message = "a sort's keys are integers or floats, and not `{Self}`")]
pub trait SortKey: Dot {}

#[diagnostic::do_not_recommend]
impl<K: Dot> SortKey for K {}

impl Sorter {
    /// A sorter whose work goes on `queue`.
    pub fn new(queue: &RunQueue) -> Result<Self> {
        let [keys, counts, starts, spare @ ..] = [(); 7].map(|()| GenericDeviceStorage::new(queue));
        Ok(Self {
            reducer: Reducer::new(queue)?,
            scratch: SortScratch { scanner: Scanner::new(queue)?, tables: [counts, starts], spare },
            keys,
        })
    }

    /// The queue that the work goes on.
    pub fn queue(&self) -> &RunQueue {
        self.reducer.queue()
    }

    /// Sorts the elements in place. The host does not wait.
    pub fn sort<'k, K: SortKey>(&mut self, keys: impl Into<ArrayViewMut<'k, K>>) -> Result<()> {
        self.scratch.sort(self.reducer.queue(), Keys::of(keys.into()), None)
    }

    /// As [`sort`](Self::sort), and moves each key's entry of the first dimension of `values` with it.
    #[doc(alias = "SortPairs")]
    pub fn sort_by_key<'k, 'v, K: SortKey, V: Pod>(
        &mut self,
        keys: impl Into<ArrayViewMut<'k, K>>,
        values: impl Into<ArrayViewMut<'v, V>>,
    ) -> Result<()> {
        let (keys, values) = (Keys::of(keys.into()), values.into());
        if values.shape()[0] != keys.len {
            let (len, shape) = (keys.len, values.shape());
            return Err(invalid(format!("{len} keys do not match values of shape {shape:?}")));
        }
        self.scratch.sort(self.reducer.queue(), keys, Some(Values::of(values)))
    }

    /// The domain's indices in the order of their terms, for [`RunQueue::take`] or a launch. For a box of
    /// several dimensions, those are row-major positions in the box, and not places in an array. It waits
    /// for the device.
    #[doc(alias = "argsort")]
    pub fn permutation<D: Domain, S: Terms<D, Term: SortKey>>(
        &mut self,
        domain: D,
        keys: impl IntoTerms<D, S>,
    ) -> Result<IndexList> {
        let (queue, terms) = (&self.reducer.queue().clone(), keys.into_terms());
        let terms = terms.supply(&domain, queue)?;
        let count = terms.region().count;
        let (mut keys, mut indices) =
            (self.keys.room::<S::Term>(count)?, NumArray::zeros(queue, count)?);
        store(queue, &mut keys, &terms)?;
        store(queue, &mut indices.view_mut(), &Indices::of(domain.region()?))?;
        self.scratch.sort(queue, Keys::of(keys), Some(Values::of(indices.view_mut())))?;
        // SAFETY: the domain repeats no index, and the sort moved each once.
        unsafe { IndexList::of_unique(&mut self.reducer, indices) }
    }
}

impl fmt::Debug for Sorter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sorter").field("queue", self.reducer.queue()).finish_non_exhaustive()
    }
}

/// An exclusive array of keys, without its type.
#[derive(Clone, Copy)]
struct Keys<'a> {
    span: Span<'a>,
    len: usize,
    bytes: usize,
    /// The bits to flip in a key whose top bit is clear, and in one where it is set. The results are
    /// in order as unsigned integers.
    flips: [u64; 2],
}

impl<'a> Keys<'a> {
    fn of<K: SortKey>(keys: ArrayViewMut<'a, K>) -> Self {
        let sign = 1 << (8 * size_of::<K>() - 1);
        let flips = match K::SCALAR {
            Scalar::F32 | Scalar::F64 => [sign, sign | (sign - 1)],
            Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => [sign; 2],
            _ => [0; 2],
        };
        Self { span: keys.span(), len: keys.len(), bytes: size_of::<K>(), flips }
    }
}

/// An exclusive array with a row for each key.
#[derive(Clone, Copy)]
struct Values<'a> {
    span: Span<'a>,
    element_bytes: usize,
    row_bytes: usize,
}

impl<'a> Values<'a> {
    fn of<V: Pod>(values: ArrayViewMut<'a, V>) -> Self {
        let row_bytes = values.view().extents().item_len() * size_of::<V>();
        Self { span: values.span(), element_bytes: size_of::<V>(), row_bytes }
    }
}

impl SortScratch {
    fn sort(&mut self, queue: &RunQueue, keys: Keys<'_>, values: Option<Values<'_>>) -> Result<()> {
        let value_span = values.map_or(Span::EMPTY, |values| values.span);
        keys.span.block_on(queue).and(value_span.block_on(queue))?;
        if keys.len < 2 {
            return Ok(());
        }
        let values = values.filter(|values| values.row_bytes > 0);
        let label = queue.label(Activity::Copy, || ("sort", keys.span.len() + value_span.len()));
        match queue.host_threads() {
            Some(threads) => {
                let _timer = label.time_on_host();
                self.on_host(queue, threads, keys, values)
            }
            None => self.on_device(queue, keys, values, &label),
        }
    }
}
