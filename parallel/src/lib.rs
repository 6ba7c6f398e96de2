//! Non-blocking collectives.
