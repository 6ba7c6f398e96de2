use std::sync::Arc;

use isofold_core::Result;

use super::{Access, Block};

/// Bytes that the host may touch in place for as long as this lives.
pub(crate) struct Mapping<'a> {
    block: Option<&'a Arc<Block>>,
    address: *mut u8,
}

impl<'a> Mapping<'a> {
    pub(super) fn new(
        block: &'a Arc<Block>,
        offset: usize,
        bytes: usize,
        access: Access,
    ) -> Result<Self> {
        Ok(Self { block: Some(block), address: block.map(offset, bytes, access)? })
    }

    pub(crate) fn address(&self) -> *mut u8 {
        self.address
    }

    /// Ends the access and reports a failure, which a drop cannot.
    pub(crate) fn close(mut self) -> Result<()> {
        self.block.take().map_or(Ok(()), |block| block.unmap(self.address))
    }
}

impl Drop for Mapping<'_> {
    fn drop(&mut self) {
        // Only an early return gets here with a block, and it carries an error of its own.
        let _ = self.block.map(|block| block.unmap(self.address));
    }
}
