//! Calls of helpers, methods and associated functions.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::value::bare;
use super::{Lowered, Lowering, PlaceAccess, checked, site};
use crate::methods::{self, Method};
use crate::unsupported;

/// Whether a name is a type's, as far as its spelling tells. `f64::from_bits` is no helper.
fn names_a_type(name: &Ident) -> bool {
    let name = name.to_string();
    let width = name.strip_prefix(['i', 'u', 'f']).unwrap_or_default();
    name.starts_with(char::is_uppercase) || matches!(width, "8" | "16" | "32" | "64" | "size")
}

impl Lowering {
    pub(super) fn call(&mut self, call: &syn::ExprCall) -> syn::Result<Lowered> {
        let Expr::Path(callee) = bare(&call.func) else {
            return unsupported(&call.func, "a computed function");
        };
        let span = call.span();
        let mut names = callee.path.segments.iter().rev().map(|s| &s.ident);
        let (name, owner) = (names.next().expect("a path has a segment"), names.next());
        if callee.qself.is_none() && !owner.is_some_and(names_a_type) {
            if owner.is_none() && *name == self.function {
                return unsupported(call, "recursion");
            }
            if name.to_string().starts_with(char::is_uppercase) {
                let what = "a tuple struct, an enum, or a helper whose name starts with a capital";
                return unsupported(name, what);
            }
            let (hosts, trees) = self.list(&call.args, PlaceAccess::Read)?;
            return Ok(self.call_helper(&quote!(#callee), &hosts, &trees, span));
        }
        let label = name.to_string();
        if methods::is_associated_function(&label) {
            let (hosts, trees) = self.list(&call.args, PlaceAccess::Read)?;
            let known = quote_spanned!(span=> __isofold::ops::convertible);
            // The name may be of the user's own function, so the translator is told which it is.
            let (function, result) = (self.probe(span), self.probe(span));
            let leaf =
                self.leaf(quote_spanned!(span=> __isofold::Leaf::associated(#function, #result)));
            let call = quote_spanned!(span=> #function.see(#callee)(#(#known(#hosts)),*));
            return Ok(Lowered {
                host: quote_spanned!(span=> #result.see(#known(#call))),
                tree: quote!(Expr::Associated(#leaf, &[#(#trees),*])),
            });
        }
        let advice = match methods::method(&label) {
            Some(_) => "call it as a method",
            None => "use a cast or a `#[kernel]` helper",
        };
        unsupported(callee, &format!("the function `{label}`: {advice}"))
    }

    fn call_helper(
        &mut self,
        helper: &TokenStream,
        hosts: &[TokenStream],
        trees: &[TokenStream],
        span: Span,
    ) -> Lowered {
        self.wants_dispatch = true;
        let probe = self.probe(span);
        let leaf = self.leaf(quote_spanned!(span=> __isofold::Leaf::helper(#probe)));
        let helper = quote_spanned!(span=> __isofold::callee_must_be_marked_kernel!(#helper));
        Lowered {
            host: checked(&quote_spanned!(span=> #probe.see(#helper).run(#(#hosts),*)), span),
            tree: quote!(Expr::Call(#leaf, &[#(#trees),*])),
        }
    }

    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall) -> syn::Result<Lowered> {
        let (name, span) = (&call.method, call.method.span());
        let label = name.to_string();
        let Some(method) = methods::method(&label).filter(|_| call.turbofish.is_none()) else {
            let advice = "see the subset in the manual, or write a `#[kernel]` helper";
            return unsupported(name, &format!("the method `{label}`: {advice}"));
        };
        self.wants_dispatch |= label == "mul_add";
        // A `LocalSum` takes one argument, and a `Scatter` an index too.
        let adds_to_a_sum = matches!(method, Method::Add) && call.args.len() == 1;
        let access = if adds_to_a_sum { PlaceAccess::Write } else { PlaceAccess::Read };
        let Lowered { host: receiver, tree } = self.place(&call.receiver, access)?;
        let (mut hosts, mut trees) = self.list(&call.args, PlaceAccess::Read)?;
        trees.insert(0, tree);
        // This copies through references as a method call does, and refuses the user's own types.
        let mut operand = quote_spanned!(span=> (#receiver).kernel_operand());
        // Of the methods that `f32` and `f64` have, this is the one that `Float` lacks.
        if label == "to_bits" && !self.generics.is_empty() {
            let (probe, tree) = (self.probe(span), &trees[0]);
            let leaf = self.leaf(quote_spanned!(span=> __isofold::Leaf::type_of(#probe)));
            operand = quote_spanned!(span=> #probe.see_second(#operand.kernel_origin()));
            trees[0] = quote!(Expr::Origin(&#tree, #leaf, #label));
        }
        let site = match method {
            Method::Checked | Method::Extent | Method::Add => site(call),
            _ => String::new(),
        };
        let host = match method {
            Method::Kept => quote_spanned!(span=> #operand.#name(#(#hosts),*)),
            Method::Replaced => quote_spanned!(span=> __isofold::ops::#name(#operand, #(#hosts),*)),
            Method::Checked => checked(
                &quote_spanned!(span=> __isofold::ops::#name(#operand, #(#hosts,)* #site)),
                span,
            ),
            Method::OfSlice => quote_spanned!(span=> (#receiver).kernel_slice().#name(#(#hosts),*)),
            Method::Extent => {
                checked(&quote_spanned!(span=> (#receiver).kernel_extent(#(#hosts,)* #site)), span)
            }
            Method::Add if adds_to_a_sum => {
                quote_spanned!(span=> (#receiver).kernel_add_term(#(#hosts),*))
            }
            Method::Add => {
                checked(&quote_spanned!(span=> (#receiver).kernel_scatter(#(#hosts,)* #site)), span)
            }
            Method::Value => quote_spanned!(span=> (#receiver).kernel_sum(#(#hosts),*)),
            Method::Routed => {
                // `powi` is usually a product or two. The others are whole functions.
                self.weight += if label == "powi" { 0 } else { super::UNSEEN_WORK };
                hosts.insert(0, operand);
                let tree = &trees[0];
                trees[0] = quote!(Expr::Operand(&#tree));
                let helper = quote_spanned!(span=> __isofold::routed::#name);
                return Ok(self.call_helper(&helper, &hosts, &trees, span));
            }
        };
        let tree = quote!(Expr::Method(#label, &[#(#trees),*], #site));
        Ok(Lowered { host, tree })
    }
}
