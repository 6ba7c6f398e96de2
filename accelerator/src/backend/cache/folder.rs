//! Finds the cache's folder, and reads and writes its entries: a checksum, then an image.

use std::env;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{self, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use etcetera::BaseStrategy;

use super::eviction::{self, is_stale};
use super::key::{Checksum, Key, TEMPORARY_SUFFIX};
use crate::lock;
use crate::tuning::{CACHE_BYTES, CACHE_BYTES_PER_SCAN};

pub(super) struct Folder {
    path: PathBuf,
    /// The user named it, and so trusts whoever can write there.
    chosen: bool,
    /// The bytes that may still be written before the next scan.
    room: Mutex<u64>,
}

impl Folder {
    /// `None` if the cache is off, or the user has no cache folder.
    pub(super) fn from_env() -> Option<Self> {
        let given = env::var_os("ISOFOLD_CACHE").filter(|text| !text.is_empty());
        let path = match &given {
            Some(text) if text.eq_ignore_ascii_case("off") || text == "0" => return None,
            Some(text) => path::absolute(text).ok()?,
            None => etcetera::choose_base_strategy().ok()?.cache_dir().join("isofold"),
        };
        path.is_absolute().then(|| Self { path, chosen: given.is_some(), room: Mutex::new(0) })
    }

    /// The image under `key`, if it is whole. Drivers crash on one that is not.
    pub(super) fn read(&self, key: Key) -> Option<Vec<u8>> {
        let path = self.path.join(key.entry_name());
        // Opening a pipe would block.
        let mut file = File::open(fs::metadata(&path).ok()?.is_file().then_some(&path)?).ok()?;
        let metadata = file.metadata().ok()?;
        // The default folder may be under `/tmp`, where a home is not the user's alone.
        if metadata.len() > CACHE_BYTES_PER_SCAN || !(self.chosen || is_users_own(&metadata)) {
            return None;
        }
        let (mut checksum, mut image) = (Checksum::default(), Vec::new());
        file.read_exact(&mut checksum).and_then(|()| file.read_to_end(&mut image)).ok()?;
        if checksum != key.checksum(&image) {
            return None;
        }
        if metadata.modified().is_ok_and(is_stale) {
            let _ = file.set_modified(SystemTime::now());
        }
        Some(image)
    }

    /// Asks for the image only if the folder can be written, since a driver may take long over it.
    pub(super) fn write(
        &self,
        key: Key,
        image: impl FnOnce() -> Option<Vec<u8>>,
    ) -> io::Result<()> {
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.path)?;
        let name = key.entry_name();
        let mut file = tempfile::Builder::new()
            .prefix(&name)
            .suffix(TEMPORARY_SUFFIX)
            .tempfile_in(&self.path)?;
        let Some(image) = image() else { return Ok(()) };
        let entry = [&key.checksum(&image)[..], &image].concat();
        if entry.len() as u64 <= CACHE_BYTES_PER_SCAN {
            self.make_room(entry.len() as u64);
            // There is no sync: what a crash cuts short fails its checksum.
            file.write_all(&entry)?;
            file.persist(self.path.join(name))?;
        }
        Ok(())
    }

    fn make_room(&self, bytes: u64) {
        let mut room = lock(&self.room);
        if *room < bytes {
            eviction::shrink(&self.path, CACHE_BYTES - CACHE_BYTES_PER_SCAN);
            *room = CACHE_BYTES_PER_SCAN;
        }
        *room -= bytes;
    }
}

/// Whether no other user can have written the file.
#[cfg(unix)]
fn is_users_own(file: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;

    // SAFETY: `geteuid` takes no argument and cannot fail.
    file.uid() == unsafe { libc::geteuid() } && file.mode() & 0o022 == 0
}

/// The default folder is inside the user's profile, which is private.
#[cfg(not(unix))]
fn is_users_own(_file: &Metadata) -> bool {
    true
}
