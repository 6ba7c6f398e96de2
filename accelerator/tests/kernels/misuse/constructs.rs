use isofold_accelerator::kernel;

#[kernel]
fn closure(i: usize, out: &mut f64) {
    let twice = |x: f64| 2.0 * x;
    *out = twice(i as f64);
}

#[kernel]
fn printing(i: usize) {
    println!("{i}");
}

#[kernel]
fn unknown_method(i: usize, out: &mut f64) {
    *out = (i as f64).asinh();
}

#[kernel]
fn factorial(n: u64) -> u64 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

#[kernel]
fn capital(r: f64) -> f64 {
    W(r)
}

#[kernel]
fn backwards(out: &mut [f64]) {
    for k in (0..8).step_by(2).rev() {
        out[k] = 0.0;
    }
}

#[kernel]
fn configured(x: f64) -> f64 {
    let terms = [
        #[cfg(any())]
        x,
        #[cfg_attr(true, allow(unused), cfg_attr(all(), cfg(any())))]
        x,
        #[cfg_attr(any(), cfg(any()))]
        1.0,
    ];
    terms[0]
}

fn main() {}
