#![forbid(unsafe_code)]

use library::{Kernel, KernelStruct, NumArray, Runner, kernel};

#[derive(KernelStruct)]
struct Line<'a> {
    x: &'a [f64],
    slope: f64,
}

#[kernel]
fn squares(i: usize, out: &mut f64, line: Line<'_>) {
    // In edition 2021 this `mut` binds a copy.
    let (mut y, _) = &(line.slope, 0);
    y *= line.x[i];
    *out = y.powi(2);
}

fn main() {
    let queue = Runner::host().unwrap().queue().unwrap();
    let x = NumArray::from_slice(&queue, &[1.0, 2.0]).unwrap();
    let mut out = NumArray::<f64>::zeros(&queue, 2).unwrap();
    queue.launch(0..2, squares(&mut out, LineArgs { x: &x, slope: 3.0 })).unwrap();
    squares(&mut out, LineArgs { x: &x, slope: 3.0 }).source().unwrap();
    print!("{:?}", out.to_vec().unwrap());
}
