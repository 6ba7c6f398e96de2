use isofold_accelerator::KernelStruct;
use isofold_core::{Real2, Real3, Real3x3};

use super::agrees_with_plain_rust;

agrees_with_plain_rust! {
    vectors_and_tensors_take_a_run_time_index: 7;

    fn total(items: &[f64]) -> f64 {
        let mut total = 0.0;
        for &item in items {
            total = 10.0 * total + item;
        }
        total
    }

    fn case(n: i64) -> [i64; 7] {
        let (row, column) = (n.rem_euclid(3) as usize, (n / 3).rem_euclid(3) as usize);
        let fixed = Real3::new(1.0, 2.0, 3.0);
        let mut sum = 0.0;
        for k in 0..3 {
            sum = 10.0 * sum + fixed[k];
        }
        let mut written = fixed;
        written[row] = 7.0;
        let mut tensor = Real3x3::new(fixed, 2.0 * fixed, 3.0 * fixed);
        tensor[row][column] += 100.0;
        let element = &mut tensor[column][row];
        *element += 1000.0;
        [
            fixed[row] as i64,
            sum as i64,
            total(&[written.x, written.y, written.z]) as i64,
            tensor[row][column] as i64,
            tensor[row].dot(fixed) as i64,
            Real2::new(5.0, 6.0)[row % 2] as i64,
            Real3x3::IDENTITY[row][column] as i64,
        ]
    }
}

const ONE: i64 = 11;
const PAIR: (i64, i64) = (13, 17);
const AXIS: Real3 = Real3::new(19.0, 23.0, 29.0);
const TABLE: [i64; 3] = [31, 37, 41];

#[derive(KernelStruct)]
struct Holder<'a> {
    target: &'a i64,
}

agrees_with_plain_rust! {
    a_reference_to_a_constant_outlives_its_helper: 5;

    fn point(target: &mut &i64, first: bool) {
        *target = if first { &ONE } else { &PAIR.1 };
    }

    fn point_deeper(holder: &mut Holder<'_>, first: bool) {
        point(&mut holder.target, first);
    }

    fn overwrite_the_stack(n: i64) -> i64 {
        let filler = [n; 40];
        filler[n.rem_euclid(40) as usize]
    }

    fn case(n: i64) -> [i64; 5] {
        let (mut first, mut holder) = (&n, Holder { target: &n });
        point(&mut first, n > 0);
        point_deeper(&mut holder, n % 2 == 0);
        let filler = overwrite_the_stack(n);
        let (mut older, mut newer) = (&AXIS.x, &AXIS.x);
        for k in 0..n.rem_euclid(4) as usize {
            older = newer;
            newer = &AXIS[k];
        }
        [*first, *holder.target, filler, *older as i64, *newer as i64]
    }
}

#[test]
fn a_mutable_slice_of_a_constant_is_of_a_copy() {
    #[isofold_accelerator::kernel]
    fn total_after_write(copy: &mut [i64], at: usize) -> i64 {
        copy[at] = 5;
        copy[0] + copy[1]
    }

    #[isofold_accelerator::kernel]
    #[allow(const_item_mutation)]
    fn change(i: usize, out: &mut [i64; 2]) {
        *out = [total_after_write(&mut TABLE[1..], i), TABLE[1 + i]];
    }

    let queue = crate::queue();
    let mut out = crate::array(&queue, &[[0_i64; 2]; 2]);
    queue.launch(0..2, change(&mut out)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [[46, 37], [42, 41]]);
}

#[test]
fn a_part_of_a_vector_is_a_slice() {
    #[isofold_accelerator::kernel]
    fn tail(i: usize, out: &mut f64, vector: Real3) {
        for &component in &vector[i..] {
            *out = 10.0 * *out + component;
        }
    }

    let queue = crate::queue();
    let mut out = crate::array(&queue, &[0.0; 4]);
    queue.launch(0..4, tail(&mut out, Real3::new(1.0, 2.0, 3.0))).unwrap();
    assert_eq!(out.to_vec().unwrap(), [123.0, 23.0, 3.0, 0.0]);
}

#[test]
fn a_base_is_evaluated_before_its_index() {
    #[isofold_accelerator::kernel]
    fn advance(items: &mut &[i64]) -> usize {
        *items = &items[1..];
        0
    }

    #[isofold_accelerator::kernel]
    fn moved(_: usize, out: &mut [i64; 7], values: &[i64]) {
        let mut items = values;
        let first = items[advance(&mut items)];
        let second = items[..advance(&mut items) + 2][1];
        let len = items[advance(&mut items)..].len();
        let (mut wide, mut narrow) = ([[0; 2]; 4], [[0; 2]; 1]);
        let mut rows = &mut wide[..];
        rows[3][{
            rows = &mut narrow;
            1
        }] = 9;
        rows[0][0] = 5;
        let (old, new) = ([6, 7], [8, 9]);
        let mut pair = &old;
        let third = pair[{
            pair = &new;
            1
        }];
        *out = [first, second, len as i64, wide[3][1], narrow[0][0], third, pair[0]];
    }

    let queue = crate::queue();
    let mut out = crate::array(&queue, &[[0_i64; 7]]);
    queue
        .launch(0..1, moved(&mut out, &crate::array(&queue, &[10_i64, 11, 12, 13, 14, 15])))
        .unwrap();
    assert_eq!(out.to_vec().unwrap(), [[10, 12, 4, 9, 5, 7, 8]]);
}

agrees_with_plain_rust! {
    references_in_tuples_and_arrays_are_coerced: 6;

    fn first(pair: &(&i64, usize), rest: &[&i64]) -> i64 {
        *pair.0 + 100 * *rest[pair.1]
    }

    #[allow(clippy::needless_borrow, clippy::mut_mut)]
    fn case(n: i64) -> [i64; 6] {
        let mut value = n;
        let mut place = &mut value;
        let pair: (&i64, usize) = (&place, 1);
        let before = *pair.0;
        let chosen = match *pair.0 {
            0 => 1,
            _ => 2,
        };
        let [target]: [&mut i64; 1] = [&mut place];
        *target = 50;
        let (shared, items) = (&n, [n, 7, 9]);
        let mut rows: [&[i64]; 2] = [&items, &items];
        rows[1] = &items[2..];
        [before, chosen, value, first(&(&shared, 0), &[&shared]), rows[0][1], rows[1][0]]
    }
}

agrees_with_plain_rust! {
    a_repeated_reference_is_coerced: 3;

    #[allow(clippy::needless_borrow)]
    fn second(n: i64) -> i64 {
        let shared = &n;
        let both: [&i64; 2] = [&shared; 2];
        *both[1]
    }

    fn case(n: i64) -> [i64; 3] {
        let items = [n, 7, 9];
        let rows: [&[i64]; 2] = [&items; 2];
        [second(n), rows[0][0], rows[1][2]]
    }
}
