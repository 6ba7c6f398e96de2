//! A kernel's parameters, each with the code that makes its argument at a launch.

use super::indices::Extent;
use super::launches::{Domain, Role};
use super::parameters::{Form, Parameter};
use super::types::{Ty, USIZE};
use super::{Generator, list};

pub(super) const AXES: [&str; 3] = ["k", "j", "i"];

/// The code of the function `launch`, around the call.
pub(super) struct Supply {
    /// What the kernel's `T` is.
    pub(super) float: Ty,
    pub(super) before: String,
    pub(super) after: String,
}

impl Supply {
    /// Makes an array of random items.
    fn array(&mut self, name: &str, item: &Ty, shape: &[String]) {
        let item = item.replace(&Ty::Generic, &self.float);
        let (shape, layout) = (list(shape), layout(&item));
        self.before +=
            &format!("let mut {name} = trial.array::<{item}>([{shape}].into(), {layout})?;\n");
    }

    /// Makes an array that is compared after the launch, and gives its argument.
    pub(super) fn output(&mut self, name: &str, item: &Ty, shape: &[String]) -> String {
        self.array(name, item, shape);
        self.after += &format!("trial.keep({name:?}, &{name})?;\n");
        format!("&mut {name}")
    }

    fn constant(&mut self, name: &str, ty: &Ty) -> String {
        let ty = ty.replace(&Ty::Generic, &self.float);
        self.before += &format!("let {name} = trial.constant::<{ty}>({})?;\n", layout(&ty));
        format!("&{name}")
    }
}

/// The types of the numbers of one item, as a string literal.
fn layout(mut ty: &Ty) -> String {
    while let Ty::Array(item, _) = ty {
        ty = item;
    }
    format!("{:?}", list(ty.scalars()))
}

impl Generator {
    pub(super) fn growing_extent(&mut self, most: usize) -> (Extent, String) {
        let knob = self.knob(2, Role::Length);
        (Extent::Knob { knob, scale: 1, less: 0, most }, format!("trial.knob({knob})"))
    }

    fn item_type(&self) -> Ty {
        match self.type_that(Ty::is_pod) {
            item if item.is_number() && self.dice.percent(25) => {
                item.array(self.dice.between(2, 4))
            }
            item => item,
        }
    }

    pub(super) fn slice_input(&mut self, supply: &mut Supply, item: Ty) -> (Parameter, String) {
        let (name, (extent, len)) = (self.name("input"), self.growing_extent(2000));
        let skipped = if self.dice.percent(25) { self.dice.between(1, 3) } else { 0 };
        supply.array(&name, &item, &[format!("{len} + {skipped}")]);
        let argument =
            if skipped > 0 { format!("{name}.slice({skipped}..)") } else { format!("&{name}") };
        (Parameter::new(Form::Slice(extent), item, false), argument)
    }

    pub(super) fn input(&mut self, supply: &mut Supply) -> (Parameter, String) {
        let (name, item) = (self.name("input"), self.item_type());
        let (form, ty, argument) = match self.dice.below(12) {
            0..3 => return self.slice_input(supply, item),
            3..7 => {
                let (rank, most) = self.dice.pick(&[(1, 700), (2, 40), (2, 40), (3, 12), (4, 5)]);
                let (extents, shape): (_, Vec<_>) =
                    (0..rank).map(|_| self.growing_extent(most)).unzip();
                supply.array(&name, &item, &shape);
                (Form::Grid(extents), item, format!("&{name}"))
            }
            7 => {
                let len = self.dice.between(2, 20);
                (
                    Form::Slice(Extent::Fixed(len)),
                    item.clone(),
                    supply.constant(&name, &item.array(len)),
                )
            }
            8 | 9 => {
                let table = if self.dice.percent(40) { self.pod_struct() } else { item.array(4) };
                let argument = match self.dice.percent(70) {
                    true => supply.constant(&name, &table),
                    false => {
                        supply.array(&name, &table, &["1".to_owned()]);
                        format!("&{name}")
                    }
                };
                (Form::Reference, table, argument)
            }
            _ => {
                let ty = self.any_type();
                let argument = self.literal(&ty.replace(&Ty::Generic, &supply.float));
                return (Parameter::new(Form::Value, ty, self.dice.percent(30)), argument);
            }
        };
        (Parameter::new(form, ty, false), argument)
    }

    pub(super) fn integer_argument(&mut self) -> (Parameter, String) {
        let ty = if self.dice.percent(50) { USIZE } else { self.integer_type() };
        let (value, is_negative) =
            (self.dice.between(1, 5), ty.is_signed() && self.dice.percent(40));
        let (knob, sign) = (self.knob(value, Role::Argument), if is_negative { -1 } else { 1 });
        let argument = format!("{sign} * trial.knob({knob}) as {ty}");
        (Parameter::new(Form::Knob(sign * value as i128), ty, false), argument)
    }

    pub(super) fn output(&mut self, supply: &mut Supply, domain: &Domain) -> (Parameter, String) {
        let (name, item, rank) = (self.name("output"), self.item_type(), domain.ranges.len());
        // Outputs of different shapes show a position that is shared by mistake.
        let padded = domain.shape().into_iter().map(|extent| extent + self.dice.below(2));
        let mut shape: Vec<_> = padded.map(|extent| extent.to_string()).collect();
        let has_in_place = self.knobs.iter().any(|knob| knob.role == Role::Reach);
        let form = match self.dice.below(10) {
            0 | 1 => {
                let (extent, len) = self.growing_extent(6);
                shape.push(len);
                Form::Slice(extent)
            }
            2 | 3 if !has_in_place => {
                // The least distance along a row that leaves the domain.
                let row = &domain.ranges[rank - 1];
                let reach = if domain.step(rank - 1) > 1 { 1 } else { row.len() };
                shape[rank - 1] =
                    format!("trial.knob({})", self.knob(row.end + reach, Role::Length));
                let knob = self.knob(reach, Role::Reach);
                supply.before += &format!("let reach = trial.knob({knob});\n");
                let outside = format!("{} + reach", list(&AXES[3 - rank..]));
                Form::InPlace(rank, if rank == 1 { outside } else { format!("[{outside}]") })
            }
            _ => Form::Reference,
        };
        let argument = supply.output(&name, &item, &shape);
        (Parameter::new(form, item, true), argument)
    }
}
