//! What one rank works with, and how large its buffers may be.

use std::num::NonZero;

use anyhow::Result;
use isofold::{DeviceId, MemoryKind, Placement, Runner};

use super::Options;
use super::npy::FieldFile;
use super::tuning::{
    DEVICE_MEMORY_DIVISOR, HOST_TILE_BYTES, LARGE_TILE_BYTES, MAX_DEVICE_STREAMS, MAX_HOST_STREAMS,
};

pub(super) struct RankWork {
    /// The field, and the other one for a dot product.
    pub(super) fields: Vec<FieldFile>,
    pub(super) runner: Runner,
    /// The threads that each read and reduce their own tiles.
    pub(super) streams: usize,
    has_axes: bool,
    ranks_on_node: usize,
}

impl RankWork {
    pub(super) fn open(options: &Options, placement: Placement) -> Result<Self> {
        let paths = [&options.field].into_iter().chain(&options.other);
        let fields = paths.map(|path| FieldFile::open(path)).collect::<Result<Vec<_>>>()?;
        if let [field, other] = &fields[..] {
            field.check_pairs_with(other)?;
        }

        let device = options.device.as_deref().map(str::parse::<DeviceId>).transpose()?;
        let builder = Runner::builder().placement(placement);
        let host =
            builder.clone().device(DeviceId::HOST).threads(options.threads.map(NonZero::get));
        let threads = host.open()?.threads();
        // The streams are the threads, so each reduces its tile where it has just read it. Sums
        // along axes have one stream, whose tiles the threads share.
        let has_axes = !options.axis.is_empty();
        let runner = builder.device(device).threads(if has_axes { threads } else { 1 }).open()?;
        let most = if is_host(&runner) { MAX_HOST_STREAMS } else { MAX_DEVICE_STREAMS };
        Ok(Self {
            fields,
            runner,
            streams: if has_axes { 1 } else { threads.min(most) },
            has_axes,
            ranks_on_node: placement.local_size(),
        })
    }

    pub(super) fn is_on_host(&self) -> bool {
        is_host(&self.runner)
    }

    /// The memory that tiles are read into.
    pub(super) fn staging_memory(&self) -> MemoryKind {
        if self.is_on_host() { MemoryKind::Host } else { MemoryKind::Pinned }
    }

    /// Whether the other file stores its elements in a different order from the first.
    pub(super) fn is_transposed(&self) -> bool {
        let first = &self.fields[0];
        let has_two_axes = first.count > 0 && long_axes(first).len() > 1;
        has_two_axes && self.fields.iter().any(|field| field.fortran_order != first.fortran_order)
    }

    /// The axes to cut, as the first file stores them. Files in one order need only one.
    pub(super) fn axes(&self) -> Vec<u64> {
        let first = &self.fields[0];
        if self.is_transposed() { long_axes(first) } else { vec![first.count] }
    }

    /// The most elements that a tile may have.
    pub(super) fn tile_capacity(&self) -> usize {
        let bytes = if !self.is_on_host() {
            let device = self.runner.device();
            let tiles = (self.ranks_on_node * self.streams * self.fields.len()) as u64;
            let room = device.memory_size() / DEVICE_MEMORY_DIVISOR / tiles;
            room.min(device.max_allocation_size()).min(LARGE_TILE_BYTES as u64) as usize
        } else if self.is_transposed() || self.has_axes {
            LARGE_TILE_BYTES
        } else {
            HOST_TILE_BYTES
        };
        (bytes / self.fields[0].element.bytes).max(1)
    }
}

fn is_host(runner: &Runner) -> bool {
    runner.device().id() == DeviceId::HOST
}

/// The lengths above one, the contiguous axis last.
fn long_axes(field: &FieldFile) -> Vec<u64> {
    let mut axes: Vec<_> = field.shape.iter().copied().filter(|&length| length > 1).collect();
    if field.fortran_order {
        axes.reverse();
    }
    axes
}
