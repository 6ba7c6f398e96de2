//! The operators, casts and methods of the subset.

use super::constants::float;
use super::types::{CORE, F32, F64, INTEGERS, Ty, U32};
use super::{Generator, suits_oclgrind};

/// Operations that give a `T`, and may involve a second type `U`.
///
/// In a form, `{T}` is a value of that type and `{=T}` is its name. `hole` has the other words.
struct Family {
    applies: fn(t: &Ty, u: &Ty) -> bool,
    /// How much likelier each form is than a rare one.
    weight: usize,
    /// They are separated by semicolons.
    forms: &'static str,
}

const fn family(applies: fn(&Ty, &Ty) -> bool, weight: usize, forms: &'static str) -> Family {
    Family { applies, weight, forms }
}

const FAMILIES: &[Family] = &[
    family(|t, _| t.is_arithmetic(), 5, "({T} + {T}); ({T} - {T}); ({T} * {T}); ({T} / {divisor})"),
    family(|t, _| t.is_arithmetic() && (t.is_signed() || !t.is_integer()), 3, "(-{T})"),
    family(|t, _| t.is_number(), 4, "({T} % {divisor}); ({T} * {T} + {T})"),
    family(|t, _| t.is_number(), 2, "{T}.min({T}); {T}.max({T}); {T}.clamp({T}, {T})"),
    family(|t, _| t.is_signed() || t.is_float(), 3, "{T}.abs(); {T}.signum()"),
    family(|t, u| t.is_number() && u.is_number(), 12, "({U} as {=T})"),
    family(|t, u| t.is_integer() && *u == Ty::Bool, 6, "({U} as {=T})"),
    family(converts, 3, "{=T}::from({U})"),
    // Integers and `bool`.
    family(|t, _| t.is_discrete(), 2, "({T} & {T}); ({T} | {T}); ({T} ^ {T}); (!{T})"),
    family(|t, u| t.is_integer() && u.is_integer(), 4, "({T} << {U}); ({T} >> {U})"),
    family(
        |t, _| t.is_integer(),
        2,
        "{T}.wrapping_add({T}); {T}.wrapping_sub({T}); {T}.wrapping_mul({T}); {T}.wrapping_neg();
         {T}.rem_euclid({divisor}); {T}.rotate_left({u32}); {T}.rotate_right({u32})",
    ),
    family(
        |t, u| t.is_integer() && u.is_integer(),
        2,
        "({U}.abs_diff({U}) as {=T}); ({U}.leading_zeros() as {=T});
         ({U}.trailing_zeros() as {=T}); ({U}.count_ones() as {=T})",
    ),
    family(
        |t, u| t.is_integer() && u.width() > 0 && u.is_float(),
        3,
        "(not_nan({U}).to_bits() as {=T})",
    ),
    family(
        |t, u| *t == Ty::Bool && (u.is_number() || u == t),
        5,
        "({U} < {U}); ({U} <= {U}); ({U} > {U}); ({U} >= {U})",
    ),
    family(|t, u| *t == Ty::Bool && (u.is_arithmetic() || u == t), 2, "({U} == {U}); ({U} != {U})"),
    family(|t, _| *t == Ty::Bool, 4, "({T} && {T}); ({T} || {T})"),
    // Floats.
    family(
        |t, _| t.is_float(),
        2,
        "{T}.sqrt(); {T}.mul_add({T}, {T}); {T}.floor(); {T}.ceil(); {T}.trunc(); {T}.round();
         {T}.round_ties_even(); {T}.copysign(not_nan({T})); {T}.recip(); {T}.powi({power});
         ({huge} % {T})",
    ),
    family(|t, _| t.is_float(), 1, "{T}.exp(); {T}.abs().ln(); {T}.powf({T}); {T}.cbrt()"),
    family(
        |t, u| {
            t.is_float()
                && u.is_integer()
                && !u.is_signed()
                && t.width() == u.width()
                && *u != Ty::Integer("usize")
        },
        2,
        "{=T}::from_bits({U})",
    ),
    family(
        |t, u| *t == Ty::Bool && u.is_float(),
        2,
        "{U}.is_nan(); {U}.is_finite(); {U}.is_infinite(); not_nan({U}).is_sign_negative();
         not_nan({U}).is_sign_positive()",
    ),
    // The core types.
    family(
        |t, _| t.is_vector_or_tensor(),
        1,
        "({T} + {f64}); ({T} - {f64}); ({T} * {f64}); ({T} / {f64});
         ({f64} + {T}); ({f64} - {T}); ({f64} * {T}); ({f64} / {T})",
    ),
    family(|t, _| matches!(t, Ty::Vector(_)), 4, "{=T}::splat({f64})"),
    family(|t, _| *t == Ty::Vector(3), 10, "{T}.cross({T})"),
    family(
        |t, u| matches!((t, u), (Ty::Vector(n), Ty::Tensor(m)) if n == m),
        8,
        "{U}.mul_vector({T})",
    ),
    family(|t, u| matches!((t, u), (Ty::Tensor(n), Ty::Vector(m)) if n == m), 20, "{U}.outer({U})"),
    family(
        |t, _| matches!(t, Ty::Tensor(_)),
        16,
        "{T}.transpose(); {T}.inverse(); {T}.mul_matrix({T})",
    ),
    family(|t, u| *t == F64 && u.is_vector_or_tensor(), 2, "{U}.dot({U}); {U}.norm()"),
    family(|t, u| *t == F64 && *u == Ty::Vector(2), 1, "{U}.cross({U})"),
    family(|t, u| *t == F64 && matches!(u, Ty::Tensor(_)), 2, "{U}.trace(); {U}.determinant()"),
    family(|t, u| *t == F64 && *u == Ty::HpReal, 2, "{U}.high(); {U}.low()"),
    family(|t, u| u.is_vector_or_tensor() && *t == as_array(u), 1, "<{=T}>::from({U})"),
];

