//! Strided views, sums along axes and unrounded arrays.

use fastrand::Rng;

use super::oracle::{Real, assert_bits, true_sum};
use crate::simd::forced::on_every_level;
use crate::{ErrorKind, ExactSums, Real2, Strided, Summand};

/// Terms near 1, of which one in `rarity` is of any size, or special.
fn terms<F: Real>(rng: &mut Rng, len: usize, rarity: usize) -> Vec<F> {
    let (most, special) =
        (if size_of::<F>() == 4 { 127 } else { 1023 }, [-0.0, f64::INFINITY, f64::NAN]);
    let mut term = || match rng.usize(..rarity * 40) {
        0 => special[rng.usize(..3)],
        1..40 => {
            (rng.f64() - 0.5)
                * 2.0_f64.powi([most, -most + 1, rng.i32(-most..most)][rng.usize(..3)])
                * 3.9
        }
        _ => rng.f64() / 0.7 - 0.7,
    };
    (0..len).map(|_| F::nearest(term())).collect()
}

/// A random view, and the place of each of its items in row-major order.
struct Case {
    first: usize,
    shape: Vec<usize>,
    strides: Vec<isize>,
    len: usize,
}

impl Case {
    fn new(rng: &mut Rng, shape: &[usize]) -> Self {
        let (mut order, mut strides) =
            (Vec::from_iter((0..shape.len()).rev()), vec![0; shape.len()]);
        let is_plain = rng.bool();
        if !is_plain {
            rng.shuffle(&mut order);
        }
        let (mut first, mut len) = (0, 1);
        for axis in order {
            let step = if is_plain { 1 } else { [1, 1, 1, -1, 2, 0][rng.usize(..6)] };
            strides[axis] = step * len as isize;
            first += if step < 0 { shape[axis].saturating_sub(1) * len } else { 0 };
            len *= (shape[axis] * step.unsigned_abs()).max(1) + rng.usize(..2);
        }
        Self { first, shape: shape.to_vec(), strides, len }
    }

    fn view<'a, T>(&self, items: &'a [T]) -> Strided<'a, T> {
        Strided::with_strides(items, self.first, &self.shape, &self.strides).unwrap()
    }

    fn index(&self, position: usize, axis: usize) -> usize {
        position / self.shape[axis + 1..].iter().product::<usize>() % self.shape[axis]
    }

    fn place(&self, position: usize) -> usize {
        let steps = (0..self.shape.len())
            .map(|axis| self.index(position, axis) as isize * self.strides[axis]);
        self.first.wrapping_add_signed(steps.sum())
    }
}

fn check_views<F: Real + Summand>() {
    let shapes: [&[usize]; 10] = [
        &[],
        &[0, 3],
        &[3000],
        &[9, 7],
        &[3, 1300],
        &[700, 3],
        &[4, 9, 70],
        &[40, 3, 5],
        &[2, 3, 2, 3, 4],
        &[20, 300],
    ];
    for (seed, shape) in (0..).zip(shapes.repeat(8)) {
        let rng = &mut Rng::with_seed(seed);
        let (case, mask_case, rarity) =
            (Case::new(rng, shape), Case::new(rng, shape), [3, 100, 1 << 20][rng.usize(..3)]);
        let (items, is_masked) = (terms::<F>(rng, case.len, rarity), rng.bool());
        let mask: Vec<_> = (0..mask_case.len).map(|_| !is_masked || rng.bool()).collect();
        let (axes, kept): (Vec<_>, Vec<_>) = (0..shape.len()).partition(|_| rng.bool());
        let mut groups = vec![Vec::new(); kept.iter().map(|&axis| shape[axis]).product()];
        for position in
            (0..shape.iter().product()).filter(|&position| mask[mask_case.place(position)])
        {
            let result = kept
                .iter()
                .fold(0, |result, &axis| result * shape[axis] + case.index(position, axis));
            groups[result].push(items[case.place(position)]);
        }
        let sum = |group: &Vec<F>| match group[..] {
            [only] if !only.into().is_nan() => only,
            _ => true_sum(group),
        };
        let (expected, total) =
            (Vec::from_iter(groups.iter().map(sum)), true_sum(&groups.concat()));
        let view = case.view(&items);
        let view = if is_masked { view.masked(mask_case.view(&mask)).unwrap() } else { view };
        let run = || {
            let (mut sums, mut unrounded) =
                (vec![F::nearest(7.0); groups.len()], ExactSums::new(groups.len()));
            view.sum_along(&mut sums, &axes).unwrap();
            unrounded.add_along(&axes, &view).unwrap();
            (view.sum(), [sums, unrounded.values()])
        };
        let check = |(sum, forms): (F, [Vec<F>; 2])| {
            assert_bits(sum, total, seed);
            forms
                .concat()
                .into_iter()
                .zip(expected.repeat(2))
                .for_each(|(sum, expected)| assert_bits(sum, expected, seed));
        };
        on_every_level(|_| check(run()));
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        check(super::modes::in_mode(
            super::modes::FLUSH_TO_ZERO | super::modes::ROUND_TO_ZERO,
            &run,
        ));
    }
}

