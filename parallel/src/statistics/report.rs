//! The statistics of all the ranks together.

use std::fmt;

use isofold_core::{Max, Min, Result, Sum};

use crate::call::RankCall;
use crate::{OperationKind, World};

/// One figure over the ranks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spread {
    /// The least on any rank.
    pub least: f64,
    /// The mean over the ranks.
    pub mean: f64,
    /// The most on any rank.
    pub most: f64,
}

/// Each figure of [`Statistics`](crate::Statistics) over the ranks. Displays as a table.
#[derive(Clone, Debug, PartialEq)]
pub struct StatisticsReport(Vec<Spread>);

/// Calls, bytes, seconds to start and seconds waiting.
const FIGURES: usize = 4;

impl StatisticsReport {
    /// The operations started.
    pub fn calls(&self, kind: OperationKind) -> Spread {
        self.0[kind as usize * FIGURES]
    }

    /// The bytes handed in.
    pub fn bytes(&self, kind: OperationKind) -> Spread {
        self.0[kind as usize * FIGURES + 1]
    }

    /// The seconds in the calls that start the operations.
    pub fn start_seconds(&self, kind: OperationKind) -> Spread {
        self.0[kind as usize * FIGURES + 2]
    }

    /// The seconds blocked in waiting for them.
    pub fn wait_seconds(&self, kind: OperationKind) -> Spread {
        self.0[kind as usize * FIGURES + 3]
    }
}

impl fmt::Display for StatisticsReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<21}{:<10}{:>16}{:>16}{:>16}", "operation", "", "least", "mean", "most")?;
        for &kind in OperationKind::ALL.iter().filter(|&&kind| self.calls(kind).most > 0.0) {
            for (name, figure, Spread { least, mean, most }, digits) in [
                (kind.name(), "calls", self.calls(kind), 0),
                ("", "bytes", self.bytes(kind), 0),
                ("", "start, s", self.start_seconds(kind), 6),
                ("", "wait, s", self.wait_seconds(kind), 6),
            ] {
                let mean_digits = digits.max(1);
                write!(f, "\n{name:<21}{figure:<10}")?;
                write!(f, "{least:>16.digits$}{mean:>16.mean_digits$}{most:>16.digits$}")?;
            }
        }
        Ok(())
    }
}

impl World {
    /// Gives every rank the least, mean and most of the ranks' statistics. It is collective and
    /// blocks, and is not counted itself.
    #[track_caller]
    pub fn statistics_report(&self) -> Result<StatisticsReport> {
        let figures = self.statistics().0.into_iter().flat_map(|figures| {
            [
                figures.calls as f64,
                figures.bytes as f64,
                figures.start_time.as_secs_f64(),
                figures.wait_time.as_secs_f64(),
            ]
        });
        let terms = figures.map(|figure| (figure, figure, figure)).collect();
        let reduced: Vec<(f64, f64, f64)> = self
            .all_reduce_as(RankCall::internal("statistics_report"), (Min, Sum, Max), terms)?
            .wait()?;
        let spread = |(least, total, most): (f64, f64, f64)| Spread {
            least,
            mean: total / self.size() as f64,
            most,
        };
        Ok(StatisticsReport(reduced.into_iter().map(spread).collect()))
    }
}
