//! A launch of threads.

mod affinity;
#[cfg(all(test, loom))]
mod model;

use std::cell::RefCell;
use std::fmt::Display;
use std::rc::Rc;
use std::sync::Arc;
use std::thread;

use isofold_core::internal::invalid;
use isofold_core::{Error, ErrorKind, Placement};
use isofold_profile::internal::Scope;

use super::rank;
use crate::World;
use crate::engine::{Engine, Membership};
use crate::transport::threads::{ThreadGroup, ThreadJob, ThreadTransport};
use crate::tuning::{MAX_THREAD_RANKS, RANK_STACK_BYTES};
use affinity::FirstCore;

pub(super) fn launch<R, E: From<Error> + Display>(
    size: usize,
    body: impl Fn(&World) -> Result<R, E> + Sync,
) -> Result<R, E> {
    if !(1..=MAX_THREAD_RANKS).contains(&size) {
        let message = format!(
            "cannot launch {size} thread ranks: the number must be from 1 to {MAX_THREAD_RANKS}"
        );
        return Err(invalid(message).into());
    }
    let shares_cores = size > 1 && size > thread::available_parallelism().map_or(1, usize::from);
    let job = Arc::new(ThreadJob::new(size, shares_cores));
    let everyone = ThreadGroup::new((0..size).collect());
    let profile = Scope::current()?;
    let run = |rank| {
        let _scope = Scope { rank, ..profile.clone() }.enter();
        run_rank(&job, join(&job, &everyone, rank, size)?, &body)
    };

    let first_core = FirstCore::here();
    thread::scope(|scope| {
        for rank in 1..size {
            let builder =
                thread::Builder::new().name(format!("rank {rank}")).stack_size(RANK_STACK_BYTES);
            let start = move || {
                first_core.move_to_core_of(rank);
                drop(run(rank));
            };
            if let Err(cause) = builder.spawn_scoped(scope, start) {
                let error = Error::new(
                    ErrorKind::Launch,
                    format!("cannot start a thread for rank {rank} of {size}: {cause}"),
                );
                job.fail(error.clone());
                (rank..size).chain([0]).for_each(|absent| job.leave(absent));
                return Err(error.into());
            }
        }
        run(0)
    })
}

fn join(
    job: &Arc<ThreadJob>,
    everyone: &Arc<ThreadGroup>,
    rank: usize,
    size: usize,
) -> Result<World, Error> {
    let mut engine = Engine::new(ThreadTransport::new(Arc::clone(job), Arc::clone(everyone), rank));
    let member =
        engine.add_world(|_, world| Ok(Membership { world, rank, size, checked: false }))?;
    let placement = Placement::new(rank, size).with_ranks_on_same_cores(size);
    Ok(World::new(Rc::new(RefCell::new(engine)), member, placement))
}

/// Returns once every rank has ended, so the job's first failure is known.
fn run_rank<R, E: From<Error> + Display>(
    job: &ThreadJob,
    world: World,
    body: impl FnOnce(&World) -> Result<R, E>,
) -> Result<R, E> {
    let outcome = rank::run(&world, body);
    let mut engine = world.link.engine.borrow_mut();
    let was_stopped = engine.fatal().is_some();
    if let Err(failure) = &outcome {
        job.fail(Error::new(ErrorKind::Aborted, failure.message.clone()));
    }
    engine.close();
    // The outcome may hold requests, which need the engine when they are dropped.
    drop(engine);

    match (outcome, job.health()) {
        (Ok(result), Ok(())) => Ok(result),
        (Err(rank::Failure { error: Some(own), .. }), _) if !was_stopped => Err(own),
        (_, health) => Err(health.expect_err("a rank that fails ends the job").into()),
    }
}
