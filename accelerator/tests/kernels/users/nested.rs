use isofold::prelude::*;

#[kernel]
fn nested(i: usize) -> ((usize, usize), usize) {
    ((i, i), i)
}

fn main() {
    let mut reducer = Reducer::new(&Runner::host().unwrap().queue().unwrap()).unwrap();
    let _ = reducer.reduce(((Sum, Max), Min), 0..4, nested());
}
