use isofold_core::{Pod, Result};

use super::per_rank::{Counted, back_to_back};
use super::{Buffers, segment};
use crate::call::RankCall;
use crate::transport::{Segment, Step, StepPattern};
use crate::{OperationKind, PerRank, Request, World};

impl World {
    /// Sends rank `r` the next `counts[r]` of `values`, and yields what each rank had for this
    /// one. The receive counts are found for you.
    ///
    /// ```
    /// # use isofold_core::Result;
    /// # isofold_parallel::Launcher::threads(2).launch(|world| -> Result<()> {
    /// // Each rank sends one value to rank 0, and two to rank 1.
    /// let arrived = world.all_to_all_variable(vec![1, 2, 3], &[1, 2])?.wait()?;
    /// assert_eq!(arrived.part(0), [&[1][..], &[2, 3]][world.rank()]);
    /// # Ok(()) }).unwrap();
    /// ```
    #[doc(alias("allToAllVariable", "alltoallv"))]
    #[track_caller]
    pub fn all_to_all_variable<T: Pod>(
        &self,
        values: Vec<T>,
        counts: &[usize],
    ) -> Result<Request<PerRank<T>>> {
        self.all_to_all_variable_as(RankCall::new(OperationKind::AllToAllVariable), values, counts)
    }

    pub(crate) fn all_to_all_variable_as<T: Pod>(
        &self,
        call: RankCall,
        values: Vec<T>,
        counts: &[usize],
    ) -> Result<Request<PerRank<T>>> {
        self.check_counts(&call, counts, values.len())?;
        self.start(call.moving::<T>(), size_of_val(&values[..]), |parts: &mut Counted<T>| {
            parts.begin(values, counts, 0..self.size())?;
            back_to_back::<T>(&mut parts.values.sends, 0, counts);
            Ok(Step::new(StepPattern::AllToAll, &parts.counts.send, &mut parts.counts.receive))
        })
    }

    /// [`all_to_all_variable`](Self::all_to_all_variable) in one step, with a count and an offset
    /// for each rank on both sides, as `MPI_Ialltoallv` takes them. Yields `(values, received)`.
    ///
    /// The parts of `values` may overlap. Those of `received` may not, and its other items stay
    /// as they are. Every rank must use this form if one does.
    #[track_caller]
    pub fn all_to_all_variable_into<T: Pod>(
        &self,
        values: Vec<T>,
        send_counts: &[usize],
        send_offsets: &[usize],
        received: Vec<T>,
        receive_counts: &[usize],
        receive_offsets: &[usize],
    ) -> Result<Request<(Vec<T>, Vec<T>)>> {
        let call = RankCall::new(OperationKind::AllToAllVariable)
            .named("all_to_all_variable_into")
            .moving::<T>();
        let bytes = send_counts
            .iter()
            .fold(0, |bytes, count| count.saturating_mul(size_of::<T>()).saturating_add(bytes));
        self.start(call, bytes, |task: &mut Buffers<T>| {
            self.lay_out(&call, "send", &values, send_counts, send_offsets, &mut task.sends)?;
            self.lay_out(
                &call,
                "receive",
                &received,
                receive_counts,
                receive_offsets,
                &mut task.receives,
            )?;
            if let Some((a, b)) = find_overlap(&mut task.receives) {
                return Err(self.refuse(
                    &call,
                    format_args!("the receive parts for ranks {a} and {b} overlap"),
                ));
            }
            let (sent, expected) = (send_counts[self.rank()], receive_counts[self.rank()]);
            if sent != expected {
                return Err(self.refuse(
                    &call,
                    format_args!("the rank sends itself {sent} items, but expects {expected}"),
                ));
            }
            (task.send, task.receive) = (values, received);
            Ok(task.exchange())
        })
    }

    fn lay_out<T>(
        &self,
        call: &RankCall,
        side: &str,
        buffer: &[T],
        counts: &[usize],
        offsets: &[usize],
        segments: &mut Vec<Segment>,
    ) -> Result<()> {
        let (size, len) = (self.size(), buffer.len());
        if counts.len() != size || offsets.len() != size {
            let (counts, offsets) = (counts.len(), offsets.len());
            return Err(self.refuse(
                call,
                format_args!("{counts} {side} counts and {offsets} offsets for {size} ranks"),
            ));
        }
        segments.clear();
        segments.reserve(size);
        for (peer, (&count, &offset)) in counts.iter().zip(offsets).enumerate() {
            if offset > len || count > len - offset {
                let problem = format!(
                    "the {side} part for rank {peer}, {count} items at offset {offset}, \
                     ends past the buffer's {len}"
                );
                return Err(self.refuse(call, problem));
            }
            if count > 0 {
                segments.push(segment::<T>(peer, offset..offset + count));
            }
        }
        Ok(())
    }

    /// Checks that there is a count for each rank, and that they add up to `len`.
    pub(super) fn check_counts(&self, call: &RankCall, counts: &[usize], len: usize) -> Result<()> {
        if counts.len() != self.size() {
            return Err(self
                .refuse(call, format_args!("{} counts for {} ranks", counts.len(), self.size())));
        }
        let total: u128 = counts.iter().map(|&count| count as u128).sum();
        if total != len as u128 {
            return Err(self.refuse(
                call,
                format_args!("the counts add up to {total}, but there are {len} values"),
            ));
        }
        Ok(())
    }
}

/// The peers of two segments that share a byte. Leaves the segments in order of peer.
fn find_overlap(segments: &mut [Segment]) -> Option<(usize, usize)> {
    let first_clash = |segments: &[Segment]| {
        let clash =
            segments.windows(2).find(|pair| pair[0].offset + pair[0].bytes > pair[1].offset);
        clash.map(|pair| (pair[0].peer, pair[1].peer))
    };
    first_clash(segments)?;
    segments.sort_unstable_by_key(|segment| (segment.offset, segment.peer));
    let overlap = first_clash(segments);
    segments.sort_unstable_by_key(|segment| segment.peer);
    overlap
}
