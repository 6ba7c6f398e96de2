//! Streams tiles from the files through the device, reading one while the last is reduced.

use std::{mem, panic, thread};

use anyhow::Result;
use isofold::{Max, MemoryKind, Min, NumArray, Reducer, Reduction, Sum};

use super::element::FieldElement;
use super::reader::TileReader;
use super::tile_queue::TileQueue;
use super::work::RankWork;

/// The sum, the minimum, the maximum and the dot product.
pub(super) type Operators = (Sum, Min, Max, Sum);
pub(super) type Totals<T> = <Operators as Reduction<T>>::Partial;

/// The totals of a rank's share.
pub(super) fn reduce<T: FieldElement>(work: &RankWork, tiles: TileQueue<'_>) -> Result<Totals<T>> {
    let run = || stream::<T>(work, &tiles).inspect_err(|_| tiles.abandon());
    thread::scope(|scope| {
        let others = (1..tiles.len().min(work.streams as u64))
            .map(|_| thread::Builder::new().spawn_scoped(scope, run))
            .collect::<Result<Vec<_>, _>>()?;
        let mut totals = run()?;
        for other in others {
            let theirs = other.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
            <Operators as Reduction<T>>::merge(&mut totals, &theirs);
        }
        Ok(totals)
    })
}

fn stream<T: FieldElement>(work: &RankWork, tiles: &TileQueue<'_>) -> Result<Totals<T>> {
    let queue = work.runner.queue()?;
    let (mut reducer, mut dot_reducer) = (Reducer::new(&queue)?, Reducer::new(&queue)?);
    let mut readers = Vec::new();
    for (place, field) in work.fields.iter().enumerate() {
        readers.push(TileReader::open(field, place > 0 && work.is_transposed())?);
    }
    let buffers = |kind| -> isofold::Result<Vec<NumArray<T>>> {
        let buffer = |_| NumArray::zeros_in(&queue, tiles.tile_capacity(), kind);
        work.fields.iter().map(buffer).collect()
    };
    let staging = work.staging_memory();
    let (mut front, mut back) = (buffers(staging)?, buffers(staging)?);
    let mut resident = (!work.is_on_host()).then(|| buffers(MemoryKind::Device)).transpose()?;

    let mut read_next = |buffers: &mut [NumArray<T>]| -> Result<Option<usize>> {
        let Some(tile) = tiles.take() else { return Ok(None) };
        for (reader, buffer) in readers.iter_mut().zip(buffers) {
            reader.read(&tile, &mut buffer.write()?[..tile.len()])?;
        }
        Ok(Some(tile.len()))
    };

    let mut totals = <Operators as Reduction<T>>::identity();
    let mut next = read_next(&mut front)?;
    while let Some(len) = next {
        for (target, source) in resident.iter_mut().flatten().zip(&front) {
            queue.copy(target.slice_mut(..len), source.slice(..len))?;
        }
        let arrays = resident.as_ref().unwrap_or(&front);
        let field = arrays[0].slice(..len);
        let sum_min_max = reducer.partial((Sum, Min, Max), .., field)?;
        let dot = arrays.get(1).map(|other| dot_reducer.partial_dot(field, other.slice(..len)));

        next = read_next(&mut back)?;

        let (sum, min, max) = sum_min_max.wait()?;
        let dot = dot.map_or_else(|| Ok(<Sum as Reduction<T>>::identity()), |dot| dot?.wait())?;
        <Operators as Reduction<T>>::merge(&mut totals, &(sum, min, max, dot));
        mem::swap(&mut front, &mut back);
    }
    Ok(totals)
}
