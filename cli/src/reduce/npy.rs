//! The header of a NumPy `.npy` file, checked against the file's length.
//!
//! It is parsed here, and not by npyz, to bound the time and memory that a damaged one can take.

use std::fmt;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use py_literal::Value;

const MAGIC: &[u8] = b"\x93NUMPY";
const ZIP_MAGIC: &[u8] = b"PK";
/// A plain array's header is under 2 KiB. Only records with many fields have longer ones.
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// NumPy's own limit, here without the padding. The parser's time grows faster than the text.
const MAX_DICTIONARY_BYTES: usize = 10_000;
/// The dictionary and the shape take two. Deep nesting costs the parser exponential time.
const MAX_BRACKETS: usize = 4;
const SUPPORTED: &str = "isofold reads int8 to int64, uint8 to uint64, float32 and float64";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ElementKind {
    Signed,
    Unsigned,
    Float,
}

/// An element type, whatever its byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ElementType {
    pub(super) kind: ElementKind,
    pub(super) bytes: usize,
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            ElementKind::Signed => "int",
            ElementKind::Unsigned => "uint",
            ElementKind::Float => "float",
        };
        write!(f, "{kind}{}", 8 * self.bytes)
    }
}

/// A file that holds every element that its header claims.
pub(super) struct FieldFile {
    pub(super) path: PathBuf,
    pub(super) element: ElementType,
    /// The byte order is not this machine's.
    pub(super) swapped: bool,
    pub(super) fortran_order: bool,
    pub(super) shape: Vec<u64>,
    pub(super) count: u64,
    /// Where the elements start.
    pub(super) offset: u64,
}

impl FieldFile {
    pub(super) fn open(path: &Path) -> Result<Self> {
        Self::read(path).with_context(|| path.display().to_string())
    }

    /// Checks that `other` has an element to pair with each of ours.
    pub(super) fn check_pairs_with(&self, other: &Self) -> Result<()> {
        let (ours, theirs) = (self.path.display(), other.path.display());
        ensure!(
            self.shape == other.shape,
            "the shapes differ: {ours} is {} and {theirs} is {}",
            as_tuple(&self.shape),
            as_tuple(&other.shape),
        );
        ensure!(
            self.element == other.element,
            "the element types differ: {ours} holds {} and {theirs} holds {}; \
             save both as one type",
            self.element,
            other.element,
        );
        Ok(())
    }

    fn read(path: &Path) -> Result<Self> {
        // Asked before opening, which would wait for ever on a pipe with no writer.
        let metadata = fs::metadata(path)?;
        ensure!(!metadata.is_dir(), "it is a directory, not a .npy file");
        ensure!(metadata.is_file(), "it is not a regular file; save the data to one first");

        let (text, offset) = read_header(&mut File::open(path)?)?;
        let is_records = text.contains("'descr': [");
        ensure!(!is_records, "unsupported element type (structured records); {SUPPORTED}");
        let dictionary = text.trim();
        ensure!(
            dictionary.len() <= MAX_DICTIONARY_BYTES,
            "the header is damaged: its dictionary has {} bytes, \
             and the limit is {MAX_DICTIONARY_BYTES}",
            dictionary.len(),
        );
        let (descr, fortran_order, shape) = parse_header(dictionary).context(
            "the header is damaged: it is not a dictionary of `descr`, `fortran_order` and `shape`",
        )?;
        let (element, swapped) = parse_descr(&descr)
            .with_context(|| format!("unsupported element type {descr:?}; {SUPPORTED}"))?;

        let count = element_count(&shape);
        let held = metadata.len().saturating_sub(offset);
        ensure!(
            count <= held / element.bytes as u64,
            "the file is truncated: its header claims {element} of shape {}, \
             which is more than its {held} bytes of data",
            as_tuple(&shape),
        );
        Ok(Self { path: path.to_owned(), element, swapped, fortran_order, shape, count, offset })
    }
}

/// The header's text, and where it ends.
fn read_header(file: &mut File) -> Result<(String, u64)> {
    let mut magic = Vec::new();
    file.take(MAGIC.len() as u64).read_to_end(&mut magic)?;
    ensure!(!magic.is_empty(), "the file is empty, so it is not a NumPy .npy file");
    ensure!(!magic.starts_with(ZIP_MAGIC), "not a .npy file but a zip (.npz) archive; unzip it");
    ensure!(MAGIC.starts_with(&magic), "not a NumPy .npy file");

    let mut fill = |bytes: &mut [u8]| match file.read_exact(bytes) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
            bail!("the file is truncated: it ends inside its header")
        }
        result => Ok(result?),
    };
    let mut version = [0; 2];
    fill(&mut version)?;
    let length_bytes = match version {
        [1, 0] => 2,
        [2 | 3, 0] => 4,
        [major, minor] => {
            bail!("unsupported .npy version {major}.{minor}; isofold reads 1.0 to 3.0")
        }
    };
    let mut length = [0; 8];
    fill(&mut length[..length_bytes])?;
    let length = u64::from_le_bytes(length);
    ensure!(
        length <= MAX_HEADER_BYTES,
        "the header claims a length of {length} bytes, and the limit is {MAX_HEADER_BYTES}",
    );
    let mut text = vec![0; length as usize];
    fill(&mut text)?;
    let offset = (MAGIC.len() + version.len() + length_bytes) as u64 + length;
    Ok((String::from_utf8_lossy(&text).into_owned(), offset))
}

fn parse_header(text: &str) -> Option<(String, bool, Vec<u64>)> {
    if text.matches(['(', '[', '{']).count() > MAX_BRACKETS {
        return None;
    }
    // Python 2 wrote long integers as `3L`.
    let header: Value = text.replace("L,", ",").replace("L)", ")").parse().ok()?;
    let entries = header.as_dict()?;
    let entry = |name: &str| {
        let found = entries.iter().find(|(key, _)| key.as_string().is_some_and(|key| key == name));
        found.map(|(_, value)| value)
    };
    let extent = |value: &Value| u64::try_from(value.as_integer()?).ok();
    Some((
        entry("descr")?.as_string()?.clone(),
        entry("fortran_order")?.as_boolean()?,
        entry("shape")?.as_tuple()?.iter().map(extent).collect::<Option<_>>()?,
    ))
}

/// The element type that a string such as `<f8` names, and whether its bytes are swapped.
fn parse_descr(descr: &str) -> Option<(ElementType, bool)> {
    let foreign_order = if cfg!(target_endian = "little") { '>' } else { '<' };
    let code = descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr);
    let (kind, digit) = match *code.as_bytes() {
        [b'i', digit @ (b'1' | b'2' | b'4' | b'8')] => (ElementKind::Signed, digit),
        [b'u', digit @ (b'1' | b'2' | b'4' | b'8')] => (ElementKind::Unsigned, digit),
        [b'f', digit @ (b'4' | b'8')] => (ElementKind::Float, digit),
        _ => return None,
    };
    Some((ElementType { kind, bytes: usize::from(digit - b'0') }, descr.starts_with(foreign_order)))
}

/// Saturates, at more than any file or memory holds.
pub(super) fn element_count(shape: &[u64]) -> u64 {
    shape.iter().copied().fold(1, u64::saturating_mul)
}

/// A shape as NumPy prints it.
pub(super) fn as_tuple(shape: &[u64]) -> String {
    let extents: Vec<_> = shape.iter().map(u64::to_string).collect();
    format!("({}{})", extents.join(", "), if shape.len() == 1 { "," } else { "" })
}
