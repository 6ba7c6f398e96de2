//! The kernels: a staggered scheme, with velocity at the nodes and an ideal gas in the cells.
//!
//! The corner forces that push the nodes also do the work on the cells, so energy is conserved to
//! rounding.

use isofold::prelude::*;

const GAMMA: f64 = 1.4;

/// The part of a cell's width that the fastest signal crosses in a step.
const COURANT: f64 = 0.6;

/// The viscosity's speed, as parts of the sound speed and of the jump in velocity across a cell.
const LINEAR: f64 = 0.3;
const QUADRATIC: f64 = 1.0;

/// The corners of each face, anticlockwise from outside.
const FACES: [[usize; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// What one cell holds. `energy` is internal, and for each unit of mass.
#[derive(KernelStruct)]
pub(crate) struct Gas<'a> {
    pub(crate) mass: f64,
    pub(crate) density: &'a mut f64,
    pub(crate) energy: &'a mut f64,
}

/// The nodes, as cells see them.
#[derive(KernelStruct)]
pub(crate) struct Nodes<'a> {
    pub(crate) of_cells: &'a [[u32; 8]],
    pub(crate) position: &'a [Real3],
    pub(crate) velocity: &'a [Real3],
}

/// The cells' corners, as nodes see them.
#[derive(KernelStruct)]
pub(crate) struct Corners<'a> {
    pub(crate) starts: &'a [u32],
    pub(crate) of_nodes: &'a [u32],
    pub(crate) force: &'a [Real3],
    pub(crate) mass: f64,
}

/// A cell's forces on its eight nodes, half way through the step.
#[kernel]
pub(crate) fn push(cell: usize, force: &mut [Real3; 8], gas: Gas<'_>, nodes: Nodes<'_>, step: f64) {
    let shape = shape(&nodes, cell, 0.5 * step);
    let density = gas.mass / shape.volume;
    let energy = gas.energy.max(0.0) * (density / *gas.density).powf(GAMMA - 1.0);
    let pressure = (GAMMA - 1.0) * density * energy;

    // Drawing each corner towards the mean velocity spreads shocks and damps hourglass modes.
    let face = shape.volume / shape.width;
    let drag = 0.5 * density * face * viscous_speed(&shape, sound_speed(energy));
    let mut mean = Real3::ZERO;
    for velocity in shape.velocity {
        mean += 0.125 * velocity;
    }
    for c in 0..8 {
        force[c] = pressure * shape.area[c] + drag * (mean - shape.velocity[c]);
    }
}

/// Adds a node's corner forces in global order, so every rank that keeps it gets the same bits.
#[kernel]
pub(crate) fn accelerate(node: usize, acceleration: &mut Real3, corners: Corners<'_>) {
    let (start, end) = (corners.starts[node] as usize, corners.starts[node + 1] as usize);
    let mut force = Real3::ZERO;
    for entry in start..end {
        force += corners.force[corners.of_nodes[entry] as usize];
    }
    *acceleration = force / ((end - start) as f64 * corners.mass);
}

/// Keeps a node in a plane of symmetry.
#[kernel]
pub(crate) fn confine(_: usize, acceleration: &mut Real3, normal: Real3) {
    *acceleration -= acceleration.dot(normal) * normal;
}

#[kernel]
pub(crate) fn travel(
    node: usize,
    position: &mut Real3,
    velocity: &mut Real3,
    mean_velocity: &mut Real3,
    acceleration: &[Real3],
    step: f64,
) {
    *mean_velocity = *velocity + 0.5 * step * acceleration[node];
    *position += step * *mean_velocity;
    *velocity += step * acceleration[node];
}

/// Takes from a cell the work that its forces did on nodes at their mean velocity. Gives the
/// longest next step that it allows, which is negative if it has turned inside out.
#[kernel]
pub(crate) fn work(
    cell: usize,
    gas: Gas<'_>,
    force: &[[Real3; 8]],
    nodes: Nodes<'_>,
    step: f64,
) -> f64 {
    let shape = shape(&nodes, cell, 0.0);
    let mut power = 0.0;
    for c in 0..8 {
        power += force[cell][c].dot(shape.velocity[c]);
    }
    *gas.energy -= step * power / gas.mass;
    *gas.density = gas.mass / shape.volume;

    let sound = sound_speed(*gas.energy);
    COURANT * shape.width / (sound + 2.0 * viscous_speed(&shape, sound))
}

/// A cell's mass, and its energy with its corners' part of the nodes'. So no node needs an owner.
#[kernel]
pub(crate) fn contents(cell: usize, gas: Gas<'_>, nodes: Nodes<'_>) -> (f64, f64) {
    let shape = shape(&nodes, cell, 0.0);
    let mut energy = *gas.energy;
    for velocity in shape.velocity {
        energy += 0.125 * 0.5 * velocity.dot(velocity);
    }
    (*gas.density * shape.volume, gas.mass * energy)
}

#[derive(Clone, Copy, KernelStruct)]
struct Shape {
    velocity: [Real3; 8],
    /// A quarter of the outward area of the three faces at each corner.
    area: [Real3; 8],
    volume: f64,
    /// The volume over the largest face.
    width: f64,
}

/// A cell once its nodes have coasted for the time `ahead`.
#[kernel]
fn shape(nodes: &Nodes<'_>, cell: usize, ahead: f64) -> Shape {
    let (mut position, mut velocity) = ([Real3::ZERO; 8], [Real3::ZERO; 8]);
    for c in 0..8 {
        let node = nodes.of_cells[cell][c] as usize;
        velocity[c] = nodes.velocity[node];
        position[c] = nodes.position[node] + ahead * velocity[c];
    }
    let (mut area, mut largest) = ([Real3::ZERO; 8], 0.0_f64);
    for face in FACES {
        let [a, b, c, d] = face;
        let quarter = 0.125 * (position[c] - position[a]).cross(position[d] - position[b]);
        largest = largest.max(quarter.dot(quarter));
        for corner in face {
            area[corner] += quarter;
        }
    }
    let mut volume = 0.0;
    for c in 1..8 {
        volume += area[c].dot(position[c] - position[0]);
    }
    volume /= 3.0;
    Shape { velocity, area, volume, width: volume / (4.0 * largest.sqrt()) }
}

#[kernel]
fn sound_speed(energy: f64) -> f64 {
    (GAMMA * (GAMMA - 1.0) * energy.max(0.0)).sqrt()
}

#[kernel]
fn viscous_speed(shape: &Shape, sound: f64) -> f64 {
    let mut growth = 0.0;
    for c in 0..8 {
        growth += shape.area[c].dot(shape.velocity[c]);
    }
    let jump = (-growth * shape.width / shape.volume).max(0.0);
    LINEAR * sound + QUADRATIC * jump
}
