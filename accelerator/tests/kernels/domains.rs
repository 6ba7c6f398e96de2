use isofold_accelerator::{Grid, InPlace, IndexList, NumArray, kernel};
use isofold_core::ErrorKind::InvalidArgument;

use crate::{array, assert_error, counting, queue};

#[kernel]
fn stamp(i: usize, out: &mut u64) {
    *out += 100 + i as u64;
}

#[kernel]
fn stamp_box([k, j, i]: [usize; 3], out: &mut u64) {
    *out += (1_000_000 * (k + 1) + 1000 * j + i) as u64;
}

#[test]
fn a_range_is_absolute_and_a_view_starts_at_zero() {
    let queue = queue();
    let mut out = array(&queue, &[1_u64; 7]);
    queue.launch(1..3, stamp(&mut out)).unwrap();
    queue.launch(1..2, stamp(out.slice_mut(4..))).unwrap();
    assert_eq!(out.to_vec().unwrap(), [1, 102, 103, 1, 1, 102, 1]);
}

#[test]
fn an_empty_domain_runs_nothing() {
    let queue = queue();
    let (mut out, mut none) = (array(&queue, &[1_u64; 2]), array::<u64>(&queue, &[]));
    let (start, end) = (2, 1);
    queue.launch(start..end, stamp(&mut out)).unwrap();
    queue.launch(0..0, stamp(&mut none)).unwrap();
    queue.launch(&IndexList::new(&queue, &[]).unwrap(), stamp(&mut out)).unwrap();
    let mut out = out.reshape([1, 2, 1]).unwrap();
    queue.launch([0..1, 1..1, 0..1], stamp_box(&mut out)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [1, 1]);
}

fn check_box(shape: [usize; 3]) {
    let (queue, [nz, ny, nx]) = (queue(), shape);
    let mut out = NumArray::<u64>::zeros(&queue, shape).unwrap();
    queue.launch([1..nz, 2..ny - 1, 3..nx - 2], stamp_box(&mut out)).unwrap();
    for (position, value) in out.to_vec().unwrap().into_iter().enumerate() {
        let [k, j, i] = [position / nx / ny, position / nx % ny, position % nx];
        let inside = k >= 1 && (2..ny - 1).contains(&j) && (3..nx - 2).contains(&i);
        let expected = if inside { 1_000_000 * (k + 1) + 1000 * j + i } else { 0 };
        assert_eq!(value, expected as u64, "at {k}, {j}, {i}");
    }
}

#[test]
fn a_box_runs_each_of_its_indices_once() {
    check_box([4, 9, 42]);
    check_box([3, 7, 6]);
}

#[test]
fn a_large_box_is_shared_among_threads() {
    check_box([24, 61, 108]);
}

#[test]
fn a_list_runs_its_indices_alone() {
    let queue = queue();
    let mut out = array(&queue, &[0_u64; 6]);
    queue.launch(&IndexList::new(&queue, &[5, 0, 2]).unwrap(), stamp(&mut out)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [100, 0, 102, 0, 0, 105]);
}

#[test]
fn a_domain_that_would_race_or_overrun_is_refused_and_nothing_runs() {
    let queue = queue();
    let mut out = array(&queue, &[0_u64; 6]);
    let list = |indices| IndexList::new(&queue, indices).unwrap();
    let refused = queue.launch(0..7, stamp(&mut out));
    assert_error(refused, InvalidArgument, &["`stamp`", "0..7", "`out`", "[6]"]);
    let refused = queue.launch(&list(&[1, 4, 1]), stamp(&mut out));
    assert_error(refused, InvalidArgument, &["`stamp`", "repeats 1"]);
    let refused = queue.launch(&list(&[1, 6]), stamp(&mut out));
    assert_error(refused, InvalidArgument, &["`stamp`", "holds 6", "[6]"]);
    let refused = queue.launch(&list(&[usize::MAX]), stamp(&mut out));
    assert_error(refused, InvalidArgument, &[&usize::MAX.to_string()]);
    let refused = queue.launch([0..1, 0..1, 0..1], stamp_box(&mut out));
    assert_error(refused, InvalidArgument, &["`out`", "[6]", "3 dimensions"]);
    let mut out = out.reshape([1, 2, 3]).unwrap();
    let refused = queue.launch([0..1, 0..1, 0..4], stamp_box(&mut out));
    assert_error(refused, InvalidArgument, &["`stamp_box`", "[0..1, 0..1, 0..4]", "[1, 2, 3]"]);
    let refused = queue.launch([0..1 << 40, 0..1 << 40, 0..1], stamp_box(&mut out));
    assert_error(refused, InvalidArgument, &["2^63"]);
    assert_eq!(out.to_vec().unwrap(), [0; 6]);
}

#[test]
fn a_stencil_reads_its_neighbours_and_a_wall_reflects_them() {
    #[kernel]
    fn laplacian([j, i]: [usize; 2], out: &mut f64, u: Grid<f64, 2>) {
        let around = u[[j - 1, i]] + u[[j + 1, i]] + u[[j, i - 1]] + u[[j, i + 1]];
        *out = around - 4.0 * u[[j, i]] + (u.extent(0) * j + u.extent(1) * i) as f64;
    }

    #[kernel]
    fn reflect([j, i]: [usize; 2], mut u: InPlace<f64, 2>) {
        *u -= u[[j, i + 1]];
    }

    let (queue, ny, nx) = (queue(), 5_usize, 23);
    let squares: Vec<_> =
        (0..ny * nx).map(|n| ((n / nx).pow(2) + 2 * (n % nx).pow(2)) as f64).collect();
    let u = array(&queue, &squares).reshape([ny, nx]).unwrap();
    let mut out = NumArray::<f64>::zeros(&queue, [ny, nx]).unwrap();
    queue.launch([1..ny - 1, 1..nx - 1], laplacian(&mut out, &u)).unwrap();
    queue.launch([0..ny, 0..1], reflect(&mut out)).unwrap();
    for (n, value) in out.to_vec().unwrap().into_iter().enumerate() {
        let expected = match (n / nx, n % nx) {
            (0 | 4, _) | (_, 22) => 0.0,
            (j, 0) => -((6 + ny * j + nx) as f64),
            (j, i) => (6 + ny * j + nx * i) as f64,
        };
        assert_eq!(value, expected, "at {n}");
    }
}

#[test]
fn a_list_reads_its_output_between_its_own_indices() {
    #[kernel]
    fn average(i: usize, mut u: InPlace<f64>) {
        *u = 100.0 * u[i - 1] + u[i + 1];
    }

    let queue = queue();
    let mut u = array(&queue, &counting(70));
    queue.launch(&IndexList::new(&queue, &[65, 1, 3]).unwrap(), average(&mut u)).unwrap();
    let mut expected = counting(70);
    (expected[1], expected[3], expected[65]) = (2.0, 204.0, 6466.0);
    assert_eq!(u.to_vec().unwrap(), expected);

    let touching = IndexList::new(&queue, &[64, 3, 63]).unwrap();
    let outcome = queue.launch(&touching, average(&mut u)).and_then(|()| queue.barrier());
    assert_error(outcome, isofold_core::ErrorKind::Kernel, &["`average`", "inside the domain"]);
    assert_eq!(u.to_vec().unwrap(), expected);
}
