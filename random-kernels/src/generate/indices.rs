//! Indices that only just fit.
//!
//! Each index has an interval, and each array is as short as its indices allow. So a launch that
//! moves the domain, a length or an integer argument by one misses by exactly one.

use super::Generator;
use super::launches::{FLAW_COLUMNS, Poison};
use super::scope::Kind;
use super::types::{Ty, USIZE};

/// The least and the greatest value.
pub(super) type Interval = (i128, i128);

/// The length of one dimension.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// This, at least.
    Fixed(usize),
    /// A knob times `scale`, less `less`. The knob grows as indices need, to about `most`.
    Knob { knob: usize, scale: usize, less: usize, most: usize },
}

/// An expression of type `usize`. Its interval is of the value before it wraps.
#[derive(Clone)]
pub(super) struct Index {
    pub(super) text: String,
    pub(super) interval: Interval,
}

impl Index {
    fn new(text: String, low: i128, high: i128) -> Self {
        Self { text, interval: (low, high) }
    }

    /// The same index, moved so that it starts at `low`.
    pub(super) fn starting_at(self, low: i128) -> Self {
        let (text, shift) = (self.text, low - self.interval.0);
        let text = match shift {
            0 => text,
            1.. => format!("({text} + {shift})"),
            _ => format!("({text} - {})", -shift),
        };
        Self::new(text, low, self.interval.1 + shift)
    }

    /// It starts at zero or a little above, so products stay small and division is monotonic.
    fn natural(self) -> Self {
        if (0..100).contains(&self.interval.0) { self } else { self.starting_at(0) }
    }

    fn span(&self) -> usize {
        (self.interval.1 - self.interval.0 + 1) as usize
    }
}

impl Generator {
    /// An index into `extent`, which grows to take it if it can.
    pub(super) fn index(&mut self, extent: Extent) -> String {
        self.index_with_room(extent, 1)
    }

    /// An index that is the first of `room` that fit.
    pub(super) fn index_with_room(&mut self, extent: Extent, room: usize) -> String {
        let (Extent::Fixed(most) | Extent::Knob { most, .. }) = extent;
        let most = most + 1 - room;
        let gathers = most >= 3 && self.dice.percent(if most > 4 { 20 } else { 10 });
        let index = match gathers.then(|| self.flaw(Some(extent))).flatten() {
            Some(gathered) => gathered.starting_at(0),
            None => self.index_below(most, matches!(extent, Extent::Fixed(_))),
        };
        self.require(extent, index.interval.1 as usize + room);
        index.text
    }

    /// Makes a growing extent at least this long.
    pub(super) fn require(&mut self, extent: Extent, len: usize) {
        if let Extent::Knob { knob, scale, less, .. } = extent {
            let value = &mut self.knobs[knob].value;
            *value = (len + less).div_ceil(scale).max(*value);
        }
    }

    /// If `may_touch_the_top`, it ends at the limit as often as it starts at zero.
    pub(super) fn index_below(&mut self, limit: usize, may_touch_the_top: bool) -> Index {
        let is_varied = self.fuel > 0 && self.bounded_variable().is_some();
        let depth = if is_varied { self.dice.below(if limit > 4 { 3 } else { 2 }) } else { 0 };
        // A small array would rarely get an index that needs no remainder from one try.
        let mut index = self.bounded(depth);
        if index.span() > limit && self.dice.percent(50) {
            index = self.bounded(0);
        }
        if index.span() > limit {
            index = self.narrowed(index.natural(), limit as i128);
        }
        let top = (limit - index.span()) as i128;
        match self.dice.percent(50) {
            true if may_touch_the_top => index.starting_at(top),
            true if (0..=top).contains(&index.interval.0) => index,
            _ => index.starting_at(0),
        }
    }

    fn narrowed(&self, Index { text, interval: (_, high) }: Index, limit: i128) -> Index {
        let (last, mask) = (limit - 1, (1 << limit.ilog2()) - 1);
        match self.dice.below(7) {
            0 => Index::new(format!("({text} & {mask})"), 0, mask),
            1 => Index::new(format!("{text}.min({last})"), 0, last),
            2 => Index::new(format!("(({text} as i64 - 2).rem_euclid({limit}) as usize)"), 0, last),
            3 => {
                Index::new(format!("({text} / {})", high / limit + 1), 0, high / (high / limit + 1))
            }
            _ => Index::new(format!("({text} % {limit})"), 0, last),
        }
    }

