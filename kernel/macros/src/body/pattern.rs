//! The patterns of `let`, parameters and `match`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Lit, Pat, RangeLimits, UnOp};

use super::value::bare;
use super::{Lowering, option, try_map};
use crate::{unraw, unsupported};

const UNMATCHABLE: &str = "this pattern: `match` takes integers and `bool`";

impl Lowering {
    /// The tree of a pattern that cannot fail. Its variables come into scope.
    pub(super) fn pattern(&mut self, pattern: &Pat) -> syn::Result<TokenStream> {
        let items = match pattern {
            Pat::Wild(_) => return Ok(quote!(BindingPattern::Blank)),
            Pat::Paren(paren) => return self.pattern(&paren.pat),
            Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
                self.locals.push(name.ident.clone());
                let (name, mutable) = (unraw(&name.ident), name.mutability.is_some());
                return Ok(quote!(BindingPattern::Name(#name, #mutable)));
            }
            Pat::Reference(reference) => {
                let target = self.pattern(&reference.pat)?;
                return Ok(quote!(BindingPattern::Deref(&#target)));
            }
            Pat::Struct(record) => {
                let fields = try_map(&record.fields, |syn::FieldPat { member, pat, .. }| {
                    let (name, pattern) = (unraw(member), self.pattern(pat)?);
                    Ok(quote!((#name, #pattern)))
                })?;
                return Ok(quote!(BindingPattern::Fields(&[#(#fields),*])));
            }
            Pat::Tuple(tuple) => &tuple.elems,
            Pat::Slice(array) => &array.elems,
            _ => return unsupported(pattern, "this kind of pattern"),
        };
        let items = try_map(items, |item| self.pattern(item))?;
        Ok(quote!(BindingPattern::Items(&[#(#items),*])))
    }

    /// An arm's alternatives (none if it takes everything), and the pattern that binds its value.
    pub(super) fn arm_pattern(&mut self, pattern: &Pat) -> syn::Result<[TokenStream; 2]> {
        match pattern {
            Pat::Ident(name) if name.subpat.is_some() || !is_constant(&name.ident) => {
                let mut name = name.clone();
                let cases = match name.subpat.take() {
                    Some((_, cases)) => self.cases(&cases)?,
                    None => quote!(),
                };
                Ok([cases, self.pattern(&Pat::Ident(name))?])
            }
            Pat::Wild(_) => Ok([quote!(), quote!(BindingPattern::Blank)]),
            _ => Ok([self.cases(pattern)?, quote!(BindingPattern::Blank)]),
        }
    }

    fn cases(&mut self, pattern: &Pat) -> syn::Result<TokenStream> {
        let only = match pattern {
            Pat::Paren(paren) => return self.cases(&paren.pat),
            Pat::Or(or) => {
                let cases = try_map(&or.cases, |case| self.cases(case))?;
                return Ok(quote!(#(#cases),*));
            }
            Pat::Range(range) => {
                let mut bound = |limit: &Option<Box<Expr>>| {
                    let limit = limit.as_deref().map(|limit| self.limit(limit));
                    limit.transpose().map(option)
                };
                let (start, end) = (bound(&range.start)?, bound(&range.end)?);
                let inclusive = matches!(range.limits, RangeLimits::Closed(_));
                return Ok(quote!(ArmCase::Range(#start, #end, #inclusive)));
            }
            Pat::Lit(literal) => self.limit(&Expr::Lit(literal.clone()))?,
            Pat::Path(path) => self.limit(&Expr::Path(path.clone()))?,
            Pat::Ident(name) if is_constant(&name.ident) => {
                let leaf = self.constant(&name.ident);
                quote!(Limit::Constant(#leaf))
            }
            _ => return unsupported(pattern, UNMATCHABLE),
        };
        Ok(quote!(ArmCase::Equal(#only)))
    }

    fn limit(&mut self, limit: &Expr) -> syn::Result<TokenStream> {
        if let Expr::Path(path) = bare(limit) {
            let leaf = self.constant(path);
            return Ok(quote!(Limit::Constant(#leaf)));
        }
        let value = integer(limit)?;
        Ok(quote!(Limit::Literal(#value)))
    }
}

fn integer(expr: &Expr) -> syn::Result<i128> {
    match bare(expr) {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => Ok(-integer(&unary.expr)?),
        Expr::Lit(syn::ExprLit { lit: Lit::Int(literal), .. }) => literal.base10_parse(),
        Expr::Lit(syn::ExprLit { lit: Lit::Bool(literal), .. }) => Ok(literal.value.into()),
        _ => unsupported(expr, UNMATCHABLE),
    }
}

/// A macro cannot resolve names, so it goes by the convention. `arm_check` has rustc confirm it.
fn is_constant(name: &syn::Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

/// A statement that compiles only if an arm's lower-case name is a variable and not a constant.
pub(super) fn arm_check(pattern: &Pat) -> Option<TokenStream> {
    match pattern {
        Pat::Ident(syn::PatIdent { ident, .. }) if !is_constant(ident) => {
            Some(quote!({ #[allow(unused_variables)] let #ident = #ident; }))
        }
        _ => None,
    }
}
