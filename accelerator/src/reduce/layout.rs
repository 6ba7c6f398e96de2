//! Spells a reduction's operators as the macros that `c/reduce.h` expands.

use isofold_core::internal::{
    DIGITS, Operator, Part, SAW_MINUS_INFINITY, SAW_MINUS_ZERO, SAW_NAN, SAW_OTHER_TERM,
    SAW_PLUS_INFINITY, Scalar,
};
use isofold_core::{Error, ErrorKind, Result};

use crate::backend::Target;
use crate::program::SkeletonText;
use crate::terms::c_scalars;
use crate::tuning::{gpu_batch, gpu_levels};

/// The entry points, after all that they use.
const CODE: &str = concat!(
    include_str!("c/group.h"),
    include_str!("c/accumulator.h"),
    include_str!("c/words.h"),
    include_str!("c/block_sum.h"),
    include_str!("c/fold_cpu.h"),
    include_str!("c/window.h"),
    include_str!("c/fold_gpu.h"),
    include_str!("c/reduce.h"),
);

/// An exact sum's digits and its flags.
pub(super) const SUM_WORDS: usize = DIGITS + 1;

/// `Reduction::parts`.
pub(crate) type Parts = fn(&mut dyn FnMut(Part));

fn is_float(scalar: Scalar) -> bool {
    c_scalars(scalar).0.starts_with('f')
}

/// What comes back from a device: exact sums, and then plain words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct ResultSize {
    pub(super) sums: usize,
    pub(super) words: usize,
}

impl ResultSize {
    pub(super) fn of(parts: Parts) -> Result<Self> {
        let (mut size, mut has_long_double) = (Self::default(), false);
        parts(&mut |part| {
            let scalars = part.components * c_scalars(part.scalar).1;
            has_long_double |= matches!(part.scalar, Scalar::LongDouble);
            match part.operator {
                Operator::Sum if is_float(part.scalar) => size.sums += part.components,
                Operator::MinLoc | Operator::MaxLoc => size.words += scalars + 1,
                _ => size.words += scalars,
            }
        });
        if has_long_double {
            let message =
                "devices have no long double; reduce LongDouble on the host, or use HpReal";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        Ok(size)
    }

    pub(super) fn total(self) -> usize {
        self.sums * SUM_WORDS + self.words
    }
}

/// The fields of `iso_Term`, and the entries of each `FOR_EACH` macro.
#[derive(Default)]
pub(super) struct Layout {
    fields: Vec<String>,
    summands: Vec<String>,
    words: Vec<String>,
    merges: Vec<String>,
    sums: usize,
    sums_f64: bool,
}

impl Layout {
    pub(super) fn of(parts: Parts) -> Self {
        let mut layout = Self::default();
        parts(&mut |part| layout.add(part));
        layout
    }

    fn add(&mut self, Part { operator, scalar, components, member, .. }: Part) {
        let (member, (c_type, width)) = (member.unwrap_or(0), c_scalars(scalar));
        let field = format!("{c_type} value{member}[{}]; u64 id{member};", components * width);
        if !self.fields.contains(&field) {
            self.fields.push(field);
        }
        let values: Vec<_> =
            (0..components * width).map(|index| format!("term->value{member}[{index}]")).collect();
        let descending = matches!(operator, Operator::Max | Operator::LexMax | Operator::MaxLoc);
        let key = |value: &String| {
            let kind = match &c_type[..1] {
                "i" => "signed",
                "u" => "unsigned",
                _ => c_type,
            };
            format!("iso_key_{kind}({value}, {descending})")
        };
        let no_terms = "~(u64)0";
        match operator {
            Operator::Sum if is_float(scalar) => {
                self.sums_f64 |= c_type == "f64";
                values.chunks(width).for_each(|summands| self.add_sum(summands));
            }
            Operator::FastSum if is_float(scalar) => {
                let bits = values.iter().map(|value| format!("f64_to_bits((f64){value})"));
                self.add_words("iso_float_add", "0", bits);
            }
            Operator::Sum | Operator::FastSum => {
                self.add_words(
                    "iso_wrapping_add",
                    "0",
                    values.iter().map(|value| format!("(u64){value}")),
                );
            }
            Operator::Min | Operator::Max => {
                for component in values.chunks(width) {
                    self.add_words("iso_keep_least", no_terms, component.iter().map(key));
                }
            }
            Operator::LexMin | Operator::LexMax => {
                self.add_words("iso_keep_least", no_terms, values.iter().map(key));
            }
            Operator::MinLoc | Operator::MaxLoc => {
                let keys = values.iter().map(key).chain([format!("term->id{member}")]);
                self.add_words("iso_keep_least", no_terms, keys);
            }
        }
    }

    fn add_sum(&mut self, summands: &[String]) {
        for value in summands {
            self.summands.push(format!("{}, {}, (f64){value}", self.summands.len(), self.sums));
        }
        self.sums += 1;
    }

    /// Adds words that `merge` takes as one.
    fn add_words(&mut self, merge: &str, identity: &str, values: impl Iterator<Item = String>) {
        let first = self.words.len();
        for value in values {
            self.words.push(format!("{}, {identity}, {value}", self.words.len()));
        }
        self.merges.push(format!("{merge}, {first}, {}", self.words.len() - first));
    }

    /// The skeleton that reduces terms which take about `weight` operations each.
    pub(super) fn skeleton(&self, weight: usize, target: Target) -> SkeletonText {
        let (eager_levels, levels) = gpu_levels(self.summands.len(), self.sums_f64);
        let batch = gpu_batch(weight, self.summands.len().max(self.words.len()));
        let mut skeleton = String::new();
        for (name, value) in [
            ("SUMS", self.sums as u64),
            ("WORDS", self.words.len() as u64),
            ("EAGER_LEVELS", eager_levels as u64),
            ("LEVELS", levels as u64),
            ("COMPUTED_BATCH", batch as u64),
            ("DIGITS", DIGITS as u64),
            ("SAW_NAN", SAW_NAN),
            ("SAW_PLUS_INFINITY", SAW_PLUS_INFINITY),
            ("SAW_MINUS_INFINITY", SAW_MINUS_INFINITY),
            ("SAW_MINUS_ZERO", SAW_MINUS_ZERO),
            ("SAW_OTHER", SAW_OTHER_TERM),
        ] {
            skeleton += &format!("#define {name} {value}\n");
        }
        for (name, entries) in
            [("SUMMAND", &self.summands), ("WORD", &self.words), ("MERGE", &self.merges)]
        {
            skeleton += &format!("#define FOR_EACH_{name}(X)");
            skeleton.extend(entries.iter().map(|entry| format!(" \\\n    X({entry})")));
            skeleton += "\n";
        }
        SkeletonText {
            term_fields: Some(self.fields.join(" ")),
            code: skeleton + CODE,
            second_entry: (!target.single_pass).then_some("iso_finish"),
        }
    }
}
