//! The engine's settings.
//!
//! A new one is a row of the table here. A row in `front/options/table.rs` offers it to clients, and
//! if a change must do more than keep the value, `configure.rs` gets an arm for it.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use super::ResourceError;

/// Makes a variant of `Setting`, and a field of `Settings` with its default and range, from each row.
macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident($kind:ty) in $field:ident = $default:expr $(, within $range:ident = $bounds:expr)?;)*) => {
        /// One setting with a new value. [`Settings`] has the ranges.
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Setting {
            $($(#[$doc])* $name($kind),)*
        }

        /// The value of every [`Setting`].
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Settings {
            $(#[doc = concat!("See [`Setting::", stringify!($name), "`].")] pub $field: $kind,)*
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Settings {
            $($(#[doc = concat!("The range of [`Setting::", stringify!($name), "`].")]
            pub const $range: RangeInclusive<$kind> = $bounds;)?)*

            /// These settings with one changed, if its value is within its range.
            pub(super) fn with(mut self, setting: Setting) -> Result<Self, SettingError> {
                match setting {
                    $(Setting::$name(value) => self.$field = value,)*
                }
                $($(within(stringify!($name), self.$field, Self::$range)?;)?)*
                let millis = self.move_overhead.as_millis().try_into().unwrap_or(u64::MAX);
                within("MoveOverhead", millis, Self::MOVE_OVERHEAD_MILLIS)?;
                Ok(self)
            }
        }
    };
}

settings! {
    /// How many threads search.
    Threads(usize) in threads = 1, within THREADS = 1..=1024;
    /// Whether a search to a depth or a node count gives the same result on every run and every
    /// machine, however many threads it has. That costs them some speed.
    Repeatable(bool) in repeatable = false;
    /// Whether threads are bound to the nodes of a machine that has several.
    Numa(bool) in numa = true;
    /// The size of the transposition table in megabytes. A new size empties it.
    Hash(usize) in hash_megabytes = 16, within HASH_MEGABYTES = 1..=1 << 25;
    /// The least time to keep back from each move, for delays outside the engine. On a game clock,
    /// more is kept back if moves are seen to cost more.
    MoveOverhead(Duration) in move_overhead = Duration::from_millis(10);
    /// How many of the best moves get a score and a line.
    MultiPv(usize) in multi_pv = 1, within MULTI_PV = 1..=256;
    /// From 0, which a beginner can beat, to 20, which is full strength.
    SkillLevel(u32) in skill_level = 20, within SKILL_LEVEL = 0..=20;
    /// Whether [`Setting::Elo`] sets the strength, in place of the skill level.
    LimitStrength(bool) in limit_strength = false;
    /// The rating to play at, on the scale of Stockfish 15.1's `UCI_Elo`.
    Elo(u32) in elo = 1350, within ELO = 1320..=3190;
    /// Whether to evaluate with the network, or else with the classical terms.
    UseNetwork(bool) in use_network = true;
    /// The file of the network. Empty for the one that is built in.
    EvalFile(PathBuf) in eval_file = PathBuf::new();
    /// The folders of Syzygy tables, joined as in `PATH`. Those of up to four men are built in.
    SyzygyPath(OsString) in syzygy_path = OsString::new();
    /// The most pieces with which the tables are consulted. 0 turns off the built-in ones too.
    SyzygyProbeLimit(u32) in syzygy_probe_limit = 7, within SYZYGY_PROBE_LIMIT = 0..=7;
    /// The least remaining depth at which the search consults the largest tables in use, if they
    /// have more than four men.
    SyzygyProbeDepth(u32) in syzygy_probe_depth = 1, within SYZYGY_PROBE_DEPTH = 1..=100;
    /// Whether a tablebase win that the fifty-move rule spoils counts as a draw.
    Syzygy50MoveRule(bool) in syzygy_50_move_rule = true;
    /// Whether to play from the book, while it has a move. An analysis never does: that is a search
    /// with no limit, for a mate, for several lines, or `Limits::without_book`.
    OwnBook(bool) in own_book = false;
    /// The file of a Polyglot opening book. Empty for none.
    BookFile(PathBuf) in book_file = PathBuf::new();
    /// The file that `Engine::save_hash` writes, and
    /// `Engine::load_hash` reads.
    HashFile(PathBuf) in hash_file = PathBuf::new();
}

impl Settings {
    /// The range of [`Setting::MoveOverhead`], in milliseconds.
    pub const MOVE_OVERHEAD_MILLIS: RangeInclusive<u64> = 0..=10_000;
}

/// Why a setting keeps its old value.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SettingError {
    /// The value is outside the setting's range.
    #[error("{name} must be from {} to {}, not {value}", range.start(), range.end())]
    #[non_exhaustive]
    OutOfRange {
        /// The setting, as `Setting` spells it.
        name: &'static str,
        /// What it allows.
        range: RangeInclusive<u64>,
        /// What it was given.
        value: u64,
    },
    /// The system would not give the memory or the threads.
    #[error(transparent)]
    Refused(#[from] ResourceError),
    /// The file is missing, damaged, or not a network.
    #[error("cannot load the network {}: {cause}", path.display())]
    #[non_exhaustive]
    Network {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The file is missing, damaged, or not a Polyglot book.
    #[error("cannot open the book {}: {cause}", path.display())]
    #[non_exhaustive]
    Book {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

fn within<T: Copy + PartialOrd + TryInto<u64>>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), SettingError> {
    let wide = |number: T| number.try_into().unwrap_or(u64::MAX);
    if range.contains(&value) {
        return Ok(());
    }
    Err(SettingError::OutOfRange {
        name,
        range: wide(*range.start())..=wide(*range.end()),
        value: wide(value),
    })
}
