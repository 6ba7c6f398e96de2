//! A fault reaches whoever uses the faulty kernel's output.

use isofold_accelerator::{MemoryKind, NumArray, Reducer, RunQueue, kernel};
use isofold_core::{ErrorKind, Result, Sum};

use crate::{array, assert_error, queue};

#[kernel]
fn shifted(i: usize, out: &mut f64, values: &[f64], by: usize) {
    *out = values[i + by];
}

/// Writes `out` on `queue`, with a fault at the last index. The host reports it here.
fn spoil(queue: &RunQueue, out: &mut NumArray<f64>) -> Result<()> {
    queue.launch(0..4, shifted(out, &array(queue, &[1.0; 4]), 1))
}

#[track_caller]
fn assert_fault<T: std::fmt::Debug>(outcome: Result<T>) {
    assert_error(outcome, ErrorKind::Kernel, &["`shifted`", "index 4 is out of bounds"]);
}

fn queues<const N: usize>() -> [RunQueue; N] {
    let runner = queue().runner().clone();
    std::array::from_fn(|_| runner.queue().unwrap())
}

#[test]
fn ordering_a_read_or_a_sum_on_another_queue_is_an_error() {
    for kind in [MemoryKind::Device, MemoryKind::Pinned] {
        let [writer, reader] = queues();
        let mut out = NumArray::zeros_in(&reader, 4, kind).unwrap();
        assert_fault(spoil(&writer, &mut out).and_then(|()| out.to_vec()));
        assert_eq!(out.to_vec().unwrap(), [1.0, 1.0, 1.0, 0.0], "a fault is reported once");
        assert_fault(spoil(&writer, &mut out).and_then(|()| out.read().map(drop)));
        let mut reducer = Reducer::new(&reader).unwrap();
        assert_fault(spoil(&writer, &mut out).and_then(|()| reducer.reduce(Sum, .., &out)?.wait()));
        if writer.language().is_some() {
            assert_fault(writer.barrier());
        }
        writer.barrier().unwrap();
    }
}

#[test]
fn ordering_a_fault_outlives_its_queue_and_passes_through_others() {
    let [writer, middle, reader] = queues();
    let [mut first, mut second, mut third] = [(); 3].map(|()| array(&reader, &[0.0; 4]));
    assert_fault(spoil(&writer, &mut first).and_then(|()| {
        drop(writer);
        middle.launch(0..4, shifted(&mut second, &first, 0))?;
        middle.copy(&mut third, &second)?;
        drop(middle);
        third.to_vec()
    }));
}

#[test]
fn ordering_a_fault_is_kept_while_sound_queues_come_and_go() {
    for writer_hears_first in [false, true] {
        let [writer, reader] = queues();
        let [mut spoiled, mut sound, mut copy] = [(); 3].map(|()| array(&reader, &[0.0; 4]));
        assert_fault(spoil(&writer, &mut spoiled).and_then(|()| {
            reader.copy(&mut copy, &spoiled)?;
            if writer_hears_first {
                assert_fault(writer.barrier());
            }
            drop(writer);
            for _ in 0..3 {
                reader.runner().queue()?.fill(&mut sound, 1.0)?;
                reader.copy(&mut copy, &sound)?;
            }
            reader.barrier()
        }));
    }
}

#[test]
fn ordering_a_fault_passes_through_a_copy_on_the_host() {
    let [writer, middle, reader] = queues();
    let mut first = array(&writer, &[0.0; 4]);
    let [mut second, mut third] =
        [(); 2].map(|()| NumArray::zeros_in(&reader, 4, MemoryKind::Host).unwrap());
    assert_fault(spoil(&writer, &mut first).and_then(|()| {
        writer.copy(&mut second, &first)?;
        middle.copy(&mut third, &second)?;
        drop((writer, middle));
        third.to_vec()
    }));
}

#[test]
fn ordering_a_sum_that_was_queued_before_the_report_is_an_error_too() {
    let [writer, reader] = queues();
    let (mut out, mut reducer) = (array(&reader, &[0.0; 4]), Reducer::new(&reader).unwrap());
    assert_fault(spoil(&writer, &mut out).and_then(|()| {
        let sum = reducer.reduce(Sum, .., &out)?;
        assert_fault(writer.barrier());
        sum.wait()
    }));
    assert_eq!(reducer.reduce(Sum, .., &out).unwrap().wait().unwrap(), 3.0);
}

#[test]
fn ordering_earlier_outputs_and_reused_memory_are_not_blamed() {
    let [writer, reader] = queues();
    let [mut sound, mut spoiled, mut dropped] = [(); 3].map(|()| array(&reader, &[0.0; 4]));
    writer.launch(0..4, shifted(&mut sound, &array(&writer, &[2.0; 4]), 0)).unwrap();
    let outcome = spoil(&writer, &mut spoiled).and(spoil(&writer, &mut dropped));
    drop(dropped);
    let reused = [(); 3].map(|()| array(&reader, &[5.0; 4]));
    assert_eq!(sound.to_vec().unwrap(), [2.0; 4]);
    reused.iter().for_each(|array| assert_eq!(array.to_vec().unwrap(), [5.0; 4]));
    assert_fault(outcome.and_then(|()| spoiled.to_vec()));
}

#[test]
fn ordering_queues_that_use_each_others_outputs_both_hear_of_a_fault() {
    let [one, other] = queues();
    let [mut a, mut b] = [&one, &other].map(|queue| array(queue, &[0.0; 4]));
    assert_fault(spoil(&one, &mut a).and_then(|()| {
        other.launch(0..4, shifted(&mut b, &a, 0))?;
        one.launch(0..4, shifted(&mut a, &b, 0))?;
        assert_fault(other.barrier());
        one.barrier()
    }));
    assert_eq!(a.to_vec().unwrap(), [1.0, 1.0, 1.0, 0.0]);
    other.barrier().unwrap();
}

#[test]
fn ordering_a_fault_fails_the_results_that_it_spoils_in_any_order_of_waits() {
    #[kernel]
    fn shifted(i: usize, values: &[f64], by: usize) -> f64 {
        values[i + by]
    }

    let [queue] = queues();
    let (values, mut reducer) = (array(&queue, &[1.0; 4]), Reducer::new(&queue).unwrap());
    for order in [[0, 1, 2], [1, 0, 2], [2, 0, 1], [0, 2, 1]] {
        let mut sums = [0, 1].map(|by| Some(reducer.reduce(Sum, 0..4, shifted(&values, by))));
        for waited in order {
            match sums.get_mut(waited).map(|sum| sum.take().unwrap().and_then(|sum| sum.wait())) {
                Some(sum) if waited == 0 => assert_eq!(sum.unwrap(), 4.0),
                Some(sum) => assert_fault(sum),
                None if sums[1].is_some() && queue.language().is_some() => {
                    assert_fault(queue.barrier())
                }
                None => queue.barrier().unwrap(),
            }
        }
    }
}
