//! Calls of helpers, and the methods of numbers, slices and grids.

use super::Translated;
use super::code::{Code, scalar_name};
use super::operator::convert;
use super::place::{Items, behind_all, behind_references};
use super::writer::Writer;
use crate::kernel::description::{Callee, Leaf};
use crate::kernel::syntax::{Expr, Op, Site};
use crate::kernel::types::{Kind, Scalar, Type};

impl Writer<'_> {
    pub(super) fn call_helper(&mut self, leaf: usize, arguments: &[Expr]) -> Translated<Code> {
        let Leaf::Helper(callee) = self.description.leaves[leaf] else {
            unreachable!("the macro refers to a helper here");
        };
        let declared = (callee.describe)().parameters;
        let arguments =
            self.in_order(arguments, |this, n, value| this.coerce(value, &declared[n]))?;
        self.call(callee, arguments)
    }

    pub(super) fn call(&mut self, callee: Callee, mut arguments: Vec<Code>) -> Translated<Code> {
        let types: Vec<_> = arguments.iter().map(|value| value.ty.clone()).collect();
        let instance = self.program.instance(callee, &types)?;
        let writes = (types.iter())
            .any(|ty| ty.holds(|ty| matches!(ty, Type::Pointer(pointer) if pointer.mutable)));
        if instance.can_fault {
            arguments.insert(0, Code::fixed("fault".into(), Type::Unit));
        }
        let mut result = Code::call(&instance.name, &arguments, instance.result);
        if result.ty == Type::Unit {
            self.emit(format!("{};", result.text));
            result = Code::unit();
        } else if writes || instance.can_fault {
            result = self.pin(result)?;
        }
        self.writes += usize::from(writes);
        if instance.can_fault {
            let leave = self.leave_on_fault();
            self.emit(format!("if (fault->site) {leave}"));
        }
        Ok(result)
    }

    pub(super) fn method(&mut self, name: &str, operands: &[Expr], site: Site) -> Translated<Code> {
        match name {
            "len" => Ok(Items::of(&behind_all(self.value(&operands[0])?))?.len),
            "as_flattened" => self.flatten(&operands[0]),
            "extent" => {
                let grid = behind_references(self.value(&operands[0])?);
                let rank = match &grid.ty {
                    Type::Pointer(pointer) => match pointer.kind {
                        Kind::Grid(rank) | Kind::InPlace(rank) => rank,
                        Kind::Reference | Kind::Slice => 0,
                    },
                    _ => 0,
                };
                let dimension = self.value(&operands[1])?;
                let dimension = self.check_index(dimension, &Code::count(rank), site)?;
                Ok(grid.member(&format!("extent[{}]", dimension.text), Type::USIZE))
            }
            _ => {
                let operands = self.operands(operands)?;
                self.method_of_value(name, operands, site)
            }
        }
        .map(|value| Code { place: None, ..value })
    }

    pub(super) fn method_of_value(
        &mut self,
        name: &str,
        mut operands: Vec<Code>,
        site: Site,
    ) -> Translated<Code> {
        let own = operands[0].ty.clone();
        let Type::Scalar(scalar) = own else {
            return self.core_method(name, &operands);
        };
        match (scalar, name, in_c_library(name)) {
            (Scalar::Float(32), "sqrt", _) => return Ok(Code::call("f32_sqrt", &operands, own)),
            (Scalar::Float(_), _, Some(function)) => {
                return Ok(Code::call(function, &operands, own));
            }
            (Scalar::Float(_), "recip", _) => {
                let one = convert(&Code::integer(1, Scalar::Signed(32)), scalar);
                return self.binary(Op::Div, one, operands.remove(0), site);
            }
            _ => {}
        }
        let result = match (name, scalar) {
            ("to_bits" | "abs_diff", Scalar::Float(n) | Scalar::Signed(n)) => Scalar::Unsigned(n),
            ("count_ones" | "leading_zeros" | "trailing_zeros", _) => Scalar::Unsigned(32),
            _ if name.starts_with("is_") => Scalar::Bool,
            _ => scalar,
        };
        if name == "rem_euclid" {
            operands[1] = self.divisor(operands[1].clone(), site)?;
        }
        Ok(self.support(scalar, name, &operands, Type::Scalar(result)))
    }

    fn flatten(&mut self, rows: &Expr) -> Translated<Code> {
        let rows = behind_all(self.value(rows)?);
        let rows = self.slice(rows, false, None)?;
        let slice = rows.ty.as_pointer(Kind::Slice).expect("made a slice");
        let Type::Array(item, width) = &slice.to else {
            unreachable!("`as_flattened` takes rows");
        };
        let len = Code::infix(&Items::of(&rows)?.len, "*", &Code::count(*width), Type::USIZE);
        let ty = Type::pointer(Kind::Slice, (**item).clone(), slice.space, false);
        self.slice_of(&rows.member("data", Type::Unit), len, ty)
    }

    pub(super) fn associated(
        &mut self,
        leaf: usize,
        name: &str,
        arguments: &[Expr],
    ) -> Translated<Code> {
        let (ty, arguments) = (self.leaf_type(leaf), self.values(arguments)?);
        match (ty, name) {
            (&Type::Scalar(scalar @ Scalar::Float(_)), "from_bits") => {
                let function = format!("{}_from_bits", scalar_name(scalar));
                Ok(Code::call(&function, &arguments, ty.clone()))
            }
            _ => self.construct(ty, name, arguments),
        }
    }
}

/// The C function that IEEE 754 ties to the same result as a float's method.
fn in_c_library(method: &str) -> Option<&str> {
    match method {
        "sqrt" | "floor" | "ceil" | "trunc" | "round" | "copysign" => Some(method),
        "abs" => Some("fabs"),
        "mul_add" => Some("fma"),
        "round_ties_even" => Some("rint"),
        _ => None,
    }
}
