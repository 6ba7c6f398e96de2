//! `#[cfg]` inside a function. The macro runs before rustc applies it, and keeps the parameter, field or
//! argument that has one. That is right only where the condition holds.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit::Visit;
use syn::{Attribute, Item, ItemFn, Meta};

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
        if let Meta::List(list) = &attribute.meta
            && list.path.is_ident("cfg")
        {
            let message = "a kernel cannot use `#[cfg]` to leave this out: put it on the function";
            let error = syn::Error::new_spanned(attribute, message).into_compile_error();
            let condition = &list.tokens;
            self.0.extend(quote!(#[cfg(not(#condition))] #error));
        }
    }

    // A `const` or a `use` reaches rustc as it is written.
    fn visit_item(&mut self, _: &Item) {}
}
