//! Every operator on every type, against integer arithmetic.

use isofold_core::{FastSum, LexMax, LexMin, Located, Max, MaxLoc, Min, MinLoc, Result, Sum};
use isofold_parallel::World;

use crate::support::sample::{Sample, assert_same, for_every_type, ramp};

fn reduce<T: Sample>(world: &World, terms: &[T]) -> Result<[Vec<T>; 3]> {
    let sum = world.all_reduce(Sum, terms.to_vec())?;
    let min = world.all_reduce(Min, terms.to_vec())?;
    let max = world.all_reduce(Max, terms.to_vec())?;
    Ok([sum.wait()?, min.wait()?, max.wait()?])
}

fn scan<T: Sample>(world: &World, terms: &[T]) -> Result<[Vec<T>; 3]> {
    let sum = world.exclusive_scan(Sum, terms.to_vec())?;
    let min = world.exclusive_scan(Min, terms.to_vec())?;
    let max = world.exclusive_scan(Max, terms.to_vec())?;
    Ok([sum.wait()?, min.wait()?, max.wait()?])
}

pub(super) fn arcanes_reductions_hold_for_every_type(world: &World) -> Result<()> {
    assert!(world.has_valid_reduce_for_derived_type());
    for_every_type!(arcanes_case(world));
    Ok(())
}

/// Item i of rank r is r+i+3.
fn arcanes_case<T: Sample>(world: &World) -> Result<()> {
    const LONGEST: usize = 15953;
    let size = world.size() as i64;
    let ramp = ramp::<T>(LONGEST + 3 + world.size());
    let sum =
        |i: usize| T::build(|component| size * (i + component + 3) as i64 + size * (size - 1) / 2);
    let sums = Vec::from_iter((0..LONGEST).map(sum));
    let (mut least, mut most) = (ramp[3..].to_vec(), ramp[world.size() + 2..].to_vec());
    if size_of::<T>() == 1 {
        for i in 0..LONGEST {
            let column = (0..size).map(|rank| T::wrap(rank + i as i64 + 3));
            least[i] = T::build(|_| column.clone().min().unwrap());
            most[i] = T::build(|_| column.clone().max().unwrap());
        }
    }
    for len in [0, 1, 9, 143, 3090, LONGEST] {
        let found = reduce(world, &ramp[world.rank() + 3..][..len])?;
        found
            .iter()
            .zip([&sums, &least, &most])
            .for_each(|(found, all)| assert_same(found, &all[..len]));
    }
    Ok(())
}

/// From 1 to 101, in no order of the ranks or the components.
fn scattered(rank: usize, item: usize, component: usize) -> i64 {
    (((rank + 1) * (item * 7 + component * 13 + 29) + rank * rank) % 101 + 1) as i64
}

/// The terms repeat after this many items, which keeps the expected values cheap.
const PERIOD: usize = 5;

/// A short array, and one that is cut among the ranks.
fn lengths<T>() -> [usize; 2] {
    [PERIOD, (20_000 / size_of::<T>()) | 1]
}

fn repeat<T: Sample>(len: usize, component: impl Fn(usize, usize) -> i64) -> Vec<T> {
    let period = Vec::from_iter((0..PERIOD).map(|item| T::build(|index| component(item, index))));
    period.repeat(len / PERIOD + 1)[..len].to_vec()
}

pub(super) fn every_operator_reduces_and_scans_every_type(world: &World) -> Result<()> {
    for_every_type!(by_component(world));
    for_every_type!(fast_sum(world));
    for_every_type!(lexicographic(world));
    Ok(())
}

fn by_component<T: Sample>(world: &World) -> Result<()> {
    let me = world.rank();
    for len in lengths::<T>() {
        let terms = repeat::<T>(len, |item, index| scattered(me, item, index));
        let over = |ranks: usize| {
            [|a, b| a + b, i64::min, i64::max].map(|combine| {
                repeat::<T>(len, |item, index| {
                    (0..ranks).map(|rank| scattered(rank, item, index)).reduce(combine).unwrap_or(0)
                })
            })
        };
        for (found, expected) in reduce(world, &terms)?.iter().zip(over(world.size())) {
            assert_same(found, &expected);
        }
        // The extremes of no terms are among the edge values.
        let compared = if me == 0 { 1 } else { 3 };
        for (found, expected) in scan(world, &terms)?.iter().zip(over(me)).take(compared) {
            assert_same(found, &expected);
        }
    }
    Ok(())
}

fn fast_sum<T: Sample>(world: &World) -> Result<()> {
    for len in lengths::<T>() {
        let terms = repeat::<T>(len, |item, index| scattered(world.rank(), item, index));
        let sums = repeat(len, |item, index| {
            (0..world.size()).map(|rank| scattered(rank, item, index)).sum()
        });
        assert_same(&world.all_reduce(FastSum, terms)?.wait()?, &sums);
    }
    Ok(())
}

fn lexicographic<T: Sample>(world: &World) -> Result<()> {
    // Only two values, so that later components have ties to break.
    let row =
        |rank, item| -> [i64; 9] { std::array::from_fn(|index| scattered(rank, item, index) % 2) };
    let rows = |item| (0..world.size()).map(move |rank| row(rank, item));
    for len in lengths::<T>() {
        let terms = repeat::<T>(len, |item, index| row(world.rank(), item)[index]);
        let least = repeat(len, |item, index| rows(item).min().unwrap()[index]);
        let most = repeat(len, |item, index| rows(item).max().unwrap()[index]);
        assert_same(&world.all_reduce(LexMin, terms.clone())?.wait()?, &least);
        assert_same(&world.all_reduce(LexMax, terms)?.wait()?, &most);
    }
    Ok(())
}

pub(super) fn the_lowest_id_wins_a_tie(world: &World) -> Result<()> {
    for_every_type!(located(world));
    let value = if world.rank().is_multiple_of(2) { f64::NAN } else { -1e300 };
    let nan =
        world.all_reduce_one(MinLoc, Located { value, id: 100 - world.rank() as u64 })?.wait()?;
    assert!(nan.value.is_nan());
    assert_eq!(nan.id, 100 - (world.size() as u64 - 1) / 2 * 2);
    Ok(())
}

fn located<T: Sample>(world: &World) -> Result<()> {
    // Ids fall as ranks rise, and need more than 32 bits.
    let entry = |rank: usize, item| (scattered(rank, item, 0) % 2, (1 << 40) - rank as u64);
    let entries = |item| (0..world.size()).map(move |rank| entry(rank, item));
    let terms = (0..PERIOD).map(|item| entry(world.rank(), item));
    let terms = Vec::from_iter(terms.map(|(value, id)| Located { value: T::build(|_| value), id }));
    let least = world.all_reduce(MinLoc, terms.clone())?.wait()?;
    let most = world.all_reduce(MaxLoc, terms)?.wait()?;
    for item in 0..PERIOD {
        for (found, sign) in [(least[item], 1), (most[item], -1)] {
            let (value, id) = entries(item).min_by_key(|&(value, id)| (sign * value, id)).unwrap();
            assert_same(&[found.value], &[T::build(|_| value)]);
            assert_eq!(found.id, id);
        }
    }
    Ok(())
}
