//! The kernel itself, and the function that launches or reduces it.

use super::launches::{Domain, FLAW_COLUMNS};
use super::parameters::{Form, Parameter};
use super::scope::{Kind, SLOTS, Seen};
use super::supply::{AXES, Supply};
use super::types::{F32, F64, Ty, U64, USIZE};
use super::{Generator, has_local_sums, has_scatters, list, word_if};

impl Generator {
    pub(super) fn kernel(&mut self, domain: &Domain) -> String {
        self.scope.is_generic = self.dice.percent(15);
        self.scope.has_flaws = self.dice.percent(80);
        self.choose_palette();
        let scatters = has_scatters(self.seed) && domain.offset == 0;
        let reduces = !scatters && (domain.offset > 0 || self.dice.percent(12));
        self.scope.seen = match reduces && (domain.offset > 0 || self.dice.percent(20)) {
            true => Seen::Returned,
            false if scatters => Seen::Scattered,
            false => self.dice.pick(&[Seen::Borrowed, Seen::Copied]),
        };
        let operator = reduces.then(|| self.choose_terms());
        if self.dice.percent(40) {
            let item = self.part_type(3).replace(&Ty::Generic, &F64);
            self.constant_item(&item.array(self.dice.between(2, 8)));
        }

        let float = self.dice.pick(&[F32, F64]);
        let mut supply = Supply { float, before: String::new(), after: String::new() };
        let index = self.declare_index(domain);
        let (declarations, arguments) = self.signature(domain, &mut supply);
        let body = self.kernel_body(domain);
        let returns = match (&self.scope.result, self.scope.seen) {
            (Some(term), Seen::Returned) => format!(" -> ({term}, u64)"),
            (Some(terms), _) => format!(" -> {terms}"),
            (None, _) => String::new(),
        };

        let Supply { float, before, after } = supply;
        let (is_generic, applied) = (self.scope.is_generic, format!("::<{float}>"));
        let call = format!("random{}({arguments})", word_if(is_generic, &applied));
        let axis = |d: usize| match &domain.steps {
            Some(steps) => format!("trial.stepped({d}, {})", steps[d]),
            None => format!("trial.range({d})"),
        };
        let domain = match domain.ranges.len() {
            1 if domain.is_listed => "&trial.list()?".to_owned(),
            1 => axis(0),
            rank => format!("[{}]", list((0..rank).map(axis))),
        };
        let run = match operator {
            Some(operator) => format!("trial.reduce({operator}, {domain}, call)?;"),
            None => format!("trial.launch({domain}, call);"),
        };
        format!(
            "#[kernel]\nfn random{}({index}, {declarations}){returns} {{\n{}{body}}}\n\n\
             pub fn launch(trial: &mut Trial) -> Result<()> {{\n\
             {before}let call = {call};\n{run}\n{after}Ok(())\n}}",
            word_if(is_generic, "<T: Float>"),
            self.scope.items,
        )
    }

    /// Sets the kernel's result, and gives the operator that reduces it.
    fn choose_terms(&mut self) -> String {
        let term = || {
            let ty = self.type_that(|ty| ty.is_arithmetic() && ty.scalars().len() <= 4);
            match self.dice.below(10) {
                0..4 => (ty, "Sum"),
                4 | 5 => (ty, self.dice.pick(&["Min", "Min", "Max", "LexMin", "LexMax"])),
                6 | 7 => (ty, self.dice.pick(&["MinLoc", "MaxLoc"])),
                _ => (Ty::Located(Box::new(ty)), self.dice.pick(&["MinLoc", "MaxLoc"])),
            }
        };
        let (first, operator) = term();
        let (result, operator) = match self.scope.seen {
            Seen::Returned => (first, format!("({operator}, Sum)")),
            _ if self.dice.percent(30) => {
                let (second, other) = term();
                (Ty::Tuple(vec![first, second]), format!("({operator}, {other})"))
            }
            _ => (first, operator.to_owned()),
        };
        self.scope.result = Some(result);
        operator
    }

    fn declare_index(&mut self, domain: &Domain) -> String {
        let axes = &AXES[3 - domain.ranges.len()..];
        // Twice, so that they are used more than other integers.
        for (axis, range) in axes.iter().zip(&domain.ranges).flat_map(|one| [one; 2]) {
            let interval = (range.start as i128, range.end as i128 - 1);
            self.declare(axis, Kind::Bounded(USIZE, interval), false);
        }
        match axes.len() {
            1 => "i: usize".to_owned(),
            rank => format!("[{}]: [usize; {rank}]", list(axes)),
        }
    }

