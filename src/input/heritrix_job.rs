//! The logs in a Heritrix job's folder, which also holds its WARCs, its state and its reports.
//!
//! ```text
//! weekly/
//!   crawler-beans.cxml
//!   20260301090000/logs/crawl.log, crawl.log.cp00001-20260301120000, scope.log...
//!   latest -> 20260301090000
//! ```

use std::path::{Path, PathBuf};

use super::LogFormat;

/// The files of a job, sorted out.
pub(super) struct JobFiles {
    pub logs: Vec<PathBuf>,
    /// The other files. A folder with no log in it stands for all of its own.
    pub others: Vec<PathBuf>,
}

impl JobFiles {
    /// `files` are all that lie below `job`, in order.
    pub fn sort(job: &Path, files: Vec<PathBuf>, format: Option<LogFormat>) -> JobFiles {
        // Rotating and compressing a log add to its name.
        let kind = if format == Some(LogFormat::ScopeLog) { "scope" } else { "crawl" };
        let is_log = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            name.starts_with(kind)
                && (name.contains(".log") || name.contains(".jsonl"))
                && !name.ends_with(".lck")
        };
        let (logs, rest): (Vec<_>, Vec<_>) = files.into_iter().partition(is_log);
        let with_logs: foldhash::HashSet<_> = logs.iter().flat_map(|log| log.ancestors()).collect();
        let widest = |file: &PathBuf| {
            let without_logs =
                file.ancestors().take_while(|above| *above != job && !with_logs.contains(above));
            without_logs.last().unwrap_or(file).to_owned()
        };
        let mut others: Vec<_> = rest.iter().map(widest).collect();
        others.dedup();
        JobFiles { logs, others }
    }
}
