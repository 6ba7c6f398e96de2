//! Constants, arrays, tuples and structs.

use super::Translated;
use super::code::Code;
use super::fact::Fact;
use super::lines::CLine;
use super::place::{field, same_type};
use super::writer::Writer;
use crate::description::Leaf;
use crate::syntax::{Expr, Node};
use crate::types::{ScalarType, Space, Type};

/// A larger table of integers gives no bounds to what is read from it.
const MOST_SCALARS_WITH_FACTS: usize = 256;

impl Writer<'_> {
    pub(super) fn constant(&mut self, leaf: usize) -> Translated<Code> {
        let Leaf::Constant(name, ty, scalars) = &self.description.leaves[leaf] else {
            unreachable!("the macro refers to a constant here");
        };
        let mut value = match ty.holds(|ty| matches!(ty, Type::Array(..))) {
            true => Code {
                place: Some(Space::Constant),
                ..Code::fixed(self.definitions.table(name, ty, scalars)?, ty.clone())
            },
            false => Code::constant(ty, scalars),
        };
        if value.range.is_none() && scalars.len() <= MOST_SCALARS_WITH_FACTS {
            value.fact = self.fact_of_constant(ty, &mut scalars.iter());
        }
        Ok(value)
    }

    fn fact_of_constant(&mut self, ty: &Type, scalars: &mut std::slice::Iter<u64>) -> Fact {
        let Type::Scalar(scalar) = *ty else {
            let parts = ty.parts().into_iter();
            return Fact::of_parts(parts.map(|ty| self.fact_of_constant(ty, scalars)));
        };
        match (scalar, scalars.next()) {
            (ScalarType::Signed(_) | ScalarType::Unsigned(_), Some(&bits)) => {
                self.fact(&Code::scalar(bits, scalar))
            }
            _ => Fact::Unknown,
        }
    }

    /// An array, a tuple or a struct of these values.
    fn gather(&mut self, members: &[Code], ty: Type) -> Code {
        let fact = Fact::of_parts(members.iter().map(|member| self.fact(member)));
        Code { fact, ..Code::braces(members, ty) }
    }

    pub(super) fn tuple(&mut self, members: &[Code]) -> Code {
        match Type::tuple(members.iter().map(|member| member.ty.clone()).collect()) {
            Type::Unit => Code::unit(),
            ty => self.gather(members, ty),
        }
    }

    pub(super) fn array(&mut self, items: &[Code]) -> Translated<Code> {
        let item = &items[0].ty;
        items.iter().try_for_each(|other| same_type(item, &other.ty))?;
        let ty = Type::Array(Box::new(item.clone()), items.len());
        Ok(self.gather(items, ty))
    }

    /// `[item; N]`, in a new C variable of this name.
    pub(super) fn repeat(&mut self, name: String, item: &Expr, leaf: usize) -> Translated<Code> {
        /// Longer arrays are filled by a loop, to keep the source short.
        const LONGEST_LIST: usize = 16;
        let Type::Array(ref declared, len) = *self.leaf_type(leaf) else {
            unreachable!("`[x; N]` is an array");
        };
        let item = self.value(item)?;
        let item = self.coerce(item, declared)?;
        let item = self.pin(item)?;
        let ty = Type::Array(Box::new(item.ty.clone()), len);
        let declarator = self.declarator(&ty, &name)?;
        if len <= LONGEST_LIST {
            let items = Code::braces(&vec![item; len], ty.clone());
            self.emit(format!("{declarator} = {};", items.text));
        } else {
            self.emit(format!("{declarator};"));
            self.lines.push(CLine::Block(
                format!("for (u64 n = 0; n < {len}; n++)"),
                vec![CLine::Text(format!("{name}.item[n] = {};", item.text))],
            ));
        }
        Ok(Code::fixed(name, ty))
    }

    pub(super) fn record(
        &mut self,
        leaf: usize,
        given: &[(&str, Expr)],
        rest: Option<Node>,
    ) -> Translated<Code> {
        let Type::Record(mut record) = self.leaf_type(leaf).clone() else {
            unreachable!("a struct literal is a struct");
        };
        let exprs = given.iter().map(|(_, expr)| expr).chain(rest);
        let values = self.in_order(exprs, |this, position, value| {
            let name = given.get(position).map(|(name, _)| *name);
            match record.fields.iter().find(|(field, _)| Some(&**field) == name) {
                Some((_, declared)) => this.coerce(value, declared),
                None => this.pin(value),
            }
        })?;
        let mut members = Vec::new();
        for (name, ty) in &mut record.fields {
            let member = match given.iter().position(|(field, _)| field == name) {
                Some(position) => values[position].clone(),
                None => field(values[given.len()].clone(), name, self.module())?,
            };
            // A field that borrows has the memory space of what it is given.
            *ty = member.ty.clone();
            members.push(member);
        }
        Ok(self.gather(&members, Type::Record(record)))
    }
}
