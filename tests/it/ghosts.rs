//! A ghost exchange of device arrays, which no single crate can test.

use isofold::Result;
use isofold::prelude::*;

/// Cells of a ring, with two ghosts on each side. A short ring repeats ids, and a rank's own too.
fn exchange_around_a_ring(world: &World, cells: u64) -> Result<()> {
    let queue = Runner::from_env(world.placement())?.queue()?;
    let edge = |rank| cells * rank as u64 / world.size() as u64;
    let (first, end) = (edge(world.rank()), edge(world.rank() + 1));
    let ghost_ids = [first + cells - 2, first + cells - 1, end, end + 1].map(|id| id % cells);
    let mut ghosts = GhostExchange::new(world, first..end, ghost_ids)?;

    let fields = |ids: &[u64]| {
        let corners = |id: u64| (0..8).map(move |corner| Real3::new(id as f64, corner.into(), 0.5));
        let rows = Vec::from_iter(ids.iter().flat_map(|&id| corners(id)));
        (Vec::from_iter(ids.iter().map(|&id| id as i32)), rows)
    };
    let mut ids = Vec::from_iter((first..end).chain([999; 4]));
    let (numbers, rows) = fields(&ids);
    let mut numbers = NumArray::from_slice(&queue, &numbers)?;
    let mut rows = NumArray::from_slice(&queue, &rows)?.reshape([ids.len(), 8])?;

    ghosts.start((&numbers, &rows, &ids))?;
    ghosts.finish((&mut numbers, &mut rows, &mut ids))?;
    assert_eq!(ids, Vec::from_iter((first..end).chain(ghost_ids)));
    assert_eq!((numbers.to_vec()?, rows.to_vec()?), fields(&ids));
    Ok(())
}

#[test]
fn device_fields_rows_and_host_fields_cross_periodic_boundaries_together() -> Result<()> {
    for (ranks, cells) in [(1, 3), (3, 2), (3, 11)] {
        Launcher::threads(ranks).launch(|world| exchange_around_a_ring(world, cells))?;
    }
    Ok(())
}

/// Rank `r` owns two rows of nodes, and its elements reach the next rank's first row.
fn elements_are_assembled_across_ranks(world: &World) -> isofold::Result<()> {
    #[kernel]
    fn assemble([row, column]: [usize; 2], force: Scatter<Real3, 2>) {
        let large = [1e200, 0.0, -1e200][row];
        force.add([row, column], Real3::new(large, 1.0, 1e-200));
        force.add([row, column], Real3::new(0.25, column as f64, large));
        force.add([row, column], Real3::new(1e-200, 0.5, -0.0));
    }

    let queue = Runner::from_env(world.placement())?.queue()?;
    let (first, next) = (2 * world.rank() as u64, 2 * ((world.rank() + 1) % world.size()) as u64);
    let mut exchange = GhostExchange::new(world, [first, first + 1], [next])?;
    let (mut sums, mut force) =
        (ExactSumArray::new(&queue, [3, 2])?, NumArray::zeros(&queue, [3, 2])?);
    queue.launch([0..3, 0..2], assemble(&mut sums))?;
    exchange.accumulate(&mut sums)?;
    sums.round_into(&mut force)?;
    let rows = [
        [0.5, 3.0, 2e-200],
        [0.5, 5.0, 2e-200],
        [0.25, 1.5, 1e-200],
        [0.25, 2.5, 1e-200],
        [0.0; 3],
        [0.0; 3],
    ];
    assert_eq!(force.to_vec()?, rows.map(|[x, y, z]| Real3::new(x, y, z)));
    Ok(())
}

#[test]
fn device_sums_of_ghosts_reach_their_owners() -> isofold::Result<()> {
    [1, 3]
        .into_iter()
        .try_for_each(|ranks| Launcher::threads(ranks).launch(elements_are_assembled_across_ranks))
}

#[test]
fn device_grids_exchange_and_accumulate_by_cells() -> Result<()> {
    #[kernel]
    fn spread([j, i]: [usize; 2], sums: Scatter<f64, 2>) {
        sums.add([j - 1, i + 1], 1e100);
        sums.add([j, i - 1], 0.25);
        sums.add([j + 1, i], -1e100);
    }

    Launcher::threads(4).launch(|world| {
        let (queue, grid) = (
            Runner::from_env(world.placement())?.queue()?,
            Cartesian::new(world, [5, 4], 1, [true; 2])?,
        );
        let (mut ghosts, [rows, columns]) = (grid.ghost_exchange(world)?, grid.shape());
        let (mut sums, mut field) =
            (ExactSumArray::new(&queue, grid.shape())?, NumArray::zeros(&queue, grid.shape())?);
        queue.launch(grid.interior(), spread(&mut sums))?;
        ghosts.accumulate(&mut sums)?;
        sums.round_into(&mut field)?;
        let mut pairs = NumArray::zeros(&queue, [rows, columns, 2])?;
        queue.fill_box(&mut pairs, [1..rows - 1, 1..columns - 1, 1..2], 7_u8)?;
        ghosts.exchange((&mut field, &mut pairs))?;
        assert_eq!(
            (field.to_vec()?, pairs.to_vec()?),
            (vec![0.25; rows * columns], [0, 7].repeat(rows * columns))
        );
        let refused = ghosts.exchange(&mut NumArray::<f64>::zeros(&queue, [rows, columns + 1])?);
        assert!(refused.unwrap_err().to_string().contains("does not fit"));
        Ok(())
    })
}

/// Every hundredth row goes to the next rank.
fn rows_migrate(world: &World) -> Result<()> {
    let (queue, own, size) =
        (Runner::from_env(world.placement())?.queue()?, world.rank(), world.size());
    let ids_of = |rank: usize| 1000 * rank..1000 * rank + 900 + rank;
    let ranks = Vec::from_iter(ids_of(own).map(|id| (own + usize::from(id % 100 == 0)) % size));
    let rows_of = |ids: &[usize]| Vec::from_iter(ids.iter().flat_map(|&id| [id as f32, 0.5, -1.0]));
    let mut ids = Vec::from_iter(ids_of(own));
    let mut rows = NumArray::from_slice(&queue, &rows_of(&ids))?.reshape([ids.len(), 3])?;
    let (ranks, before) = (NumArray::from_slice(&queue, &ranks)?, queue.runner().counters());
    let count = world.migrate(&ranks, (&mut rows, &mut ids))?;
    let after = queue.runner().counters();
    let crossed = after.bytes_to_host() - before.bytes_to_host() + after.bytes_from_host()
        - before.bytes_from_host();
    assert!(queue.language().is_none() || crossed < 1000, "{crossed} bytes");
    let arrived = ids_of((own + size - 1) % size).filter(|id| id % 100 == 0);
    assert_eq!(ids, Vec::from_iter(ids_of(own).filter(|id| id % 100 != 0).chain(arrived)));
    assert_eq!((rows.shape(), rows.to_vec()?), (&[count, 3][..], rows_of(&ids)));
    Ok(())
}

#[test]
fn device_rows_migrate_and_the_others_stay_there() -> Result<()> {
    Launcher::threads(3).launch(rows_migrate)
}

#[cfg(feature = "mpi")]
mod mpi {
    #[test]
    fn device_sums_of_ghosts_reach_their_owners() -> isofold::Result<()> {
        crate::support::rerun_under_mpi([3], super::elements_are_assembled_across_ranks)
    }
}