#[test]
fn any_view_with_any_mask_gives_the_true_sums_along_any_axes() {
    check_views::<f32>();
    check_views::<f64>();
}

/// Terms over so many binades, of which most cancel, so that the smallest decide the sum.
fn spread_terms<F: Real>(rng: &mut Rng, len: usize, binades: i32) -> Vec<F> {
    let mut term = || (rng.f64() - 0.5) * 2.0_f64.powi(rng.i32(0..binades) - binades / 2);
    let mut all = Vec::from_iter((0..len / 2).map(|_| term()));
    all.extend(all.clone().iter().map(|&term| if term.abs() > 1e-9 { -term } else { term }));
    all.resize(len, 0.0);
    rng.shuffle(&mut all);
    all.into_iter().map(F::nearest).collect()
}

fn check_wide_columns<F: Real + Summand>() {
    // Four floats hold the first range, and lose some terms of the others.
    for (seed, (binades, rows, width)) in
        (0..).zip([(100, 75, 1031), (170, 203, 45), (240, 64, 301)])
    {
        let rng = &mut Rng::with_seed(seed);
        let mut columns = Vec::from_iter((0..width).map(|_| spread_terms::<F>(rng, rows, binades)));
        columns[1].fill(F::nearest(-0.0));
        columns[2].fill(F::nearest(-0.0));
        for (column, special) in
            [(2, 0.0), (9, f64::NAN), (17, f64::INFINITY), (21, f64::MAX), (21, f64::MAX)]
        {
            columns[column][rng.usize(rows / 2..rows)] = F::nearest(special);
        }
        let items =
            Vec::from_iter((0..rows * width).map(|place| columns[place % width][place / width]));
        let expected = Vec::from_iter(columns.iter().map(|column| true_sum(column)));
        on_every_level(|_| {
            let mut sums = vec![F::nearest(7.0); width];
            Strided::new(&items, &[rows, width]).unwrap().sum_along(&mut sums, &[0]).unwrap();
            sums.into_iter()
                .zip(&expected)
                .for_each(|(sum, &expected)| assert_bits(sum, expected, seed));
        });
    }
}

#[test]
fn columns_of_a_wide_range_give_their_true_sums() {
    check_wide_columns::<f32>();
    check_wide_columns::<f64>();
}

#[test]
fn many_unrounded_sums_of_a_wide_range_keep_every_spill() {
    for (seed, binades) in (0..).zip([120, 300, 2040]) {
        let rng = &mut Rng::with_seed(seed);
        let mut bins = Vec::from_iter((0..500).map(|_| spread_terms::<f64>(rng, 100, binades)));
        (bins[3][50], bins[499][0]) = (f64::NAN, f64::NEG_INFINITY);
        let mut halves = [(); 2].map(|()| ExactSums::new(bins.len()));
        for place in 0..100 {
            bins.iter()
                .enumerate()
                .for_each(|(bin, terms)| halves[place % 2].add(bin, terms[place]));
        }
        let [mut total, other] = halves;
        total.merge(&other).unwrap();
        total
            .values()
            .into_iter()
            .zip(&bins)
            .for_each(|(sum, terms)| assert_bits(sum, true_sum(terms), seed));
    }
}

#[test]
fn a_masked_item_is_no_term() {
    let view = Strided::new(&[-0.0, f64::NAN, 1.0, -0.0], &[2, 2]).unwrap();
    let mut sums = [7.0_f64; 2];
    view.masked(Strided::new(&[true, false, false, false], &[2, 2]).unwrap())
        .unwrap()
        .sum_along(&mut sums, &[1])
        .unwrap();
    assert_eq!(sums.map(f64::to_bits), [(-0.0_f64).to_bits(), 0]);
}

#[test]
fn integers_wrap_and_vectors_are_summed_by_component() {
    let (mut bytes, mut vectors) = ([0_u8; 2], [Real2::ZERO; 2]);
    Strided::new(&[200, 1, 100, 2], &[2, 2]).unwrap().sum_along(&mut bytes, &[0]).unwrap();
    let terms = [1e99, 1.0, 0.5, 2.0, -1e99, 3.0].map(|x| Real2::new(x, 1.0));
    Strided::new(&terms, &[3, 2]).unwrap().sum_along(&mut vectors, &[0]).unwrap();
    assert_eq!((bytes, vectors), ([44, 3], [Real2::new(0.5, 3.0), Real2::new(6.0, 3.0)]));
}

