//! The command under test.

use std::process::Command;

pub(crate) use crate::run::Run;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_isofold");

/// The command with `words` as its first arguments, and none of isofold's variables set.
pub(crate) fn isofold(words: &str) -> Command {
    let mut command = without_defaults(Command::new(BINARY));
    command.args(words.split_whitespace());
    command
}

pub(crate) fn without_defaults(mut command: Command) -> Command {
    command.env_remove("ISOFOLD_DEVICE").env_remove("ISOFOLD_RANKS").env_remove("ISOFOLD_THREADS");
    command
}

pub(crate) fn device_under_test() -> String {
    isofold::DeviceId::from_env().unwrap().info().unwrap().id().to_string()
}
