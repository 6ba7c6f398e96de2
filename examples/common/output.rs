//! Saves a field as a NumPy file and as a picture. A failure leaves an existing file as it was.

use std::fs::{self, File};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use npyz::{WriteOptions, WriterBuilder};
use tempfile::NamedTempFile;

#[derive(Args)]
pub(crate) struct Output {
    /// Where to write the last field, as NumPy does
    #[arg(long, value_name = "FILE.npy")]
    out: PathBuf,
    /// Where to draw it, with a pixel for each cell
    #[arg(long, value_name = "FILE.png")]
    picture: Option<PathBuf>,
}

impl Output {
    /// Fails now if `save` could not make its files after the run.
    pub(crate) fn check(&self) -> Result<()> {
        let check = |path: &PathBuf| {
            let found = open(path).map(|(target, _)| target);
            found.with_context(|| format!("cannot write {}", path.display()))
        };
        let (out, picture) = (check(&self.out)?, self.picture.as_ref().map(check).transpose()?);
        ensure!(picture != Some(out), "--out and --picture name the same file");
        Ok(())
    }

    /// Writes the row-major `values`, and draws their first layer.
    pub(crate) fn save(&self, shape: &[usize], values: &[f64]) -> Result<()> {
        replace(&self.out, |file| write_npy(file, shape, values))?;
        let (Some(picture), &[.., height, width]) = (&self.picture, shape) else { return Ok(()) };
        replace(picture, |file| write_png(file, width, &values[..height * width]))
    }
}

fn write_npy(file: &mut dyn Write, shape: &[usize], values: &[f64]) -> Result<()> {
    let shape: Vec<_> = shape.iter().map(|&extent| extent as u64).collect();
    let mut writer = WriteOptions::new().default_dtype().shape(&shape).writer(file).begin_nd()?;
    writer.extend(values.iter().copied())?;
    Ok(writer.finish()?)
}

/// The first row is at the bottom, and the colours run from zero to the largest value.
fn write_png(file: &mut dyn Write, width: usize, values: &[f64]) -> Result<()> {
    let largest = values.iter().copied().fold(0.0, f64::max);
    let colour = |value: &f64| colorous::VIRIDIS.eval_continuous(value / largest).into_array();
    let pixels: Vec<u8> = values.chunks(width).rev().flatten().flat_map(colour).collect();
    let mut encoder = png::Encoder::new(file, width as u32, (values.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    Ok(writer.finish()?)
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let (target, draft) = open(path)?;
        let file = draft.as_ref().map_or_else(|| File::create(&target), NamedTempFile::reopen)?;
        let mut file = BufWriter::new(file);
        write(&mut file)?;
        file.flush()?;
        draft.map(|draft| draft.persist(target).map_err(|failure| failure.error)).transpose()?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// The file that `path` leads to, and a draft beside it that will take its place. A pipe or a
/// device such as `/dev/null` has no draft, since it must be written and not replaced.
fn open(path: &Path) -> Result<(PathBuf, Option<NamedTempFile>)> {
    let old = match fs::metadata(path) {
        Ok(old) => Some(old),
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
        Err(_) if path.is_symlink() => return open(&path.with_file_name(fs::read_link(path)?)),
        Err(_) => None,
    };
    let ends_like_a_folder = path.to_string_lossy().ends_with(path::is_separator);
    ensure!(!path.is_dir() && !ends_like_a_folder, "it names a folder");
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Ok((path.to_owned(), None));
    }
    let target = fs::canonicalize(path).or_else(|_| path::absolute(path))?;
    let (folder, name) = target.parent().zip(target.file_name()).context("it names a folder")?;
    let folder = fs::canonicalize(folder)?;
    // With a closure, the draft gets the usual permissions in place of private ones.
    let draft = tempfile::Builder::new().make_in(&folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        // A rename would not respect a read-only file.
        File::options().write(true).open(&target)?;
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok((folder.join(name), Some(draft)))
}
