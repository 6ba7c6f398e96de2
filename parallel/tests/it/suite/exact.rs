//! Float reductions, to the bit.

use isofold_core::{Element, ExactSum, FastSum, HpReal, LongDouble, Max, Min, Real3, Result, Sum};
use isofold_parallel::World;

use crate::support::heap;
use crate::support::sample::assert_same;

/// A whole number with `bits` significant bits, of any size up to 2^113. A sum of such is exact
/// in an `i128`, and Rust's cast from that rounds correctly.
fn whole(bits: u32, row: usize, column: usize) -> i128 {
    // Rows 0 and 2 cancel in every other column.
    if row == 2 && column.is_multiple_of(2) {
        return -whole(bits, 0, column);
    }
    let random = fastrand::Rng::with_seed((row as u64) << 32 | column as u64).i64(..);
    i128::from(random >> (63 - bits)) << (random.unsigned_abs() % 61)
}

/// The columns repeat, which keeps the expected values cheap.
const PERIOD: usize = 101;

fn repeat<T: Copy>(len: usize, item: impl Fn(usize) -> T) -> Vec<T> {
    Vec::from_iter((0..PERIOD).map(item)).repeat(len / PERIOD + 1)[..len].to_vec()
}

pub(crate) fn float_sums_are_rounded_once(world: &World) -> Result<()> {
    for len in [1, 2, 9, 143, 3090] {
        sums(world, len, 53, |whole| whole as f64)?;
        sums(world, len, 24, |whole| whole as f32)?;
    }
    sums(world, 701, 53, |whole| Real3::new(whole as f64, -whole as f64 / 1024.0, 0.0))
}

fn sums<T: Element>(world: &World, len: usize, bits: u32, round: fn(i128) -> T) -> Result<()> {
    let over =
        |ranks| repeat(len, |column| round((0..ranks).map(|rank| whole(bits, rank, column)).sum()));
    let terms = repeat(len, |column| round(whole(bits, world.rank(), column)));
    assert_same(&world.all_reduce(Sum, terms.clone())?.wait()?, &over(world.size()));
    assert_same(&world.exclusive_scan(Sum, terms)?.wait()?, &over(world.rank()));
    Ok(())
}

pub(crate) fn ranks_agree_even_on_a_plain_sum(world: &World) -> Result<()> {
    for len in [PERIOD, 9000] {
        let terms = repeat(len, |column| whole(53, world.rank(), column) as f64);
        let sums = world.all_reduce(FastSum, terms)?.wait()?;
        assert_same(&sums, &world.broadcast(0, sums.clone())?.wait()?);
    }
    Ok(())
}

pub(crate) fn edge_values_reduce_rightly(world: &World) -> Result<()> {
    const INF: f64 = f64::INFINITY;
    const NAN: f64 = f64::NAN;
    let odd_nan = f64::from_bits(0xfff8_0000_0000_1234);
    let (me, size) = (world.rank(), world.size());
    let several = |yes, no| if size > 1 { yes } else { no };
    // One rank's term, the others' term, and their sum, least and most.
    let table = [
        (odd_nan, 1.0, [NAN; 3]),
        (INF, INF, [INF; 3]),
        (-INF, INF, [several(NAN, -INF), -INF, several(INF, -INF)]),
        (-0.0, -0.0, [-0.0; 3]),
        (-0.0, 0.0, [several(0.0, -0.0), -0.0, several(0.0, -0.0)]),
        (0.0, -0.0, [0.0, several(-0.0, 0.0), 0.0]),
        (-1.0, -3.0, [2.0 - 3.0 * size as f64, several(-3.0, -1.0), -1.0]),
        (5e-324, 5e-324, [f64::from_bits(size as u64), 5e-324, 5e-324]),
    ];
    for (special, copies) in (0..size.min(4)).flat_map(|rank| [(rank, 1), (size - 1 - rank, 300)]) {
        let terms =
            table.map(|(one, others, _)| if me == special { one } else { others }).repeat(copies);
        let expected = |column: usize| table.map(|(.., results)| results[column]).repeat(copies);
        assert_same(&world.all_reduce(Sum, terms.clone())?.wait()?, &expected(0));
        assert_same(&world.all_reduce(Min, terms.clone())?.wait()?, &expected(1));
        assert_same(&world.all_reduce(Max, terms)?.wait()?, &expected(2));
    }

    if size >= 3 {
        let past_the_top = [f64::MAX, f64::MAX, -f64::MAX].get(me).copied().unwrap_or(0.0);
        assert_eq!(world.all_reduce_one(Sum, past_the_top)?.wait()?, f64::MAX);
    }
    let of_no_terms = world.exclusive_scan_one((Min, Max, Min), (1.0, 1.0, 1_u8))?.wait()?;
    assert_eq!(of_no_terms, if me == 0 { (INF, -INF, u8::MAX) } else { (1.0, 1.0, 1) });

    // MPI's own operators compare these as signed, and saturate the bytes.
    macro_rules! unsigned {
        ($($type:ty),*) => {$(
            let terms = vec![if me == 0 { 1 } else { <$type>::MAX }; 67];
            assert_eq!(world.all_reduce(Min, terms.clone())?.wait()?, [1; 67]);
            assert_eq!(world.all_reduce(Max, terms)?.wait()?, [if size > 1 { <$type>::MAX } else { 1 }; 67]);
        )*};
    }
    unsigned!(u8, u16, u32, u64);
    let byte = [200_u8, 100].get(me).copied().unwrap_or(0);
    assert_eq!(
        world.all_reduce(Sum, vec![byte; 67])?.wait()?,
        [if size > 1 { 44 } else { 200 }; 67]
    );
    Ok(())
}

