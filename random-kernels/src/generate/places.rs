//! Variables, and their fields and items.

use super::indices::Extent;
use super::scope::Kind;
use super::types::Ty;
use super::{Generator, list};

pub(super) struct Place {
    pub(super) text: String,
    pub(super) ty: Ty,
    pub(super) owner: usize,
}

type Wanted<'a> = &'a dyn Fn(&Ty) -> bool;

impl Generator {
    /// A place of a wanted type, if there is one.
    pub(super) fn place(&mut self, wanted: Wanted<'_>, writes: bool) -> Option<Place> {
        let choices: Vec<_> = (self.usable(writes))
            .filter(|variable| variable.kind.ty().holds(wanted))
            .map(|variable| match variable.kind {
                Kind::Bounded(..) => (1, variable),
                _ => (6, variable),
            })
            .collect();
        let variable = (!choices.is_empty()).then(|| (*self.dice.weighted(&choices)).clone())?;
        self.scoped(|g| {
            // The host borrows the variable before it evaluates the indices.
            g.scope.borrows.push((variable.owner, writes));
            let name = &variable.text;
            let text = match &variable.kind {
                Kind::Slice(_, extent) => format!("{name}[{}]", g.slice_index(name, *extent)),
                Kind::Grid(_, extents) => {
                    format!("{name}[[{}]]", list(extents.iter().map(|&extent| g.index(extent))))
                }
                _ => name.clone(),
            };
            let (text, ty) = g.descend(text, variable.kind.ty().clone(), wanted);
            Some(Place { text, ty, owner: variable.owner })
        })
    }

    /// A place to read, mostly not in a constant, which would else stand in for every rare type.
    pub(super) fn varied_place(&mut self, wanted: Wanted<'_>) -> Option<Place> {
        self.scoped(|g| {
            if !g.scope.is_folding && g.dice.percent(70) {
                g.scope.borrows.extend(g.constants.iter().map(|constant| (constant.owner, true)));
            }
            g.place(wanted, false)
        })
    }

    /// Adds fields and indices to a value of type `ty`, which holds a wanted one.
    pub(super) fn descend(&mut self, text: String, ty: Ty, wanted: Wanted<'_>) -> (String, Ty) {
        let has_deeper = ty.parts().iter().any(|part| part.holds(wanted));
        if wanted(&ty) && !(has_deeper && self.dice.percent(60)) {
            return (text, ty);
        }
        let field = self.dice.pick_any(ty.fields().into_iter().filter(|(_, ty)| ty.holds(wanted)));
        let by_index = field.is_none() || self.dice.percent(50);
        match (ty.items().filter(|_| by_index), field) {
            (Some((item, len)), _) => {
                let index = self.index(Extent::Fixed(len));
                self.descend(format!("{text}[{index}]"), item, wanted)
            }
            (None, Some((field, ty))) => self.descend(format!("{text}.{field}"), ty, wanted),
            (None, None) => unreachable!("it holds a wanted type"),
        }
    }

    /// An index that may use the slice's length. Writing holds the slice, which rules that out.
    fn slice_index(&mut self, slice: &str, extent: Extent) -> String {
        let index = self.index(extent);
        let can_read = self.usable(false).any(|variable| variable.text == slice);
        match self.dice.below(12) {
            0 if can_read => format!("{slice}.len() - 1 - {index}"),
            1 if can_read => format!("({index} + 1) % {slice}.len()"),
            _ => index,
        }
    }
}
