//! Logs as bytes, on their way from one process to another.

use std::time::Duration;

use isofold_core::{Error, ErrorKind, Result};

use crate::track::{Log, TraceSpan};
use crate::{Activity, ProfileEntry};

// borsh takes tuples as they are, so its derive macro need not be built.
type ExportedEntry = (usize, String, [u64; 4]);
type ExportedSpan = (usize, [u64; 3]);
type ExportedLog = (String, Vec<ExportedEntry>, Vec<ExportedSpan>);

pub(crate) fn encode(logs: impl Iterator<Item = Log>) -> Vec<u8> {
    let entry = |entry: ProfileEntry| {
        let [time, compile_time] = [entry.time, entry.compile_time].map(|t| t.as_nanos() as u64);
        (entry.activity as usize, entry.name, [entry.calls, entry.bytes, time, compile_time])
    };
    let span = |TraceSpan { entry, start, length, bytes }| (entry, [start, length, bytes]);
    let log = |Log { label, entries, spans, .. }| -> ExportedLog {
        (label, entries.into_iter().map(entry).collect(), spans.into_iter().map(span).collect())
    };
    borsh::to_vec(&Vec::from_iter(logs.map(log))).expect("a vector takes any bytes")
}

/// The logs that the process of `rank` has encoded.
pub(crate) fn decode(rank: usize, encoded: &[u8]) -> Result<Vec<Log>> {
    let logs: Vec<ExportedLog> = borsh::from_slice(encoded).map_err(|cause| {
        Error::new(ErrorKind::Mismatch, format!("rank {rank} sent no profile: {cause}"))
    })?;
    let entry = |(activity, name, [calls, bytes, time, compile_time]): ExportedEntry| {
        let [time, compile_time] = [time, compile_time].map(Duration::from_nanos);
        let activity = Activity::ALL[activity];
        ProfileEntry { rank, activity, name, calls, bytes, time, compile_time }
    };
    let span =
        |(entry, [start, length, bytes]): ExportedSpan| TraceSpan { entry, start, length, bytes };
    let log = |(label, entries, spans): ExportedLog| Log {
        rank,
        label,
        entries: entries.into_iter().map(entry).collect(),
        spans: spans.into_iter().map(span).collect(),
    };
    Ok(logs.into_iter().map(log).collect())
}
