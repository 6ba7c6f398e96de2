//! `hydro`'s kernels over the nodes.

use isofold::RawArgument;

use super::{BLOCK_SIZES, Hydro, MASS, SOURCE, STEP};
use crate::cases::scheme::{CornersArgs, accelerate, confine, travel};
use crate::cases::{Case, Peer, Shape, Sink};

const CORNER_MASS: f64 = MASS / 8.0;

impl Hydro<'_> {
    pub(super) fn accelerate<S: Sink>(&self) -> Case<Self, S> {
        Case {
            name: "hydro: accelerate",
            // An index and a vector, for each corner and for each node.
            bytes: Some(28 * (self.force.len() + self.position.len())),
            index_bytes: None,
            call: |Self { fixed, force, acceleration, .. }, sink| {
                let (starts, of_nodes) = (&fixed.mesh.starts, &fixed.mesh.corners);
                let corners = CornersArgs { starts, of_nodes, force: &*force, mass: CORNER_MASS };
                sink.launch(0..acceleration.len(), accelerate(acceleration, corners))
            },
            peer: Peer {
                source: SOURCE,
                entry: "accelerate",
                arguments: |own| {
                    vec![
                        RawArgument::output(&mut own.acceleration),
                        RawArgument::input(&own.fixed.mesh.starts),
                        RawArgument::input(&own.fixed.mesh.corners),
                        RawArgument::input(&own.force),
                        RawArgument::value(&CORNER_MASS),
                        RawArgument::value(&own.fixed.node_count),
                    ]
                },
                shapes: Shape::flat(self.position.len(), &BLOCK_SIZES),
                results: 0,
                tolerance: 0.0,
            },
        }
    }

    /// A plane has so few nodes that this times the launch itself.
    pub(super) fn confine<S: Sink>(&self) -> Case<Self, S> {
        Case {
            name: "hydro: confine",
            bytes: None,
            index_bytes: None,
            call: |own, sink| {
                let (plane, normal) = &own.fixed.mesh.planes[0];
                sink.launch(plane, confine(&mut own.acceleration, *normal))
            },
            peer: Peer {
                source: SOURCE,
                entry: "confine",
                arguments: |own| {
                    vec![
                        RawArgument::output(&mut own.acceleration),
                        RawArgument::input(&own.fixed.plane),
                        RawArgument::value(&own.fixed.mesh.planes[0].1),
                        RawArgument::value(&own.fixed.plane_count),
                    ]
                },
                shapes: Shape::flat(self.fixed.plane.len(), &BLOCK_SIZES),
                results: 0,
                tolerance: 0.0,
            },
        }
    }

    pub(super) fn travel<S: Sink>(&self) -> Case<Self, S> {
        Case {
            name: "hydro: travel",
            // It reads three vectors and writes three.
            bytes: Some(6 * 24 * self.position.len()),
            index_bytes: None,
            call: |Self { position, velocity, mean_velocity, acceleration, .. }, sink| {
                let nodes = 0..position.len();
                sink.launch(nodes, travel(position, velocity, mean_velocity, &*acceleration, STEP))
            },
            peer: Peer {
                source: SOURCE,
                entry: "travel",
                arguments: |own| {
                    vec![
                        RawArgument::output(&mut own.position),
                        RawArgument::output(&mut own.velocity),
                        RawArgument::output(&mut own.mean_velocity),
                        RawArgument::input(&own.acceleration),
                        RawArgument::value(&STEP),
                        RawArgument::value(&own.fixed.node_count),
                    ]
                },
                shapes: Shape::flat(self.position.len(), &BLOCK_SIZES),
                results: 0,
                tolerance: 0.0,
            },
        }
    }
}
