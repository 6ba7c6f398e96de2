//! Many open requests in several worlds, which each rank ends in its own way and order.

use fastrand::Rng;
use isofold_core::{Max, Result, Sum};
use isofold_parallel::{Request, World};

/// A request, with the result that it must give.
trait Open {
    fn poll(&self) -> Result<bool>;
    fn verify(self: Box<Self>) -> Result<()>;
}

impl<R, F: FnOnce(R)> Open for (Request<R>, F) {
    fn poll(&self) -> Result<bool> {
        self.0.test()
    }

    fn verify(self: Box<Self>) -> Result<()> {
        self.0.wait().map(self.1)
    }
}

fn expect<R: 'static>(request: Request<R>, judge: impl FnOnce(R) + 'static) -> Box<dyn Open> {
    Box::new((request, judge))
}

pub(super) fn random_schedules_end_with_the_right_values(world: &World) -> Result<()> {
    for seed in 0..3 {
        let mut shared = Rng::with_seed(seed);
        let mut own = Rng::with_seed(1000 * seed + 1 + world.rank() as u64);
        let (mut children, mut open) = (Vec::<World>::new(), Vec::new());
        for step in 0..120 {
            let target = children.get(shared.usize(0..=children.len())).unwrap_or(world);
            match shared.u32(0..25) {
                0 => children.push(target.split(own.usize(0..2), own.usize(..))?),
                // The world goes, and its requests stay.
                1 => drop(children.pop()),
                _ => start(target, step, shared.fork(), &mut open)?,
            }
            while !open.is_empty() && own.u32(0..5) < 2 {
                let request = open.swap_remove(own.usize(0..open.len()));
                match own.u32(0..8) {
                    0 => drop(request),
                    1 => std::mem::forget(request),
                    2 | 3 if !request.poll()? => open.push(request),
                    _ => request.verify()?,
                }
            }
        }
        own.shuffle(&mut open);
        open.into_iter().try_for_each(Open::verify)?;
    }
    Ok(())
}

/// Every value depends on `step`, so that two operations that swapped their data would show.
fn start(world: &World, step: usize, mut shared: Rng, open: &mut Vec<Box<dyn Open>>) -> Result<()> {
    let (me, size) = (world.rank(), world.size());
    let len = [0, 1, 40, 2500][shared.usize(0..4)];
    let root = shared.usize(0..1000) % size;
    let term = move |rank: usize| (rank + 100 * step) as f64;
    let sum_below =
        move |ranks: usize| vec![(0..ranks).fold(0.0, |sum, rank| sum + term(rank)); len];
    let request = match shared.u32(0..9) {
        0 => expect(world.barrier()?, |()| {}),
        1 => expect(world.all_reduce(Max, vec![term(me); len])?, move |most| {
            assert_eq!(most, vec![term(size - 1); len])
        }),
        2 | 3 => expect(world.all_reduce(Sum, vec![term(me); len])?, move |sums| {
            assert_eq!(sums, sum_below(size))
        }),
        4 => expect(world.exclusive_scan(Sum, vec![term(me); len])?, move |sums| {
            assert_eq!(sums, sum_below(me))
        }),
        5 => expect(world.broadcast(root, vec![term(me); len])?, move |copy| {
            assert_eq!(copy, vec![term(root); len])
        }),
        6 => expect(world.all_gather_variable(vec![term(me); len + me])?, move |all| {
            assert_eq!(all.part(root), vec![term(root); len + root]);
        }),
        7 => expect(
            world.all_to_all_variable(vec![term(me); len * size], &vec![len; size])?,
            move |all| {
                assert_eq!(all.part(root), vec![term(root); len]);
            },
        ),
        _ => {
            let from = (me + size - root) % size;
            open.push(expect(world.send((me + root) % size, 0, vec![term(me); len])?, drop));
            expect(world.receive::<f64>(from, 0, len)?, move |copy| {
                assert_eq!(copy, vec![term(from); len])
            })
        }
    };
    open.push(request);
    Ok(())
}
