use isofold::prelude::*;

#[kernel]
fn nested(i: usize) -> ((usize, usize), usize) {
    ((i, i), i)
}

#[kernel]
fn hungry(i: usize) -> f64 {
    [[1.0; 128]; 129][i][i]
}

fn main() {
    let mut reducer = Reducer::new(&Runner::host().unwrap().queue().unwrap()).unwrap();
    let _ = reducer.reduce(((Sum, Max), Min), 0..4, nested());
    let _ = reducer.reduce(Sum, 0..4, hungry());
}
