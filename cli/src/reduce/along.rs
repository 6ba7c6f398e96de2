//! `--axis`: teams of ranks each take some blocks of results, and rank 0 saves them all.

use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use isofold::{ExactSumArray, World};

use super::agree;
use super::block_reducer::BlockReducer;
use super::blocks::{Blocks, MarkedAxis};
use super::element::FieldElement;
use super::npy::{FieldFile, as_tuple, element_count};
use super::progress::DelayedProgress;
use super::tiling::share_of;
use super::transpose::reverse_axes;
use super::work::RankWork;
use crate::replace::{save_npy, writable};

/// Gives `None` after a failure that has been printed.
pub(super) fn sum<T: FieldElement>(
    world: &World,
    work: &RankWork,
    axes: &[i64],
    out: &Path,
    capacity: usize,
) -> Result<Option<()>> {
    let field = &work.fields[0];
    let prepare = || -> Result<_> {
        let axes = marked_axes(field, axes)?;
        let shape: Vec<_> =
            axes.iter().filter(|axis| !axis.is_summed).map(|axis| axis.extent).collect();
        let sums = if world.rank() == 0 { room_for::<T>(&shape, field, out)? } else { Vec::new() };
        Ok((axes, shape, sums))
    };
    let Some((mut axes, shape, mut sums)) = agree(world, prepare())? else { return Ok(None) };
    if field.count > 0 {
        if field.fortran_order {
            axes.reverse();
        }
        let share = field.count.div_ceil(world.size() as u64) as usize;
        let blocks = Blocks::new(&axes, capacity.min(share));
        let Some(own) = sum_share(world, work, &blocks)? else { return Ok(None) };
        match world.gather_variable(0, own)?.wait()? {
            Some(stored) if field.fortran_order => {
                let extents = Vec::from_iter(shape.iter().map(|&extent| extent as usize));
                reverse_axes(stored.values(), &extents, &mut sums);
            }
            Some(stored) => sums.copy_from_slice(stored.values()),
            None => {}
        }
    }
    agree(world, if world.rank() == 0 { save_npy(out, &shape, &sums) } else { Ok(()) })
}

/// The field's axes, of which the `chosen` are summed.
fn marked_axes(field: &FieldFile, chosen: &[i64]) -> Result<Vec<MarkedAxis>> {
    let mut axes =
        Vec::from_iter(field.shape.iter().map(|&extent| MarkedAxis { extent, is_summed: false }));
    for &axis in chosen {
        let place = usize::try_from(if axis < 0 { axis + axes.len() as i64 } else { axis }).ok();
        let Some(marked) = place.and_then(|place| axes.get_mut(place)) else {
            let (path, shape) = (field.path.display(), as_tuple(&field.shape));
            bail!("{path} has the shape {shape}, and so no axis {axis}");
        };
        ensure!(!marked.is_summed, "axis {axis} is given twice");
        marked.is_summed = true;
    }
    Ok(axes)
}

/// Zeros for the sums, if they can be held and saved.
fn room_for<T: FieldElement>(shape: &[u64], field: &FieldFile, out: &Path) -> Result<Vec<T>> {
    ensure!(writable(out)? != fs::canonicalize(&field.path)?, "--out names the field itself");
    bytemuck::try_zeroed_vec(element_count(shape) as usize)
        .map_err(|()| anyhow!("there is no room for sums of shape {}", as_tuple(shape)))
}

/// The results of this rank's team, if it is the first of that team, in the file's order.
fn sum_share<T: FieldElement>(
    world: &World,
    work: &RankWork,
    blocks: &Blocks,
) -> Result<Option<Vec<T>>> {
    let teams = blocks.len().min(world.size() as u64) as usize;
    let own_team = world.rank() * teams / world.size();
    let team = world.split(own_team, world.rank())?;
    let own = share_of(blocks.len(), own_team, teams);
    let tiles = share_of(blocks.tiles_per_block(), team.rank(), team.size());
    let progress = DelayedProgress::new((own.end - own.start) * (tiles.end - tiles.start), world);
    let mut results = Vec::new();
    let mut keep = |sums: ExactSumArray<T>| -> Result<()> {
        results.extend(sums.values()?.to_vec()?);
        Ok(())
    };
    let sum_all = || -> Result<_> {
        let mut reducer = BlockReducer::<T>::new(work, blocks, progress)?;
        for block in own.start..own.end - 1 {
            keep(reducer.sum(block, tiles.clone())?)?;
        }
        reducer.sum(own.end - 1, tiles.clone())
    };
    // A team of several ranks has one block, so only the last needs merging.
    let Some(last) = agree(world, sum_all())? else { return Ok(None) };
    let last = team.all_reduce_sums(last)?.wait()?;
    let kept = if team.rank() == 0 { keep(last) } else { Ok(()) };
    Ok(agree(world, kept)?.map(|()| results))
}
