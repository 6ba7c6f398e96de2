//! What the tests share.

pub(crate) mod child;
pub(crate) mod heap;
pub(crate) mod oracle;

use std::fmt::Debug;

use isofold_accelerator::{MemoryKind, NumArray, RunQueue, Runner};
use isofold_core::{Error, ErrorKind, Result};

pub(crate) fn queue() -> RunQueue {
    Runner::builder().open().unwrap().queue().unwrap()
}

pub(crate) fn two_queues() -> (RunQueue, RunQueue) {
    let first = queue();
    let second = first.runner().queue().unwrap();
    (first, second)
}

/// `full`, or `small` under a checker that is thousands of times slower than a device.
pub(crate) fn scaled(full: usize, small: usize) -> usize {
    if std::env::var_os("ISOFOLD_TEST_SMALL").is_some() { small } else { full }
}

/// The kinds of memory that the device has.
pub(crate) fn kinds(queue: &RunQueue) -> Vec<MemoryKind> {
    let mut kinds = vec![MemoryKind::Device, MemoryKind::Pinned, MemoryKind::Host];
    match NumArray::<u8>::zeros_in(queue, 1, MemoryKind::Unified) {
        Ok(_) => kinds.push(MemoryKind::Unified),
        Err(error) => assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}"),
    }
    kinds
}

#[track_caller]
pub(crate) fn assert_refused<T: Debug>(outcome: Result<T>, kind: ErrorKind, words: &[&str]) {
    let error: Error = outcome.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "{word:?} is not in: {error}");
    }
}
