//! Operators, assignments and casts.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, UnOp};

use super::{Lowered, Lowering, PlaceAccess, checked, macro_variable, site};
use crate::unsupported;

/// The operator's name in the tree, and whether it assigns too.
fn classify(op: &BinOp) -> Option<(&'static str, bool)> {
    let text = quote!(#op).to_string();
    let name = |symbol: &str| {
        Some(match symbol {
            "+" => "Add",
            "-" => "Sub",
            "*" => "Mul",
            "/" => "Div",
            "%" => "Rem",
            "&" => "BitAnd",
            "|" => "BitOr",
            "^" => "BitXor",
            "<<" => "Shl",
            ">>" => "Shr",
            "&&" => "And",
            "||" => "Or",
            "==" => "Eq",
            "!=" => "Ne",
            "<" => "Lt",
            "<=" => "Le",
            ">" => "Gt",
            ">=" => "Ge",
            _ => return None,
        })
    };
    match name(&text) {
        Some(name) => Some((name, false)),
        None => Some((name(text.strip_suffix('=')?)?, true)),
    }
}

/// `left op right` on the host.
fn apply(op: &BinOp, name: &str, sides: [&TokenStream; 2], site: &str) -> TokenStream {
    let ([left, right], span) = (sides, op.span());
    let function = Ident::new(&name.to_lowercase(), span);
    let function = quote_spanned!(span=> __isofold::ops::#function);
    let (l, r) = (macro_variable("left", span), macro_variable("right", span));
    // The two sides of these may differ in type. The dead branch has rustc infer all three types by
    // its rules for operators, which no trait can imitate.
    let inferred = |native: TokenStream, call: TokenStream| {
        quote_spanned! {span=>
            (match (#left, #right) { (#l, #r) => if false { #l #native #r } else { #call } })
        }
    };
    let divide = || checked(&quote_spanned!(span=> #function(#l, #r, #site)), span);
    match name {
        "Add" => inferred(quote_spanned!(span=> +), quote_spanned!(span=> #function(#l, #r))),
        "Sub" => inferred(quote_spanned!(span=> -), quote_spanned!(span=> #function(#l, #r))),
        "Mul" => inferred(quote_spanned!(span=> *), quote_spanned!(span=> #function(#l, #r))),
        "Div" => inferred(quote_spanned!(span=> /), divide()),
        "Rem" => checked(&quote_spanned!(span=> #function(#left, #right, #site)), span),
        "And" | "Or" => quote_spanned!(span=> (#left #op #right)),
        "Eq" | "Ne" => quote_spanned!(span=> (__isofold::ops::operand(#left) #op #right)),
        "Lt" | "Le" | "Gt" | "Ge" => {
            quote_spanned!(span=> (__isofold::ops::scalar(#left) #op #right))
        }
        _ => quote_spanned!(span=> #function(#left, #right)),
    }
}

impl Lowering {
    pub(super) fn unary(
        &mut self,
        unary: &syn::ExprUnary,
        access: PlaceAccess,
    ) -> syn::Result<Lowered> {
        let span = unary.span();
        let Lowered { host, tree } = self.place(&unary.expr, access)?;
        let (host, tree) = match unary.op {
            UnOp::Deref(_) => (quote_spanned!(span=> (*#host)), quote!(Expr::Deref(&#tree))),
            UnOp::Not(_) => (
                quote_spanned!(span=> (!__isofold::ops::discrete(#host))),
                quote!(Expr::Not(&#tree)),
            ),
            UnOp::Neg(_) => {
                (quote_spanned!(span=> __isofold::ops::neg(#host)), quote!(Expr::Neg(&#tree)))
            }
            _ => return unsupported(unary.op, "this operator"),
        };
        Ok(Lowered { host, tree })
    }

    pub(super) fn binary(&mut self, binary: &syn::ExprBinary) -> syn::Result<Lowered> {
        let Some((name, assigns)) = classify(&binary.op) else {
            return unsupported(binary.op, "this operator");
        };
        let access = if assigns { PlaceAccess::Write } else { PlaceAccess::Read };
        let left = self.place(&binary.left, access)?;
        let right = self.expr(&binary.right)?;
        let site = match name {
            "Div" | "Rem" => site(&binary.right),
            _ => String::new(),
        };
        let op = format_ident!("{name}", span = Span::call_site());
        let (left_tree, right_tree) = (&left.tree, &right.tree);
        let operands = quote!(Op::#op, &#left_tree, &#right_tree, #site);
        if !assigns {
            return Ok(Lowered {
                host: apply(&binary.op, name, [&left.host, &right.host], &site),
                tree: quote!(Expr::Binary(#operands)),
            });
        }
        let span = binary.span();
        let (place, value) =
            (macro_variable("place", span), macro_variable("value", binary.right.span()));
        let sides = [&quote_spanned!(span=> *#place), &quote!(#value)];
        let result = apply(&binary.op, name, sides, &site);
        let (left, right) = (left.host, right.host);
        Ok(Lowered {
            host: quote_spanned! {span=>
                ({ let #value = #right; let #place = &mut #left; *#place = #result; })
            },
            tree: quote!(Expr::Update(#operands)),
        })
    }

    pub(super) fn assign(&mut self, assign: &syn::ExprAssign) -> syn::Result<Lowered> {
        if let syn::Expr::Struct(pattern) = super::value::bare(&assign.left) {
            return unsupported(pattern, "a struct pattern in an assignment");
        }
        let Lowered { host: place, tree: place_tree } =
            self.place(&assign.left, PlaceAccess::Write)?;
        let Lowered { host, tree } = self.expr(&assign.right)?;
        Ok(Lowered {
            host: quote_spanned!(assign.span()=> (#place = #host)),
            tree: quote!(Expr::Assign(&#place_tree, &#tree)),
        })
    }

    pub(super) fn cast(&mut self, cast: &syn::ExprCast) -> syn::Result<Lowered> {
        let Lowered { host, tree } = self.expr(&cast.expr)?;
        let (ty, leaf) = (&cast.ty, self.type_leaf(&cast.ty)?);
        Ok(Lowered {
            host: quote_spanned!(cast.span()=> __isofold::ops::cast::<#ty, _>(#host)),
            tree: quote!(Expr::Cast(&#tree, #leaf)),
        })
    }
}
