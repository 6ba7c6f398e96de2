//! Seeded choices, and numbers that lean towards the edges where back ends differ.

use std::cell::RefCell;

/// It rolls through a shared reference, so that a roll can be an argument of its owner's methods.
pub(crate) struct Dice(RefCell<fastrand::Rng>);

const SPECIAL_FLOATS: &[f64] = &[
    0.0,
    1.0,
    0.5,
    2.5,
    0.499_999_999_999_999_94,
    255.5,
    16_777_217.0,
    2_147_483_648.0,
    4_294_967_296.0,
    4_503_599_627_370_495.5,
    9_223_372_036_854_775_808.0,
    18_446_744_073_709_551_616.0,
    1e30,
    1e-30,
    1e-40,
    1e300,
    1e-300,
    5e-324,
    f32::MAX as f64,
    f32::MIN_POSITIVE as f64,
    f64::MAX,
    f64::MIN_POSITIVE,
    f64::INFINITY,
    f64::NAN,
];

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(RefCell::new(fastrand::Rng::with_seed(seed)))
    }

    pub(crate) fn bits(&self) -> u64 {
        self.0.borrow_mut().u64(..)
    }

    pub(crate) fn below(&self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    /// Both ends are included.
    pub(crate) fn between(&self, low: usize, high: usize) -> usize {
        low + self.below(high - low + 1)
    }

    pub(crate) fn percent(&self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub(crate) fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub(crate) fn pick_any<T>(&self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices: Vec<_> = choices.into_iter().collect();
        (!choices.is_empty()).then(|| choices.swap_remove(self.below(choices.len())))
    }

    pub(crate) fn weighted<'a, T>(&self, choices: &'a [(usize, T)]) -> &'a T {
        let mut roll = self.below(choices.iter().map(|(weight, _)| weight).sum());
        for (weight, choice) in choices {
            match roll.checked_sub(*weight) {
                Some(rest) => roll = rest,
                None => return choice,
            }
        }
        unreachable!("the roll is below the sum of the weights")
    }

    pub(crate) fn shuffle<T>(&self, items: &mut [T]) {
        self.0.borrow_mut().shuffle(items);
    }

    /// A float that is special `special` times in a hundred. Most others have all their digits.
    pub(crate) fn float(&self, special: usize) -> f64 {
        let fraction = 1.0 + (self.bits() >> 12) as f64 * f64::EPSILON;
        let scaled = |most: usize| {
            fraction * f64::from_bits(((1023 - most + self.below(2 * most)) as u64) << 52)
        };
        let magnitude = match self.below(10) {
            _ if self.percent(special) => self.pick(SPECIAL_FLOATS),
            0 | 1 => self.below(20) as f64 / 2.0,
            2 => scaled(70),
            _ => scaled(6),
        };
        if self.percent(40) { -magnitude } else { magnitude }
    }

    /// The bits of an integer of this width, with or without a sign.
    pub(crate) fn integer(&self, width: u32) -> u64 {
        let near = |edge: u64| edge.wrapping_add(self.below(3) as u64).wrapping_sub(1);
        let bits = match self.below(10) {
            0 => near(0),
            1 => near(1 << (width - 1)),
            2 => near(1 << self.below(width as usize)),
            3 | 4 => self.below(70) as u64,
            5 => (self.below(70) as u64).wrapping_neg(),
            _ => self.bits(),
        };
        bits & (u64::MAX >> (64 - width))
    }
}
