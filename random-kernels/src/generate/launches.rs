//! A kernel's domain, and its launches: one in which everything fits, and many that only just miss.

use std::ops::Range;

use super::indices::Extent;
use super::{Generator, has_steps, suits_oclgrind};

/// The width of `flaws`, an input with one row for each index.
pub(crate) const FLAW_COLUMNS: usize = 8;

/// What differs between the launches of one kernel.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Launch {
    /// What it changes, in words.
    pub(crate) about: String,
    pub(crate) ranges: Vec<Range<usize>>,
    pub(crate) knobs: Vec<usize>,
    /// A row and a column of `flaws`, and the bad value there.
    pub(crate) poison: Option<(usize, usize, u32)>,
    /// Whether several indices may read an `InPlace` inside the domain.
    pub(crate) may_overlap: bool,
}

/// A length or an integer argument.
pub(super) struct Knob {
    pub(super) value: usize,
    pub(super) role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Length,
    Argument,
    /// How far away an `InPlace` is read.
    Reach,
}

/// A use of a column of `flaws`, and the extent that it is an index into, if it is one.
pub(super) struct Poison {
    pub(super) column: usize,
    pub(super) extent: Option<Extent>,
}

pub(super) struct Domain {
    pub(super) ranges: Vec<Range<usize>>,
    /// An `IndexList` has every other index of its range.
    pub(super) is_listed: bool,
    /// One for each range, if it has steps.
    pub(super) steps: Option<Vec<usize>>,
    /// What the indices exceed those of an array by. If it is not zero, no output fits them.
    pub(super) offset: usize,
}

impl Domain {
    /// The distance between its indices along a dimension.
    pub(super) fn step(&self, dimension: usize) -> usize {
        match &self.steps {
            Some(steps) => steps[dimension],
            None if self.is_listed => 2,
            None => 1,
        }
    }

    /// Extents that hold the domain, even when a launch widens it.
    pub(super) fn shape(&self) -> Vec<usize> {
        self.ranges.iter().map(|range| range.end - self.offset + 1).collect()
    }
}

impl Generator {
    pub(super) fn domain(&self) -> Domain {
        let dice = &self.dice;
        let rank = *dice.weighted(&[(11, 1), (6, 2), (3, 3)]);
        let odd = |most: usize| 2 * dice.below(most / 2 + 1) + 1;
        // A large one has more indices than a group has threads.
        let mut lengths = match (rank, dice.percent(30) && !suits_oclgrind(self.seed)) {
            (1, false) => vec![odd(20) + 6],
            (1, true) => vec![odd(300) + 256],
            (2, false) => vec![odd(5), odd(5) + 2],
            (2, true) => dice.pick(&[vec![17, 19], vec![2, 259], vec![9, 33]]),
            (_, false) => vec![odd(3), 2, odd(3) + 2],
            (_, true) => dice.pick(&[vec![5, 7, 9], vec![2, 3, 67]]),
        };
        dice.shuffle(&mut lengths);
        // A GPU takes these in tiles, which overhang them.
        match (rank, self.seed % 16) {
            (2, 1 | 5) => lengths = vec![7, 53],
            (2, 9) => lengths = vec![15, 47],
            (3, 1 | 5 | 9) => lengths = vec![3, 4, 61],
            _ => {}
        }
        let is_far = rank == 1 && dice.percent(8);
        let offset = if is_far { dice.pick(&[1 << 31, 1 << 32, 1 << 40]) - 5 } else { 0 };
        let range = |length: usize| {
            let start = offset + dice.between(usize::from(is_far), 3);
            start..start + length
        };
        let is_listed = rank == 1 && !is_far && dice.percent(28);
        let steps = (has_steps(self.seed) && !is_listed)
            .then(|| (0..rank).map(|_| dice.pick(&[1, 2, 2, 3, 6])).collect());
        Domain { ranges: lengths.into_iter().map(range).collect(), is_listed, steps, offset }
    }

    pub(super) fn knob(&mut self, value: usize, role: Role) -> usize {
        self.knobs.push(Knob { value, role });
        self.knobs.len() - 1
    }

    pub(super) fn launches(&self, domain: &Domain) -> Vec<Launch> {
        let fitting = Launch {
            about: "everything fits".to_owned(),
            ranges: domain.ranges.clone(),
            knobs: self.knobs.iter().map(|knob| knob.value).collect(),
            poison: None,
            may_overlap: false,
        };
        // In a range it is the first index alone that comes to read inside.
        let overlaps = self.knobs.iter().any(|knob| knob.role == Role::Reach)
            && (domain.step(0) > 1 || domain.ranges.len() > 1);
        let mut launches = vec![fitting.clone()];
        let mut add = |about: String, may_overlap: bool, change: &dyn Fn(&mut Launch)| {
            let mut launch = Launch { about, may_overlap, ..fitting.clone() };
            change(&mut launch);
            launches.push(launch);
        };
        for (d, range) in domain.ranges.iter().enumerate() {
            add(format!("range {d} ends one later"), overlaps, &|l| l.ranges[d].end += 1);
            if range.start > domain.offset {
                add(format!("range {d} starts one earlier"), overlaps, &|l| l.ranges[d].start -= 1);
            }
        }
        for (k, knob) in self.knobs.iter().enumerate() {
            let overlaps = overlaps && knob.role == Role::Reach;
            add(format!("knob {k} is one less"), overlaps, &|l| l.knobs[k] -= 1);
            if knob.role != Role::Length {
                add(format!("knob {k} is one more"), overlaps, &|l| l.knobs[k] += 1);
            }
        }
        for &Poison { column, extent } in self.poisons.iter().take(FLAW_COLUMNS) {
            // A gather subtracts one from it.
            let just_past = match extent {
                Some(Extent::Fixed(len)) => len + 1,
                Some(Extent::Knob { knob, scale, less, .. }) => {
                    fitting.knobs[knob] * scale - less + 1
                }
                None => 4,
            };
            for value in [just_past as u32, self.dice.pick(&[0, 0, u32::MAX])] {
                let row = self.victim(domain);
                let about = format!("flaws[{row}][{column}] is {value}");
                add(about, false, &|l| l.poison = Some((row, column, value)));
            }
        }
        add("the domain is empty".into(), false, &|l| l.ranges[0].end = l.ranges[0].start);
        add("everything fits again, with other data".into(), false, &|_| ());
        launches
    }

    /// The `id` of one index of the domain.
    fn victim(&self, domain: &Domain) -> usize {
        domain.ranges.iter().zip(domain.shape()).enumerate().fold(0, |id, (d, (range, extent))| {
            let step = domain.step(d);
            let index = range.start + self.dice.below(range.len()) / step * step;
            id * extent + index - domain.offset
        })
    }
}
