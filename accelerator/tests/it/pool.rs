use isofold_accelerator::{GenericDeviceStorage, NumArray};
use isofold_core::Result;

use crate::support::{kinds, queue};

#[test]
fn a_dropped_block_serves_the_next_request_of_its_size() -> Result<()> {
    let queue = queue();
    let (pool, mut storage) = (queue.runner().pool(), GenericDeviceStorage::new(&queue));
    storage.allocate(8192)?;
    let address = storage.address();
    storage.deallocate();
    assert_eq!((pool.bytes_in_use(), pool.bytes_cached()), (0, 8192));
    storage.allocate(8000)?;
    assert_eq!((pool.bytes_in_use(), pool.bytes_cached(), storage.address()), (8192, 0, address));
    Ok(())
}

#[test]
fn reused_memory_reads_as_zero() -> Result<()> {
    let queue = queue();
    for kind in kinds(&queue) {
        drop(NumArray::from_slice_in(&queue, &[u8::MAX; 1001], kind)?);
        let cached = queue.runner().pool().bytes_cached();
        let reused = NumArray::<u8>::zeros_in(&queue, 1001, kind)?;
        assert_eq!(queue.runner().pool().bytes_cached(), cached - 1024);
        assert_eq!(reused.to_vec()?, [0; 1001], "{kind}");
    }
    Ok(())
}

#[test]
fn the_pool_keeps_to_its_capacity() -> Result<()> {
    let queue = queue();
    let pool = queue.runner().pool();
    pool.set_capacity(10_000);
    let arrays: Result<Vec<_>> = (0..5).map(|_| NumArray::<u8>::zeros(&queue, 4096)).collect();
    assert_eq!((pool.capacity(), pool.bytes_in_use()), (10_000, 5 * 4096));
    drop(arrays?);
    assert_eq!((pool.bytes_in_use(), pool.bytes_cached()), (0, 8192));
    drop(NumArray::<u8>::zeros(&queue, 16_384)?);
    assert_eq!(pool.bytes_cached(), 8192, "a block over the capacity pushes none out");
    pool.set_capacity(5000);
    assert_eq!(pool.bytes_cached(), 4096);
    pool.clear();
    assert_eq!(pool.bytes_cached(), 0);
    Ok(())
}

#[test]
fn the_longest_unused_block_goes_first() -> Result<()> {
    let queue = queue();
    let pool = queue.runner().pool();
    for bytes in [1024, 256, 4096, 512, 1024, 2048] {
        drop(NumArray::<u8>::zeros(&queue, bytes)?);
    }
    for freed in [256, 4096, 512, 1024, 2048] {
        let cached = pool.bytes_cached();
        pool.set_capacity(cached - 1);
        assert_eq!(cached - pool.bytes_cached(), freed);
    }
    Ok(())
}
