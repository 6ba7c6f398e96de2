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
