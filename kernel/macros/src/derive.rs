//! `#[derive(KernelStruct)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Data, DeriveInput, Field, Fields, GenericParam, Type, Visibility, parse_quote};

use crate::parameter::{LaunchParameter, StaticLifetimes, nested};
use crate::{unraw, unsupported};

pub(crate) fn expand(item: &DeriveInput) -> syn::Result<TokenStream> {
    let fields: Vec<&Field> = match &item.data {
        Data::Struct(data) if matches!(data.fields, Fields::Named(_)) => {
            data.fields.iter().collect()
        }
        _ => vec![],
    };
    if fields.is_empty() {
        return unsupported(&item.ident, "this type: only a struct with named fields");
    }
    for attribute in item.attrs.iter().filter(|a| a.path().is_ident("repr")) {
        if attribute.meta.require_list()?.tokens.to_string().contains("packed") {
            return unsupported(attribute, "a packed struct");
        }
    }
    let rt = crate::plumbing();
    let (name, label) = (&item.ident, item.ident.to_string());
    let (declared, applied, clause) = item.generics.split_for_impl();
    let members = fields.iter().map(|Field { ident, ty, vis, .. }| {
        let (label, visibility) = (unraw(ident), visibility(vis));
        quote_spanned!(ty.span()=> (#label, <#ty as #rt::Typed>::ty(), #rt::#visibility))
    });
    let rest = match item.generics.lifetimes().collect::<Vec<_>>()[..] {
        [] => value(item, &fields),
        [_] => bundle(item, &fields)?,
        [_, second, ..] => return unsupported(second, "a struct with two lifetimes"),
    };
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #declared #rt::Typed for #name #applied #clause {
            fn ty() -> #rt::Type {
                #rt::Type::record(#label, [#(#members),*])
            }
        }
        #rest
    })
}

fn visibility(declared: &Visibility) -> TokenStream {
    let levels = match declared {
        Visibility::Public(_) => return quote!(Visibility::Public),
        Visibility::Inherited => 0,
        Visibility::Restricted(within) if within.path.is_ident("self") => 0,
        Visibility::Restricted(within) if within.path.is_ident("super") => 1,
        Visibility::Restricted(_) => usize::MAX,
    };
    quote!(Visibility::Within { module: ::core::module_path!(), levels: #levels })
}

fn value(item: &DeriveInput, fields: &[&Field]) -> TokenStream {
    let rt = crate::plumbing();
    let name = &item.ident;
    let (declared, applied, clause) = item.generics.split_for_impl();
    let visit = quote!(visit);
    let visits = fields.iter().map(|Field { ident, ty, .. }| {
        let field = quote!(&self.#ident);
        quote_spanned!(ty.span()=> <#ty as #rt::Value>::scalars(#field, #visit);)
    });
    quote! {
        #[automatically_derived]
        unsafe impl #declared #rt::Value for #name #applied #clause {
            type Base = Self;

            fn scalars(&self, visit: &mut dyn FnMut(u64)) {
                #(#visits)*
            }
        }
    }
}

/// A struct that borrows arrays, and the twin that holds them at the launch.
fn bundle(item: &DeriveInput, fields: &[&Field]) -> syn::Result<TokenStream> {
    let rt = crate::plumbing();
    let (name, visibility) = (&item.ident, &item.vis);
    let twin = format_ident!("{name}Args");
    let (_, applied, clause) = item.generics.split_for_impl();
    let lifetime = item.generics.lifetimes().next();
    let mut with_static: Type = parse_quote!(#name #applied);
    StaticLifetimes.visit_type_mut(&mut with_static);
    let others: Vec<_> = (item.generics.params.iter())
        .filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_)))
        .map(without_default)
        .collect();

    let names: Vec<_> = fields.iter().map(|field| &field.ident).collect();
    let slots: Vec<_> = (0..fields.len()).map(|n| format_ident!("__{n}")).collect();
    let (mut markers, mut bounds, mut held, mut sources) = (vec![], vec![], vec![], vec![]);
    let mut keys = vec![];
    for (Field { ident, ty, .. }, slot) in fields.iter().copied().zip(&slots) {
        let parameter = LaunchParameter::new(ty, &item.generics)?;
        if !parameter.borrow.is_empty() {
            return unsupported(ty, "a reference to such a struct as a field: hold it by value");
        }
        let holder = match parameter.bound {
            Some(bound) => {
                bounds.push(quote!(#slot: #bound));
                quote!(#slot)
            }
            None => quote!(#ty),
        };
        let (marker, label) = (parameter.marker, quote!(#ident).to_string());
        sources.push(quote!(#rt::Argument::<#marker>::source(&self.#ident, #label)));
        keys.push(quote!(<#holder as #rt::Argument<#marker>>::Key));
        markers.push(marker);
        held.push(holder);
    }
    let (markers, sources) = (nested(markers.iter()), nested(sources.iter()));
    let (pattern, keys) = (nested(names.iter()), nested(keys.iter()));
    let twin_fields = fields.iter().zip(&slots).map(|(field, slot)| {
        let (visibility, name) = (&field.vis, &field.ident);
        let docs = field.attrs.iter().filter(|a| a.path().is_ident("doc"));
        quote!(#(#docs)* #visibility #name: #slot)
    });
    let doc = format!("What a launch passes for a [`{name}`].");
    Ok(quote! {
        #[doc = #doc]
        #[derive(Clone, Copy)]
        #[allow(dead_code)]
        #visibility struct #twin<#(#slots),*> {
            #(#twin_fields),*
        }

        #[automatically_derived]
        #[allow(clippy::type_complexity)]
        unsafe impl<#(#others),*> #rt::Bundle for #with_static #clause {
            type Fields = #markers;
            type At<#lifetime> = #name #applied;

            #[inline(always)]
            fn assemble<'__a>(
                #pattern: <Self::Fields as #rt::Parameter>::At<'__a>,
            ) -> Self::At<'__a> {
                #name { #(#names),* }
            }
        }

        #[automatically_derived]
        unsafe impl<#(#others,)* #(#bounds),*> #rt::Argument<#rt::Bundled<#with_static>>
            for #twin<#(#held),*> #clause
        {
            type Key = #keys;

            fn source(
                &self,
                _: &'static str,
            ) -> <#rt::Bundled<#with_static> as #rt::Parameter>::Source<'_> {
                #sources
            }
        }
    })
}

fn without_default(parameter: &GenericParam) -> GenericParam {
    let mut parameter = parameter.clone();
    match &mut parameter {
        GenericParam::Type(ty) => ty.default = None,
        GenericParam::Const(constant) => constant.default = None,
        GenericParam::Lifetime(_) => {}
    }
    parameter
}
