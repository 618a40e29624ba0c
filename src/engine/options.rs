//! The one table of options, which serves UCI, XBoard and the command line.

use std::ffi::OsStr;
use std::fs::{File, OpenOptions};
use std::sync::Arc;
use std::time::Duration;

use once_cell::sync::Lazy;

use super::Engine;
use super::skill::Skill;
use crate::notation::quoted;
use crate::search::Settings;
#[cfg(feature = "tune")]
use crate::search::params::TUNABLES;
use crate::tablebase::Tablebases;

const DEFAULT_HASH: i64 = 16;
const DEFAULT_OVERHEAD: i64 = 10;
const DEFAULT_PROBE_LIMIT: i64 = 7;

/// The options' current values.
pub struct Options {
    pub search: Settings,
    pub hash_megabytes: usize,
    pub skill: Skill,
    pub chess960: bool,
    pub show_chances: bool,
    pub log: Option<File>,
    log_path: String,
    tablebase_path: String,
}

impl Default for Options {
    fn default() -> Self {
        let overhead = Duration::from_millis(DEFAULT_OVERHEAD as u64);
        Self {
            search: Settings {
                overhead,
                probe_limit: DEFAULT_PROBE_LIMIT as u32,
                ..Settings::default()
            },
            hash_megabytes: DEFAULT_HASH as usize,
            skill: Skill::FULL,
            chess960: false,
            show_chances: false,
            log: None,
            log_path: String::new(),
            tablebase_path: String::new(),
        }
    }
}

/// Messages for the user on success, or the cause of a failure.
type Applied = Result<Vec<String>, String>;

/// What an option looks like to a client, and what setting it does.
#[derive(Clone, Copy)]
pub enum Control {
    Spin {
        default: i64,
        min: i64,
        max: i64,
        set: fn(&mut Engine, &str, i64) -> Applied,
    },
    Check {
        default: bool,
        set: fn(&mut Engine, bool),
    },
    /// A path, empty by default.
    Path {
        set: fn(&mut Engine, &str) -> Applied,
    },
    Button {
        press: fn(&mut Engine),
    },
}

#[derive(Debug, thiserror::Error)]
pub enum OptionError {
    #[error("there is no option {}", quoted(.0))]
    Unknown(String),
    #[error("{name} must be {expected}, not {}", quoted(.value))]
    Value {
        name: &'static str,
        expected: String,
        value: String,
    },
    #[error("{name} is unchanged: {cause}")]
    Refused { name: &'static str, cause: String },
}

/// A spin whose value is only stored.
macro_rules! spin {
    ($default:expr, $min:literal..=$max:literal, |$options:ident, $value:ident| $store:expr) => {
        Control::Spin {
            default: $default,
            min: $min,
            max: $max,
            set: |Engine {
                      options: $options, ..
                  },
                  _,
                  $value| {
                $store;
                Ok(Vec::new())
            },
        }
    };
}

pub static OPTIONS: Lazy<Vec<(&str, Control)>> = Lazy::new(|| {
    let options = [
        (
            "Threads",
            Control::Spin {
                default: 1,
                min: 1,
                max: 1024,
                set: set_threads,
            },
        ),
        (
            "Hash",
            Control::Spin {
                default: DEFAULT_HASH,
                min: 1,
                max: 1 << 25,
                set: set_hash,
            },
        ),
        (
            "Clear Hash",
            Control::Button {
                press: Engine::new_game,
            },
        ),
        (
            "Move Overhead",
            spin!(DEFAULT_OVERHEAD, 0..=10_000, |options, ms| options
                .search
                .overhead =
                Duration::from_millis(ms as u64)),
        ),
        // Declaring this tells a client that it may send `go ponder`. Nothing depends on its value.
        (
            "Ponder",
            Control::Check {
                default: false,
                set: |_, _| {},
            },
        ),
        (
            "MultiPV",
            spin!(1, 1..=256, |options, lines| options.search.lines =
                lines as usize),
        ),
        (
            "Skill Level",
            spin!(Skill::FULL.0.into(), 0..=20, |options, level| options
                .skill =
                Skill(level as u32)),
        ),
        (
            "Use NNUE",
            Control::Check {
                default: true,
                set: set_evaluation,
            },
        ),
        (
            "UCI_Chess960",
            Control::Check {
                default: false,
                set: |engine, on| engine.options.chess960 = on,
            },
        ),
        (
            "UCI_ShowWDL",
            Control::Check {
                default: false,
                set: |engine, on| engine.options.show_chances = on,
            },
        ),
        (
            "SyzygyPath",
            Control::Path {
                set: set_tablebases,
            },
        ),
        (
            "SyzygyProbeLimit",
            spin!(DEFAULT_PROBE_LIMIT, 0..=7, |options, men| options
                .search
                .probe_limit =
                men as u32),
        ),
        ("Debug Log File", Control::Path { set: set_log }),
    ];
    options.into_iter().chain(tunables()).collect()
});

impl Engine {
    /// Sets the option `name`, whatever its case, and returns any messages for the user. On an
    /// error, the option keeps its value.
    pub fn set_option(&mut self, name: &str, value: &str) -> Result<Vec<String>, OptionError> {
        let found = OPTIONS
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name));
        let &(name, control) = found.ok_or_else(|| OptionError::Unknown(name.into()))?;
        let bad_value = |expected: String| OptionError::Value {
            name,
            expected,
            value: value.into(),
        };
        let applied = match control {
            Control::Spin { min, max, set, .. } => {
                let number = value
                    .parse()
                    .ok()
                    .filter(|number| (min..=max).contains(number));
                set(
                    self,
                    name,
                    number
                        .ok_or_else(|| bad_value(format!("a whole number from {min} to {max}")))?,
                )
            }
            Control::Check { set, .. } => {
                match value.to_ascii_lowercase().as_str() {
                    "true" | "1" => set(self, true),
                    "false" | "0" => set(self, false),
                    _ => return Err(bad_value("true or false".into())),
                }
                Ok(Vec::new())
            }
            Control::Path { set } => set(
                self,
                if value == "<empty>" {
                    ""
                } else {
                    value.trim_matches('"')
                },
            ),
            Control::Button { press } => {
                press(self);
                Ok(Vec::new())
            }
        };
        applied.map_err(|cause| OptionError::Refused { name, cause })
    }
}

