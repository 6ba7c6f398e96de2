//! Many sums at once: along axes, and at indices.

use bytemuck::{cast_slice, cast_slice_mut};
use isofold_core::internal::{
    Adding, Cells, Field, Finishing, Merged, Operator, Pair, Room, Source, rule_of,
};
use isofold_core::{Error, ErrorKind, ExactSum, ExactSums, Result};

use crate::array::{Number, with_type};
use crate::{Array, ForeignTerms, Format, Real, invalid};

/// The bytes of the indices that are read at a time, and of their terms.
const SCATTERED_BYTES: usize = 8 << 10;

/// An empty vector with room for so many sums, since a failed allocation would end the caller's program.
pub fn room_for<T>(len: usize) -> Result<Vec<T>> {
    let mut room = Vec::new();
    let refused =
        |_| Error::new(ErrorKind::OutOfMemory, format!("there is no room for {len} sums"));
    room.try_reserve_exact(len).map(|()| room).map_err(refused)
}

/// So many sums of no terms, if there is room.
pub fn empty_sums(len: usize) -> Result<ExactSums> {
    drop(room_for::<Pair>(len)?);
    Ok(ExactSums::new(len))
}

/// Sets `sums` to those along these axes, in the row-major order of the other axes.
pub fn sum_along<T: Real>(sums: &mut [T], axes: &[usize], terms: &ForeignTerms<'_>) -> Result<()> {
    let len = sums.len();
    if let Some(field) = terms.field::<T>() {
        let results = &mut Finishing(|result, sum| sums[result] = sum);
        return field.fold_along(axes, len, results).map(drop);
    }
    let mut unrounded = empty_sums(len)?;
    add_along(&mut unrounded, axes, terms).map(|_| round_into(sums, &unrounded, false))
}

/// Adds to each sum its terms along these axes. Under a mask, it gives the number of each one's terms.
pub fn add_along(
    sums: &mut ExactSums,
    axes: &[usize],
    terms: &ForeignTerms<'_>,
) -> Result<Option<Vec<u64>>> {
    let len = sums.len();
    if let Some(field) = terms.field::<f32>() {
        return field.fold_along(axes, len, &mut Adding::new(sums.all()));
    }
    let mut add =
        |field: &Field<'_, f64>| field.fold_along(axes, len, &mut Adding::new(sums.all()));
    terms.parts().iter().try_fold(None, |_, field| add(field))
}

/// The same, into whole partials.
pub fn merge_along(sums: &mut [ExactSum], axes: &[usize], terms: &ForeignTerms<'_>) -> Result<()> {
    let len = sums.len();
    terms
        .parts()
        .iter()
        .try_for_each(|field| field.fold_along(axes, len, &mut Merged(sums)).map(drop))
}

/// Adds each term to the sum that its index names, where `first` names the first. After an error, the
/// sums have some of the terms.
pub fn add_at(
    sums: &mut ExactSums,
    first: isize,
    indices: &Array<'_>,
    terms: &ForeignTerms<'_>,
) -> Result<()> {
    let (shape, is_swapped, len) = (indices.shape(), indices.is_swapped, sums.len());
    if indices.format.is_float() {
        return Err(invalid("indices: the type must be an integer"));
    } else if shape != terms.shape() {
        let other = terms.shape();
        return Err(invalid(format!(
            "indices: the shape is {shape:?}, and the terms have {other:?}"
        )));
    }
    // A masked term would count as `-0.0`.
    assert!(terms.masks.is_empty());
    let places = match indices.format {
        Format::I64 if first == 0 && !is_swapped => Field::of(&indices.layout()),
        format => {
            with_type!(format, Item => Field::converted(&indices.layout(), move |index: Item| {
                index.in_order(is_swapped).as_index().wrapping_sub(first as usize)
            }))
        }
    };
    let order = Vec::from_iter(0..shape.len());
    let [mut room, mut other_room] = [(); 2].map(|()| Room::<SCATTERED_BYTES>::new());
    for part in terms.parts() {
        let (places, terms, step) = (places.walk(&order), part.walk(&order), SCATTERED_BYTES / 8);
        for start in (0..indices.count()).step_by(step) {
            let block = start..indices.count().min(start + step);
            let places = places.lend(block.clone(), room.slots())?;
            if let Some(place) = first_past(places, len) {
                let index = first.wrapping_add(place as isize);
                return Err(invalid(format!(
                    "the index {index} is outside the {len} bins from {first}"
                )));
            }
            let (terms, Cells { cells, spills, .. }) =
                (terms.lend(block, other_room.slots())?, sums.all());
            let cells = Cells { first: 0, cells: cast_slice_mut(cells), spills };
            rule_of::<f64>(Operator::Sum).add(cells, places, cast_slice(terms));
        }
    }
    Ok(())
}

fn first_past(places: &[usize], len: usize) -> Option<usize> {
    let any = isofold_core::internal::vectorize(
        #[inline(always)]
        || places.iter().fold(false, |any, &place| any | (place >= len)),
    );
    any.then(|| places.iter().copied().find(|&place| place >= len)).flatten()
}

/// Rounds each sum once. With `adds_old`, each number's old value is one more term.
pub fn round_into<T: Real>(numbers: &mut [T], sums: &ExactSums, adds_old: bool) {
    assert_eq!(numbers.len(), sums.len());
    let (cells, spills) = sums.parts();
    rule_of::<T>(Operator::Sum).round(
        0,
        cast_slice(cells),
        &spills,
        cast_slice_mut(numbers),
        adds_old,
    );
}
