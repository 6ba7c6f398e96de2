//! Conjugate gradients as one would write them by hand: the same three fused passes, on rayon,
//! with plain sums.

use rayon::prelude::*;

use crate::rows::Rows;

/// Rows in one of rayon's tasks.
const BLOCK: usize = 4096;
/// Separate running sums, which let the compiler vectorize.
const LANES: usize = 8;

/// Solves `A x = A·1` from `x = 0`.
pub(crate) struct PlainSolver {
    a: Rows,
    x: Vec<f64>,
    r: Vec<f64>,
    p: Vec<f64>,
    q: Vec<f64>,
    r_dot_r: f64,
}

impl PlainSolver {
    pub(crate) fn new(a: Rows) -> Self {
        let mut b = vec![0.0; a.order];
        multiply(&a, &vec![1.0; a.order], &mut b);
        let (x, r_dot_r) = (vec![0.0; a.order], b.iter().map(|b| b * b).sum());
        Self { a, x, r: b.clone(), p: b.clone(), q: b, r_dot_r }
    }

    pub(crate) fn step(&mut self) {
        let Self { a, x, r, p, q, r_dot_r } = self;
        let alpha = *r_dot_r / multiply(a, p, q);
        let next: f64 = (x.par_chunks_mut(BLOCK), r.par_chunks_mut(BLOCK))
            .into_par_iter()
            .zip((p.par_chunks(BLOCK), q.par_chunks(BLOCK)))
            .map(|((x, r), (p, q))| advance(x, r, p, q, alpha))
            .sum();
        let beta = next / *r_dot_r;
        p.par_chunks_mut(BLOCK).zip(r.par_chunks(BLOCK)).for_each(|(p, r)| {
            p.iter_mut().zip(r).for_each(|(p, r)| *p = r + beta * *p);
        });
        *r_dot_r = next;
    }

    pub(crate) fn residual(&self) -> f64 {
        self.r_dot_r.sqrt()
    }
}

/// Sets `q = A p` and gives `p·q`.
fn multiply(a: &Rows, p: &[f64], q: &mut [f64]) -> f64 {
    let block = |(number, q): (usize, &mut [f64])| {
        let (starts, own) = (&a.starts[number * BLOCK..], &p[number * BLOCK..]);
        let mut p_dot_q = 0.0;
        for ((q, ends), own) in q.iter_mut().zip(starts.windows(2)).zip(own) {
            let entries = ends[0] as usize..ends[1] as usize;
            let row = a.values[entries.clone()].iter().zip(&a.columns[entries]);
            *q = row.fold(0.0, |sum, (value, &column)| sum + value * p[column as usize]);
            p_dot_q += own * *q;
        }
        p_dot_q
    };
    q.par_chunks_mut(BLOCK).enumerate().map(block).sum()
}

/// Steps along `p`, and gives this block's part of the new `r·r`.
fn advance(x: &mut [f64], r: &mut [f64], p: &[f64], q: &[f64], alpha: f64) -> f64 {
    for ((x, r), (p, q)) in x.iter_mut().zip(&mut *r).zip(p.iter().zip(q)) {
        *x += alpha * p;
        *r -= alpha * q;
    }
    let (vectors, rest) = r.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for vector in vectors {
        sums.iter_mut().zip(vector).for_each(|(sum, r)| *sum += r * r);
    }
    sums.into_iter().chain(rest.iter().map(|r| r * r)).sum()
}
