//! One rank's part of the mesh, as unstructured connectivity.
//!
//! A rank owns a run of the global cells, and keeps every node of those. The other cells that touch
//! these nodes are its ghosts. Only `Cube` knows that the mesh is regular.

use std::ops::Range;

use anyhow::Result;
use isofold::prelude::*;

/// With this many cells along an edge, `u32` still numbers all their corners.
pub(crate) const MOST_SIDE: i64 = 800;

/// Hexahedra and their nodes, both numbered with x fastest.
///
/// Bits 0, 1 and 2 of a corner's number say whether it is at the cell's higher x, y and z.
#[derive(Clone, Copy)]
pub(crate) struct Cube {
    pub(crate) side: usize,
    pub(crate) edge: f64,
}

impl Cube {
    fn nodes_of(self, cell: usize) -> [usize; 8] {
        let [i, j, k] = place(cell, self.side);
        std::array::from_fn(|c| {
            number([i + (c & 1), j + (c >> 1 & 1), k + (c >> 2)], self.side + 1)
        })
    }

    /// The cells at a node by ascending global number, each with its corner that is there.
    fn corners_at(self, node: usize) -> impl Iterator<Item = (usize, usize)> {
        let [i, j, k] = place(node, self.side + 1);
        (0..8).rev().filter_map(move |c| {
            let cell = [i.checked_sub(c & 1)?, j.checked_sub(c >> 1 & 1)?, k.checked_sub(c >> 2)?];
            cell.iter().all(|&index| index < self.side).then(|| (number(cell, self.side), c))
        })
    }

    fn position(self, node: usize) -> Real3 {
        place(node, self.side + 1).map(|index| self.edge * index as f64 / self.side as f64).into()
    }
}

fn place(number: usize, side: usize) -> [usize; 3] {
    [number % side, number / side % side, number / side / side]
}

fn number([i, j, k]: [usize; 3], side: usize) -> usize {
    (k * side + j) * side + i
}

/// Local cells are the owned ones, then the ghosts.
pub(crate) struct Mesh {
    pub(crate) cells: usize,
    pub(crate) ghost_cells: usize,
    pub(crate) ghosts: GhostExchange,
    /// Eight for each owned cell.
    pub(crate) nodes_of_cells: NumArray<u32>,
    /// Node `n` has `corners[starts[n]..starts[n + 1]]`, each as `8 * local cell + corner`.
    pub(crate) starts: NumArray<u32>,
    /// A node's corners are in the order of their global cells, whichever rank owns those.
    pub(crate) corners: NumArray<u32>,
    pub(crate) position: NumArray<Real3>,
    /// The nodes in each plane of symmetry, and its normal.
    pub(crate) planes: Vec<(IndexList, Real3)>,
}

impl Mesh {
    pub(crate) fn new(
        world: &World,
        queue: &RunQueue,
        cube: Cube,
        owned: Range<usize>,
    ) -> Result<Self> {
        let nodes_of_cells = || owned.clone().flat_map(|cell| cube.nodes_of(cell));
        let nodes = distinct(nodes_of_cells());
        let touching = nodes.iter().flat_map(|&node| cube.corners_at(node));
        let ghosts = distinct(touching.map(|(cell, _)| cell).filter(|cell| !owned.contains(cell)));

        let local_node = |node| nodes.partition_point(|&other| other < node) as u32;
        let local_cell = |cell| match ghosts.binary_search(&cell) {
            Ok(ghost) => owned.len() + ghost,
            Err(_) => cell - owned.start,
        };
        let nodes_of_cells: Vec<_> = nodes_of_cells().map(local_node).collect();
        let (mut starts, mut corners) = (vec![0], Vec::new());
        for &node in &nodes {
            corners
                .extend(cube.corners_at(node).map(|(cell, c)| (8 * local_cell(cell) + c) as u32));
            starts.push(corners.len() as u32);
        }

        let position: Vec<_> = nodes.iter().map(|&node| cube.position(node)).collect();
        let mut planes = Vec::new();
        for normal in [Real3x3::IDENTITY.x, Real3x3::IDENTITY.y, Real3x3::IDENTITY.z] {
            let within = (0..nodes.len()).filter(|&node| position[node].dot(normal) == 0.0);
            planes.push((IndexList::new(queue, &within.collect::<Vec<_>>())?, normal));
        }

        let id = |cell: usize| cell as u64;
        Ok(Self {
            cells: owned.len(),
            ghost_cells: ghosts.len(),
            ghosts: GhostExchange::new(world, owned.map(id), ghosts.into_iter().map(id))?,
            nodes_of_cells: NumArray::from_slice(queue, &nodes_of_cells)?,
            starts: NumArray::from_slice(queue, &starts)?,
            corners: NumArray::from_slice(queue, &corners)?,
            position: NumArray::from_slice(queue, &position)?,
            planes,
        })
    }
}

fn distinct(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut numbers: Vec<_> = numbers.collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}
