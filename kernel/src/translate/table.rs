//! Constant tables, in the device's read-only memory.

use super::Translated;
use super::code::Code;
use super::definitions::{Definitions, LINE_WIDTH};
use crate::types::{ScalarType, Type};

pub(super) struct Table {
    ty: Type,
    scalars: Vec<u64>,
    /// The C expression that reads it.
    place: String,
    /// Its C type and its name.
    declarator: String,
    initializer: String,
}

impl Table {
    /// Its definition.
    pub(super) fn text(&self) -> String {
        let (mut text, mut line) = (String::new(), format!("TABLE {} =", self.declarator));
        for piece in self.initializer.split(' ') {
            if line.len() + piece.len() >= LINE_WIDTH {
                text += &std::mem::replace(&mut line, "   ".into());
                text.push('\n');
            }
            line = line + " " + piece;
        }
        text + &line + ";\n\n"
    }
}

impl Definitions {
    /// The C expression of a table that holds these scalars, defined if it is new.
    pub(super) fn table(&mut self, name: &str, ty: &Type, scalars: &[u64]) -> Translated<String> {
        let made = self.tables.iter().find(|table| table.ty == *ty && table.scalars == scalars);
        if let Some(table) = made {
            return Ok(table.place.clone());
        }
        let (spelled, variable) = (self.spell(ty)?, self.names.fresh(name, "_table"));
        let mut typed_scalars = ty.scalars().into_iter().zip(scalars);
        let (spelled, initializer, place) =
            if typed_scalars.all(|(scalar, &bits)| scalar.is_finite(bits)) {
                (spelled, Code::constant(ty, scalars).text, variable.clone())
            } else {
                // No literal has a NaN's sign and payload, and an initializer can call no function.
                let (bits, union) = (with_floats_as_bits(ty), self.names.fresh(name, "_union"));
                let members = [format!("{} bits", self.spell(&bits)?), format!("{spelled} value")];
                self.typedef("union", &union, &members);
                let initializer = format!("{{{}}}", Code::constant(&bits, scalars).text);
                (union, initializer, format!("{variable}.value"))
            };
        self.tables.push(Table {
            ty: ty.clone(),
            scalars: scalars.to_vec(),
            place: place.clone(),
            declarator: format!("{spelled} {variable}"),
            initializer,
        });
        Ok(place)
    }

    pub(super) fn table_bytes(&self) -> Vec<usize> {
        self.tables.iter().map(|table| table.ty.bytes()).collect()
    }
}

/// The type of the same layout that has an unsigned integer for each float.
fn with_floats_as_bits(ty: &Type) -> Type {
    match ty {
        &Type::Scalar(ScalarType::Float(bits)) => Type::Scalar(ScalarType::Unsigned(bits)),
        Type::Array(item, len) => Type::Array(Box::new(with_floats_as_bits(item)), *len),
        Type::Record(record) => {
            let fields = record.fields.iter().map(|(name, ty)| (name, with_floats_as_bits(ty)));
            Type::named(record.name, record.origin, fields)
        }
        _ => ty.clone(),
    }
}
