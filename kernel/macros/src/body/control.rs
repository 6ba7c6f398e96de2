//! Blocks, branches, loops and jumps.

use proc_macro2::Span;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, Label, Pat, RangeLimits, Stmt};

use super::pattern::arm_check;
use super::value::bare;
use super::{Lowered, Lowering, checked, option, site, try_map};
use crate::unsupported;

/// `expr`, if it is a call of this method.
fn call_of<'a>(expr: &'a Expr, name: &str, arity: usize) -> Option<&'a syn::ExprMethodCall> {
    match bare(expr) {
        Expr::MethodCall(call) if call.method == name && call.args.len() == arity => Some(call),
        _ => None,
    }
}

impl Lowering {
    pub(super) fn block(&mut self, block: &Block) -> syn::Result<Lowered> {
        self.statements(&block.stmts.iter().collect::<Vec<_>>(), block.span())
    }

    pub(super) fn statements(&mut self, statements: &[&Stmt], span: Span) -> syn::Result<Lowered> {
        let (statements, tail) = match statements {
            [first @ .., Stmt::Expr(tail, None)] => (first, Some(tail)),
            all => (all, None),
        };
        self.scoped(|this| {
            let lowered = try_map(statements, |statement| this.statement(statement))?;
            let (hosts, trees) = Lowered::unzip(lowered);
            let (tail, tail_tree) = this.optional(tail)?;
            Ok(Lowered {
                host: quote_spanned!(span=> { #(#hosts;)* #tail }),
                tree: quote!(Expr::Block(&[#(#trees),*], #tail_tree)),
            })
        })
    }

    fn statement(&mut self, statement: &Stmt) -> syn::Result<Lowered> {
        let attributes = quote!(#statement).into_iter().next();
        if let Some(proc_macro2::TokenTree::Punct(mark)) = attributes
            && mark.as_char() == '#'
        {
            return unsupported(mark, "an attribute on a statement: put it on the function");
        }
        match statement {
            Stmt::Local(local) => self.local(local),
            Stmt::Expr(expr, _) => self.expr(expr),
            Stmt::Macro(call) => unsupported(call, "a macro"),
            Stmt::Item(item) => unsupported(
                item,
                "this item: only `const` and `use`, in the function's outermost block",
            ),
        }
    }

    fn local(&mut self, local: &syn::Local) -> syn::Result<Lowered> {
        if let Some((keyword, _)) = local.init.as_ref().and_then(|init| init.diverge.as_ref()) {
            return unsupported(keyword, "`let ... else`");
        }
        let (value, value_tree) = self.optional(local.init.as_ref().map(|init| &*init.expr))?;
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(self.type_leaf(&typed.ty)?)),
            untyped if value.is_none() => {
                return unsupported(untyped, "a variable with neither a type nor a value");
            }
            untyped => (untyped, None),
        };
        let (pattern, ty, declared) = (self.pattern(pattern)?, option(ty), &local.pat);
        let value = value.map(|value| quote!(= #value));
        Ok(Lowered {
            host: quote_spanned!(local.span()=> let #declared #value),
            tree: quote!(Expr::Let(#pattern, #ty, #value_tree)),
        })
    }

    pub(super) fn branch(&mut self, branch: &syn::ExprIf) -> syn::Result<Lowered> {
        let (condition, then) = (self.expr(&branch.cond)?, self.block(&branch.then_branch)?);
        let (otherwise, otherwise_tree) =
            self.optional(branch.else_branch.as_ref().map(|(_, expr)| &**expr))?;
        let otherwise = otherwise.map(|host| quote_spanned!(branch.span()=> else { #host }));
        let (test, test_tree, host, tree) = (condition.host, condition.tree, then.host, then.tree);
        Ok(Lowered {
            host: quote_spanned!(branch.span()=> (if #test #host #otherwise)),
            tree: quote!(Expr::If(&#test_tree, &#tree, #otherwise_tree)),
        })
    }

    pub(super) fn match_arms(&mut self, choice: &syn::ExprMatch) -> syn::Result<Lowered> {
        let Lowered { host, tree } = self.expr(&choice.expr)?;
        let arms = try_map(&choice.arms, |arm| self.scoped(|this| this.arm(arm)))?;
        let (hosts, trees) = Lowered::unzip(arms);
        let value = quote_spanned!(choice.expr.span()=> __isofold::ops::discrete(#host));
        Ok(Lowered {
            host: quote_spanned!(choice.span()=> (match #value { #(#hosts,)* })),
            tree: quote!(Expr::Match(&#tree, &[#(#trees),*])),
        })
    }

    fn arm(&mut self, arm: &syn::Arm) -> syn::Result<Lowered> {
        if let Some(attribute) = arm.attrs.first() {
            return unsupported(attribute, "an attribute on an arm: put it on the function");
        }
        let [cases, binding] = self.arm_pattern(&arm.pat)?;
        let (guard, guard_tree) = self.optional(arm.guard.as_ref().map(|(_, guard)| &**guard))?;
        let guard = guard.map(|guard| quote!(if #guard));
        let Lowered { host, tree } = self.expr(&arm.body)?;
        let (pattern, check) = (&arm.pat, arm_check(&arm.pat));
        Ok(Lowered {
            host: quote_spanned!(arm.body.span()=> #pattern #guard => { #check #host }),
            tree: quote! {
                Arm { cases: &[#cases], binding: #binding, guard: #guard_tree, body: #tree }
            },
        })
    }

    pub(super) fn while_loop(
        &mut self,
        label: Option<&Label>,
        condition: Option<&Expr>,
        body: &Block,
    ) -> syn::Result<Lowered> {
        let (((condition, condition_tree), Lowered { host, tree }), name) =
            self.labelled(label, |this| Ok((this.optional(condition)?, this.block(body)?)))?;
        let head = condition.map_or(quote!(loop), |condition| quote!(while #condition));
        Ok(Lowered {
            host: quote_spanned!(body.span()=> (#label #head #host)),
            tree: quote!(Expr::Loop(#name, #condition_tree, &#tree)),
        })
    }

    pub(super) fn for_loop(&mut self, each: &syn::ExprForLoop) -> syn::Result<Lowered> {
        let Lowered { host: items, tree: items_tree } = self.items(&each.expr)?;
        let (label, pattern) = (each.label.as_ref(), &each.pat);
        let ((binding, Lowered { host, tree }), name) = self.labelled(label, |this| {
            this.scoped(|this| Ok((this.pattern(pattern)?, this.block(&each.body)?)))
        })?;
        Ok(Lowered {
            host: quote_spanned!(each.span()=> (#label for #pattern in #items #host)),
            tree: quote!(Expr::For(#name, #binding, &#items_tree, &#tree)),
        })
    }

    /// What a `for` runs over.
    fn items(&mut self, items: &Expr) -> syn::Result<Lowered> {
        let span = items.span();
        if let Some(call) = call_of(items, "rev", 0)
            && call_of(&call.receiver, "step_by", 1).is_some()
        {
            return unsupported(&call.method, "`rev` after `step_by`: reverse the range first");
        }
        let stepped = call_of(items, "step_by", 1);
        let inner = stepped.map_or(items, |call| &call.receiver);
        let reversed = call_of(inner, "rev", 0);
        let Expr::Range(range) = bare(reversed.map_or(inner, |call| &call.receiver)) else {
            let Lowered { host, tree } = self.expr(items)?;
            return Ok(Lowered {
                host: quote_spanned!(span=> __isofold::ops::items(#host)),
                tree: quote!(LoopItems::Of(#tree)),
            });
        };
        let (Some(start), Some(end)) = (&range.start, &range.end) else {
            return unsupported(range, "a range without both ends");
        };
        let (start, end, limits) = (self.expr(start)?, self.expr(end)?, range.limits);
        let (first, last) = (start.host, end.host);
        let mut host = quote_spanned!(span=> (#first #limits #last));
        if reversed.is_some() {
            host = quote_spanned!(span=> #host.rev());
        }
        let (step, step_tree) = self.optional(stepped.map(|call| &call.args[0]))?;
        let site = stepped.map(|call| site(&call.args)).unwrap_or_default();
        if let Some(step) = step {
            let step = checked(&quote_spanned!(span=> __isofold::ops::step(#step, #site)), span);
            host = quote_spanned!(span=> #host.step_by(#step));
        }
        let (start, end, reversed) = (start.tree, end.tree, reversed.is_some());
        let inclusive = matches!(limits, RangeLimits::Closed(_));
        let tree = quote! {
            LoopItems::Range(Range {
                start: #start,
                end: #end,
                inclusive: #inclusive,
                reversed: #reversed,
                step: #step_tree,
                site: #site,
            })
        };
        Ok(Lowered { host, tree })
    }

    pub(super) fn break_loop(&mut self, jump: &syn::ExprBreak) -> syn::Result<Lowered> {
        let (value, value_tree) = self.optional(jump.expr.as_deref())?;
        let (label, name) = (&jump.label, self.target(jump.label.as_ref()));
        Ok(Lowered {
            host: quote_spanned!(jump.span()=> (break #label #value)),
            tree: quote!(Expr::Break(#name, #value_tree)),
        })
    }

    pub(super) fn continue_loop(&self, jump: &syn::ExprContinue) -> Lowered {
        let label = self.target(jump.label.as_ref());
        Lowered { host: quote!((#jump)), tree: quote!(Expr::Continue(#label)) }
    }

    pub(super) fn return_value(&mut self, jump: &syn::ExprReturn) -> syn::Result<Lowered> {
        let (value, value_tree) = self.optional(jump.expr.as_deref())?;
        let value = value.unwrap_or_else(|| quote_spanned!(jump.span()=> ()));
        Ok(Lowered {
            host: quote_spanned!(jump.span()=> (return ::core::result::Result::Ok(#value))),
            tree: quote!(Expr::Return(#value_tree)),
        })
    }
}
