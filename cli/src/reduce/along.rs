//! `--axis`: teams of ranks each take some blocks of results, and rank 0 saves them all.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use isofold::{ExactSumArray, MemoryKind, NumArray, Reducer, World};

use super::agree;
use super::blocks::Blocks;
use super::npy::{Field, as_tuple};
use super::number::Number;
use super::progress::Progress;
use super::reader::{TileReader, reverse_axes};
use super::tiling::{Tile, share_of};
use super::work::Work;
use crate::replace::{save_npy, writable};

/// Gives `None` after a failure that has been printed.
pub(super) fn sum<T: Number>(
    world: &World,
    work: &Work,
    axes: &[i64],
    out: &Path,
    capacity: usize,
) -> Result<Option<()>> {
    let field = &work.fields[0];
    let prepare = || -> Result<_> {
        let axes = marked_axes(field, axes)?;
        let shape: Vec<_> = axes.iter().filter(|axis| !axis.1).map(|axis| axis.0).collect();
        let sums = if world.rank() == 0 { room_for::<T>(&shape, field, out)? } else { Vec::new() };
        Ok((axes, shape, sums))
    };
    let Some((mut axes, shape, mut sums)) = agree(world, prepare())? else { return Ok(None) };
    if field.count > 0 {
        if field.fortran_order {
            axes.reverse();
        }
        let blocks =
            Blocks::new(&axes, capacity.min(field.count.div_ceil(world.size() as u64) as usize));
        let Some(own) = sum_share(world, work, &blocks)? else { return Ok(None) };
        match world.gather_variable(0, own)?.wait()? {
            Some(stored) if field.fortran_order => {
                reverse_axes(
                    stored.values(),
                    &Vec::from_iter(shape.iter().map(|&extent| extent as usize)),
                    &mut sums,
                );
            }
            Some(stored) => sums.copy_from_slice(stored.values()),
            None => {}
        }
    }
    agree(world, if world.rank() == 0 { save_npy(out, &shape, &sums) } else { Ok(()) })
}

/// The extent of each of the field's axes, and whether it is among `chosen`.
fn marked_axes(field: &Field, chosen: &[i64]) -> Result<Vec<(u64, bool)>> {
    let mut axes: Vec<_> = field.shape.iter().map(|&extent| (extent, false)).collect();
    for &axis in chosen {
        let place = usize::try_from(if axis < 0 { axis + axes.len() as i64 } else { axis }).ok();
        let Some((_, is_summed)) = place.and_then(|place| axes.get_mut(place)) else {
            return Err(anyhow!(
                "{} has the shape {}, and so no axis {axis}",
                field.path.display(),
                as_tuple(&field.shape)
            ));
        };
        ensure!(!std::mem::replace(is_summed, true), "axis {axis} is given twice");
    }
    Ok(axes)
}

/// Zeros for the sums, if they can be held and saved.
fn room_for<T: Number>(shape: &[u64], field: &Field, out: &Path) -> Result<Vec<T>> {
    ensure!(writable(out)? != fs::canonicalize(&field.path)?, "--out names the field itself");
    let count = shape.iter().fold(1, |count: u64, &extent| count.saturating_mul(extent));
    bytemuck::try_zeroed_vec(count as usize)
        .map_err(|()| anyhow!("there is no room for sums of shape {}", as_tuple(shape)))
}

/// The results of this rank's team, if it is the first of that team, in the file's order.
fn sum_share<T: Number>(world: &World, work: &Work, blocks: &Blocks) -> Result<Option<Vec<T>>> {
    let teams = blocks.len().min(world.size() as u64) as usize;
    let own_team = world.rank() * teams / world.size();
    let team = world.split(own_team, world.rank())?;
    let (own, tiles) = (
        share_of(blocks.len(), own_team, teams),
        share_of(blocks.tiles_of_each(), team.rank(), team.size()),
    );
    let progress = Progress::new(
        (own.end - own.start) * (tiles.end - tiles.start),
        world.rank(),
        world.size(),
    );
    let mut results = Vec::new();
    let mut keep = |sums: ExactSumArray<T>| -> Result<()> {
        let mut rounded = NumArray::zeros(sums.queue(), sums.len())?;
        sums.round_into(&mut rounded)?;
        results.extend(rounded.to_vec()?);
        Ok(())
    };
    let sum_all = || -> Result<_> {
        let mut summer = Summer::<T>::new(work, blocks, progress)?;
        for block in own.start..own.end - 1 {
            keep(summer.sum(block, tiles.clone())?)?;
        }
        summer.sum(own.end - 1, tiles.clone())
    };
    // A team of several ranks has one block, so only the last needs merging.
    let Some(last) = agree(world, sum_all())? else { return Ok(None) };
    let last = team.all_reduce_sums(last)?.wait()?;
    let kept = if team.rank() == 0 { keep(last) } else { Ok(()) };
    Ok(agree(world, kept)?.map(|()| results))
}

/// Streams tiles from the file through the device.
struct Summer<'a, T> {
    blocks: &'a Blocks,
    count: u64,
    reader: TileReader<'a, T>,
    reducer: Reducer,
    /// Where tiles are read.
    staging: NumArray<T>,
    /// Where a device sums them.
    resident: Option<NumArray<T>>,
    progress: Progress,
    tiles_done: u64,
}

impl<'a, T: Number> Summer<'a, T> {
    fn new(work: &'a Work, blocks: &'a Blocks, progress: Progress) -> Result<Self> {
        let (queue, field) = (work.runner.queue()?, &work.fields[0]);
        let buffer = |kind| NumArray::zeros_in(&queue, blocks.shape, kind);
        Ok(Self {
            blocks,
            count: field.count,
            reader: TileReader::open(field, false)?,
            reducer: Reducer::new(&queue)?,
            staging: buffer(if work.is_on_host() { MemoryKind::Host } else { MemoryKind::Pinned })?,
            resident: (!work.is_on_host()).then(|| buffer(MemoryKind::Device)).transpose()?,
            progress,
            tiles_done: 0,
        })
    }

    fn sum(&mut self, block: u64, tiles: Range<u64>) -> Result<ExactSumArray<T>> {
        let Blocks { shape: [_, second, third], ref summed, ref order, .. } = *self.blocks;
        let mut sums = ExactSumArray::new(self.reducer.queue(), self.blocks.results(block))?;
        for tile in tiles {
            let (start, first) = self.blocks.tile(block, tile);
            let (tile, mut staging) =
                (Tile::run(self.count, start, first * second * third), self.staging.write()?);
            self.reader.read(&tile, &mut staging[..tile.len()])?;
            order.iter().for_each(|order| permute(&mut staging[..tile.len()], order));
            drop(staging);
            if let Some(resident) = &mut self.resident {
                resident.slice_mut(..first).copy_from(self.staging.slice(..first))?;
            }
            let terms = self.resident.as_ref().unwrap_or(&self.staging);
            self.reducer.add_along(&mut sums, summed, [0..first, 0..second, 0..third], terms)?;
            self.tiles_done += 1;
            self.progress.show(self.tiles_done);
        }
        Ok(sums)
    }
}

/// Puts each run of as many values as `order` has in that order.
fn permute<T: Copy>(values: &mut [T], order: &[usize]) {
    let mut stored = Vec::new();
    for run in values.chunks_exact_mut(order.len()) {
        run.clone_into(&mut stored);
        run.iter_mut().zip(order).for_each(|(value, &place)| *value = stored[place]);
    }
}
