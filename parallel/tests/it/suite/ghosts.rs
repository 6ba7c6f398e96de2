//! `GhostExchange`.

use fastrand::Rng;
use isofold_core::{ErrorKind, Real3, Result};
use isofold_parallel::{GhostExchange, OperationKind, World};

use crate::support::assert_fails;

/// Strips of a grid that wraps in both directions, each inside a halo one cell wide.
pub(super) fn a_periodic_grid_gets_its_halo(world: &World) -> Result<()> {
    const WIDTH: usize = 5;
    const HEIGHT: usize = 37;
    let edge = |rank| rank * HEIGHT / world.size();
    let (first, rows) = (edge(world.rank()), edge(world.rank() + 1) - edge(world.rank()));
    let cells = (0..(rows + 2) * (WIDTH + 2)).map(|position| {
        let (y, x) = (position / (WIDTH + 2), position % (WIDTH + 2));
        let id = (first + y + HEIGHT - 1) % HEIGHT * WIDTH + (x + WIDTH - 1) % WIDTH;
        (id as u64, position, (1..=rows).contains(&y) && (1..=WIDTH).contains(&x))
    });
    let listed = |wanted| {
        cells.clone().filter(move |cell| cell.2 == wanted).map(|(id, position, _)| (id, position))
    };
    let mut exchange = GhostExchange::with_positions(world, listed(true), listed(false))?;

    // A field of bytes first leaves the others unaligned in the message.
    let fields = |step: u64, with_ghosts: bool| {
        let ids =
            cells.clone().map(|(id, _, owned)| if owned || with_ghosts { id + step } else { 999 });
        let bytes = Vec::from_iter(ids.clone().map(|id| id as u8));
        let vectors =
            Vec::from_iter(ids.clone().map(|id| Real3::new(id as f64, 0.5, -(id as f64))));
        (bytes, vectors, Vec::from_iter(ids.map(|id| [id, 1, 2, 3, 4, 5, 6, id * id])))
    };
    world.reset_statistics();
    for step in 0..3 {
        let (mut bytes, mut vectors, mut rows) = fields(step, false);
        // What is sent is what the fields held at the start.
        let copies = fields(step, false);
        exchange.start((&copies.0, &copies.1[..], &copies.2))?;
        drop(copies);
        exchange.finish((&mut bytes, &mut vectors[..], &mut rows))?;
        assert_eq!((bytes, vectors, rows), fields(step, true));
    }
    assert_eq!(world.statistics().get(OperationKind::GhostExchange).calls, 3);
    Ok(())
}

pub(super) fn ghosts_follow_any_numbering(world: &World) -> Result<()> {
    let mut shared = Rng::with_seed(5);
    // The last of several ranks owns nothing, and rank 1 needs nothing.
    let owners = (world.size() - 1).max(1);
    let mut ids =
        Vec::from_iter((0..2000).map(|_| shared.u64(..)).chain(0..3000).chain([u64::MAX]));
    shared.shuffle(&mut ids);
    let owned =
        Vec::from_iter(ids.iter().copied().filter(|_| shared.usize(0..owners) == world.rank()));
    let mut own = Rng::with_seed(world.rank() as u64);
    let needed = Vec::from_iter(
        (0..if world.rank() == 1 { 0 } else { 900 }).map(|_| ids[own.usize(0..ids.len())]),
    );
    let mut exchange = GhostExchange::new(world, owned.iter().copied(), needed.iter().copied())?;

    let mut id = [&owned[..], &vec![0; needed.len()]].concat();
    let mut complement = Vec::from_iter(id.iter().map(|id| !id));
    let mut alone = id.clone();
    exchange.exchange([&mut id, &mut complement])?;
    exchange.exchange(&mut alone)?;
    assert_eq!(id, [owned, needed].concat());
    assert_eq!(alone, id);
    assert_eq!(complement, Vec::from_iter(id.iter().map(|id| !id)));

    GhostExchange::new(world, [], [])?.exchange(&mut Vec::<f64>::new())
}

pub(super) fn bad_ghost_plans_fail_on_every_rank(world: &World) -> Result<()> {
    let (me, last) = (world.rank() as u64, world.size() as u64 - 1);
    let on_last = |id| (me == last).then_some(id);
    let refused =
        |plan, cause: &str| drop(assert_fails(plan, ErrorKind::InvalidArgument, &[file!(), cause]));
    refused(
        GhostExchange::new(world, [me], on_last(5000)),
        &format!("rank {last} needs id 5000, which no rank owns"),
    );
    let twice = format!("id 0 is owned twice, by rank 0 and by rank {last}");
    refused(GhostExchange::new(world, [me].into_iter().chain(on_last(0)), []), &twice);
    refused(
        GhostExchange::with_positions(world, [(me, 0)], on_last(0).map(|id| (id, 0))),
        "both have position 0",
    );
    let stacked = on_last(0).into_iter().flat_map(|id| [(id, 1); 2]);
    refused(GhostExchange::with_positions(world, [(me, 0)], stacked), "two ghosts have position 1");
    Ok(())
}

pub(super) fn misused_ghost_exchanges_are_refused(world: &World) -> Result<()> {
    let refused =
        |result, cause| drop(assert_fails(result, ErrorKind::InvalidArgument, &[file!(), cause]));
    let mut exchange = GhostExchange::new(world, [world.rank() as u64], [0])?;
    let mut field = [world.rank() as u32 + 7, 0];
    refused(exchange.finish(&mut field), "no exchange open");
    refused(
        exchange.start((&field, &[0_u32])),
        "field 1 has 1 items, but the exchange uses position 1",
    );
    exchange.start(&field)?;
    refused(exchange.start(&field), "before the last exchange was finished");
    refused(exchange.finish(&mut [0_u64; 2]), "items of [4] bytes");
    exchange.finish(&mut field)?;
    assert_eq!(field[1], 7);
    // An exchange may be dropped while it is open.
    exchange.start(&field)
}
