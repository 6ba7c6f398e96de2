//! The `sm_90` machine code of kernels, beside that of hand-written CUDA. It needs NVRTC and
//! `nvdisasm`, and no GPU.
//!
//! `machine_code [FOLDER [POWER]]` keeps each source and listing in `FOLDER`. The code is that for
//! arrays of about 2^POWER elements.

#[path = "../../cases/mod.rs"]
#[allow(dead_code, reason = "no kernel runs")]
mod cases;
mod hot_path;
mod listing;
mod source;
mod tools;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use isofold::prelude::*;
use isofold_bench::Table;

use crate::cases::{Arrays, Hydro, HydroMesh, Interior, Line, Power};
use crate::listing::Function;
use crate::source::Inspector;

const DEFAULT_POWER: u32 = 21;

const COLUMNS: [&str; 8] = [
    "kernel",
    "instructions",
    "for each index",
    "registers",
    "stack bytes",
    "`LDL` and `STL`",
    "division calls",
    "inline divisions",
];

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let scratch = tempfile::tempdir()?;
    let folder = &arguments.next().map_or_else(|| scratch.path().to_owned(), PathBuf::from);
    let power = Power::parse(arguments.next(), DEFAULT_POWER)?;
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;

    let compiler = tools::nvrtc_version()?;
    let title = format!("`sm_90` machine code from NVRTC {compiler}: isofold's / hand-written");
    let table = &Table::new(&title, &COLUMNS);
    let queue = &Runner::host()?.queue()?;
    report(table, folder, queue, Line::new(queue, power.len())?)?;
    report(table, folder, queue, Interior::new(queue, power.cube())?)?;
    Launcher::threads(1).launch(|world| {
        let mesh = HydroMesh::new(world, queue, power.hydro_side())?;
        report(table, folder, queue, Hydro::new(&mesh)?)
    })
}

fn report(table: &Table, folder: &Path, queue: &RunQueue, mut arrays: impl Arrays) -> Result<()> {
    for case in arrays.cases() {
        let mut inspector = Inspector { queue: queue.clone(), source: String::new() };
        (case.call)(&mut arrays, &mut inspector)?;
        let entry = case.peer.entry;
        let figures_of = |source, author, is_entry: &dyn Fn(&str) -> bool| {
            let listing = tools::listing(source, &folder.join(format!("{entry}-{author}")))?;
            anyhow::Ok(figures(
                &Function::find(&listing, is_entry)?,
                case.index_bytes,
                case.peer.results > 0,
            ))
        };
        let ours = figures_of(&inspector.source, "isofold", &|name| name.starts_with("kernel_"));
        let theirs = figures_of(case.peer.source, "by-hand", &|name| name == entry);
        let pairs = ours.context(case.name)?.into_iter().zip(theirs.context(case.name)?);
        let cells = pairs.map(|(ours, theirs)| format!("{ours} / {theirs}"));
        table.row(&Vec::from_iter([case.name.to_owned()].into_iter().chain(cells)));
    }
    Ok(())
}

fn figures(
    function: &Function<'_>,
    index_bytes: Option<usize>,
    reduces: bool,
) -> [String; COLUMNS.len() - 1] {
    let count = if reduces { hot_path::for_each_term } else { hot_path::for_each_launched };
    let for_each_index = index_bytes.and_then(|bytes| count(function, bytes));
    [
        function.entry().len().to_string(),
        for_each_index.map_or("–".into(), |count| format!("{count:.1}")),
        function.registers.to_string(),
        function.stack_bytes.to_string(),
        function.local_accesses().to_string(),
        function.division_calls().to_string(),
        function.inline_divisions().to_string(),
    ]
}
