//! Streams the tiles of a block of sums from the file through the device.

use std::ops::Range;

use anyhow::Result;
use isofold::{ExactSumArray, MemoryKind, NumArray, Reducer};

use super::blocks::Blocks;
use super::element::FieldElement;
use super::progress::DelayedProgress;
use super::reader::TileReader;
use super::tiling::FieldTile;
use super::work::RankWork;

pub(super) struct BlockReducer<'a, T> {
    blocks: &'a Blocks,
    count: u64,
    reader: TileReader<'a, T>,
    reducer: Reducer,
    /// Where tiles are read.
    staging: NumArray<T>,
    /// Where a device sums them.
    resident: Option<NumArray<T>>,
    progress: DelayedProgress,
    tiles_done: u64,
}

impl<'a, T: FieldElement> BlockReducer<'a, T> {
    pub(super) fn new(
        work: &'a RankWork,
        blocks: &'a Blocks,
        progress: DelayedProgress,
    ) -> Result<Self> {
        let queue = work.runner.queue()?;
        let field = &work.fields[0];
        let buffer = |kind| NumArray::zeros_in(&queue, blocks.shape, kind);
        Ok(Self {
            blocks,
            count: field.count,
            reader: TileReader::open(field, false)?,
            reducer: Reducer::new(&queue)?,
            staging: buffer(work.staging_memory())?,
            resident: (!work.is_on_host()).then(|| buffer(MemoryKind::Device)).transpose()?,
            progress,
            tiles_done: 0,
        })
    }

    pub(super) fn sum(&mut self, block: u64, tiles: Range<u64>) -> Result<ExactSumArray<T>> {
        let Blocks { shape: [_, second, third], ref summed, .. } = *self.blocks;
        let mut sums = ExactSumArray::new(self.reducer.queue(), self.blocks.results(block))?;
        for tile in tiles {
            let (start, first) = self.blocks.tile(block, tile);
            self.read(&FieldTile::run(self.count, start, first * second * third))?;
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

    fn read(&mut self, tile: &FieldTile) -> Result<()> {
        let values = &mut self.staging.write()?[..tile.len()];
        self.reader.read(tile, values)?;
        if let Some(order) = &self.blocks.order {
            permute(values, order);
        }
        Ok(())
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
