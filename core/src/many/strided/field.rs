//! Terms that come from arrays of one shape: values, and then any weights and masks.

use std::mem::MaybeUninit;

use bytemuck::{NoUninit, Zeroable};

use super::layout::{Layout, Places, Rows};
use super::placed::Placed;
use super::walk::Walk;
use crate::element::from_components;
use crate::error::invalid;
use crate::exact::accumulator::SAW_OTHER_TERM;
use crate::exact::patch::PatchForm;
use crate::many::axes::{Axes, chosen};
use crate::many::results::{Finishing, Results};
use crate::many::source;
use crate::many::summand::{Addend, Cell, CellOf, Summand};
use crate::reduction::SumOf;
use crate::{Dot, Result, Sum};

/// It is called only with rows of its own layer, and any but the first layer's with written slots.
type Apply<'a, T> = Box<dyn Fn(Rows, &mut [MaybeUninit<T>]) + Sync + 'a>;

/// What one array does to a block of terms.
pub(super) struct Layer<'a, T> {
    pub(super) places: Places,
    pub(super) apply: Apply<'a, T>,
}

impl<'a, T: Copy> Layer<'a, T> {
    fn writing<E: Copy + Sync>(
        items: &Layout<'a, E>,
        convert: impl Fn(E) -> T + Copy + Sync + 'a,
    ) -> Self {
        let write = move |_, item| convert(item);
        // SAFETY: the rows are this layout's.
        let apply = Box::new(move |rows: Rows, slots: &mut _| unsafe { rows.zip(slots, write) });
        Self { places: items.places.clone(), apply }
    }

    fn changing<E: Copy + Sync>(
        items: &Layout<'a, E>,
        change: impl Fn(T, E) -> T + Copy + Sync + 'a,
    ) -> Self {
        // SAFETY: this is never the first layer, which has written each slot.
        let write = move |slot: MaybeUninit<T>, item| change(unsafe { slot.assume_init() }, item);
        // SAFETY: the rows are this layout's.
        let apply = Box::new(move |rows: Rows, slots: &mut _| unsafe { rows.zip(slots, write) });
        Self { places: items.places.clone(), apply }
    }
}

/// A term for each index of a shape. Its sums read the arrays in place, in the order of the first
/// one's memory.
pub struct Field<'a, T> {
    shape: Vec<usize>,
    /// The first writes, and the others change.
    layers: Vec<Layer<'a, T>>,
    /// Whether the first layer's items are the terms, and aligned.
    is_stored: bool,
    /// If the layers are floats, then any weights, and then any mask of flags.
    form: Option<PatchForm>,
    /// The same for terms of 1, or of 0 where a mask leaves one out. Empty if there is no mask.
    counting: Vec<Layer<'a, u64>>,
}

impl<'a, T: Summand> Field<'a, T> {
    /// The items as they are.
    pub fn of(items: &Layout<'a, T>) -> Self {
        let is_float = T::COMPONENTS == 1 && CellOf::<T>::IS_PAIR;
        let form = PatchForm { float_bytes: size_of::<T>(), has_weights: false, mask_bytes: 0 };
        Self {
            is_stored: items.is_aligned(),
            form: is_float.then_some(form),
            ..Self::converted(items, |term| term)
        }
    }

    /// A term for each item.
    pub fn converted<E: Copy + Sync>(
        items: &Layout<'a, E>,
        convert: impl Fn(E) -> T + Copy + Sync + 'a,
    ) -> Self {
        let layers = vec![Layer::writing(items, convert)];
        Self {
            shape: items.shape.clone(),
            layers,
            is_stored: false,
            form: None,
            counting: Vec::new(),
        }
    }

    /// Changes each term by an item of the same shape. It comes before any mask.
    pub fn combine<E: Copy + Sync>(
        &mut self,
        items: &Layout<'a, E>,
        change: impl Fn(T, E) -> T + Copy + Sync + 'a,
    ) {
        assert_eq!(items.shape, self.shape);
        self.layers.push(Layer::changing(items, change));
        (self.is_stored, self.form) = (false, None);
    }

