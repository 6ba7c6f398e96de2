use isofold_accelerator::kernel;

#[kernel]
fn narrow(i: usize, out: &mut f32, a: &[f64]) {
    let value: f64 = a[i];
    *out = value;
}

#[kernel]
fn truthy(count: u32) -> u32 {
    if count { 1 } else { 0 }
}

fn main() {}
