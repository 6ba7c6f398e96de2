//! Rewrites a function's body twice in one pass: as Rust with one meaning, which the host runs, and
//! as a syntax tree, from which the library writes C.
//!
//! The tree has no types. Where C needs one that only rustc knows (a literal's, a generic
//! helper's), the host code passes through a zero-sized probe, and inference gives it that type.

mod call;
mod control;
mod label;
mod operator;
mod pattern;
mod value;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Item, ItemFn, Lifetime, PatType, Stmt, Type};

use crate::unsupported;

/// The guess at the operations in a loop or a helper.
const UNSEEN_WORK: usize = 100;
/// The guess at those in a method.
const METHOD_WORK: usize = 8;

pub(crate) struct LoweredBody {
    /// The statements that give its `__kernel::Body`.
    pub(crate) code: TokenStream,
    /// Whether it may use instructions, such as FMA, that plain code has to detect first.
    pub(crate) wants_dispatch: bool,
    /// A rough count of its operations, which decides when threads pay.
    pub(crate) weight: usize,
}

pub(crate) fn lower(
    item: &ItemFn,
    parameters: &[&PatType],
    returns: &Type,
) -> syn::Result<LoweredBody> {
    let rt = crate::plumbing();
    let mut lowering = Lowering {
        function: item.sig.ident.clone(),
        generics: (item.sig.generics.type_params().map(|p| p.ident.clone())).collect(),
        locals: vec![],
        labels: vec![],
        probes: vec![],
        leaves: vec![],
        wants_dispatch: false,
        weight: 0,
    };
    let patterns: Vec<_> = parameters.iter().map(|parameter| &parameter.pat).collect();
    let bindings = try_map(&patterns, |pattern| lowering.pattern(pattern))?;
    let (items, statements): (Vec<_>, Vec<_>) = (item.block.stmts.iter())
        .partition(|statement| matches!(statement, Stmt::Item(Item::Const(_) | Item::Use(_))));
    let Lowered { host, tree } = lowering.statements(&statements, item.block.span())?;

    let types = parameters.iter().map(|parameter| type_of(&parameter.ty));
    let result = quote_spanned!(returns.span()=> __isofold::result::<#returns>());
    let name = item.sig.ident.to_string();
    let declared = parameters.iter().map(|parameter| &parameter.ty);
    let value = macro_variable("value", returns.span());
    let Lowering { probes, leaves, .. } = lowering;
    let code = quote! {
        use #rt as __isofold;
        #[allow(unused_imports)]
        use __isofold::ops::{
            ArrayOrSlice as _, Concrete as _, Extents as _, Indexed as _, KernelOperand as _,
            LocalSumMethods as _,
        };
        #(#items)*
        #(let #probes = __isofold::Probe::new();)*
        __isofold::Body::new(
            move || {
                static __FUNCTION: __isofold::syntax::Function = {
                    use __isofold::syntax::*;
                    Function {
                        name: #name,
                        module: ::core::module_path!(),
                        parameters: &[#(#bindings),*],
                        body: #tree,
                    }
                };
                __isofold::Description::new(&__FUNCTION, [#(#types),*], #result, [#(#leaves),*])
            },
            // Only inlined code is compiled for the SIMD level that the launch chose.
            #[cfg_attr(not(debug_assertions), inline(always))]
            move |#(#patterns: #declared),*| -> __isofold::Checked<#returns> {
                let #value: #returns = #host;
                ::core::result::Result::Ok(#value)
            },
        )
    };
    Ok(LoweredBody { code, wants_dispatch: lowering.wants_dispatch, weight: lowering.weight })
}

/// One expression in both forms.
struct Lowered {
    host: TokenStream,
    tree: TokenStream,
}

impl Lowered {
    /// The host forms and the tree forms of a list.
    fn unzip(list: Vec<Self>) -> (Vec<TokenStream>, Vec<TokenStream>) {
        list.into_iter().map(|Self { host, tree }| (host, tree)).unzip()
    }
}

/// Whether a place is read or written, which decides how the host indexes it.
#[derive(Clone, Copy, PartialEq)]
enum PlaceAccess {
    Read,
    Write,
}

struct Lowering {
    function: Ident,
    generics: Vec<Ident>,
    /// The variables in scope. Any other path is a constant.
    locals: Vec<Ident>,
    /// Those of the loops around the present expression.
    labels: Vec<Lifetime>,
    probes: Vec<Ident>,
    /// Code that makes each `Leaf`, which the tree refers to by position.
    leaves: Vec<TokenStream>,
    wants_dispatch: bool,
    weight: usize,
}

impl Lowering {
    fn expr(&mut self, expr: &Expr) -> syn::Result<Lowered> {
        self.place(expr, PlaceAccess::Read)
    }

    fn place(&mut self, expr: &Expr, access: PlaceAccess) -> syn::Result<Lowered> {
        if let Some(literal) = self.literal(expr)? {
            return Ok(literal);
        }
        self.weight += match expr {
            Expr::Call(_) | Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => UNSEEN_WORK,
            Expr::MethodCall(_) => METHOD_WORK,
            Expr::Binary(_) => 1,
            _ => 0,
        };
        match expr {
            Expr::Group(group) => self.place(&group.expr, access),
            Expr::Paren(paren) => self.place(&paren.expr, access),
            Expr::Path(path) => Ok(self.path(path)),
            Expr::Field(field) => self.field(field, access),
            Expr::Index(index) => self.index(index, access),
            Expr::Reference(reference) => self.reference(reference),
            Expr::Tuple(tuple) => self.tuple(tuple, access),
            Expr::Array(array) => self.array(array, access),
            Expr::Repeat(repeat) => self.repeat(repeat),
            Expr::Struct(literal) => self.record(literal),
            Expr::Unary(unary) => self.unary(unary, access),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assign) => self.assign(assign),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Block(block) if block.label.is_none() => self.block(&block.block),
            Expr::If(branch) => self.branch(branch),
            Expr::Match(choice) => self.match_arms(choice),
            Expr::Loop(l) => self.while_loop(l.label.as_ref(), None, &l.body),
            Expr::While(l) => self.while_loop(l.label.as_ref(), Some(&l.cond), &l.body),
            Expr::ForLoop(each) => self.for_loop(each),
            Expr::Break(jump) => self.break_loop(jump),
            Expr::Continue(jump) => Ok(self.continue_loop(jump)),
            Expr::Return(jump) => self.return_value(jump),
            Expr::Infer(blank) if access == PlaceAccess::Write => {
                Ok(Lowered { host: quote!(#blank), tree: quote!(Expr::Blank) })
            }
            Expr::Block(_) => unsupported(expr, "a labelled block"),
            Expr::Closure(_) => unsupported(expr, "a closure: call a `#[kernel]` helper"),
            Expr::Let(_) => unsupported(expr, "`if let` or `while let`"),
            Expr::Macro(_) => unsupported(expr, "a macro"),
            Expr::Range(_) => unsupported(expr, "a range outside `for` and indexing"),
            Expr::Try(_) => unsupported(expr, "`?`"),
            Expr::Unsafe(_) => unsupported(expr, "`unsafe`"),
            _ => unsupported(expr, "this kind of expression"),
        }
    }

    /// The host and tree forms of a list of expressions.
    fn list<'a>(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
        access: PlaceAccess,
    ) -> syn::Result<(Vec<TokenStream>, Vec<TokenStream>)> {
        try_map(exprs, |expr| self.place(expr, access)).map(Lowered::unzip)
    }

    /// The host form, and the tree form as an `Option`.
    fn optional(&mut self, expr: Option<&Expr>) -> syn::Result<(Option<TokenStream>, TokenStream)> {
        let (host, tree) = match expr {
            Some(expr) => self.expr(expr).map(|l| (Some(l.host), Some(l.tree)))?,
            None => (None, None),
        };
        Ok((host, option(tree.map(|tree| quote!(&#tree)))))
    }

    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.len();
        let result = inside(self);
        self.locals.truncate(outer);
        result
    }

    fn leaf(&mut self, code: TokenStream) -> usize {
        self.leaves.push(code);
        self.leaves.len() - 1
    }

    fn type_leaf(&mut self, ty: &Type) -> syn::Result<usize> {
        if let Some(blank) = blank_in(ty) {
            return unsupported(blank, "`_` in a type: write the type out");
        }
        let ty = type_of(ty);
        Ok(self.leaf(quote!(__isofold::Leaf::Type(#ty))))
    }

    fn probe(&mut self, span: Span) -> Ident {
        let probe = macro_variable(&format!("probe{}", self.probes.len()), span);
        self.probes.push(probe.clone());
        probe
    }

    /// `host` unchanged in value, and a leaf with its type.
    fn typed(&mut self, host: &TokenStream, span: Span) -> (TokenStream, usize) {
        let probe = self.probe(span);
        let leaf = self.leaf(quote_spanned!(span=> __isofold::Leaf::type_of(#probe)));
        (quote_spanned!(span=> #probe.see(#host)), leaf)
    }
}

fn try_map<T, U>(
    items: impl IntoIterator<Item = T>,
    each: impl FnMut(T) -> syn::Result<U>,
) -> syn::Result<Vec<U>> {
    items.into_iter().map(each).collect()
}

/// A variable of the macro's. With a hygienic span, its errors would point at the attribute.
fn macro_variable(name: &str, span: Span) -> Ident {
    format_ident!("__isofold_{name}", span = span)
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

fn type_of(ty: &Type) -> TokenStream {
    quote_spanned!(ty.span()=> <#ty as __isofold::Typed>::ty())
}

fn blank_in(ty: &Type) -> Option<Type> {
    struct Search(Option<Type>);
    impl syn::visit::Visit<'_> for Search {
        fn visit_type_infer(&mut self, blank: &syn::TypeInfer) {
            self.0 = Some(Type::Infer(blank.clone()));
        }
    }
    let mut search = Search(None);
    syn::visit::visit_type(&mut search, ty);
    search.0
}

/// The value of a call that may fault. It is `?` without the calls that a debug build would make.
fn checked(call: &TokenStream, span: Span) -> TokenStream {
    let value = macro_variable("value", span);
    quote_spanned! {span=>
        (match #call {
            ::core::result::Result::Ok(#value) => #value,
            ::core::result::Result::Err(#value) => return ::core::result::Result::Err(#value),
        })
    }
}

/// How a fault's message points at an expression.
fn site(expr: &impl ToTokens) -> String {
    let text = expr.to_token_stream().to_string();
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let text = text.replace(" [", "[").replace(" .", ".").replace(". ", ".");
    let span = expr.span().unwrap();
    format!("`{text}` at {}:{}", span.file(), span.line())
}
