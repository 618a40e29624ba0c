//! The flags by which `bench`, `speedtest` and `perft` repeat a measurement and compare it.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use serde::Serialize;

use super::compare::{Baseline, Comparison};

#[derive(Args)]
pub struct TrialFlags {
    /// How often to measure, for a median and a spread [default: as in the file to compare with, or 1, or 3 for speedtest's table]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Compare with an earlier --json result of the same work
    #[arg(long, value_name = "FILE")]
    compare: Option<PathBuf>,
}

pub struct Trial {
    pub runs: Option<usize>,
    pub baseline: Option<Baseline>,
}

#[derive(Serialize)]
pub struct Conclusion<T> {
    #[serde(flatten)]
    pub result: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
}

impl TrialFlags {
    /// The file is read first, so that no long measurement is lost to a wrong one.
    pub fn begin<R: Read>(
        &self,
        open: impl FnOnce(&Path) -> io::Result<R>,
        command: &str,
        planned: &impl Serialize,
    ) -> Result<Trial, String> {
        let read = |path| Baseline::read(path, open, command, planned);
        let baseline = self.compare.as_deref().map(read).transpose()?;
        let runs = self.runs.map(|runs| runs as usize);
        Ok(Trial {
            runs: runs.or_else(|| baseline.as_ref()?.runs()),
            baseline,
        })
    }
}

impl Trial {
    pub fn conclude<T: Serialize>(self, result: T) -> serde_json::Result<Conclusion<T>> {
        let comparison = self.baseline.map(|old| old.compare(&result)).transpose()?;
        Ok(Conclusion { result, comparison })
    }
}
