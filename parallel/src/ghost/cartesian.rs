//! A grid cut in a block for each rank.

use std::array::from_fn;
use std::ops::Range;

use isofold_core::{Max, Result};

use super::{BUILDING, GhostExchange, halo};
use crate::World;
use crate::call::RankCall;
use crate::tuning::MAX_HALO;

/// A grid of 1 to 4 dimensions, cut in one block for each rank, with a halo around each block.
///
/// A rank's fields have the [`shape`](Self::shape) of its block with the halo. Blocks may be empty,
/// or thinner than the halo. Nothing here takes time or memory for the cells inside a block.
///
/// ```
/// # use isofold_core::Result;
/// # use isofold_parallel::{Cartesian, Launcher};
/// # Launcher::threads(3).launch(|world| -> Result<()> {
/// let ring = Cartesian::new(world, [6], 1, [true])?;
/// let ([owned], [interior]) = (ring.owned(), ring.interior());
/// let mut cells = vec![0; ring.shape()[0]];
/// cells[interior].copy_from_slice(&Vec::from_iter(owned));
/// ring.ghost_exchange(world)?.exchange(&mut cells)?;
/// assert_eq!(cells, [[5, 0, 1, 2], [1, 2, 3, 4], [3, 4, 5, 0]][world.rank()]);
/// # Ok(()) }).unwrap();
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "MPI_Cart_create", alias = "DMDA")]
pub struct Cartesian<const N: usize> {
    /// Along each axis, where each block starts and the last one ends.
    pub(super) cuts: [Vec<usize>; N],
    pub(super) halo: usize,
    pub(super) periodic: [bool; N],
    /// This rank's block among those.
    pub(super) place: [usize; N],
}

impl<const N: usize> Cartesian<N> {
    /// Cuts a grid of these `extents`, the slowest first, in the blocks that have the least
    /// surface. The halo is up to 1024 cells wide. Collective, and blocks.
    #[track_caller]
    pub fn new(
        world: &World,
        extents: [usize; N],
        halo: usize,
        periodic: [bool; N],
    ) -> Result<Self> {
        let (_, ranks) = best_ranks(world.size(), extents, halo, 0, [1; N]);
        Self::with_ranks(world, extents, halo, periodic, ranks)
    }

    /// As [`new`](Self::new), with so many blocks along each axis. Ranks take them in row-major
    /// order.
    #[track_caller]
    pub fn with_ranks(
        world: &World,
        extents: [usize; N],
        halo: usize,
        periodic: [bool; N],
        ranks: [usize; N],
    ) -> Result<Self> {
        const { assert!(1 <= N && N <= 4, "a grid has 1 to 4 dimensions") };
        let call = RankCall::internal("building a Cartesian");
        let arguments = [&extents[..], &ranks, &periodic.map(usize::from), &[halo]].concat();
        let refuse = |problem: String| Err(world.refuse(&call, problem));
        if !is_same_on_every_rank(world, call, &arguments)? {
            return refuse(format!(
                "the ranks disagree, and this one has the extents {extents:?}, a halo of {halo}, \
                 the periodic sides {periodic:?} and the ranks {ranks:?}"
            ));
        }
        let product = |factors: [usize; N]| factors.into_iter().try_fold(1, usize::checked_mul);
        let padded = product(extents.map(|extent| extent.saturating_add(2 * halo.min(MAX_HALO))));
        if extents.contains(&0) || padded.is_none_or(|cells| isize::try_from(cells).is_err()) {
            return refuse(format!("a grid of {extents:?} must have cells, and fewer than 2^63"));
        }
        if halo > MAX_HALO {
            return refuse(format!("a halo of {halo} is over the limit of {MAX_HALO}"));
        }
        let size = world.size();
        if product(ranks) != Some(size) {
            return refuse(format!("{ranks:?} blocks are not one for each of {size} ranks"));
        }
        let cut = |n: usize, block: usize| {
            (extents[n] as u128 * block as u128).div_ceil(ranks[n] as u128) as usize
        };
        let cuts = from_fn(|n| (0..=ranks[n]).map(|block| cut(n, block)).collect());
        Ok(Self { cuts, halo, periodic, place: place_of(world.rank(), ranks) })
    }

    /// The extents of the whole grid.
    pub fn extents(&self) -> [usize; N] {
        from_fn(|n| self.cuts[n][self.cuts[n].len() - 1])
    }