#[test]
fn unrounded_sums_take_terms_and_merge_in_any_order() {
    let rng = &mut Rng::with_seed(1);
    let mut all = Vec::from_iter(
        terms::<f64>(rng, 30_000, 2)
            .into_iter()
            .filter(|term| term.is_finite())
            .map(|term| (rng.usize(..5), term)),
    );
    all.extend(all.clone().iter().skip(20).map(|&(bin, term)| (bin, -term)));
    rng.shuffle(&mut all);
    let mut parts = [(); 3].map(|()| ExactSums::new(5));
    all.iter().for_each(|&(bin, term)| parts[rng.usize(..3)].add(bin, term));
    let [mut total, second, third] = parts;
    [second, third].iter().for_each(|part| total.merge(part).unwrap());
    for (bin, sum) in total.values().into_iter().enumerate() {
        let own = all.iter().filter(|term| term.0 == bin).map(|term| term.1);
        assert_bits(sum, true_sum(&own.collect::<Vec<_>>()), bin);
    }
    assert!(
        crate::Unrounded::spills(&mut total).take().len() < 5000,
        "the spills were not compacted"
    );
}

#[test]
fn unrounded_sums_round_into_a_slice_and_lose_their_spills_when_cleared() {
    let (mut sums, mut values) = (ExactSums::new(2), [f64::NAN; 2]);
    [1e300, 1.0, 1e-300, -1e300, -1.0].into_iter().for_each(|term| sums.add(0, term));
    sums.round_into(&mut values).unwrap();
    assert_eq!(values.map(f64::to_bits), [1e-300_f64.to_bits(), 0]);
    sums.add(1, f64::NAN);
    sums.clear();
    sums.round_into(&mut values).unwrap();
    assert_eq!(values.map(f64::to_bits), [0, 0]);
    assert!(sums.round_into(&mut [0.0; 3]).unwrap_err().to_string().contains("2 sums into 3"));
}

#[test]
fn views_axes_and_lengths_that_do_not_fit_are_refused() {
    let items = [1.0; 6];
    let view = || Strided::new(&items, &[2, 3]).unwrap();
    for (outcome, cause) in [
        (Strided::new(&items, &[2, 2]).map(drop), "6 items cannot take the shape [2, 2]"),
        (Strided::with_strides(&items, 0, &[2, 3], &[4, 1]).map(drop), "leaves a slice of 6"),
        (Strided::with_strides(&items, 1, &[3], &[-1]).map(drop), "leaves a slice of 6"),
        (Strided::with_strides(&items, 0, &[2, 3], &[1]).map(drop), "a stride for each"),
        (Strided::with_strides(&items, 0, &[1 << 40; 2], &[0; 2]).map(drop), "2^63"),
        (Strided::with_strides(&items, 0, &[1; 65], &[0; 65]).map(drop), "the limit is 64"),
        (view().masked(Strided::new(&[true; 6], &[3, 2]).unwrap()).map(drop), "[3, 2]"),
        (view().sum_along(&mut [0.0; 2], &[2]), "no axis 2"),
        (view().sum_along(&mut [0.0; 3], &[0, 0]), "twice"),
        (view().sum_along(&mut [0.0; 2], &[0]), "3 sums"),
        (ExactSums::<f64>::new(1).merge(&ExactSums::new(2)), "2 sums into 1"),
    ] {
        let error = outcome.unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidArgument && error.to_string().contains(cause),
            "{error}"
        );
    }
}

/// The first rows fix the columns' unit, and later ones then fall outside it in each way.
#[test]
fn columns_whose_later_rows_have_another_scale_are_exact() {
    let (rng, [rows, width]) = (&mut Rng::with_seed(16), [43, 301]);
    let huge = 2_f64.powi(1023);
    for scale in [0.0, 1e-280, 1.0, 1e260] {
        for odd in [0.0, 5e-324, 1e-20 * scale, 1e9 * scale, huge, f64::INFINITY, f64::NAN] {
            let mut terms = Vec::from_iter((0..rows * width).map(|_| scale * (rng.f64() - 0.3)));
            for row in 0..rows {
                terms[row * width..][..3].copy_from_slice(&[-0.0, 0.0, -1e-13 * scale]);
            }
            for (row, sign) in [(17, 1.0), (18, 1.0), (30, -1.0), (41, -1.0)] {
                (terms[row * width + 1], terms[row * width + 300]) = (sign * odd, sign * odd);
            }
            let column =
                |column| true_sum(&Vec::from_iter(terms[column..].iter().step_by(width).copied()));
            let expected = Vec::from_iter((0..width).map(column));
            on_every_level(|level| {
                let mut sums = vec![7.0; width];
                Strided::new(&terms, &[rows, width]).unwrap().sum_along(&mut sums, &[0]).unwrap();
                (0..width).for_each(|n| assert_bits(sums[n], expected[n], (scale, odd, n, level)));
            });
        }
    }
}