pub(crate) fn partials_do_not_depend_on_the_split(world: &World) -> Result<()> {
    let (me, size) = (world.rank(), world.size());
    // With 2 terms, most ranks have none.
    for len in [0, 2, 1000] {
        let terms = (0..len).map(|row| whole(53, row, 0));
        let mine = || terms.clone().skip(me).step_by(size).map(|whole| whole as f64);
        let local = (
            mine().collect::<ExactSum<f64>>(),
            mine().fold(f64::INFINITY, f64::min),
            mine().count(),
        );
        let (total, least, count) = world.all_reduce_one((Sum, Min, Sum), local)?.wait()?;
        let expected = [
            terms.clone().sum::<i128>() as f64,
            terms.clone().min().map_or(f64::INFINITY, |x| x as f64),
        ];
        assert_same(&[total.value(), least], &expected);
        assert_eq!(count, len);

        let totals = world.all_reduce(Sum, vec![local.0; 40])?.wait()?;
        assert_same(&Vec::from_iter(totals.iter().map(ExactSum::value)), &[expected[0]; 40]);
    }

    let terms = [1e40, 1e20, 1.0, -1e40, -1e20].map(|high| HpReal::new(high, 0.0));
    let local: ExactSum<HpReal> = terms.into_iter().skip(me).step_by(size).collect();
    assert_same(&[world.all_reduce_one(Sum, local)?.wait()?.value()], &[HpReal::new(1.0, 0.0)]);
    if size >= terms.len() {
        let term = terms.get(me).copied().unwrap_or(HpReal::new(0.0, 0.0));
        assert_same(&[world.all_reduce_one(Sum, term)?.wait()?], &[HpReal::new(1.0, 0.0)]);
    }
    Ok(())
}

pub(crate) fn long_doubles_add_in_rank_order(world: &World) -> Result<()> {
    // From the left, the first two cancel and the ones count. In most other orders they are lost.
    let term = LongDouble::from([1e300, -1e300].get(world.rank()).copied().unwrap_or(1.0));
    let sum = LongDouble::from(if world.size() == 1 { 1e300 } else { world.size() as f64 - 2.0 });
    for len in [1, 1100] {
        assert_same(&world.all_reduce(Sum, vec![term; len])?.wait()?, &vec![sum; len]);
    }
    Ok(())
}

pub(crate) fn exact_sums_need_little_memory(world: &World) -> Result<()> {
    // Scratch is kept for each type, so only a type that no other test uses shows all of it.
    for len in [4000, 4_000_000 / (world.size() * world.size()).max(16)] {
        let (sums, usage) =
            heap::measure(|| world.all_reduce((Sum, Sum), vec![(0.1_f32, 1.0_f32); len])?.wait());
        let size = world.size() as f64;
        assert!(sums? == vec![((f64::from(0.1_f32) * size) as f32, size as f32); len]);
        let limit = 4 * len * size_of::<(f32, f32)>() + (1 << 20) + 2048 * world.size();
        assert!(usage.peak_bytes <= limit as isize, "{} bytes for {len} items", usage.peak_bytes);
    }
    Ok(())
}
