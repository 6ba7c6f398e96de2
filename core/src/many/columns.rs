//! Results whose terms lie in rows, side by side with those of other results.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::lanes::Lanes;
use super::pair::{LARGE, Pair};
use super::results::{Floats, MOST_COMPONENTS, Results};
use super::source::{LENT_IDS, Room, Source};
use super::summand::Cell;
use crate::reduction::{Ids, wants_ids};
use crate::simd::vectorize;
use crate::tuning::{LANES, LENT_BYTES, PARTIAL_LANE_BYTES, ROWS_AT_ONCE};
use crate::{Reduction, Result};

/// The most terms in a row.
pub(super) const fn capacity<T, R: Reduction<T>>() -> usize {
    let lanes = match R::PAIRED {
        Some(paired) => LANES / paired.components,
        None => PARTIAL_LANE_BYTES / size_of::<R::Partial>(),
    };
    let lent = LENT_BYTES / size_of::<T>();
    let fewest = if lanes < lent { lanes } else { lent };
    if fewest < LENT_IDS { fewest } else { LENT_IDS }
}

/// Some consecutive results. A row holds `repeats` times over, for each in turn, `run` of its terms.
pub(super) struct Tile {
    pub(super) results: Range<usize>,
    pub(super) run: usize,
    pub(super) repeats: usize,
    pub(super) rows: usize,
}

impl Tile {
    fn lanes(&self) -> usize {
        self.results.len() * self.run * self.repeats
    }

    fn lanes_of(&self, result: usize) -> impl Iterator<Item = usize> + Clone {
        let (first, period) =
            ((result - self.results.start) * self.run, self.results.len() * self.run);
        (0..self.repeats)
            .flat_map(move |repeat| (0..self.run).map(move |lane| first + repeat * period + lane))
    }
}

/// The positions of each row. One may hold fewer repeats than the tile has.
pub(super) type RowPositions<'a> = &'a mut dyn Iterator<Item = Range<usize>>;

/// What one tile after another is reduced in.
pub(super) struct Columns<'a, T> {
    source: &'a dyn Source<T>,
    rooms: [Room<LENT_BYTES>; ROWS_AT_ONCE],
    lanes: Option<Lanes>,
    partials: Room<PARTIAL_LANE_BYTES>,
    ids: Option<[u64; LENT_IDS]>,
}

impl<'a, T> Columns<'a, T> {
    #[inline(always)]
    pub(super) fn new<R: Reduction<T>>(source: &'a dyn Source<T>) -> Self {
        Self {
            source,
            rooms: std::array::from_fn(|_| Room::new()),
            lanes: R::PAIRED.map(|_| Lanes::new()),
            partials: Room::new(),
            ids: if wants_ids::<T, R>() { Some([0; LENT_IDS]) } else { None },
        }
    }

    pub(super) fn fold<R: Reduction<T>>(
        &mut self,
        tile: &Tile,
        rows: RowPositions<'_>,
        results: &mut impl Results<T, R>,
    ) -> Result<()> {
        match R::PAIRED {
            Some(_) => self.in_pairs(tile, rows, results),
            None => self.in_partials(tile, rows, results),
        }
    }

    fn in_partials<R: Reduction<T>>(
        &mut self,
        tile: &Tile,
        rows: RowPositions<'_>,
        results: &mut impl Results<T, R>,
    ) -> Result<()> {
        let partials = self.partials.filled(tile.lanes(), R::identity());
        for row in rows {
            let ids =
                self.ids.as_mut().map(|room| self.source.ids(row.clone(), &mut room[..row.len()]));
            let (terms, ids) =
                (self.source.lend(row, self.rooms[0].slots())?, ids.unwrap_or(Ids::From(0)));
            vectorize(
                #[inline(always)]
                || {
                    for (lane, (partial, term)) in partials.iter_mut().zip(terms).enumerate() {
                        R::add(partial, term, ids.get(lane));
                    }
                },
            );
        }
        for result in tile.results.clone() {
            let mut merged = R::identity();
            tile.lanes_of(result).for_each(|lane| R::merge(&mut merged, &partials[lane]));
            results.of_partial(result, &merged);
        }
        Ok(())
    }

    fn in_pairs<R: Reduction<T>>(
        &mut self,
        tile: &Tile,
        rows: RowPositions<'_>,
        results: &mut impl Results<T, R>,
    ) -> Result<()> {
        let (Some(paired), Some(lanes)) = (R::PAIRED, &mut self.lanes) else {
            unreachable!("it is a sum")
        };
        let (components, mut rows) = (paired.components, rows.peekable());
        lanes.clear(tile.lanes() * components, tile.rows);
        while let Some(len) = rows.peek().map(Range::len) {
            let (mut lent, mut count) = ([Floats::Double(&[]); ROWS_AT_ONCE], 0);
            for room in &mut self.rooms {
                let Some(row) = rows.next_if(|row| row.len() == len) else { break };
                let room: &mut [MaybeUninit<T>] = room.slots();
                lent[count] = (paired.floats)(self.source.lend(row, room)?);
                count += 1;
            }
            lanes.add(&lent[..count]);
        }
        lanes.finish();

        let has_a_lane_each = tile.lanes() * components == tile.results.len();
        for (lane, result) in tile.results.clone().enumerate() {
            if has_a_lane_each && lanes.rest(lane).is_none() && lanes.pair(lane).high.abs() < LARGE
            {
                results.of_pairs(result, &[lanes.pair(lane)]);
                continue;
            }
            let lanes_of =
                |component| tile.lanes_of(result).map(move |lane| lane * components + component);
            let pairs = &mut [Pair::EMPTY; MOST_COMPONENTS][..components];
            for (component, pair) in pairs.iter_mut().enumerate() {
                lanes_of(component).for_each(|lane| match lanes.rest(lane) {
                    None => pair.absorb_or_flag(lanes.pair(lane)),
                    Some(_) => pair.flag(),
                });
            }
            if !pairs.iter().any(|pair| pair.is_flagged()) {
                results.of_pairs(result, pairs);
                continue;
            }
            let mut partial = R::identity();
            for (component, sum) in (paired.sums)(&mut partial).iter_mut().enumerate() {
                for lane in lanes_of(component) {
                    lanes.pair(lane).add_to(sum);
                    lanes.rest(lane).into_iter().for_each(|rest| sum.merge(rest));
                }
            }
            results.of_partial(result, &partial);
        }
        Ok(())
    }
}
