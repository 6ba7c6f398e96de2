use isofold_accelerator::NumArray;
use isofold_core::{Real3, Result};

use crate::support::{kinds, queue};

#[test]
fn every_kind_of_memory_holds_what_the_host_writes() -> Result<()> {
    let queue = queue();
    for kind in kinds(&queue) {
        let mut array = NumArray::from_slice_in(&queue, &[1, 2, 3, 4, 5], kind)?;
        array.write()?[0] = 10;
        array.slice_mut(3..).write()?[1] = 50;
        array.slice_mut(1..3).copy_from_slice(&[20, 30])?;
        assert_eq!((array.kind(), array.to_vec()?), (kind, vec![10, 20, 30, 4, 50]));
        let (all, tail) = (array.read()?, array.slice(3..).read()?);
        assert_eq!((&all[..2], &*tail), (&[10, 20][..], &[4, 50][..]), "{kind}");
    }
    Ok(())
}

#[test]
fn copies_go_between_any_two_kinds() -> Result<()> {
    let queue = queue();
    for from in kinds(&queue) {
        for to in kinds(&queue) {
            let source = NumArray::from_slice_in(&queue, &[1_u16, 2, 3, 4], from)?;
            let mut target = NumArray::zeros_in(&queue, 5, to)?;
            target.slice_mut(1..4).copy_from(source.slice(1..))?;
            assert_eq!(target.try_clone()?.to_vec()?, [0, 2, 3, 4, 0], "{from} to {to}");
        }
    }
    Ok(())
}

fn check_fill<T: bytemuck::Pod + PartialEq + std::fmt::Debug>(value: T) -> Result<()> {
    let (queue, zero) = (queue(), T::zeroed());
    for kind in kinds(&queue) {
        let mut array = NumArray::zeros_in(&queue, 6, kind)?;
        array.slice_mut(1..5).fill(value)?;
        array.slice_mut(2..3).fill(zero)?;
        assert_eq!(array.to_vec()?, [zero, value, zero, value, value, zero], "{kind}");
    }
    Ok(())
}

#[test]
fn fill_sets_its_range_for_elements_of_any_size() -> Result<()> {
    check_fill([1_u8, 2, 3])?;
    check_fill(-1.5_f64)?;
    check_fill(Real3::new(1.0, 0.0, 3.0))?;
    check_fill([7_u32; 200])
}

#[test]
fn arrays_are_row_major_and_resize_along_the_first_dimension() -> Result<()> {
    let values: Vec<i32> = (0..24).collect();
    let mut array = NumArray::from_slice(&queue(), &values)?.reshape([2, 3, 2, 2])?;
    assert_eq!(array.slice(1..).shape(), [1, 3, 2, 2]);
    assert_eq!(array.slice(1..).to_vec()?, values[12..]);
    array.resize(1)?;
    array.resize(30)?;
    assert_eq!((array.shape(), array.len()), (&[30, 3, 2, 2][..], 360));
    assert_eq!(array.to_vec()?, [&values[..12], &[0; 348]].concat());
    Ok(())
}

#[test]
fn an_empty_array_takes_every_call() -> Result<()> {
    let queue = queue();
    for kind in kinds(&queue) {
        let mut array = NumArray::<f64>::zeros_in(&queue, [3, 0], kind)?;
        array.fill(1.0)?;
        array.copy_from(&NumArray::from_slice(&queue, &[])?)?;
        assert!(array.write()?.is_empty() && array.slice(1..2).read()?.is_empty());
        assert_eq!(array.try_clone()?.shape(), [3, 0]);
    }
    Ok(())
}

#[test]
fn a_forgotten_guard_leaves_the_array_usable() -> Result<()> {
    let queue = queue();
    for kind in kinds(&queue) {
        let mut array = NumArray::from_slice_in(&queue, &[1.0, 2.0], kind)?;
        std::mem::forget(array.read()?);
        std::mem::forget(array.write()?);
        array.fill(3.0)?;
        assert_eq!(array.to_vec()?, [3.0; 2], "{kind}");
    }
    Ok(())
}

#[test]
fn counters_see_allocations_and_copies() -> Result<()> {
    let queue = queue();
    let array = NumArray::from_slice(&queue, &[0_u64; 100])?;
    array.slice(..10).to_vec()?;
    let counted = queue.runner().counters();
    assert_eq!(
        (counted.allocations(), counted.bytes_from_host(), counted.bytes_to_host()),
        (1, 800, 80)
    );
    Ok(())
}

#[test]
#[should_panic = "the range 2..5 does not fit a length of 4"]
fn a_slice_past_the_end_panics() {
    NumArray::<f64>::zeros(&queue(), 4).unwrap().slice(2..5);
}
