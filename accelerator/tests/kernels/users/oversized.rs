use isofold::prelude::*;

#[kernel]
fn nested(i: usize) -> ((usize, usize), usize) {
    ((i, i), i)
}

#[kernel]
fn hungry(i: usize) -> f64 {
    [[1.0; 128]; 129][i][i]
}

#[derive(Clone, Copy)]
#[repr(C, align(4096))]
struct Page([u8; 4096]);

// SAFETY: it is bytes, with no padding.
unsafe impl isofold::Zeroable for Page {}
// SAFETY: as above.
unsafe impl isofold::Pod for Page {}

fn main() {
    let _ = Constant::new(&Runner::host().unwrap().queue().unwrap(), &Page([0; 4096]));
    let mut reducer = Reducer::new(&Runner::host().unwrap().queue().unwrap()).unwrap();
    let _ = reducer.reduce(((Sum, Max), Min), 0..4, nested());
    let _ = reducer.reduce(Sum, 0..4, hungry());
}
