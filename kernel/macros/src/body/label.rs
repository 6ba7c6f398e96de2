//! Which loop a label means.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Label, Lifetime};

use super::{Lowering, option};
use crate::unraw;

impl Lowering {
    /// What `inside` gives within a loop, and the tree of the loop's label.
    pub(super) fn labelled<T>(
        &mut self,
        label: Option<&Label>,
        inside: impl FnOnce(&mut Self) -> syn::Result<T>,
    ) -> syn::Result<(T, TokenStream)> {
        let position = self.labels.len();
        self.labels.extend(label.map(|label| label.name.clone()));
        let result = inside(self)?;
        self.labels.truncate(position);
        Ok((result, option(label.map(|_| position))))
    }

    /// The tree of a jump's label.
    pub(super) fn target(&self, label: Option<&Lifetime>) -> TokenStream {
        let (name, open) = (label.map(unraw), self.labels.iter().enumerate());
        let namesakes: Vec<_> = open.filter(|(_, open)| Some(unraw(open)) == name).collect();
        if namesakes.len() < 2 {
            return option(namesakes.first().map(|(position, _)| position));
        }
        // Only rustc can tell a macro's label from its caller's of the same name. So a constant
        // makes the same jump out of blocks with the loops' labels, and records which one it left.
        let blocks = namesakes.iter().rfold(quote!(break #label;), |inner, (position, open)| {
            quote!(#open: { #inner } if target == usize::MAX { target = #position; })
        });
        option(Some(quote!({
            #[allow(unreachable_code, unused_labels)]
            const TARGET: usize = { let mut target = usize::MAX; #blocks target };
            TARGET
        })))
    }
}
