//! The kernels of the topics `gpu_kernels` and `machine_code`, each with its hand-written CUDA peer.
//!
//! Both topics include this by its path. It is outside the library since it needs `examples/hydro`.

mod hydro;
mod interior;
mod line;
#[path = "../../../examples/hydro/mesh.rs"]
#[allow(dead_code, reason = "one rank has no ghosts")]
mod mesh;
mod peer;
#[path = "../../../examples/hydro/scheme.rs"]
mod scheme;
mod values;

use anyhow::{Context, Result};
use isofold::prelude::*;
use isofold::{Domain, Reduction, Terms};

pub(crate) use hydro::{Hydro, HydroMesh};
pub(crate) use interior::Interior;
pub(crate) use line::Line;
pub(crate) use peer::{Peer, Shape};

/// Some arrays, and the kernels that work on them.
pub(crate) trait Arrays: Sized {
    /// The size, as a table gives it.
    fn size(&self) -> String;

    /// Fills every array, outputs too, and with the same values each time.
    fn randomize(&mut self) -> Result<()>;

    /// For each array that a kernel writes, the largest difference over the largest magnitude. It
    /// is zero only for the same bits.
    fn differences(&self, other: &Self) -> Result<Vec<f64>>;

    fn cases<S: Sink>(&self) -> Vec<Case<Self, S>>;
}

/// A kernel on the arrays `A`, and its peer.
pub(crate) struct Case<A, S> {
    pub(crate) name: &'static str,
    /// The fewest bytes that it must move, if that is a fair measure of its work.
    pub(crate) bytes: Option<usize>,
    /// What a reduction loads for each index, or what a launch stores.
    pub(crate) index_bytes: Option<usize>,
    pub(crate) call: fn(&mut A, &mut S) -> Result<()>,
    pub(crate) peer: Peer<A>,
}

/// What a topic does with a kernel's call: run it, or look at its code.
pub(crate) trait Sink {
    fn launch<D: Domain, K: Kernel<Index = D::Index>>(
        &mut self,
        domain: D,
        kernel: K,
    ) -> Result<()>;

    fn reduce<D, T: Terms<D>, R: Reduction<T::Term, Output: Numbers>>(
        &mut self,
        operator: R,
        domain: D,
        terms: T,
    ) -> Result<()>;
}

/// The result of a reduction.
pub(crate) trait Numbers {
    fn numbers(self) -> Vec<f64>;
}

impl Numbers for f64 {
    fn numbers(self) -> Vec<f64> {
        vec![self]
    }
}

impl Numbers for (f64, f64) {
    fn numbers(self) -> Vec<f64> {
        vec![self.0, self.1]
    }
}

/// How large the arrays are: 2 to this power of elements, or about that.
#[derive(Clone, Copy)]
pub(crate) struct Power(u32);

impl Power {
    /// From the program's argument. The peers' 32-bit indices set the upper limit.
    pub(crate) fn parse(argument: Option<String>, default: u32) -> Result<Self> {
        let power = argument.map_or(Some(default), |text| text.parse().ok());
        power.filter(|power| (9..=30).contains(power)).map(Self).context("POWER must be 9 to 30")
    }

    pub(crate) fn len(self) -> usize {
        1 << self.0
    }

    pub(crate) fn cube(self) -> [usize; 3] {
        [self.side(); 3]
    }

    /// A box whose rows start at every alignment, and end part of the way through a warp.
    pub(crate) fn odd_box(self) -> [usize; 3] {
        let side = self.side();
        [side * 5 / 4, side + 2, side * 3 / 4 + 4].map(|extent| extent | 1)
    }

    /// A cell of `hydro` takes about as much memory as 64 elements.
    pub(crate) fn hydro_side(self) -> usize {
        self.side() / 4
    }

    fn side(self) -> usize {
        (self.len() as f64).cbrt().round() as usize
    }
}
