//! `shallow_water` and `hydro`.

mod files;
mod heap;
mod same_bytes;
mod sedov;
mod stoker;

use std::fs;
use std::process::Command;

use npyz::NpyFile;
use tempfile::tempdir;

use crate::support::Run;

const EXAMPLES: [&str; 2] = ["shallow_water", "hydro"];

/// What a run wrote and printed.
struct Outcome {
    file: Vec<u8>,
    report: String,
}

impl Outcome {
    #[track_caller]
    fn of(mut command: Command, flags: &str) -> Self {
        let folder = tempdir().unwrap();
        let path = folder.path().join("field.npy");
        let report = command.args(flags.split(' ')).arg("--out").arg(&path).text();
        Self { file: fs::read(path).unwrap(), report }
    }

    #[track_caller]
    fn field(&self, shape: &[usize]) -> Vec<f64> {
        let file = NpyFile::new(&self.file[..]).unwrap();
        assert!(file.shape().iter().map(|&extent| extent as usize).eq(shape.iter().copied()));
        assert_eq!(file.order(), npyz::Order::C);
        file.into_vec().unwrap()
    }

    /// The first word after `name` in the report.
    fn word(&self, name: &str) -> &str {
        let rest = self.report.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        rest.split_whitespace().next().unwrap()
    }

    fn count(&self, name: &str) -> usize {
        self.word(name).parse().unwrap()
    }

    fn total(&self, name: &str) -> f64 {
        f64::from_bits(u64::from_str_radix(&self.word(name)[2..], 16).unwrap())
    }
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}
