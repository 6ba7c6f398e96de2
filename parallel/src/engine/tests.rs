//! The engine's own cost, counted in polls of a transport that ends one step each time it idles.

use std::cell::Cell;

use isofold_core::{Max, Placement};

use super::*;
use crate::transport::StepStatus;
use crate::{Request, World};

const OPERATIONS: usize = 2000;

thread_local! {
    static POLLS: Cell<usize> = const { Cell::new(0) };
}

#[derive(Default)]
struct Trickle {
    /// Each slot's step, by the order of starting.
    numbers: Vec<usize>,
    started: usize,
    ended: usize,
}

impl Transport for Trickle {
    fn is_mpi(&self) -> bool {
        false
    }

    unsafe fn start(&mut self, route: StepRoute, _: &Step<'_>, _: &RankCall) -> Result<()> {
        *entry(&mut self.numbers, route.slot) = self.started;
        self.started += 1;
        Ok(())
    }

    fn poll(&mut self, slot: usize, _: &RankCall) -> Result<StepStatus> {
        POLLS.set(POLLS.get() + 1);
        Ok(if self.numbers[slot] < self.ended { StepStatus::Done } else { StepStatus::Pending })
    }

    fn health(&mut self) -> Result<()> {
        Ok(())
    }

    fn idle(&mut self, _: u32, _: Option<&RankCall>) -> Result<()> {
        self.ended += 1;
        Ok(())
    }

    fn split(&mut self, _: usize, _: usize, _: &[usize], _: usize) -> Result<()> {
        unreachable!("no test splits")
    }

    fn release(&mut self, _: usize) {}

    fn close(&mut self) -> bool {
        true
    }
}

type Finish = fn(Vec<Request<u8>>) -> Result<()>;

fn polls_for_each_operation(finish: Finish) -> Result<usize> {
    let mut engine = Engine::new(Trickle::default());
    let member =
        engine.add_world(|_, world| Ok(Membership { world, size: 2, ..Membership::default() }))?;
    let world = World::new(std::rc::Rc::new(engine.into()), member, Placement::default());
    POLLS.set(0);
    finish((0..OPERATIONS).map(|_| world.all_reduce_one(Max, 1)).collect::<Result<_>>()?)?;
    world.link.engine.borrow_mut().finish_all()?;
    Ok(POLLS.get() / OPERATIONS)
}

#[test]
fn an_operation_takes_few_polls_however_many_are_open() -> Result<()> {
    let ways: [Finish; 4] = [
        |all| all.into_iter().try_for_each(|request| request.wait().map(drop)),
        |all| all.into_iter().rev().try_for_each(|request| request.wait().map(drop)),
        |all| {
            for request in all {
                while !request.test()? {}
            }
            Ok(())
        },
        |_dropped| Ok(()),
    ];
    for (way, finish) in ways.into_iter().enumerate() {
        // Polling all of them in each round would take half of `OPERATIONS`.
        let polls = polls_for_each_operation(finish)?;
        assert!(polls <= 200, "{polls} polls in way {way}");
    }
    Ok(())
}
