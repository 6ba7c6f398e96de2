//! Literals, variables, places and aggregates.

use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Lit, RangeLimits, Type, UnOp};

use super::{Lowered, Lowering, PlaceAccess, checked, option, site, try_map};
use crate::{unraw, unsupported};

pub(super) fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => bare(&group.expr),
        Expr::Paren(paren) => bare(&paren.expr),
        _ => expr,
    }
}

/// The literal in `1` or `-1`. They stay whole, since `-128i8` has no positive half.
fn signed_literal(expr: &Expr) -> Option<&Lit> {
    match bare(expr) {
        Expr::Lit(literal) => Some(&literal.lit),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => match bare(&unary.expr) {
            Expr::Lit(literal) => Some(&literal.lit),
            _ => None,
        },
        _ => None,
    }
}

impl Lowering {
    pub(super) fn literal(&mut self, expr: &Expr) -> syn::Result<Option<Lowered>> {
        // A cast gives a literal its type, which it could not do through a probe.
        let inner = match expr {
            Expr::Cast(cast) if !self.is_generic(&cast.ty) => &cast.expr,
            _ => expr,
        };
        match signed_literal(inner) {
            None => return Ok(None),
            Some(Lit::Int(_) | Lit::Float(_) | Lit::Bool(_)) => {}
            Some(other) => return unsupported(other, "text or characters"),
        }
        let span = expr.span();
        let probe = self.probe(span);
        let leaf = self.leaf(quote_spanned!(span=> __isofold::Leaf::literal(#probe, #expr)));
        Ok(Some(Lowered {
            host: quote_spanned!(span=> #probe.see(#expr)),
            tree: quote!(Expr::Constant(#leaf)),
        }))
    }

    fn is_generic(&self, ty: &Type) -> bool {
        matches!(crate::parameter::ungrouped(ty), Type::Path(path)
            if self.generics.iter().any(|name| path.path.is_ident(name)))
    }

    pub(super) fn path(&mut self, path: &syn::ExprPath) -> Lowered {
        let name = path.path.get_ident().map(unraw);
        let Some(local) = self.locals.iter().rfind(|&local| name == Some(unraw(local))) else {
            let leaf = self.constant(path);
            return Lowered { host: quote!(#path), tree: quote!(Expr::Constant(#leaf)) };
        };
        // The tree finds a variable by its name, so the host must too, whichever macro wrote it.
        let (mut variable, name) = (local.clone(), unraw(local));
        variable.set_span(local.span().located_at(path.span()));
        Lowered { host: quote!(#variable), tree: quote!(Expr::Local(#name)) }
    }

    pub(super) fn constant(&mut self, path: &impl ToTokens) -> usize {
        let text = path.to_token_stream().to_string();
        let name = text.rsplit(':').next().unwrap_or_default().trim();
        self.leaf(quote_spanned!(path.span()=> __isofold::Leaf::constant(#name, &#path)))
    }

    pub(super) fn field(
        &mut self,
        field: &syn::ExprField,
        access: PlaceAccess,
    ) -> syn::Result<Lowered> {
        let Lowered { host, tree } = self.place(&field.base, access)?;
        let member = &field.member;
        let name = unraw(member);
        Ok(Lowered {
            host: quote_spanned!(field.span()=> (#host).#member),
            tree: quote!(Expr::Field(&#tree, #name)),
        })
    }

    pub(super) fn index(
        &mut self,
        index: &syn::ExprIndex,
        access: PlaceAccess,
    ) -> syn::Result<Lowered> {
        let (span, site) = (index.span(), site(index));
        let Lowered { host, tree } = self.place(&index.expr, access)?;
        let (call, tree) = if let Expr::Range(range) = bare(&index.index) {
            if matches!(range.limits, RangeLimits::Closed(_)) {
                return unsupported(range, "`..=` in an index: write `..`");
            }
            let (start, start_tree) = self.optional(range.start.as_deref())?;
            let (end, end_tree) = self.optional(range.end.as_deref())?;
            let (start, end) = (start.unwrap_or(quote!(0)), option(end));
            let method = match access {
                PlaceAccess::Read => quote_spanned!(span=> kernel_range),
                PlaceAccess::Write => quote_spanned!(span=> kernel_range_mut),
            };
            let written = access == PlaceAccess::Write;
            (
                quote_spanned!(span=> (#host).#method(#start, #end, #site)),
                quote!(Expr::Range(&#tree, #start_tree, #end_tree, #written, #site)),
            )
        } else {
            let Lowered { host: at, tree: at_tree } = self.expr(&index.index)?;
            let method = match access {
                PlaceAccess::Read => quote_spanned!(span=> kernel_index),
                PlaceAccess::Write => quote_spanned!(span=> kernel_index_mut),
            };
            (
                quote_spanned!(span=> (#host).#method(#at, #site)),
                quote!(Expr::Index(&#tree, &#at_tree, #site)),
            )
        };
        let item = checked(&call, span);
        let host = quote_spanned!(span=> (*#item));
        Ok(Lowered { host, tree })
    }

    pub(super) fn reference(&mut self, reference: &syn::ExprReference) -> syn::Result<Lowered> {
        let mutability = reference.mutability;
        let mutable = mutability.is_some();
        let access = if mutable { PlaceAccess::Write } else { PlaceAccess::Read };
        let Lowered { host, tree } = self.place(&reference.expr, access)?;
        Ok(Lowered {
            host: quote_spanned!(reference.span()=> (&#mutability #host)),
            tree: quote!(Expr::Borrow(&#tree, #mutable)),
        })
    }

    pub(super) fn tuple(
        &mut self,
        tuple: &syn::ExprTuple,
        access: PlaceAccess,
    ) -> syn::Result<Lowered> {
        let (hosts, trees) = self.list(&tuple.elems, access)?;
        Ok(Lowered {
            host: quote_spanned!(tuple.span()=> (#(#hosts,)*)),
            tree: quote!(Expr::Tuple(&[#(#trees),*])),
        })
    }

    pub(super) fn array(
        &mut self,
        array: &syn::ExprArray,
        access: PlaceAccess,
    ) -> syn::Result<Lowered> {
        if array.elems.is_empty() {
            return unsupported(array, "an empty array");
        }
        let (hosts, trees) = self.list(&array.elems, access)?;
        Ok(Lowered {
            host: quote_spanned!(array.span()=> [#(#hosts),*]),
            tree: quote!(Expr::Array(&[#(#trees),*])),
        })
    }

    pub(super) fn repeat(&mut self, repeat: &syn::ExprRepeat) -> syn::Result<Lowered> {
        let Lowered { host, tree } = self.expr(&repeat.expr)?;
        let (length, span) = (&repeat.len, repeat.span());
        let array = quote_spanned!(span=> __isofold::ops::local([#host; #length]));
        let (host, leaf) = self.typed(&array, span);
        let tree = quote!(Expr::Repeat(&#tree, #leaf));
        Ok(Lowered { host, tree })
    }

    pub(super) fn record(&mut self, literal: &syn::ExprStruct) -> syn::Result<Lowered> {
        let fields = try_map(&literal.fields, |syn::FieldValue { member, expr, .. }| {
            let Lowered { host, tree } = self.expr(expr)?;
            let name = unraw(member);
            Ok(Lowered { host: quote!(#member: #host), tree: quote!((#name, #tree)) })
        })?;
        let (hosts, trees) = Lowered::unzip(fields);
        let (rest, rest_tree) = self.optional(literal.rest.as_deref())?;
        let (path, dots, span) = (&literal.path, literal.dot2_token, literal.span());
        let host = quote_spanned!(span=> #path { #(#hosts,)* #dots #rest });
        let (host, leaf) = self.typed(&host, span);
        let tree = quote!(Expr::Record(#leaf, &[#(#trees),*], #rest_tree));
        Ok(Lowered { host, tree })
    }
}
