//! Blocks, variables and assignments.

use super::scope::{Kind, Seen};
use super::types::{F64, Ty, USIZE};
use super::{Generator, word_if};

/// It gives `None` if it cannot be used here. Those that nest take one from the depth.
type Form = fn(&mut Generator, usize) -> Option<String>;

const FLAT: &[(usize, Form)] = &[
    (30, Generator::declaration),
    (6, Generator::folded_declarations),
    (14, Generator::assignment),
    (16, Generator::compound_assignment),
    (2, Generator::destructuring_assignment),
    (5, Generator::index_declaration),
    (2, Generator::size_declaration),
    (6, |g, depth| Some(format!("{};\n", g.call(None, depth)?))),
    (6, Generator::jump),
];

const NESTING: &[(usize, Form)] = &[
    (7, Generator::if_statement),
    (3, Generator::match_statement),
    (12, Generator::for_range),
    (4, Generator::for_items),
    (6, Generator::while_loop),
    (4, Generator::borrowed_value),
    (6, Generator::borrowed_slice),
    (1, Generator::repointed_reference),
    (1, Generator::shadowing),
    (1, Generator::late_declaration),
];

impl Generator {
    /// Up to `count` statements in braces, then a value if one is wanted.
    pub(super) fn block(&mut self, count: usize, depth: usize, value: Option<&Ty>) -> String {
        self.scoped(|g| {
            let statements = g.statements(count, depth);
            let value = value.map(|ty| g.expression(ty, depth) + "\n").unwrap_or_default();
            format!("{{\n{statements}{value}}}")
        })
    }

    /// Up to `count` statements, then notes of the variables that they declare.
    pub(super) fn statements(&mut self, count: usize, depth: usize) -> String {
        let (first, mut text) = (self.scope.variables.len(), self.statement(depth));
        for _ in 1..count {
            if self.fuel > 0 {
                text += &self.statement(depth);
            }
        }
        text + &self.notes(first)
    }

    fn statement(&mut self, depth: usize) -> String {
        self.fuel -= 1;
        if let Some(statement) = self.accumulation() {
            return statement;
        }
        loop {
            let statement = match depth > 0 && self.fuel > 0 && self.dice.percent(35) {
                true => self.dice.weighted(NESTING)(self, depth - 1),
                false => self.dice.weighted(FLAT)(self, depth + 1),
            };
            if let Some(statement) = statement {
                return statement;
            }
        }
    }

    fn declaration(&mut self, depth: usize) -> Option<String> {
        let ty = if self.dice.percent(6) { self.aggregate_type() } else { self.any_type() };
        let value = self.expression(&ty, depth);
        let declared = if self.dice.percent(40) { format!(": {ty}") } else { String::new() };
        Some(format!("let {}{declared} = {value};\n", self.pattern(&ty)))
    }

    /// Several at once, since they cost a compiler little. No other operand can hide the results.
    fn folded_declarations(&mut self, _: usize) -> Option<String> {
        let declaration = |_| {
            let ty = if self.dice.percent(75) { self.float_type() } else { self.integer_type() };
            let value = self.folded(&ty, 0)?;
            Some(format!("let {} = {value};\n", self.pattern(&ty)))
        };
        (0..4).map(declaration).collect()
    }

    /// A pattern whose variables come into scope.
    pub(super) fn pattern(&mut self, ty: &Ty) -> String {
        let parts = ty.parts();
        if (1..=4).contains(&parts.len()) && self.dice.percent(20) {
            let part = |ty| if self.dice.percent(15) { "_".to_owned() } else { self.pattern(ty) };
            return ty.assemble(parts.iter().map(part).collect());
        }
        let (name, is_mutable) = (self.variable_name(), self.dice.percent(55));
        self.declare(&name, Kind::Value(ty.clone()), is_mutable);
        format!("{}{name}", word_if(is_mutable, "mut "))
    }

    fn late_declaration(&mut self, depth: usize) -> Option<String> {
        let (ty, name) = (self.any_type(), self.variable_name());
        let condition = self.expression(&Ty::Bool, 1);
        let [one, other] = [(); 2].map(|()| format!("{name} = {};\n", self.expression(&ty, depth)));
        self.declare(&name, Kind::Value(ty.clone()), false);
        Some(format!("let {name}: {ty};\nif {condition} {{\n{one}}} else {{\n{other}}}\n"))
    }

