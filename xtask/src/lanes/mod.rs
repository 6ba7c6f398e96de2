//! Runs a table of lanes, and reports each one's outcome and time.

mod installed;
mod lints;
mod loom;
mod manual;
mod oclgrind;
mod packaging;
mod released;
mod setting;
mod tests;
mod wheel;

use std::time::Instant;
use std::{env, fmt};

use anyhow::{Result, ensure};
use clap::Args;
use xshell::{Shell, cmd};

pub(crate) use self::lints::LINTS;
use self::setting::Setting;
pub(crate) use self::tests::TESTS;
use crate::needs::{self, Need};

#[derive(Args)]
pub(crate) struct Selection {
    /// The lanes to run [default: all but the slow ones]
    lanes: Vec<String>,
    /// First install what the lanes need from Debian's packages and conda-forge's
    #[arg(long)]
    install: bool,
    /// Run the slow lanes too
    #[arg(long)]
    slow: bool,
    /// List the lanes and run nothing
    #[arg(long)]
    list: bool,
}

/// Checks that need the same things from the machine.
pub(crate) struct Lane {
    name: &'static str,
    about: &'static str,
    /// Outside the default run.
    slow: bool,
    needs: &'static [Need],
    setting: Setting,
    steps: &'static [Action],
}

/// What a table's rows have unless they say otherwise.
const LANE: Lane =
    Lane { name: "", about: "", slow: false, needs: &[], setting: Setting::HOST, steps: &[] };

/// A command line is split at spaces, and may start with `NAME=value` words.
enum Action {
    /// `cargo test` with these arguments, on every test that the lane's setting can run.
    Test(&'static str),
    /// `cargo` with these arguments.
    Cargo(&'static str),
    /// Anything that is not one command.
    Call(fn(&Shell) -> Result<()>),
    /// The same, if it needs the lane's setting.
    CallWith(fn(&Shell, Setting) -> Result<()>),
}

enum Outcome {
    Passed,
    Failed(anyhow::Error),
    Skipped { why: String, excused: bool },
}

pub(crate) fn run(sh: &Shell, table: &[Lane], selection: &Selection) -> Result<()> {
    let lanes = select(table, selection)?;
    if selection.list {
        for lane in table {
            println!("{:18}{}{}", lane.name, lane.about, if lane.slow { " (slow)" } else { "" });
        }
        return Ok(());
    }
    if selection.install {
        needs::install(sh, lanes.iter().flat_map(|lane| needs::unmet(sh, lane.needs)))?;
    }

    let in_ci = env::var("CI").is_ok_and(|value| !matches!(value.as_str(), "" | "0" | "false"));
    let (mut summary, mut failed) = (String::new(), Vec::new());
    for lane in &lanes {
        eprintln!("\n=== {}: {}", lane.name, lane.about);
        let start = Instant::now();
        let outcome = lane.run(sh);
        let line = format!("{:18}{:5} s  {outcome}\n", lane.name, start.elapsed().as_secs());
        eprint!("=== {line}");
        summary += &line;
        if outcome.is_failure(in_ci) {
            failed.push(lane.name);
        }
    }
    print!("\n{summary}");
    if selection.lanes.is_empty() && !selection.slow {
        for lane in table.iter().filter(|lane| lane.slow) {
            println!("{:27}not run: slow (name it, or add --slow)", lane.name);
        }
    }
    let rule = if in_ci { " (in CI a skipped lane fails, unless it lacks hardware)" } else { "" };
    ensure!(failed.is_empty(), "failed: {}{rule}", failed.join(", "));
    Ok(())
}

fn select<'a>(table: &'a [Lane], selection: &Selection) -> Result<Vec<&'a Lane>> {
    let known: Vec<_> = table.iter().map(|lane| lane.name).collect();
    for name in &selection.lanes {
        ensure!(known.contains(&name.as_str()), "no lane `{name}`; there are {}", known.join(", "));
    }
    let is_chosen = |lane: &&Lane| {
        let by_default = if lane.slow { selection.slow } else { selection.lanes.is_empty() };
        by_default || selection.lanes.iter().any(|name| name == lane.name)
    };
    Ok(table.iter().filter(is_chosen).collect())
}

impl Lane {
    fn run(&self, sh: &Shell) -> Outcome {
        let unmet = needs::unmet(sh, self.needs);
        if !unmet.is_empty() {
            let excused = unmet.iter().any(|need| need.is_for_other_hardware());
            return Outcome::Skipped { why: needs::advice(&unmet), excused };
        }
        match self.steps.iter().try_for_each(|step| self.run_step(sh, step)) {
            Ok(()) => Outcome::Passed,
            Err(error) => Outcome::Failed(error),
        }
    }

    fn run_step(&self, sh: &Shell, step: &Action) -> Result<()> {
        let sh = &sh.clone();
        self.setting.apply(sh)?;
        match *step {
            Action::Test(line) => self.setting.test(sh, &take_variables(sh, line)),
            Action::Cargo(line) => {
                let arguments = take_variables(sh, line);
                Ok(cmd!(sh, "cargo {arguments...}").run()?)
            }
            Action::Call(check) => check(sh),
            Action::CallWith(check) => check(sh, self.setting),
        }
    }
}

/// Sets the variables that `line` starts with, and gives its other words.
fn take_variables<'a>(sh: &Shell, line: &'a str) -> Vec<&'a str> {
    let mut words = line.split_whitespace().peekable();
    while let Some((name, value)) = words.peek().and_then(|word| word.split_once('=')) {
        eprintln!("$ export {name}={value}");
        sh.set_var(name, value);
        words.next();
    }
    words.collect()
}

impl Outcome {
    fn is_failure(&self, in_ci: bool) -> bool {
        match self {
            Self::Passed => false,
            Self::Failed(_) => true,
            Self::Skipped { excused, .. } => in_ci && !excused,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed => write!(f, "passed"),
            Self::Failed(error) => write!(f, "FAILED: {error:#}"),
            Self::Skipped { why, .. } => write!(f, "skipped: {why}"),
        }
    }
}
