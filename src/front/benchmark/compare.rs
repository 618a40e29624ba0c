//! `--compare`: a result beside an earlier one. Both are read as the JSON that users keep.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::{fmt, slice};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::front::Fallible;

/// A result is that of the first command whose key it has.
const COMMANDS: [(&str, &str); 10] = [
    ("shards", "perft --merge"),
    ("passed", "perft --suite"),
    ("their_nodes", "perft --against"),
    ("unique", "perft --unique"),
    ("table", "perft --table"),
    ("resumed_nodes", "perft --checkpoint"),
    ("stats", "perft --stats"),
    ("method", "perft"),
    ("runs", "speedtest"),
    ("code_path", "bench"),
];
/// The keys that say what work was done, which must be the same.
const WORK: [&str; 7] = [
    "depth",
    "node_limit",
    "movetime",
    "perft",
    "positions",
    "fen",
    "shard",
];
/// The keys that say how it was done, whose effect is what people compare.
const CONDITIONS: [&str; 13] = [
    "version",
    "commit",
    "compiler",
    "os",
    "cpu",
    "cores",
    "code_path",
    "network",
    "hash_mb",
    "huge_pages",
    "threads",
    "method",
    "repeatable",
];

#[derive(Deserialize)]
pub struct Figures {
    threads: usize,
    nodes: f64,
    seconds: f64,
    nps: f64,
    #[serde(default)]
    nps_samples: Vec<f64>,
    nps_spread: Option<f64>,
}

impl Figures {
    fn all_in(result: &Value) -> serde_json::Result<Vec<Self>> {
        let rows = result["runs"].as_array();
        let rows = rows.map_or(slice::from_ref(result), Vec::as_slice);
        rows.iter().map(Self::deserialize).collect()
    }

    fn spread(&self) -> Option<f64> {
        self.nps_spread.filter(|_| self.nps_samples.len() > 1)
    }
}

/// The earlier result.
pub struct Baseline {
    result: Value,
    rows: Vec<Figures>,
}

impl Baseline {
    /// Refuses a result of any other work than `command` is about to do, which `planned` has the keys of.
    pub fn read(file: io::Result<impl Read>, command: &str, planned: &Value) -> Fallible<Self> {
        let foreign =
            |cause: &dyn fmt::Display| format!("it is not one result of {command} --json: {cause}");
        let result: Value = serde_json::from_reader(file?).map_err(|cause| foreign(&cause))?;
        let found = COMMANDS.iter().find(|(key, _)| result.get(key).is_some());
        let (_, found) = found.ok_or_else(|| foreign(&"it has none of its keys"))?;
        let (old, new) = (describe(found, &result), describe(command, planned));
        if old != new {
            return Err(format!("it is another kind of run: {old}, and this is {new}").into());
        }
        let rows = Figures::all_in(&result).map_err(|cause| foreign(&cause))?;
        if rows.is_empty() || rows.iter().any(|row| row.nps <= 0.0) {
            return Err("it has no speed".into());
        }
        Ok(Self { result, rows })
    }

    /// How often it was measured, if it says.
    pub fn runs(&self) -> Option<usize> {
        Some(self.rows[0].nps_samples.len()).filter(|&runs| runs > 0)
    }

    /// The rows of a speed test are paired by their threads.
    pub fn row(&self, threads: usize) -> Option<&Figures> {
        let is_single = self.result.get("runs").is_none();
        (self.rows.iter()).find(|row| is_single || row.threads == threads)
    }

    pub fn compare(&self, result: &Value) -> serde_json::Result<Comparison> {
        let changed = CONDITIONS.into_iter().filter_map(|key| {
            let (old, new) = (self.result.get(key)?, result.get(key)?);
            (old != new).then(|| (key, [old.clone(), new.clone()]))
        });
        let rows = Figures::all_in(result)?;
        let ratios = (rows.iter()).filter_map(|new| Some(Ratios::new(self.row(new.threads)?, new)));
        Ok(Comparison {
            changed: changed.collect(),
            ratios: ratios.collect(),
        })
    }
}

fn describe(command: &str, result: &Value) -> String {
    let keys = WORK.into_iter().filter(|key| !result[key].is_null());
    let facts: Vec<_> = keys.map(|key| format!("{key} {}", result[key])).collect();
    format!("{command} ({})", facts.join(", "))
}

/// Each new figure divided by the old.
#[derive(Serialize)]
struct Ratios {
    threads: usize,
    nps: f64,
    nodes: f64,
    seconds: f64,
    noise: Option<f64>,
    within_noise: Option<bool>,
}

impl Ratios {
    fn new(old: &Figures, new: &Figures) -> Self {
        let noise = old
            .spread()
            .zip(new.spread())
            .map(|(old, new)| old.max(new));
        // Against the faster, so that the verdict is the same in both directions.
        let gap = (new.nps - old.nps).abs() / new.nps.max(old.nps);
        Self {
            threads: new.threads,
            nps: new.nps / old.nps,
            nodes: new.nodes / old.nodes,
            seconds: new.seconds / old.seconds,
            noise,
            within_noise: noise.map(|noise| gap <= noise),
        }
    }
}

impl fmt::Display for Ratios {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (threads, nps, nodes, seconds) = (self.threads, self.nps, self.nodes, self.seconds);
        write!(
            out,
            "Threads {threads}: nodes x{nodes:.3}, time x{seconds:.3}, speed x{nps:.3}, "
        )?;
        let Some((noise, is_within)) = self.noise.zip(self.within_noise) else {
            return write!(out, "noise unknown: both results need --runs 2 or more");
        };
        let verdict = match is_within {
            true => "within",
            false if nps > 1.0 => "faster beyond",
            false => "slower beyond",
        };
        write!(out, "{verdict} the noise of {:.1}%", 100.0 * noise)
    }
}

#[derive(Serialize)]
pub struct Comparison {
    /// The old value and the new.
    changed: BTreeMap<&'static str, [Value; 2]>,
    ratios: Vec<Ratios>,
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Against the earlier result:")?;
        for (key, [old, new]) in &self.changed {
            write!(out, "\n  Changed {key}: {old} to {new}")?;
        }
        (self.ratios.iter()).try_for_each(|ratios| write!(out, "\n  {ratios}"))
    }
}
