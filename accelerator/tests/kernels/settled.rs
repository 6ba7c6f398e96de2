//! A launch drops the checks that it can settle, and its errors and results stay the same.

use std::ops::Range;

use isofold_accelerator::__inspect::cuda_launch;
use isofold_accelerator::{
    Grid, InPlace, IndexList, KernelStruct, NumArray, Reducer, RunQueue, kernel,
};
use isofold_core::ErrorKind::Kernel;
use isofold_core::{Located, MaxLoc, Real2, Result, Sum};

use crate::{array, assert_error, counting, queue};

/// The checks that a launch's program still has.
fn checks_left(text: &str) -> usize {
    let settled = text.split("#define SETTLED 0x").nth(1).unwrap().split('u').next().unwrap();
    let settled = u64::from_str_radix(settled, 16).unwrap();
    let is_left = |line: &&str| match line.split("UNSETTLED(").nth(1) {
        Some(rest) => settled >> rest.split(')').next().unwrap().parse::<u32>().unwrap() & 1 == 0,
        None => true,
    };
    let is_check = |line: &&str| line.contains("fail(fault") || line.contains("checked(fault");
    text.lines().filter(is_check).filter(is_left).count()
}

const OFFSETS: [isize; 3] = [-1, 0, 2];

#[derive(KernelStruct)]
struct Line<'a> {
    values: &'a [f64],
    stride: usize,
}

#[kernel]
fn beside(line: &Line<'_>, i: usize, offset: isize) -> f64 {
    line.values[(i as isize + offset) as usize * line.stride]
}

#[kernel]
fn strided(i: usize, out: &mut f64, line: Line<'_>) {
    for offset in OFFSETS {
        *out += beside(&line, i, offset);
    }
}

fn waited(queue: &RunQueue, launched: Result<()>) -> Result<()> {
    launched.and_then(|()| queue.barrier())
}

#[test]
fn a_domain_or_an_argument_that_misses_by_one_still_faults() {
    let queue = queue();
    let (values, mut out) = (array(&queue, &counting(21)), array(&queue, &[0.0; 30]));
    let mut run = |domain: Range<usize>, stride, len| {
        out.fill(0.0)?;
        let line = LineArgs { values: values.slice(..len), stride };
        waited(&queue, queue.launch(domain, strided(&mut out, line)))?;
        out.to_vec()
    };
    let expected: Vec<_> = (1..9).map(|i| f64::from(2 * (3 * i + 1))).collect();
    assert_eq!(run(1..9, 2, 21).unwrap()[1..9], expected);
    assert_error(run(0..9, 2, 21), Kernel, &["index -2 is out of bounds"]);
    assert_error(run(1..10, 2, 21), Kernel, &["index 22 is out of bounds"]);
    assert_error(run(1..9, 2, 20), Kernel, &["index 20 is out of bounds for a length of 20"]);
    assert_error(run(1..6, 3, 21), Kernel, &["index 21 is out of bounds"]);
    assert_eq!(run(1..9, 2, 21).unwrap()[1..9], expected);
}

#[kernel]
fn laplacian([k, j, i]: [usize; 3], out: &mut f64, u: Grid<f64, 3>) {
    let around = u[[k - 1, j, i]] + u[[k, j - 1, i]] + u[[k, j, i - 1]];
    *out = around + u[[k, j, i + 1]] + u[[k, j + 1, i]] + 2.0 * u[[k + 1, j, i]];
}

#[test]
fn host_only_a_launch_that_fits_keeps_no_check() {
    #[kernel]
    fn wall([j, i]: [usize; 2], mut u: InPlace<f64, 2>, period: usize) {
        for k in 0..u.extent(0) {
            *u += u[[(j + k) % period, (i + 1).min(2)]];
        }
    }

    let queue = &queue();
    let [mut out, u] = [(); 2].map(|()| NumArray::<f64>::zeros(queue, [4, 5, 6000]).unwrap());
    let mut left =
        |domain| checks_left(&cuda_launch(queue, domain, laplacian(&mut out, &u)).unwrap());
    assert_eq!([left([1..3, 1..4, 1..5999]), left([1..3, 1..4, 1..6000])], [0, 1]);
    let line = LineArgs { values: &u, stride: 2 };
    assert_eq!(checks_left(&cuda_launch(queue, 1..58, strided(&mut out, line)).unwrap()), 0);
    let mut out = out.reshape([40, 3000]).unwrap();
    assert_eq!(checks_left(&cuda_launch(queue, [0..40, 0..1], wall(&mut out, 40)).unwrap()), 0);
}

