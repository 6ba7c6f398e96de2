//! Oclgrind exits with 0 whatever it finds, so its empty log means something only if these pass.

use isofold_accelerator::{Language, NumArray, RawArgument, RawKernel};
use isofold_core::Result;

use crate::support::{child, queue};

#[test]
#[ignore = "needs Oclgrind"]
fn the_device_is_the_checker() {
    let name = queue().runner().device().name();
    assert!(name.contains("Oclgrind"), "{name}");
}

#[test]
#[ignore = "needs Oclgrind"]
fn a_planted_race_is_reported() -> Result<()> {
    if !child::is_child() {
        let log = tempfile::NamedTempFile::new().unwrap();
        child::rerun(&[("OCLGRIND_LOG", log.path().as_os_str())]);
        let findings = std::fs::read_to_string(&log).unwrap();
        assert!(findings.contains("data race") && findings.contains("planted"), "{findings}");
        return Ok(());
    }
    let (queue, source) =
        (queue(), "__kernel void planted(__global int* x) { *x = get_global_id(0); }");
    let mut contested = NumArray::<i32>::zeros(&queue, 1)?;
    let mut kernel = RawKernel::new(&queue, Language::OpenCl, source, "planted")?;
    // SAFETY: the race is between interpreted threads, and nothing reads its outcome.
    unsafe { kernel.launch([1], [4], &[RawArgument::output(&mut contested)])? };
    queue.barrier()
}
