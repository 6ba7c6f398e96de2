//! Running a program and reading what it says. The examples' tests use this too.

use std::process::{Command, Output};

use serde_json::Value;

pub(crate) trait Run {
    /// The standard output of a command that succeeds.
    fn text(&mut self) -> String;

    /// The standard error of a command that fails, with no output and no panic.
    fn complaints(&mut self) -> String;

    fn json(&mut self) -> Value {
        serde_json::from_str(&self.text()).expect("the output is one JSON value")
    }

    /// Requires a failure with a single line of explanation that has each of `parts`.
    #[track_caller]
    fn fails_with(&mut self, parts: &[&str]) {
        let message = self.complaints();
        assert_eq!(message.lines().count(), 1, "{message}");
        assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} in {message}");
    }

    /// Requires a failure in which one line has `part`. An MPI launcher adds lines of its own.
    #[track_caller]
    fn says_once(&mut self, part: &str) {
        let message = self.complaints();
        assert_eq!(message.lines().filter(|line| line.contains(part)).count(), 1, "{message}");
    }
}

impl Run for Command {
    #[track_caller]
    fn text(&mut self) -> String {
        let Output { status, stdout, stderr } = self.output().unwrap();
        assert!(status.success(), "{self:?}: {status}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    fn complaints(&mut self) -> String {
        let Output { status, stdout, stderr } = self.output().unwrap();
        let message = String::from_utf8(stderr).unwrap();
        assert!(matches!(status.code(), Some(1 | 2)), "{self:?}: {status}: {message}");
        assert!(stdout.is_empty() && !message.contains("panicked"), "{self:?}: {message}");
        message
    }
}
