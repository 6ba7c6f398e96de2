//! A profile in the Trace Event Format.

use std::io::{self, Write};

use tinyjson::JsonValue;

use crate::Profile;
use crate::track::{MAX_SPANS, TraceSpan};

impl Profile {
    /// Writes the JSON that Perfetto and `chrome://tracing` open. Each rank is a process, with a
    /// row for each of its queues, and one for its collectives and waits.
    ///
    /// A row holds its first 1,048,576 spans. One that is full says so in its name.
    pub fn write_trace(&self, mut out: impl Write) -> io::Result<()> {
        let starts = self.logs.iter().flat_map(|log| &log.spans).map(|span| span.start);
        let origin = starts.min().unwrap_or(0);
        let microseconds = |nanoseconds: u64| nanoseconds as f64 / 1e3;
        // Viewers keep id 0 for the idle task, and take a thread with its process's id for the
        // main.
        let first_row = self.logs.iter().map(|log| log.rank + 2).max().unwrap_or(0);
        let quoted =
            |text: &str| JsonValue::String(text.into()).stringify().map_err(io::Error::other);
        write!(out, r#"{{"traceEvents": ["#)?;
        for (log, tid) in self.logs.iter().zip(first_row..) {
            let rank = log.rank;
            let row = format!(r#""pid": {}, "tid": {tid}"#, rank + 1);
            let cut = if log.spans.len() == MAX_SPANS { " (cut short)" } else { "" };
            let label = quoted(&format!("{}{cut}", log.label))?;
            let naming = format!(r#"{{"ph": "M", {row}, "name": "#);
            writeln!(out, "{}", if tid == first_row { "" } else { "," })?;
            writeln!(out, r#"{naming}"process_name", "args": {{"name": "rank {rank}"}}}},"#)?;
            write!(out, r#"{naming}"thread_name", "args": {{"name": {label}}}}}"#)?;
            for &TraceSpan { entry, start, length, bytes } in &log.spans {
                let name = quoted(&log.entries[entry].name)?;
                let kind = log.entries[entry].activity.name();
                let [start, length] = [start - origin, length].map(microseconds);
                writeln!(out, ",")?;
                write!(out, r#"{{"ph": "X", {row}, "name": {name}, "cat": "{kind}", "#)?;
                write!(out, r#""ts": {start}, "dur": {length}, "args": {{"bytes": {bytes}}}}}"#)?;
            }
        }
        writeln!(out, "\n]}}")?;
        out.flush()
    }
}
