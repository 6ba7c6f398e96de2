//! The items that `#[kernel]` makes of a kernel or a helper.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{FnArg, ItemFn, Pat, PatType, ReturnType, Signature, Type, parse_quote};

use crate::body::{self, LoweredBody};
use crate::parameter::{LaunchParameter, nested, ungrouped};
use crate::{cfg, unsupported};

pub(crate) fn expand(options: TokenStream, item: ItemFn) -> syn::Result<TokenStream> {
    let marked_helper = match options.to_string().as_str() {
        "" => false,
        "helper" => true,
        _ => {
            let message = "expected `#[kernel]` or `#[kernel(helper)]`";
            return Err(syn::Error::new_spanned(options, message));
        }
    };
    let parameters = checked_parameters(&item.sig)?;
    let returns = match &item.sig.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) if matches!(ungrouped(ty), Type::Reference(_)) => {
            return unsupported(ty, "a reference as its result");
        }
        ReturnType::Type(_, ty) => (**ty).clone(),
    };
    let function = MarkedFunction {
        body: body::lower(&item, &parameters, &returns)?,
        names: parameter_names(&parameters),
        item: &item,
        parameters,
        returns,
    };
    let items = match function.parameters.first() {
        Some(first) if !marked_helper && is_index(&first.ty) => function.kernel()?,
        _ => function.helper(),
    };
    Ok(TokenStream::from_iter([cfg::refusals(&item), items]))
}

fn checked_parameters(signature: &Signature) -> syn::Result<Vec<&PatType>> {
    let Signature { constness, asyncness, unsafety, abi, .. } = signature;
    let qualifiers = quote!(#constness #asyncness #unsafety #abi);
    if !qualifiers.is_empty() {
        return unsupported(&qualifiers, &format!("`{qualifiers}`"));
    }
    if let Some(lifetime) = signature.generics.lifetimes().next() {
        return unsupported(lifetime, "a named lifetime: write `'_`");
    }
    let parameters = signature.inputs.iter().map(|input| match input {
        FnArg::Typed(typed) if matches!(*typed.ty, Type::ImplTrait(_)) => {
            unsupported(&typed.ty, "`impl Trait`")
        }
        FnArg::Typed(typed) => Ok(typed),
        FnArg::Receiver(receiver) => unsupported(receiver, "`self`: make it a free function"),
    });
    parameters.collect()
}

fn is_index(ty: &Type) -> bool {
    let is_usize = |ty| matches!(ungrouped(ty), Type::Path(path) if path.path.is_ident("usize"));
    is_usize(ty) || matches!(ungrouped(ty), Type::Array(array) if is_usize(&array.elem))
}

fn parameter_names(parameters: &[&PatType]) -> Vec<Ident> {
    let name = |(position, parameter): (usize, &&PatType)| match &*parameter.pat {
        Pat::Ident(name) => name.ident.clone(),
        _ => format_ident!("argument{position}", span = Span::mixed_site()),
    };
    parameters.iter().enumerate().map(name).collect()
}

struct MarkedFunction<'a> {
    item: &'a ItemFn,
    parameters: Vec<&'a PatType>,
    names: Vec<Ident>,
    returns: Type,
    body: LoweredBody,
}

