//! One launch of a kernel on one queue: the arguments that it gets, and what it leaves.

use std::fmt::Debug;
use std::iter::StepBy;
use std::ops::Range;

use isofold_accelerator::{
    Constant, Domain, IndexList, Kernel, NumArray, Reducer, RunQueue, Shape, Terms,
};
use isofold_core::{Pod, Reduction, Result};

use crate::dice::Dice;
use crate::generate::{FLAW_COLUMNS, Launch};

/// What a generated `launch` function works with. Two of one launch and seed make the same data.
pub struct Trial {
    queue: RunQueue,
    launch: Launch,
    dice: Dice,
    /// The position of the one index to run, in place of the whole domain.
    only: Option<usize>,
    /// How many indices the whole domain has.
    pub(super) count: usize,
    /// The reduced value as text, or the error.
    pub(super) result: Result<String>,
    pub(super) outputs: Vec<Output>,
}

pub(super) struct Output {
    pub(super) name: &'static str,
    pub(super) shape: Vec<usize>,
    pub(super) bytes: Vec<u8>,
    pub(super) item_bytes: usize,
    pub(super) show: fn(&[u8]) -> String,
}

/// Arrays repeat this many random numbers, since making them is slow in a debug build.
const PERIOD: usize = 211;

impl Trial {
    pub(super) fn new(queue: &RunQueue, launch: &Launch, seed: u64, only: Option<usize>) -> Self {
        Self {
            queue: queue.clone(),
            launch: launch.clone(),
            dice: Dice::new(seed),
            only,
            count: launch.ranges.iter().map(Range::len).product(),
            result: Ok("no error".to_owned()),
            outputs: Vec::new(),
        }
    }

    /// A length or an integer argument.
    pub fn knob(&self, knob: usize) -> usize {
        self.launch.knobs[knob]
    }

    /// One dimension of the domain.
    pub fn range(&self, dimension: usize) -> Range<usize> {
        let range = self.launch.ranges[dimension].clone();
        let Some(only) = self.only else { return range };
        let stride: usize = self.launch.ranges[dimension + 1..].iter().map(Range::len).product();
        let index = range.start + only / stride % range.len();
        index..index + 1
    }

    /// One dimension of a domain with steps.
    pub fn stepped(&self, dimension: usize, step: usize) -> StepBy<Range<usize>> {
        let (origin, range) = (self.launch.ranges[dimension].start, self.range(dimension));
        let first = origin + (range.start - origin).next_multiple_of(step);
        (first.min(range.end)..range.end).step_by(step)
    }

    /// Every other index of the range and its last, shuffled.
    pub fn list(&self) -> Result<IndexList> {
        let Range { start, end } = self.launch.ranges[0];
        let is_listed = |&index: &usize| (index - start).is_multiple_of(2) || index + 1 == end;
        let mut indices: Vec<_> = self.range(0).filter(is_listed).collect();
        self.dice.shuffle(&mut indices);
        IndexList::new(&self.queue, &indices)
    }

    /// Random items, whose numbers have the types that `layout` lists, over and over.
    pub fn array<T: Pod>(&self, shape: Shape, layout: &str) -> Result<NumArray<T>> {
        let mut items = vec![T::zeroed(); shape.extents().iter().product()];
        self.fill(bytemuck::cast_slice_mut(&mut items), layout);
        NumArray::from_slice(&self.queue, &items)?.reshape(shape)
    }

    /// A random constant.
    pub fn constant<T: Pod>(&self, layout: &str) -> Result<Constant<T>> {
        let mut value = T::zeroed();
        self.fill(bytemuck::bytes_of_mut(&mut value), layout);
        Constant::new(&self.queue, &value)
    }

    fn fill(&self, bytes: &mut [u8], layout: &str) {
        let scalars = layout.split(", ").map(|name| (name, name[1..].parse().unwrap_or(64)));
        let scalars: Vec<(&str, u32)> = scalars.collect();
        let mut pattern = Vec::new();
        for &(name, width) in scalars.iter().cycle().take(PERIOD * scalars.len()) {
            let bits = match name {
                "f32" => (self.dice.float(10) as f32).to_bits().into(),
                "f64" => self.dice.float(10).to_bits(),
                _ => self.dice.integer(width),
            };
            pattern.extend_from_slice(&bits.to_le_bytes()[..width as usize / 8]);
            if pattern.len() >= bytes.len() {
                break;
            }
        }
        for part in bytes.chunks_mut(pattern.len()) {
            part.copy_from_slice(&pattern[..part.len()]);
        }
    }

    /// Numbers from 1 to 3, but for the one that the launch poisons.
    pub fn flaws(&self, rows: usize) -> Result<NumArray<[u32; FLAW_COLUMNS]>> {
        let row = |_| self.dice.bits().to_le_bytes().map(|byte| u32::from(byte % 3) + 1);
        let mut flaws: Vec<_> = (0..rows).map(row).collect();
        if let Some((row, column, value)) = self.launch.poison {
            flaws[row][column] = value;
        }
        NumArray::from_slice(&self.queue, &flaws)
    }

    /// Launches the kernel, and keeps its error if it has one.
    pub fn launch<D: Domain, K: Kernel<Index = D::Index>>(&mut self, domain: D, kernel: K) {
        if let Err(error) = self.queue.launch(domain, kernel).and_then(|()| self.queue.barrier()) {
            self.result = Err(error);
        }
    }

    /// Reduces the kernel's terms, and keeps the value or the error.
    pub fn reduce<D, S, R>(&mut self, operator: R, domain: D, terms: S) -> Result<()>
    where
        S: Terms<D>,
        R: Reduction<S::Term, Output: Debug>,
    {
        let mut reducer = Reducer::new(&self.queue)?;
        let value = reducer.reduce(operator, domain, terms).and_then(|pending| pending.wait());
        self.result = value.map(|value| format!("{value:?}"));
        Ok(())
    }

    /// Keeps an output's content, to be compared.
    pub fn keep<T: Pod + Debug>(&mut self, name: &'static str, array: &NumArray<T>) -> Result<()> {
        self.outputs.push(Output {
            name,
            shape: array.shape().to_vec(),
            bytes: bytemuck::cast_slice(&array.to_vec()?).to_vec(),
            item_bytes: size_of::<T>(),
            show: |bytes| format!("{:?}", bytemuck::pod_read_unaligned::<T>(bytes)),
        });
        Ok(())
    }
}
