//! Each construct of the subset against plain Rust, at the edges where C differs.

mod aggregates;
mod borrows;
mod control;
mod core_types;
mod floats;
mod folded;
mod integers;
mod names;

use std::fmt::Debug;

/// Every pair of the values, as a list of first and a list of second members.
fn pairs<T: Copy>(values: &[T]) -> (Vec<T>, Vec<T>) {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).unzip()
}

/// The bits of a float, with one pattern for every NaN.
fn bits(x: impl Into<f64>) -> u64 {
    let x = x.into();
    if x.is_nan() { f64::NAN.to_bits() } else { x.to_bits() }
}

#[track_caller]
fn assert_row<T: PartialEq + Debug>(got: &[T], expected: &[T], input: impl Debug) {
    assert_eq!(got.len(), expected.len());
    for (column, (got, expected)) in got.iter().zip(expected).enumerate() {
        assert_eq!(got, expected, "column {column} for {input:?}");
    }
}

/// A test that gives the same functions to rustc alone and to `#[kernel]`, and compares what the
/// one named `case` returns for many inputs.
macro_rules! agrees_with_plain_rust {
    ($test:ident: $columns:literal; $($function:item)*) => {
        #[test]
        fn $test() {
            #[allow(clippy::all)]
            mod plain {
                #[allow(unused_imports)]
                use super::*;
                $($function)*

                pub(super) fn expected(n: i64) -> [i64; $columns] {
                    case(n)
                }
            }
            $(#[isofold_accelerator::kernel(helper)] $function)*

            #[isofold_accelerator::kernel]
            fn each(i: usize, out: &mut [i64; $columns]) {
                *out = case(i as i64 - 20);
            }

            let queue = crate::queue();
            let mut out = crate::array(&queue, &[[0_i64; $columns]; 70]);
            queue.launch(0..70, each(&mut out)).unwrap();
            for (n, row) in (-20..).zip(out.to_vec().unwrap()) {
                super::assert_row(&row, &plain::expected(n), n);
                super::assert_row(&case(n), &plain::expected(n), n);
            }
        }
    };
}
use agrees_with_plain_rust;
