//! The progress bar of long work.

use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use isofold::World;

use super::tuning::PROGRESS_DELAY;

/// Draws on standard error if that is a terminal, and is erased when dropped.
pub(super) struct DelayedProgress {
    bar: ProgressBar,
    start: Instant,
}

impl DelayedProgress {
    /// Shares are alike, so the last rank's, which is never empty, stands for them all.
    pub(super) fn new(length: u64, world: &World) -> Self {
        let is_last = world.rank() + 1 == world.size();
        let bar = if is_last { ProgressBar::new(length) } else { ProgressBar::hidden() };
        let style = ProgressStyle::with_template("reducing {wide_bar} {percent:>3}% {eta} left");
        let bar = bar
            .with_style(style.expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        Self { bar, start: Instant::now() }
    }

    pub(super) fn show(&self, done: u64) {
        if self.start.elapsed() > PROGRESS_DELAY {
            self.bar.set_position(done);
        }
    }
}
