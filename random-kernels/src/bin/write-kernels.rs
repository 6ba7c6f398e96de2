//! Writes a batch of random kernels for `run-kernels` to include.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use isofold_random_kernels::generate::{FIXED_SEEDS, REGRESSION_SEEDS, case};

/// Writes one file for each seed, and `batch.rs`, which lists them
#[derive(Parser)]
struct Options {
    folder: PathBuf,
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// Without it, the seeds are those that CI runs
    #[arg(long)]
    count: Option<u64>,
}

fn main() -> Result<()> {
    let Options { folder, first, count } = Options::parse();
    fs::create_dir_all(&folder)?;
    let (mut modules, mut rows) = (String::new(), String::new());
    let seeds: Vec<_> = match count {
        Some(count) => (first..first + count).collect(),
        None => FIXED_SEEDS.chain(REGRESSION_SEEDS).collect(),
    };
    for seed in seeds {
        let path = folder.canonicalize()?.join(format!("seed_{seed}.rs"));
        fs::write(&path, case(seed).source)?;
        modules += &format!("#[path = {path:?}]\nmod seed_{seed};\n");
        rows +=
            &format!("Compiled {{ seed: {seed}, path: {path:?}, launch: seed_{seed}::launch }},\n");
    }
    let batch = format!("{modules}\nconst KERNELS: &[Compiled] = &[\n{rows}];\n");
    Ok(fs::write(folder.join("batch.rs"), batch)?)
}
