use isofold_accelerator::{NumArray, RunQueue, kernel};

#[kernel]
fn shift(i: usize, out: &mut f64, input: &[f64]) {
    *out = input[i + 1];
}

#[kernel]
fn clear(_: usize, a: &mut f64, b: &mut f64) {
    (*a, *b) = (0.0, 0.0);
}

fn launches(queue: &RunQueue, mut u: NumArray<f64>) {
    let _ = queue.launch(0..4, shift(&mut u, &u));
    let _ = queue.launch(0..4, clear(u.slice_mut(..4), u.slice_mut(2..)));
}

fn main() {}
