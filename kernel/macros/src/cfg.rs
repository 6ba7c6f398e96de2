//! `#[cfg]` inside a function. The macro runs before rustc applies it, and keeps the parameter, field or
//! argument that has one. That is right only where the condition holds.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Attribute, Item, ItemFn, Meta, Token};

/// An error for each condition that does not hold.
pub(crate) fn refusals(function: &ItemFn) -> TokenStream {
    let mut refusals = Refusals(TokenStream::new());
    refusals.visit_signature(&function.sig);
    refusals.visit_block(&function.block);
    refusals.0
}

struct Refusals(TokenStream);

impl Visit<'_> for Refusals {
    fn visit_attribute(&mut self, attribute: &Attribute) {
        if let Some(condition) = condition_to_keep(&attribute.meta) {
            let message = "a kernel cannot use `#[cfg]` to leave this out: put it on the function";
            let error = syn::Error::new_spanned(attribute, message).into_compile_error();
            self.0.extend(quote!(#[cfg(not(#condition))] #error));
        }
    }

    // A `const` or a `use` reaches rustc as it is written.
    fn visit_item(&mut self, _: &Item) {}
}

/// The condition under which rustc keeps what has this attribute, if the attribute can remove it.
fn condition_to_keep(attribute: &Meta) -> Option<TokenStream> {
    let list = attribute.require_list().ok()?;
    if list.path.is_ident("cfg") {
        return Some(list.tokens.clone());
    }
    if !list.path.is_ident("cfg_attr") {
        return None;
    }
    // Its condition may be a bare `true`, which does not parse as a `Meta`.
    let mut tokens = list.tokens.clone().into_iter();
    let is_comma = |token: &TokenTree| matches!(token, TokenTree::Punct(p) if p.as_char() == ',');
    let applies: TokenStream = tokens.by_ref().take_while(|token| !is_comma(token)).collect();
    let attributes =
        Punctuated::<Meta, Token![,]>::parse_terminated.parse2(tokens.collect()).ok()?;
    let conditions = attributes.iter().filter_map(condition_to_keep);
    Some(quote!(any(not(#applies), all(#(#conditions),*))))
}
