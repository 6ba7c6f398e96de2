//! A user's own function or operator is never taken for the subset's of the same name.

use std::ops::Deref;

use isofold_accelerator::{Float, Kernel, KernelStruct, NumArray, kernel};
use isofold_core::ErrorKind::Unsupported;
use isofold_core::{Real2, Real3};

use crate::{array, assert_error, queue};

#[derive(Clone, Copy, KernelStruct)]
struct Km {
    value: f64,
}

impl Km {
    fn from(kilometres: f64) -> f64 {
        1000.0 * kilometres
    }

    #[allow(clippy::new_ret_no_self)]
    fn new(x: f64, y: f64) -> Real2 {
        Real2::new(1000.0 * x, 1000.0 * y)
    }

    fn splat(kilometres: f64) -> Real3 {
        Real3::splat(1000.0 * kilometres)
    }

    fn from_bits(kilometres: u64) -> f64 {
        1000.0 * kilometres as f64
    }
}

impl PartialEq<Km> for f64 {
    fn eq(&self, other: &Km) -> bool {
        *self == 1000.0 * other.value
    }
}

impl PartialOrd<Km> for f64 {
    fn partial_cmp(&self, other: &Km) -> Option<std::cmp::Ordering> {
        self.partial_cmp(&(1000.0 * other.value))
    }
}

impl Deref for Km {
    type Target = f64;

    fn deref(&self) -> &f64 {
        &2000.0
    }
}

struct Plane;

impl Plane {
    fn from([x, y]: [f64; 2]) -> Real3 {
        Real3::new(x, y, 2000.0)
    }
}

trait Scaled: Sized {
    fn dot(self, other: Self) -> f64;
    fn to_bits(self) -> u64;
}

impl Scaled for f64 {
    fn dot(self, other: Self) -> f64 {
        1000.0 * self * other
    }

    fn to_bits(self) -> u64 {
        (1000.0 * self) as u64
    }
}

#[kernel]
fn copy_of(x: &f64) -> f64 {
    *x
}

#[kernel]
fn generic_bits<T: Float + Scaled>(x: T) -> u64 {
    x.to_bits()
}

mod units {
    #[derive(Clone, Copy, isofold_accelerator::KernelStruct)]
    pub(super) struct Miles {
        value: f64,
    }

    pub(super) const MILE: Miles = Miles { value: 1.0 };

    impl std::ops::Deref for Miles {
        type Target = super::Km;

        fn deref(&self) -> &super::Km {
            &super::Km { value: 2000.0 }
        }
    }
}

#[derive(KernelStruct)]
struct Inner<'a> {
    value: &'a f64,
}

#[derive(KernelStruct)]
struct Outer<'a> {
    value: &'a f64,
    inner: Inner<'a>,
}

impl<'a> Deref for Outer<'a> {
    type Target = Inner<'a>;

    fn deref(&self) -> &Inner<'a> {
        &self.inner
    }
}

#[kernel]
fn value_of(inner: &Inner<'_>) -> f64 {
    *inner.value
}

/// Each expression is 2000 on the host, and is refused by these words for any device.
macro_rules! only_on_the_host {
    ($($test:ident: $value:expr, $words:literal;)*) => {$(
        #[test]
        fn $test() {
            #[kernel]
            fn case(_: usize, out: &mut f64) {
                *out = $value;
            }

            let queue = queue();
            let mut out = array(&queue, &[0.0]);
            assert_error(case(&mut out).source(), Unsupported, &["`case`", $words]);
            let outcome = queue.launch(0..1, case(&mut out)).and_then(|()| out.to_vec());
            match queue.language() {
                None => assert_eq!(outcome.unwrap(), [2000.0]),
                Some(_) => assert_error(outcome, Unsupported, &[$words]),
            }
        }
    )*};
}

only_on_the_host! {
    a_users_from: Km::from(2.0), "Km::from`";
    a_users_new: Km::new(1.0, 2.0).y, "Km::new`";
    a_users_splat: Km::splat(2.0).z, "Km::splat`";
    a_users_from_bits: Km::from_bits(2), "Km::from_bits`";
    a_users_from_of_another_size: Plane::from([1.0, 2.0]).z, "Plane::from`";
    a_users_equality: 2000.0 * f64::from(2000.0_f64 == Km { value: 2.0 }), "`==` between `f64` and `Km`";
    a_users_order: 2000.0 * f64::from(5.0_f64 < Km { value: 2.0 }), "`<` between `f64` and `Km`";
    a_users_method: 2.0_f64.dot(1.0), "`dot` of `f64`";
    a_users_method_of_a_generic_float: generic_bits(2.0_f64) as f64, "`to_bits` of a generic type";
    a_users_deref: *Km { value: 2.0 }, "`deref` of `Km`";
    a_users_deref_coercion: { let km = Km { value: 2.0 }; copy_of(&km) }, "`deref` of `&Km`";
    a_users_deref_of_a_bundle: { let (a, b) = (2.0, 2000.0); let outer = Outer { value: &a, inner: Inner { value: &b } }; value_of(&outer) * *outer.value / 2.0 }, "`deref` of `&Outer`";
    a_users_deref_past_a_private_field: units::MILE.value, "`value` is not a field of `Miles`";
    a_coercion_that_a_write_overtakes: { let (a, b) = (2000.0, 1.0); let mut r = &a; let t: (&f64, f64) = (&r, { r = &b; *r }); *t.0 * t.1 }, "write the `*` out";
}

#[test]
fn the_subsets_functions_work_under_any_name() {
    type Vector = Real3;

    #[kernel]
    fn widened<T: Float + From<f32>>(x: f32) -> (T, u64) {
        (T::from(x), (x as f64).to_bits())
    }

    #[kernel]
    fn case(_: usize, out: &mut [f64; 6]) {
        let inferred: f64 = From::from(2_u8);
        let (generic, bits) = widened::<f64>(3.0);
        let [same, _] = <[f64; 2]>::from([5.0, 0.0]);
        let qualified = <Vector as From<[f64; 3]>>::from([0.0, 6.0, 0.0]);
        *out = [
            Vector::new(1.0, 0.0, 0.0).x,
            inferred,
            generic,
            f64::from_bits(bits),
            same,
            qualified.y,
        ];
    }

    let queue = queue();
    let mut out = NumArray::<f64>::zeros(&queue, 6).unwrap();
    queue.launch(0..1, case(&mut out)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [1.0, 2.0, 3.0, 3.0, 5.0, 6.0]);
}