    /// The number of blocks along each axis.
    pub fn ranks(&self) -> [usize; N] {
        from_fn(|n| self.cuts[n].len() - 1)
    }

    /// This rank's cells, in the whole grid's indices.
    pub fn owned(&self) -> [Range<usize>; N] {
        from_fn(|n| self.block(n, self.place[n]))
    }

    /// The same cells in this rank's fields, as the domain of a launch.
    pub fn interior(&self) -> [Range<usize>; N] {
        self.owned().map(|cells| self.halo..self.halo + cells.len())
    }

    /// The extents of this rank's fields.
    pub fn shape(&self) -> [usize; N] {
        self.owned().map(|cells| cells.len() + 2 * self.halo)
    }

    /// The rank that owns a cell of the whole grid.
    ///
    /// # Panics
    /// If the grid has no such cell.
    #[track_caller]
    pub fn owner(&self, cell: [usize; N]) -> usize {
        let extents = self.extents();
        assert!((0..N).all(|n| cell[n] < extents[n]), "a grid of {extents:?} has no cell {cell:?}");
        self.rank_at(from_fn(|n| self.block_of(n, cell[n])))
    }

    /// The grid with one cell for every two along each axis, as multigrid needs. Coarse cell `i`
    /// goes to the owner of fine cell `2 i`, so a halo of one holds all that a transfer between the
    /// two reads.
    #[must_use]
    pub fn coarsened(&self) -> Self {
        let cuts =
            self.cuts.each_ref().map(|cuts| cuts.iter().map(|cut| cut.div_ceil(2)).collect());
        Self { cuts, ..*self }
    }

    /// The exchange that fills each halo, with its edges and corners. Beyond a side that is not
    /// periodic it leaves the halo as it is. It sends nothing to be built.
    ///
    /// Its fields have an item for each cell, or are arrays whose shapes start with
    /// [`shape`](Self::shape).
    #[track_caller]
    pub fn ghost_exchange(&self, world: &World) -> Result<GhostExchange> {
        let (size, rank) = (self.ranks().iter().product(), self.rank_at(self.place));
        if (size, rank) != (world.size(), world.rank()) {
            let call = RankCall::internal(BUILDING);
            return Err(
                world.refuse(&call, format_args!("the grid was cut for rank {rank} of {size}"))
            );
        }
        let (sends, receives) = halo::connect(self)?;
        Ok(GhostExchange::of_sides(world, sends, receives))
    }

    pub(super) fn block(&self, axis: usize, block: usize) -> Range<usize> {
        self.cuts[axis][block]..self.cuts[axis][block + 1]
    }

    pub(super) fn block_of(&self, axis: usize, cell: usize) -> usize {
        self.cuts[axis].partition_point(|&cut| cut <= cell) - 1
    }

    pub(super) fn rank_at(&self, place: [usize; N]) -> usize {
        place.into_iter().zip(self.ranks()).fold(0, |rank, (block, blocks)| rank * blocks + block)
    }
}

/// Collective, and blocks.
fn is_same_on_every_rank(world: &World, call: RankCall, numbers: &[usize]) -> Result<bool> {
    // The greatest of a number's complements gives its least.
    let both = Vec::from_iter(numbers.iter().flat_map(|&number| [number, !number]));
    Ok(world.all_reduce_as(call, Max, both.clone())?.wait()? == both)
}

fn place_of<const N: usize>(rank: usize, ranks: [usize; N]) -> [usize; N] {
    from_fn(|n| rank / ranks[n + 1..].iter().product::<usize>() % ranks[n])
}

/// Shares `left` ranks among the axes from `axis` on, for the smallest largest block with its halo.
/// Gives that block's cells too. A tie cuts the slower axes, whose faces lie together in memory.
fn best_ranks<const N: usize>(
    left: usize,
    extents: [usize; N],
    halo: usize,
    axis: usize,
    mut ranks: [usize; N],
) -> (u128, [usize; N]) {
    if axis + 1 == N {
        ranks[axis] = left;
        let side = |n: usize| extents[n].div_ceil(ranks[n]) as u128 + 2 * halo.max(1) as u128;
        return ((0..N).map(side).fold(1, u128::saturating_mul), ranks);
    }
    let choices = (1..=left).rev().filter(|&blocks| left.is_multiple_of(blocks)).map(|blocks| {
        ranks[axis] = blocks;
        best_ranks(left / blocks, extents, halo, axis + 1, ranks)
    });
    choices.min_by_key(|&(cells, _)| cells).expect("1 divides any number")
}
