//! References and slices. A variable borrows from one kind of memory only, as devices require.

use super::indices::Extent;
use super::scope::Kind;
use super::types::Ty;
use super::{Generator, word_if};

/// An array or a slice that is borrowed until the end of the scope.
pub(super) struct Sequence {
    pub(super) text: String,
    pub(super) item: Ty,
    pub(super) extent: Extent,
    pub(super) is_mutable: bool,
    pub(super) is_array: bool,
}

impl Sequence {
    /// A reference to `range` of it.
    fn part(&self, range: &str) -> String {
        format!("{}{}[{range}]", ampersand(self.is_mutable), self.text)
    }
}

pub(super) fn ampersand(is_mutable: bool) -> &'static str {
    if is_mutable { "&mut " } else { "&" }
}

impl Generator {
    /// An array or a slice of wanted items.
    pub(super) fn borrow_sequence(
        &mut self,
        wanted: &dyn Fn(&Ty) -> bool,
        is_mutable: bool,
    ) -> Option<Sequence> {
        let slices = self.usable(is_mutable).filter_map(|variable| match &variable.kind {
            Kind::Slice(item, extent) if wanted(item) => {
                Some((variable.text.clone(), item.clone(), *extent, variable.owner))
            }
            _ => None,
        });
        let slice = self.dice.pick_any(slices).filter(|_| self.dice.percent(70));
        let is_array = slice.is_none();
        let (text, item, extent, owner) = slice.or_else(|| {
            let array =
                self.place(&|ty| matches!(ty, Ty::Array(item, _) if wanted(item)), is_mutable)?;
            let (item, len) = array.ty.items()?;
            Some((array.text, item, Extent::Fixed(len), array.owner))
        })?;
        self.scope.borrows.push((owner, is_mutable));
        Some(Sequence { text, item, extent, is_mutable, is_array })
    }

    /// A few items of it: the statements that come first, the reference, and the least length.
    pub(super) fn subslice(&mut self, whole: &Sequence) -> (String, String, usize) {
        let (Extent::Fixed(most) | Extent::Knob { most, .. }) = whole.extent;
        let len = self.dice.between(1, most.min(4));
        self.require(whole.extent, len);
        let is_short = matches!(whole.extent, Extent::Fixed(..=4));
        match self.dice.below(6) {
            0 => (String::new(), whole.part(&format!("..{len}")), len),
            1 if is_short => (String::new(), whole.part(&format!("{}..", most - len)), len),
            2 if is_short => (String::new(), whole.part(".."), most),
            _ => {
                let (name, start) = (self.variable_name(), self.index_with_room(whole.extent, len));
                let slice = whole.part(&format!("{name}..{name} + {len}"));
                (format!("let {name} = {start};\n"), slice, len)
            }
        }
    }

    pub(super) fn borrowed_value(&mut self, depth: usize) -> Option<String> {
        let (is_mutable, name) = (self.dice.percent(60), self.variable_name());
        let place = self.place(&|_| true, is_mutable)?;
        Some(self.scoped(|g| {
            g.scope.borrows.push((place.owner, is_mutable));
            g.declare(&format!("(*{name})"), Kind::Value(place.ty), is_mutable);
            let body = g.using_the_latest(depth);
            format!("{{\nlet {name} = {}{};\n{body}}}\n", ampersand(is_mutable), place.text)
        }))
    }

    pub(super) fn borrowed_slice(&mut self, depth: usize) -> Option<String> {
        self.scoped(|g| {
            let (name, form) = (g.variable_name(), g.dice.below(10));
            let (text, item, extent, is_mutable) = match form {
                0..3 => g.flattened(&name)?,
                3..6 => g.reassigned(&name)?,
                _ => {
                    let whole = g.borrow_sequence(&|_| true, form > 7)?;
                    let (before, slice, len) = g.subslice(&whole);
                    let text = format!("{before}let {name} = {slice};\n");
                    (text, whole.item, Extent::Fixed(len), whole.is_mutable)
                }
            };
            g.declare(&name, Kind::Slice(item, extent), is_mutable);
            Some(format!("{{\n{text}{}}}\n", g.using_the_latest(depth)))
        })
    }

    fn flattened(&mut self, name: &str) -> Option<(String, Ty, Extent, bool)> {
        let rows = self.borrow_sequence(&|row| matches!(row, Ty::Array(..)), false)?;
        let (item, len) = rows.item.items()?;
        let extent = match rows.extent {
            Extent::Fixed(count) => Extent::Fixed(count * len),
            Extent::Knob { knob, scale, less, most } => {
                Extent::Knob { knob, scale: scale * len, less: less * len, most: most * len }
            }
        };
        Some((format!("let {name} = {}.as_flattened();\n", rows.text), item, extent, false))
    }

    /// A slice variable that may get shorter, so that its first length proves nothing.
    fn reassigned(&mut self, name: &str) -> Option<(String, Ty, Extent, bool)> {
        let whole = self.borrow_sequence(&|_| true, false)?;
        let (change, extent) = match whole.extent {
            Extent::Knob { knob, scale, less, most } if self.dice.percent(60) => {
                let extent = Extent::Knob { knob, scale, less: less + 1, most };
                self.require(extent, 1);
                (format!("{name} = &{name}[1..];\n"), extent)
            }
            _ => {
                let (before, slice, len) = self.subslice(&whole);
                (format!("{before}{name} = {slice};\n"), Extent::Fixed(len))
            }
        };
        let (all, condition) = (whole.part(".."), self.expression(&Ty::Bool, 1));
        let text = format!("let mut {name} = {all};\nif {condition} {{\n{change}}}\n");
        Some((text, whole.item, extent, false))
    }

    /// A reference that a helper may point at a constant, which outlives the helper.
    pub(super) fn repointed_reference(&mut self, depth: usize) -> Option<String> {
        let ty = self.type_that(|ty| !ty.is_generic());
        let (name, local, helper) =
            (self.variable_name(), self.variable_name(), self.name("point"));
        let target = self.constant_item(&ty);
        self.items.push(format!("#[kernel]\nfn {helper}(p: &mut &{ty}) {{\n*p = &{target};\n}}"));
        // A table is in constant memory, which a reference to a local cannot switch to.
        let is_local = ty.is_number() && self.dice.percent(50);
        let before = match is_local {
            true => {
                format!("let {local} = {};\nlet mut {name} = &{local};", self.expression(&ty, 1))
            }
            false => format!("let mut {name} = &{};", self.constant_item(&ty)),
        };
        let condition = format!("if {} ", self.expression(&Ty::Bool, 1));
        let condition = word_if(self.dice.percent(60), &condition);
        Some(self.scoped(|g| {
            g.declare(&format!("(*{name})"), Kind::Value(ty), false);
            let body = g.using_the_latest(depth);
            format!("{{\n{before}\n{condition}{{\n{helper}(&mut {name});\n}}\n{body}}}\n")
        }))
    }
}
