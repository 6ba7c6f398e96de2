//! Helpers. Each is written for its first call, and later calls pass it other arguments.

use std::mem;

use super::borrows::ampersand;
use super::indices::Extent;
use super::launches::FLAW_COLUMNS;
use super::parameters::{Bundle, Form, Parameter};
use super::scope::{Kind, SLOTS, Scope, Seen};
use super::types::{F32, F64, Ty, USIZE};
use super::{Generator, list, word_if};

const MOST_CALL_DEPTH: usize = 2;

#[derive(Clone)]
pub(super) struct Helper {
    name: String,
    is_generic: bool,
    parameters: Vec<Parameter>,
    bundle: Option<Bundle>,
    result: Option<Ty>,
    takes_flaws: bool,
    takes_seen: bool,
    /// The fuel that its body took. Devices inline it, so each call takes some again.
    size: isize,
}

impl Generator {
    /// A call that gives this result, or none.
    pub(super) fn call(&mut self, result: Option<&Ty>, depth: usize) -> Option<String> {
        let floats = [F32, F64, Ty::Generic];
        let floats = &floats[..2 + usize::from(self.scope.is_generic)];
        let all = self.helpers.iter().flat_map(|helper| floats.iter().map(move |f| (helper, f)));
        let callable = all.filter(|(helper, float)| {
            helper.result.as_ref().map(|ty| ty.replace(&Ty::Generic, float)).as_ref() == result
                && (self.scope.has_flaws || !helper.takes_flaws)
                && (self.scope.seen != Seen::Nowhere || !helper.takes_seen)
        });
        if let Some((helper, float)) =
            self.dice.pick_any(callable).filter(|_| self.dice.percent(75))
        {
            let helper = helper.clone();
            self.fuel -= helper.size / 3;
            return self.call_of(&helper, float, depth);
        }
        if self.fuel <= 0 || self.scope.call_depth == MOST_CALL_DEPTH {
            return None;
        }
        let float = match self.scope.is_generic {
            true => Some(Ty::Generic),
            false => self.dice.percent(30).then(|| self.float_type()),
        };
        let helper = self.define_helper(result, float.as_ref());
        self.helpers.push(helper.clone());
        self.call_of(&helper, &float.unwrap_or(F64), depth)
    }

    /// A parameter that the caller has an argument for.
    fn helper_parameter(&mut self) -> Parameter {
        let is_mutable = self.dice.percent(40);
        let usable = self.usable(is_mutable).filter(|one| !matches!(one.kind, Kind::Bounded(..)));
        let kind = self.dice.pick_any(usable).map(|variable| variable.kind.clone());
        let (form, ty) = match kind.filter(|_| self.dice.percent(70)) {
            Some(Kind::Slice(item, extent)) => (Form::Slice(extent), item),
            Some(Kind::Grid(item, extents)) => (Form::Grid(extents), item),
            Some(Kind::Value(Ty::Array(item, len))) if self.dice.percent(70) => {
                (self.dice.pick(&[Form::AnyArray(len), Form::Slice(Extent::Fixed(len))]), *item)
            }
            Some(kind) if self.dice.percent(70) => (Form::Reference, kind.ty().clone()),
            _ if self.dice.percent(50) => (Form::Value, self.any_type()),
            _ => return self.index_parameter(),
        };
        Parameter::new(form, ty, is_mutable)
    }

    /// Its interval is as wide as that of one of the caller's indices.
    fn index_parameter(&self) -> Parameter {
        let known = self.usable(false).filter_map(|variable| match variable.kind {
            Kind::Bounded(_, (low, high)) if high - low < 700 => Some(high - low),
            _ => None,
        });
        Parameter::new(Form::Bounded((0, self.dice.pick_any(known).unwrap_or(2))), USIZE, false)
    }

