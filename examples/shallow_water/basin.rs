//! One rank's band of rows, and the order of a step.
//!
//! Every array has a halo of one cell. A halo row is a neighbour's row or the image in a wall.

use std::ops::Range;

use anyhow::Result;
use isofold::prelude::*;

use super::scheme::{WaterArgs, advance, contents, flux_along_x, flux_along_y, reflect};
use crate::common::share;
use crate::common::simulation::Simulation;

/// The four arrays, and the depth's copies on their way to the file.
pub(crate) const BYTES_PER_CELL: usize = 72 + 24;

/// The part of a cell that the fastest wave crosses in a step. Two directions allow up to a half.
const COURANT: f64 = 0.45;

type Cells = [Range<usize>; 2];

pub(crate) struct Basin<'a> {
    world: &'a World,
    queue: &'a RunQueue,
    reducer: Reducer,
    ghosts: GhostExchange,
    rows: usize,
    side: usize,
    /// The halo cells behind each wall, and the way to the water.
    walls: Vec<(Cells, [isize; 2])>,
    depth: NumArray<f64>,
    momentum: NumArray<Real2>,
    along_x: NumArray<Real3>,
    along_y: NumArray<Real3>,
    /// The speed of this rank's fastest wave.
    fastest: f64,
}

impl<'a> Basin<'a> {
    /// Still water on `side` × `side` cells. `first_depth` takes an offset from the middle.
    pub(crate) fn new(
        world: &'a World,
        queue: &'a RunQueue,
        side: usize,
        first_depth: impl Fn(Real2) -> f64,
    ) -> Result<Self> {
        let band = share(side, world.rank(), world.size());
        let rows = band.len();

        let mut walls =
            vec![([1..rows + 1, 0..1], [0, 1]), ([1..rows + 1, side + 1..side + 2], [0, -1])];
        let mut needed = Vec::new();
        match band.start {
            0 => walls.push(([0..1, 1..side + 1], [1, 0])),
            start => needed.push((start as u64 - 1, 0)),
        }
        match band.end {
            end if end == side => walls.push(([rows + 1..rows + 2, 1..side + 1], [-1, 0])),
            end => needed.push((end as u64, rows + 1)),
        }
        let owned = band.clone().map(|row| row as u64).zip(1..);

        let shape = [rows + 2, side + 2];
        let offset = |index: usize| (index as f64 - 0.5 * (side + 1) as f64) / side as f64;
        let depth: Vec<_> = (band.start..band.end + 2)
            .flat_map(|j| (0..side + 2).map(move |i| Real2::new(offset(i), offset(j))))
            .map(first_depth)
            .collect();
        let mut basin = Self {
            world,
            queue,
            reducer: Reducer::new(queue)?,
            ghosts: GhostExchange::with_positions(world, owned, needed)?,
            rows,
            side,
            walls,
            depth: NumArray::from_slice(queue, &depth)?.reshape(shape)?,
            momentum: NumArray::zeros(queue, shape)?,
            along_x: NumArray::zeros(queue, shape)?,
            along_y: NumArray::zeros(queue, shape)?,
            fastest: 0.0,
        };
        // A step of no length finds the fastest wave.
        basin.advance(0.0)?;
        Ok(basin)
    }

    fn cells(&self) -> Cells {
        [1..self.rows + 1, 1..self.side + 1]
    }

    fn advance(&mut self, step: f64) -> Result<()> {
        let (cells, ratio) = (self.cells(), step * self.side as f64);
        let Self { depth, momentum, along_x, along_y, .. } = self;
        let speeds = advance(depth, momentum, &*along_x, &*along_y, ratio);
        self.fastest = self.reducer.reduce(Max, cells, speeds)?.wait()?;
        Ok(())
    }
}

impl Simulation for Basin<'_> {
    fn step(&mut self, longest: f64) -> Result<f64> {
        let (queue, rows, side) = (self.queue, self.rows, self.side);
        let fastest = self.world.all_reduce_one(Max, self.fastest)?;

        // The fluxes along x need no other rank's rows, so they are found while those travel.
        self.ghosts.start((&self.depth, &self.momentum))?;
        for (halo, inward) in &self.walls {
            queue.launch(halo.clone(), reflect(&mut self.depth, &mut self.momentum, *inward))?;
        }
        let water = WaterArgs { depth: &self.depth, momentum: &self.momentum };
        queue.launch([1..rows + 1, 1..side + 2], flux_along_x(&mut self.along_x, water))?;
        self.ghosts.finish((&mut self.depth, &mut self.momentum))?;

        let water = WaterArgs { depth: &self.depth, momentum: &self.momentum };
        queue.launch([1..rows + 2, 1..side + 1], flux_along_y(&mut self.along_y, water))?;

        let step = (COURANT / (side as f64 * fastest.wait()?)).clamp(0.0, longest);
        self.advance(step)?;
        Ok(step)
    }

    fn totals(&mut self) -> Result<(f64, f64)> {
        let water = WaterArgs { depth: &self.depth, momentum: &self.momentum };
        let terms = contents(water, (self.side.pow(2) as f64).recip());
        let mine = self.reducer.partial((Sum, Sum), self.cells(), terms)?.wait()?;
        let (mass, energy) = self.world.all_reduce_one((Sum, Sum), mine)?.wait()?;
        Ok((mass.value(), energy.value()))
    }

    fn field(&self) -> Result<Vec<f64>> {
        let rows = self.depth.slice(1..=self.rows).read()?;
        Ok(rows.chunks(self.side + 2).flat_map(|row| &row[1..=self.side]).copied().collect())
    }
}
