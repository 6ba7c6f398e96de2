//! A launch under MPI, and worlds over the program's own communicators.

use std::any::Any;
use std::cell::RefCell;
use std::fmt::Display;
use std::rc::{Rc, Weak};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use isofold_core::{Error, ErrorKind, Max, Min, Result};
use isofold_profile::internal::{Reporter, Scope};

use super::environment::MpiLauncher;
use super::profile::JobProfile;
use super::{Launcher, checks, rank};
use crate::call::RankCall;
use crate::engine::{Engine, Membership};
use crate::transport::mpi::{Communicator, MpiTransport, Session};
use crate::tuning::MAX_MESSAGE_BYTES;
use crate::{World, warning};

static LAUNCHED: AtomicBool = AtomicBool::new(false);
static JOB_RANK: OnceLock<usize> = OnceLock::new();

thread_local! {
    /// One engine serves all the rank's worlds, so that a wait in one drives the others.
    static ENGINE: RefCell<Weak<RefCell<Engine>>> = const { RefCell::new(Weak::new()) };
}

/// Whether the program has started MPI itself, under a launcher that may have left no variable.
pub(super) fn is_running_on_several_processes() -> Result<bool> {
    let processes = Session::running_processes()?;
    if processes.is_none() && MpiLauncher::detect().is_none() {
        warning::print(
            "another thread started MPI, so this launch runs on threads of this process alone: \
             launch on that thread, or use `Launcher::threads` if that is meant",
        );
    }
    Ok(processes.is_some_and(|processes| processes > 1))
}

/// This process's rank, once a launch has found it among several.
pub(super) fn job_rank() -> Option<usize> {
    JOB_RANK.get().copied()
}

#[track_caller]
pub(super) fn launch<R, E: From<Error> + Display>(
    settings: &Launcher,
    launcher: Option<MpiLauncher>,
    body: impl Fn(&World) -> Result<R, E> + Sync,
) -> Result<R, E> {
    if LAUNCHED.swap(true, Ordering::SeqCst) {
        let message =
            "a second launch under MPI, which starts only once: do all the work in one launch";
        return Err(Error::new(ErrorKind::Launch, message).into());
    }
    let session = Session::begin()?;
    let result = match admit(settings, launcher, &session) {
        Ok(Some(world)) => Ok(run(&session, world, body)),
        Ok(None) => settings.launch_threads(body),
        Err(refusal) => {
            session.barrier(|| Ok(())).unwrap_or_else(|error| session.abort(&error.to_string()));
            Err(refusal.into())
        }
    };
    session.end();
    result
}

/// Returns only if `body` succeeds on every rank.
#[track_caller]
fn run<R, E: From<Error> + Display>(
    session: &Session,
    mut world: World,
    body: impl Fn(&World) -> Result<R, E>,
) -> R {
    world.finishes_on_drop = false;
    let end = RankCall::internal("the end of launch");
    let outcome = rank::run(&world, |world| -> Result<R, E> {
        let profile = JobProfile::begin(world)?;
        let result = body(world)?;
        if world.link.member.checked {
            // A rank that returns early then meets the others' next collective, and is named.
            drop(world.barrier_as(end)?);
        }
        profile.end(world, end)?;
        Ok(result)
    });
    let result = outcome.unwrap_or_else(|failure| session.abort(&failure.message));
    if let Err(error) = session.barrier(|| world.progress()) {
        session.abort(&format!("rank {} failed: {error}", world.rank()));
    }
    if session.started_mpi() {
        world.link.engine.borrow_mut().close();
    }
    result
}

/// Joins MPI's ranks. Gives `None` for a process that is alone and wants thread ranks. The outcome
/// is the same on all of MPI's ranks, since one that left alone would hang the others.
fn admit(
    settings: &Launcher,
    launcher: Option<MpiLauncher>,
    session: &Session,
) -> Result<Option<World>> {
    let (rank, size) = session.everyone().rank_and_size()?;
    if size > 1 {
        // A launcher's variables can be an outer launcher's, or in another order than MPI's ranks.
        JOB_RANK.get_or_init(|| rank);
    } else {
        launcher.map_or(Ok(()), refuse_if_several)?;
        if settings.thread_ranks()? != 1 {
            return Ok(None);
        }
    }
    let world = join(session.everyone(), settings.message_limit)?;
    let asked = settings.ranks.unwrap_or(size);
    let asked =
        world.all_reduce_as(RankCall::internal("launch"), (Min, Max), vec![(asked, asked)])?;
    let (least, most) = asked.wait()?[0];
    match [least, most].into_iter().find(|&ranks| ranks != size) {
        None => Ok(Some(world)),
        Some(ranks) => Err(Error::new(
            ErrorKind::Launch,
            format!(
                "{ranks} ranks were asked for, but the MPI launcher started {size}: \
                 give the number only once"
            ),
        )),
    }
}

/// MPI sees one process. If the launcher started several, it belongs to another MPI.
fn refuse_if_several(launcher: MpiLauncher) -> Result<()> {
    let counted = launcher.size.or(launcher.local_size).is_some_and(|count| count > 1);
    if !counted && launcher.rank == 0 {
        return Ok(());
    }
    let started = launcher.size.filter(|_| counted).map_or("several".into(), |n| n.to_string());
    let message = format!(
        "the launcher started {started} processes ({} is set), but MPI sees 1: \
         use the mpiexec of the MPI that this program was built with, which is {}",
        launcher.variable,
        Session::library()
    );
    if !counted && launcher.rank == 1 {
        // The first process may not know, and programs let only that one report an error.
        warning::print(&message);
    }
    Err(Error::new(ErrorKind::Launch, message))
}

/// # Safety
/// As for [`World::from_mpi_communicator`].
pub(super) unsafe fn adopt(communicator: i32) -> Result<World> {
    // SAFETY: the handle is a live communicator, and this thread may call MPI.
    let borrowed = unsafe { Communicator::borrow_fortran(communicator) }?;
    let world = join(&borrowed, MAX_MESSAGE_BYTES)?;
    // Reads the profile's variables now, so that a bad one is an error here.
    match borrowed.job_rank_and_size()? {
        (rank, 2..) if !LAUNCHED.load(Ordering::SeqCst) => Reporter::Itself(rank).choose()?,
        _ => drop(Scope::current()?),
    }
    Ok(world)
}

fn join(communicator: &Communicator, message_limit: usize) -> Result<World> {
    let engine = ENGINE.with_borrow_mut(|shared| {
        shared.upgrade().unwrap_or_else(|| {
            let engine = Rc::new(RefCell::new(Engine::new(MpiTransport::new(message_limit))));
            *shared = Rc::downgrade(&engine);
            engine
        })
    });
    let (rank, size) = communicator.rank_and_size()?;
    let (world, placement) = engine.borrow_mut().add_world(|transport, world| {
        let mpi = (transport as &mut dyn Any)
            .downcast_mut::<MpiTransport>()
            .expect("this engine is MPI's");
        Ok((world, mpi.join(world, communicator)?))
    })?;
    let member = Membership { world, rank, size, checked: false };
    let mut world = World::new(engine, member, placement);

    if let Some(patience) = checks::patience(&world)? {
        let (job_rank, job_size) = communicator.job_rank_and_size()?;
        world.link.engine.borrow_mut().watch(patience, job_rank, job_size);
        Rc::get_mut(&mut world.link).expect("no request is left").member.checked = true;
    }
    world.finishes_on_drop = true;
    Ok(world)
}
