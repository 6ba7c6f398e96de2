//! The arrays of the `hydro` example, on a shaken mesh with random fields.

mod cells;
mod nodes;

use anyhow::Result;
use isofold::prelude::*;

use super::mesh::{Cube, Mesh};
use super::values::{difference, draw, shake, vector_difference};
use super::{Arrays, Case, Sink};

const SOURCE: &str = concat!(
    include_str!("../../../gpu/fold.h"),
    include_str!("../../../gpu/real3.h"),
    include_str!("../../../gpu/hydro.cu"),
);

/// Of a cell, whose edge is about 1.
const MASS: f64 = 1.9;
/// So short that thousands of launches leave the cells in shape and the energy positive.
const STEP: f64 = 1e-6;
/// Larger blocks would run out of registers.
const BLOCK_SIZES: [usize; 3] = [64, 128, 256];

/// What no kernel changes. It takes the host seconds to build, so several [`Hydro`]s share one.
pub(crate) struct HydroMesh {
    mesh: Mesh,
    side: usize,
    /// The nodes of the first plane of symmetry, as the peer takes them.
    plane: NumArray<u32>,
    cell_count: u32,
    node_count: u32,
    plane_count: u32,
}

impl HydroMesh {
    pub(crate) fn new(world: &World, queue: &RunQueue, side: usize) -> Result<Self> {
        let mesh = Mesh::new(world, queue, Cube { side, edge: side as f64 }, 0..side.pow(3))?;
        let plane = Vec::from_iter(mesh.planes[0].0.indices().iter().map(|&node| node as u32));
        Ok(Self {
            side,
            cell_count: mesh.cells.try_into()?,
            node_count: mesh.position.len().try_into()?,
            plane_count: plane.len().try_into()?,
            plane: NumArray::from_slice(queue, &plane)?,
            mesh,
        })
    }
}

pub(crate) struct Hydro<'a> {
    fixed: &'a HydroMesh,
    density: NumArray<f64>,
    energy: NumArray<f64>,
    /// Eight for each cell.
    force: NumArray<Real3>,
    position: NumArray<Real3>,
    velocity: NumArray<Real3>,
    mean_velocity: NumArray<Real3>,
    acceleration: NumArray<Real3>,
}

impl<'a> Hydro<'a> {
    pub(crate) fn new(fixed: &'a HydroMesh) -> Result<Self> {
        let (queue, cells) = (fixed.plane.queue(), fixed.mesh.cells);
        let on_nodes = || NumArray::zeros(queue, fixed.mesh.position.len());
        Ok(Self {
            fixed,
            density: NumArray::zeros(queue, cells)?,
            energy: NumArray::zeros(queue, cells)?,
            force: NumArray::zeros(queue, 8 * cells)?,
            position: on_nodes()?,
            velocity: on_nodes()?,
            mean_velocity: on_nodes()?,
            acceleration: on_nodes()?,
        })
    }
}

impl Arrays for Hydro<'_> {
    fn size(&self) -> String {
        format!("{}³ cells", self.fixed.side)
    }

    fn randomize(&mut self) -> Result<()> {
        draw(&mut self.density, 0, 2.0)?;
        draw(&mut self.energy, 1, 2.0)?;
        self.position.copy_from(&self.fixed.mesh.position)?;
        shake(&mut self.position, 2, 0.1)?;
        let Self { force, velocity, mean_velocity, acceleration, .. } = self;
        for (seed, array) in (3..).zip([force, velocity, mean_velocity, acceleration]) {
            array.fill(Real3::ZERO)?;
            shake(array, seed, 1.0)?;
        }
        Ok(())
    }

    fn differences(&self, other: &Self) -> Result<Vec<f64>> {
        Ok(vec![
            difference(&self.density, &other.density)?,
            difference(&self.energy, &other.energy)?,
            vector_difference(&self.force, &other.force)?,
            vector_difference(&self.position, &other.position)?,
            vector_difference(&self.velocity, &other.velocity)?,
            vector_difference(&self.mean_velocity, &other.mean_velocity)?,
            vector_difference(&self.acceleration, &other.acceleration)?,
        ])
    }

    fn cases<S: Sink>(&self) -> Vec<Case<Self, S>> {
        vec![
            self.push(),
            self.accelerate(),
            self.confine(),
            self.travel(),
            self.work(),
            self.contents(),
        ]
    }
}