    /// Arithmetic on the domain's indices, loop counters and integer arguments.
    pub(super) fn bounded(&mut self, depth: usize) -> Index {
        if depth == 0 {
            return self.bounded_leaf();
        }
        let (left, right) = (self.bounded(depth - 1).natural(), self.bounded_leaf().natural());
        let (Index { text: l, interval: (a, b) }, Index { text: r, interval: (c, d) }) =
            (left, right);
        let n = self.dice.between(2, 4) as i128;
        match self.dice.below(16) {
            0..3 => Index::new(format!("({l} + {r})"), a + c, b + d),
            3 => Index::new(format!("({l} - {r})"), a - d, b - c),
            4 | 5 => Index::new(format!("({l} * {n} + {r})"), a * n + c, b * n + d),
            6 | 7 => {
                let Index { text: k, interval: (e, f) } = self.bounded_leaf().natural();
                Index::new(format!("({l} * {r} + {k})"), a * c + e, b * d + f)
            }
            8 => Index::new(format!("({b} - {l})"), 0, b - a),
            9 => Index::new(format!("({l} >> 1)"), a / 2, b / 2),
            10 => Index::new(format!("{l}.min({r})"), a.min(c), b.min(d)),
            11 => Index::new(format!("{l}.max({r})"), a.max(c), b.max(d)),
            12 => {
                let condition = self.expression(&Ty::Bool, 0);
                let text = format!("(if {condition} {{ {l} }} else {{ {r} }})");
                Index::new(text, a.min(c), b.max(d))
            }
            // It reaches the top of the narrow type, so one more wraps to a valid index.
            13 if b - a < 256 => {
                let l = Index::new(l, a, b).starting_at(255 - (b - a)).text;
                Index::new(format!("({l} as u8 as usize)"), 255 - (b - a), 255)
            }
            _ => {
                let signed = self.dice.pick(&["isize", "isize", "i64", "i32"]);
                let text = format!("(({l} as {signed} + ({r} as {signed} - {n})) as usize)");
                let fits = b + d < i32::MAX.into();
                if fits { Index::new(text, a + c - n, b + d - n) } else { Index::new(r, c, d) }
            }
        }
    }

    fn bounded_leaf(&mut self) -> Index {
        let found = match self.dice.below(20) {
            0 | 1 => None,
            2 => self.flaw(None),
            3 | 4 if self.fuel > 0 => {
                self.fuel -= 1;
                let (data, limit) =
                    (self.expression(&self.integer_type(), 0), self.dice.between(2, 9));
                Some(Index::new(format!("({data} as usize % {limit})"), 0, limit as i128 - 1))
            }
            _ => self.bounded_variable(),
        };
        found.unwrap_or_else(|| {
            let n = self.dice.below(4) as i128;
            Index::new(format!("{n}_usize"), n, n)
        })
    }

    fn bounded_variable(&self) -> Option<Index> {
        let all = self.usable(false).filter_map(|variable| match variable.kind {
            Kind::Bounded(ref ty, interval) => Some((&variable.text, ty, interval)),
            _ => None,
        });
        // Later ones are likelier, so that a loop's counter is used inside it.
        let all: Vec<_> = all.enumerate().map(|(n, one)| (3 + n, one)).collect();
        let &(name, ty, interval) = (!all.is_empty()).then(|| self.dice.weighted(&all))?;
        let text = if *ty == USIZE { name.clone() } else { format!("({name} as usize)") };
        Some(Index { text, interval })
    }

    /// A number from 1 to 3 that is read from memory. Some launches poison it for one index.
    pub(super) fn flaw(&mut self, extent: Option<Extent>) -> Option<Index> {
        if !self.scope.has_flaws || self.scope.is_folding {
            return None;
        }
        // Column 0 is never poisoned.
        let column = 1 + self.poisons.len() % (FLAW_COLUMNS - 1);
        self.poisons.push(Poison { column, extent });
        Some(Index::new(format!("(flaws[id][{column}] as usize)"), 1, 3))
    }

    /// A `usize` below 100 that only just avoids zero.
    pub(super) fn small_positive(&mut self) -> String {
        let flaw = self.dice.percent(60).then(|| self.flaw(None)).flatten();
        flaw.unwrap_or_else(|| self.index_below(99, false).starting_at(1)).text
    }
}
