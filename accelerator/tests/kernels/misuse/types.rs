use isofold_accelerator::{Grid, NumArray, RunQueue, kernel};

#[kernel]
fn mixed(i: usize, out: &mut f64, a: &[f64], b: &[f32]) {
    *out = a[i] + b[i];
}

#[kernel]
fn writes_an_input(i: usize, a: &[f64]) {
    a[i] = 0.0;
}

#[kernel]
fn copy([j, i]: [usize; 2], out: &mut f64, u: Grid<f64, 2>) {
    *out = u[[j, i]];
}

fn launches(queue: &RunQueue, mut out: NumArray<f64>, u: NumArray<f64>) {
    let _ = queue.launch(0..4, copy(&mut out, &u));
}

fn main() {}
