use std::rc::Rc;

use isofold_core::Result;

use crate::call::RankCall;
use crate::engine::Membership;
use crate::{OperationKind, World};

impl World {
    /// Makes a world of the ranks that give the same `color`, ordered by `key` and then by their
    /// rank here. Blocks until every rank has called it, and drives open operations meanwhile.
    ///
    /// ```
    /// # use isofold_core::Result;
    /// # isofold_parallel::Launcher::threads(4).launch(|world| -> Result<()> {
    /// let row = world.split(world.rank() / 2, world.rank())?;
    /// assert_eq!((row.rank(), row.size()), (world.rank() % 2, 2));
    /// # Ok(()) }).unwrap();
    /// ```
    #[doc(alias = "createSubParallelMng")]
    #[track_caller]
    pub fn split(&self, color: usize, key: usize) -> Result<World> {
        // Also the barrier after which a back end may block without driving requests.
        let choices: Vec<[usize; 2]> = self
            .all_gather_as(RankCall::new(OperationKind::Split), vec![[color, key]], Vec::new())?
            .wait()?;
        let mut members: Vec<usize> =
            (0..self.size()).filter(|&rank| choices[rank][0] == color).collect();
        members.sort_by_key(|&rank| choices[rank][1]);
        let rank =
            members.iter().position(|&rank| rank == self.rank()).expect("a rank has its own color");

        let parent = self.link.member;
        let member = self.link.engine.borrow_mut().add_world(|transport, world| {
            transport.split(parent.world, world, &members, rank)?;
            Ok(Membership { world, rank, size: members.len(), checked: parent.checked })
        })?;
        let mut world = World::new(Rc::clone(&self.link.engine), member, self.placement());
        world.finishes_on_drop = self.finishes_on_drop;
        Ok(world)
    }
}
