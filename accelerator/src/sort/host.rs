//! A sort on the host. Each key becomes an unsigned integer, with its position below it if it has a row.

use bytemuck::Pod;
use isofold_core::Result;

use super::radix::{Item, Radix, Table};
use super::{Keys, SortScratch, Values};
use crate::array::with_item_size;
use crate::backend::host::{Cut, Threads};
use crate::memory::HostElements;
use crate::{GenericDeviceStorage, RunQueue};

impl SortScratch {
    pub(super) fn on_host(
        &mut self,
        queue: &RunQueue,
        threads: &Threads,
        keys: Keys<'_>,
        values: Option<Values<'_>>,
    ) -> Result<()> {
        let sort = HostSort { queue, threads, keys };
        match (keys.bytes, values, u32::try_from(keys.len).is_ok()) {
            (1, None, _) => sort.keys_alone::<u8>(self),
            (2, None, _) => sort.keys_alone::<u16>(self),
            (4, None, _) => sort.keys_alone::<u32>(self),
            (_, None, _) => sort.keys_alone::<u64>(self),
            (..=4, Some(values), true) => sort.with_rows::<u64>(self, values),
            (_, Some(values), _) => sort.with_rows::<u128>(self, values),
        }
    }
}

struct HostSort<'a> {
    queue: &'a RunQueue,
    threads: &'a Threads,
    keys: Keys<'a>,
}

impl HostSort<'_> {
    /// The function that puts keys in order, and its inverse.
    fn orderings(&self) -> (impl Fn(u64) -> u64 + Copy + Sync, impl Fn(u64) -> u64 + Copy + Sync) {
        let ([clear, set], sign) = (self.keys.flips, 1 << (8 * self.keys.bytes - 1));
        (
            move |key| key ^ if key & sign == 0 { clear } else { set },
            move |key| key ^ if key & sign == 0 { set } else { clear },
        )
    }

    fn keys_alone<K: Item>(&self, scratch: &mut SortScratch) -> Result<()> {
        let (keys, (order, restore)) =
            (HostElements::<K>::of(self.keys.span, self.queue)?, self.orderings());
        let flip = |map: &(dyn Fn(&mut [K]) + Sync)| {
            let len = if self.keys.flips == [0; 2] { 0 } else { self.keys.len };
            self.threads.for_each_run(len, size_of::<K>(), |run| {
                // SAFETY: the keys are exclusive, and runs do not overlap.
                map(unsafe { keys.part(run) });
                Ok(())
            })
        };
        let (radix, spare) = self.room::<K>(&mut scratch.tables[0], &mut scratch.spare[0])?;
        flip(&|keys| keys.iter_mut().for_each(|key| *key = K::of(order(key.low_word()).into())))?;
        // SAFETY: both are exclusive and as long, and no run is open.
        unsafe {
            radix.sort::<K, false>(keys.part(0..self.keys.len), spare.part(0..self.keys.len))
        };
        flip(&|keys| keys.iter_mut().for_each(|key| *key = K::of(restore(key.low_word()).into())))
    }

    fn with_rows<I: Item>(&self, scratch: &mut SortScratch, values: Values<'_>) -> Result<()> {
        let (len, [spare, items, rows, _]) = (self.keys.len, &mut scratch.spare);
        let (radix, spare) = self.room::<I>(&mut scratch.tables[0], spare)?;
        let items = HostElements::<I>::of(items.room::<I>(len)?.span(), self.queue)?;
        let rows = rows.room::<u8>(values.span.len())?.span();
        // SAFETY: the storage is ours alone, and is as long as the values.
        unsafe { self.queue.copy_bytes(rows, values.span)? };
        self.convert(items, true)?;
        // SAFETY: both are exclusive and as long, and no run is open.
        unsafe { radix.sort::<I, true>(items.part(0..len), spare.part(0..len)) };
        self.convert(items, false)?;

        let (source, size) = (HostElements::<u8>::of(rows, self.queue)?, values.row_bytes);
        // SAFETY: the copy has written the storage, which is only read from here on.
        let source = unsafe { source.shared_part(0..rows.len()) };
        let target = HostElements::<u8>::of(values.span, self.queue)?;
        self.threads.for_each_run(len, 2 * size + size_of::<I>(), |run| {
            // SAFETY: the items and the values are exclusive, and runs do not overlap.
            let (items, target) =
                unsafe { (items.part(run.clone()), target.part(run.start * size..run.end * size)) };
            with_item_size(size, |size| {
                for (row, item) in target.chunks_exact_mut(size).zip(&*items) {
                    row.copy_from_slice(&source[item.position() * size..][..size]);
                }
            });
            Ok(())
        })
    }

    /// Makes items of the keys, or keys of the items.
    fn convert<I: Item>(&self, items: HostElements<I>, to_items: bool) -> Result<()> {
        match self.keys.bytes {
            1 => self.convert_as::<u8, I>(items, to_items),
            2 => self.convert_as::<u16, I>(items, to_items),
            4 => self.convert_as::<u32, I>(items, to_items),
            _ => self.convert_as::<u64, I>(items, to_items),
        }
    }

    fn convert_as<K: Item, I: Item>(&self, items: HostElements<I>, to_items: bool) -> Result<()> {
        let (keys, (order, restore)) =
            (HostElements::<K>::of(self.keys.span, self.queue)?, self.orderings());
        self.threads.for_each_run(self.keys.len, size_of::<K>() + size_of::<I>(), |run| {
            // SAFETY: the keys and the items are exclusive, and runs do not overlap.
            let pairs = unsafe { keys.part(run.clone()).iter_mut().zip(items.part(run.clone())) };
            match to_items {
                true => pairs.zip(run).for_each(|((key, item), position)| {
                    *item = I::pair(order(key.low_word()), position)
                }),
                false => {
                    pairs.for_each(|(key, item)| *key = K::of(restore(item.key::<true>()).into()))
                }
            }
            Ok(())
        })
    }

    /// What `Radix::sort` needs beside the items.
    fn room<'s, I: Pod>(
        &'s self,
        counts: &'s mut GenericDeviceStorage,
        spare: &mut GenericDeviceStorage,
    ) -> Result<(Radix<'s>, HostElements<I>)> {
        let parts = self.threads.count().min(Cut::MOST_PARTS);
        let tables = HostElements::<Table>::of(counts.room::<Table>(parts)?.span(), self.queue)?;
        // SAFETY: the storage has so many tables, and stays borrowed.
        let radix = Radix::new(self.threads, unsafe { tables.part(0..parts) });
        Ok((radix, HostElements::of(spare.room::<I>(self.keys.len)?.span(), self.queue)?))
    }
}
