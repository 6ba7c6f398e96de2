//! Chooses types, and defines the structs among them.

use std::rc::Rc;

use super::types::{CORE, F32, F64, INTEGERS, Struct, Ty};
use super::{Generator, word_if};

/// Larger values take long to compile, and show nothing more.
const MOST_SCALARS: usize = 10;

impl Generator {
    pub(super) fn choose_palette(&mut self) {
        self.palette = vec![self.float_type(), self.integer_type(), self.integer_type()];
        if self.dice.percent(60) {
            self.palette.push(self.dice.pick(&CORE));
        }
        let aggregate = self.aggregate_type();
        self.palette.push(aggregate);
    }

    pub(super) fn float_type(&self) -> Ty {
        match self.scope.is_generic && self.dice.percent(60) {
            true => Ty::Generic,
            false => self.dice.pick(&[F32, F64, F64]),
        }
    }

    pub(super) fn integer_type(&self) -> Ty {
        Ty::Integer(self.dice.pick(&INTEGERS))
    }

    /// Mostly a type of the palette.
    pub(super) fn any_type(&self) -> Ty {
        let ty = match self.dice.below(12) {
            0 | 1 => self.float_type(),
            2 => self.integer_type(),
            3 => Ty::Bool,
            4 if self.dice.percent(50) => self.dice.pick(&CORE),
            _ => self.dice.pick(&self.palette),
        };
        if self.scope.is_generic { ty } else { ty.replace(&Ty::Generic, &F64) }
    }

    /// The palette has a float and an integer, so a type that accepts either is always found.
    pub(super) fn type_that(&self, accepts: impl Fn(&Ty) -> bool) -> Ty {
        std::iter::repeat_with(|| self.any_type()).find(accepts).expect("the search has no end")
    }

    /// A type that fits `count` times in a small value.
    pub(super) fn part_type(&self, count: usize) -> Ty {
        self.type_that(|ty| ty.scalars().len() * count <= MOST_SCALARS)
    }

    pub(super) fn aggregate_type(&mut self) -> Ty {
        let count = self.dice.between(1, 4);
        match self.dice.below(10) {
            0 | 1 => self.part_type(count + 1).array(count + 1),
            2 => self.part_type(2 * count).array(count).array(2),
            3 => self.rows_of_a_vector_or_tensor(),
            4 | 5 => Ty::Tuple((0..count).map(|_| self.part_type(count)).collect()),
            6 => Ty::Located(Box::new(self.type_that(Ty::is_number))),
            7 => self.pod_struct(),
            _ => {
                let mut fields: Vec<_> = (0..count).map(|_| self.part_type(count)).collect();
                fields.extend(self.dice.percent(30).then_some(Ty::Generic));
                self.define_struct(fields, false)
            }
        }
    }

    fn rows_of_a_vector_or_tensor(&self) -> Ty {
        let n = self.dice.between(2, 3);
        if self.dice.percent(50) { F64.array(n) } else { F64.array(n).array(n) }
    }

    /// Each field fills 8 bytes or a multiple, so there is no padding.
    pub(super) fn pod_struct(&mut self) -> Ty {
        let field = |_| match self.type_that(|ty| ty.width() >= 16 || matches!(ty, Ty::Vector(_))) {
            narrow if matches!(narrow.width(), 16 | 32) => {
                narrow.array(64 / narrow.width() as usize)
            }
            wide => wide,
        };
        self.define_struct((0..2).map(field).collect(), true)
    }

    fn define_struct(&mut self, fields: Vec<Ty>, is_pod: bool) -> Ty {
        let (name, is_generic) = (self.name("Struct"), fields.iter().any(Ty::is_generic));
        let mut text = format!(
            "#[derive(Clone, Copy, KernelStruct{})]\n{}struct {name}{} {{\n",
            word_if(is_pod, ", Debug"),
            word_if(is_pod, "#[repr(C)]\n"),
            word_if(is_generic, "<T: Float>"),
        );
        text.extend(fields.iter().enumerate().map(|(n, ty)| format!("m{n}: {ty},\n")));
        text.push('}');
        if is_pod {
            text.extend(
                ["Zeroable", "Pod"].map(|of| format!("\nunsafe impl {of} for {name} {{}}")),
            );
        }
        self.items.push(text);
        let float = is_generic.then(|| Box::new(self.float_type()));
        Ty::Struct(Rc::new(Struct { name, fields, is_pod }), float)
    }
}
