//! The fastest plain loops. They are in intrinsics, since compilers vectorize them unreliably.

/// Eight independent sums of vectors of terms, where a term is the product over the `inputs`.
macro_rules! plain_loop {
    ($feature:literal, $lanes:literal: $splat:ident $load:ident $multiply:ident $add:ident) => {
        #[target_feature(enable = $feature)]
        pub(super) fn sum_of_products<const N: usize>(inputs: [&[f64]; N]) -> f64 {
            let len = inputs[0].len();
            let inputs = inputs.map(|input| &input[..len]);
            let term = |start: usize| {
                // SAFETY: both loops below stop a whole vector before the end of each input.
                let load = |input: &[f64]| unsafe { $load(input.as_ptr().add(start)) };
                inputs[1..].iter().fold(load(inputs[0]), |a, b| $multiply(a, load(b)))
            };
            let (mut sums, mut next) = ([$splat(0.0); 8], 0);
            while next + 8 * $lanes <= len {
                for sum in &mut sums {
                    *sum = $add(*sum, term(next));
                    next += $lanes;
                }
            }
            while next + $lanes <= len {
                sums[0] = $add(sums[0], term(next));
                next += $lanes;
            }
            let [a, b, c, d, e, f, g, h] = sums;
            let total = $add($add($add(a, b), $add(c, d)), $add($add(e, f), $add(g, h)));
            // SAFETY: a vector is this many `f64`s.
            let mut lanes: [f64; $lanes] = unsafe { std::mem::transmute(total) };
            for width in [4, 2, 1].into_iter().filter(|&width| width < $lanes) {
                (0..width).for_each(|lane| lanes[lane] += lanes[lane + width]);
            }
            let product = |index| inputs.iter().map(|input| input[index]).product::<f64>();
            lanes[0] + (next..len).map(product).sum::<f64>()
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod wide {
    use std::arch::x86_64::*;
    plain_loop!("avx512f", 8: _mm512_set1_pd _mm512_loadu_pd _mm512_mul_pd _mm512_add_pd);
}

#[cfg(target_arch = "x86_64")]
mod narrow {
    use std::arch::x86_64::*;
    plain_loop!("avx2", 4: _mm256_set1_pd _mm256_loadu_pd _mm256_mul_pd _mm256_add_pd);
}

#[cfg(target_arch = "aarch64")]
mod narrow {
    use std::arch::aarch64::*;
    plain_loop!("neon", 2: vdupq_n_f64 vld1q_f64 vmulq_f64 vaddq_f64);
}

#[cfg(target_arch = "x86_64")]
pub(crate) fn instructions() -> &'static str {
    assert!(is_x86_feature_detected!("avx2"), "the plain loop needs AVX2");
    if is_x86_feature_detected!("avx512f") { "AVX-512" } else { "AVX2" }
}

#[cfg(target_arch = "aarch64")]
pub(crate) fn instructions() -> &'static str {
    "NEON"
}

#[inline(always)]
fn widest<const N: usize>(inputs: [&[f64]; N]) -> f64 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512f") {
        // SAFETY: the processor has the feature.
        return unsafe { wide::sum_of_products(inputs) };
    }
    instructions();
    // SAFETY: that call checked for the feature.
    unsafe { narrow::sum_of_products(inputs) }
}

pub(crate) fn sum(terms: &[f64]) -> f64 {
    widest([terms])
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    widest([a, b])
}
