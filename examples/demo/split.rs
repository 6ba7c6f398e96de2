//! The ways in which the demo divides its work.

use std::fmt;

use anyhow::{Context, Result};
use isofold::prelude::*;
use isofold::{DeviceId, devices};

pub(crate) struct Split {
    device: DeviceId,
    ranks: usize,
    /// For each rank, on the host.
    threads: Option<usize>,
}

impl Split {
    pub(crate) const HEADING: &str = "device    ranks  threads";

    /// Several on the host, and two on each other device that opens.
    pub(crate) fn all() -> Vec<Self> {
        let on_host =
            |(ranks, threads)| Self { device: DeviceId::HOST, ranks, threads: Some(threads) };
        let mut splits = Vec::from([(1, 1), (1, 2), (1, 4), (2, 1), (3, 1), (4, 1)].map(on_host));
        for device in devices().iter().map(|device| device.id()).filter(|&id| id != DeviceId::HOST)
        {
            match Runner::new(device) {
                Ok(_) => splits.extend([1, 3].map(|ranks| Self { device, ranks, threads: None })),
                Err(error) => eprintln!("Leaving out {device}: {error}"),
            }
        }
        splits
    }

    /// Runs `work` on thread ranks, and gives rank 0's result.
    pub(crate) fn launch<R>(
        &self,
        work: impl Fn(&World, &RunQueue) -> Result<R> + Sync,
    ) -> Result<R> {
        let runner = Runner::builder().device(self.device).threads(self.threads);
        Launcher::threads(self.ranks)
            .launch(|world| {
                work(world, &runner.clone().placement(world.placement()).open()?.queue()?)
            })
            .with_context(|| format!("on {}", self.device))
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let threads = self.threads.map_or(String::new(), |threads| threads.to_string());
        write!(f, "{:<10}{:>5}{threads:>9}", self.device.to_string(), self.ranks)
    }
}
