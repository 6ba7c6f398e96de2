//! The refusal of `#[cfg]` inside a function. The macro runs before rustc applies it, and so would
//! keep a parameter, a field or an argument that it removes.

use syn::visit::Visit;
use syn::{Attribute, Item, ItemFn};

use crate::unsupported;

pub(super) fn refuse(function: &ItemFn) -> syn::Result<()> {
    let mut search = FirstCfg(None);
    search.visit_signature(&function.sig);
    search.visit_block(&function.block);
    match search.0 {
        Some(attribute) => unsupported(attribute, "`#[cfg]` here: put it on the function"),
        None => Ok(()),
    }
}

struct FirstCfg<'a>(Option<&'a Attribute>);

impl<'a> Visit<'a> for FirstCfg<'a> {
    fn visit_attribute(&mut self, attribute: &'a Attribute) {
        if attribute.path().is_ident("cfg") {
            self.0.get_or_insert(attribute);
        }
    }

    // A `const` or a `use` reaches rustc as it is written.
    fn visit_item(&mut self, _: &'a Item) {}
}
