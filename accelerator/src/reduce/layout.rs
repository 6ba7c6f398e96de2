//! Spells a reduction's operators as the macros that the C in `c/` expands.

use isofold_core::internal::{DIGITS, Operator, Part, Scalar};
use isofold_core::{Error, ErrorKind, Result};
use isofold_kernel::internal::exact_header;

use super::targets::TARGET_NAMES;
use crate::terms::c_scalars;
use crate::tuning::{gpu_batch, gpu_levels};

/// An exact sum's digits and its flags.
pub(crate) const SUM_WORDS: usize = DIGITS + 1;

/// An exact sum that a group's threads share. It needs `SUMS`.
pub(crate) const GROUP_SUM_CODE: &str =
    concat!(include_str!("c/group.h"), include_str!("c/accumulator.h"));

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

    pub(super) fn bytes(self) -> usize {
        self.total() * size_of::<u64>()
    }
}

/// The fields of `iso_Term`, and the entries of each `FOR_EACH` macro.
#[derive(Default)]
pub(super) struct FoldLayout {
    fields: Vec<String>,
    summands: Vec<String>,
    words: Vec<String>,
    merges: Vec<String>,
    results: Vec<String>,
    targets: usize,
    sums: Vec<String>,
    sums_f64: bool,
}

impl FoldLayout {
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
        let (kind, bits) = c_type.split_at(1);
        let (to_key, from_key) = match kind {
            "i" => ("signed", "signed"),
            "u" => ("unsigned", "unsigned"),
            _ => (c_type, "float"),
        };
        let key = |value: &String| format!("iso_key_{to_key}({value}, {descending})");
        let as_words = values.iter().map(|value| format!("(u64){value}"));
        let (first_sum, first_word, all_ones) = (self.sums.len(), self.words.len(), "~(u64)0");
        let word = |n: usize| format!("words.at[{}]", first_word + n);
        let scalars = 0..values.len();
        let mut results: Vec<_> = scalars.clone().map(word).collect();
        match operator {
            Operator::Sum if is_float(scalar) => {
                self.sums_f64 |= c_type == "f64";
                values.chunks(width).for_each(|summands| self.add_sum(summands, bits));
                let rounded = |n: usize| match (first_sum + n / width, n % width) {
                    (sum, 0) => format!("rounded[{sum}]"),
                    (sum, _) => format!("rest[{sum}]"),
                };
                results = scalars.map(rounded).collect();
            }
            Operator::FastSum if is_float(scalar) => {
                let words = values.iter().map(|value| format!("f64_to_bits((f64){value})"));
                self.add_words("iso_float_add", "0", words);
                let mut sums: Vec<_> =
                    scalars.map(|n| format!("f64_from_bits({})", word(n))).collect();
                if let (2, [a, b]) = (width, &sums[..]) {
                    sums = vec![format!("({a} + {b})"), format!("iso_sum_error({a}, {b})")];
                }
                results = sums
                    .iter()
                    .map(|sum| format!("iso_canonical_{c_type}(({c_type}){sum})"))
                    .collect();
            }
            Operator::Sum | Operator::FastSum => self.add_words("iso_wrapping_add", "0", as_words),
            Operator::And => self.add_words("iso_and", all_ones, as_words),
            Operator::Or => self.add_words("iso_or", "0", as_words),
            Operator::Xor => self.add_words("iso_xor", "0", as_words),
            selection => {
                let id = selection.has_id().then(|| format!("term->id{member}"));
                let is_by_component = matches!(selection, Operator::Min | Operator::Max);
                for whole in values.chunks(if is_by_component { width } else { values.len() }) {
                    self.add_words(
                        "iso_keep_least",
                        all_ones,
                        whole.iter().map(key).chain(id.clone()),
                    );
                }
                let value =
                    |n| format!("iso_from_key_{from_key}({}, {bits}, {descending})", word(n));
                results = scalars.map(value).collect();
            }
        }
        if let (2, [high, low]) = (width, &mut results[..])
            && operator != Operator::Sum
        {
            *low = format!("iso_low_part({high}, {low})");
        }
        self.add_target(bits, &results);
        if operator.has_id() {
            self.add_target("64", &[word(values.len())]);
        }
    }

    /// Adds an array of results, given the bits of each scalar of an element.
    fn add_target(&mut self, bits: &str, scalars: &[String]) {
        // Past the last name, only a reduction that has no targets runs.
        let (name, count) = (TARGET_NAMES.get(self.targets).unwrap_or(&""), scalars.len());
        let entry = |(n, value)| format!("{name}, u{bits}, {count}, {n}, {value}");
        self.results.extend(scalars.iter().enumerate().map(entry));
        self.targets += 1;
    }

    fn add_sum(&mut self, summands: &[String], bits: &str) {
        for value in summands {
            self.summands.push(format!(
                "{}, {}, (f64){value}",
                self.summands.len(),
                self.sums.len()
            ));
        }
        self.sums.push(format!("{}, {bits}, {}", self.sums.len(), summands.len() > 1));
    }

    /// Adds words that `merge` takes as one.
    fn add_words(&mut self, merge: &str, identity: &str, values: impl Iterator<Item = String>) {
        let first = self.words.len();
        for value in values {
            self.words.push(format!("{}, {identity}, {value}", self.words.len()));
        }
        self.merges.push(format!("{merge}, {first}, {}", self.words.len() - first));
    }

    /// The fields of `iso_Term`.
    pub(super) fn term_fields(&self) -> String {
        self.fields.join(" ")
    }

    /// The macros, and the C that every fold shares, for terms of about `weight` operations each.
    pub(super) fn code(&self, weight: usize, has_targets: bool) -> String {
        let (eager_levels, levels) = gpu_levels(self.summands.len(), self.sums_f64);
        let mut code = exact_header();
        for (name, value) in [
            ("SUMS", self.sums.len()),
            ("WORDS", self.words.len()),
            ("EAGER_LEVELS", eager_levels),
            ("LEVELS", levels),
            ("COMPUTED_BATCH", gpu_batch(weight, self.summands.len().max(self.words.len()))),
        ] {
            code += &format!("#define {name} {value}\n");
        }
        let lists = [
            ("SUMMAND", &self.summands),
            ("SUM", &self.sums),
            ("WORD", &self.words),
            ("MERGE", &self.merges),
        ];
        for (name, entries) in
            lists.into_iter().chain(has_targets.then_some(("RESULT", &self.results)))
        {
            code += &format!("#define FOR_EACH_{name}(X)");
            code.extend(entries.iter().map(|entry| format!(" \\\n    X({entry})")));
            code += "\n";
        }
        code + include_str!("c/group.h") + include_str!("c/words.h") + include_str!("c/results.h")
    }
}
