//! Reads a Matrix Market file on rank 0, and deals its rows to the ranks.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use isofold::World;
use nalgebra_sparse::CsrMatrix;
use nalgebra_sparse::io::load_coo_from_matrix_market_str;

use crate::common::share;
use crate::rows::{MOST_INDICES, Rows};

/// Keeps a damaged size line from taking all the memory. A sound matrix has no empty row at all.
const MOST_EMPTY_ROWS: usize = 1 << 20;

pub(crate) fn scatter(world: &World, path: &Path) -> Result<Rows> {
    let whole = match world.rank() {
        0 => read(path).with_context(|| path.display().to_string())?,
        _ => CsrMatrix::zeros(0, 0),
    };
    let order = world.broadcast(0, vec![whole.nrows()])?.wait()?[0];
    let (starts, columns, values) = whole.disassemble();

    // Only the root's counts are read.
    let shares = (0..world.size()).map(|rank| share(starts.len() - 1, rank, world.size()));
    let counts = |rows: Range<usize>| (rows.len(), starts[rows.end] - starts[rows.start]);
    let (row_counts, entry_counts): (Vec<_>, Vec<_>) = shares.map(counts).unzip();
    let lengths = starts.windows(2).map(|row| (row[1] - row[0]) as u32).collect();
    let columns = columns.into_iter().map(|column| column as u32).collect();

    let lengths = world.scatter_variable(0, lengths, &row_counts)?;
    let columns = world.scatter_variable(0, columns, &entry_counts)?;
    let values = world.scatter_variable(0, values, &entry_counts)?;
    let mut starts = vec![0];
    for length in lengths.wait()? {
        starts.push(starts[starts.len() - 1] + length);
    }
    let owned = share(order, world.rank(), world.size());
    Ok(Rows { order, owned, starts, columns: columns.wait()?, values: values.wait()? })
}

fn read(path: &Path) -> Result<CsrMatrix<f64>> {
    let text = tidy(&String::from_utf8_lossy(&fs::read(path)?))?;
    let matrix = load_coo_from_matrix_market_str::<f64>(&text)
        .map_err(|error| anyhow!("{}", error.message().trim()))?;

    let (rows, columns, entries) = (matrix.nrows(), matrix.ncols(), matrix.nnz());
    ensure!(rows == columns, "the matrix is not square: it has {rows} rows and {columns} columns");
    ensure!(entries <= MOST_INDICES, "it has {entries} entries, and the limit is {MOST_INDICES}");
    ensure!(
        rows <= entries + MOST_EMPTY_ROWS,
        "the matrix is singular: it has {rows} rows and only {entries} entries"
    );
    Ok(CsrMatrix::from(&matrix))
}

/// The same lines in the form that the parser takes, which has no blank line before the sizes, no
/// comment after them, and no integer matrix of `f64`.
fn tidy(text: &str) -> Result<String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut lines = (1..).zip(text.split(['\n', '\r']).map(str::trim));
    let (first, banner) = lines.find(|(_, line)| !line.is_empty()).context("the file is empty")?;
    let mut tidy = "\n".repeat(first - 1) + &tidy_banner(&banner.to_lowercase())?;

    let indices = if tidy.contains("coordinate") { 2 } else { 0 };
    let mut sizes: Option<Vec<u32>> = None;
    for (number, line) in lines {
        tidy.push('\n');
        if line.is_empty() || line.starts_with('%') {
            tidy += if sizes.is_none() { "%" } else { "" };
            continue;
        }
        let place = || format!("line {number}");
        match &sizes {
            None => sizes = Some(parse_sizes(line).with_context(place)?),
            Some(sizes) => check_entry(line, &sizes[..indices]).with_context(place)?,
        }
        tidy += line;
    }
    ensure!(sizes.is_some(), "the file ends before the line that gives the matrix's size");
    Ok(tidy)
}

fn tidy_banner(banner: &str) -> Result<String> {
    let ["%%matrixmarket", "matrix", format, field, symmetry] =
        banner.split_whitespace().collect::<Vec<_>>()[..]
    else {
        bail!(
            "not a Matrix Market file: its first line must be like \
             `%%MatrixMarket matrix coordinate real symmetric`"
        );
    };
    ensure!(
        matches!(field, "real" | "integer"),
        "it holds a `{field}` matrix, and only `real` and `integer` ones can be solved"
    );
    Ok(format!("%%MatrixMarket matrix {format} real {symmetry}"))
}

/// The parser would panic on a size past 64 bits.
fn parse_sizes(line: &str) -> Result<Vec<u32>> {
    let sizes = line.split_whitespace().map(str::parse).collect::<Result<Vec<_>, _>>().ok();
    sizes.filter(|sizes| matches!(sizes.len(), 2 | 3)).with_context(|| {
        format!("`{line}` is not the numbers of rows, columns and entries, up to {MOST_INDICES}")
    })
}

/// The parser would name no line, and would read a cut `1 23.5` as `1 23 .5`.
fn check_entry(line: &str, sizes: &[u32]) -> Result<()> {
    let mut words = line.split_whitespace();
    for (&size, word) in sizes.iter().zip(&mut words) {
        let is_index = word.parse().is_ok_and(|index| (1..=size).contains(&index));
        ensure!(is_index, "`{word}` is not an index from 1 to {size}");
    }
    let (Some(value), None) = (words.next(), words.next()) else {
        bail!("`{line}` must have {} indices and one value", sizes.len());
    };
    let is_number = value.parse().is_ok_and(f64::is_finite);
    ensure!(is_number, "`{value}` is not a finite number, such as -1.5e-3");
    Ok(())
}