#[test]
fn a_slice_that_is_assigned_keeps_its_checks() {
    #[kernel]
    fn swap(long: &mut &[f64], at: usize) {
        *long = &long[..at];
    }

    #[kernel]
    fn shortened(i: usize, out: &mut f64, mut values: &[f64]) {
        for _ in 0..2 {
            *out += values[i];
            swap(&mut values, 3);
        }
    }

    let queue = queue();
    let (values, mut out) = (array(&queue, &counting(4)), array(&queue, &[0.0; 4]));
    let outcome = waited(&queue, queue.launch(0..4, shortened(&mut out, &values)));
    assert_error(outcome, Kernel, &["index 3 is out of bounds for a length of 3"]);
    assert_eq!(out.to_vec().unwrap(), [0.0, 2.0, 4.0, 3.0]);
}

#[test]
fn large_every_set_of_checks_gives_its_own_result_from_a_few_programs() {
    #[kernel]
    fn guarded(_: usize, out: &mut f64, values: &[f64], at: [usize; 4]) {
        let [a, b, c, d] = at;
        *out = if a < 4 { values[a] } else { 0.0 } + if b < 4 { values[b] } else { 0.0 };
        *out += if c < 4 { values[c] } else { 0.0 } + if d < 4 { values[d] } else { 0.0 };
    }

    let queue = queue();
    let values = array(&queue, &[1.0, 2.0, 4.0, 8.0]);
    // Short launches share two programs, and long ones get seven more.
    for (count, most_programs) in [(1, 2), (1 << 14, 9)] {
        let mut out = NumArray::<f64>::zeros(&queue, count).unwrap();
        for inside in (0..16).rev() {
            let at = std::array::from_fn(|n| if inside >> n & 1 == 1 { n } else { 4 + n });
            queue.launch(0..count, guarded(&mut out, &values, at)).unwrap();
            assert_eq!(out.to_vec().unwrap(), vec![f64::from(inside); count]);
        }
        assert!(queue.runner().counters().compilations() <= most_programs);
    }
}

#[test]
fn a_bad_gather_stops_before_the_next_write_and_the_next_long_loop() {
    #[kernel]
    fn halvings(mut n: u64) -> u64 {
        let mut count = 0;
        // It never ends for the 0 that stands first in `values`.
        while n != 1 {
            (n, count) = (n / 2, count + 1);
        }
        count
    }

    #[kernel]
    fn gather(i: usize, out: &mut [u64; 3], values: &[u64], from: &[[u32; 2]]) {
        out[0] = 1;
        let (first, second) = (values[from[i][0] as usize], values[from[i][1] as usize]);
        let count = halvings(first + second);
        out[1] = count;
        out[2] = first;
    }

    let queue = queue();
    let (values, mut out) = (array(&queue, &[0_u64, 4, 12]), array(&queue, &[[9_u64; 3]; 2]));
    let from = array(&queue, &[[1_u32, 2], [7, 8]]);
    let outcome = waited(&queue, queue.launch(0..2, gather(&mut out, &values, &from)));
    assert_error(outcome, Kernel, &["index 7 is out of bounds for a length of 3"]);
    assert_eq!(out.to_vec().unwrap(), [[1, 4, 4], [1, 9, 9]]);
    let outcome = waited(&queue, queue.launch(0..1, gather(&mut out, values.slice(..0), &from)));
    assert_error(outcome, Kernel, &["index 1 is out of bounds for a length of 0"]);
}

#[test]
fn tiles_cover_a_box_once_whatever_its_edges() {
    #[kernel]
    fn count2([j, i]: [usize; 2], out: &mut u32) {
        *out += (1000 * j + i + 1) as u32;
    }

    let queue = queue();
    for [nz, ny, nx] in [[7, 9, 65], [8, 7, 130], [1, 15, 63], [9, 3, 2]] {
        let shape = [nz + 2, ny + 2, nx + 2];
        let u = array(&queue, &counting(shape.iter().product())).reshape(shape).unwrap();
        let mut out = NumArray::<f64>::zeros(&queue, shape).unwrap();
        queue.launch([1..nz + 1, 1..ny + 1, 1..nx + 1], laplacian(&mut out, &u)).unwrap();
        for (at, value) in out.to_vec().unwrap().into_iter().enumerate() {
            let (row, plane) = (shape[2], shape[1] * shape[2]);
            let inside = [(at / plane, nz), (at % plane / row, ny), (at % row, nx)];
            let inside = inside.into_iter().all(|(index, n)| (1..=n).contains(&index));
            assert_eq!(value, if inside { (7 * at + plane) as f64 } else { 0.0 }, "{shape:?}");
        }
        let rows = nz * ny;
        let mut out = NumArray::<u32>::zeros(&queue, [rows + 1, nx + 3]).unwrap();
        queue.launch([1..rows + 1, 2..nx + 2], count2(&mut out)).unwrap();
        for (at, value) in out.to_vec().unwrap().into_iter().enumerate() {
            let (j, i) = (at / (nx + 3), at % (nx + 3));
            let inside = j > 0 && (2..nx + 2).contains(&i);
            assert_eq!(value as usize, if inside { 1000 * j + i + 1 } else { 0 }, "{shape:?}");
        }
    }
}

