//! A call in a form that can be sent to another process.

use std::fmt;
use std::io::Write;

use crate::call::RankCall;

const TEXT_BYTES: usize = 496;

/// Only numbers and no padding, so any bytes that arrive make a label.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct CallLabel {
    /// Equal for calls that belong together.
    pub(crate) fingerprint: u64,
    /// The size of the message, if the call is a send.
    pub(crate) bytes: u64,
    /// The call's description, cut to fit and padded with zeros.
    text: [u8; TEXT_BYTES],
}

impl CallLabel {
    pub(crate) fn new(call: &RankCall, bytes: usize) -> Self {
        let mut text = [0; TEXT_BYTES];
        // It fails only by cutting the text short.
        let _ = write!(&mut text[..], "{call}");
        Self { fingerprint: call.fingerprint(), bytes: bytes as u64, text }
    }
}

impl fmt::Display for CallLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(String::from_utf8_lossy(&self.text).trim_end_matches('\0'))
    }
}
