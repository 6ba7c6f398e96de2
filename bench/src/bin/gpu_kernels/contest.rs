//! Checks a kernel against its peer, and times the two.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use isofold::RunQueue;
use isofold_bench::time_together;

use crate::cases::{Arrays, Case, Shape};
use crate::contenders::{ByHand, ByIsofold};

/// Launches follow each other for about this long, which hides the first one's latency and the
/// barrier's.
const BATCH: Duration = Duration::from_millis(5);

/// Median seconds for one launch.
pub(crate) struct Times {
    pub(crate) by_isofold: f64,
    pub(crate) by_hand: f64,
    pub(crate) best_shape: Shape,
    pub(crate) ratio: f64,
}

pub(crate) struct Contest<'a, A> {
    queue: &'a RunQueue,
    case: &'a Case<A, ByIsofold>,
    by_isofold: ByIsofold,
    by_hand: ByHand<'a, A>,
}

impl<'a, A: Arrays> Contest<'a, A> {
    pub(crate) fn new(queue: &'a RunQueue, case: &'a Case<A, ByIsofold>) -> Result<Self> {
        let (by_isofold, by_hand) = (ByIsofold::new(queue)?, ByHand::new(queue, &case.peer)?);
        Ok(Self { queue, case, by_isofold, by_hand })
    }

    /// The largest relative difference between isofold's outputs and the peer's, in any of its
    /// shapes. One over the tolerance is an error.
    pub(crate) fn check(&mut self, arrays: &mut A, twins: &mut A) -> Result<f64> {
        let Case { call, peer, .. } = self.case;
        arrays.randomize()?;
        let ours = self.by_isofold.results_of(|sink| call(arrays, sink))?;
        let mut largest = 0.0;
        for shape in 0..peer.shapes.len() {
            twins.randomize()?;
            let theirs = self.by_hand.results_of(twins, shape)?;
            ensure!(ours.len() == theirs.len(), "isofold gives {ours:?}, and the peer {theirs:?}");
            let of_results = ours.iter().zip(&theirs).map(|(a, b)| ((a - b) / a).abs());
            for difference in of_results.chain(arrays.differences(twins)?) {
                ensure!(difference <= peer.tolerance, "the peer differs by {difference:e}");
                largest = difference.max(largest);
            }
        }
        Ok(largest)
    }

    /// All contenders work on the same arrays, so none has the better addresses.
    pub(crate) fn time(self, arrays: &mut A) -> Result<Times> {
        let Self { queue, case, mut by_isofold, mut by_hand } = self;
        let shapes = &case.peer.shapes;
        // Contender 0 is isofold, and the others are the peer in each shape.
        let mut batch = |contender: usize, launches: u32| {
            let start = Instant::now();
            (0..launches).try_for_each(|_| match contender.checked_sub(1) {
                None => (case.call)(arrays, &mut by_isofold),
                Some(shape) => by_hand.launch(arrays, shape),
            })?;
            queue.barrier()?;
            anyhow::Ok(start.elapsed())
        };
        let one = batch(1, 1)?.min(batch(1, 1)?);
        let launches = BATCH.div_duration_f64(one).ceil() as u32;

        let batch = &RefCell::new(batch);
        let mut runs = Vec::from_iter((0..=shapes.len()).map(|contender| {
            move || _ = batch.borrow_mut()(contender, launches).expect("it ran in the check")
        }));
        let timings = time_together(&mut Vec::from_iter(runs.iter_mut().map(|run| run as _)));

        let seconds = |contender| timings.seconds(contender) / f64::from(launches);
        let best = (1..=shapes.len()).min_by(|&a, &b| seconds(a).total_cmp(&seconds(b)));
        let best = best.expect("a peer has a shape");
        Ok(Times {
            by_isofold: seconds(0),
            by_hand: seconds(best),
            best_shape: shapes[best - 1],
            ratio: timings.ratio(0, best),
        })
    }
}
