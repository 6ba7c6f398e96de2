//! A launch under MPI, and worlds over the program's own communicators.

use std::any::Any;
use std::cell::RefCell;
use std::fmt::Display;
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicBool, Ordering};

use isofold_core::{Error, ErrorKind, Max, Result};

use super::environment::{MpiLauncher, setting};
use super::{Launcher, rank};
use crate::World;
use crate::call::Call;
use crate::engine::{Engine, Membership};
use crate::transport::mpi::{Communicator, Mpi, Session};
use crate::tuning::MAX_MESSAGE_BYTES;

static LAUNCHED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// One engine serves all the rank's worlds, so that a wait in one drives the others.
    static ENGINE: RefCell<Weak<RefCell<Engine>>> = const { RefCell::new(Weak::new()) };
}

#[track_caller]
pub(super) fn launch<R, E: From<Error> + Display>(
    settings: &Launcher,
    launcher: MpiLauncher,
    body: impl Fn(&World) -> Result<R, E> + Sync,
) -> Result<R, E> {
    if LAUNCHED.swap(true, Ordering::SeqCst) {
        let message =
            "a second launch under MPI, which starts only once: do all the work in one launch";
        return Err(Error::new(ErrorKind::Launch, message).into());
    }
    let session = Session::begin()?;
    let mut world = match admit(settings, launcher, &session) {
        Ok(world) => world,
        Err(refusal) => {
            session.end();
            return Err(refusal.into());
        }
    };
    world.finishes_on_drop = false;

    let end = Call::internal("the end of launch");
    let outcome = rank::run(&world, |world| -> Result<R, E> {
        let result = body(world)?;
        if world.link.member.checked {
            // A rank that returns early then meets the others' next collective, and is named.
            drop(world.barrier_as(end)?);
        }
        Ok(result)
    });
    let result = outcome.unwrap_or_else(|failure| session.abort(&failure.message));
    if session.started_mpi() {
        world.link.engine.borrow_mut().close();
    }
    drop(world);
    session.end();
    Ok(result)
}

/// Joins the launcher's ranks, if they are the ones that MPI sees and the program wants.
fn admit(settings: &Launcher, launcher: MpiLauncher, session: &Session) -> Result<World> {
    let (rank, size) = session.everyone().rank_and_size()?;
    if launcher.rank != rank || launcher.size.is_some_and(|expected| expected != size) {
        let started = launcher.size.map_or("several".to_owned(), |size| size.to_string());
        return Err(Error::new(
            ErrorKind::Launch,
            format!(
                "the launcher started {started} processes ({} is set), but MPI sees {size}: \
                 use the mpiexec of the MPI that this program was built with, which is {}",
                launcher.variable,
                Session::library()
            ),
        ));
    }
    if let Some(ranks) = settings.ranks.filter(|&ranks| ranks != size) {
        let message = format!(
            "{ranks} ranks were asked for, but the MPI launcher started {size}: give the number only once"
        );
        return Err(Error::new(ErrorKind::Launch, message));
    }
    join(session.everyone(), settings.message_limit)
}

/// # Safety
/// As for [`World::from_mpi_communicator`].
pub(super) unsafe fn adopt(communicator: i32) -> Result<World> {
    // SAFETY: the handle is a live communicator, and this thread may call MPI.
    let borrowed = unsafe { Communicator::borrow_fortran(communicator) }?;
    join(&borrowed, MAX_MESSAGE_BYTES)
}

fn join(communicator: &Communicator, message_limit: usize) -> Result<World> {
    let engine = ENGINE.with_borrow_mut(|shared| {
        shared.upgrade().unwrap_or_else(|| {
            let engine = Rc::new(RefCell::new(Engine::new(Mpi::new(message_limit))));
            *shared = Rc::downgrade(&engine);
            engine
        })
    });
    let (rank, size) = communicator.rank_and_size()?;
    let (world, placement) = engine.borrow_mut().add_world(|transport, world| {
        let mpi = (transport as &mut dyn Any).downcast_mut::<Mpi>().expect("this engine is MPI's");
        Ok((world, mpi.join(world, communicator)?))
    })?;
    let member = Membership { world, rank, size, checked: false };
    let mut world = World::new(engine, member, placement);

    // Ranks that differed on this would misread each other's first message.
    let wanted = setting("ISOFOLD_CHECK").is_some_and(|value| value != "0");
    let checked =
        world.all_reduce_as(Call::internal("launch"), Max, vec![u8::from(wanted)])?.wait()? == [1];
    Rc::get_mut(&mut world.link).expect("no request is left").member.checked = checked;
    world.finishes_on_drop = true;
    Ok(world)
}
