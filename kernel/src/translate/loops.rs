//! Loops and the jumps out of them.

use super::Translated;
use super::bounds::IntegerOp;
use super::code::{Code, Precedence};
use super::control::ValueSink;
use super::lines::CLine;
use super::place::{IndexedItems, behind_references};
use super::writer::Writer;
use crate::fault::{Cause, FaultSite};
use crate::syntax::{BindingPattern, Expr, Label, LoopItems, Node, Range};
use crate::types::Type;

/// A loop that may have more rounds than this is long: no index stays in it after a fault.
const MOST_SHORT_ROUNDS: i128 = 64;

/// A loop that is being translated, and the C labels that inner loops jump to.
pub(super) struct Loop {
    label: Label,
    sink: ValueSink,
    is_long: bool,
    after: Option<String>,
    next: Option<String>,
}

impl Writer<'_> {
    pub(super) fn is_in_long_loop(&self) -> bool {
        self.loops.last().is_some_and(|innermost| innermost.is_long)
    }

    /// A C loop of at most so many rounds. `inside` emits the body, and gives the head.
    fn c_loop(
        &mut self,
        label: Label,
        sink: ValueSink,
        rounds: Option<i128>,
        inside: impl FnOnce(&mut Self) -> Translated<String>,
    ) -> Translated<()> {
        let is_long = rounds.is_none_or(|rounds| rounds > MOST_SHORT_ROUNDS);
        self.loops.push(Loop { label, sink, is_long, after: None, next: None });
        let (mut body, head) = self.nested(inside)?;
        if is_long {
            body.insert(0, self.return_if_failed());
        }
        let Loop { after, next, .. } = self.loops.pop().expect("pushed above");
        if let Some(next) = next {
            // C++ refuses a jump past a declaration that is still in scope.
            body = vec![CLine::Block(String::new(), body), CLine::Text(format!("{next}:;"))];
        }
        self.lines.push(CLine::Block(head, body));
        self.lines.extend(after.map(|after| CLine::Text(format!("{after}:;"))));
        Ok(())
    }

    pub(super) fn while_loop(
        &mut self,
        label: Label,
        test: Option<Node>,
        body: &Expr,
        sink: ValueSink,
    ) -> Translated<()> {
        self.c_loop(label, sink, None, |this| {
            let mut head = "for (;;)".into();
            match test.map(|test| this.value(test)).transpose()? {
                Some(test) if this.lines.is_empty() => head = format!("while ({})", test.text),
                Some(test) => {
                    this.emit(format!("if (!{}) break;", test.within(Precedence::Postfix)))
                }
                None => {}
            }
            this.store(body, ValueSink::Discard)?;
            Ok(head)
        })
    }

    pub(super) fn for_loop(
        &mut self,
        label: Label,
        pattern: &BindingPattern,
        items: &LoopItems,
        body: &Expr,
    ) -> Translated<()> {
        let (head, rounds, item, borrow) = match items {
            LoopItems::Range(range) => {
                let (head, counter) = self.range_head(range, pattern)?;
                (head, counter.range.map(|(low, high)| high - low + 1), counter, None)
            }
            LoopItems::Of(items) => {
                let items = self.value(items)?;
                let items = self.pin(items)?;
                let borrow = match &items.ty {
                    Type::Pointer(pointer) => Some(pointer.mutable),
                    _ => None,
                };
                let items = IndexedItems::of(&behind_references(items))?;
                let counter = Code::fixed(self.temporary_name(), Type::USIZE);
                let (n, len) = (&counter.text, &items.len.text);
                let head = format!("for (u64 {n} = 0; {n} < {len}; {n}++)");
                (head, items.len.known(), self.item(&items, &counter), borrow)
            }
        };
        self.c_loop(label, ValueSink::Discard, rounds, |this| {
            match (pattern, borrow, items) {
                (BindingPattern::Name(name, false), _, LoopItems::Range(_)) => {
                    this.locals.push((name, item))
                }
                (_, Some(mutable), _) => {
                    let reference = this.borrow(item, mutable)?;
                    this.bind(pattern, reference, None)?;
                }
                _ => this.bind(pattern, item, None)?,
            }
            this.store(body, ValueSink::Discard)?;
            Ok(head)
        })
    }

    /// The head of a loop over a range, and its counter.
    fn range_head(
        &mut self,
        range: &Range,
        pattern: &BindingPattern,
    ) -> Translated<(String, Code)> {
        let limits = self.values([&range.start, &range.end].into_iter().chain(range.step))?;
        let plain = !range.inclusive && !range.reversed && range.step.is_none();
        let start = match plain {
            true => limits[0].clone(),
            false => self.pin(limits[0].clone())?,
        };
        let end = self.pin(limits[1].clone())?;
        let name = match *pattern {
            BindingPattern::Name(name, false) => name,
            _ => "round",
        };
        let counter = self.variable(name, &start.ty, false);
        let between = IntegerOp::Counter { inclusive: range.inclusive };
        let counter = self.derived(counter, between, [&start, &end]);

        let (ty, at) = (self.definitions.spell(&start.ty)?, &counter.text);
        let (start, end) = (&start.text, &end.text);
        if plain {
            let head = format!("for ({ty} {at} = {start}; {at} < {end}; {at}++)");
            return Ok((head, counter));
        }
        // The counter may end at its type's limit, so the loop goes by the distance that is left.
        let step = self.pin(limits.get(2).cloned().unwrap_or(Code::count(1)))?;
        let step = self.check_nonzero(step, FaultSite(Cause::ZeroStep, range.site))?;
        let (more, step) = (self.temporary_name(), step.text);
        let (last, before) = match range.inclusive {
            true => (format!("(u64){end}"), "<="),
            false => (format!("(u64){end} - 1"), "<"),
        };
        let (first, left, sign) = match range.reversed {
            true => (format!("({ty})({last})"), format!("(u64){at} - (u64){start}"), '-'),
            false => (start.clone(), format!("{last} - (u64){at}"), '+'),
        };
        self.emit(format!("{ty} {at} = {first};"));
        let head = format!(
            "for (bool {more} = {start} {before} {end}; {more}; \
             {more} = {left} >= {step}, {at} = ({ty})((u64){at} {sign} {step}))"
        );
        Ok((head, counter))
    }

    /// The position of the loop that a jump means, and whether it is the innermost.
    fn target(&self, label: Label) -> (usize, bool) {
        let target = (self.loops.iter()).rposition(|open| label.is_none() || open.label == label);
        let target = target.expect("rustc has checked the jump");
        (target, target + 1 == self.loops.len())
    }

    pub(super) fn break_loop(&mut self, label: Label, value: Option<Node>) -> Translated<()> {
        let (target, innermost) = self.target(label);
        if let Some(value) = value {
            self.store(value, self.loops[target].sink)?;
        }
        self.jump(innermost, "break", |loops| &mut loops[target].after);
        Ok(())
    }

    pub(super) fn continue_loop(&mut self, label: Label) -> Translated<()> {
        let (target, innermost) = self.target(label);
        self.jump(innermost, "continue", |loops| &mut loops[target].next);
        Ok(())
    }

    fn jump(
        &mut self,
        innermost: bool,
        keyword: &str,
        label: impl FnOnce(&mut [Loop]) -> &mut Option<String>,
    ) {
        let statement = match innermost {
            true => format!("{keyword};"),
            false => {
                let fresh = || self.names.fresh(keyword, "_label");
                format!("goto {};", label(&mut self.loops).get_or_insert_with(fresh))
            }
        };
        self.emit(statement);
    }
}