/// Whether there is a `T::from(U)`.
fn converts(t: &Ty, u: &Ty) -> bool {
    let is_pointer_sized = |ty: &Ty| matches!(ty, Ty::Integer("usize" | "isize"));
    match (t, u) {
        (Ty::Integer(_), Ty::Bool) => true,
        (Ty::Integer(_), Ty::Integer(_)) => {
            u.width() < t.width() && (t.is_signed() || !u.is_signed()) && !is_pointer_sized(t)
        }
        (Ty::Float(_), Ty::Integer(_) | Ty::Float(_)) => u.width() < t.width(),
        (Ty::HpReal, _) => *u == F64,
        _ => t.is_vector_or_tensor() && *u == as_array(t),
    }
}

fn as_array(ty: &Ty) -> Ty {
    ty.items().map_or(ty.clone(), |(item, len)| as_array(&item).array(len))
}

impl Generator {
    /// One operation that gives this type, if it has any.
    pub(super) fn operation(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let others = self.second_types(ty);
        let mut forms = Vec::new();
        for family in FAMILIES {
            let applicable = others.iter().filter(|other| (family.applies)(ty, other));
            if let Some(other) = self.dice.pick_any(applicable) {
                let each = family.forms.split(';');
                forms.extend(each.map(|form| (family.weight, (form.trim(), other))));
            }
        }
        if forms.is_empty() {
            return None;
        }
        let &(form, other) = self.dice.weighted(&forms);
        Some(self.fill(form, ty, other, depth))
    }

    /// The operation of this number, going round the table, and its type.
    pub(super) fn numbered_operation(&mut self, number: u64) -> (String, Ty) {
        let of = |family: &'static Family| family.forms.split(';').map(move |form| (family, form));
        let forms: Vec<_> = FAMILIES.iter().flat_map(of).collect();
        let (family, form) = forms[(number % forms.len() as u64) as usize];
        loop {
            let ty = self.dice.pick(&self.second_types(&Ty::Bool));
            let others = self.second_types(&ty).into_iter();
            if let Some(other) = self.dice.pick_any(others.filter(|u| (family.applies)(&ty, u))) {
                return (self.fill(form.trim(), &ty, &other, 0), ty);
            }
        }
    }

    fn fill(&mut self, form: &str, ty: &Ty, other: &Ty, depth: usize) -> String {
        let mut pieces = form.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_once('}').expect("a form closes its braces");
            text += &self.hole(hole, ty, other, depth);
            text += rest;
        }
        text
    }

    /// What `U` may be. The palette's types are there more than once.
    fn second_types(&self, ty: &Ty) -> Vec<Ty> {
        let mut types = vec![Ty::Bool, F32, F64, self.float_type(), self.float_type()];
        types.extend(INTEGERS.map(Ty::Integer));
        types.extend(CORE.iter().flat_map(|core| [core.clone(), as_array(core)]));
        types.extend((0..10).map(|_| self.any_type()));
        types.retain(|other| self.may_cast(other, ty));
        types
    }

    /// Oclgrind rounds twice on the way from a 64-bit integer to `f32`.
    pub(super) fn may_cast(&self, from: &Ty, to: &Ty) -> bool {
        let rounds_twice =
            from.is_integer() && from.width() == 64 && [F32, Ty::Generic].contains(to);
        !(suits_oclgrind(self.seed) && rounds_twice)
    }

    fn hole(&mut self, word: &str, ty: &Ty, other: &Ty, depth: usize) -> String {
        match word {
            "=T" => ty.to_string(),
            "T" => self.expression(ty, depth),
            "U" => self.expression(other, depth),
            "f64" => self.expression(&F64, depth),
            "u32" => self.expression(&U32, depth),
            "divisor" => self.divisor(ty, depth),
            "power" => {
                let power = self.expression(&Ty::Integer("i32"), depth);
                if self.dice.percent(80) { format!("({power} % 7)") } else { power }
            }
            "huge" => {
                let huge = self.dice.pick(&[1e18, 3e38, 1e150, 1.7e308]);
                let huge = if *ty == F64 { huge } else { f64::min(huge, 3e38) };
                format!("({} as {ty})", float(huge, &F64))
            }
            _ => unreachable!("`{word}` is no hole"),
        }
    }

    /// An integer divisor is zero only where a launch makes it so, but for a rare wild one.
    pub(super) fn divisor(&mut self, ty: &Ty, depth: usize) -> String {
        let positive = match self.dice.below(30) {
            _ if !ty.is_integer() => return self.expression(ty, depth),
            0 if !self.scope.is_folding => return self.expression(ty, depth),
            1..4 if ty.is_signed() => return format!("(-1_{ty})"),
            4..9 => return format!("{}_{ty}", self.dice.between(1, 127)),
            9..20 => self.small_positive(),
            _ => return format!("({} | 1)", self.expression(ty, depth)),
        };
        format!("({positive} as {ty})")
    }
}
