//! What is worked out once for each kernel, and kept until the process ends.

use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

use isofold_core::Result;

use crate::program::ProgramKey;

/// A `static` in a generic function is shared by all its instances, so this goes by type.
pub(super) struct PerType<V: 'static>(RwLock<BTreeMap<ProgramKey, &'static V>>);

impl<V> PerType<V> {
    pub(super) const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    pub(super) fn get_or_make(
        &self,
        id: ProgramKey,
        make: impl FnOnce() -> Result<V>,
    ) -> Result<&'static V> {
        if let Some(value) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&id) {
            return Ok(value);
        }
        let value = make()?;
        let mut values = self.0.write().unwrap_or_else(PoisonError::into_inner);
        Ok(values.entry(id).or_insert_with(|| Box::leak(Box::new(value))))
    }
}
