//! The operations that are timed, as a program calls them in a loop.

use std::hint::black_box;
use std::mem::take;

use isofold::{ExactSum, FastSum, Max, Result, Sum, World};

/// One value, 8 KiB, 128 KiB and 2 MiB.
const LENGTHS: [usize; 4] = [1, 1 << 10, 1 << 14, 1 << 18];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operation {
    Barrier,
    /// From each rank in turn, as with `Gather`, so that a round cannot run ahead of the last.
    Broadcast,
    Gather,
    AllGather,
    AllToAll,
    AllToAllVariable,
    IntegerSum,
    FloatMax,
    FastSum,
    ExactSum,
    /// One `ExactSum<f64>`, whose raw peer is one `double`.
    Partial,
}

impl Operation {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Barrier => "barrier",
            Self::Broadcast => "broadcast",
            Self::Gather => "gather",
            Self::AllGather => "all_gather",
            Self::AllToAll => "all_to_all",
            Self::AllToAllVariable => "all_to_all_variable",
            Self::IntegerSum => "all_reduce, `Sum` of `i64`",
            Self::FloatMax => "all_reduce, `Max` of `f64`",
            Self::FastSum => "all_reduce, `FastSum` of `f64`",
            Self::ExactSum => "all_reduce, exact `Sum` of `f64`",
            Self::Partial => "all_reduce_one of an `ExactSum`",
        }
    }
}

/// An operation on `len` values of 8 bytes, for each pair of ranks if it is an all-to-all.
#[derive(Clone, Copy)]
pub(crate) struct Case {
    pub(crate) operation: Operation,
    pub(crate) len: usize,
}

/// The buffers of a case.
pub(crate) struct Data {
    pub(crate) floats: Vec<f64>,
    pub(crate) integers: Vec<i64>,
    pub(crate) received: Vec<f64>,
    /// Small enough that repeated sums in place stay finite for a batch.
    first_floats: Vec<f64>,
}

impl Data {
    pub(crate) fn refill(&mut self) {
        self.floats.copy_from_slice(&self.first_floats);
    }
}

impl Case {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        use Operation::*;
        let moving = [Broadcast, Gather, AllGather, AllToAll, AllToAllVariable];
        let sized = moving.into_iter().chain([IntegerSum, FloatMax, FastSum, ExactSum]);
        let sized = sized.flat_map(|operation| LENGTHS.map(|len| Self { operation, len }));
        [Barrier, Partial].map(|operation| Self { operation, len: 1 }).into_iter().chain(sized)
    }

    pub(crate) fn bytes(self) -> usize {
        if self.operation == Operation::Barrier { 0 } else { self.len * size_of::<f64>() }
    }

    pub(crate) fn data(self, world: &World) -> Data {
        let mut random = fastrand::Rng::with_seed(world.rank() as u64);
        let is_all_to_all =
            matches!(self.operation, Operation::AllToAll | Operation::AllToAllVariable);
        let len = if is_all_to_all { self.len * world.size() } else { self.len };
        let first_floats = Vec::from_iter((0..len).map(|_| (random.f64() - 0.5) * 1e-290));
        Data {
            floats: first_floats.clone(),
            first_floats,
            integers: vec![1; len],
            received: vec![1.0; self.len * world.size()],
        }
    }

    /// Starts the operation and waits for it, `rounds` times.
    pub(crate) fn run(self, world: &World, data: &mut Data, rounds: usize) -> Result<()> {
        let Data { floats, integers, received, .. } = data;
        let size = world.size();
        let counts = vec![self.len; size];
        let offsets = Vec::from_iter((0..size).map(|rank| rank * self.len));
        let partial = ExactSum::<f64>::from_iter([0.1, -3e5, world.rank() as f64]);
        for root in (0..size).cycle().take(rounds) {
            match self.operation {
                Operation::Barrier => world.barrier()?.wait()?,
                Operation::Broadcast => *floats = world.broadcast(root, take(floats))?.wait()?,
                Operation::Gather if root == world.rank() => {
                    (*floats, *received) =
                        world.gather_into(root, take(floats), take(received))?.wait()?;
                }
                Operation::Gather => {
                    (*floats, _) = world.gather_into(root, take(floats), Vec::new())?.wait()?
                }
                Operation::AllGather => {
                    (*floats, *received) =
                        world.all_gather_into(take(floats), take(received))?.wait()?;
                }
                Operation::AllToAll => {
                    (*floats, *received) =
                        world.all_to_all_into(take(floats), take(received))?.wait()?;
                }
                Operation::AllToAllVariable => {
                    let (from, to) = (take(floats), take(received));
                    (*floats, *received) = world
                        .all_to_all_variable_into(from, &counts, &offsets, to, &counts, &offsets)?
                        .wait()?;
                }
                Operation::IntegerSum => {
                    *integers = world.all_reduce(Sum, take(integers))?.wait()?
                }
                Operation::FloatMax => *floats = world.all_reduce(Max, take(floats))?.wait()?,
                Operation::FastSum => *floats = world.all_reduce(FastSum, take(floats))?.wait()?,
                Operation::ExactSum => *floats = world.all_reduce(Sum, take(floats))?.wait()?,
                Operation::Partial => {
                    black_box(&world.all_reduce_one(Sum, partial)?.wait()?);
                }
            }
        }
        Ok(())
    }
}
