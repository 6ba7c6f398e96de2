//! The terms of a sum: values, times any weights, where any masks keep them.

use half::f16;
use isofold_core::internal::Field;
use isofold_core::{ExactSum, Result, Summand};

use crate::array::{Number, with_type};
use crate::{Array, Format, Real, invalid};

/// The items of a mask whose terms count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they say it")]
pub enum Keep {
    NonZero,
    Zero,
    NotNan,
}

#[derive(Debug)]
pub(crate) struct Weights<'a> {
    pub(crate) array: Array<'a>,
    /// The float that each product is rounded to.
    pub(crate) product: Format,
    pub(crate) is_negated: bool,
}

/// The terms of a sum. All the arrays have one shape.
#[derive(Debug)]
pub struct ForeignTerms<'a> {
    pub(crate) values: Array<'a>,
    pub(crate) weights: Option<Weights<'a>>,
    pub(crate) masks: Vec<(Array<'a>, Keep)>,
}

impl<'a> ForeignTerms<'a> {
    /// Each of the values, exactly.
    pub fn new(values: Array<'a>) -> Self {
        Self { values, weights: None, masks: Vec::new() }
    }

    /// Makes the terms products, each rounded to the float `product`, which holds both factors.
    pub fn weigh(&mut self, weights: Array<'a>, product: Format, is_negated: bool) -> Result<()> {
        self.weights = Some(Weights { array: self.fit("weights", weights)?, product, is_negated });
        Ok(())
    }

    /// Leaves out the terms whose items are not kept, even if they are NaN.
    pub fn mask(&mut self, mask: Array<'a>, keep: Keep) -> Result<()> {
        if keep != Keep::NotNan && mask.format.is_float() {
            return Err(invalid("mask: the type must be an integer or a boolean"));
        }
        self.fit("mask", mask).map(|mask| self.masks.push((mask, keep)))
    }

    /// The extents of the values.
    pub fn shape(&self) -> &[usize] {
        self.values.shape()
    }

    fn fit(&self, name: &str, array: Array<'a>) -> Result<Array<'a>> {
        let (own, shape) = (array.shape.clone(), self.shape());
        let differs =
            || invalid(format!("{name}: the shape is {own:?}, and the terms have {shape:?}"));
        array.repeated_to(shape).ok_or_else(differs)
    }

    /// The sum, rounded once.
    pub fn sum<T: Real>(&self) -> T {
        match self.slices() {
            Some((values, None)) => isofold_core::sum(values),
            Some((values, Some(weights))) => isofold_core::dot(values, weights),
            None => self.partial().cast::<T>().value(),
        }
    }

    /// The sum, not rounded yet.
    pub fn partial(&self) -> ExactSum {
        fn of_products<T: Real>(terms: &ForeignTerms<'_>) -> Option<ExactSum> {
            let ((values, weights), mut sum) = (terms.slices::<T>()?, ExactSum::new());
            sum.add_products(values, weights?);
            Some(sum.cast())
        }
        of_products::<f64>(self)
            .or_else(|| of_products::<f32>(self))
            .or_else(|| Some(self.field::<f32>()?.partial().cast()))
            .unwrap_or_else(|| self.parts().iter().map(Field::partial).sum())
    }

    /// Whether the terms are the values or products of this type, in the host's byte order.
    pub(crate) fn are_plain<T: Real>(&self) -> bool {
        let is_plain = |weights: &Weights<'_>| {
            weights.array.holds::<T>() && weights.product == T::FORMAT && !weights.is_negated
        };
        self.values.holds::<T>() && self.weights.as_ref().is_none_or(is_plain)
    }

    fn slices<T: Real>(&self) -> Option<(&'a [T], Option<&'a [T]>)> {
        let values =
            self.values.as_slice().filter(|_| self.are_plain::<T>() && self.masks.is_empty())?;
        match &self.weights {
            Some(weights) => Some((values, Some(weights.array.as_slice()?))),
            None => Some((values, None)),
        }
    }

    /// The terms, if they need no conversion to be of this type.
    pub fn field<T: Real>(&self) -> Option<Field<'a, T>> {
        let mut field = self.are_plain::<T>().then(|| Field::of(&self.values.layout::<T>()))?;
        self.weights.iter().for_each(|weights| field.weigh(&weights.array.layout()));
        Some(self.masked(field))
    }

    /// Any terms, as one field, or as two that add up to 64-bit integers.
    pub fn parts(&self) -> Vec<Field<'a, f64>> {
        if let Some(field) = self.field() {
            return vec![field];
        }
        let (values, is_swapped) = (&self.values, self.values.is_swapped);
        if self.weights.is_none() && matches!(values.format, Format::I64 | Format::U64) {
            let (bits, is_signed) = (values.layout::<u64>(), values.format == Format::I64);
            let half = |kept: u64| {
                self.masked(Field::converted(&bits, move |bits| {
                    match bits.in_order(is_swapped) & kept {
                        part if is_signed => part as i64 as f64,
                        part => part as f64,
                    }
                }))
            };
            return vec![half(!0 << 32), half(!0 >> 32)];
        }
        let mut field = with_type!(values.format, Item => {
            Field::converted(&values.layout(), move |item: Item| item.in_order(is_swapped).widened())
        });
        if let Some(weights) = &self.weights {
            weights.apply(&mut field);
        }
        vec![self.masked(field)]
    }

    fn masked<T: Summand>(&self, mut field: Field<'a, T>) -> Field<'a, T> {
        for (mask, keep) in &self.masks {
            let (is_swapped, keeps_zero) = (mask.is_swapped, *keep == Keep::Zero);
            match (keep, mask.format) {
                (Keep::NotNan, Format::F16) => {
                    field.mask(&mask.layout(), is_number::<f16>(is_swapped))
                }
                (Keep::NotNan, Format::F32) => {
                    field.mask(&mask.layout(), is_number::<f32>(is_swapped))
                }
                (Keep::NotNan, Format::F64) => {
                    field.mask(&mask.layout(), is_number::<f64>(is_swapped))
                }
                (Keep::NotNan, _) => {}
                _ => match mask.format.size() {
                    1 if !keeps_zero => field.keep_flagged::<u8>(&mask.layout()),
                    4 if !keeps_zero => field.keep_flagged::<u32>(&mask.layout()),
                    1 => field.mask(&mask.layout(), move |bits: u8| (bits == 0) == keeps_zero),
                    2 => field.mask(&mask.layout(), move |bits: u16| (bits == 0) == keeps_zero),
                    4 => field.mask(&mask.layout(), move |bits: u32| (bits == 0) == keeps_zero),
                    _ => field.mask(&mask.layout(), move |bits: u64| (bits == 0) == keeps_zero),
                },
            }
        }
        field
    }
}

fn is_number<Item: Number>(is_swapped: bool) -> impl Fn(Item) -> bool + Copy {
    move |item| !item.in_order(is_swapped).widened().is_nan()
}

impl<'a> Weights<'a> {
    /// The product of two narrower floats is exact in `f64`, so it is rounded only once.
    fn apply(&self, field: &mut Field<'a, f64>) {
        let (is_swapped, sign) = (self.array.is_swapped, if self.is_negated { -1.0 } else { 1.0 });
        with_type!(self.array.format, Item => field.combine(&self.array.layout(), move |term, item: Item| {
            sign * term * item.in_order(is_swapped).widened()
        }));
        match self.product {
            Format::F32 => field.map(|product| (product as f32).into()),
            Format::F16 => field.map(|product| f16::from_f32_const(product as f32).to_f64_const()),
            _ => {}
        }
    }
}
