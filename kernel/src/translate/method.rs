//! The methods of numbers, slices and grids, each known by its receiver's type and its name.

use super::bounds::IntegerOp;
use super::code::Code;
use super::operator::convert;
use super::place::{IndexedItems, behind_all, behind_references, extent};
use super::writer::Writer;
use super::{Translated, not_of_the_subset};
use crate::fault::{Cause, FaultSite};
use crate::syntax::{Expr, Op, Site};
use crate::types::{PointerKind, ScalarType, Type};

impl Writer<'_> {
    pub(super) fn method(&mut self, name: &str, operands: &[Expr], site: Site) -> Translated<Code> {
        let result = match name {
            "len" => IndexedItems::of(&behind_all(self.value(&operands[0])?))?.len,
            "as_flattened" => self.flatten(&operands[0])?,
            "add" => self.add(operands, site)?,
            "value" => self.local_sum_value(&operands[0])?,
            "extent" => self.extent(operands, site)?,
            _ => {
                let operands = self.operands(operands)?;
                match operands[0].ty {
                    Type::Scalar(scalar @ ScalarType::Float(_)) => {
                        self.float_method(scalar, name, operands, site)?
                    }
                    Type::Scalar(scalar @ (ScalarType::Signed(_) | ScalarType::Unsigned(_))) => {
                        self.integer_method(scalar, name, operands, site)?
                    }
                    _ => self.core_method(name, operands)?,
                }
            }
        };
        Ok(Code { place: None, ..result })
    }

    fn float_method(
        &mut self,
        scalar: ScalarType,
        name: &str,
        mut operands: Vec<Code>,
        site: Site,
    ) -> Translated<Code> {
        let own = Type::Scalar(scalar);
        Ok(match (name, scalar) {
            ("sqrt", ScalarType::Float(32)) => Code::call("f32_sqrt", &operands, own),
            ("sqrt" | "copysign", _) => Code::call(name, &operands, own),
            ("abs", _) => Code::call("fabs", &operands, own),
            ("mul_add", _) => Code::call("fma", &operands, own),
            ("recip", _) => {
                let one = convert(&Code::integer(1, ScalarType::Signed(32)), scalar);
                self.binary(Op::Div, one, operands.remove(0), site)?
            }
            ("to_bits", ScalarType::Float(bits)) => Code::call(
                &format!("{own}_to_bits"),
                &operands,
                Type::Scalar(ScalarType::Unsigned(bits)),
            ),
            ("floor" | "ceil" | "trunc" | "round" | "round_ties_even", _)
            | ("min" | "max" | "clamp" | "signum", _) => self.support(scalar, name, &operands, own),
            (
                "is_nan" | "is_finite" | "is_infinite" | "is_sign_negative" | "is_sign_positive",
                _,
            ) => self.support(scalar, name, &operands, Type::BOOL),
            _ => return Err(not_of_the_subset(name, &own)),
        })
    }

    fn integer_method(
        &mut self,
        scalar: ScalarType,
        name: &str,
        mut operands: Vec<Code>,
        site: Site,
    ) -> Translated<Code> {
        if name == "rem_euclid" {
            let site = FaultSite(Cause::DivisionByZero, site);
            operands[1] = self.check_nonzero(operands[1].clone(), site)?;
        }
        // The operations that give the result from the receiver and each argument in turn.
        let (result, operations): (_, &[_]) = match (name, scalar) {
            ("abs_diff", ScalarType::Signed(n) | ScalarType::Unsigned(n)) => {
                (ScalarType::Unsigned(n), &[])
            }
            ("count_ones" | "leading_zeros" | "trailing_zeros", _) => {
                (ScalarType::Unsigned(32), &[])
            }
            ("abs" | "signum" | "wrapping_neg" | "rotate_left" | "rotate_right", _) => {
                (scalar, &[])
            }
            ("min", _) => (scalar, &[IntegerOp::Min]),
            ("max", _) => (scalar, &[IntegerOp::Max]),
            ("clamp", _) => (scalar, &[IntegerOp::Max, IntegerOp::Min]),
            ("rem_euclid", _) => (scalar, &[IntegerOp::RemEuclid]),
            ("wrapping_add", _) => (scalar, &[IntegerOp::Operator(Op::Add)]),
            ("wrapping_sub", _) => (scalar, &[IntegerOp::Operator(Op::Sub)]),
            ("wrapping_mul", _) => (scalar, &[IntegerOp::Operator(Op::Mul)]),
            _ => return Err(not_of_the_subset(name, &Type::Scalar(scalar))),
        };
        let call = self.support(scalar, name, &operands, Type::Scalar(result));
        let mut result = None;
        for (&operation, right) in operations.iter().zip(&operands[1..]) {
            let left = result.as_ref().unwrap_or(&operands[0]);
            result = Some(self.derived(call.clone(), operation, [left, right]));
        }
        Ok(result.unwrap_or(call))
    }

    fn extent(&mut self, operands: &[Expr], site: Site) -> Translated<Code> {
        let (grid, mark) = (behind_references(self.value(&operands[0])?), self.mark());
        let Some(
            PointerKind::Grid(rank) | PointerKind::InPlace(rank) | PointerKind::Scatter(rank, _),
        ) = grid.ty.pointer_kind()
        else {
            return Err(not_of_the_subset("extent", &grid.ty));
        };
        let dimension = self.value(&operands[1])?;
        let grid = self.as_of(mark, grid)?;
        let dimension = self.check_index(dimension, &Code::count(rank), site)?;
        let extent = extent(&grid, &dimension);
        Ok(Code {
            fact: extent.fact.clone(),
            ..convert(&extent, ScalarType::Unsigned(usize::BITS))
        })
    }

    fn flatten(&mut self, rows: &Expr) -> Translated<Code> {
        let rows = behind_all(self.value(rows)?);
        let rows = self.slice(rows, false, None)?;
        let slice = rows.ty.as_pointer(PointerKind::Slice).expect("made a slice");
        let Type::Array(item, width) = &slice.to else {
            return Err(not_of_the_subset("as_flattened", &rows.ty));
        };
        let len = self.binary(Op::Mul, IndexedItems::of(&rows)?.len, Code::count(*width), "")?;
        let ty = Type::pointer(PointerKind::Slice, (**item).clone(), slice.space, false);
        self.slice_of(&rows.member("data", Type::Unit), len, ty)
    }
}
