//! The options that clients set by name, over UCI and XBoard alike.

mod table;

pub use table::OPTIONS;

use std::path::PathBuf;

use super::line::Line;
use super::log::Log;
use crate::engine::Engine;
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

/// Messages for the user on success, or the cause of a failure.
type Applied = Result<Vec<String>, String>;

/// Takes a value that is within the option's range.
type Setter<T> = Box<dyn Fn(&mut Engine, &mut Options, T) -> Applied + Send + Sync>;

/// What an option looks like to a client, and what setting it does.
pub enum Control {
    /// The default, the least and the greatest value.
    Spin([i64; 3], Setter<i64>),
    /// The default.
    Check(bool, Setter<bool>),
    /// A path, empty by default.
    Path(Setter<PathBuf>),
    Button(fn(&mut Engine) -> Applied),
}

/// Another name for an option, for clients that cannot send a space in one.
pub fn as_one_word(name: &str) -> String {
    name.replace([' ', '_'], "")
}

impl Options {
    /// Sets the option `name`, whatever its case and spaces, and returns any messages for the user. On an
    /// error, the option keeps its value. A path is a slice of the text of `line`.
    pub fn set(&mut self, engine: &mut Engine, name: &str, value: &str, line: &Line) -> Applied {
        let is_named = |known: &str| as_one_word(known).eq_ignore_ascii_case(&as_one_word(name));
        let Some((name, control)) = OPTIONS.iter().find(|(known, _)| is_named(known)) else {
            return Err(format!("there is no option {}", quoted(name)));
        };
        let bad_value =
            |expected: &str| Err(format!("{name} must be {expected}, not {}", quoted(value)));
        let applied = match control {
            Control::Spin([_, min, max], set) => match value.parse() {
                Ok(number) if (*min..=*max).contains(&number) => set(engine, self, number),
                _ => return bad_value(&format!("a whole number from {min} to {max}")),
            },
            Control::Check(_, set) => match value.to_ascii_lowercase().as_str() {
                "true" | "1" => set(engine, self, true),
                "false" | "0" => set(engine, self, false),
                _ => return bad_value("true or false"),
            },
            Control::Path(set) if value == "<empty>" => set(engine, self, PathBuf::new()),
            Control::Path(set) => set(engine, self, line.as_sent(value.trim_matches('"')).into()),
            Control::Button(press) => return Ok(press(engine).unwrap_or_else(|cause| vec![cause])),
        };
        applied.map_err(|cause| format!("{name} is unchanged: {cause}"))
    }
}
