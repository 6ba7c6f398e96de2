//! The `#[kernel]` attribute and the `KernelStruct` derive. Use them through `isofold` or
//! `isofold-accelerator`, which document them.

mod body;
mod derive;
mod function;
mod methods;
mod parameter;

use proc_macro::TokenStream;
use proc_macro_crate::{FoundCrate, crate_name};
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

/// The module that generated code calls, under the name that the user's manifest gives its crate.
fn plumbing() -> proc_macro2::TokenStream {
    let found =
        ["isofold-accelerator", "isofold"].into_iter().find_map(|package| {
            match crate_name(package).ok()? {
                FoundCrate::Itself => Some(package.replace('-', "_")),
                FoundCrate::Name(name) => Some(name),
            }
        });
    let name = format_ident!("{}", found.as_deref().unwrap_or("isofold"));
    quote!(::#name::__kernel)
}

/// The error for Rust that is outside the subset.
fn unsupported<T>(at: impl quote::ToTokens, what: &str) -> syn::Result<T> {
    let message = format!("a kernel cannot use {what}");
    Err(syn::Error::new_spanned(at, message))
}
