//! Bounds the cache's size. Its folder may be anyone's, so only the cache's own files count.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use super::key::OwnFile;
use crate::tuning::CACHE_TIME_STEP;

pub(super) fn is_stale(time: SystemTime) -> bool {
    time.elapsed().is_ok_and(|age| age > CACHE_TIME_STEP)
}

/// Removes abandoned temporaries, and the entries used longest ago until `most_bytes` are left.
///
/// Processes that do this at once choose the same files, so a failure to remove one is ignored.
pub(super) fn shrink(folder: &Path, most_bytes: u64) {
    let mut entries = Vec::new();
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Some(kind) = OwnFile::named(&file.file_name()) else { continue };
        let Some(metadata) = file.metadata().ok().filter(fs::Metadata::is_file) else { continue };
        let Ok(used) = metadata.modified() else { continue };
        match kind {
            OwnFile::Entry => entries.push((used, file.path(), metadata.len())),
            OwnFile::Temporary if is_stale(used) => drop(fs::remove_file(file.path())),
            OwnFile::Temporary => {}
        }
    }
    entries.sort_unstable();
    let mut total = 0_u64;
    for (_, path, bytes) in entries.into_iter().rev() {
        total = total.saturating_add(bytes);
        if total > most_bytes {
            let _ = fs::remove_file(path);
        }
    }
}
