//! The profile that `ISOFOLD_PROFILE` and `ISOFOLD_TRACE` ask for, reported when the process ends.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use isofold_core::internal::invalid;
use isofold_core::{Error, Result};

use crate::recorder::{Detail, Recorder};

struct ExitReport {
    recorder: Arc<Recorder>,
    wants_table: bool,
    trace: Option<PathBuf>,
}

/// What a process of an MPI job does with its own record.
#[derive(Clone, Copy)]
pub enum Reporter {
    /// Leaves it to rank 0, which collects the job's in a launch.
    RankZero,
    /// Reports under this rank, since no launch brings the records together.
    Itself(usize),
}

static REPORTER: OnceLock<Reporter> = OnceLock::new();

impl Reporter {
    /// Only the first call counts. The variables are read now, if they have not been.
    pub fn choose(self) -> Result<()> {
        REPORTER.get_or_init(|| self);
        recorder().map(drop)
    }
}

static REPORT: LazyLock<Result<Option<ExitReport>>> = LazyLock::new(|| {
    if let Some(Reporter::RankZero) = REPORTER.get() {
        return Ok(None);
    }
    let is_on = |text: &OsString| !["", "0", "off"].iter().any(|off| text == off);
    let variable = |name| std::env::var_os(name).filter(is_on);
    let wants_table = variable("ISOFOLD_PROFILE").is_some();
    let trace = variable("ISOFOLD_TRACE").map(|path| writable(path.as_ref())).transpose()?;
    if !wants_table && trace.is_none() {
        return Ok(None);
    }
    // SAFETY: the function takes nothing, and uses only statics.
    unsafe { libc::atexit(report) };
    let detail = if trace.is_some() { Detail::Spans } else { Detail::Totals };
    Ok(Some(ExitReport { recorder: Recorder::new(detail), wants_table, trace }))
});

pub(crate) fn recorder() -> Result<Option<Arc<Recorder>>> {
    let report = REPORT.as_ref().map_err(Error::clone)?;
    Ok(report.as_ref().map(|report| Arc::clone(&report.recorder)))
}

/// Fails before the run, and leaves an earlier trace as it is until the end.
fn writable(path: &Path) -> Result<PathBuf> {
    let opened = match File::create_new(path) {
        Ok(_) => fs::remove_file(path),
        Err(_) => File::options().create(true).append(true).open(path).map(drop),
    };
    opened.and_then(|()| std::path::absolute(path)).map_err(|cause| cannot_write(path, &cause))
}

fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    let message = format!("ISOFOLD_TRACE: cannot write {}: {cause}", path.display());
    invalid(message)
}

/// A driver may be gone by now, so no queue is asked for the work that nobody waited for.
extern "C" fn report() {
    let Ok(Some(ExitReport { recorder, wants_table, trace })) = &*REPORT else { return };
    let mut profile = recorder.take();
    let mut trace = trace.clone();
    let mut heading = String::new();
    match REPORTER.get() {
        Some(Reporter::RankZero) => return,
        Some(&Reporter::Itself(rank)) => {
            profile.logs.iter_mut().for_each(|log| log.rank = rank);
            trace = trace.map(|path| path.with_extension(format!("{rank}.json")));
            heading = format!("rank {rank}:\n");
        }
        None => {}
    }
    let mut text = if *wants_table { format!("{heading}{profile}\n") } else { String::new() };
    if let Some(path) = &trace
        && let Err(cause) =
            File::create(path).and_then(|file| profile.write_trace(BufWriter::new(file)))
    {
        text += &format!("{}\n", cannot_write(path, &cause));
    }
    // One write keeps the table whole under a launcher. A failure has nowhere to be reported.
    let _ = io::stderr().write_all(text.as_bytes());
}