    /// Multiplies each term by its weight. It comes before any mask.
    pub fn weigh(&mut self, weights: &Layout<'a, T>)
    where
        T: Dot,
    {
        let form = self.form.filter(|_| self.layers.len() == 1);
        self.combine(weights, T::times);
        self.form = form.map(|form| PatchForm { has_weights: true, ..form });
    }

    /// Leaves out the terms whose flag is zero.
    pub fn keep_flagged<E: NoUninit + Zeroable + Eq + Sync>(&mut self, flags: &Layout<'a, E>) {
        let form = self.form.filter(|form| form.mask_bytes == 0 && matches!(size_of::<E>(), 1 | 4));
        self.mask(flags, |flag| flag != E::zeroed());
        self.form = form.map(|form| PatchForm { mask_bytes: size_of::<E>(), ..form });
    }

    /// Changes each term. It comes before any mask.
    pub fn map(&mut self, change: impl Fn(T) -> T + Copy + Sync + 'a) {
        // SAFETY: the shape is that of a layout, and each index leads to the one `()`.
        let nothing = unsafe { Layout::from_raw(&(), &self.shape, &vec![0; self.shape.len()]) };
        self.combine(&nothing, move |term, ()| change(term));
    }

    /// Leaves out the terms whose item, of the same shape, is not kept.
    pub fn mask<E: Copy + Sync>(
        &mut self,
        items: &Layout<'a, E>,
        is_kept: impl Fn(E) -> bool + Copy + Sync + 'a,
    ) {
        self.combine(items, move |term, item| {
            if is_kept(item) { term } else { from_components(|_| T::Component::NEUTRAL) }
        });
        self.counting.push(match self.counting.is_empty() {
            true => Layer::writing(items, move |item| is_kept(item).into()),
            false => Layer::changing(items, move |count, item| count & u64::from(is_kept(item))),
        });
    }

    /// Reads the terms with these axes, which are all of them, from the slowest to the fastest.
    pub fn walk(&self, order: &[usize]) -> Walk<'_, T> {
        assert!(order.len() == self.shape.len() && chosen(order.len(), order).is_ok());
        Walk::new(&self.shape, &self.layers, order, self.is_stored, self.form)
    }

    /// The sum of all the terms, not rounded yet.
    pub fn partial(&self) -> T::PartialSum {
        let partial = self.total_of(&self.walk(&self.memory_order()));
        // What a mask leaves out is added as `-0.0`.
        let is_unsure = partial.accumulators().iter().any(|sum| !sum.saw(SAW_OTHER_TERM));
        let has_none = is_unsure && self.count() == 0;
        if has_none { T::PartialSum::default() } else { partial }
    }

    /// The number of terms that the masks keep.
    pub fn count(&self) -> u64 {
        let all = self.shape.iter().product::<usize>() as u64;
        self.counter(&self.memory_order()).map_or(all, |counter| self.total_of(&counter))
    }

    /// Gives the `len` sums along these axes, numbered in the row-major order of the other axes.
    /// Under a mask, it returns the number of terms in each.
    pub fn fold_along(
        &self,
        axes: &[usize],
        len: usize,
        results: &mut impl Results<T, Sum>,
    ) -> Result<Option<Vec<u64>>> {
        let (is_reduced, order) = (chosen(self.shape.len(), axes)?, self.memory_order());
        let extents = Vec::from_iter(order.iter().map(|&axis| self.shape[axis]));
        let reduced = Vec::from_iter((0..order.len()).filter(|&n| is_reduced(order[n])));
        let plan = Axes::new(&extents, &reduced)?;
        if plan.kept.count() != len {
            let (shape, count) = (&self.shape, plan.kept.count());
            let message =
                format!("the shape {shape:?} has {count} sums along {axes:?}, and not {len}");
            return Err(invalid(message));
        }
        let kept = Vec::from_iter(order.iter().copied().filter(|&axis| !is_reduced(axis)));
        let counts =
            self.counter(&order).map(|counter| count_along(&plan, &counter, &self.shape, &kept));
        let results = &mut Placed::new(&self.shape, &kept, counts.as_deref(), results);
        plan.fold(&self.walk(&order), 0..len, 0..plan.steps::<T, Sum>(), results)?;
        Ok(counts)
    }

    /// The axes, the slowest in memory first.
    fn memory_order(&self) -> Vec<usize> {
        let (mut order, strides) =
            (Vec::from_iter(0..self.shape.len()), &self.layers[0].places.strides);
        // A stride of zero wraps to the slowest, which keeps the rows as they are in memory.
        order.sort_by_key(|&axis| !strides[axis].unsigned_abs().wrapping_sub(1));
        order
    }

    fn counter(&self, order: &[usize]) -> Option<Walk<'_, u64>> {
        (!self.counting.is_empty())
            .then(|| Walk::new(&self.shape, &self.counting, order, false, None))
    }

    fn total_of<U: Summand>(&self, walk: &Walk<'_, U>) -> U::PartialSum {
        let mut partial = U::PartialSum::default();
        let folded = source::fold::<U, Sum>(walk, &mut partial, 0..self.shape.iter().product());
        folded.expect("arrays have no faults");
        partial
    }
}

fn count_along(plan: &Axes, counter: &Walk<'_, u64>, shape: &[usize], kept: &[usize]) -> Vec<u64> {
    let (len, steps) = (plan.kept.count(), plan.steps::<u64, Sum>());
    let mut counts = vec![0; len];
    let keep = &mut Finishing(|result, count| counts[result] = count);
    let folded = plan.fold(counter, 0..len, 0..steps, &mut Placed::new(shape, kept, None, keep));
    folded.expect("arrays have no faults");
    counts
}
