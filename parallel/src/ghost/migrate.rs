//! Rows that their owner sends to ranks of its choice: as ghosts, or for good.

use isofold_core::internal::ItemList;
use isofold_core::{Destinations, Result};

use super::side::{Side, group_by_rank};
use super::{BUILDING, GhostExchange, MigrantFields};
use crate::call::RankCall;
use crate::{OperationKind, World};

impl GhostExchange {
    /// For owners that know who needs what, as those of particles do. Each of `copies` is the
    /// position of one of the `owned` items, and a rank that is to have a ghost of it. Collective,
    /// and blocks.
    ///
    /// A rank's [ghosts](Self::ghost_count) follow its owned items, in the order of their owners'
    /// ranks, and then of each owner's list.
    #[track_caller]
    pub fn with_destinations(
        world: &World,
        owned: usize,
        copies: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self> {
        let call = RankCall::internal(BUILDING);
        let copies = Vec::from_iter(copies);
        if let Some((position, _)) = copies.iter().find(|&&(position, _)| position >= owned) {
            return Err(world.refuse(
                &call,
                format_args!("position {position} is not among the {owned} owned items"),
            ));
        }
        Self::to_ranks(world, call, copies, owned)
    }

    fn to_ranks(
        world: &World,
        call: RankCall,
        copies: Vec<(usize, usize)>,
        first_ghost: usize,
    ) -> Result<Self> {
        let size = world.size();
        if let Some((row, rank)) = copies.iter().find(|&&(_, rank)| rank >= size) {
            return Err(world.refuse(
                &call,
                format_args!("row {row} is for rank {rank}, and there are {size} ranks"),
            ));
        }
        let (copies, counts) = group_by_rank(copies, size, |(_, rank)| rank);
        let arriving: Vec<usize> = world.all_to_all_as(call, counts.clone(), Vec::new())?.wait()?;
        let Some(end) = arriving.iter().try_fold(first_ghost, |end, &count| end.checked_add(count))
        else {
            return Err(world.refuse(&call, "the positions of the ghosts overflow"));
        };
        let sends = Side::new(copies.into_iter().map(|(position, _)| position).collect(), counts);
        let receives = Side::new((first_ghost..end).collect(), arriving);
        Ok(Self::of_sides(world, sends, receives))
    }
}

impl World {
    /// Sends row `i` of each of the `fields` to rank `ranks[i]`, and gives the rank's new number of
    /// rows. Collective, and blocks. All the fields go in one message to each rank.
    ///
    /// The rows that stay keep their order. Those that arrive follow, in the order of the ranks
    /// that they came from, and then in their order there. Of arrays on a device, only the rows
    /// that leave or arrive cross to the host.
    ///
    /// ```
    /// # use isofold_core::Result;
    /// # isofold_parallel::Launcher::threads(2).launch(|world| -> Result<()> {
    /// let mut ids = [vec![1, 2, 3], vec![4, 5]][world.rank()].clone();
    /// let mut mass = Vec::from_iter(ids.iter().map(|&id| 0.5 * id as f64));
    /// let ranks = Vec::from_iter(ids.iter().map(|id| id % 2));
    /// world.migrate(&ranks, (&mut ids, &mut mass))?;
    /// assert_eq!(ids, [&[2, 4][..], &[5, 1, 3]][world.rank()]);
    /// # Ok(()) }).unwrap();
    /// ```
    #[doc(alias = "Redistribute", alias = "Distributor")]
    #[track_caller]
    pub fn migrate(
        &self,
        ranks: &(impl Destinations + ?Sized),
        mut fields: impl MigrantFields,
    ) -> Result<usize> {
        let call = RankCall::new(OperationKind::Migrate);
        let rows = ranks.items();
        let mut number = 0;
        fields.each_migrant(&mut |field| {
            let items = field.items();
            if items != rows {
                let problem =
                    format!("field {number} has {items} rows, and there are ranks for {rows}");
                return Err(self.refuse(&call, problem));
            }
            number += 1;
            // An array that cannot change its size says so now, before any row is sent.
            field.replace_rows(&ItemList::new(Vec::new()), 0)
        })?;
        let leaving = ranks.leaving(self.rank())?;
        let gaps = ItemList::new(leaving.iter().map(|&(row, _)| row).collect());
        let staying = rows - leaving.len();
        let mut exchange =
            GhostExchange::to_ranks(self, RankCall::internal("migrate"), leaving, staying)?;
        exchange.start_from(call, &fields, rows)?;
        exchange.wait()?;
        fields.each_migrant(&mut |field| field.replace_rows(&gaps, exchange.ghost_count()))?;
        exchange.unpack(&mut fields)?;
        Ok(staying + exchange.ghost_count())
    }
}
