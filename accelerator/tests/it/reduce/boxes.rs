use std::ops::Range;

use isofold_accelerator::{NumArray, Reducer};
use isofold_core::{ErrorKind, Located, Max, MaxLoc, MinLoc, Real2, Result, Sum};

use crate::support::{assert_refused, queue, scaled};

#[test]
fn a_box_of_an_array_has_just_its_elements_under_their_own_ids() -> Result<()> {
    let (queue, [nz, ny, nx]) = (queue(), [scaled(40, 4), 7, scaled(301, 31)]);
    let values: Vec<_> = (0..nz * ny * nx).map(|at| at as f64).collect();
    let field = NumArray::from_slice(&queue, &values)?.reshape([nz, ny, nx])?;
    let mut reducer = Reducer::new(&queue)?;
    for domain in [[1..nz - 1, 1..ny - 1, 1..nx - 1], [0..nz, 0..ny, 0..nx], [2..4, 0..ny, 5..6]] {
        let [zs, ys, xs] = domain.clone();
        let rows = zs.flat_map(|k| ys.clone().map(move |j| (k * ny + j) * nx));
        let places: Vec<_> = rows.flat_map(|row| xs.clone().map(move |i| row + i)).collect();
        let (sum, least) = reducer.reduce((Sum, MinLoc), domain, field.ids_from(100))?.wait()?;
        assert_eq!(sum, places.iter().sum::<usize>() as f64);
        assert_eq!(least, Located { value: places[0] as f64, id: 100 + places[0] as u64 });
    }
    assert_eq!(reducer.partial(Sum, [0..nz, 3..3, 0..999], &field)?.wait()?.value(), 0.0);
    Ok(())
}

#[test]
fn a_box_takes_views_vectors_and_listed_ids() -> Result<()> {
    let queue = queue();
    let vectors = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|x| Real2::new(x, -x));
    let field = NumArray::from_slice(&queue, &vectors)?.reshape([3, 2])?;
    let ids = NumArray::from_slice(&queue, &[10, 11, 12, 13, 14, 15])?;
    let mut reducer = Reducer::new(&queue)?;
    assert_eq!(reducer.reduce(Sum, [0..2, 1..2], field.slice(1..))?.wait()?, Real2::new(8.0, -8.0));
    assert_eq!(reducer.reduce(MaxLoc, [0..2, 0..1], field.with_ids(&ids))?.wait()?.id, 12);
    assert_eq!(reducer.reduce(Max, [Range { start: 1, end: 3 }], &ids)?.wait()?, 12);
    for (outcome, words) in [
        (reducer.reduce(Sum, [0..3, 0..3], &field).map(drop), "[0..3, 0..3]"),
        (reducer.reduce(Sum, [0..1, 0..1, 0..1], &field).map(drop), "[0..1, 0..1, 0..1]"),
    ] {
        assert_refused(outcome, ErrorKind::InvalidArgument, &[words, "shape [3, 2]"]);
    }
    Ok(())
}
