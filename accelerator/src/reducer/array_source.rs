//! The device source that reads terms from arrays.

use isofold_core::{Element, Reduction, Result};

use super::layout::c_scalars;
use super::{Fold, Folded};
use crate::memory::Span;
use crate::program::{ProgramKey, Source};
use crate::queue::Arguments;

/// Term `i` is `x[i]` or `x[i] * y[i]`, its id is `ids[i]` or `first_id + i`, and `i` is the
/// position or `list[position]`.
pub(super) struct Arrays<'a> {
    pub(super) x: Span<'a>,
    pub(super) y: Option<Span<'a>>,
    pub(super) ids: Option<Span<'a>>,
    pub(super) list: Option<Span<'a>>,
    pub(super) first_id: u64,
}

impl Arrays<'_> {
    /// # Safety
    /// The arrays hold an element for the `i` of each position below `count`.
    pub(super) unsafe fn fold<T: Element, R: Reduction<T>>(
        &self,
        count: usize,
        fold: Fold<'_, T, R>,
    ) -> Result<Folded<T, R>> {
        let (c_type, width) = c_scalars(T::SCALAR);
        let variant =
            self.optional().iter().fold(0, |bits, span| 2 * bits + u64::from(span.is_some()));
        let key = ProgramKey::of::<Arrays<'static>>().variant(variant);
        let source = || Ok(self.source(c_type, width * T::COMPONENTS));
        // SAFETY: `T` and the variant decide the source, which only reads what the caller allows.
        unsafe { fold.on_device(key, count, source, |arguments| self.bind(arguments)) }
    }

    fn optional(&self) -> [Option<Span<'_>>; 3] {
        [self.y, self.ids, self.list]
    }

    fn bind(&self, arguments: &mut Arguments<'_>) -> Result<()> {
        arguments.value(&self.first_id);
        arguments.input(self.x)?;
        self.optional().into_iter().flatten().try_for_each(|span| arguments.input(span))
    }

    fn source(&self, c_type: &str, scalars: usize) -> Source {
        let mut source = Source::new(if self.y.is_some() { "dot" } else { "reduce" });
        source.value("u64", "first_id").input(c_type, "x");
        let parameters = [(c_type, "y"), ("u64", "ids"), ("u64", "list")];
        for ((c_type, name), span) in parameters.into_iter().zip(self.optional()) {
            if span.is_some() {
                source.input(c_type, name);
            }
        }
        let (term, y) = match self.y {
            None => ("(x)", "x"),
            Some(_) if c_type.starts_with('f') => ("((x) * (y))", "y"),
            // C leaves the overflow of a signed product undefined.
            Some(_) => ("(iso_Scalar)((u64)(x) * (u64)(y))", "y"),
        };
        source.define(&format!("typedef {c_type} iso_Scalar;\n#define TERM_OF(x, y) {term}"));
        if scalars == 1 && self.list.is_none() {
            let id = if self.ids.is_some() {
                "LOCATE(const u64, arg_ids)[i]"
            } else {
                "(arg_first_id + (i))"
            };
            source.define(&format!(
                "#define PACKED_X LOCATE(const iso_Scalar, arg_x)\n\
                 #define PACKED_Y LOCATE(const iso_Scalar, arg_{y})\n#define PACKED_ID(i) {id}"
            ));
        }
        source.body(if self.list.is_some() {
            "u64 i = list[position];"
        } else {
            "u64 i = position;"
        });
        for scalar in 0..scalars {
            let index = format!("i * {scalars} + {scalar}");
            source.body(&format!("term->value0[{scalar}] = TERM_OF(x[{index}], {y}[{index}]);"));
        }
        source.body(if self.ids.is_some() {
            "term->id0 = ids[i];"
        } else {
            "term->id0 = first_id + i;"
        });
        source
    }
}
