//! The syntax tree that `#[kernel]` leaves in a `static`, for translation to C.
//!
//! A `usize` is the position of a [`Leaf`](super::description::Leaf), and a `Site` is how a fault's
//! message points at the source.

#![allow(missing_docs, reason = "plumbing that mirrors Rust's grammar")]

pub type Site = &'static str;
/// How many labelled loops lie around the one that is meant.
pub type Label = Option<usize>;
pub type Node = &'static Expr;

pub struct Function {
    pub name: &'static str,
    pub module: &'static str,
    pub parameters: &'static [BindingPattern],
    pub body: Expr,
}

pub enum BindingPattern {
    Blank,
    /// A variable, and whether it is `mut`.
    Name(&'static str, bool),
    Deref(&'static BindingPattern),
    /// A tuple or an array.
    Items(&'static [BindingPattern]),
    Fields(&'static [(&'static str, BindingPattern)]),
}

pub enum Expr {
    Constant(usize),
    Local(&'static str),
    /// The `_` of a destructuring assignment.
    Blank,
    Field(Node, &'static str),
    Index(Node, Node, Site),
    /// `base[start..end]`, to be written if the flag is set.
    Range(Node, Option<Node>, Option<Node>, bool, Site),
    Deref(Node),
    /// `&`, or `&mut` if the flag is set.
    Borrow(Node, bool),
    /// A method's receiver: the value behind any references.
    Operand(Node),
    /// The receiver of a method that `Float` lacks. The leaf is `bool` if its type is generic, and
    /// the method so one of the user's own traits.
    Origin(Node, usize, &'static str),
    Tuple(&'static [Expr]),
    Array(&'static [Expr]),
    Repeat(Node, usize),
    Record(usize, &'static [(&'static str, Expr)], Option<Node>),
    Not(Node),
    Neg(Node),
    Binary(Op, Node, Node, Site),
    Update(Op, Node, Node, Site),
    Assign(Node, Node),
    Cast(Node, usize),
    Call(usize, &'static [Expr]),
    Method(&'static str, &'static [Expr], Site),
    Associated(usize, &'static [Expr]),
    /// A function of the device's own library.
    Native(&'static str, &'static [Expr]),
    Let(BindingPattern, Option<usize>, Option<Node>),
    Block(&'static [Expr], Option<Node>),
    If(Node, Node, Option<Node>),
    Match(Node, &'static [Arm]),
    /// `while`, or `loop` if there is no condition.
    Loop(Label, Option<Node>, Node),
    For(Label, BindingPattern, &'static LoopItems, Node),
    Break(Label, Option<Node>),
    Continue(Label),
    Return(Option<Node>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    And,
    Or,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

pub struct Arm {
    /// Empty if the arm takes every value.
    pub cases: &'static [ArmCase],
    pub binding: BindingPattern,
    pub guard: Option<Node>,
    pub body: Expr,
}

pub enum ArmCase {
    Equal(Limit),
    /// The flag is set for `..=`.
    Range(Option<Limit>, Option<Limit>, bool),
}

pub enum Limit {
    Literal(i128),
    Constant(usize),
}

pub enum LoopItems {
    Range(Range),
    Of(Expr),
}

pub struct Range {
    pub start: Expr,
    pub end: Expr,
    pub inclusive: bool,
    pub reversed: bool,
    pub step: Option<Node>,
    pub site: Site,
}
