//! Keeps compiled programs on disk, so that a later process need not compile them.
//!
//! An entry is one file, named by a hash of all that went into it. It appears whole, by a rename,
//! so there is no lock: ranks that miss at once all compile, and the last rename stays. Whatever
//! goes wrong with the cache only costs a compilation.

mod eviction;
mod folder;
mod key;

use isofold_core::Result;
use isofold_devinfo::DeviceInfo;

use self::folder::Folder;
use self::key::Key;
use crate::counters::Counter;

/// The programs of one compiler for one kind of device.
pub(super) struct Cache(Option<(Folder, Key)>);

impl Cache {
    #[cfg(feature = "cuda")]
    pub(super) const OFF: Self = Self(None);

    /// `compiler` tells its build and options, and `variables` how the names of those that it
    /// reads start.
    pub(super) fn open(info: &DeviceInfo, compiler: &[&str], variables: &[&str]) -> Self {
        Self(Folder::from_env().zip(Key::of_compiler(info, compiler, variables)))
    }

    #[cfg(feature = "opencl")]
    pub(super) fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// Calls `load` on what `image` once gave for this text, and failing that `compile`.
    pub(super) fn load_or_compile<B>(
        &self,
        text: &str,
        compilations: &Counter,
        load: impl FnOnce(Vec<u8>) -> Result<B>,
        compile: impl FnOnce() -> Result<B>,
        image: impl FnOnce(&B) -> Option<Vec<u8>>,
    ) -> Result<B> {
        let entry = self.0.as_ref().and_then(|(folder, key)| Some((folder, key.with_text(text)?)));
        if let Some(Ok(binary)) = entry.and_then(|(folder, key)| folder.read(key)).map(load) {
            return Ok(binary);
        }
        let binary = compile()?;
        compilations.add(1);
        if let Some((folder, key)) = entry {
            let _ = folder.write(key, || image(&binary));
        }
        Ok(binary)
    }
}
