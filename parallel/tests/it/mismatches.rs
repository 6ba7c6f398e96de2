//! Ranks that disagree, and ranks that wait for each other.

use isofold_core::{ErrorKind, Max, Result, Sum};
use isofold_parallel::{GhostExchange, Launcher, World};

use crate::support::{assert_fails, on_threads};

/// On 3 ranks, the last of which is the odd one out.
pub(crate) fn each_is_named(world: &World) -> Result<()> {
    let odd = world.rank() == 2;
    let named = |result: Result<()>, usual: &str, unusual: &str| {
        let usual = format!("rank 0, rank 1 called {usual} at {}:", file!());
        let unusual = format!("rank 2 called {unusual} at {}:", file!());
        assert_fails(result, ErrorKind::Mismatch, &[&usual, &unusual]);
    };
    let gather = || world.all_gather(vec![1_u8])?.wait().map(drop);

    named(if odd { world.barrier()?.wait() } else { gather() }, "all_gather of 1 x u8", "barrier");
    named(
        if odd { world.split(0, 0).map(drop) } else { gather() },
        "all_gather of 1 x u8",
        "split of 1 x [usize; 2]",
    );
    let types = if odd { world.all_gather(vec![1_i8])?.wait().map(drop) } else { gather() };
    named(types, "all_gather of 1 x u8", "all_gather of 1 x i8");
    let roots = world.broadcast(usize::from(odd), vec![1_u8])?.wait().map(drop);
    named(roots, "broadcast of 1 x u8 with root 0", "broadcast of 1 x u8 with root 1");
    let operators =
        if odd { world.all_reduce_one(Max, 1_u8) } else { world.all_reduce_one(Sum, 1_u8) };
    named(
        operators?.wait().map(drop),
        "all_reduce by Sum of 1 x u8",
        "all_reduce by Max of 1 x u8",
    );
    // These lengths take different methods, with different numbers of steps.
    for (usual, unusual) in [(5000, 0), (1, 5000), (5000, 5001)] {
        let lengths =
            world.all_reduce(Sum, vec![1.0; if odd { unusual } else { usual }])?.wait().map(drop);
        named(
            lengths,
            &format!("all_reduce by Sum of {usual} x f64"),
            &format!("all_reduce by Sum of {unusual} x f64"),
        );
    }
    let mut ghosts = GhostExchange::new(world, [world.rank() as u64], [0])?;
    let fields =
        if odd { ghosts.exchange(&mut [0_u8; 2]) } else { ghosts.exchange(&mut [0_u32; 2]) };
    named(fields, "ghost_exchange of 4 bytes an item", "ghost_exchange of 1 bytes an item");

    let (expected, offsets) = ([1, if odd { 0 } else { 1 }, 1], [0, 1, 2]);
    let counts = world.all_to_all_variable_into(
        vec![0_u32; 3],
        &[1; 3],
        &offsets,
        vec![0; 3],
        &expected,
        &offsets,
    )?;
    assert_fails(
        counts.wait(),
        ErrorKind::Mismatch,
        &["rank 1 sends 4 bytes in", "rank 2 expects 0 bytes in", file!()],
    );

    messages_are_named(world)?;
    // No mismatch has put the ranks out of step.
    assert_eq!(world.all_reduce(Sum, vec![1.0; 5000])?.wait()?, [3.0; 5000]);
    Ok(())
}

fn messages_are_named(world: &World) -> Result<()> {
    for (sent, expected) in [(2, 1), (2, 3), (2, 2)] {
        if world.rank() == 0 {
            // Only on threads does the sender hear of it too.
            assert_eq!(world.send(1, 7, vec![0_u32; sent])?.wait().is_ok(), world.is_mpi());
        } else if world.rank() == 1 {
            let send = format!(
                "rank 0 sends 8 bytes in send of 2 x u32 to rank 1 with tag 7 at {}:",
                file!()
            );
            let receive =
                format!("in receive of {expected} x f32 from rank 0 with tag 7 at {}:", file!());
            assert_fails(
                world.receive::<f32>(0, 7, expected)?.wait(),
                ErrorKind::Mismatch,
                &[&send, &receive],
            );
        }
    }
    Ok(())
}

#[test]
fn each_mismatch_names_the_ranks_and_their_calls() {
    on_threads(3, each_is_named);
}

#[test]
fn a_mismatch_that_nobody_waits_for_fails_the_launch() {
    for forget in [false, true] {
        let result = Launcher::threads(2).launch(|world| {
            let request = world.broadcast(world.rank(), vec![1])?;
            if forget {
                std::mem::forget(request);
            }
            Ok(())
        });
        assert!(
            result
                .is_err_and(|error: isofold_core::Error| error.to_string().contains("with root 1"))
        );
    }
}

#[test]
fn a_mismatch_in_wait_some_loses_no_other_result() {
    on_threads(2, |world| {
        let roots = [0, world.rank(), 1];
        let mut open = roots.map(|root| Some(world.broadcast(root, vec![world.rank()]).unwrap()));
        world.barrier()?.wait()?;
        world.progress()?;
        assert_eq!(world.wait_some(&mut open)?, [(0, vec![0]), (2, vec![1])]);
        assert_fails(world.wait_some(&mut open), ErrorKind::Mismatch, &["with root 1"]);
        assert!(open.iter().all(Option::is_none));
        Ok(())
    });
}

#[test]
fn a_deadlock_says_where_each_rank_is() {
    let result = Launcher::threads(3).launch(|world| match world.rank() {
        0 => world.receive::<u8>(1, 4, 1)?.wait().map(drop),
        1 => world.barrier()?.wait(),
        _ => Ok(()),
    });
    let receive =
        format!("rank 0 blocked in receive of 1 x u8 from rank 1 with tag 4 at {}:", file!());
    assert_fails(
        result,
        ErrorKind::Deadlock,
        &[&receive, "rank 1 blocked in barrier", "rank 2 already returned"],
    );
}

#[test]
fn a_deadlock_across_worlds_is_found() {
    let result = Launcher::threads(16).launch(|world| {
        let other = world.split(0, world.rank())?;
        if world.rank() < 15 { world.barrier()?.wait() } else { other.barrier()?.wait() }
    });
    assert_fails(
        result,
        ErrorKind::Deadlock,
        &["rank 0 to rank 14 blocked in barrier", "rank 15 blocked in barrier"],
    );
}

#[test]
fn a_dropped_request_that_cannot_end_is_a_deadlock() {
    let result = Launcher::threads(1).launch(|world| world.send(0, 0, vec![1_u8]).map(drop));
    assert_fails(result, ErrorKind::Deadlock, &["rank 0 blocked in send"]);
}

#[test]
fn a_late_rank_is_no_deadlock() {
    on_threads(3, |world| {
        for round in 0..6 {
            if world.rank() == round % 3 {
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
            assert_eq!(world.all_reduce(Sum, vec![1.0; 3000])?.wait()?, [3.0; 3000]);
        }
        Ok(())
    });
}
