//! The iteration. Every vector stays on the device, and only partial sums and ghosts leave it.

use anyhow::{Result, ensure};
use isofold::Reduction;
use isofold::prelude::*;

use crate::matrix::Matrix;

/// The solve ends when the residual is down to this part of the right-hand side.
pub(crate) const TOLERANCE: f64 = 1e-8;

/// `q = A p`, and the terms of `p·q`.
#[kernel]
fn multiply(
    i: usize,
    q: &mut f64,
    starts: &[u32],
    columns: &[u32],
    values: &[f64],
    p: &[f64],
) -> f64 {
    let (start, end) = (starts[i] as usize, starts[i + 1] as usize);
    let (columns, values) = (&columns[start..end], &values[start..end]);
    let mut sum = 0.0;
    for entry in 0..columns.len() {
        sum += values[entry] * p[columns[entry] as usize];
    }
    *q = sum;
    p[i] * sum
}

/// A step along `p`, and the terms of the new `r·r`.
#[kernel]
fn advance(i: usize, x: &mut f64, r: &mut f64, p: &[f64], q: &[f64], alpha: f64) -> f64 {
    *x += alpha * p[i];
    *r -= alpha * q[i];
    *r * *r
}

/// The next direction.
#[kernel]
fn turn(i: usize, p: &mut f64, r: &[f64], beta: f64) {
    *p = r[i] + beta * *p;
}

/// The operator of the dot products. The demo compares the two.
pub(crate) trait Summation: Reduction<f64, Output = f64> + Copy {
    /// The total of every rank's `parts`.
    fn total(world: &World, parts: &[Self::Partial]) -> Result<f64>;
}

impl Summation for Sum {
    fn total(world: &World, parts: &[ExactSum<f64>]) -> Result<f64> {
        let mut local = ExactSum::new();
        parts.iter().for_each(|part| local.merge(part));
        Ok(world.all_reduce_one(Sum, local)?.wait()?.value())
    }
}

impl Summation for FastSum {
    fn total(world: &World, parts: &[f64]) -> Result<f64> {
        Ok(world.all_reduce_one(FastSum, parts.iter().sum::<f64>())?.wait()?)
    }
}

/// Solves `A x = A·1` from `x = 0`.
pub(crate) struct Solver<'a, S> {
    sum: S,
    world: &'a World,
    queue: &'a RunQueue,
    /// Two, so that the interior's sum can be on its way while the border's is queued.
    reducers: [Reducer; 2],
    a: Matrix,
    x: NumArray<f64>,
    r: NumArray<f64>,
    p: NumArray<f64>,
    q: NumArray<f64>,
    r_dot_r: f64,
    b_dot_b: f64,
    iterations: usize,
}

impl<'a, S: Summation> Solver<'a, S> {
    pub(crate) fn new(sum: S, world: &'a World, queue: &'a RunQueue, a: Matrix) -> Result<Self> {
        let (owned, zeros) = (a.owned(), |len: usize| NumArray::zeros(queue, len));
        let mut solver = Self {
            sum,
            world,
            queue,
            reducers: [Reducer::new(queue)?, Reducer::new(queue)?],
            x: zeros(owned.end)?,
            r: zeros(owned.end)?,
            p: zeros(a.ghosts.end)?,
            q: zeros(owned.end)?,
            a,
            r_dot_r: 0.0,
            b_dot_b: 0.0,
            iterations: 0,
        };
        solver.p.fill(1.0)?;
        solver.multiply()?;
        let Self { x, r, p, q: b, reducers: [reducer, _], .. } = &mut solver;
        r.copy_from(&*b)?;
        p.slice_mut(owned.clone()).copy_from(&*b)?;
        // A step of no length gives `r·r` with a kernel that is needed anyway.
        let terms = advance(x, r, &*p, &*b, 0.0);
        let b_dot_b = S::total(world, &[reducer.partial(sum, owned, terms)?.wait()?])?;
        ensure!(b_dot_b.is_finite(), "the entries are too large: b·b overflows; scale the matrix");
        Ok(Self { r_dot_r: b_dot_b, b_dot_b, ..solver })
    }

    pub(crate) fn step(&mut self) -> Result<()> {
        self.iterations += 1;
        let (iteration, curvature) = (self.iterations, self.multiply()?);
        ensure!(
            curvature > 0.0 || curvature.is_nan(),
            "breakdown in iteration {iteration}: p·Ap = {curvature:e} is not positive, \
             so the matrix is not positive definite"
        );

        let terms = advance(&mut self.x, &mut self.r, &self.p, &self.q, self.r_dot_r / curvature);
        let local = self.reducers[0].partial(self.sum, self.a.owned(), terms)?.wait()?;
        let r_dot_r = S::total(self.world, &[local])?;
        ensure!(
            curvature.is_finite() && r_dot_r.is_finite(),
            "breakdown in iteration {iteration}: the numbers overflow; \
             check that the matrix is symmetric positive definite, or scale it"
        );

        self.queue.launch(self.a.owned(), turn(&mut self.p, &self.r, r_dot_r / self.r_dot_r))?;
        self.r_dot_r = r_dot_r;
        Ok(())
    }

    /// Sets `q = A p` and gives `p·q`. The interior rows are computed while the ghosts travel.
    fn multiply(&mut self) -> Result<f64> {
        let Self { a, p, q, reducers: [first, second], .. } = self;
        a.exchange.start(&*p)?;
        let terms = multiply(&mut *q, &a.starts, &a.columns, &a.values, &*p);
        let interior = first.partial(self.sum, a.interior.clone(), terms)?;
        a.exchange.finish(&mut *p)?;
        let terms = multiply(&mut *q, &a.starts, &a.columns, &a.values, &*p);
        let border = second.partial(self.sum, a.border.clone(), terms)?;
        S::total(self.world, &[interior.wait()?, border.wait()?])
    }

    pub(crate) fn has_converged(&self) -> bool {
        self.residual() <= TOLERANCE * self.b_dot_b.sqrt()
    }

    pub(crate) fn iterations(&self) -> usize {
        self.iterations
    }

    pub(crate) fn residual(&self) -> f64 {
        self.r_dot_r.sqrt()
    }

    pub(crate) fn relative_residual(&self) -> f64 {
        self.residual() / self.b_dot_b.sqrt()
    }

    pub(crate) fn sum_of_x(&mut self) -> Result<f64> {
        S::total(self.world, &[self.reducers[0].partial(self.sum, .., &self.x)?.wait()?])
    }
}
