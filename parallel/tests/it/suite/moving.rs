//! The operations that only move data.

use isofold_core::Result;
use isofold_parallel::World;

use crate::support::sample::{Sample, assert_same, for_every_type, ramp};

/// Cases that move more than this over all the ranks are left to fewer ranks and smaller types.
const BUDGET_BYTES: usize = 64 << 20;

pub(super) fn every_type_moves_in_equal_blocks(world: &World) -> Result<()> {
    for_every_type!(equal_blocks(world));
    Ok(())
}

fn equal_blocks<T: Sample>(world: &World) -> Result<()> {
    let (me, size) = (world.rank(), world.size());
    let ramp = ramp::<T>(12950 + 8 * size);
    let lens = [0, 1, 125, 3053, 12950].into_iter();
    for (round, len) in
        lens.filter(|len| len * size * size * size_of::<T>() <= BUDGET_BYTES).enumerate()
    {
        let root = round % size;
        let block = |from: usize, to: usize| &ramp[from + 7 * to..][..len];
        let for_rank = |to| Vec::from_iter((0..size).map(|from| block(from, to))).concat();
        let from_me = Vec::from_iter((0..size).map(|to| block(me, to))).concat();
        let mine = || block(me, 0).to_vec();

        assert_same(&world.all_gather(mine())?.wait()?, &for_rank(0));
        match world.gather(root, mine())?.wait()? {
            Some(all) if me == root => assert_same(&all, &for_rank(0)),
            other => assert!(other.is_none() && me != root),
        }
        assert_same(&world.broadcast(root, mine())?.wait()?, block(root, 0));
        assert_same(&world.scatter(root, from_me.clone(), len)?.wait()?, block(root, me));
        assert_same(&world.all_to_all(from_me)?.wait()?, &for_rank(me));

        let (next, previous) = ((me + 1) % size, (me + size - 1) % size);
        let sent = world.send(next, 5, mine())?;
        assert_same(&world.receive::<T>(previous, 5, len)?.wait()?, block(previous, 0));
        assert_same(&sent.wait()?, block(me, 0));
    }
    Ok(())
}

pub(super) fn every_type_moves_in_unequal_parts(world: &World) -> Result<()> {
    for_every_type!(unequal_parts(world));
    Ok(())
}

/// Arcane's case: rank r sends rank d (r+d+1)·n items, item z being r+d+z+1.
fn unequal_parts<T: Sample>(world: &World) -> Result<()> {
    let (me, size) = (world.rank(), world.size());
    let fits = |n: &usize| n * size.pow(3) * size_of::<T>() <= BUDGET_BYTES;
    let cases = Vec::from_iter([0, 1, 37, 129, 489, 12950].into_iter().filter(fits));
    let ramp = ramp::<T>(2 * size * (cases[cases.len() - 1] + 1));
    for (round, n) in cases.into_iter().enumerate() {
        let root = round % size;
        let part = |from: usize, to: usize| &ramp[from + to + 1..][..(from + to + 1) * n];
        // The case is symmetric, so a rank receives just what it sends.
        let parts_of = |rank| Vec::from_iter((0..size).map(|other| part(rank, other)));
        let mine = parts_of(me).concat();
        let counts = Vec::from_iter(parts_of(me).iter().map(|part| part.len()));
        let offsets = Vec::from_iter((0..=size).map(|rank| counts[..rank].iter().sum::<usize>()));

        let arrived = world.all_to_all_variable(mine.clone(), &counts)?.wait()?;
        assert_same(arrived.values(), &mine);
        assert_eq!(arrived.offsets(), offsets);

        let (blank, offsets) = (bytemuck::zeroed_vec(mine.len()), &offsets[..size]);
        let request = world.all_to_all_variable_into(
            arrived.into_values(),
            &counts,
            offsets,
            blank,
            &counts,
            offsets,
        )?;
        let (sent, received) = request.wait()?;
        assert_same(&received, &mine);
        assert_same(&world.scatter_variable(root, sent, &counts)?.wait()?, part(root, me));

        let all = world.all_gather_variable(part(me, 0).to_vec())?.wait()?;
        assert_eq!(all.iter().len(), size);
        all.iter().zip(parts_of(0)).for_each(|(found, expected)| assert_same(found, expected));
        match world.gather_variable(root, part(me, root).to_vec())?.wait()? {
            Some(all) if me == root => {
                (0..size).for_each(|from| assert_same(all.part(from), part(from, me)))
            }
            other => assert!(other.is_none() && me != root),
        }
    }
    Ok(())
}

pub(super) fn parts_may_overlap_and_leave_gaps(world: &World) -> Result<()> {
    let (me, size) = (world.rank(), world.size());
    // Every rank is sent the same two items, and stores the parts backwards, three apart.
    let backwards = Vec::from_iter((0..size).rev().map(|rank| 3 * rank));
    let (values, pairs) = (vec![0, me, me + 100], vec![2; size]);
    let request = world.all_to_all_variable_into(
        values,
        &pairs,
        &vec![1; size],
        vec![77; 3 * size],
        &pairs,
        &backwards,
    )?;
    assert_eq!(
        request.wait()?.1,
        Vec::from_iter((0..size).rev().flat_map(|rank| [rank, rank + 100, 77]))
    );

    // Only odd ranks have anything, and it is for rank 0.
    let mut counts = vec![0; size];
    counts[0] = me % 2;
    let odd = Vec::from_iter((1..size).step_by(2));
    let arrived = world.all_to_all_variable(vec![me; me % 2], &counts)?.wait()?;
    assert_eq!(arrived.values(), if me == 0 { &odd[..] } else { &[] });
    assert_eq!(world.all_gather_variable(vec![me; me % 2])?.wait()?.values(), odd);
    Ok(())
}

pub(super) fn any_plain_data_moves(world: &World) -> Result<()> {
    let (me, size) = (world.rank(), world.size());
    let odd_size = world.all_gather(vec![[me as u8; 7]])?.wait()?;
    assert_eq!(odd_size, Vec::from_iter((0..size).map(|rank| [rank as u8; 7])));
    assert_eq!(world.all_gather(vec![(); 3])?.wait()?.len(), 3 * size);
    assert_eq!(world.all_gather_variable(vec![(); me])?.wait()?.part(size - 1).len(), size - 1);
    Ok(())
}