    /// An index in a variable, which may then change in a way that its interval allows for.
    fn index_declaration(&mut self, _: usize) -> Option<String> {
        let (index, name) = (self.index_below(700, false), self.variable_name());
        let (value, (low, high)) = (index.text, index.interval);
        let change = match self.dice.below(6) {
            0 => format!("advance(&mut {name});"),
            1 => format!("{name} += 1;"),
            2 => format!("for _ in 0..1 {{ {name} = {name} + 1; }}"),
            _ => {
                self.declare(&name, Kind::Bounded(USIZE, (low, high)), false);
                return Some(format!("let {name} = {value};\n"));
            }
        };
        let condition = self.expression(&Ty::Bool, 1);
        self.declare(&name, Kind::Bounded(USIZE, (low, high + 1)), false);
        Some(format!("let mut {name} = {value};\nif {condition} {{\n{change}\n}}\n"))
    }

    fn size_declaration(&mut self, _: usize) -> Option<String> {
        let sized = self.usable(false).filter(|variable| {
            matches!(variable.kind, Kind::Slice(..) | Kind::Grid(..) | Kind::Value(Ty::Array(..)))
        });
        let variable = self.dice.pick_any(sized)?.clone();
        let size = match variable.kind {
            Kind::Grid(_, extents) => {
                format!("extent({})", self.index_below(extents.len(), true).text)
            }
            _ => "len()".to_owned(),
        };
        Some(format!("let {} = {}.{size};\n", self.pattern(&USIZE), variable.text))
    }

    fn assignment(&mut self, depth: usize) -> Option<String> {
        let place = self.place(&|_| true, true)?;
        Some(format!("{} = {};\n", place.text, self.expression(&place.ty, depth)))
    }

    fn destructuring_assignment(&mut self, depth: usize) -> Option<String> {
        let (one, other) = (self.place(&|_| true, true)?, self.place(&|_| true, true)?);
        let (a, b) = (&one.text, &other.text);
        Some(match one.ty == other.ty {
            true => format!("[{a}, {b}] = [{b}, {a}];\n"),
            false => {
                let pair = self.expression(&Ty::Tuple(vec![one.ty, other.ty]), depth);
                format!("({a}, {b}) = {pair};\n")
            }
        })
    }

    fn compound_assignment(&mut self, depth: usize) -> Option<String> {
        let place = self.place(&|ty| ty.is_arithmetic() || ty.is_discrete(), true)?;
        let operators: &[_] = match place.ty {
            Ty::Bool => &["&", "|", "^"],
            Ty::Integer(_) => &["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"],
            Ty::Float(_) | Ty::Generic => &["+", "-", "*", "/", "%"],
            _ => &["+", "-", "*", "/"],
        };
        let operator = self.dice.pick(operators);
        let value = match operator {
            "<<" | ">>" => self.expression(&self.integer_type(), depth),
            _ if place.ty.is_vector_or_tensor() && self.dice.percent(30) => {
                self.expression(&F64, depth)
            }
            "/" | "%" => self.divisor(&place.ty, depth),
            _ => self.expression(&place.ty, depth),
        };
        Some(format!("{} {operator}= {value};\n", place.text))
    }

    /// A block in which a variable's name means another.
    fn shadowing(&mut self, depth: usize) -> Option<String> {
        let locals = self.usable(false).filter(|variable| {
            variable.text.strip_prefix('v').is_some_and(|serial| serial.parse::<usize>().is_ok())
        });
        let (old, ty) = (self.dice.pick_any(locals)?.clone(), self.any_type());
        let value = self.expression(&ty, depth + 1);
        Some(self.scoped(|g| {
            g.scope.borrows.push((old.owner, true));
            g.declare(&old.text, Kind::Value(ty), true);
            format!("{{\nlet mut {} = {value};\n{}}}\n", old.text, g.using_the_latest(depth))
        }))
    }

    /// Statements that begin by reading the latest variable, which chance alone would often miss.
    pub(super) fn using_the_latest(&mut self, depth: usize) -> String {
        let latest = self.scope.variables.last().expect("there is a variable").clone();
        let read = self.scoped(|g| {
            let others = g.usable(false).filter(|other| other.owner != latest.owner);
            let others = others.filter(|other| !matches!(other.kind, Kind::Bounded(..)));
            let hidden: Vec<_> = others.map(|other| (other.owner, true)).collect();
            g.scope.borrows.extend(hidden);
            g.place(&|ty| ty == latest.kind.ty(), false)
        });
        let (first, name) = (self.scope.variables.len(), self.variable_name());
        let Some(read) = read.filter(|_| self.scope.seen != Seen::Nowhere) else {
            return self.statements(2, depth);
        };
        self.declare(&name, Kind::Value(read.ty), false);
        let note = self.notes(first);
        format!("let {name} = {};\n{note}{}", read.text, self.statements(2, depth))
    }
}
