//! The `#[kernel]` attribute and the `KernelStruct` derive. Use them through `isofold`,
//! `isofold-accelerator` or `isofold-kernel`, which document them.

mod body;
mod cfg;
mod derive;
mod function;
mod methods;
mod parameter;

use proc_macro::TokenStream;
use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::Span;
use quote::{format_ident, quote};
use syn::parse_macro_input;

#[allow(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    function::expand(options.into(), parse_macro_input!(item))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[allow(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_derive(KernelStruct)]
pub fn kernel_struct(item: TokenStream) -> TokenStream {
    derive::expand(&parse_macro_input!(item)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// The value that stands for the helper at a path.
///
/// A function without `#[kernel]` has no type of its name, and rustc's error for that cannot be
/// reworded. But it names the macro that it came from, so this one's name is the advice.
#[doc(hidden)]
#[proc_macro]
pub fn callee_must_be_marked_kernel(path: TokenStream) -> TokenStream {
    let path = proc_macro2::TokenStream::from(path).into_iter().map(|mut token| {
        token.set_span(Span::call_site().located_at(token.span()));
        token
    });
    quote!(#(#path)* { generics: ::core::marker::PhantomData }).into()
}

/// The module that generated code calls, under the name that the user's manifest gives its crate.
fn plumbing() -> proc_macro2::TokenStream {
    let packages = ["isofold-accelerator", "isofold", "isofold-kernel"];
    let found = packages.into_iter().find_map(|package| match crate_name(package).ok()? {
        FoundCrate::Itself => Some(package.replace('-', "_")),
        FoundCrate::Name(name) => Some(name),
    });
    let name = format_ident!("{}", found.as_deref().unwrap_or("isofold"));
    quote!(::#name::__kernel)
}

/// A variable's, a field's or a label's name in the tree, where `r#x` and `x` must be equal.
fn unraw(name: &impl quote::ToTokens) -> String {
    name.to_token_stream().to_string().replace("r#", "")
}

/// The error for Rust that is outside the subset.
fn unsupported<T>(at: impl quote::ToTokens, what: &str) -> syn::Result<T> {
    let message = format!("a kernel cannot use {what}");
    Err(syn::Error::new_spanned(at, message))
}
