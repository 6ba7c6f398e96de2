//! Arrays of unrounded sums, across ranks.

use fastrand::Rng;
use isofold_core::internal::{ItemList, Pair, Spills};
use isofold_core::{Error, ErrorKind, ExactSums, Real2, Result, Unrounded};
use isofold_parallel::{GhostExchange, OperationKind, World};

use crate::support::assert_fails;

/// Terms whose true sum is `value`: that, and others of one kind with their opposites.
fn terms_of(rng: &mut Rng, value: f64) -> Vec<f64> {
    let (count, exponents) =
        (rng.usize(..6), [1020..1026, 0..2047, 2040..2047][rng.usize(..3)].clone());
    let others: Vec<_> = (0..count)
        .map(|_| f64::from_bits(rng.u64(..1 << 52) | rng.u64(exponents.clone()) << 52))
        .collect();
    others.iter().flat_map(|&term| [term, -term]).chain([value]).collect()
}

/// The terms of `count` sums, each with its number and its rank, and the sums.
fn dealt(world: &World, count: usize) -> (Vec<(usize, usize, f64)>, Vec<f64>) {
    let (rng, tie) = (&mut Rng::with_seed(1), f64::EPSILON / 2.0);
    let mut cases = vec![
        (vec![], 0.0),
        (vec![-0.0; 3], -0.0),
        (vec![1.0, tie], 1.0),
        (vec![1.0, tie, 1e-300], 1.0 + 2.0 * tie),
        (vec![f64::MAX; 2], f64::INFINITY),
        (vec![f64::INFINITY, 1.0, f64::NEG_INFINITY], f64::NAN),
    ];
    cases.extend((6..count).map(|sum| (terms_of(rng, sum as f64 / 7.0), sum as f64 / 7.0)));
    let terms = cases
        .iter()
        .enumerate()
        .flat_map(|(sum, case)| case.0.iter().map(move |&term| (sum, term)));
    (
        terms.map(|(sum, term)| (sum, rng.usize(..world.size()), term)).collect(),
        cases.iter().map(|case| case.1).collect(),
    )
}

fn bits(values: &[f64]) -> &[u64] {
    bytemuck::cast_slice(values)
}

pub(super) fn unrounded_sums_are_all_reduced(world: &World) -> Result<()> {
    for count in [6, 1500] {
        let ((terms, expected), mut sums) = (dealt(world, count), ExactSums::new(count));
        terms
            .iter()
            .filter(|term| term.1 == world.rank())
            .for_each(|&(sum, _, term)| sums.add(sum, term));
        let (request, mut counts) = (world.all_reduce_sums(sums)?, ExactSums::<u8>::new(1));
        counts.add(0, 100);
        assert_eq!(world.all_reduce_sums(counts)?.wait()?.values(), [(100 * world.size()) as u8]);
        let mut sums = request.wait()?;
        assert_eq!(bits(&sums.values()), bits(&expected));
        // They are still unrounded.
        sums.add(3, -1.0);
        sums.add(3, -f64::EPSILON / 2.0);
        assert_eq!(sums.values()[3], 1e-300);
    }
    assert!(world.all_reduce_sums(ExactSums::<f32>::new(0))?.wait()?.is_empty());
    Ok(())
}

