//! Writing results and errors without `println!`, which panics on a closed pipe.

use std::array;
use std::io::{self, Write};

use anyhow::{Context, Error, Result};

pub(crate) fn print(text: &str) -> Result<()> {
    let written = io::stdout().write_all(format!("{text}\n").as_bytes());
    written.context("cannot write to standard output")
}

pub(crate) fn print_error(error: &Error) {
    // One write keeps the line whole under a launcher. If it fails, the exit status is all we have.
    let _ = io::stderr().write_all(format!("isofold: {error:#}\n").as_bytes());
}

/// Lines of left-aligned cells.
pub(crate) fn columns<const N: usize>(rows: &[[String; N]]) -> String {
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = array::from_fn(|column| widest(column).unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
