//! Nothing here waits before it uses an array: the arrays' own records must order the work.

use isofold_accelerator::{MemoryKind, NumArray, Priority, Reducer};
use isofold_core::{Result, Sum};

use crate::support::{kinds, queue, scaled, two_queues};

fn count() -> usize {
    scaled(20_000, 300)
}

fn assert_all(array: &NumArray<f64>, expected: f64) -> Result<()> {
    let wrong = array.read()?.iter().copied().find(|&value| value != expected);
    assert_eq!(wrong, None, "in {} memory, where {expected} was due", array.kind());
    Ok(())
}

#[test]
fn a_read_on_one_queue_follows_a_write_on_another() -> Result<()> {
    let (writer, reader) = two_queues();
    let (mut array, mut reducer) = (NumArray::zeros(&writer, count())?, Reducer::new(&reader)?);
    for value in [1.0, 2.0, 3.0] {
        writer.fill(&mut array, value)?;
        assert_eq!(reducer.reduce(Sum, .., &array)?.wait()?, value * count() as f64);
    }
    Ok(())
}

#[test]
fn a_write_follows_the_reads_and_writes_of_other_queues() -> Result<()> {
    let (first, second) = two_queues();
    let third = first.runner().queue_with_priority(Priority::High)?;
    let mut array = NumArray::zeros(&first, count())?;
    let mut copies = [NumArray::zeros(&first, count())?, NumArray::zeros(&second, count())?];
    first.fill(&mut array, 1.0)?;
    second.fill(&mut array, 2.0)?;
    copies.iter_mut().try_for_each(|copy| copy.copy_from(&array))?;
    third.fill(&mut array, 3.0)?;
    third.barrier()?;
    copies.iter().try_for_each(|copy| assert_all(copy, 2.0))?;
    assert_all(&array, 3.0)
}

#[test]
fn a_queue_made_later_follows_earlier_work() -> Result<()> {
    let first = queue();
    let mut array = NumArray::zeros(&first, count())?;
    array.fill(1.0)?;
    let mut copy = NumArray::zeros(&first.runner().queue_with_priority(Priority::Low)?, count())?;
    copy.copy_from(&array)?;
    assert_all(&copy, 1.0)
}

#[test]
fn the_host_waits_for_a_kernel_that_writes_or_reads() -> Result<()> {
    let (home, other) = two_queues();
    for kind in kinds(&home) {
        let mut array = NumArray::zeros_in(&home, count(), kind)?;
        let mut copy = NumArray::zeros(&other, count())?;
        other.fill(&mut array, 1.0)?;
        assert_all(&array, 1.0)?;
        copy.copy_from(&array)?;
        array.write()?.fill(2.0);
        assert_all(&copy, 1.0)?;
        copy.copy_from(&array)?;
        array.copy_from_slice(&vec![3.0; count()])?;
        assert_all(&copy, 2.0)?;
    }
    Ok(())
}

#[test]
fn a_copy_is_done_with_its_slice_when_it_returns() -> Result<()> {
    let mut array = NumArray::zeros(&queue(), count())?;
    let mut values = vec![1.0; count()];
    array.copy_from_slice(&values)?;
    values.fill(2.0);
    assert_all(&array, 1.0)
}

#[test]
fn an_array_dropped_in_flight_outlives_the_work() -> Result<()> {
    let (first, second) = two_queues();
    let mut reducer = Reducer::new(&first)?;
    for kind in [MemoryKind::Device, MemoryKind::Pinned] {
        // The memory goes to a new owner on another queue, and then back to the driver.
        for capacity in [usize::MAX, 0] {
            first.runner().pool().set_capacity(capacity);
            let mut array = NumArray::zeros_in(&first, count(), kind)?;
            array.fill(1.0)?;
            let pending = reducer.reduce(Sum, .., &array)?;
            drop(array);
            let successor = NumArray::from_slice_in(&second, &vec![5.0; count()], kind)?;
            assert_eq!(pending.wait()?, count() as f64);
            assert_all(&successor, 5.0)?;
        }
    }
    Ok(())
}

#[test]
fn a_dropped_queue_finishes_its_work() -> Result<()> {
    let (home, passing) = two_queues();
    let mut array = NumArray::zeros(&home, count())?;
    passing.fill(&mut array, 1.0)?;
    drop(passing);
    assert_all(&array, 1.0)
}

#[test]
fn an_old_event_stays_good_after_many_newer_ones() -> Result<()> {
    let (first, second) = two_queues();
    let mut array = NumArray::zeros(&first, 10)?;
    let oldest = first.record()?;
    for step in 1..=100 {
        array.fill(f64::from(step))?;
    }
    second.wait_for(&oldest)?;
    second.barrier()?;
    assert!(oldest.is_done()?);
    assert_all(&array, 100.0)
}

#[test]
fn concurrent_threads_share_an_array_and_a_queue() {
    let shared = queue();
    let mut array = NumArray::zeros(&shared, count()).unwrap();
    array.fill(0.5).unwrap();
    let sum_on = |queue| -> Result<f64> { Reducer::new(&queue)?.reduce(Sum, .., &array)?.wait() };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for queue in [shared.clone(), shared.runner().queue().unwrap()] {
                    assert_eq!(sum_on(queue), Ok(0.5 * count() as f64));
                }
            });
        }
    });
}
