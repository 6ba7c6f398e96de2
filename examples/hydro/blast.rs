//! One rank's part of the blast, and the order of a step.

use anyhow::Result;
use isofold::prelude::*;

use super::mesh::{Cube, Mesh};
use super::scheme::{CornersArgs, GasArgs, NodesArgs};
use super::scheme::{accelerate, confine, contents, push, travel, work};
use crate::common::share;
use crate::common::simulation::Simulation;

/// The arrays of a cell and of a node, and the density's copies on their way to the file.
pub(crate) const BYTES_PER_CELL: usize = 240 + 132 + 24;

/// The cube starts as cold gas of density 1, with the origin at one corner.
const EDGE: f64 = 1.2;

/// An eighth of the energy that puts Sedov's front at radius 1 at time 1.
const ENERGY: f64 = 0.851072 / 8.0;

pub(crate) struct Blast<'a> {
    world: &'a World,
    queue: &'a RunQueue,
    reducer: Reducer,
    mesh: Mesh,
    /// Of each cell.
    mass: f64,
    density: NumArray<f64>,
    energy: NumArray<f64>,
    /// A row of eight for each cell, and for each ghost.
    force: NumArray<Real3>,
    acceleration: NumArray<Real3>,
    velocity: NumArray<Real3>,
    /// Over the last step.
    mean_velocity: NumArray<Real3>,
    /// The longest step that this rank's cells allow.
    stable_step: f64,
}

impl<'a> Blast<'a> {
    /// The blast on `side`³ cells, with all its energy in the one at the origin.
    pub(crate) fn new(world: &'a World, queue: &'a RunQueue, side: usize) -> Result<Self> {
        let owned = share(side.pow(3), world.rank(), world.size());
        let mesh = Mesh::new(world, queue, Cube { side, edge: EDGE }, owned.clone())?;
        let (cells, nodes) = (mesh.cells, mesh.position.len());
        let mut blast = Self {
            world,
            queue,
            reducer: Reducer::new(queue)?,
            mass: EDGE * EDGE * EDGE / side.pow(3) as f64,
            density: NumArray::zeros(queue, cells)?,
            energy: NumArray::zeros(queue, cells)?,
            force: NumArray::zeros(queue, [cells + mesh.ghost_cells, 8])?,
            acceleration: NumArray::zeros(queue, nodes)?,
            velocity: NumArray::zeros(queue, nodes)?,
            mean_velocity: NumArray::zeros(queue, nodes)?,
            mesh,
            stable_step: 0.0,
        };
        if owned.contains(&0) {
            blast.energy.slice_mut(..1).fill(ENERGY / blast.mass)?;
        }
        // A step of no length finds the density and the first stable step.
        blast.work(0.0)?;
        Ok(blast)
    }

    fn work(&mut self, step: f64) -> Result<()> {
        let Self { mesh, density, energy, mean_velocity, .. } = self;
        let gas = GasArgs { mass: self.mass, density, energy };
        let (of_cells, position) = (&mesh.nodes_of_cells, &mesh.position);
        let nodes = NodesArgs { of_cells, position, velocity: &*mean_velocity };
        let steps = work(gas, &self.force, nodes, step);
        self.stable_step = self.reducer.reduce(Min, 0..mesh.cells, steps)?.wait()?;
        Ok(())
    }
}

impl Simulation for Blast<'_> {
    fn step(&mut self, longest: f64) -> Result<f64> {
        let step = self.world.all_reduce_one(Min, self.stable_step)?.wait()?;
        let step = step.clamp(f64::NEG_INFINITY, longest);
        let Self { queue, mesh, density, energy, force, acceleration, velocity, .. } = self;

        let gas = GasArgs { mass: self.mass, density, energy };
        let (of_cells, position) = (&mesh.nodes_of_cells, &mesh.position);
        let nodes = NodesArgs { of_cells, position, velocity: &*velocity };
        queue.launch(0..mesh.cells, push(&mut *force, gas, nodes, step))?;

        // Each corner's force travels on its own. Sums over a rank's cells would depend on the split.
        mesh.ghosts.exchange(&mut *force)?;

        let (starts, of_nodes, all) = (&mesh.starts, &mesh.corners, 0..mesh.position.len());
        let corners = CornersArgs { starts, of_nodes, force: &*force, mass: self.mass / 8.0 };
        queue.launch(all.clone(), accelerate(&mut *acceleration, corners))?;
        for (plane, normal) in &mesh.planes {
            queue.launch(plane, confine(&mut *acceleration, *normal))?;
        }
        let (position, mean_velocity) = (&mut mesh.position, &mut self.mean_velocity);
        queue.launch(all, travel(position, velocity, mean_velocity, &*acceleration, step))?;

        self.work(step)?;
        Ok(step)
    }

    fn totals(&mut self) -> Result<(f64, f64)> {
        let Self { mesh, density, energy, velocity, .. } = self;
        let gas = GasArgs { mass: self.mass, density, energy };
        let (of_cells, position) = (&mesh.nodes_of_cells, &mesh.position);
        let terms = contents(gas, NodesArgs { of_cells, position, velocity: &*velocity });
        let mine = self.reducer.partial((Sum, Sum), 0..mesh.cells, terms)?.wait()?;
        let (mass, energy) = self.world.all_reduce_one((Sum, Sum), mine)?.wait()?;
        Ok((mass.value(), energy.value()))
    }

    fn field(&self) -> Result<Vec<f64>> {
        Ok(self.density.to_vec()?)
    }
}
