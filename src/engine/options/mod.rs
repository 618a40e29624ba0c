//! The options, which serve UCI, XBoard and the command line alike.

mod table;
mod tuning;

pub use table::OPTIONS;
pub use tuning::tuning_rows;

use std::fs::File;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::Engine;
use super::skill::Skill;
use crate::notation::quoted;
use crate::search::Settings;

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

/// Takes the option's name, and a value that is within its range.
type SetNumber = fn(&mut Engine, &str, i64) -> Result<(), String>;

/// What an option looks like to a client, and what setting it does.
#[derive(Clone, Copy)]
pub enum Control {
    Spin {
        default: i64,
        min: i64,
        max: i64,
        set: SetNumber,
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

impl Control {
    fn spin(default: i64, range: RangeInclusive<i64>, set: SetNumber) -> Self {
        let (min, max) = range.into_inner();
        Self::Spin {
            default,
            min,
            max,
            set,
        }
    }

    fn check(default: bool, set: fn(&mut Engine, bool)) -> Self {
        Self::Check { default, set }
    }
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
                let expected = || bad_value(format!("a whole number from {min} to {max}"));
                set(self, name, number.ok_or_else(expected)?).map(|()| Vec::new())
            }
            Control::Check { set, .. } => {
                match value.to_ascii_lowercase().as_str() {
                    "true" | "1" => set(self, true),
                    "false" | "0" => set(self, false),
                    _ => return Err(bad_value("true or false".into())),
                }
                Ok(Vec::new())
            }
            Control::Path { set } if value == "<empty>" => set(self, ""),
            Control::Path { set } => set(self, value.trim_matches('"')),
            Control::Button { press } => {
                press(self);
                Ok(Vec::new())
            }
        };
        applied.map_err(|cause| OptionError::Refused { name, cause })
    }
}
