//! A radix sort on an OpenCL or CUDA device, a byte at a time from the lowest.

use isofold_core::{Result, Sum};

use super::{Keys, SortScratch, Values};
use crate::RunQueue;
use crate::array::Direction;
use crate::backend::{Geometry, Module};
use crate::launch::store;
use crate::memory::{Access, Span};
use crate::program::{GroupRuns, Parameters, ProgramKey, Skeleton, SkeletonText};
use crate::queue::Label;
use crate::terms::{Indices, Positions, Region};

const DIGITS: usize = 256;

impl SortScratch {
    pub(super) fn on_device(
        &mut self,
        queue: &RunQueue,
        keys: Keys<'_>,
        values: Option<Values<'_>>,
        label: &Label,
    ) -> Result<()> {
        let (runs, positions) =
            (GroupRuns::of(queue, keys.len)?, Indices::of(Region::of_range(keys.len)));
        let [spare_keys, spare_payload, order, rows] = &mut self.spare;
        // A value of one word travels with its key. Any other is fetched at the end, by its position.
        let fetched = values
            .filter(|values| !matches!((values.element_bytes, values.row_bytes), (4, 4) | (8, 8)));
        let mut order = order.room::<usize>(fetched.map_or(0, |_| keys.len))?;
        let rows = rows.room::<u8>(fetched.map_or(0, |values| values.span.len()))?.span();
        let payload = match fetched {
            Some(values) => {
                store(queue, &mut order, &positions)?;
                // SAFETY: the storage is ours alone, and is as long as the values.
                unsafe { queue.copy_bytes(rows, values.span)? };
                order.span()
            }
            None => values.map_or(Span::EMPTY, |values| values.span),
        };
        let mut from = [keys.span, payload];
        let mut to = [
            spare_keys.room::<u8>(keys.span.len())?.span(),
            spare_payload.room::<u8>(payload.len())?.span(),
        ];
        let [counts, starts] = &mut self.tables;
        let (counts, mut starts) =
            (counts.room::<u64>(DIGITS * runs.groups)?, starts.room::<u64>(DIGITS * runs.groups)?);

        for byte in 0..keys.bytes {
            let mut pass =
                Pass { keys, runs, byte, from, to, table: counts.span(), is_counting: true };
            // SAFETY: every array is exclusive. The starts are the running sums of the counts of these
            // very keys, so each key has a place of its own.
            unsafe {
                queue.run_program(&Positions::row_major(&positions), &mut pass, label.clone())?;
                self.scanner.exclusive(&mut starts, Sum, .., counts.view())?;
                (pass.table, pass.is_counting) = (starts.span(), false);
                queue.run_program(&Positions::row_major(&positions), &mut pass, label.clone())?;
            }
            (from, to) = (to, from);
        }
        // SAFETY: every array is exclusive, and the order holds each position once.
        unsafe {
            if keys.bytes == 1 {
                queue.copy_bytes(to[0], from[0]).and_then(|()| queue.copy_bytes(to[1], from[1]))?;
            }
            fetched.map_or(Ok(()), |Values { span, element_bytes, row_bytes }| {
                queue.launch_move(Direction::Take, span, rows, payload, [element_bytes, row_bytes])
            })
        }
    }
}

struct Pass<'a> {
    keys: Keys<'a>,
    runs: GroupRuns,
    byte: usize,
    /// The keys, and the words that travel with them.
    from: [Span<'a>; 2],
    to: [Span<'a>; 2],
    table: Span<'a>,
    is_counting: bool,
}

impl Pass<'_> {
    fn payload_bytes(&self) -> usize {
        self.from[1].len() / self.keys.len
    }
}

impl Skeleton for Pass<'_> {
    fn key(&self) -> ProgramKey {
        ProgramKey::of::<Pass<'static>>().variant(16 * self.keys.bytes + self.payload_bytes())
    }

    fn text(&self) -> SkeletonText {
        let (key, payload) = (8 * self.keys.bytes, 8 * self.payload_bytes());
        let code = format!(
            "#define KEY_BITS {key}\n#define HAS_PAYLOAD {}\ntypedef u{key} Key;\ntypedef u{} Payload;\ntypedef u{} Staged;\n{}{}",
            u8::from(payload > 0),
            payload.max(8),
            key.max(payload),
            GroupRuns::counting_code("u32"),
            include_str!("sort.h")
        );
        SkeletonText { code, second_entry: Some("iso_sort"), ..SkeletonText::default() }
    }

    fn plan(&mut self, _: &mut dyn Module) -> Result<[Option<Geometry>; 2]> {
        Ok([self.is_counting, !self.is_counting].map(|runs| runs.then(|| self.runs.geometry())))
    }

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        self.runs.parameters(list);
        let shift = 8 * self.byte as u32;
        list.value("u32", "shift", &shift.to_ne_bytes());
        for (name, flip) in ["flip_if_clear", "flip_if_set"].into_iter().zip(self.keys.flips) {
            list.value("u32", name, &u32::from((flip >> shift) as u8).to_ne_bytes());
        }
        list.scratch("table", self.table)?;
        list.array("Key", "keys", self.from[0], Access::Read)?;
        list.array("Payload", "payloads", self.from[1], Access::Read)?;
        list.array("Key", "moved_keys", self.to[0], Access::Write)?;
        list.array("Payload", "moved_payloads", self.to[1], Access::Write)
    }
}
