//! `isofold reduce`: each rank streams its share of the files, and the ranks merge partials.

mod along;
mod block_reducer;
mod blocks;
mod element;
mod npy;
mod progress;
mod reader;
mod report;
mod stream;
mod tile_queue;
mod tiling;
mod transpose;
mod tuning;
mod work;

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use isofold::{Launcher, Max, Min, Reduction, Sum, World};

use self::element::FieldElement;
use self::npy::ElementKind::{Float, Signed, Unsigned};
use self::report::ReduceReport;
use self::stream::{Operators, Totals};
use self::tile_queue::TileQueue;
use self::tiling::Tiling;
use self::work::RankWork;
use crate::output;

#[derive(Args)]
pub(crate) struct Options {
    /// A .npy file of integers, float32 or float64
    #[arg(value_name = "FIELD.npy")]
    field: PathBuf,
    /// A file of the same shape and type, for a dot product
    #[arg(value_name = "OTHER.npy")]
    other: Option<PathBuf>,
    /// Sum along these axes only, such as 0,2. The last is also -1.
    #[arg(long, value_name = "AXES", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(requires = "out", conflicts_with = "other")]
    axis: Vec<i64>,
    /// Where to write the sums along the axes, in the file's type
    #[arg(long, value_name = "SUMS.npy", requires = "axis")]
    out: Option<PathBuf>,
    /// host, opencl[:N] or cuda[:N] [default: ISOFOLD_DEVICE, or host]
    #[arg(long, value_name = "ID")]
    device: Option<String>,
    /// Host threads for each rank [default: ISOFOLD_THREADS, or the rank's share of the cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Ranks, which are threads unless mpiexec starts them [default: ISOFOLD_RANKS, or 1]
    #[arg(long, value_name = "N")]
    ranks: Option<NonZero<usize>>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(options: &Options) -> Result<ExitCode> {
    Launcher::new().ranks(options.ranks.map(NonZero::get)).launch(|world| {
        let Some(report) = reduce(world, options)? else { return Ok(ExitCode::FAILURE) };
        let text = if options.json { report.json() } else { report.table() };
        let printed = if world.rank() == 0 { output::print(&text) } else { Ok(()) };
        Ok(agree(world, printed)?.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
    })
}

/// The report, or `None` after a failure that has been printed.
fn reduce(world: &World, options: &Options) -> Result<Option<ReduceReport>> {
    let Some(work) = agree(world, RankWork::open(options, world.placement()))? else {
        return Ok(None);
    };
    let element = work.fields[0].element;
    let typed = match (element.kind, element.bytes) {
        (Signed, 1) => reduce_as::<i8>,
        (Signed, 2) => reduce_as::<i16>,
        (Signed, 4) => reduce_as::<i32>,
        (Signed, _) => reduce_as::<i64>,
        (Unsigned, 1) => reduce_as::<u8>,
        (Unsigned, 2) => reduce_as::<u16>,
        (Unsigned, 4) => reduce_as::<u32>,
        (Unsigned, _) => reduce_as::<u64>,
        (Float, 4) => reduce_as::<f32>,
        (Float, _) => reduce_as::<f64>,
    };
    typed(world, &work, options)
}

fn reduce_as<T: FieldElement>(
    world: &World,
    work: &RankWork,
    options: &Options,
) -> Result<Option<ReduceReport>>
where
    Operators: Reduction<Totals<T>, Output = Totals<T>>,
{
    // Ranks may have different devices, and must still cut the field in the same way.
    let capacity = world.all_reduce_one(Min, work.tile_capacity())?.wait()?;
    let report = |results| ReduceReport {
        count: work.fields[0].count,
        device: work.runner.device().id(),
        ranks: world.size(),
        results,
    };
    if let Some(out) = &options.out {
        let saved = along::sum::<T>(world, work, &options.axis, out, capacity)?;
        return Ok(saved.map(|()| report(Vec::new())));
    }
    let tiling = Tiling::new(work.axes(), capacity, world.size());
    let tiles = TileQueue::new(&tiling, world);
    let Some(local) = agree(world, stream::reduce::<T>(work, tiles))? else { return Ok(None) };
    let totals = world.all_reduce_one((Sum, Min, Max, Sum), local)?.wait()?;
    let values = <[T; 4]>::from(<Operators as Reduction<T>>::finish(&totals));
    let results = ["sum", "min", "max", "dot"].into_iter().zip(values);
    let results = results.filter(|&(name, _)| name != "dot" || work.fields.len() == 2);
    Ok(Some(report(
        results.map(|(name, value)| [name.to_owned(), value.text(), value.bits()]).collect(),
    )))
}

/// Gives `outcome` if every rank succeeded. If not, the lowest rank that failed prints its error.
///
/// Returning the error from the launch would abort an MPI job, and the launcher would bury the
/// message under its own.
fn agree<T>(world: &World, outcome: Result<T>) -> Result<Option<T>> {
    let own = if outcome.is_ok() { world.size() } else { world.rank() };
    let first_failed = world.all_reduce_one(Min, own)?.wait()?;
    if first_failed == world.size() {
        return Ok(outcome.ok());
    }
    if let Err(error) = outcome
        && world.rank() == first_failed
    {
        output::print_error(&error);
    }
    // A launcher kills the job as soon as one process exits with a failure.
    world.barrier()?.wait()?;
    Ok(None)
}
