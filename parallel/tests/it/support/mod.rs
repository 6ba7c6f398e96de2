//! What the tests share.

pub(crate) mod heap;
pub(crate) mod job;
pub(crate) mod sample;

use std::fmt::Debug;

use isofold_core::{Error, ErrorKind, Result};
use isofold_parallel::{Launcher, World};

pub(crate) fn on_threads(ranks: usize, body: impl Fn(&World) -> Result<()> + Sync) {
    if let Err(error) = Launcher::threads(ranks).launch(body) {
        panic!("on {ranks} thread ranks: {error}");
    }
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
    }
}

#[track_caller]
pub(crate) fn assert_fails<T: Debug>(
    result: Result<T>,
    kind: ErrorKind,
    phrases: &[&str],
) -> Error {
    let error = result.expect_err("it must fail");
    assert_eq!(error.kind(), kind, "{error}");
    assert_mentions(&error.to_string(), phrases);
    error
}
