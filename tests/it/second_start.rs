//! What a first run leaves in the cache of compiled programs serves the next.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use isofold::DeviceId;

use crate::support::{Run, on_threads};

/// Whatever is compiled is written, which adds an entry or changes its date.
fn entries(cache: &Path) -> BTreeMap<PathBuf, SystemTime> {
    let files = fs::read_dir(cache).into_iter().flatten().map(Result::unwrap);
    files.map(|file| (file.path(), file.metadata().unwrap().modified().unwrap())).collect()
}

#[test]
fn hydro_compiles_nothing_for_the_device_and_writes_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let (cache, field) = (folder.path().join("cache"), folder.path().join("field.npy"));
    let start = || {
        let mut hydro = on_threads("hydro", 2);
        hydro.env("ISOFOLD_CACHE", &cache).args(["--cells", "4", "--out"]).arg(&field);
        (hydro.text(), fs::read(&field).unwrap(), entries(&cache))
    };
    let first = start();
    assert_eq!(first.2.is_empty(), DeviceId::from_env().unwrap() == DeviceId::HOST);
    fs::remove_file(&field).unwrap();
    assert_eq!(start(), first);
}
