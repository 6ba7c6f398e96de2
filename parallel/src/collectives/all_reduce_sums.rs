//! All-reduce of an array of unrounded sums. Pairs go first. The ranks then agree on those that
//! could not hold their sums, and merge a whole accumulator for each of them.

use std::mem::{replace, take};

use isofold_core::internal::{Cell, Cells, Spill, Spills, exact_sum};
use isofold_core::{ExactSum, Or, Result, Sum, Unrounded};

use super::buffers::fit;
use crate::call::RankCall;
use crate::engine::{Task, Yields};
use crate::transport::{Combiner, Step, StepPattern};
use crate::tuning::PARTIAL_CHUNK_BYTES;
use crate::{OperationKind, Request, World};

impl World {
    /// Gives each of the unrounded `sums` the terms that it has on all the ranks, and yields the
    /// array back. All must have the same length. An ordinary float takes 16 bytes of the message.
    ///
    /// An array on a device is copied to the host by this call, and back by the wait.
    ///
    /// ```
    /// # use isofold_core::{ExactSums, Result};
    /// # isofold_parallel::Launcher::threads(3).launch(|world| -> Result<()> {
    /// let mut bins = ExactSums::<f64>::new(2);
    /// bins.add(1, [1e100, 0.1, -1e100][world.rank()]);
    /// assert_eq!(world.all_reduce_sums(bins)?.wait()?.values(), [0.0, 0.1]);
    /// # Ok(()) }).unwrap();
    /// ```
    #[track_caller]
    pub fn all_reduce_sums<S: Unrounded>(&self, mut sums: S) -> Result<Request<S>> {
        let (items, item_cells) = sums.items_and_cells(&[]);
        let len = items * item_cells;
        let call = RankCall::new(OperationKind::AllReduce).named("all_reduce_sums");
        let call = call.moving::<S::Term>().with_len(len);
        self.start(call, len * size_of::<S::Cell>(), |task: &mut AllReduceSums<S>| {
            if self.size() == 1 {
                task.cells.clear();
                task.stage = SumsStage::Complete;
            } else {
                task.read_terms(&mut sums, len)?;
                task.stage = SumsStage::Cells;
            }
            task.sums = Some(sums);
            Ok(Step::in_place(
                StepPattern::AllReduce(Combiner::of_cells::<S::Cell>()),
                &mut task.cells,
            ))
        })
    }
}

/// What the latest step merges.
#[derive(Clone, Copy)]
enum SumsStage {
    Cells,
    /// MPI may merge in another order on each rank, and so flag other cells.
    Flags,
    /// Those of the flagged cells from this one on.
    Accumulators {
        first: usize,
    },
    /// Nothing: the array has its result, as a lone rank's has from the start.
    Complete,
}

struct AllReduceSums<S: Unrounded> {
    sums: Option<S>,
    stage: SumsStage,
    cells: Vec<S::Cell>,
    flags: Vec<u64>,
    /// Kept from the start, since reading a device later could meet an unrelated fault.
    own_cells: Vec<S::Cell>,
    // The rest is empty for ordinary terms.
    flagged: Vec<usize>,
    own_spills: Vec<Spill>,
    accumulators: Vec<ExactSum>,
    spills: Spills,
}

impl<S: Unrounded> Default for AllReduceSums<S> {
    fn default() -> Self {
        Self {
            sums: None,
            stage: SumsStage::Complete,
            cells: Vec::new(),
            flags: Vec::new(),
            own_cells: Vec::new(),
            flagged: Vec::new(),
            own_spills: Vec::new(),
            accumulators: Vec::new(),
            spills: Spills::default(),
        }
    }
}

impl<S: Unrounded> AllReduceSums<S> {
    /// Copies the `len` cells of `sums`, and flags those that have spilled.
    fn read_terms(&mut self, sums: &mut S, len: usize) -> Result<()> {
        fit(&mut self.cells, len)?;
        sums.read(None, &mut self.cells)?;
        if S::Cell::IS_PAIR {
            fit(&mut self.own_cells, len)?;
            self.own_cells.copy_from_slice(&self.cells);
        }
        self.own_spills = sums.spills().in_order().into_owned();
        self.own_spills.iter().for_each(|spill| self.cells[spill.cell()].flag());
        Ok(())
    }

    fn merge_flags(&mut self) -> Step<'_> {
        let word = |cells: &[S::Cell]| {
            cells.iter().rfold(0, |word, cell| word << 1 | u64::from(cell.is_flagged()))
        };
        self.flags.clear();
        self.flags.extend(self.cells.chunks(64).map(word));
        self.stage = SumsStage::Flags;
        Step::in_place(StepPattern::AllReduce(Combiner::of::<u64, Or>()), &mut self.flags)
    }

    fn list_flagged(&mut self) {
        let words = self.flags.iter().enumerate().filter(|&(_, &word)| word != 0);
        let bits = words.flat_map(|(place, &word)| {
            (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| 64 * place + bit)
        });
        self.flagged = bits.filter(|&cell| cell < self.cells.len()).collect();
    }

    fn merge_accumulators(&mut self, first: usize) -> Step<'_> {
        let chunk = self.flagged[first..].iter().take(PARTIAL_CHUNK_BYTES / size_of::<ExactSum>());
        self.accumulators.clear();
        self.accumulators
            .extend(chunk.map(|&cell| exact_sum(cell, self.own_cells[cell], &self.own_spills)));
        self.stage = SumsStage::Accumulators { first };
        Step::in_place(StepPattern::AllReduce(Combiner::of::<f64, Sum>()), &mut self.accumulators)
    }

    fn take_accumulators(&mut self, first: usize) {
        let mut cells = Cells { first: 0, cells: &mut self.cells, spills: &mut self.spills };
        for (&cell, sum) in self.flagged[first..].iter().zip(&self.accumulators) {
            cells.cells[cell] = Cell::EMPTY;
            cells.add_exact(cell, sum);
        }
    }
}

impl<S: Unrounded> Task for AllReduceSums<S> {
    fn has_next_step(&self) -> bool {
        match self.stage {
            SumsStage::Cells => S::Cell::IS_PAIR,
            SumsStage::Flags => true,
            SumsStage::Accumulators { first } => {
                first + self.accumulators.len() < self.flagged.len()
            }
            SumsStage::Complete => false,
        }
    }

    fn next_step(&mut self) -> Result<Step<'_>> {
        Ok(match self.stage {
            SumsStage::Cells => self.merge_flags(),
            SumsStage::Flags => {
                self.list_flagged();
                self.merge_accumulators(0)
            }
            SumsStage::Accumulators { first } => {
                self.take_accumulators(first);
                self.merge_accumulators(first + self.accumulators.len())
            }
            SumsStage::Complete => unreachable!("no step follows"),
        })
    }

    fn complete(&mut self) -> Result<()> {
        match replace(&mut self.stage, SumsStage::Complete) {
            SumsStage::Complete => return Ok(()),
            SumsStage::Accumulators { first } => self.take_accumulators(first),
            SumsStage::Cells | SumsStage::Flags => {}
        }
        let sums = self.sums.as_mut().expect("the operation is open");
        *sums.spills() = take(&mut self.spills);
        sums.write(None, &self.cells)
    }
}

impl<S: Unrounded> Yields<S> for AllReduceSums<S> {
    fn finish(&mut self) -> S {
        (self.flagged, self.own_spills) = Default::default();
        self.sums.take().expect("the operation is open")
    }
}
