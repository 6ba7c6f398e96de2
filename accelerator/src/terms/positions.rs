//! How device code turns a position into an index of the domain, with no division.

use isofold_core::Result;
use isofold_kernel::internal::FaultSite;

use super::DeviceTerms;
use super::domain::{MOST_DIMENSIONS, Region};
use crate::backend::Target;
use crate::memory::Access;
use crate::program::{Element, Form, Parameters, ProgramKey};
use crate::tuning::TILE_BITS;

/// The names of each dimension's parameters.
const NAMES: [[&str; 6]; MOST_DIMENSIONS] = [
    ["start0", "end0", "steps0", "multiplier0", "shift0", "bits0"],
    ["start1", "end1", "steps1", "multiplier1", "shift1", "bits1"],
    ["start2", "end2", "steps2", "multiplier2", "shift2", "bits2"],
];

/// The side of a group's tile in each dimension, as a power of two.
type Tile = [u32; MOST_DIMENSIONS];

/// Terms, and an order of their domain: the element of a program.
pub(crate) struct Positions<'a> {
    terms: &'a dyn DeviceTerms,
    /// Without one, the order is row-major.
    tile: Option<Tile>,
    count: usize,
    form: Form,
}

impl<'a> Positions<'a> {
    pub(crate) fn row_major(terms: &'a dyn DeviceTerms) -> Self {
        Self::new(terms, None, terms.region().count)
    }

    /// On a GPU, each group takes a tile of a box. Positions past the box's edges do nothing.
    pub(crate) fn in_any_order(terms: &'a dyn DeviceTerms, target: Target) -> Self {
        let region = terms.region();
        if region.rank == 1 || target.cpu_shaped {
            return Self::row_major(terms);
        }
        let tile = tile(region, target.group_size);
        let mut steps = (0..region.rank).map(|n| region.extent(n).div_ceil(1 << tile[n]));
        match steps.try_fold(target.group_size, usize::checked_mul) {
            Some(count) if isize::try_from(count).is_ok() => Self::new(terms, Some(tile), count),
            _ => Self::row_major(terms),
        }
    }

    /// Row-major, with nothing settled.
    pub(crate) fn general(terms: &'a dyn DeviceTerms) -> Self {
        Self { terms, tile: None, count: terms.region().count, form: Form::GENERAL }
    }

    fn new(terms: &'a dyn DeviceTerms, tile: Option<Tile>, count: usize) -> Self {
        let mut form = terms.form();
        form.narrow &=
            Form::is_narrow(count) && terms.region().end.into_iter().all(Form::is_narrow);
        Self { terms, tile, count, form }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    fn index_statements(&self) -> Vec<String> {
        let region = self.terms.region();
        if region.list.is_some() {
            return vec!["const Size index0 = (Size)list[position];".into()];
        }
        let mut statements = vec![match self.tile {
            Some(_) => "Size rest = position / GROUP_SIZE, lane = position % GROUP_SIZE;".into(),
            None => "Size rest = position;".into(),
        }];
        for n in (0..region.rank).rev() {
            let mut offset = "rest".to_owned();
            if n > 0 {
                let quotient = format!("iso_quotient(rest, multiplier{n}, shift{n})");
                statements.push(format!("const Size outer{n} = {quotient};"));
                offset = format!("(rest - outer{n} * steps{n})");
            }
            if self.tile.is_some() {
                offset = format!("({offset} << bits{n} | (lane & ((1u << bits{n}) - 1)))");
            }
            statements.push(format!("const Size offset{n} = {offset};"));
            statements.push(format!("const Size index{n} = start{n} + offset{n};"));
            match (n, self.tile) {
                (0, _) => {}
                (_, Some(_)) => statements.push(format!("rest = outer{n}, lane >>= bits{n};")),
                (_, None) => statements.push(format!("rest = outer{n};")),
            }
        }
        if self.tile.is_some() {
            let past: Vec<_> =
                (0..region.rank).map(|n| format!("(offset{n} >= end{n} - start{n})")).collect();
            statements.push(format!("if ({}) return fault;", past.join(" | ")));
        }
        statements
    }
}

impl Element for Positions<'_> {
    fn name(&self) -> &str {
        self.terms.name()
    }

    fn key(&self) -> ProgramKey {
        let Region { rank, list, .. } = self.terms.region();
        let order = if list.is_some() { 2 } else { usize::from(self.tile.is_some()) };
        self.terms.key().variant(3 * rank + order)
    }

