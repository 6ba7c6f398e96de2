//! The program that compares compiled kernels on the host and on a device.

mod compare;
mod trial;
mod workers;

use std::num::NonZero;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::Parser;

pub use self::trial::Trial;
use self::workers::Verdict;
use crate::generate;

/// One seed's kernel in the program.
pub struct Compiled {
    /// The seed that it was made from.
    pub seed: u64,
    /// Where its source was when it was compiled.
    pub path: &'static str,
    /// Runs it once.
    pub launch: fn(&mut Trial) -> isofold_core::Result<()>,
}

/// Compares random kernels on the host and on the device that ISOFOLD_DEVICE names
#[derive(Parser)]
struct Options {
    /// The seeds to run [default: all that are compiled in]
    seeds: Vec<u64>,
    /// Print the seeds' Rust source and launches, and run nothing
    #[arg(long)]
    source: bool,
    /// Run the seeds that suit Oclgrind, and fail those that it reports on
    #[arg(long)]
    oclgrind: bool,
    /// How many kernels run at once [default: one for each core]
    #[arg(long)]
    jobs: Option<NonZero<usize>>,
    /// The seconds after which a kernel counts as hung
    #[arg(long, default_value_t = 120)]
    timeout: u64,
    /// Take seeds from standard input
    #[arg(long, hide = true)]
    worker: bool,
}

/// The whole program, given its kernels. It prints a line `FAILED seed N` for each that fails.
pub fn main(kernels: &[Compiled]) -> ExitCode {
    match run(kernels, &Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("run-kernels: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(kernels: &[Compiled], options: &Options) -> anyhow::Result<()> {
    let find = |seed: u64| {
        let found = kernels.iter().find(|kernel| kernel.seed == seed);
        found.with_context(|| format!("seed {seed} is not compiled in"))
    };
    if options.worker {
        let queues = compare::Queues::open()?;
        return workers::serve(|seed| queues.compare(find(seed)?));
    }
    ensure!(!kernels.is_empty(), "it has no kernels: `cargo xtask random-kernels` builds it");
    let mut chosen: Vec<_> = match options.seeds.is_empty() {
        true => kernels.iter().collect(),
        false => options.seeds.iter().map(|&seed| find(seed)).collect::<Result<_, _>>()?,
    };
    if options.source {
        chosen.iter().for_each(|kernel| print_source(kernel.seed));
        return Ok(());
    }
    let device = compare::Queues::open()?.device_name();
    if options.oclgrind {
        ensure!(device.contains("Oclgrind"), "{device} is not Oclgrind");
        chosen.retain(|kernel| generate::suits_oclgrind(kernel.seed));
    }
    let jobs = options.jobs.map_or_else(std::thread::available_parallelism, Ok)?.get();
    let timeout = Duration::from_secs(options.timeout);
    let verdicts = workers::run_all(&chosen, jobs, timeout, |kernel, verdict, printed| {
        let verdict = if options.oclgrind { under_oclgrind(verdict, printed) } else { verdict };
        if let (Verdict::Failed(why), Compiled { seed, path, .. }) = (&verdict, kernel) {
            let source = format!("source: {path} (or --source {seed})");
            println!("FAILED seed {seed} on {device}: {why}\n{printed}{source}\n");
        }
        verdict
    })?;
    summarize(&device, &verdicts)
}

/// Oclgrind only prints what it finds.
fn under_oclgrind(verdict: Verdict, printed: &str) -> Verdict {
    // Its compiler counts warnings.
    let is_finding = |line: &str| !line.ends_with(" generated.");
    match verdict {
        // It cannot set up a slice of a constant table.
        _ if printed.contains("Unsupported constant pointer value") => Verdict::Skipped,
        Verdict::Passed(_) if printed.lines().any(is_finding) => {
            Verdict::Failed("Oclgrind reports".to_owned())
        }
        verdict => verdict,
    }
}

fn summarize(device: &str, verdicts: &[Verdict]) -> anyhow::Result<()> {
    let [mut passed, mut failed, mut skipped, mut launches, mut faults] = [0; 5];
    for verdict in verdicts {
        match verdict {
            Verdict::Passed(tally) => {
                passed += 1;
                launches += tally.launches;
                faults += tally.faults;
            }
            Verdict::Failed(_) => failed += 1,
            Verdict::Skipped => skipped += 1,
        }
    }
    println!(
        "{device}: {passed} kernels agree with the host ({launches} launches, {faults} with \
         faults), {failed} failed, {skipped} skipped"
    );
    ensure!(failed == 0, "{failed} kernels failed");
    Ok(())
}

fn print_source(seed: u64) {
    let case = generate::case(seed);
    println!("{}", case.source);
    case.launches.iter().for_each(|launch| println!("// {launch:?}"));
}
