use std::fmt;

/// The result of a call into isofold.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure in any isofold crate. Its text names the cause and, where there is one, the cure.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

/// What went wrong, for programs that handle some failures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A length, index, shape, name or setting is wrong. Nothing was started.
    InvalidArgument,
    /// The device is not there, or its back end was not built.
    DeviceNotFound,
    /// The device cannot do this, or cannot keep the same bits.
    Unsupported,
    /// The device or the host has no room.
    OutOfMemory,
    /// A driver or a run-time compiler is missing, or reported a failure.
    Driver,
    /// A kernel did not compile, or faulted.
    Kernel,
    /// The ranks could not be started.
    Launch,
    /// MPI reported a failure.
    Communication,
    /// Ranks disagree on an operation, a type, a root or a length.
    Mismatch,
    /// Every rank waits for another.
    Deadlock,
    /// Another rank failed.
    Aborted,
}

impl Error {
    #[doc(hidden)]
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new((kind, message.into())))
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

/// The error for a wrong argument.
pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

/// Reads as a sentence, since this is what a `main` that returns the error prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} ({:?})", self.kind())
    }
}

impl std::error::Error for Error {}
