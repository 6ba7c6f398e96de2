//! The `isofold` command.

fn main() {}
