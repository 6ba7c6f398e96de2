//! Local sums and scatters, and the statements that add terms to them.

use std::mem;

use super::indices::Extent;
use super::scope::Kind;
use super::supply::Supply;
use super::types::{Ty, USIZE};
use super::{Generator, list, word_if};

/// A `LocalSum`, an array of them or a `Scatter`. No expression reads one, so it is no `Variable`.
#[derive(Clone)]
pub(super) struct Accumulator {
    name: String,
    /// Its type as a helper's parameter, or that of an item of an array of local sums.
    parameter: String,
    term: Ty,
    form: Form,
}

#[derive(Clone)]
enum Form {
    LocalSum,
    LocalSums(usize),
    Scatter(Vec<Extent>),
}

impl Generator {
    /// `Float` does not imply `Summand`, so it is never `T`.
    fn summand_type(&self) -> Ty {
        let ty = if self.dice.percent(50) { self.float_type() } else { self.any_type() };
        let is_summand = |ty: &Ty| ty.is_arithmetic() && !matches!(ty, Ty::HpReal | Ty::Generic);
        if is_summand(&ty) { ty } else { self.type_that(is_summand) }
    }

    /// A scatter's declaration as a kernel's parameter, and the launch's argument for it.
    pub(super) fn scatter(&mut self, supply: &mut Supply) -> (String, String) {
        let (name, term) = (self.name("scatter"), self.summand_type());
        let (rank, most) = self.dice.pick(&[(1, 700), (1, 5), (2, 40), (3, 12), (4, 5)]);
        let (extents, shape): (_, Vec<_>) = (0..rank).map(|_| self.growing_extent(most)).unzip();
        let operator = self.dice.pick(&["Sum", "Sum", "Min", "Max"]);
        let parameter = format!("Scatter<{term}, {rank}, {operator}>");
        let declared = (format!("{name}: {parameter}"), supply.output(&name, &term, &shape));
        let form = Form::Scatter(extents);
        self.scope.accumulators.push(Accumulator { name, parameter, term, form });
        declared
    }

    /// Variables with an extent of each scatter, and of each grid beside them.
    pub(super) fn extent_declarations(&mut self) -> String {
        let scatters = self.scope.accumulators.iter().filter_map(|one| match &one.form {
            Form::Scatter(extents) => Some((one.name.clone(), extents.len())),
            Form::LocalSum | Form::LocalSums(_) => None,
        });
        let grids = self.usable(false).filter_map(|one| match &one.kind {
            Kind::Grid(_, extents) => Some((one.text.clone(), extents.len())),
            _ => None,
        });
        let all: Vec<_> = scatters.chain(grids).collect();
        let declaration = |(name, rank)| {
            let dimension = self.index_below(rank, true).text;
            format!("let {} = {name}.extent({dimension});\n", self.pattern(&USIZE))
        };
        all.into_iter().map(declaration).collect()
    }

    /// A local sum, statements that may add to it, and a variable with its value.
    pub(super) fn local_sum(&mut self, depth: usize) -> String {
        let (name, term) = (self.variable_name(), self.summand_type());
        let empty = format!("LocalSum::<{term}>::new()");
        let (form, empty) = match self.dice.percent(25) {
            true => (Form::LocalSums(2), format!("[{empty}, {empty}]")),
            false => (Form::LocalSum, empty),
        };
        let mut text = format!("let mut {name} = {empty};\n");
        let sum = Accumulator { name, parameter: format!("&mut LocalSum<{term}>"), term, form };
        for _ in 0..self.dice.below(4) {
            text += &self.add_term(&sum);
        }
        text += &self.scoped(|g| {
            g.scope.accumulators.push(sum.clone());
            g.for_range(depth).unwrap_or_default()
        });
        let (receiver, value) = (self.receiver(&sum), self.variable_name());
        self.declare(&value, Kind::Value(sum.term), false);
        format!("{text}let {value} = {receiver}.value();\n")
    }

    /// Adds a term to any accumulator in scope.
    pub(super) fn accumulation(&mut self) -> Option<String> {
        let target = self.dice.pick_any(self.scope.accumulators.clone())?;
        self.dice.percent(40).then(|| self.add_term(&target))
    }

    pub(super) fn add_term(&mut self, target: &Accumulator) -> String {
        // A local sum is borrowed while its term is evaluated.
        let outer = mem::take(&mut self.scope.accumulators);
        let (receiver, ty) = (self.receiver(target), &target.term);
        let index = match &target.form {
            Form::Scatter(extents) => Some(self.scatter_index(extents)),
            Form::LocalSum | Form::LocalSums(_) => None,
        };
        let term = self.expression(ty, 1);
        self.scope.accumulators = outer;

        let (at, at_parameter, index) = match index {
            Some((index, ty)) => ("at, ", format!("at: {ty}, "), format!("{index}, ")),
            None => Default::default(),
        };
        if self.dice.percent(70) {
            return format!("{receiver}.add({index}{term});\n");
        }
        // The other terms' bits must survive a large one that cancels.
        let (helper, parameter) = (self.name("add"), &target.parameter);
        let cancelling = match ty.is_float() {
            true => format!("to.add({at}term * 1e20);\nto.add({at}term * -1e20);\n"),
            false => String::new(),
        };
        self.items.push(format!(
            "#[kernel]\nfn {helper}(to: {parameter}, {at_parameter}term: {ty}) {{\n\
             to.add({at}term);\n{cancelling}}}"
        ));
        let borrow = word_if(at.is_empty(), "&mut ");
        format!("{helper}({borrow}{receiver}, {index}{term});\n")
    }

    fn receiver(&mut self, Accumulator { name, form, .. }: &Accumulator) -> String {
        match *form {
            Form::LocalSums(len) => format!("{name}[{}]", self.index(Extent::Fixed(len))),
            Form::LocalSum | Form::Scatter(_) => name.clone(),
        }
    }

    /// The index and its type.
    fn scatter_index(&mut self, extents: &[Extent]) -> (String, String) {
        let indices = list(extents.iter().map(|&extent| self.index(extent)));
        match extents.len() {
            1 => (indices, "usize".to_owned()),
            rank => (format!("[{indices}]"), format!("[usize; {rank}]")),
        }
    }
}
