use isofold_accelerator::{Constant, DeviceStorage, GenericDeviceStorage};
use isofold_core::{ErrorKind, Real3, Result};

use crate::support::{assert_refused, queue};

#[test]
fn growing_keeps_the_prefix_and_zeroes_the_rest() -> Result<()> {
    let mut storage = GenericDeviceStorage::new(&queue());
    let mut expected: Vec<u8> = (1..=201).collect();
    storage.allocate(201)?;
    storage.bytes_mut().copy_from_slice(&expected)?;
    for size in [203, 5001] {
        storage.allocate(size)?;
        expected.resize(size, 0);
        assert_eq!((storage.size(), storage.bytes().to_vec()?), (size, expected.clone()));
    }
    Ok(())
}

#[test]
fn shrinking_keeps_the_address_and_the_capacity() -> Result<()> {
    let mut storage = GenericDeviceStorage::new(&queue());
    storage.allocate(4096)?;
    storage.bytes_mut().fill(7)?;
    let (address, capacity) = (storage.address(), storage.capacity());
    assert!(address.is_some() && capacity >= 4096);
    for size in [100, 2, 4] {
        storage.allocate(size)?;
        assert_eq!(
            (storage.size(), storage.address(), storage.capacity()),
            (size, address, capacity)
        );
    }
    assert_eq!(storage.bytes().to_vec()?, [7, 7, 0, 0]);
    Ok(())
}

#[test]
fn storage_is_empty_after_deallocate() -> Result<()> {
    let queue = queue();
    let mut storage = GenericDeviceStorage::new(&queue);
    storage.allocate(64)?;
    storage.deallocate();
    assert_eq!((storage.size(), storage.capacity(), storage.address()), (0, 0, None));
    assert_eq!((storage.bytes().len(), queue.runner().pool().bytes_in_use()), (0, 0));
    Ok(())
}

#[test]
fn typed_storage_holds_one_value() -> Result<()> {
    let mut storage = DeviceStorage::<Real3>::new(&queue())?;
    assert_eq!((storage.get()?, storage.size()), (Real3::new(0.0, 0.0, 0.0), 24));
    storage.set(Real3::new(1.0, 2.0, 3.0))?;
    assert_eq!(storage.get()?, Real3::new(1.0, 2.0, 3.0));
    Ok(())
}

#[test]
fn a_constant_over_the_limit_is_refused_with_both_sizes() -> Result<()> {
    let queue = queue();
    assert_eq!(Constant::new(&queue, &[1.5_f64; 8192])?.get()[8191], 1.5);
    let refused = Constant::new(&queue, &[0.0_f64; 8193]).map(drop);
    assert_refused(refused, ErrorKind::InvalidArgument, &["65544", "65536"]);
    Ok(())
}
