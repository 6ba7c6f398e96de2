//! `hydro`'s kernels over the cells. They do too much arithmetic for bytes to measure them.

use isofold::RawArgument;
use isofold::prelude::*;

use super::{BLOCK_SIZES, Hydro, MASS, SOURCE, STEP};
use crate::cases::scheme::{GasArgs, NodesArgs, contents, push, work};
use crate::cases::values::PLAIN_SUM_ERROR;
use crate::cases::{Case, Peer, Shape, Sink};

/// The peer calls CUDA's `pow`, whose last bits are not isofold's.
const POW_ERROR: f64 = 1e-14;

/// The index, position and velocity of each of a cell's nodes.
const SHAPE_BYTES: usize = 8 * (4 + 24 + 24);

impl Hydro<'_> {
    pub(super) fn push<S: Sink>(&self) -> Case<Self, S> {
        Case {
            name: "hydro: push",
            bytes: None,
            index_bytes: None,
            call: |Self { fixed, density, energy, force, position, velocity, .. }, sink| {
                let gas = GasArgs { mass: MASS, density, energy };
                let of_cells = &fixed.mesh.nodes_of_cells;
                let nodes = NodesArgs { of_cells, position: &*position, velocity: &*velocity };
                sink.launch(0..fixed.mesh.cells, push(force, gas, nodes, STEP))
            },
            peer: Peer {
                source: SOURCE,
                entry: "push",
                arguments: |own| {
                    vec![
                        RawArgument::output(&mut own.force),
                        RawArgument::input(&own.density),
                        RawArgument::input(&own.energy),
                        RawArgument::input(&own.fixed.mesh.nodes_of_cells),
                        RawArgument::input(&own.position),
                        RawArgument::input(&own.velocity),
                        RawArgument::value(&MASS),
                        RawArgument::value(&STEP),
                        RawArgument::value(&own.fixed.cell_count),
                    ]
                },
                shapes: Shape::flat(self.density.len(), &BLOCK_SIZES),
                results: 0,
                tolerance: POW_ERROR,
            },
        }
    }

    pub(super) fn work<S: Sink>(&self) -> Case<Self, S> {
        Case {
            name: "hydro: work, `Min`",
            bytes: None,
            index_bytes: Some(SHAPE_BYTES + 8 * 24 + 8),
            call: |Self { fixed, density, energy, force, position, velocity, .. }, sink| {
                let gas = GasArgs { mass: MASS, density, energy };
                let of_cells = &fixed.mesh.nodes_of_cells;
                let nodes = NodesArgs { of_cells, position: &*position, velocity: &*velocity };
                sink.reduce(Min, 0..fixed.mesh.cells, work(gas, &*force, nodes, STEP))
            },
            peer: Peer {
                source: SOURCE,
                entry: "work",
                arguments: |own| {
                    vec![
                        RawArgument::output(&mut own.density),
                        RawArgument::output(&mut own.energy),
                        RawArgument::input(&own.force),
                        RawArgument::input(&own.fixed.mesh.nodes_of_cells),
                        RawArgument::input(&own.position),
                        RawArgument::input(&own.velocity),
                        RawArgument::value(&MASS),
                        RawArgument::value(&STEP),
                        RawArgument::value(&own.fixed.cell_count),
                    ]
                },
                shapes: self.reduction_shapes(),
                results: 1,
                tolerance: 0.0,
            },
        }
    }

    pub(super) fn contents<S: Sink>(&self) -> Case<Self, S> {
        Case {
            name: "hydro: contents, `(Sum, Sum)`",
            bytes: None,
            index_bytes: Some(SHAPE_BYTES + 2 * 8),
            call: |Self { fixed, density, energy, position, velocity, .. }, sink| {
                let gas = GasArgs { mass: MASS, density, energy };
                let of_cells = &fixed.mesh.nodes_of_cells;
                let nodes = NodesArgs { of_cells, position: &*position, velocity: &*velocity };
                sink.reduce((Sum, Sum), 0..fixed.mesh.cells, contents(gas, nodes))
            },
            peer: Peer {
                source: SOURCE,
                entry: "contents",
                arguments: |own| {
                    vec![
                        RawArgument::input(&own.density),
                        RawArgument::input(&own.energy),
                        RawArgument::input(&own.fixed.mesh.nodes_of_cells),
                        RawArgument::input(&own.position),
                        RawArgument::input(&own.velocity),
                        RawArgument::value(&MASS),
                        RawArgument::value(&own.fixed.cell_count),
                    ]
                },
                shapes: self.reduction_shapes(),
                results: 2,
                tolerance: PLAIN_SUM_ERROR,
            },
        }
    }

    /// Registers decide how many blocks fit at once, so these suit several counts.
    fn reduction_shapes(&self) -> Vec<Shape> {
        let choices = [(128, 3), (128, 4), (128, 5), (128, 12), (128, 60), (256, 2)];
        Shape::striding(self.density.queue(), self.density.len(), &choices)
    }
}
