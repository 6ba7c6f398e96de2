//! Runs the manual's commands in a reader's folder, and compares what they print with what it shows.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use xshell::{Shell, cmd};

use crate::mpi::Mpi;
use crate::{Task, needs, npy, workspace};

/// The lane `capi` runs this page, on its own installation.
const INSTALLED_PAGE: &str = "c-and-fortran.md";

/// Other lanes install and build in these ways.
const LEFT_TO_OTHER_LANES: [&str; 4] = ["apt install", "pip install", "cargo xtask", "cargo build"];

/// What these print depends on the machine.
const DESCRIBE_THE_MACHINE: [&str; 3] = ["isofold devices", "isofold info", "isofold check"];

/// The text of each block of a page that is in one of these languages, with its language.
pub(super) fn blocks<'a>(
    page: &'a str,
    languages: &'a [&str],
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    blocks.filter(|(language, _)| languages.contains(language))
}

/// The command and the examples are built already, with every feature.
pub(super) fn commands_run_as_shown(sh: &Shell) -> Result<()> {
    let (root, scratch) = (workspace::root(), sh.create_temp_dir()?);
    let built = sh.var("CARGO_TARGET_DIR").map(|target| Path::new(&target).join("debug"))?;
    let mut pages = sh.read_dir(root.join("docs"))?;
    pages.retain(|page| page.extension() == Some("md".as_ref()) && !page.ends_with(INSTALLED_PAGE));
    pages.push(root.join("README.md"));

    sh.change_dir(sh.create_dir(scratch.path().join("reader"))?);
    let data = sh.read_dir(workspace::real_data())?;
    cmd!(sh, "ln -s {data...} .").quiet().run()?;
    let particles = [0.1, 0.2, 0.3, 1.0, 0.9, 0.5, 0.0, -2.0];
    sh.write_file("particles.npy", npy::of_floats("(2, 4)", &particles))?;
    let (programs, launcher) = (sh.create_dir("bin")?, Mpi::OpenMpi.launcher());
    let launcher = cmd!(sh, "which {launcher}").read()?;
    sh.create_dir("target")?;
    for (target, name) in [
        (root, "../isofold"),
        (&built, "target/release"),
        (&built.join("isofold"), "bin/isofold"),
        (launcher.as_ref(), "bin/mpiexec"),
    ] {
        cmd!(sh, "ln -s {target} {name}").quiet().run()?;
    }
    needs::prepend(sh, "PATH", programs)?;
    build_the_tutorials_solver(sh, &built)?;

    let mut found = 0;
    for page in pages {
        let text = sh.read_file(&page)?;
        for (command, shown) in blocks(&text, &["sh", "console"]).flat_map(commands) {
            run(sh, command, shown).with_context(|| format!("{}: {command}", page.display()))?;
            found += 1;
        }
    }
    ensure!(found > 0, "the manual has no commands");
    Ok(())
}

/// From its manifest and its last program, with `mpi` added as it says.
fn build_the_tutorials_solver(sh: &Shell, built: &Path) -> Result<()> {
    let (root, text) = (workspace::root(), include_str!("../../../docs/tutorial.md"));
    let last = |language| blocks(text, language).last().map(|(_, code)| code).context("no block");
    let package = "[package]\nname = \"solver\"\nedition = \"2024\"\n\n";
    sh.write_file(
        "Cargo.toml",
        package.to_owned() + &last(&["toml"])?.replace("features = [", "features = [\"mpi\", "),
    )?;
    sh.write_file("src/main.rs", last(&["rust"])?)?;
    // The same versions and profile let it use the dependencies that are built already.
    sh.copy_file(root.join("Cargo.lock"), ".")?;
    cmd!(sh, "cargo build --offline").env("CARGO_PROFILE_DEV_DEBUG", "false").run()?;
    Ok(sh.copy_file(built.join("solver"), ".")?)
}

/// Each command of a block, and the output that is shown after it.
fn commands<'a>((language, block): (&str, &'a str)) -> Vec<(&'a str, &'a str)> {
    match language {
        "sh" => block.lines().filter(|line| !line.is_empty()).map(|line| (line, "")).collect(),
        _ => {
            let prompts = block.trim_start_matches("$ ").split("\n$ ");
            prompts.map(|text| text.split_once('\n').unwrap_or((text, ""))).collect()
        }
    }
}

fn run(sh: &Shell, command: &str, shown: &str) -> Result<()> {
    if let Some(task) = command.strip_prefix("cargo ").filter(|rest| rest.starts_with("xtask ")) {
        Task::try_parse_from(task.split_whitespace().take_while(|&word| word != "#"))?;
    }
    if LEFT_TO_OTHER_LANES.iter().any(|start| command.starts_with(start)) {
        return Ok(());
    }
    let script = match command.strip_prefix("cargo run --release --example ") {
        Some(rest) => {
            let (cargo, arguments) = rest.split_once(" -- ").context("it has no arguments")?;
            let example = cargo.trim_end_matches(" --features cuda,opencl");
            // Kernels that are not optimized are too slow on the host.
            format!("ISOFOLD_DEVICE=opencl target/release/examples/{example} {arguments}")
        }
        None => command.to_owned(),
    };
    eprintln!("$ {script}");
    let wrapper = script.contains("=cuda").then(workspace::cuda_simulator);
    let printed = workspace::stdout(cmd!(sh, "timeout 200 {wrapper...} sh -c {script}"))?;
    let is_compared = !DESCRIBE_THE_MACHINE.iter().any(|start| command.starts_with(start));
    ensure!(!is_compared || is_shown_as(&printed, shown), "it printed\n{printed}");
    Ok(())
}

/// White space does not count, and `...` stands for any text. An output that is not shown may be any.
fn is_shown_as(printed: &str, shown: &str) -> bool {
    let [printed, shown] = [printed, shown].map(|text| String::from_iter(text.split_whitespace()));
    match shown.split_once("...") {
        Some((start, end)) => printed.starts_with(start) && printed.ends_with(end),
        None => shown.is_empty() || printed == shown,
    }
}
