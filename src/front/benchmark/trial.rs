//! The flags by which `bench`, `speedtest` and `perft` repeat a measurement and compare it.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use serde_json::{Value, json};

use super::compare::Baseline;
use crate::front::json;
use crate::front::log::Log;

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

impl TrialFlags {
    /// The file is read first, so that no long measurement is lost to a wrong one.
    pub fn begin<R: Read>(
        &self,
        open: impl FnOnce(&Path) -> io::Result<R>,
        command: &str,
        planned: &Value,
    ) -> Result<Trial, String> {
        let read = |path: &Path| {
            Baseline::read(open(path), command, planned)
                .map_err(|cause| format!("cannot compare with {}: {cause}", path.display()))
        };
        let baseline = self.compare.as_deref().map(read).transpose()?;
        let runs = self.runs.map(|runs| runs as usize);
        Ok(Trial {
            runs: runs.or_else(|| baseline.as_ref()?.runs()),
            baseline,
        })
    }
}

impl Trial {
    /// Prints `result` and its comparison as JSON, or for people the comparison alone.
    pub fn conclude(self, mut result: Value, as_json: bool, out: &Log) -> io::Result<()> {
        let comparison = self.baseline.map(|old| old.compare(&result)).transpose()?;
        if !as_json {
            return comparison.map_or(Ok(()), |comparison| out.say(comparison));
        }
        comparison.inspect(|comparison| result["comparison"] = json!(comparison));
        out.say(json::line(&result))
    }
}