pub(super) fn ghosts_give_their_terms_to_their_owners(world: &World) -> Result<()> {
    let ((terms, expected), (rank, size)) = (dealt(world, 400), (world.rank(), world.size()));
    let (owned, own_terms) =
        (Vec::from_iter((rank..400).step_by(size)), terms.iter().filter(|term| term.1 == rank));
    // Each term has a ghost of its own, even where this rank is the owner.
    let ghosts = own_terms.clone().map(|term| term.0 as u64);
    let mut exchange =
        GhostExchange::new(world, owned.iter().map(|&id| id as u64), ghosts.clone())?;
    let (len, first_ghost) = (owned.len() + ghosts.count(), owned.len());
    let (mut sums, mut counts) = (ExactSums::new(len), ExactSums::<i16>::new(len));
    for (place, &(.., term)) in (first_ghost..).zip(own_terms) {
        // The other component spills in the ghost itself.
        [[term, 1e300], [-0.0, 1.0], [-0.0, 1e-300], [-0.0, -1e300], [-0.0, -1.0]]
            .into_iter()
            .for_each(|[x, y]| sums.add(place, Real2::new(x, y)));
        counts.add(place, 1);
    }
    assert_fails(
        exchange.finish_accumulate(&mut sums),
        ErrorKind::InvalidArgument,
        &["no accumulation"],
    );
    exchange.start_accumulate(&mut sums)?;
    assert_fails(
        exchange.start_accumulate(&mut sums),
        ErrorKind::InvalidArgument,
        &["not finished"],
    );
    exchange.finish_accumulate(&mut sums)?;
    exchange.accumulate(&mut counts)?;
    // The ghosts were left with nothing to send.
    exchange.accumulate(&mut sums)?;
    let (sums, counts) = (sums.values(), counts.values());
    for (place, &id) in owned.iter().enumerate() {
        let count = terms.iter().filter(|term| term.0 == id).count();
        assert_eq!(
            bits(&[sums[place].x, sums[place].y]),
            bits(&[expected[id], count as f64 * 1e-300]),
            "{id}"
        );
        assert_eq!(counts[place], count as i16);
    }
    assert!(sums[first_ghost..].iter().all(|&sum| sum == Real2::ZERO));
    Ok(())
}

pub(super) fn ordinary_sums_take_16_bytes_of_a_message(world: &World) -> Result<()> {
    let (next, mut sums) = ((world.rank() + 1) % world.size(), ExactSums::new(2000));
    let ids = |rank: usize| 1000 * rank as u64..1000 * (rank as u64 + 1);
    let mut exchange = GhostExchange::new(world, ids(world.rank()), ids(next))?;
    (0..20_000).for_each(|term| sums.add(term % 2000, (term as f64).sin()));
    world.reset_statistics();
    exchange.accumulate(&mut sums)?;
    world.all_reduce_sums(sums)?.wait()?;
    let bytes = [OperationKind::GhostExchange, OperationKind::AllReduce]
        .map(|kind| world.statistics().get(kind).bytes);
    assert_eq!(bytes, [8 + 16 * 1000, 16 * 2000]);
    Ok(())
}

/// A stand-in for an array on a device, which may have a fault by the time that it is written.
#[derive(Debug)]
struct OnDevice {
    sums: ExactSums<f64>,
    has_fault: bool,
}

impl Unrounded for OnDevice {
    type Cell = Pair;
    type Term = f64;

    fn items_and_cells(&self, grid: &[usize]) -> (usize, usize) {
        self.sums.items_and_cells(grid)
    }

    fn read(&self, list: Option<&ItemList>, cells: &mut [Pair]) -> Result<()> {
        self.sums.read(list, cells)
    }

    fn write(&mut self, list: Option<&ItemList>, cells: &[Pair]) -> Result<()> {
        if self.has_fault {
            return Err(Error::new(ErrorKind::Kernel, "a fault"));
        }
        self.sums.write(list, cells)
    }

    fn spills(&mut self) -> &mut Spills {
        self.sums.spills()
    }
}

pub(super) fn a_device_fault_in_wait_some_loses_no_other_result(world: &World) -> Result<()> {
    if world.size() == 1 {
        // A lone rank's array is never written.
        return Ok(());
    }
    let mut open = Vec::new();
    for has_fault in [false, true, false] {
        let mut sums = ExactSums::new(1);
        [1e300, 1.0, 1e-300, -1e300].into_iter().for_each(|term| sums.add(0, term));
        let request = world.all_reduce_sums(OnDevice { sums, has_fault })?;
        while !request.test()? {}
        open.push(Some(request));
    }
    let results = world.wait_some(&mut open)?;
    let values = Vec::from_iter(results.iter().map(|(place, array)| (*place, array.sums.values())));
    assert_eq!(values, [0, 2].map(|place| (place, vec![world.size() as f64])));
    assert_fails(world.wait_some(&mut open), ErrorKind::Kernel, &["a fault"]);
    Ok(())
}
