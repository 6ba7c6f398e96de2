//! A rank's tiles, handed in order to whichever of its threads is free.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use isofold::World;

use super::progress::DelayedProgress;
use super::tiling::{FieldTile, Tiling};

pub(super) struct TileQueue<'a> {
    tiling: &'a Tiling,
    tiles: Range<u64>,
    taken: AtomicU64,
    progress: DelayedProgress,
}

impl<'a> TileQueue<'a> {
    pub(super) fn new(tiling: &'a Tiling, world: &World) -> Self {
        let tiles = tiling.share(world.rank(), world.size());
        let progress = DelayedProgress::new(tiles.end - tiles.start, world);
        Self { tiling, tiles, taken: AtomicU64::new(0), progress }
    }

    pub(super) fn len(&self) -> u64 {
        self.tiles.end - self.tiles.start
    }

    pub(super) fn tile_capacity(&self) -> usize {
        self.tiling.capacity()
    }

    pub(super) fn take(&self) -> Option<FieldTile> {
        let taken = self.taken.fetch_add(1, Relaxed);
        self.progress.show(taken);
        (taken < self.len()).then(|| self.tiling.tile(self.tiles.start + taken))
    }

    /// Leaves no tile to take.
    pub(super) fn abandon(&self) {
        self.taken.store(self.len(), Relaxed);
    }
}
