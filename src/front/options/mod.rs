//! The options that clients set by name, over UCI and XBoard alike.

mod table;
mod tuning;

pub use table::OPTIONS;
pub use tuning::tuning_rows;

use std::io;
use std::ops::{Deref, DerefMut, RangeInclusive};
use std::path::PathBuf;

use super::line::Line;
use super::log::Log;
use crate::engine::{Engine, Setting};
use crate::notation::quoted;

/// The options that concern only the conversation. The others are the engine's settings.
#[derive(Default)]
pub struct Options {
    pub chess960: bool,
    pub show_chances: bool,
    pub is_analysing: bool,
    pub log: Log,
    log_path: PathBuf,
}

/// An engine as a client sees it. Only its options can be used before [`Self::prepare`].
#[derive(Default)]
pub struct ProtocolEngine {
    engine: Option<Engine>,
    options: Options,
}

/// Messages for the user on success, or the cause of a failure.
type Applied = Result<Vec<String>, String>;

/// Takes the option's name, and a value that is within its range.
type SetNumber = fn(&mut ProtocolEngine, &str, i64) -> Applied;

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
        set: fn(&mut ProtocolEngine, bool) -> Applied,
    },
    /// A path, empty by default.
    Path {
        set: fn(&mut ProtocolEngine, PathBuf) -> Applied,
    },
    Button {
        press: fn(&mut ProtocolEngine) -> Applied,
    },
}

impl Control {
    fn spin<T: TryInto<i64>>(default: T, range: RangeInclusive<T>, set: SetNumber) -> Self {
        let (min, max) = range.into_inner();
        let [default, min, max] =
            [default, min, max].map(|number| number.try_into().unwrap_or(i64::MAX));
        Self::Spin {
            default,
            min,
            max,
            set,
        }
    }

    fn check(default: bool, set: fn(&mut ProtocolEngine, bool) -> Applied) -> Self {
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

/// Another name for an option, for clients that cannot send a space in one.
pub fn as_one_word(name: &str) -> String {
    name.replace([' ', '_'], "")
}

impl ProtocolEngine {
    /// Sets up the table, the threads and the network, which a perft need not wait for.
    pub fn prepare(&mut self) -> io::Result<()> {
        if self.engine.is_none() {
            self.engine = Some(Engine::new().map_err(io::Error::other)?);
        }
        Ok(())
    }

    pub fn if_prepared(&self) -> Option<&Engine> {
        self.engine.as_ref()
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn set_chess960(&mut self, is_chess960: bool) {
        self.options.chess960 = is_chess960;
    }

    /// Sets the option `name`, whatever its case and spaces, and returns any messages for the user. On an
    /// error, the option keeps its value. A path is a slice of the text of `line`.
    pub fn set_option(
        &mut self,
        name: &str,
        value: &str,
        line: &Line,
    ) -> Result<Vec<String>, OptionError> {
        let found = OPTIONS
            .iter()
            .find(|(known, _)| as_one_word(known).eq_ignore_ascii_case(&as_one_word(name)));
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
                set(self, name, number.ok_or_else(expected)?)
            }
            Control::Check { set, .. } => match value.to_ascii_lowercase().as_str() {
                "true" | "1" => set(self, true),
                "false" | "0" => set(self, false),
                _ => return Err(bad_value("true or false".into())),
            },
            Control::Path { set } if value == "<empty>" => set(self, PathBuf::new()),
            Control::Path { set } => set(self, line.as_sent(value.trim_matches('"')).into()),
            Control::Button { press } => return Ok(press(self).unwrap_or_else(|cause| vec![cause])),
        };
        applied.map_err(|cause| OptionError::Refused { name, cause })
    }

    fn apply(&mut self, setting: Setting) -> Applied {
        self.set(setting).map_err(|cause| cause.to_string())
    }
}

impl Deref for ProtocolEngine {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        self.engine.as_ref().expect("it is prepared before use")
    }
}

impl DerefMut for ProtocolEngine {
    fn deref_mut(&mut self) -> &mut Engine {
        self.engine.as_mut().expect("it is prepared before use")
    }
}
