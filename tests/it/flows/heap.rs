//! Steps the examples' own code in this process, where its heap allocations can be counted too.

#![allow(dead_code, reason = "some items serve only an example's `main`")]

#[path = "../../../examples/shallow_water"]
mod shallow_water {
    pub(super) mod basin;
    mod scheme;
}

#[path = "../../../examples/hydro"]
mod hydro {
    pub(super) mod blast;
    mod mesh;
    mod scheme;
}

#[path = "../../../accelerator/tests/it/support/heap.rs"]
mod counted;

use anyhow::Result;
use isofold::prelude::*;

use crate::common::simulation::Simulation;

fn allocations_in_steps(mut simulation: impl Simulation) -> Result<u64> {
    simulation.step(1.0)?;
    let before = counted::allocations();
    for _ in 0..20 {
        simulation.step(1.0)?;
    }
    Ok(counted::allocations() - before)
}

#[test]
fn steps_after_the_first_do_not_use_the_heap() {
    for ranks in [1, 3] {
        let launched = Launcher::threads(ranks).launch(|world| -> Result<()> {
            let queue = Runner::host()?.queue()?;
            let basin = shallow_water::basin::Basin::new(world, &queue, 10, |at| 1.0 + at.y)?;
            assert_eq!(allocations_in_steps(basin)?, 0);
            assert_eq!(allocations_in_steps(hydro::blast::Blast::new(world, &queue, 4)?)?, 0);
            Ok(())
        });
        launched.unwrap();
    }
}