#[test]
fn indices_and_extents_past_32_bits_keep_their_values() {
    #[kernel]
    fn weighed([k, j, i]: [usize; 3]) -> (u64, u64) {
        let code = (k + 3 * j + 7 * i) as u64;
        (code, code)
    }

    #[kernel]
    fn far([j, i]: [usize; 2], out: &mut u64, u: Grid<u8, 2>) {
        *out = (u.extent(1) + 1000 * j + i) as u64;
    }

    let queue = queue();
    let mut reducer = Reducer::new(&queue).unwrap();
    for start in [(1 << 31) - 20, (1 << 32) - 20, 1 << 40] {
        let domain = [start..start + 3, 5..12, start..start + 101];
        let (sum, last) = reducer.reduce((Sum, MaxLoc), domain, weighed()).unwrap().wait().unwrap();
        assert_eq!(sum as usize, 2121 * (start + 1 + 3 * 8 + 7 * (start + 50)));
        assert_eq!(last, Located { value: (8 * start + 2 + 33 + 700) as u64, id: 2120 });
    }
    // An array with no elements may have any extents.
    let wide = NumArray::<u8>::zeros(&queue, [0, 1 << 33]).unwrap();
    let mut out = NumArray::<u64>::zeros(&queue, [31, 63]).unwrap();
    queue.launch([0..31, 0..63], far(&mut out, &wide)).unwrap();
    let expected = (0..31).flat_map(|j| (0..63).map(move |i| (1 << 33) + 1000 * j + i));
    assert_eq!(out.to_vec().unwrap(), Vec::from_iter(expected));
}

#[test]
fn slow_a_stencil_reaches_past_element_2_to_the_32() {
    #[kernel]
    fn upwind([j, i]: [usize; 2], mut u: InPlace<u8, 2>) -> u64 {
        *u = u[[j - 1, i]] + 1;
        *u as u64
    }

    let (queue, [rows, columns]) = (queue(), [(1 << 16) + 3, 1 << 16]);
    let mut u = NumArray::<u8>::zeros(&queue, [rows, columns]).unwrap();
    u.slice_mut(rows - 3..rows - 2).fill(7).unwrap();
    queue.launch([rows - 2..rows - 1, 0..columns], upwind(&mut u)).unwrap();
    let mut reducer = Reducer::new(&queue).unwrap();
    let sum = reducer.reduce(Sum, [rows - 1..rows, 1..columns], upwind(&mut u)).unwrap();
    assert_eq!(sum.wait().unwrap() as usize, 9 * (columns - 1));
    assert!(u.slice(..3).to_vec().unwrap().iter().all(|&byte| byte == 0));
}

#[test]
fn rows_that_start_between_packs_are_read_and_written_whole() {
    #[kernel]
    fn turned(i: usize, out: &mut [f64; 2], pairs: &[[f64; 2]], vectors: &[Real2]) {
        *out = [pairs[i][1] + vectors[i].y, pairs[i][0] + vectors[i].x];
    }

    let queue = queue();
    let (values, vectors) =
        (array(&queue, &counting(6)), array(&queue, &[Real2::new(10.0, 20.0); 2]));
    let list = IndexList::new(&queue, &[1, 0]).unwrap();
    for (to, from) in [(0, 0), (1, 0), (0, 1), (2, 2)] {
        let mut out = array(&queue, &[0.0; 6]);
        let kernel = turned(out.slice_mut(to..to + 4), values.slice(from..from + 4), &vectors);
        queue.launch(&list, kernel).unwrap();
        let expected = [21.0, 10.0, 23.0, 12.0].map(|x| x + from as f64);
        assert_eq!(out.to_vec().unwrap()[to..to + 4], expected);
    }
}
