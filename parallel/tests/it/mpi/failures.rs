//! Jobs that must end by themselves, with one message.

use std::time::Duration;

use anyhow::ensure;
use isofold_core::{Error, ErrorKind, Result};
use isofold_parallel::{Launcher, Request, World, launch};

use super::MANY_RANKS;
use crate::failures::{How, fail_midway};
use crate::support::job::Job;
use crate::support::{assert_fails, assert_mentions};

fn brief_job(ranks: usize) -> Job {
    Job::under("ISOFOLD_TEST_MPIEXEC", ranks, 30)
}

#[track_caller]
fn assert_once(output: &str, phrase: &str) {
    assert_eq!(output.matches(phrase).count(), 1, "{phrase:?} in:\n{output}");
}

#[test]
#[ignore = "needs ISOFOLD_TEST_MPIEXEC"]
fn an_error_is_told_once_however_many_ranks_meet_it() {
    for (ranks, failing) in [(1, &[0][..]), (3, &[2]), (4, &[1, 2, 3]), (4, &[0, 1, 2, 3])] {
        brief_job(ranks).fails(
            || launch(|world| fail_midway(world, failing, How::Error)),
            |output| assert_once(output, "failed: cannot save: the disk is full"),
        );
    }
}

#[test]
#[ignore = "needs ISOFOLD_TEST_MPIEXEC"]
fn a_panic_ends_the_job() {
    brief_job(3).fails(
        || launch(|world| fail_midway(world, &[1], How::Panic)),
        |output| assert_once(output, "error: rank 1 panicked: the mesh is tangled"),
    );
}

#[test]
#[ignore = "needs ISOFOLD_TEST_MPIEXEC"]
fn an_error_ends_ranks_that_are_busy_or_have_returned() {
    let body = |world: &World| {
        ensure!(world.rank() != 2, "out of luck");
        std::thread::sleep(Duration::from_secs(1000 * world.rank() as u64));
        Ok(())
    };
    brief_job(3)
        .fails(|| launch(body), |output| assert_once(output, "error: rank 2 failed: out of luck"));
}

#[test]
#[ignore = "needs ISOFOLD_TEST_MPIEXEC"]
fn checks_name_a_rank_that_returns_early() {
    brief_job(2).env("ISOFOLD_CHECK", "1").fails(
        || launch(|world| if world.rank() == 0 { world.barrier()?.wait() } else { Ok(()) }),
        |output| {
            assert_mentions(output, &["rank 0 called barrier", "rank 1 called the end of launch"])
        },
    );
}

#[test]
#[ignore = "needs ISOFOLD_TEST_MPIEXEC"]
fn a_message_of_the_wrong_length_is_an_error_without_checks() {
    brief_job(2).passes(|| {
        launch(|world| -> Result<()> {
            // The long messages are past the size that MPI sends without asking the receiver.
            for (sent, expected) in [(3, 2), (2, 3), (300_000, 200_000), (200_000, 300_000)] {
                if world.rank() == 0 {
                    world.send(1, 0, vec![1_u8; sent])?.wait()?;
                } else {
                    let phrases = ["rank 0 sends", &format!("rank 1 expects {expected} bytes")];
                    assert_fails(
                        world.receive::<u8>(0, 0, expected)?.wait(),
                        ErrorKind::Mismatch,
                        &phrases,
                    );
                }
            }
            Ok(())
        })
    });
}

const SENT: usize = 300_000;

/// Rank 0 sends far more than rank 1 has `start`ed to receive.
fn overfill(world: &World, start: impl Fn(Vec<u8>) -> Result<Request<Vec<u8>>>) -> Result<()> {
    const EXPECTED: usize = 5000;
    if world.rank() != 1 {
        return start(vec![1; SENT])?.wait().map(drop);
    }
    let mut buffer = vec![0; SENT];
    buffer.truncate(EXPECTED);
    let past_the_end = buffer.as_ptr().wrapping_add(EXPECTED);
    let request = start(buffer)?;
    while request.test() == Ok(false) {}
    // SAFETY: the rank keeps the buffer until `wait`, and all of its capacity was initialized.
    let beyond = unsafe { std::slice::from_raw_parts(past_the_end, SENT - EXPECTED) };
    assert!(beyond.iter().all(|&byte| byte == 0), "the message ran past its buffer");
    request.wait().map(drop)
}

#[test]
#[ignore = "needs ISOFOLD_TEST_MPIEXEC"]
fn a_message_that_is_too_long_stays_inside_the_buffer() {
    let message = |world: &World| match world.rank() {
        0 => overfill(world, |values| world.send(1, 0, values)),
        _ => overfill(world, |values| world.receive_into(0, 0, values)),
    };
    brief_job(2).fails(
        || launch(message),
        |output| assert_once(output, "rank 1 failed: ranks disagree on a message"),
    );
    for (ranks, advice) in [(2, "rank 0 sends more than 5000"), (MANY_RANKS, "ISOFOLD_CHECK=1")] {
        brief_job(ranks).fails(
            || launch(|world| overfill(world, |values| world.broadcast(0, values))),
            |output| assert_mentions(output, &["rank 1 failed", "broadcast of 5000 x u8", advice]),
        );
    }
}

#[test]
#[ignore = "needs ISOFOLD_TEST_MPIEXEC"]
fn a_message_stays_inside_the_buffer_within_a_rank_and_over_tcp() {
    let from_rank = |from: usize| {
        launch(|world| {
            if world.rank() == from {
                drop(world.send(1, 0, vec![1_u8; SENT])?);
            }
            if world.rank() == 1 {
                let received = overfill(world, |values| world.receive_into(from, 0, values));
                assert_fails(received, ErrorKind::Mismatch, &["sends more than 5000"]);
            }
            Ok::<_, Error>(())
        })
    };
    brief_job(2).passes(|| from_rank(1));
    let over_tcp =
        brief_job(2).env("OMPI_MCA_btl", "tcp,self").env("OMPI_MCA_btl_tcp_if_include", "lo");
    over_tcp.passes(|| from_rank(0));
}

#[test]
#[ignore = "needs ISOFOLD_TEST_MPIEXEC"]
fn a_second_launch_is_refused() {
    brief_job(2).passes(|| {
        launch(|world| world.barrier()?.wait())?;
        assert_fails(launch(|_| Ok(())), ErrorKind::Launch, &["second launch"]);
        Launcher::threads(2).launch(|world| world.barrier()?.wait())
    });
}

#[test]
#[ignore = "needs ISOFOLD_TEST_MPIEXEC"]
fn another_number_of_ranks_than_the_launchers_is_refused() {
    brief_job(2).passes(|| {
        let result = Launcher::new().ranks(3).launch(|_| Ok(()));
        assert_fails(result, ErrorKind::Launch, &["3 ranks were asked for", "started 2"]);
        Ok::<_, Error>(())
    });
}

#[test]
#[ignore = "needs ISOFOLD_TEST_OTHER_MPIEXEC"]
fn the_other_mpis_launcher_is_refused() {
    Job::under("ISOFOLD_TEST_OTHER_MPIEXEC", 2, 30).passes(|| {
        assert_fails(
            launch(|_| Ok(())),
            ErrorKind::Launch,
            &["started 2 processes", "use the mpiexec of"],
        );
        Ok::<_, Error>(())
    });
}
