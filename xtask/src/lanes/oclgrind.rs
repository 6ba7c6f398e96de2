//! Runs tests under Oclgrind, which works only on the thread that opened its device. So each test
//! gets a process of its own.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::workspace::{self, executables};

const OPTIONS: [&str; 8] = [
    "--data-races",
    "--uninitialized",
    "--max-errors",
    "20",
    // Its time goes with the number of work-items.
    "--max-wgsize",
    "32",
    // It cannot interpret what LLVM leaves behind when it inlines a function that returns a struct.
    "--build-options",
    "-Dalways_inline=noinline",
];

pub(super) fn test(sh: &Shell, for_cargo: &[&str], selection: &[&str]) -> Result<()> {
    let build = format!("test --no-run {}", for_cargo.join(" "));
    let log = &workspace::target().join("oclgrind.log");
    let mut failures = Vec::new();
    for program in executables(sh, &build)?.iter().filter(|program| program.is_test) {
        let program = &program.path;
        let list = workspace::stdout(cmd!(sh, "{program} --list {selection...}"))?;
        for test in list.lines().filter_map(|line| line.strip_suffix(": test")) {
            sh.write_file(log, "")?;
            let alone = ["--include-ignored", "--exact", test];
            let run = cmd!(sh, "oclgrind {OPTIONS...} --log {log} {program} {alone...}");
            let output = run.ignore_status().output()?;
            // Oclgrind exits with 0 whatever it finds.
            let findings = sh.read_file(log)?;
            if !output.status.success() || !findings.trim().is_empty() {
                let report = [output.stdout, output.stderr].concat();
                eprintln!("{}{findings}", String::from_utf8_lossy(&report));
                failures.push(test.to_owned());
            }
        }
    }
    ensure!(failures.is_empty(), "failed under Oclgrind: {}", failures.join(", "));
    Ok(())
}