fn set_threads(engine: &mut Engine, _: &str, count: i64) -> Applied {
    if engine.options.search.threads != count as usize {
        engine.settle();
        engine
            .pool
            .resize(count as usize)
            .map_err(|cause| cause.to_string())?;
        engine.options.search.threads = count as usize;
    }
    Ok(Vec::new())
}

fn set_hash(engine: &mut Engine, _: &str, megabytes: i64) -> Applied {
    let (old, wanted) = (engine.options.hash_megabytes, megabytes as usize);
    if old == wanted || engine.replace_table(wanted).is_ok() {
        return Ok(Vec::new());
    }
    // There may be room once the old table has gone.
    let replaced = engine
        .replace_table(1)
        .and_then(|()| engine.replace_table(wanted));
    if replaced.is_err() {
        engine
            .replace_table(old)
            .map_err(|cause| format!("{cause}, and the table is down to 1 MB"))?;
    }
    replaced
        .map(|()| Vec::new())
        .map_err(|cause| cause.to_string())
}

/// The table caches evaluations, and those of the other kind would mislead.
fn set_evaluation(engine: &mut Engine, use_network: bool) {
    if std::mem::replace(&mut engine.options.search.use_network, use_network) != use_network {
        engine.new_game();
    }
}

fn set_tablebases(engine: &mut Engine, folders: &str) -> Applied {
    if engine.options.tablebase_path == folders && engine.options.search.tablebases.is_some() {
        return Ok(Vec::new());
    }
    engine.settle();
    (
        engine.options.search.tablebases,
        engine.options.tablebase_path,
    ) = (None, folders.into());
    if folders.is_empty() {
        return Ok(Vec::new());
    }
    let (tables, messages) = Tablebases::open(OsStr::new(folders));
    engine.options.search.tablebases = tables.map(Arc::new);
    Ok(messages)
}

fn set_log(engine: &mut Engine, path: &str) -> Applied {
    if engine.options.log_path != path {
        let opened =
            (!path.is_empty()).then(|| OpenOptions::new().append(true).create(true).open(path));
        engine.options.log = opened
            .transpose()
            .map_err(|cause| format!("cannot open {}: {cause}", quoted(path)))?;
        engine.options.log_path = path.into();
    }
    Ok(Vec::new())
}

#[cfg(feature = "tune")]
fn tunables() -> impl Iterator<Item = (&'static str, Control)> {
    fn set(_: &mut Engine, name: &str, value: i64) -> Applied {
        for tunable in TUNABLES.iter().filter(|tunable| tunable.name == name) {
            tunable
                .value
                .store(value as i32, std::sync::atomic::Ordering::Relaxed);
        }
        Ok(Vec::new())
    }
    TUNABLES.iter().map(|tunable| {
        (
            tunable.name,
            Control::Spin {
                default: tunable.default.into(),
                min: tunable.min.into(),
                max: tunable.max.into(),
                set,
            },
        )
    })
}

#[cfg(not(feature = "tune"))]
fn tunables() -> impl Iterator<Item = (&'static str, Control)> {
    std::iter::empty()
}

/// The search parameters as OpenBench's SPSA input: none without the `tune` feature.
pub fn tuning_rows() -> Vec<String> {
    let row = |(name, control)| match control {
        Control::Spin {
            default, min, max, ..
        } => Some(format!(
            "{name}, int, {default}, {min}, {max}, {}, 0.002",
            ((max - min) as f64 / 20.0).max(0.5)
        )),
        _ => None,
    };
    tunables().filter_map(row).collect()
}
