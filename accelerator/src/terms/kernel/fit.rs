//! Fits an array to the parameter that takes it. Every back end relies on these checks.

use isofold_core::{Error, Result};

use crate::invalid;
use crate::memory::Span;
use crate::terms::{MOST_DIMENSIONS, Region};

/// The extents that a parameter indexes by, in its own items. An index's row has one more than the domain.
pub(crate) type Extents = [usize; MOST_DIMENSIONS + 1];

/// An array, a view or a constant, without its type.
#[derive(Clone, Copy)]
pub struct ArrayArgument<'a> {
    pub(crate) name: &'static str,
    pub(crate) span: Span<'a>,
    pub(crate) shape: &'a [usize],
    pub(crate) element_bytes: usize,
    /// A constant's version.
    pub(crate) constant: Option<u64>,
}

/// How a parameter reaches an array's items.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    /// `&T`: the array is one item.
    Whole,
    /// `&[T]` or a `Grid`, with its dimensions.
    Input(usize),
    /// `&mut T`.
    Own,
    /// `&mut [T]`.
    OwnRow,
    InPlace(usize),
    Scatter(usize),
}

impl Reach {
    /// How many of the extents count, in a domain of this rank.
    pub(crate) fn extents(self, rank: usize) -> usize {
        match self {
            Self::Whole => 0,
            Self::Input(dimensions) | Self::InPlace(dimensions) | Self::Scatter(dimensions) => {
                dimensions
            }
            Self::Own => rank,
            Self::OwnRow => rank + 1,
        }
    }

    /// Whether each index writes its own part.
    pub(crate) fn is_output(self) -> bool {
        matches!(self, Self::Own | Self::OwnRow | Self::InPlace(_))
    }
}

/// An array, and the parameter that takes it.
#[derive(Clone, Copy)]
pub struct Fit<'a> {
    pub(crate) array: ArrayArgument<'a>,
    pub(crate) reach: Reach,
    pub(crate) item_bytes: usize,
    /// The size of the innermost item of nested arrays, in which errors count.
    pub(crate) base_bytes: usize,
}

impl Fit<'_> {
    /// Extents that span exactly the array. Those of an output hold every index of the region.
    pub(crate) fn extents(&self, region: &Region<'_>) -> Result<Extents> {
        let rank = region.rank;
        let extents = match self.reach {
            _ if self.item_bytes == 0 => return Err(self.misfit("its items have no size".into())),
            Reach::Whole if self.bytes_from(0) == self.item_bytes => Extents::default(),
            Reach::Whole => return Err(self.misfit(format!("it must have {}", self.item()))),
            Reach::InPlace(dimensions) if dimensions != rank => {
                let why = format!("it is an `InPlace<_, {dimensions}>` in a domain of rank {rank}");
                return Err(self.misfit(why));
            }
            Reach::Input(dimensions) | Reach::InPlace(dimensions) | Reach::Scatter(dimensions) => {
                self.items(dimensions)?
            }
            Reach::Own => self.items(rank)?,
            Reach::OwnRow => self.rows(rank)?,
        };
        let outside = |dimension: usize| region.end[dimension] > extents[dimension];
        if self.reach.is_output() && region.count > 0 && (0..rank).any(outside) {
            let (name, extents) = (self.array.name, &extents[..rank]);
            return Err(invalid(format!(
                "{region} does not fit the output `{name}`, whose extents are {extents:?}"
            )));
        }
        Ok(extents)
    }

    /// What one index takes from memory, if it reaches one item.
    pub(crate) fn bytes_per_index(&self, rank: usize) -> usize {
        match (self.array.constant, self.reach) {
            (Some(_), _) | (None, Reach::Whole) => 0,
            (None, Reach::OwnRow) => self.bytes_from(rank),
            (None, _) => self.item_bytes,
        }
    }

    /// The size of one entry of the dimensions before this one.
    pub(crate) fn bytes_from(&self, dimension: usize) -> usize {
        self.array.shape[dimension..].iter().product::<usize>() * self.array.element_bytes
    }

    fn items(&self, dimensions: usize) -> Result<Extents> {
        let (shape, item) = (self.array.shape, self.item_bytes);
        if dimensions == 1 {
            let rows = (1..=shape.len()).any(|first| self.bytes_from(first) == item);
            let flat = shape.len() == 1 || self.array.element_bytes.is_multiple_of(item);
            return match (rows || flat) && self.bytes_from(0).is_multiple_of(item) {
                true => Ok([self.bytes_from(0) / item, 0, 0, 0, 0]),
                false => Err(self.misfit(format!("it must be made of rows of {}", self.item()))),
            };
        }
        if shape.len() < dimensions || self.bytes_from(dimensions) != item {
            let why = format!("it must have {dimensions} dimensions of items of {}", self.item());
            return Err(self.misfit(why));
        }
        Ok(std::array::from_fn(|n| if n < dimensions { shape[n] } else { 0 }))
    }

    fn rows(&self, rank: usize) -> Result<Extents> {
        let (shape, item) = (self.array.shape, self.item_bytes);
        let has_rows = shape.len() > rank || shape.len() == rank && self.array.element_bytes > item;
        if !has_rows || !self.bytes_from(rank).is_multiple_of(item) {
            let why = "it must have one more dimension than the domain, with a row for each index";
            return Err(self.misfit(why.into()));
        }
        let mut extents = Extents::default();
        extents[..rank].copy_from_slice(&shape[..rank]);
        extents[rank] = self.bytes_from(rank) / item;
        Ok(extents)
    }

    fn item(&self) -> String {
        match self.item_bytes / self.base_bytes {
            1 => "1 element".into(),
            count => format!("{count} elements"),
        }
    }

    fn misfit(&self, why: String) -> Error {
        let ArrayArgument { name, shape, element_bytes, .. } = self.array;
        let mut shape = if self.array.constant.is_some() { Vec::new() } else { shape.to_vec() };
        if element_bytes > self.base_bytes || shape.is_empty() {
            shape.push(element_bytes / self.base_bytes);
        }
        invalid(format!("`{name}` cannot take the shape {shape:?}: {why}"))
    }
}