    /// `float` is the caller's type that becomes the helper's `T`.
    fn define_helper(&mut self, result: Option<&Ty>, float: Option<&Ty>) -> Helper {
        let generalize =
            |ty: &Ty| float.map_or(ty.clone(), |float| ty.replace(float, &Ty::Generic));
        let (mut parameters, mut has_length) = (Vec::new(), false);
        for _ in 0..self.dice.between(1, 3) {
            let parameter = self.helper_parameter();
            let needs_length = matches!(parameter.form, Form::AnyArray(_));
            if !(needs_length && mem::replace(&mut has_length, true)) {
                parameters.push(Parameter { ty: generalize(&parameter.ty), ..parameter });
            }
        }
        if self.dice.percent(60) {
            parameters.insert(self.dice.below(parameters.len()), self.index_parameter());
        }
        let takes_flaws = self.scope.has_flaws && self.dice.percent(50);
        let takes_seen =
            self.scope.seen != Seen::Nowhere && (result.is_none() || self.dice.percent(60));
        let (result, is_generic, fuel) = (result.map(generalize), float.is_some(), self.fuel);
        let scope = Scope {
            result: result.clone(),
            seen: if takes_seen { Seen::Borrowed } else { Seen::Nowhere },
            has_flaws: takes_flaws,
            is_generic,
            call_depth: self.scope.call_depth + 1,
            ..Scope::default()
        };
        let caller = mem::replace(&mut self.scope, scope);
        let (mut declarations, bundle) = self.declare_parameters(&parameters);
        declarations
            .extend(takes_flaws.then(|| format!("flaws: &[[u32; {FLAW_COLUMNS}]], id: usize")));
        declarations.extend(takes_seen.then(|| format!("seen: &mut [u64; {SLOTS}]")));
        let body = if takes_seen { self.using_the_latest(1) } else { self.statements(1, 1) };
        let (_, value) = self.ending();
        let items = mem::replace(&mut self.scope, caller).items;

        let name = self.name("helper");
        let generics = [is_generic.then_some("T: Float"), has_length.then_some("const N: usize")];
        let generics = format!("<{}>", list(generics.into_iter().flatten()));
        let returns = result.as_ref().map(|ty| format!(" -> {ty}")).unwrap_or_default();
        self.items.push(format!(
            "#[kernel{}]\nfn {name}{}({}){returns} {{\n{items}{body}{value}\n}}",
            word_if(declarations[0].contains("usize"), "(helper)"),
            word_if(is_generic || has_length, &generics),
            list(declarations),
        ));
        let size = fuel - self.fuel;
        Helper { name, is_generic, parameters, bundle, result, takes_flaws, takes_seen, size }
    }

    fn call_of(&mut self, helper: &Helper, float: &Ty, depth: usize) -> Option<String> {
        // An argument's borrow lasts through those that follow it.
        let mut arguments = self.scoped(|g| {
            let argument = |parameter: &Parameter| {
                let ty = parameter.ty.replace(&Ty::Generic, float);
                g.argument(&Parameter { ty, ..parameter.clone() }, depth.min(1))
            };
            helper.parameters.iter().map(argument).collect::<Option<Vec<_>>>()
        })?;
        if let Some(bundle) = &helper.bundle {
            arguments = bundle.gather(&format!("{}{}", bundle.borrow, bundle.name), arguments);
        }
        arguments.extend(helper.takes_flaws.then(|| "flaws, id".to_owned()));
        let seen = if self.scope.seen == Seen::Borrowed { "seen" } else { "&mut seen" };
        arguments.extend(helper.takes_seen.then(|| seen.to_owned()));
        let has_length = helper.parameters.iter().any(|one| matches!(one.form, Form::AnyArray(_)));
        let generics = format!("::<{float}{}>", word_if(has_length, ", _"));
        Some(format!(
            "{}{}({})",
            helper.name,
            word_if(helper.is_generic, &generics),
            list(arguments)
        ))
    }

    fn argument(&mut self, parameter: &Parameter, depth: usize) -> Option<String> {
        let &Parameter { ref form, ref ty, is_mutable } = parameter;
        let borrow = ampersand(is_mutable);
        match *form {
            Form::Value => Some(self.expression(ty, depth)),
            Form::Bounded((_, last)) => Some(self.index(Extent::Fixed(last as usize + 1))),
            Form::Reference => Some(self.reference(ty, is_mutable)),
            Form::Slice(Extent::Fixed(len)) | Form::AnyArray(len) => {
                let found = self.borrow_sequence(&|item| item == ty, is_mutable);
                let fitting = found.filter(|found| match found.extent {
                    _ if *form == Form::AnyArray(len) && !found.is_array => false,
                    Extent::Fixed(most) | Extent::Knob { most, .. } => most >= len,
                });
                let Some(found) = fitting else {
                    return Some(self.reference(&ty.array(len), is_mutable));
                };
                self.require(found.extent, len);
                Some(format!("{borrow}{}{}", found.text, word_if(!found.is_array, "[..]")))
            }
            // The helper's indices have sized one array, so it takes no other.
            Form::Slice(_) | Form::Grid(_) => {
                let same = self.usable(is_mutable).find(|variable| match &variable.kind {
                    Kind::Slice(item, extent) => item == ty && *form == Form::Slice(*extent),
                    Kind::Grid(item, extents) => item == ty && *form == Form::Grid(extents.clone()),
                    _ => false,
                });
                let same = same?.clone();
                self.scope.borrows.push((same.owner, is_mutable));
                let is_grid = matches!(form, Form::Grid(_));
                Some(if is_grid { same.text } else { format!("{borrow}*{}", same.text) })
            }
            Form::Knob(_) | Form::InPlace(..) => unreachable!("only a kernel takes it"),
        }
    }

    /// A reference to a place if there is one, and else to a constant or a temporary.
    fn reference(&mut self, ty: &Ty, is_mutable: bool) -> String {
        let borrow = ampersand(is_mutable);
        if let Some(place) = self.place(&|found| found == ty, is_mutable) {
            self.scope.borrows.push((place.owner, is_mutable));
            return format!("{borrow}{}", place.text);
        }
        match !is_mutable && !ty.is_generic() && self.dice.percent(50) {
            true => format!("&{}", self.constant_item(ty)),
            false => format!("{borrow}{{ {} }}", self.expression(ty, 0)),
        }
    }
}
