//! Reads a Matrix Market file on rank 0, and deals its rows to the ranks.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use isofold::World;
use nalgebra_sparse::CsrMatrix;
use nalgebra_sparse::io::load_coo_from_matrix_market_str;

use crate::common::share;
use crate::rows::{MOST_INDICES, Rows};
use crate::tidy::tidy;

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

    let (rows, entries) = (matrix.nrows(), matrix.nnz());
    ensure!(entries <= MOST_INDICES, "it has {entries} entries, and the limit is {MOST_INDICES}");
    ensure!(
        rows <= entries + MOST_EMPTY_ROWS,
        "the matrix is singular: it has {rows} rows and only {entries} entries"
    );
    Ok(CsrMatrix::from(&matrix))
}
