use isofold_accelerator::{Constant, KernelStruct, NumArray, kernel};
use isofold_core::ErrorKind::InvalidArgument;
use isofold_core::{Pod, Zeroable};

use crate::{array, assert_error, counting, queue};

type Table = [[f64; 16]; 16];

fn table(offset: f64) -> Table {
    std::array::from_fn(|r| std::array::from_fn(|c| offset + (16 * r + c) as f64))
}

#[kernel]
fn whole(table: &Table, r: usize, c: usize) -> f64 {
    table[r][c]
}

#[kernel]
fn of_row(row: &[f64; 16], c: usize) -> f64 {
    row[c]
}

#[kernel]
fn of_flat(items: &[f64], i: usize) -> f64 {
    items[i]
}

#[kernel]
fn read(i: usize, out: &mut [f64; 5], table: &Table, flat: &[f64], singles: &[f32; 256]) {
    let (r, c) = (i / 16, i % 16);
    let flattened = of_flat(table.as_flattened(), i);
    *out = [whole(table, r, c), of_row(&table[r], c), flattened, flat[i], singles[i] as f64];
}

#[test]
fn element_16_r_plus_c_is_row_r_column_c_in_a_constant_or_an_array() {
    let queue = queue();
    let doubles = Constant::new(&queue, &table(0.0)).unwrap();
    let singles = Constant::new(&queue, &std::array::from_fn::<_, 256, _>(|n| n as f32)).unwrap();
    let expected: Vec<_> = (0..256).map(|n| [f64::from(n); 5]).collect();
    let mut out = NumArray::<[f64; 5]>::zeros(&queue, 256).unwrap();
    queue.launch(0..256, read(&mut out, &doubles, &doubles, &singles)).unwrap();
    assert_eq!(out.to_vec().unwrap(), expected);

    out.fill([0.0; 5]).unwrap();
    let in_array = array(&queue, &counting(256));
    queue.launch(0..256, read(&mut out, &in_array, &doubles, &singles)).unwrap();
    assert_eq!(out.to_vec().unwrap(), expected);
    let refused = queue.launch(0..1, read(&mut out, in_array.slice(1..), &doubles, &singles));
    assert_error(refused, InvalidArgument, &["`table`", "[255]", "256 elements"]);
}

#[test]
fn ordering_gives_each_queue_its_own_constant_through_updates_in_flight() {
    #[kernel]
    fn shift_in(i: usize, out: &mut f64, table: &Table) {
        *out = 1000.0 * *out + table[0][i];
    }

    let first = queue();
    let queues = [first.runner().queue().unwrap(), first];
    let mut sides = queues.map(|queue| {
        (Constant::new(&queue, &table(0.0)).unwrap(), array(&queue, &[0.0; 2]), queue)
    });
    for round in 1..=4 {
        for (side, (constant, out, queue)) in (1..).zip(&mut sides) {
            constant.set(&table(f64::from(100 * side + 10 * round))).unwrap();
            queue.launch(0..2, shift_in(out, &*constant)).unwrap();
        }
    }
    assert_eq!(sides[1].1.to_vec().unwrap(), [210_220_230_240.0, 211_221_231_241.0]);
    assert_eq!(sides[0].1.to_vec().unwrap(), [110_120_130_140.0, 111_121_131_141.0]);
}

#[derive(Clone, Copy, KernelStruct)]
#[repr(C)]
struct Material {
    factors: [f32; 2],
    offset: f64,
}

// SAFETY: it is numbers with no padding.
unsafe impl Zeroable for Material {}
// SAFETY: as above.
unsafe impl Pod for Material {}

#[test]
fn a_pod_struct_lives_in_constants_and_arrays() {
    #[kernel]
    fn blend(i: usize, out: &mut Material, base: &Material, others: &[Material]) {
        *out = *base;
        out.offset += (base.factors[1] * others[i].factors[0]) as f64;
    }

    let queue = queue();
    let base = Material { factors: [2.0, 3.0], offset: 0.5 };
    let (constant, others) = (Constant::new(&queue, &base).unwrap(), array(&queue, &[base; 2]));
    let mut out = NumArray::<Material>::zeros(&queue, 2).unwrap();
    queue.launch(0..2, blend(&mut out, &constant, &others)).unwrap();
    let last = out.to_vec().unwrap()[1];
    assert_eq!((last.factors, last.offset), ([2.0, 3.0], 6.5));
}

#[test]
fn constants_over_the_limit_together_are_an_error_with_both_sizes() {
    #[kernel]
    fn add(i: usize, out: &mut f64, a: &[f64], b: &[f64]) {
        *out = a[i] + b[b.len() - 1];
    }

    let queue = queue();
    let mut out = array(&queue, &[0.0]);
    let half = Constant::new(&queue, &[1.0; 4096]).unwrap();
    let more = Constant::new(&queue, &[2.0; 4097]).unwrap();
    let refused = queue.launch(0..1, add(&mut out, &half, &more));
    assert_error(refused, InvalidArgument, &["`add`", "65544", "65536"]);
    queue.launch(0..1, add(&mut out, &half, &half)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [2.0]);
    // Another size of constant is another program.
    queue.launch(0..1, add(&mut out, &more, &Constant::new(&queue, &[0.0, 5.0]).unwrap())).unwrap();
    assert_eq!(out.to_vec().unwrap(), [7.0]);
}
