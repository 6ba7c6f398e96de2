//! The checks that one launch can settle for all its indices, from its domain and its arguments.

use std::collections::HashMap;

use super::bounds::{self, Bounds, IntegerOp};
use crate::types::ScalarType;

/// The position of a formula.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FormulaId(usize);

/// An integer whose bounds a launch can find.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Formula {
    Within(Bounds),
    /// The kernel's index in this dimension.
    Index(usize),
    /// An extent or a scalar of the arguments, by its position among those.
    Given(usize, ScalarType),
    Cast(FormulaId, ScalarType),
    Of(IntegerOp, ScalarType, FormulaId, FormulaId),
}

/// Holds if every value of the first is below every value of the second.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comparison {
    Below(FormulaId, FormulaId),
    AtMost(FormulaId, FormulaId),
}

/// Later conditions share the last bit of the set.
const LAST_BIT: usize = 63;

/// A kernel's conditions, each of which spares some checks if it holds.
#[derive(Default)]
pub struct Conditions {
    /// Each after those that it uses, and with whether a condition depends on it.
    formulas: Vec<(Formula, bool)>,
    ids: HashMap<Formula, FormulaId>,
    /// Each holds if any of its comparisons does.
    conditions: Vec<Vec<Comparison>>,
}

impl Conditions {
    pub(super) fn intern(&mut self, formula: Formula) -> FormulaId {
        *self.ids.entry(formula).or_insert_with(|| {
            self.formulas.push((formula, false));
            FormulaId(self.formulas.len() - 1)
        })
    }

    /// The bit of `SETTLED` that is set if any of the comparisons holds.
    pub(super) fn bit(&mut self, any_of: Vec<Comparison>) -> usize {
        let known = self.conditions.iter().position(|known| *known == any_of);
        let position = known.unwrap_or_else(|| {
            for &(Comparison::Below(a, b) | Comparison::AtMost(a, b)) in &any_of {
                self.mark_used(vec![a, b]);
            }
            self.conditions.push(any_of);
            self.conditions.len() - 1
        });
        position.min(LAST_BIT)
    }

    fn mark_used(&mut self, mut ids: Vec<FormulaId>) {
        while let Some(FormulaId(position)) = ids.pop() {
            let (formula, used) = &mut self.formulas[position];
            match (*formula, std::mem::replace(used, true)) {
                (Formula::Cast(a, _), false) => ids.push(a),
                (Formula::Of(_, _, a, b), false) => ids.extend([a, b]),
                _ => {}
            }
        }
    }

    /// The value of `SETTLED` for a launch.
    ///
    /// `indices` bounds each dimension of the domain. `given` has the bits of each array's extents
    /// and of each value's scalars, in the order of the parameters. `values` is scratch.
    pub fn settled(&self, indices: &[Bounds], given: &[u64], values: &mut Vec<Bounds>) -> u64 {
        values.clear();
        for &(formula, used) in &self.formulas {
            let any = |scalar| bounds::of_type(scalar).expect("formulas are of integers");
            let exactly = |value| (value, value);
            values.push(match formula {
                _ if !used => (0, 0),
                Formula::Within(bounds) => bounds,
                Formula::Index(dimension) => indices[dimension],
                Formula::Given(n, ScalarType::Signed(_)) => exactly(given[n].cast_signed().into()),
                Formula::Given(n, _) => exactly(given[n].into()),
                Formula::Cast(a, to) => bounds::within(values[a.0], to).unwrap_or(any(to)),
                Formula::Of(operation, scalar, a, b) => {
                    operation.apply(scalar, values[a.0], values[b.0]).unwrap_or(any(scalar))
                }
            });
        }
        let holds = |comparison: &Comparison| match *comparison {
            Comparison::Below(a, b) => values[a.0].1 < values[b.0].0,
            Comparison::AtMost(a, b) => values[a.0].1 <= values[b.0].0,
        };
        let (mut held, mut failed) = (0, 0);
        for (position, any_of) in self.conditions.iter().enumerate() {
            let set = if any_of.iter().any(holds) { &mut held } else { &mut failed };
            *set |= 1 << position.min(LAST_BIT);
        }
        held & !failed
    }
}
