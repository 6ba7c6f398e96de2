//! Saves a field as NumPy does.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

use anyhow::{Context, Result};
use npyz::{WriteOptions, WriterBuilder};

/// Writes the row-major `values` to a `.npy` file.
pub(crate) fn save(path: &Path, shape: &[usize], values: &[f64]) -> Result<()> {
    let shape: Vec<_> = shape.iter().map(|&extent| extent as u64).collect();
    let write = || -> io::Result<()> {
        let file = BufWriter::new(File::create(path)?);
        let mut writer =
            WriteOptions::new().default_dtype().shape(&shape).writer(file).begin_nd()?;
        writer.extend(values.iter().copied())?;
        writer.finish()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
