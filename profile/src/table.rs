//! A profile as text.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::{Activity, Profile, ProfileEntry};

/// The width of the column before the names.
const ACTIVITY_WIDTH: usize = 12;

/// Figures are totals over the ranks, beside the time of the rank that took longest.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = BTreeMap::new();
        for entry in self.entries() {
            let first = || (ProfileEntry::new(0, entry.activity, &entry.name), Duration::ZERO);
            let (total, longest) = lines.entry((entry.activity, &entry.name)).or_insert_with(first);
            total.add(entry);
            *longest = entry.time.max(*longest);
        }
        let mut lines: Vec<_> = lines.into_values().collect();
        lines.sort_by_key(|(total, _)| (total.activity, Reverse(total.time)));

        let ranks = self.entries().chunk_by(|a, b| a.rank == b.rank).count();
        let title = format!("isofold profile, {ranks} rank{}", if ranks == 1 { "" } else { "s" });
        let names = lines.iter().map(|(total, _)| ACTIVITY_WIDTH + total.name.chars().count());
        let width = names.fold(title.len(), usize::max);
        write!(f, "{title:width$}{:>11}{:>13}{:>14}", "calls", "time, s", "slowest rank")?;
        write!(f, "{:>17}{:>9}{:>12}", "bytes", "GB/s", "compile, s")?;
        for (ProfileEntry { activity, name, calls, bytes, time, compile_time, .. }, longest) in
            lines
        {
            let [time, longest, compiling] = [time, longest, compile_time].map(|t| t.as_secs_f64());
            let has_speed = !matches!(activity, Activity::Wait | Activity::Collective)
                && bytes > 0
                && time > 0.0;
            let speed = has_speed.then(|| format!("{:.1}", bytes as f64 / time / 1e9));
            let label = format!("{:ACTIVITY_WIDTH$}{name}", activity.name());
            write!(f, "\n{label:width$} {calls:10} {time:12.6} {longest:13.6} {bytes:16}")?;
            write!(f, " {:>8} {compiling:11.3}", speed.as_deref().unwrap_or("-"))?;
        }
        Ok(())
    }
}
