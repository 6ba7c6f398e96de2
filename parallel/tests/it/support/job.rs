//! Runs part of a test in new processes, so that the test's own never starts MPI.
//!
//! The children run the same test again. They skip its jobs until they reach their own.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{Read, pipe};
use std::process::{Command, Stdio, exit};
use std::{env, thread};

const JOB_VARIABLE: &str = "ISOFOLD_TEST_JOB";
const FINISHED: &str = "<the body has finished>";

thread_local! {
    static JOBS_SO_FAR: Cell<usize> = const { Cell::new(0) };
}

pub(crate) struct Job {
    command: Command,
    processes: usize,
}

impl Job {
    /// One process, with no launcher.
    pub(crate) fn alone() -> Self {
        Self { command: Command::new(env::current_exe().unwrap()), processes: 1 }
    }

    /// Under the launcher of the MPI that the tests were built with.
    #[cfg(feature = "mpi")]
    pub(crate) fn mpi(ranks: usize) -> Self {
        Self::under("ISOFOLD_TEST_MPIEXEC", ranks, 200)
    }

    /// Under the launcher that `variable` names, for `seconds` at most.
    #[cfg(feature = "mpi")]
    pub(crate) fn under(variable: &str, processes: usize, seconds: u32) -> Self {
        let launcher = env::var(variable).unwrap_or_else(|_| "mpiexec".to_owned());
        let mut command = Command::new("timeout");
        command.args(["--kill-after=5", &seconds.to_string(), &launcher]);
        command.args(["-n", &processes.to_string()]).arg(env::current_exe().unwrap());
        Self { command, processes }
    }

    pub(crate) fn env(mut self, name: &str, value: &str) -> Self {
        self.command.env(name, value);
        self
    }

    /// Requires `body` to succeed in every process.
    pub(crate) fn passes<E: Display>(self, body: impl FnOnce() -> Result<(), E>) {
        let processes = self.processes;
        if let Some((code, output)) = self.run(body) {
            assert_eq!(code, Some(0), "{processes} processes:\n{output}");
            assert_eq!(output.matches(FINISHED).count(), processes, "{output}");
        }
    }

    /// Requires the job to fail by itself, and has `judge` look at what it printed.
    #[cfg(feature = "mpi")]
    pub(crate) fn fails<E: Display>(
        self,
        body: impl FnOnce() -> Result<(), E>,
        judge: impl FnOnce(&str),
    ) {
        const SUCCESS_OR_TIMEOUT: [i32; 3] = [0, 124, 137];
        if let Some((code, output)) = self.run(body) {
            assert!(
                code.is_some_and(|code| !SUCCESS_OR_TIMEOUT.contains(&code)),
                "{code:?}:\n{output}"
            );
            assert!(!output.contains(FINISHED), "{output}");
            judge(&output);
        }
    }

    /// The exit code and the output. `None` in the child of another job.
    fn run<E: Display>(
        mut self,
        body: impl FnOnce() -> Result<(), E>,
    ) -> Option<(Option<i32>, String)> {
        let number = JOBS_SO_FAR.replace(JOBS_SO_FAR.get() + 1).to_string();
        match env::var(JOB_VARIABLE) {
            Ok(wanted) if wanted == number => be_the_child(body),
            Ok(_) => return None,
            Err(_) => {}
        }
        let (mut reader, writer) = pipe().unwrap();
        let test = thread::current().name().expect("a test's thread has its name").to_owned();
        self.command
            .args([&test, "--exact", "--include-ignored", "--nocapture"])
            .env(JOB_VARIABLE, number);
        self.command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer);
        let mut child = self.command.spawn().unwrap();
        drop(self.command);
        let mut output = Vec::new();
        reader.read_to_end(&mut output).unwrap();
        Some((child.wait().unwrap().code(), String::from_utf8_lossy(&output).into_owned()))
    }
}

fn be_the_child<E: Display>(body: impl FnOnce() -> Result<(), E>) -> ! {
    match body() {
        Ok(()) => println!("{FINISHED}"),
        Err(error) => panic!("{error:#}"),
    }
    exit(0)
}
