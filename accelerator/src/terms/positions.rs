//! How device code turns a position into an index of the domain, with no division.

use isofold_core::Result;
use isofold_kernel::internal::FaultSite;

use super::DeviceTerms;
use super::domain::{MOST_DIMENSIONS, Region};
use crate::backend::Target;
use crate::memory::Access;
use crate::program::{ElementCode, Form, Parameters, ProgramKey};
use crate::tuning::{MOST_TILE_PADDING, TILE_ROWS, tile_depth};

/// What CUDA allows a grid in each direction, with x first.
const MOST_GROUPS: [usize; 3] = [(1 << 31) - 1, 65535, 65535];

/// The names of each dimension's parameters.
const NAMES: [[&str; 7]; MOST_DIMENSIONS] = [
    ["start0", "end0", "multiplier0", "shift0", "length0", "step0", "divisor0"],
    ["start1", "end1", "multiplier1", "shift1", "length1", "step1", "divisor1"],
    ["start2", "end2", "multiplier2", "shift2", "length2", "step2", "divisor2"],
    ["start3", "end3", "multiplier3", "shift3", "length3", "step3", "divisor3"],
];

/// Terms, and an order of their domain: the element of a program.
pub(crate) struct Positions<'a> {
    terms: &'a dyn DeviceTerms,
    /// Without them, the order is row-major.
    tiles: Option<Tiles>,
    form: Form,
}

/// A box cut in tiles, one for each group of a GPU, so that a stencil finds its neighbours in the
/// first-level cache. The group and the thread give the inner indices, and a position is an offset
/// in the first dimension. Each thread takes `depth` positions in a row.
#[derive(Clone, Copy)]
struct Tiles {
    width: usize,
    rows: usize,
    depth: usize,
    /// With x first.
    groups: [usize; 3],
}

impl Tiles {
    /// `None` for a box that they would fit badly.
    fn of(region: &Region<'_>, threads: usize, depth: usize) -> Option<Self> {
        let rows = TILE_ROWS.min(threads);
        let width = threads / rows;
        let sides = match region.rank {
            2 => [width, rows * depth, 1],
            3 => [width, rows, depth],
            _ => return None,
        };
        let extent =
            |axis: usize| region.rank.checked_sub(axis + 1).map_or(1, |n| region.extents[n]);
        let groups: [usize; 3] = std::array::from_fn(|axis| extent(axis).div_ceil(sides[axis]));
        let padded: f64 = (0..3).map(|axis| groups[axis] as f64 * sides[axis] as f64).product();
        let fits = (0..3).all(|axis| (1..=MOST_GROUPS[axis]).contains(&groups[axis]))
            && padded <= MOST_TILE_PADDING * region.count as f64;
        fits.then_some(Self { width, rows, depth, groups })
    }

    /// The macros by which a skeleton finds a thread's part.
    fn macros(self, region: &Region<'_>) -> String {
        let (Self { width, rows, depth, .. }, rank) = (self, region.rank);
        let column = format!("((Size)GROUP_INDEX * {width} + THREAD_IN_GROUP % {width})");
        let row = format!("((Size)GROUP_INDEX_Y * {rows} + THREAD_IN_GROUP / {width})");
        let offsets = if rank == 2 {
            vec![row, column]
        } else {
            vec!["(Size)GROUP_INDEX_Z".into(), row, column]
        };
        let inside: Vec<_> =
            (1..rank).map(|n| format!("OFFSET{n} < {}", length(region, n, "arg_"))).collect();
        let mut text = format!(
            "#define TILE_DEPTH {depth}\n#define FIRST_POSITION ({} * {depth})\n#define IS_INSIDE ({})\n",
            offsets[0],
            inside.join(" && ")
        );
        text.extend((1..rank).map(|n| format!("#define OFFSET{n} {}\n", offsets[n])));
        text
    }
}

/// The C for the number of indices along a dimension, where parameters have this prefix.
fn length(region: &Region<'_>, n: usize, prefix: &str) -> String {
    match region.is_stepped {
        true => format!("{prefix}length{n}"),
        false => format!("({prefix}end{n} - {prefix}start{n})"),
    }
}

impl<'a> Positions<'a> {
    pub(crate) fn row_major(terms: &'a dyn DeviceTerms) -> Self {
        let (Region { count, end, .. }, mut form) = (*terms.region(), terms.form());
        form.narrow &= end.into_iter().chain([count]).all(Form::is_narrow);
        Self { terms, tiles: None, form }
    }

    /// In tiles, where those suit the device and the domain.
    pub(crate) fn in_any_order(terms: &'a dyn DeviceTerms, target: Target) -> Self {
        let tiles = Tiles::of(terms.region(), target.group_size, tile_depth(terms.weight()));
        Self { tiles: tiles.filter(|_| !target.cpu_shaped), ..Self::row_major(terms) }
    }

