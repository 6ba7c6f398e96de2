//! Literals, `const` items and tables, which a device's compiler folds with arithmetic of its own.

use super::Generator;
use super::scope::{Kind, Variable};
use super::types::{F32, F64, Ty};

const FLOAT_CONSTANTS: &[&str] =
    &["NAN", "INFINITY", "NEG_INFINITY", "MAX", "MIN", "MIN_POSITIVE", "EPSILON"];

impl Generator {
    /// A value that the compiler knows, in any of its spellings.
    pub(super) fn constant(&mut self, ty: &Ty) -> String {
        match self.dice.below(20) {
            _ if ty.is_generic() => self.literal(ty),
            0 | 1 => self.constant_item(ty),
            2 => {
                let name = self.name("LOCAL");
                self.scope.items += &format!("const {name}: {ty} = {};\n", self.literal(ty));
                name
            }
            3 if *ty == F64 => {
                let name = self.name("IMPORTED");
                let original = self.dice.pick(&["PI", "LN_2", "SQRT_2"]);
                self.scope.items += &format!("use std::f64::consts::{original} as {name};\n");
                name
            }
            _ => self.literal(ty),
        }
    }

    /// Defines a `const` in the module, which every function may then read.
    pub(super) fn constant_item(&mut self, ty: &Ty) -> String {
        let name = self.name("CONSTANT");
        self.items.push(format!("const {name}: {ty} = {};", self.literal(ty)));
        let (text, kind) = (name.clone(), Kind::Value(ty.clone()));
        self.constants.push(Variable { text, kind, owner: self.serial, is_writable: false });
        name
    }

    /// Unless the type is generic, this is valid in a `const` and outside a kernel too.
    pub(super) fn literal(&self, ty: &Ty) -> String {
        let dice = &self.dice;
        match ty {
            Ty::Bool => dice.percent(50).to_string(),
            Ty::Integer(_) if dice.percent(10) => format!("{ty}::{}", dice.pick(&["MIN", "MAX"])),
            Ty::Integer(_) => {
                let (bits, spare) = (dice.integer(ty.width()), 64 - ty.width());
                match ty.is_signed() {
                    true => operand(format!("{}_{ty}", (bits << spare).cast_signed() >> spare)),
                    false => format!("{bits}_{ty}"),
                }
            }
            Ty::Float(_) | Ty::Generic if dice.percent(8) => {
                format!("{ty}::{}", dice.pick(FLOAT_CONSTANTS))
            }
            Ty::Float(_) => float(dice.float(if self.scope.is_folding { 50 } else { 20 }), ty),
            Ty::Generic => format!("({} as T)", self.literal(&F64)),
            Ty::HpReal => format!("HpReal::new({}, {})", self.literal(&F64), self.literal(&F64)),
            Ty::Vector(_) | Ty::Tensor(_) if dice.percent(10) => format!("{ty}::ZERO"),
            Ty::Tensor(_) if dice.percent(30) => format!("{ty}::IDENTITY"),
            _ => ty.assemble(ty.parts().iter().map(|part| self.literal(part)).collect()),
        }
    }
}

pub(super) fn float(value: f64, ty: &Ty) -> String {
    let digits = if *ty == F32 { format!("{:?}", value as f32) } else { format!("{value:?}") };
    match digits.as_str() {
        "NaN" => format!("{ty}::NAN"),
        "inf" => format!("{ty}::INFINITY"),
        "-inf" => format!("{ty}::NEG_INFINITY"),
        _ => operand(format!("{digits}_{ty}")),
    }
}

fn operand(number: String) -> String {
    if number.starts_with('-') { format!("({number})") } else { number }
}
