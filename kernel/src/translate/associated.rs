//! `new`, `splat`, `from` and `from_bits`. A call is known by the function that rustc chose for it,
//! since a user's own may have any of those names.

use isofold_core::{HpReal, Real2, Real2x2, Real3, Real3x3};

use super::code::Code;
use super::writer::Writer;
use super::{Translated, arithmetic};
use crate::LocalSum;
use crate::description::{Associated, Callee, Leaf, function_id};
use crate::syntax::Expr;
use crate::types::ScalarType;

enum Meaning {
    Identity,
    Cast,
    FromBits,
    /// The arguments' scalars in order, as often as it takes to fill the result.
    Fill,
    HpRealOfOne,
    HpRealOfSum,
    EmptySum,
}

macro_rules! ids {
    ($($function:expr),*) => { [$(function_id($function)),*] };
}

macro_rules! conversions {
    ($($from:ty => $($to:ty),*;)*) => { ids![$($(<$to as From<$from>>::from),*),*] };
}

fn meaning(function: &Associated) -> Option<Meaning> {
    let casts = conversions! {
        bool => u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64;
        u8 => u16, u32, u64, usize, i16, i32, i64, isize, f32, f64;
        u16 => u32, u64, usize, i32, i64, f32, f64;
        u32 => u64, i64, f64;
        i8 => i16, i32, i64, isize, f32, f64;
        i16 => i32, i64, isize, f32, f64;
        i32 => i64, f64;
        f32 => f64;
    };
    let regroupings = conversions! {
        [f64; 2] => Real2;
        [f64; 3] => Real3;
        [[f64; 2]; 2] => Real2x2;
        [[f64; 3]; 3] => Real3x3;
        Real2 => [f64; 2];
        Real3 => [f64; 3];
        Real2x2 => [[f64; 2]; 2];
        Real3x3 => [[f64; 3]; 3];
    };
    let constructors =
        ids![Real2::new, Real3::new, Real2x2::new, Real3x3::new, Real2::splat, Real3::splat];
    macro_rules! sums {
        ($($term:ty)*) => { ids![$(LocalSum::<$term>::new),*] };
    }
    let sums = sums!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64 Real2 Real3 Real2x2 Real3x3);
    Some(match function.id {
        _ if function.is_identity => Meaning::Identity,
        id if casts.contains(&id) => Meaning::Cast,
        id if regroupings.contains(&id) || constructors.contains(&id) => Meaning::Fill,
        id if ids![f32::from_bits, f64::from_bits].contains(&id) => Meaning::FromBits,
        id if id == function_id(<HpReal as From<f64>>::from) => Meaning::HpRealOfOne,
        id if id == function_id(HpReal::new) => Meaning::HpRealOfSum,
        id if sums.contains(&id) => Meaning::EmptySum,
        _ => return None,
    })
}

impl Writer<'_> {
    pub(super) fn associated(&mut self, leaf: usize, arguments: &[Expr]) -> Translated<Code> {
        let Leaf::Associated(function) = &self.description.leaves[leaf] else {
            unreachable!("the macro refers to an associated function here");
        };
        let Associated { path, result, .. } = function;
        let meaning = meaning(function).ok_or_else(|| {
            format!("`{path}` is not a function of the subset; make it a `#[kernel]` helper")
        })?;
        let mut arguments = self.values(arguments)?;
        match meaning {
            Meaning::Identity => return Ok(Code { place: None, ..arguments.remove(0) }),
            Meaning::Cast => return self.cast(arguments.remove(0), result),
            Meaning::FromBits => {
                return Ok(Code::call(&format!("{result}_from_bits"), &arguments, result.clone()));
            }
            Meaning::EmptySum => return self.new_local_sum(result),
            Meaning::Fill => {}
            Meaning::HpRealOfOne => arguments.push(Code::scalar(0, ScalarType::Float(64))),
            Meaning::HpRealOfSum => {
                arguments = vec![self.call(Callee::of::<arithmetic::parts_of_sum>(), arguments)?];
            }
        }
        let (mut scalars, is_splat) = (Vec::new(), arguments.len() == 1);
        for argument in arguments {
            // A lone argument is read several times, and so is one with parts.
            let repeated = is_splat || argument.scalars().len() > 1;
            scalars.extend(if repeated { self.pin(argument)? } else { argument }.scalars());
        }
        Ok(Code::from_scalars(result, scalars.into_iter().cycle()))
    }
}
