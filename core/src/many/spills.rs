//! What the pairs of an array could not hold, as a list.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

use super::pair::Pair;
use crate::exact::accumulator::{Accumulator, SAW_MINUS_INFINITY, SAW_NAN, SAW_PLUS_INFINITY};
use crate::simd::{in_standard_mode, prefetch};
use crate::tuning::{PREFETCHED_PLACES, SPILLS_BEFORE_COMPACTING};

/// Digits from this place on would overflow, so they are stored so many places lower.
pub const FIRST_SHIFTED_DIGIT: usize = 60;
/// See [`FIRST_SHIFTED_DIGIT`].
pub const DIGIT_SHIFT: usize = 8;

/// One more term of a cell. Devices write the same two words.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Spill {
    /// Twice the cell's number, and one more if the value is shifted.
    key: u64,
    value: f64,
}

// SAFETY: it is two numbers of one size.
unsafe impl Zeroable for Spill {}
// SAFETY: as above.
unsafe impl Pod for Spill {}

impl Spill {
    /// A term of this cell.
    pub fn new(cell: usize, value: f64) -> Self {
        Self { key: 2 * cell as u64, value }
    }

    /// The number of its cell.
    pub fn cell(self) -> usize {
        (self.key / 2) as usize
    }

    /// Whether it makes its cell's sum NaN.
    pub fn is_nan(self) -> bool {
        self.value.is_nan()
    }

    /// The same term, for another cell.
    #[must_use]
    pub fn moved_to(self, cell: usize) -> Self {
        Self { key: 2 * cell as u64 + self.key % 2, ..self }
    }

    pub(crate) fn add_to(self, sum: &mut Accumulator) {
        match self.is_shifted() {
            false => sum.add(self.value),
            true => sum.add_shifted(self.value, DIGIT_SHIFT),
        }
    }

    fn is_shifted(self) -> bool {
        self.key % 2 == 1
    }

    /// Gives terms with the same sum, 68 at most.
    pub(crate) fn each_of(sum: &Accumulator, cell: usize, mut keep: impl FnMut(Self)) {
        if sum.saw(SAW_NAN | SAW_PLUS_INFINITY | SAW_MINUS_INFINITY) {
            return keep(Self::new(cell, sum.value()));
        }
        for (place, digit) in sum.balanced_digits() {
            let is_shifted = place >= FIRST_SHIFTED_DIGIT;
            let place = 32 * (place - if is_shifted { DIGIT_SHIFT } else { 0 }) as u64;
            let unit = f64::from_bits(if place < 52 { 1 << place } else { (place - 51) << 52 });
            keep(Self { key: 2 * cell as u64 + u64::from(is_shifted), value: digit as f64 * unit });
        }
    }
}

/// The spills of an array. It is empty for ordinary terms, and never has more than about 140 for
/// each cell.
#[derive(Clone, Debug, Default)]
pub struct Spills {
    list: Vec<Spill>,
    /// The length after the last compaction.
    compacted: usize,
    /// The length of the part that the pairs have been offered.
    offered: usize,
    /// A second pair for each cell, which takes a spill with no sort. It is empty until the list has
    /// been half as long.
    pairs: Vec<Pair>,
}

impl Spills {
    /// Adds one.
    #[cold]
    #[inline(never)]
    pub fn push(&mut self, spill: Spill) {
        self.list.push(spill);
        if self.list.len() >= self.offered + SPILLS_BEFORE_COMPACTING {
            in_standard_mode(self, |this| {
                this.add_to_pairs();
                if this.list.len() >= 2 * this.compacted + SPILLS_BEFORE_COMPACTING {
                    this.compact();
                }
                this.offered = this.list.len();
            });
        }
    }

    /// Removes them all, and gives them in no order.
    pub fn take(&mut self) -> Vec<Spill> {
        let mut all = std::mem::take(&mut self.list);
        all.extend(std::mem::take(self).of_pairs());
        all
    }

    /// Moves those of `other` here.
    pub fn append(&mut self, other: &mut Self) {
        other.take().into_iter().for_each(|spill| self.push(spill));
    }

    /// All of them, by cell.
    pub fn in_order(&self) -> Cow<'_, [Spill]> {
        let mut list = Cow::from(&self.list);
        if !self.pairs.is_empty() {
            list.to_mut().extend(self.of_pairs());
        }
        if !list.is_sorted_by_key(|spill| spill.key) {
            // This sort merges the runs that are in order already.
            list.to_mut().sort_by_key(|spill| spill.key);
        }
        list
    }

    /// The floats of the pairs. Their bits are tested, since the thread may have any floating-point mode.
    fn of_pairs(&self) -> impl Iterator<Item = Spill> {
        let used = self.pairs.iter().enumerate().filter(|(_, pair)| !pair.is_empty());
        used.flat_map(|(cell, &Pair { high, low })| {
            let low = Some(low).filter(|low| low.to_bits() << 1 != 0);
            [high].into_iter().chain(low).map(move |value| Spill::new(cell, value))
        })
    }

    /// Adds the latest spills to the pairs, and keeps what those cannot hold.
    fn add_to_pairs(&mut self) {
        let new = self.list.split_off(self.offered);
        let cells = new.iter().map(|spill| spill.cell() + 1).max().unwrap_or(0);
        if self.pairs.len() < cells && cells <= self.pairs.len() + 2 * (self.list.len() + new.len())
        {
            self.pairs.resize(cells, Pair::EMPTY);
        }
        for (number, &spill) in new.iter().enumerate() {
            let ahead = new.get(number + PREFETCHED_PLACES).unwrap_or(&spill);
            prefetch(self.pairs.as_ptr().wrapping_add(ahead.cell()), 1);
            match self.pairs.get_mut(spill.cell()).filter(|_| !spill.is_shifted()) {
                Some(pair) => {
                    pair.add(spill.value, |value| self.list.push(Spill { value, ..spill }))
                }
                None => self.list.push(spill),
            }
        }
    }

    /// Replaces each cell's spills by the digits of their sum, where those are fewer.
    fn compact(&mut self) {
        let mut all = std::mem::take(&mut self.list);
        all.sort_unstable_by_key(|spill| spill.key);
        for spills in all.chunk_by(|a, b| a.cell() == b.cell()) {
            let (cell, before) = (spills[0].cell(), self.list.len());
            if spills.len() > 3 {
                let mut sum = Accumulator::ZERO;
                spills.iter().for_each(|spill| spill.add_to(&mut sum));
                Spill::each_of(&sum, cell, |digit| self.list.push(digit));
                if self.list.len() == before {
                    // Terms that cancel still make a zero sum positive.
                    self.list.push(Spill::new(cell, 0.0));
                }
                if self.list.len() - before < spills.len() {
                    continue;
                }
                self.list.truncate(before);
            }
            self.list.extend_from_slice(spills);
        }
        self.compacted = self.list.len();
    }
}
