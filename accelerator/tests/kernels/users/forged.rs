// Each of these could break memory safety, so none may be a safe impl.

use isofold_accelerator::__kernel::*;

#[derive(Clone, Copy)]
struct Forged;

impl Typed for Forged {}
impl Value for Forged {}
impl Helper for Forged {}
impl Entry for Forged {}
impl Parameter for Forged {}
impl Bundle for Forged {}
impl Argument<Forged> for Forged {}
impl Input<f64> for Forged {}
impl Output<f64> for Forged {}

fn main() {}
