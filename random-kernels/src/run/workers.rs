//! Runs kernels in child processes, so that a crash or a hang fails one seed and no other.
//!
//! A worker takes many seeds, since a driver is slow to start, and is replaced after a failure.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result};

use super::Compiled;
use super::compare::Tally;

/// These start the lines that end a seed. Any other line is a detail, or a driver's.
const PASSED: &str = "verdict: passed ";
const FAILED: &str = "verdict: failed ";
const MOST_PRINTED_BYTES: usize = 4000;

pub(super) enum Verdict {
    Passed(Tally),
    Failed(String),
    /// A checker cannot run it.
    Skipped,
}

/// The worker's side.
pub(super) fn serve(compare: impl Fn(u64) -> Result<Tally>) -> Result<()> {
    for seed in io::stdin().lines() {
        match compare(seed?.parse()?) {
            Ok(Tally { launches, faults }) => println!("\n{PASSED}{launches} {faults}"),
            Err(error) => println!("{}\n{FAILED}{error}", error.root_cause()),
        }
    }
    Ok(())
}

/// Runs every kernel, and has `judge` look at its verdict and at what was printed meanwhile.
pub(super) fn run_all<T: Send>(
    kernels: &[&Compiled],
    jobs: usize,
    timeout: Duration,
    judge: impl Fn(&Compiled, Verdict, &str) -> T + Sync,
) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let job = || {
        let (mut idle, mut results) = (None, Vec::new());
        while let Some(kernel) = kernels.get(next.fetch_add(1, Ordering::Relaxed)) {
            let mut worker = idle.take().map_or_else(Worker::start, Ok)?;
            let (verdict, printed) = worker.run(kernel.seed, timeout)?;
            idle = matches!(verdict, Verdict::Passed(_)).then_some(worker);
            results.push(judge(kernel, verdict, &printed));
        }
        anyhow::Ok(results)
    };
    thread::scope(|scope| {
        let jobs: Vec<_> = (0..jobs).map(|_| scope.spawn(job)).collect();
        let mut results = Vec::new();
        for job in jobs {
            results.extend(job.join().expect("a job does not panic")?);
        }
        Ok(results)
    })
}

struct Worker {
    process: Child,
    /// Its standard output and error, in the order of writing.
    lines: Receiver<String>,
}

impl Worker {
    fn start() -> Result<Self> {
        let (reader, writer) = io::pipe()?;
        let process = Command::new(env::current_exe()?)
            .arg("--worker")
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        Ok(Self { process, lines })
    }

    fn run(&mut self, seed: u64, timeout: Duration) -> Result<(Verdict, String)> {
        // If it has died, the wait below says how.
        let _ = writeln!(self.process.stdin.as_ref().expect("it is piped"), "{seed}");
        let (deadline, mut printed) = (Instant::now() + timeout, String::new());
        let verdict = loop {
            let line = match self.lines.recv_timeout(deadline.duration_since(Instant::now())) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => {
                    break Verdict::Failed(format!("hung for {timeout:?}"));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    break Verdict::Failed(format!("crashed, with {}", self.process.wait()?));
                }
            };
            if let Some(counts) = line.strip_prefix(PASSED) {
                let (launches, faults) =
                    counts.split_once(' ').context("a verdict is cut short")?;
                break Verdict::Passed(Tally {
                    launches: launches.parse()?,
                    faults: faults.parse()?,
                });
            } else if let Some(why) = line.strip_prefix(FAILED) {
                break Verdict::Failed(why.to_owned());
            } else if !line.is_empty() && printed.len() < MOST_PRINTED_BYTES {
                printed.extend([&line, "\n"]);
            }
        };
        Ok((verdict, printed))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
