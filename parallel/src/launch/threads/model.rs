//! Whole launches under loom, which tries the threads' interleavings and weak memory orderings.
//!
//! A lost wake-up shows as a deadlock, and a missing ordering as a race on a cell.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use isofold_core::{Error, ErrorKind, Max, Result, Sum};
use loom::cell::UnsafeCell;

use super::{join, run_rank};
use crate::World;
use crate::call::RankCall;
use crate::engine::{Task, Yields};
use crate::transport::threads::{ThreadGroup, ThreadJob};
use crate::transport::{Combiner, Step, StepPattern};
use crate::tuning::SOLO_BYTES;

/// Enough bytes that the ranks share the work.
const SHARED: usize = SOLO_BYTES;

/// A cell for each rank, in which loom sees races.
struct RaceCells([UnsafeCell<usize>; 3]);

// SAFETY: loom runs one thread at a time, and panics before an access that would be a race.
unsafe impl Sync for RaceCells {}

impl RaceCells {
    fn set(&self, rank: usize, value: usize) {
        // SAFETY: loom has checked that no other access overlaps this one.
        self.0[rank].with_mut(|cell| unsafe { *cell = value });
    }

    fn get(&self, rank: usize) -> usize {
        // SAFETY: loom has checked that no write overlaps this read.
        self.0[rank].with(|cell| unsafe { *cell })
    }
}

/// Requires every rank to end with the `expected` kind of error, or none, in each schedule that has
/// at most so many `preemptions`, or `LOOM_MAX_PREEMPTIONS`.
fn explore(
    (size, preemptions): (usize, usize),
    expected: Option<ErrorKind>,
    body: fn(&World, &RaceCells) -> Result<()>,
) {
    for shares_cores in [false, true] {
        let mut model = loom::model::Builder::new();
        model.preemption_bound.get_or_insert(preemptions);
        model.max_branches = 10_000;
        model.check(move || {
            let job = Arc::new(ThreadJob::new(size, shares_cores));
            let everyone = ThreadGroup::new((0..size).collect());
            let cells = Arc::new(RaceCells([0; 3].map(UnsafeCell::new)));
            let spawn = |rank| {
                let (job, everyone, cells) = (job.clone(), everyone.clone(), cells.clone());
                let run = move || {
                    run_rank(&job, join(&job, &everyone, rank, size)?, |world| body(world, &cells))
                };
                loom::thread::Builder::new().stack_size(1 << 15).spawn(run).unwrap()
            };
            for rank in Vec::from_iter((0..size).map(spawn)) {
                let outcome = rank.join().unwrap();
                assert_eq!(outcome.as_ref().err().map(Error::kind), expected, "{outcome:?}");
            }
        });
    }
}

#[test]
fn a_barrier_orders_what_three_ranks_did_before_it() {
    explore((3, 1), None, |world, cells| {
        cells.set(world.rank(), 1);
        world.barrier()?.wait()?;
        assert_eq!([0, 1, 2].map(|rank| cells.get(rank)), [1; 3]);
        Ok(())
    });
}

#[test]
fn collectives_are_recycled_only_when_every_rank_has_left_them() {
    explore((2, 2), None, |world, _| {
        for round in 0..3 {
            assert_eq!(world.all_reduce_one(Max, round + world.rank())?.wait()?, round + 1);
        }
        Ok(())
    });
}

#[test]
fn each_share_is_done_once_and_before_any_rank_goes_on() {
    /// An item points to the cells and has a share's number. Merging it counts in that cell.
    unsafe extern "C" fn count(item: *mut c_void, _: *mut c_void, _: *mut c_int, _: *mut c_void) {
        // SAFETY: the buffers hold items, whose cells outlive the launch.
        let (cells, share, _) = unsafe { item.cast::<CountedShare>().read() };
        // SAFETY: the same.
        let cells = unsafe { &*cells };
        cells.set(share, cells.get(share) + 1);
    }
    static COUNT: Combiner = Combiner { item_bytes: size_of::<CountedShare>(), merge: count };

    explore((2, 3), None, |world, cells| {
        let call = RankCall::internal("count");
        let request = world.start(call, 0, |CountedShares(items): &mut CountedShares| {
            *items = Vec::from_iter((0..2).map(|share| (&raw const *cells, share, [0; SHARED])));
            Ok(Step::in_place(StepPattern::AllReduce(&COUNT), items))
        });
        request?.wait()?;
        assert_eq!([cells.get(0), cells.get(1)], [1, 1]);
        Ok(())
    });
}

type CountedShare = (*const RaceCells, usize, [u8; SHARED]);

#[derive(Default)]
struct CountedShares(Vec<CountedShare>);

impl Task for CountedShares {}

impl Yields<()> for CountedShares {
    fn finish(&mut self) {}
}

#[test]
fn a_rank_that_waits_elsewhere_has_its_share_and_its_late_step_done() {
    explore((2, 2), None, |world, _| {
        let all = world.all_gather_variable(vec![world.rank() as u8; SHARED])?;
        if world.rank() == 1 {
            world.receive::<u8>(0, 0, 0)?.wait()?;
        }
        assert_eq!(all.wait()?.part(1), [1; SHARED]);
        if world.rank() == 0 {
            world.send::<u8>(1, 0, Vec::new())?.wait()?;
        }
        Ok(())
    });
}

#[test]
fn a_message_orders_its_two_ends() {
    explore((2, 3), None, |world, cells| {
        cells.set(world.rank(), 1);
        let message = match world.rank() {
            0 => world.send(1, 0, vec![7_u8])?,
            _ => world.receive(0, 0, 1)?,
        };
        assert_eq!((message.wait()?, cells.get(1 - world.rank())), (vec![7], 1));
        Ok(())
    });
}

#[test]
fn a_deadlock_is_always_found() {
    explore((2, 3), Some(ErrorKind::Deadlock), |world, _| {
        world.receive::<u8>(1 - world.rank(), 0, 1)?.wait().map(drop)
    });
    explore((2, 3), Some(ErrorKind::Deadlock), |world, _| match world.rank() {
        0 => world.barrier()?.wait(),
        _ => Ok(()),
    });
}

#[test]
fn a_failure_wakes_the_ranks_that_wait() {
    explore((2, 3), Some(ErrorKind::Aborted), |world, _| match world.rank() {
        0 => world.all_reduce_one(Sum, 1)?.wait().map(drop),
        _ => Err(Error::new(ErrorKind::Aborted, "out of luck")),
    });
}
