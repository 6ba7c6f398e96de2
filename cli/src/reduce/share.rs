//! A rank's tiles, handed in order to whichever of its threads is free.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::tiling::{Tile, Tiling};
use super::tuning::PROGRESS_DELAY;

pub(super) struct Share<'a> {
    tiling: &'a Tiling,
    tiles: Range<u64>,
    taken: AtomicU64,
    progress: ProgressBar,
    start: Instant,
}

impl<'a> Share<'a> {
    pub(super) fn new(tiling: &'a Tiling, rank: usize, ranks: usize) -> Self {
        let tiles = tiling.share(rank, ranks);
        // Shares are alike, so the last one, which is never empty, stands for them all.
        let progress =
            if rank + 1 == ranks { bar(tiles.end - tiles.start) } else { ProgressBar::hidden() };
        Self { tiling, tiles, taken: AtomicU64::new(0), progress, start: Instant::now() }
    }

    pub(super) fn len(&self) -> u64 {
        self.tiles.end - self.tiles.start
    }

    pub(super) fn tile_capacity(&self) -> usize {
        self.tiling.capacity()
    }

    pub(super) fn take(&self) -> Option<Tile> {
        let taken = self.taken.fetch_add(1, Relaxed);
        if self.start.elapsed() > PROGRESS_DELAY {
            self.progress.set_position(taken);
        }
        (taken < self.len()).then(|| self.tiling.tile(self.tiles.start + taken))
    }

    /// Leaves no tile to take.
    pub(super) fn abandon(&self) {
        self.taken.store(self.len(), Relaxed);
    }
}

/// Draws on standard error if that is a terminal, and is erased when dropped.
fn bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("reducing {wide_bar} {percent:>3}% {eta} left");
    ProgressBar::new(length)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}