    /// Row-major, with nothing settled.
    pub(crate) fn general(terms: &'a dyn DeviceTerms) -> Self {
        Self { terms, tiles: None, form: Form::GENERAL }
    }

    pub(crate) fn count(&self) -> usize {
        let region = self.terms.region();
        if self.tiles.is_some() { region.extents[0] } else { region.count }
    }

    /// The grid of groups, if each takes a tile.
    pub(crate) fn tile_groups(&self) -> Option<[usize; 3]> {
        self.tiles.map(|tiles| tiles.groups)
    }

    /// A step as `iso_is_multiple` takes it.
    fn divisor(&self, step: usize) -> usize {
        if self.form.narrow { (usize::MAX / step).wrapping_add(1) } else { step }
    }

    fn index_statements(&self) -> Vec<String> {
        let region = self.terms.region();
        if region.list.is_some() {
            return vec!["const Size index0 = (Size)list[position];".into()];
        }
        let (mut statements, mut rest) = (Vec::new(), "position".to_owned());
        let index = |n: usize, offset: &str| match region.is_stepped {
            true => format!("const Size index{n} = start{n} + {offset} * step{n};"),
            false => format!("const Size index{n} = start{n} + {offset};"),
        };
        for n in (1..region.rank).rev() {
            let mut offset = format!("OFFSET{n}");
            if self.tiles.is_none() {
                let quotient = format!("iso_quotient({rest}, multiplier{n}, shift{n})");
                statements.push(format!("const Size outer{n} = {quotient};"));
                offset = format!("({rest} - outer{n} * {})", length(region, n, ""));
                rest = format!("outer{n}");
            }
            statements.push(index(n, &offset));
        }
        statements.push(index(0, &rest));
        statements
    }
}

impl ElementCode for Positions<'_> {
    fn name(&self) -> &str {
        self.terms.name()
    }

    fn key(&self) -> ProgramKey {
        let Region { rank, list, is_stepped, .. } = self.terms.region();
        let order = if list.is_some() { 2 } else { usize::from(self.tiles.is_some()) };
        self.terms.key().variant(2 * (3 * rank + order) + usize::from(*is_stepped))
    }

    fn form(&self) -> Form {
        self.form
    }

    fn local_bytes(&self) -> usize {
        self.terms.local_bytes()
    }

    fn tables(&self) -> &[usize] {
        self.terms.tables()
    }

    fn sites(&self) -> &'static [FaultSite] {
        self.terms.sites()
    }

    fn parameters(&self, list: &mut dyn Parameters) -> Result<()> {
        let region = self.terms.region();
        for (n, names) in NAMES.into_iter().enumerate().take(region.rank) {
            let [start, end, multiplier, shift, length, step, divisor] = names;
            list.size(start, region.start[n]);
            list.size(end, region.end[n]);
            if region.is_stepped {
                list.size(length, region.extents[n]);
                list.size(step, region.step[n]);
                list.value("u64", divisor, &self.divisor(region.step[n]).to_ne_bytes());
            }
            if n > 0 && self.tiles.is_none() {
                // An empty box may have any extents, and none is used.
                let divisor = region.extents[n].clamp(1, region.count.max(1));
                Reciprocal::list(divisor, self.form.narrow, [multiplier, shift], list);
            }
        }
        if let Some(indices) = region.list {
            list.array("u64", "list", indices.span(), Access::Read)?;
        }
        self.terms.parameters(list)
    }

    fn definitions(&self) -> String {
        let region = self.terms.region();
        let tiles = self.tiles.map(|tiles| tiles.macros(region)).unwrap_or_default();
        let divisor = if region.is_stepped { "divisor##n" } else { "DIVISOR_OF_ONE" };
        format!("{tiles}#define DIVISOR(n) {divisor}\n{}", self.terms.definitions())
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

/// With `w` bits, `n / d` is the high half of `2 n * multiplier`, shifted, for `n` and `d` below
/// `2^(w - 1)` (Granlund and Montgomery, 1994).
pub(crate) struct Reciprocal {
    multiplier: usize,
    shift: u32,
}

impl Reciprocal {
    /// Lists the two parameters that `iso_quotient` takes, under these names.
    pub(crate) fn list(divisor: usize, narrow: bool, names: [&str; 2], list: &mut dyn Parameters) {
        let Self { multiplier, shift } = Self::of(divisor, if narrow { 32 } else { 64 });
        list.size(names[0], multiplier);
        list.value("u32", names[1], &shift.to_ne_bytes());
    }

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
