//! Rounds or divides many sums: their pairs in vectors, and then one by one any that this leaves.

use std::borrow::Cow;

use bytemuck::cast;
use isofold_core::internal::{Pair, Spill, exact_sum, vectorize};
use isofold_core::{ExactSum, ExactSums};

use crate::rounding::{Leading, quotient};

pub(crate) struct SumReader<'a> {
    pairs: Cow<'a, [Pair]>,
    /// In order.
    spills: Cow<'a, [Spill]>,
}

impl<'a> SumReader<'a> {
    pub(crate) fn of(sums: &'a ExactSums) -> Self {
        let (pairs, spills) = sums.parts();
        Self { pairs: pairs.into(), spills }
    }

    pub(crate) fn of_counts(counts: &[u64]) -> Self {
        let pair =
            |&count: &u64| cast::<_, Pair>([(count >> 32 << 32) as f64, f64::from(count as u32)]);
        Self { pairs: counts.iter().map(pair).collect(), spills: Cow::default() }
    }

    pub(crate) fn exact(&self, sum: usize) -> ExactSum {
        exact_sum(sum, self.pairs[sum], &self.spills)
    }

    fn leading(&self, sum: usize) -> Leading {
        let first = self.spills.get(self.spills.partition_point(|spill| spill.cell() < sum));
        match (Leading::of_pair(cast(self.pairs[sum])), first.filter(|spill| spill.cell() == sum)) {
            (leading, None) if leading.high.is_finite() => leading,
            (_, Some(spill)) if spill.is_nan() => Leading::of_pair([f64::NAN, 0.0]),
            _ => Leading::of_sum(self.exact(sum)),
        }
    }

    pub(crate) fn rounded_to_odd(&self) -> Vec<f64> {
        let mut values = vec![0.0; self.pairs.len()];
        fill(&mut values, |sum| Leading::of_pair(cast(self.pairs[sum])).rounded(true));
        self.spills.iter().for_each(|spill| values[spill.cell()] = f64::NAN);
        for (sum, value) in values.iter_mut().enumerate().filter(|(_, value)| !value.is_finite()) {
            *value = self.leading(sum).rounded(true);
        }
        values
    }

    /// There is one divisor for all the sums, or one for each.
    pub(crate) fn over(&self, divisors: &Self, to_odd: bool) -> Vec<f64> {
        let mut quotients = vec![0.0; self.pairs.len()];
        let only = (divisors.pairs.len() == 1).then(|| divisors.leading(0));
        let pair = |sums: &[Pair], sum: usize| Leading::of_pair(cast(sums[sum]));
        let (own, others) = (&*self.pairs, &*divisors.pairs);
        if let Some(divisor) = only {
            fill(
                &mut quotients,
                #[inline(always)]
                move |sum| pair(own, sum).over(divisor, to_odd),
            );
        } else {
            fill(
                &mut quotients,
                #[inline(always)]
                move |sum| pair(own, sum).over(pair(others, sum), to_odd),
            );
            divisors.spills.iter().for_each(|spill| quotients[spill.cell()] = f64::NAN);
        }
        self.spills.iter().for_each(|spill| quotients[spill.cell()] = f64::NAN);

        for (sum, value) in quotients.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
            let (dividend, divisor) =
                (self.leading(sum), only.unwrap_or_else(|| divisors.leading(sum)));
            let quickly = || Some(dividend.over(divisor, to_odd)).filter(|value| !value.is_nan());
            let slowly = || quotient(&self.exact(sum), &divisors.exact(sum % others.len()), to_odd);
            *value = dividend.decided_over(divisor).or_else(quickly).unwrap_or_else(slowly);
        }
        quotients
    }
}

#[inline(always)]
fn fill(values: &mut [f64], value_of: impl Fn(usize) -> f64) {
    vectorize(
        #[inline(always)]
        move || {
            for (sum, value) in values.iter_mut().enumerate() {
                *value = value_of(sum);
            }
        },
    );
}