    /// The declarations of the parameters after the index, and the launch's arguments for them.
    fn signature(&mut self, domain: &Domain, supply: &mut Supply) -> (String, String) {
        let mut all = Vec::new();
        for item in [self.palette[0].clone(), self.palette[1].clone()] {
            all.push(self.slice_input(supply, item));
        }
        all.extend((0..self.dice.between(1, 2)).map(|_| self.input(supply)));
        all.extend((0..self.dice.below(3)).map(|_| self.integer_argument()));
        let has_outputs = matches!(self.scope.seen, Seen::Borrowed | Seen::Copied);
        if has_outputs {
            all.extend((0..self.dice.between(1, 2)).map(|_| self.output(supply, domain)));
        }
        self.dice.shuffle(&mut all);
        let (parameters, mut arguments): (Vec<Parameter>, Vec<_>) = all.into_iter().unzip();
        let (mut declarations, bundle) = self.declare_parameters(&parameters);
        if let Some(bundle) = bundle {
            arguments = bundle.gather(&format!("{}Args", bundle.name), arguments);
        }

        if parameters.iter().any(|parameter| matches!(parameter.form, Form::InPlace(..))) {
            declarations.push("reach: usize".to_owned());
            arguments.push("reach".to_owned());
        }
        if self.scope.has_flaws {
            let rows = domain.shape().iter().product::<usize>().max(4);
            supply.before += &format!("let flaws = trial.flaws({rows})?;\n");
            declarations.push(format!("flaws: &[[u32; {FLAW_COLUMNS}]]"));
            arguments.push("&flaws".to_owned());
        }
        if self.scope.seen == Seen::Scattered {
            for _ in 0..self.dice.between(1, 3) {
                let (declaration, argument) = self.scatter(supply);
                declarations.push(declaration);
                arguments.push(argument);
            }
            declarations.push("all_seen: Scatter<u64>".to_owned());
            arguments.push(supply.output("seen", &U64, &[SLOTS.to_string()]));
        }
        if has_outputs {
            let name = if self.scope.seen == Seen::Copied { "all_seen" } else { "seen" };
            let shape: Vec<_> = domain.shape().iter().map(usize::to_string).collect();
            declarations.push(format!("{name}: &mut [u64; {SLOTS}]"));
            arguments.push(supply.output("seen", &U64.array(SLOTS), &shape));
        }
        (list(declarations), list(arguments))
    }

    fn kernel_body(&mut self, domain: &Domain) -> String {
        let mut text = String::new();
        if self.scope.has_flaws {
            let mut axes = AXES[3 - domain.ranges.len()..].iter().zip(domain.shape());
            let first = axes.next().map(|(axis, _)| format!("{axis} - {}", domain.offset));
            let next = |id, (axis, extent)| format!("({id}) * {extent} + {axis}");
            text += &format!("let id = {};\n", axes.fold(first.expect("it has an axis"), next));
        }
        if self.scope.seen != Seen::Borrowed {
            text += &format!("let mut seen = [0_u64; {SLOTS}];\n");
        }
        let outputs: Vec<_> = self.usable(true).cloned().collect();
        // Seeds take the operations in turn, so that a few dozen have them all.
        let first = self.scope.variables.len();
        for turn in 0..2 {
            let (value, ty) = self.numbered_operation(self.seed.wrapping_mul(2) + turn);
            text += &format!("let {} = {value};\n", self.pattern(&ty));
        }
        if self.scope.seen == Seen::Scattered {
            text += &self.extent_declarations();
        }
        if has_local_sums(self.seed) {
            text += &self.local_sum(1);
        }
        text += &self.notes(first);
        text += &self.statements(usize::from(u8::MAX), 2);
        // Whatever came before, a fault in it must keep these from being written.
        for scatter in self.scope.accumulators.clone() {
            text += &self.add_term(&scatter);
        }
        for output in outputs {
            if let Kind::Value(ty) = &output.kind
                && self.dice.percent(60)
            {
                // Its old value would hide whether it was written.
                let value = self.scoped(|g| {
                    g.scope.borrows.push((output.owner, true));
                    g.expression(ty, 0)
                });
                text += &format!("{} = {value};\n", output.text);
            }
        }
        self.fuel += 4;
        let (statements, result) = self.ending();
        format!("{text}{statements}{result}\n")
    }
}
