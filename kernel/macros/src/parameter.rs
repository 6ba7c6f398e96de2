//! What a launch must supply for a kernel's parameter or a struct's field.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{GenericArgument, Generics, Lifetime, PathArguments, Type, parse_quote};

use crate::unsupported;

pub(crate) struct LaunchParameter {
    /// The type that implements `__kernel::Parameter`.
    pub(crate) marker: TokenStream,
    /// What the launch's argument must implement, or `None` if it is the value itself.
    pub(crate) bound: Option<TokenStream>,
    /// The `&` or `&mut` by which the body takes a struct of arrays.
    pub(crate) borrow: TokenStream,
}

impl LaunchParameter {
    pub(crate) fn new(ty: &Type, generics: &Generics) -> syn::Result<Self> {
        let rt = crate::plumbing();
        let mut ty = ungrouped(ty).clone();
        let span = ty.span();
        StaticLifetimes.visit_type_mut(&mut ty);
        let array = |marker: &Type, item: &Type, written: bool| {
            let base = base(item, generics);
            let bound = match written {
                true => quote_spanned!(span=> #rt::Output<#base>),
                false => quote_spanned!(span=> #rt::Input<#base>),
            };
            Self::with(marker.to_token_stream(), Some(bound))
        };
        if let Some((item, written)) = grid_item(&ty) {
            return Ok(array(&ty, item, written));
        }
        if let Type::Reference(reference) = &ty {
            let mutability = reference.mutability;
            return match ungrouped(&reference.elem) {
                target if grid_item(target).is_some() => {
                    unsupported(&ty, "a reference to a grid as a parameter: take it by value")
                }
                target if has_lifetime(target) => {
                    Ok(Self { borrow: quote!(&#mutability), ..Self::new(target, generics)? })
                }
                target => Ok(array(&ty, target, mutability.is_some())),
            };
        }
        if has_lifetime(&ty) {
            let marker = quote_spanned!(span=> #rt::Bundled<#ty>);
            let bound = quote_spanned!(span=> #rt::Argument<#marker>);
            return Ok(Self::with(marker, Some(bound)));
        }
        Ok(Self::with(quote_spanned!(span=> #rt::Plain<#ty>), None))
    }

    /// As `new`, for a function, in whose signature a `Scatter` may leave out its lifetime.
    pub(crate) fn of_function(ty: &Type, generics: &Generics) -> syn::Result<Self> {
        if !may_be_scatter(ungrouped(ty)) {
            return Self::new(ty, generics);
        }
        let (rt, span, mut ty) = (crate::plumbing(), ty.span(), ty.clone());
        StaticLifetimes.visit_type_mut(&mut ty);
        let either = quote_spanned!(span=> Either<#rt::Plain<#ty>, #rt::Bundled<#ty>>);
        let marker = quote_spanned!(span=> <#ty as #rt::ValueOrScatter>::#either);
        let bound = quote_spanned!(span=> #rt::Argument<#marker>);
        Ok(Self::with(marker, Some(bound)))
    }

    fn with(marker: TokenStream, bound: Option<TokenStream>) -> Self {
        let borrow = TokenStream::new();
        Self { marker, bound, borrow }
    }
}

/// `(a, (b, ()))`: a list of any length that two trait impls cover.
pub(crate) fn nested(items: impl DoubleEndedIterator<Item: ToTokens>) -> TokenStream {
    items.rfold(quote!(()), |rest, item| quote!((#item, #rest)))
}

pub(crate) fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(paren) => ungrouped(&paren.elem),
        _ => ty,
    }
}

/// The innermost item of nested arrays. A generic one is named bare, so that rustc can infer it.
fn base(ty: &Type, generics: &Generics) -> TokenStream {
    let rt = crate::plumbing();
    match ungrouped(ty) {
        Type::Array(array) => base(&array.elem, generics),
        Type::Slice(slice) => base(&slice.elem, generics),
        Type::Path(path) if generics.type_params().any(|p| path.path.is_ident(&p.ident)) => {
            quote!(#path)
        }
        ty => quote_spanned!(ty.span()=> <#ty as #rt::Value>::Base),
    }
}

fn type_arguments(ty: &Type) -> Option<(&syn::Ident, impl Iterator<Item = &GenericArgument>)> {
    let Type::Path(path) = ty else { return None };
    let segment = path.path.segments.last()?;
    match &segment.arguments {
        PathArguments::AngleBracketed(list) => Some((&segment.ident, list.args.iter())),
        _ => None,
    }
}

fn has_lifetime(ty: &Type) -> bool {
    type_arguments(ty)
        .is_some_and(|(_, mut list)| matches!(list.next(), Some(GenericArgument::Lifetime(_))))
}

fn is_grid(name: &syn::Ident) -> bool {
    name == "Grid" || name == "InPlace"
}

/// The item of a `Grid` or an `InPlace`, and whether it is written.
fn grid_item(ty: &Type) -> Option<(&Type, bool)> {
    let (name, mut list) = type_arguments(ty).filter(|(name, _)| is_grid(name))?;
    list.find_map(|argument| match argument {
        GenericArgument::Type(item) => Some((item, name == "InPlace")),
        _ => None,
    })
}

/// Whether it is a `Scatter` with no lifetime written. It may be a user's own struct of that name.
fn may_be_scatter(ty: &Type) -> bool {
    type_arguments(ty).is_some_and(|(name, _)| name == "Scatter") && !has_lifetime(ty)
}

/// Makes every lifetime `'static`, so that a parameter's type can name an impl.
pub(crate) struct StaticLifetimes;

impl VisitMut for StaticLifetimes {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        *lifetime = Lifetime::new("'static", lifetime.span());
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        syn::visit_mut::visit_type_mut(self, ty);
        if may_be_scatter(ty) {
            // A result's elided lifetime, if it has one, is that of the only argument.
            let rt = crate::plumbing();
            *ty = parse_quote!(<fn(&'static ()) -> #ty as #rt::Returns>::Output);
        }
    }

    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime = Some(Lifetime::new("'static", reference.and_token.span));
        self.visit_type_mut(&mut reference.elem);
    }

    fn visit_path_segment_mut(&mut self, segment: &mut syn::PathSegment) {
        if let PathArguments::AngleBracketed(list) = &mut segment.arguments
            && is_grid(&segment.ident)
            && !matches!(list.args.first(), Some(GenericArgument::Lifetime(_)))
        {
            list.args.insert(0, parse_quote!('static));
        }
        syn::visit_mut::visit_path_segment_mut(self, segment);
    }
}
