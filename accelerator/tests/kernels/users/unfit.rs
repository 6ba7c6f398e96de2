// A line with a mark must have an error with those words, and no other line may have one.

use isofold::prelude::*;

#[kernel]
fn mixed(i: usize, out: &mut f64, a: &[f64], b: &[f32]) {
    *out = a[i] + b[i]; //~ no arithmetic between `f64` and `f32`
}

#[kernel]
fn writes_an_input(i: usize, a: &[f64]) {
    a[i] = 0.0; //~ as mutable
}

#[kernel]
fn writes_a_neighbour(i: usize, mut u: InPlace<f64>) {
    u[i + 1] = 0.0; //~ can only read single elements
}

#[kernel]
fn adds_references(_: usize, out: &mut f64, a: &[f64]) {
    for x in a {
        *out += x; //~ no arithmetic between `f64` and `&f64`
    }
}

#[kernel]
fn too_wide(x: u64) -> u64 {
    (x as u128) as u64 //~ cannot use the type `u128`
}

#[derive(Clone, Copy)]
struct Underived {
    x: f64,
}

#[kernel]
fn builds_underived(x: f64) -> f64 {
    let value = Underived { x }; //~ cannot use the type `Underived`
    value.x
}

#[kernel]
fn indexes_by_int(a: &[f64], i: u32) -> f64 {
    a[i] //~ mismatched types
}

#[kernel]
fn returns_another_type(x: f32) -> f64 {
    x * x //~ mismatched types
}

fn ordinary(x: f64) -> f64 {
    x
}

#[kernel]
fn calls_ordinary(x: f64) -> f64 {
    ordinary(x) //~ `ordinary`
}

#[kernel]
fn copy([j, i]: [usize; 2], out: &mut f64, u: Grid<f64, 2>) {
    *out = u[[j, i]];
}

fn launches(queue: &RunQueue, mut out: NumArray<f64>, u: NumArray<f64>, v: NumArray<f32>) {
    let _ = queue.launch(0..4, copy(&mut out, &u)); //~ `[usize; 2]`
    let _ = queue.launch([0..4, 0..4], copy(&out, &u)); //~ is not an output of `f64`
    let _ = queue.launch([0..4, 0..4], copy(&mut out, &v)); //~ is not an input of `f64`
}

#[kernel]
fn pair(i: usize) -> (f64, f64) {
    (i as f64, 1.0)
}

fn reductions(reducer: &mut Reducer, u: NumArray<f64>) {
    let _ = reducer.reduce(Sum, 0..4, pair()); //~ does not reduce terms of type `(f64, f64)`
    let _ = reducer.reduce(Sum, .., u); //~ cannot be reduced over the domain
}

fn main() {}
