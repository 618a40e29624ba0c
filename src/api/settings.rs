//! The engine's settings.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use crate::engine as inner;

/// Makes a variant of `Setting` and a field of `Settings` from each row.
macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident($kind:ty) in $field:ident,)*) => {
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

        impl Setting {
            pub(super) fn inner(self) -> inner::Setting {
                match self {
                    $(Self::$name(value) => inner::Setting::$name(value),)*
                }
            }
        }

        impl Settings {
            pub(super) fn wrap(settings: inner::Settings) -> Self {
                Self { $($field: settings.$field,)* }
            }
        }
    };
}

settings! {
    /// How many threads search.
    Threads(usize) in threads,
    /// Whether a search to a depth or a node count gives the same result on every run and every
    /// machine, however many threads it has. That costs them some speed.
    Repeatable(bool) in repeatable,
    /// Whether threads are bound to the nodes of a machine that has several.
    Numa(bool) in numa,
    /// The size of the transposition table in megabytes. A new size empties it.
    Hash(usize) in hash_megabytes,
    /// The least time to keep back from each move, for delays outside the engine. On a game clock,
    /// more is kept back if moves are seen to cost more.
    MoveOverhead(Duration) in move_overhead,
    /// How many of the best moves get a score and a line.
    MultiPv(usize) in multi_pv,
    /// From 0, which a beginner can beat, to 20, which is full strength.
    SkillLevel(u32) in skill_level,
    /// Whether [`Setting::Elo`] sets the strength, in place of the skill level.
    LimitStrength(bool) in limit_strength,
    /// The rating to play at, on the scale of Stockfish 15.1's `UCI_Elo`.
    Elo(u32) in elo,
    /// Whether to evaluate with the network, or else with the classical terms.
    UseNetwork(bool) in use_network,
    /// The file of the network. Empty for the one that is built in.
    EvalFile(PathBuf) in eval_file,
    /// The folders of Syzygy tables, joined as in `PATH`. Those of up to four men are built in.
    SyzygyPath(OsString) in syzygy_path,
    /// The most pieces with which the tables are consulted. 0 turns off the built-in ones too.
    SyzygyProbeLimit(u32) in syzygy_probe_limit,
    /// The least remaining depth at which the search consults the largest tables in use, if they
    /// have more than four men.
    SyzygyProbeDepth(u32) in syzygy_probe_depth,
    /// Whether a tablebase win that the fifty-move rule spoils counts as a draw.
    Syzygy50MoveRule(bool) in syzygy_50_move_rule,
    /// Whether to play from the book, while it has a move. An analysis never does: that is a search
    /// with no limit, for a mate, for several lines, or [without the book](super::Limits::without_book).
    OwnBook(bool) in own_book,
    /// The file of a Polyglot opening book. Empty for none.
    BookFile(PathBuf) in book_file,
    /// The file that [`Engine::save_hash`](super::Engine::save_hash) writes, and
    /// [`Engine::load_hash`](super::Engine::load_hash) reads.
    HashFile(PathBuf) in hash_file,
}

impl Settings {
    /// The range of [`Setting::Threads`].
    pub const THREADS: RangeInclusive<usize> = inner::Settings::THREADS;
    /// The range of [`Setting::Hash`].
    pub const HASH_MEGABYTES: RangeInclusive<usize> = inner::Settings::HASH_MEGABYTES;
    /// The range of [`Setting::MoveOverhead`], in milliseconds.
    pub const MOVE_OVERHEAD_MILLIS: RangeInclusive<u64> = inner::Settings::MOVE_OVERHEAD_MILLIS;
    /// The range of [`Setting::MultiPv`].
    pub const MULTI_PV: RangeInclusive<usize> = inner::Settings::MULTI_PV;
    /// The range of [`Setting::SkillLevel`].
    pub const SKILL_LEVEL: RangeInclusive<u32> = inner::Settings::SKILL_LEVEL;
    /// The range of [`Setting::Elo`].
    pub const ELO: RangeInclusive<u32> = inner::Settings::ELO;
    /// The range of [`Setting::SyzygyProbeLimit`].
    pub const SYZYGY_PROBE_LIMIT: RangeInclusive<u32> = inner::Settings::SYZYGY_PROBE_LIMIT;
    /// The range of [`Setting::SyzygyProbeDepth`].
    pub const SYZYGY_PROBE_DEPTH: RangeInclusive<u32> = inner::Settings::SYZYGY_PROBE_DEPTH;
}

impl Default for Settings {
    fn default() -> Self {
        Self::wrap(inner::Settings::default())
    }
}
