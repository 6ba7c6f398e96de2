//! Kernels on the device, against the same functions called one value at a time on the host.

use std::fmt::Debug;

use anyhow::{Result, bail, ensure};
use bytemuck::Pod;
use isofold::ErrorKind;
use isofold::prelude::*;

use super::compare::{Bits, compare};
use super::operands::{FloatOperand, pairs, random};

/// A helper that gives each of these expressions, a kernel that calls it, and their text.
macro_rules! expressions {
    ($helper:ident, $kernel:ident, $names:ident, [$($generics:tt)*], $count:literal,
        |$a:ident, $b:ident: $operand:ty| -> $result:ty { $($expression:expr,)* }) => {
        const $names: [&str; $count] = [$(stringify!($expression)),*];

        #[kernel]
        fn $helper<$($generics)*>($a: $operand, $b: $operand) -> [$result; $count] {
            [$($expression),*]
        }

        #[kernel]
        fn $kernel<$($generics)*>(i: usize, out: &mut [$result; $count], pairs: &[[$operand; 2]]) {
            *out = $helper(pairs[i][0], pairs[i][1]);
        }
    };
}

expressions!(arithmetic_of, check_arithmetic, ARITHMETIC, [T: Float], 16, |a, b: T| -> T {
    a + b,
    a * b,
    a / b,
    a % b,
    a * b - a,
    a.mul_add(b, -a),
    (a + b) - a,
    a.sqrt(),
    a.min(b),
    a.max(b),
    a.floor(),
    a.trunc(),
    a.round(),
    a.round_ties_even(),
    a.copysign(b),
    a.powi(-3),
});

expressions!(math_of, check_math, MATH, [T: Float], 12, |a, b: T| -> T {
    a.exp(),
    a.ln(),
    a.abs().powf(b),
    a.cbrt(),
    a.sin(),
    a.tan(),
    a.asin(),
    a.atan2(b),
    a.sinh(),
    a.ln_1p(),
    a.hypot(b),
    a.erfc(),
});

expressions!(integers_of, check_integers, INTEGERS, [], 12, |a, b: f64| -> u64 {
    a as u64,
    a as i64 as u64,
    a as i32 as u64,
    a as u8 as u64,
    (a as f32 as f64).abs().min(1e300) as u64,
    (a as i64 as f64).to_bits(),
    ((a as i32) as f32).to_bits() as u64,
    (a as i64 * b as i64) as u64,
    (a as i64 / (b as i64 | 1)) as u64,
    (a as i32).rem_euclid(b as i32 | 1) as u64,
    ((a as i64) >> (b as u32)) as u64,
    (a as u64).leading_zeros() as u64,
});

fn check<A: Pod + Debug, T: Bits + Pod, const N: usize>(
    queue: &RunQueue,
    pairs: &[[A; 2]],
    names: [&str; N],
    on_host: fn(A, A) -> [T; N],
    launch: impl Fn(&mut NumArray<[T; N]>, &NumArray<[A; 2]>) -> isofold::Result<()>,
) -> Result<usize> {
    let mut found = NumArray::zeros(queue, pairs.len())?;
    launch(&mut found, &NumArray::from_slice(queue, pairs)?)?;
    let expected: Vec<_> = pairs.iter().map(|&[a, b]| on_host(a, b)).collect();
    compare(found.to_vec()?.as_flattened(), expected.as_flattened(), |place| {
        format!("`{}` of {:?}", names[place % N], pairs[place / N])
    })
}

pub(super) fn arithmetic<T: FloatOperand>(queue: &RunQueue) -> Result<usize> {
    check(queue, &pairs::<T>(), ARITHMETIC, arithmetic_of, |out, pairs| {
        queue.launch(0..pairs.len(), check_arithmetic::<T>(out, pairs))
    })
}

pub(super) fn math<T: FloatOperand>(queue: &RunQueue) -> Result<usize> {
    check(queue, &pairs::<T>(), MATH, math_of, |out, pairs| {
        queue.launch(0..pairs.len(), check_math::<T>(out, pairs))
    })
}

pub(super) fn integers(queue: &RunQueue) -> Result<usize> {
    check(queue, &pairs::<f64>(), INTEGERS, integers_of, |out, pairs| {
        queue.launch(0..pairs.len(), check_integers(out, pairs))
    })
}

#[kernel]
fn check_stencil([j, i]: [usize; 2], out: &mut f64, u: Grid<f64, 2>) -> f64 {
    *out = 0.3 * (u[[j - 1, i]] + u[[j + 1, i]]) - 0.7 * u[[j, i + 1]];
    *out
}

pub(super) fn stencil(queue: &RunQueue) -> Result<usize> {
    let (rows, columns) = (67, 261);
    let u = random::<f64>(&mut fastrand::Rng::with_seed(4), rows * columns, -20..20);
    let mut expected = vec![0.0; u.len()];
    for at in (columns..u.len() - columns).filter(|at| (at + 1) % columns != 0) {
        expected[at] = 0.3 * (u[at - columns] + u[at + columns]) - 0.7 * u[at + 1];
    }
    expected.push(isofold::sum(&expected));

    let u = NumArray::from_slice(queue, &u)?.reshape([rows, columns])?;
    let inside = [1..rows - 1, 0..columns - 1];
    let mut out = NumArray::<f64>::zeros(queue, [rows, columns])?;
    queue.launch(inside.clone(), check_stencil(&mut out, &u))?;
    let mut found = out.to_vec()?;
    found.push(Reducer::new(queue)?.reduce(Sum, inside, check_stencil(&mut out, &u))?.wait()?);
    compare(&found, &expected, |place| match place / columns {
        row if row < rows => format!("the point [{row}, {}]", place % columns),
        _ => "the sum".to_owned(),
    })
}

#[kernel]
fn check_fault(i: usize, out: &mut u32, places: &[u32]) {
    *out = places[places[i] as usize];
}

pub(super) fn fault(queue: &RunQueue) -> Result<usize> {
    let places = NumArray::from_slice(queue, &[2_u32, 77, 1])?;
    let mut out = NumArray::<u32>::zeros(queue, 3)?;
    match queue.launch(0..3, check_fault(&mut out, &places)).and_then(|()| queue.barrier()) {
        Ok(()) => bail!("reading item 77 of 3 gave no error"),
        Err(error) => {
            ensure!(error.kind() == ErrorKind::Kernel && error.to_string().contains("77"), error)
        }
    }
    let found: Vec<_> = out.to_vec()?.into_iter().map(u64::from).collect();
    compare(&found, &[1, 0, 77], |index| format!("index {index}"))
}