    fn form(&self) -> Form {
        self.form
    }

    fn sites(&self) -> &'static [FaultSite] {
        self.terms.sites()
    }

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        let region = self.terms.region();
        for (n, names) in NAMES.into_iter().enumerate().take(region.rank) {
            let [start, end, steps, multiplier, shift, bits] = names;
            list.size(start, region.start[n]);
            list.size(end, region.end[n]);
            let tile_bits = self.tile.map_or(0, |tile| tile[n]);
            if n > 0 {
                // An empty box may have any extents, and none is used.
                let divisor = region.extent(n).div_ceil(1 << tile_bits).clamp(1, self.count.max(1));
                let reciprocal = Reciprocal::of(divisor, if self.form.narrow { 32 } else { 64 });
                list.size(steps, divisor);
                list.size(multiplier, reciprocal.multiplier);
                list.value("u32", shift, &reciprocal.shift.to_ne_bytes());
            }
            if self.tile.is_some() {
                list.value("u32", bits, &tile_bits.to_ne_bytes());
            }
        }
        if let Some(indices) = region.list {
            list.array("u64", "list", indices.span(), Access::Read)?;
        }
        self.terms.parameters(list)
    }

    fn definitions(&self) -> String {
        self.terms.definitions()
    }

    fn statements(&self, wants_term: bool) -> Vec<String> {
        let mut statements = self.index_statements();
        statements.extend(self.terms.statements());
        let default_id = if self.terms.region().rank == 1 { "index0" } else { "position" };
        for (n, member) in self.terms.term().iter().enumerate().filter(|_| wants_term) {
            let scalars = member.scalars.iter().enumerate();
            statements
                .extend(scalars.map(|(k, scalar)| format!("term->value{n}[{k}] = {scalar};")));
            statements
                .push(format!("term->id{n} = {};", member.id.as_deref().unwrap_or(default_id)));
        }
        statements
    }
}

/// A tile of `threads` that is as near to the best shape as the box allows.
fn tile(region: &Region<'_>, threads: usize) -> Tile {
    let (mut tile, mut left) = (Tile::default(), threads.ilog2());
    for limits in [TILE_BITS, [u32::MAX; MOST_DIMENSIONS]] {
        for (n, limit) in (0..region.rank).rev().zip(limits) {
            let covering = region.extent(n).min(threads).next_power_of_two().ilog2();
            let added = (covering.min(limit) - tile[n]).min(left);
            (tile[n], left) = (tile[n] + added, left - added);
        }
    }
    // The box is smaller than a group, and the other threads fall past its edge.
    tile[0] += left;
    tile
}

/// With `w` bits, `n / d` is the high half of `2 n * multiplier`, shifted, for `n` and `d` below
/// `2^(w - 1)` (Granlund and Montgomery, 1994).
struct Reciprocal {
    multiplier: usize,
    shift: u32,
}

impl Reciprocal {
    fn of(divisor: usize, bits: u32) -> Self {
        let shift = divisor.next_power_of_two().ilog2();
        Self {
            multiplier: (1_u128 << (bits - 1 + shift)).div_ceil(divisor as u128) as usize,
            shift,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reciprocal_gives_the_quotient_up_to_the_largest_position() {
        let mut random = fastrand::Rng::with_seed(1);
        for bits in [32, 64] {
            let largest = (1_usize << (bits - 1)) - 1;
            let powers =
                (1..bits - 1).flat_map(|power| [-1, 0, 1].map(|off| (1_isize << power) + off));
            let mut divisors: Vec<_> = powers.map(isize::cast_unsigned).chain([largest]).collect();
            divisors
                .extend((0..2000).map(|_| (random.usize(..=largest) >> random.u32(..bits)).max(1)));
            for divisor in divisors {
                let Reciprocal { multiplier, shift } = Reciprocal::of(divisor, bits);
                assert!((multiplier as u128) < 1 << bits);
                let last_multiple = largest / divisor * divisor;
                for dividend in [0, divisor - 1, divisor, last_multiple - 1, last_multiple, largest]
                {
                    let high = (2 * dividend as u128 * multiplier as u128) >> bits;
                    assert_eq!(
                        (high >> shift) as usize,
                        dividend / divisor,
                        "{dividend} / {divisor}"
                    );
                }
            }
        }
    }
}
