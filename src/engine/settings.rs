//! The engine's settings. `api/settings.rs` says what each means.
//!
//! A new one is a variant and a field here, and an arm in `configure.rs`. A row in
//! `front/options/table.rs` then offers it to clients, and one in `api/settings.rs` to the library.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

/// One setting with a new value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setting {
    Threads(usize),
    Repeatable(bool),
    Numa(bool),
    Hash(usize),
    MoveOverhead(Duration),
    MultiPv(usize),
    SkillLevel(u32),
    LimitStrength(bool),
    Elo(u32),
    UseNetwork(bool),
    EvalFile(PathBuf),
    SyzygyPath(OsString),
    SyzygyProbeLimit(u32),
    SyzygyProbeDepth(u32),
    Syzygy50MoveRule(bool),
    OwnBook(bool),
    BookFile(PathBuf),
    HashFile(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub threads: usize,
    pub repeatable: bool,
    pub numa: bool,
    pub hash_megabytes: usize,
    pub move_overhead: Duration,
    pub multi_pv: usize,
    pub skill_level: u32,
    pub limit_strength: bool,
    pub elo: u32,
    pub use_network: bool,
    pub eval_file: PathBuf,
    pub syzygy_path: OsString,
    pub syzygy_probe_limit: u32,
    pub syzygy_probe_depth: u32,
    pub syzygy_50_move_rule: bool,
    pub own_book: bool,
    pub book_file: PathBuf,
    pub hash_file: PathBuf,
}

impl Settings {
    pub const THREADS: RangeInclusive<usize> = 1..=1024;
    pub const HASH_MEGABYTES: RangeInclusive<usize> = 1..=1 << 25;
    pub const MOVE_OVERHEAD_MILLIS: RangeInclusive<u64> = 0..=10_000;
    pub const MULTI_PV: RangeInclusive<usize> = 1..=256;
    pub const SKILL_LEVEL: RangeInclusive<u32> = 0..=20;
    pub const ELO: RangeInclusive<u32> = 1320..=3190;
    pub const SYZYGY_PROBE_LIMIT: RangeInclusive<u32> = 0..=7;
    pub const SYZYGY_PROBE_DEPTH: RangeInclusive<u32> = 1..=100;
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            threads: 1,
            repeatable: false,
            numa: true,
            hash_megabytes: 16,
            move_overhead: Duration::from_millis(10),
            multi_pv: 1,
            skill_level: *Self::SKILL_LEVEL.end(),
            limit_strength: false,
            elo: 1350,
            use_network: true,
            eval_file: PathBuf::new(),
            syzygy_path: OsString::new(),
            syzygy_probe_limit: *Self::SYZYGY_PROBE_LIMIT.end(),
            syzygy_probe_depth: 1,
            syzygy_50_move_rule: true,
            own_book: false,
            book_file: PathBuf::new(),
            hash_file: PathBuf::new(),
        }
    }
}
