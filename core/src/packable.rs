//! Where arrays meet a ghost exchange, without either knowing the other.

use std::any::Any;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use crate::Result;
use crate::error::invalid;

/// A field whose listed items a `GhostExchange` can pack into a message and unpack from one.
///
/// Slices, arrays, `Vec`s and `NumArray`s implement it. Its methods are not for use or for
/// implementing outside isofold, and may change.
pub trait Packable {
    #[doc(hidden)]
    fn items(&self) -> usize;

    #[doc(hidden)]
    fn item_bytes(&self) -> usize;

    /// The number of items and the bytes of one, for a list of the cells of `grid`. An array whose
    /// shape starts with the grid's has an item for each cell.
    #[doc(hidden)]
    fn layout_on(&self, _grid: &[usize]) -> (usize, usize) {
        (self.items(), self.item_bytes())
    }

    #[doc(hidden)]
    fn pack(&self, list: &ItemList, out: &mut [u8]) -> Result<()>;

    #[doc(hidden)]
    fn unpack(&mut self, list: &ItemList, bytes: &[u8]) -> Result<()>;
}

/// The items to pack or unpack, with room for a device's copy of the list.
pub struct ItemList {
    indices: Vec<usize>,
    greatest: Option<usize>,
    grid: Vec<usize>,
    serial: u64,
    cache: Mutex<Vec<Box<dyn Any + Send>>>,
}

impl ItemList {
    /// The list of these items, in this order.
    pub fn new(indices: Vec<usize>) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        let (greatest, serial) = (indices.iter().copied().max(), SERIALS.fetch_add(1, Relaxed));
        Self { indices, greatest, grid: Vec::new(), serial, cache: Mutex::default() }
    }

    /// The same indices, as row-major positions in a grid of these extents.
    pub fn on_grid(self, grid: &[usize]) -> Self {
        Self { grid: grid.to_vec(), ..self }
    }

    /// Empty for a list of rows.
    pub fn grid(&self) -> &[usize] {
        &self.grid
    }

    /// Differs between any two lists.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// The items.
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// What fields keep between exchanges. Safe code can move an entry to another list, so an entry
    /// that soundness rests on holds the serial of its own.
    pub fn cache(&self) -> &Mutex<Vec<Box<dyn Any + Send>>> {
        &self.cache
    }

    /// Checks the list against a field's layout and a message, and says whether anything moves.
    pub fn moves_bytes(&self, (items, item_bytes): (usize, usize), bytes: usize) -> Result<bool> {
        let count = self.indices.len();
        let message = match self.greatest {
            Some(index) if index >= items => {
                format!("item {index} is out of range for an array of {items} items")
            }
            _ if count.checked_mul(item_bytes) != Some(bytes) => {
                format!("{count} items of {item_bytes} bytes do not make {bytes} bytes")
            }
            _ => return Ok(bytes > 0),
        };
        Err(invalid(message))
    }
}

macro_rules! packable {
    ($($list:ty $(, const $len:ident)?;)*) => {$(
        impl<T: Pod $(, const $len: usize)?> Packable for $list {
            fn items(&self) -> usize {
                self.len()
            }

            fn item_bytes(&self) -> usize {
                size_of::<T>()
            }

            fn pack(&self, list: &ItemList, out: &mut [u8]) -> Result<()> {
                if list.moves_bytes(self.layout_on(&[]), out.len())? {
                    for (item, &index) in out.chunks_exact_mut(size_of::<T>()).zip(&list.indices) {
                        item.copy_from_slice(bytemuck::bytes_of(&self[index]));
                    }
                }
                Ok(())
            }

            fn unpack(&mut self, list: &ItemList, bytes: &[u8]) -> Result<()> {
                if list.moves_bytes(self.layout_on(&[]), bytes.len())? {
                    for (item, &index) in bytes.chunks_exact(size_of::<T>()).zip(&list.indices) {
                        self[index] = bytemuck::pod_read_unaligned(item);
                    }
                }
                Ok(())
            }
        }
    )*};
}

packable! {
    [T];
    Vec<T>;
    [T; N], const N;
}
