//! Runs the program's body on one rank, and catches whatever ends it.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use isofold_core::Error;

use crate::World;

pub(super) struct Failure<E> {
    /// `None` after a panic.
    pub(super) error: Option<E>,
    /// Names the rank, and keeps the error's causes.
    pub(super) message: String,
}

/// Runs `body`, and then completes the operations that it left open.
pub(super) fn run<R, E: From<Error> + Display>(
    world: &World,
    body: impl FnOnce(&World) -> Result<R, E>,
) -> Result<R, Failure<E>> {
    let rank = world.rank();
    let body_and_rest = || -> Result<R, E> {
        let result = body(world)?;
        world.link.engine.borrow_mut().finish_all()?;
        Ok(result)
    };
    // No rank carries on after a panic, so none is misled by what it left behind.
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        body_and_rest().map_err(|error| Failure {
            message: format!("rank {rank} failed: {error:#}"),
            error: Some(error),
        })
    }));
    outcome.unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Failure {
            error: None,
            message: format!("rank {rank} panicked: {}", text.unwrap_or("(no message)")),
        })
    })
}