impl MarkedFunction<'_> {
    /// A type that stands for the function, with the body that runs or describes it.
    fn body_type(&self, name: &Ident, visibility: TokenStream) -> TokenStream {
        let rt = crate::plumbing();
        let generics = &self.item.sig.generics;
        let (declared, applied, clause) = generics.split_for_impl();
        let type_parameters = generics.type_params().map(|parameter| &parameter.ident);
        let types = self.parameters.iter().map(|parameter| &parameter.ty);
        let lints = (self.item.attrs.iter()).filter(|attribute| attribute.path().is_ident("allow"));
        let returns = &self.returns;
        let code = &self.body.code;
        quote! {
            #[doc(hidden)]
            #[allow(non_camel_case_types, dead_code, unreachable_pub)]
            #visibility struct #name #declared #clause {
                pub generics: ::core::marker::PhantomData<(#(#type_parameters,)*)>,
            }

            #[automatically_derived]
            unsafe impl #declared #rt::Helper for #name #applied #clause {
                fn describe() -> #rt::Description {
                    (Self::body().describe)()
                }
            }

            #(#lints)*
            #[allow(unused_parens, unused_braces, unreachable_code)]
            #[allow(arithmetic_overflow, unconditional_panic)]
            #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
            impl #declared #name #applied #clause {
                #[inline(always)]
                fn body() -> #rt::Body<
                    impl Fn() -> #rt::Description,
                    impl Fn(#(#types),*) -> #rt::Checked<#returns>,
                > {
                    #code
                }
            }
        }
    }

    fn helper(&self) -> TokenStream {
        let rt = crate::plumbing();
        let ItemFn { attrs, vis, sig, .. } = self.item;
        let (name, names, returns, output) = (&sig.ident, &self.names, &self.returns, &sig.output);
        let (declared, applied, clause) = sig.generics.split_for_impl();
        let turbofish = applied.as_turbofish();
        let types = self.parameters.iter().map(|parameter| &parameter.ty);
        let inputs = quote!(#(#names: #types),*);
        let body_type = self.body_type(name, quote!(#vis));
        let mut call = quote!((#name #turbofish::body().run)(#(#names),*));
        if self.body.wants_dispatch {
            call = quote!(#rt::vectorize(#[inline(always)] move || #call));
        }
        let inline =
            (!attrs.iter().any(|a| a.path().is_ident("inline"))).then(|| quote!(#[inline]));
        quote! {
            #(#attrs)*
            #inline
            #[track_caller]
            #[allow(dead_code, clippy::too_many_arguments)]
            #vis fn #name #declared (#inputs) #output #clause {
                #rt::or_panic(#call)
            }

            #body_type

            #[allow(dead_code, missing_docs, unreachable_pub, clippy::too_many_arguments)]
            impl #declared #name #applied #clause {
                #[inline(always)]
                #vis fn run(self, #inputs) -> #rt::Checked<#returns> {
                    (Self::body().run)(#(#names),*)
                }
            }
        }
    }

    fn kernel(&self) -> syn::Result<TokenStream> {
        let rt = crate::plumbing();
        let ItemFn { attrs, vis, sig, .. } = self.item;
        let (name, returns) = (&sig.ident, &self.returns);
        let (label, weight) = (name.to_string(), self.body.weight);
        let (declared, applied, clause) = sig.generics.split_for_impl();
        let (index, index_type) = (&self.names[0], &self.parameters[0].ty);
        let names = &self.names[1..];

        let (mut markers, mut inputs, mut borrows) = (vec![], vec![], vec![]);
        for (name, PatType { ty, .. }) in names.iter().zip(self.parameters[1..].iter().copied()) {
            let parameter = LaunchParameter::of_function(ty, &sig.generics)?;
            inputs.push(match parameter.bound {
                Some(bound) => quote_spanned!(ty.span()=> #name: impl #bound),
                None => quote!(#name: #ty),
            });
            markers.push(parameter.marker);
            borrows.push(parameter.borrow);
        }
        let markers = nested(markers.iter());
        let pattern = nested(names.iter().map(|name| quote!(mut #name)));
        let arguments = nested(names.iter().map(|name| {
            let label = name.to_string();
            quote!(#rt::Named(#label, #name))
        }));
        let body_type = self.body_type(&format_ident!("__Kernel"), quote!());
        Ok(quote! {
            #(#attrs)*
            #[allow(clippy::too_many_arguments, clippy::type_complexity)]
            #vis fn #name #declared (#(#inputs),*)
                -> impl #rt::Kernel<Index = #index_type, Term = #returns> #clause
            {
                #body_type

                unsafe impl #declared #rt::NamedLoops for __Kernel #applied #clause {
                    #rt::named_loops!();
                }

                unsafe impl #declared #rt::Entry for __Kernel #applied #clause {
                    const NAME: &'static str = #label;
                    const WEIGHT: usize = #weight;
                    type Index = #index_type;
                    type Term = #returns;
                    type Parameters = #markers;

                    #[inline(always)]
                    #[allow(unused_mut)]
                    fn run(
                        #index: #index_type,
                        #pattern: <Self::Parameters as #rt::Parameter>::At<'_>,
                    ) -> #rt::Checked<#returns> {
                        (Self::body().run)(#index, #(#borrows #names),*)
                    }
                }

                #rt::Call::<__Kernel #applied, _>::new(#arguments)
            }
        })
    }
}
