//! Cuts positions in one run for each group, for the algorithms that keep their order.

use isofold_core::Result;

use super::Parameters;
use crate::RunQueue;
use crate::backend::Geometry;
use crate::tuning::{
    CPU_GROUPS_PER_UNIT, CPU_POSITIONS_PER_GROUP, GPU_GROUPS_PER_UNIT, GPU_TERMS_PER_THREAD,
    MOST_TERMS_PER_GROUP,
};

#[derive(Clone, Copy)]
pub(crate) struct GroupRuns {
    pub(crate) count: usize,
    /// At least one.
    pub(crate) groups: usize,
    length: usize,
    group_size: usize,
}

impl GroupRuns {
    /// It needs `iso_State` before it.
    pub(crate) const CODE: &str = include_str!("runs.h");

    pub(crate) fn of(queue: &RunQueue, count: usize) -> Result<Self> {
        let target = queue.device().target()?;
        let (per_unit, shortest) = match target.cpu_shaped {
            true => (CPU_GROUPS_PER_UNIT, CPU_POSITIONS_PER_GROUP),
            false => (GPU_GROUPS_PER_UNIT, target.group_size * GPU_TERMS_PER_THREAD),
        };
        let filling = queue.device().compute_units() * per_unit;
        let length =
            count.div_ceil(filling).clamp(1, MOST_TERMS_PER_GROUP).next_multiple_of(shortest);
        Ok(Self {
            count,
            groups: count.div_ceil(length).max(1),
            length,
            group_size: target.group_size,
        })
    }

    /// `CODE`, where the state is an integer of this type and is added.
    pub(crate) fn counting_code(c_type: &str) -> String {
        format!(
            "typedef {c_type} iso_State;\n#define iso_combine(a, b) ((a) + (b))\n#define READ_STATE WARP_READ\n{}",
            Self::CODE
        )
    }

    pub(crate) fn geometry(self) -> Geometry {
        Geometry::linear(self.groups, self.group_size)
    }

    pub(crate) fn parameters(self, list: &mut dyn Parameters) {
        list.size("count", self.count);
        list.size("run", self.length);
    }
}
