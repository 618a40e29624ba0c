//! The engine's settings, and what changing each does.
//!
//! A new one is a field with its default, a variant of [`Setting`], and an arm of [`Engine::set`].
//! A row in `front/options/table.rs` then offers it to clients. The types here are public API.
#![deny(missing_docs)]

use std::borrow::Cow;
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::pool::Pool;
use super::skill::{FULL_LEVEL, RATINGS};
use super::{Engine, ResourceError};
use crate::eval::network::{self, Network, format::NetworkFile};
use crate::platform::OutOfMemory;
use crate::platform::numa::Topology;
use crate::search::SearchConfig;
use crate::tablebase::Tablebases;
use crate::tt::Table;

/// One setting with a new value. [`Settings`] has the ranges.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// How many threads search.
    Threads(usize),
    /// Whether a search to a depth or a node count gives the same result on every run and every
    /// machine, however many threads it has. That costs them some speed.
    Repeatable(bool),
    /// Whether threads are bound to the nodes of a machine that has several.
    Numa(bool),
    /// The size of the transposition table in megabytes. A new size empties it.
    Hash(usize),
    /// The least time to keep back from each move, for delays outside the engine. On a game clock,
    /// more is kept back if moves are seen to cost more.
    MoveOverhead(Duration),
    /// How many of the best moves get a score and a line.
    MultiPv(usize),
    /// From 0, which a beginner can beat, to 20, which is full strength.
    SkillLevel(u32),
    /// Whether [`Setting::Elo`] sets the strength, in place of the skill level.
    LimitStrength(bool),
    /// The rating to play at, on the scale of Stockfish 15.1's `UCI_Elo`.
    Elo(u32),
    /// Whether to evaluate with the network, or else with the classical terms.
    UseNetwork(bool),
    /// The file of the network. Empty for the one that is built in.
    EvalFile(PathBuf),
    /// The folders of Syzygy tables, joined as in `PATH`. Empty for none.
    SyzygyPath(OsString),
    /// The most pieces with which the tables are consulted.
    SyzygyProbeLimit(u32),
    /// The least remaining depth at which the search consults the largest tables in use.
    SyzygyProbeDepth(u32),
    /// Whether a tablebase win that the fifty-move rule spoils counts as a draw.
    Syzygy50MoveRule(bool),
}

/// The value of every [`Setting`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// See [`Setting::Threads`].
    pub threads: usize,
    /// See [`Setting::Repeatable`].
    pub repeatable: bool,
    /// See [`Setting::Numa`].
    pub numa: bool,
    /// See [`Setting::Hash`].
    pub hash_megabytes: usize,
    /// See [`Setting::MoveOverhead`].
    pub move_overhead: Duration,
    /// See [`Setting::MultiPv`].
    pub multi_pv: usize,
    /// See [`Setting::SkillLevel`].
    pub skill_level: u32,
    /// See [`Setting::LimitStrength`].
    pub limit_strength: bool,
    /// See [`Setting::Elo`].
    pub elo: u32,
    /// See [`Setting::UseNetwork`].
    pub use_network: bool,
    /// See [`Setting::EvalFile`].
    pub eval_file: PathBuf,
    /// See [`Setting::SyzygyPath`].
    pub syzygy_path: OsString,
    /// See [`Setting::SyzygyProbeLimit`].
    pub syzygy_probe_limit: u32,
    /// See [`Setting::SyzygyProbeDepth`].
    pub syzygy_probe_depth: u32,
    /// See [`Setting::Syzygy50MoveRule`].
    pub syzygy_50_move_rule: bool,
}

impl Settings {
    /// The range of [`Setting::Threads`].
    pub const THREADS: RangeInclusive<usize> = 1..=1024;
    /// The range of [`Setting::Hash`].
    pub const HASH_MEGABYTES: RangeInclusive<usize> = 1..=1 << 25;
    /// The range of [`Setting::MoveOverhead`], in milliseconds.
    pub const MOVE_OVERHEAD_MILLIS: RangeInclusive<u64> = 0..=10_000;
    /// The range of [`Setting::MultiPv`].
    pub const MULTI_PV: RangeInclusive<usize> = 1..=256;
    /// The range of [`Setting::SkillLevel`].
    pub const SKILL_LEVEL: RangeInclusive<u32> = 0..=FULL_LEVEL;
    /// The range of [`Setting::Elo`].
    pub const ELO: RangeInclusive<u32> = RATINGS;
    /// The range of [`Setting::SyzygyProbeLimit`].
    pub const SYZYGY_PROBE_LIMIT: RangeInclusive<u32> = 0..=7;
    /// The range of [`Setting::SyzygyProbeDepth`].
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
            skill_level: FULL_LEVEL,
            limit_strength: false,
            elo: 1350,
            use_network: true,
            eval_file: PathBuf::new(),
            syzygy_path: OsString::new(),
            syzygy_probe_limit: *Self::SYZYGY_PROBE_LIMIT.end(),
            syzygy_probe_depth: 1,
            syzygy_50_move_rule: true,
        }
    }
}

/// Why a setting keeps its old value.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SettingError {
    /// The value is outside the setting's range.
    #[error("{name} must be from {} to {}, not {value}", range.start(), range.end())]
    #[non_exhaustive]
    OutOfRange {
        /// The setting, as [`Setting`] spells it.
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
}

fn within<T: Copy + PartialOrd + TryInto<u64>>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<T, SettingError> {
    let wide = |number: T| number.try_into().unwrap_or(u64::MAX);
    if range.contains(&value) {
        return Ok(value);
    }
    Err(SettingError::OutOfRange {
        name,
        range: wide(*range.start())..=wide(*range.end()),
        value: wide(value),
    })
}

impl Engine {
    /// The present value of every setting.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Returns any messages for the user. Setting an unchanged value costs nothing.
    pub fn set(&mut self, setting: Setting) -> Result<Vec<String>, SettingError> {
        let settings = &mut self.settings;
        match setting {
            Setting::Threads(count) => self.set_threads(
                within("Threads", count, Settings::THREADS)?,
                self.settings.numa,
            )?,
            Setting::Repeatable(is_repeatable) => settings.repeatable = is_repeatable,
            Setting::Numa(may_bind) => self.set_threads(self.settings.threads, may_bind)?,
            Setting::Hash(megabytes) => self
                .set_hash(within("Hash", megabytes, Settings::HASH_MEGABYTES)?)
                .map_err(ResourceError::from)?,
            Setting::MoveOverhead(time) => {
                let millis = time.as_millis().try_into().unwrap_or(u64::MAX);
                within("MoveOverhead", millis, Settings::MOVE_OVERHEAD_MILLIS)?;
                settings.move_overhead = time;
            }
            Setting::MultiPv(lines) => {
                settings.multi_pv = within("MultiPv", lines, Settings::MULTI_PV)?
            }
            Setting::SkillLevel(level) => {
                settings.skill_level = within("SkillLevel", level, Settings::SKILL_LEVEL)?
            }
            Setting::LimitStrength(is_limited) => settings.limit_strength = is_limited,
            Setting::Elo(elo) => settings.elo = within("Elo", elo, Settings::ELO)?,
            Setting::UseNetwork(use_network) => self.set_evaluation(use_network),
            Setting::EvalFile(path) => self.set_network(path)?,
            Setting::SyzygyPath(folders) => return Ok(self.set_tablebases(folders)),
            Setting::SyzygyProbeLimit(men) => {
                settings.syzygy_probe_limit =
                    within("SyzygyProbeLimit", men, Settings::SYZYGY_PROBE_LIMIT)?
            }
            Setting::SyzygyProbeDepth(depth) => {
                settings.syzygy_probe_depth =
                    within("SyzygyProbeDepth", depth, Settings::SYZYGY_PROBE_DEPTH)?
            }
            Setting::Syzygy50MoveRule(is_on) => {
                // The table holds scores that were found under the other rule.
                if std::mem::replace(&mut settings.syzygy_50_move_rule, is_on) != is_on
                    && self.tablebases.is_some()
                {
                    self.new_game();
                }
            }
        }
        Ok(Vec::new())
    }

    /// What a search takes from the settings.
    pub(super) fn search_config(&self) -> SearchConfig {
        SearchConfig {
            threads: self.settings.threads,
            is_repeatable: self.settings.repeatable,
            lines: self.settings.multi_pv,
            overhead: self.settings.move_overhead,
            network: self.settings.use_network.then(|| self.network.clone()),
            tablebases: self.tablebases.clone(),
            probe_limit: self.settings.syzygy_probe_limit,
            probe_depth: self.settings.syzygy_probe_depth as i32,
            has_fifty_move_rule: self.settings.syzygy_50_move_rule,
        }
    }

    fn set_threads(&mut self, count: usize, may_bind: bool) -> Result<(), ResourceError> {
        if (self.settings.threads, self.settings.numa) == (count, may_bind) {
            return Ok(());
        }
        self.stop_and_wait();
        let binding = may_bind
            .then(Topology::detect)
            .filter(|nodes| nodes.is_worth_binding(count));
        let has_moved = binding != self.pool.binding;
        if has_moved {
            self.pool = Pool::new(self.pool.path, binding, count)?;
        } else {
            self.pool.resize(count)?;
        }
        (self.settings.threads, self.settings.numa) = (count, may_bind);
        if has_moved || self.pool.binding.is_some() {
            // Only new pages can be spread among the nodes. Without room for them, the old serve.
            let _ = self.replace_table(self.settings.hash_megabytes);
        }
        Ok(())
    }

    fn set_hash(&mut self, wanted: usize) -> Result<(), OutOfMemory> {
        let old = self.settings.hash_megabytes;
        if wanted == old {
            return Ok(());
        }
        let Err(refusal) = self.replace_table(wanted) else {
            return Ok(());
        };
        // There may be room once the old table has gone. Make sure of that before giving it up.
        if wanted > old && Table::new(wanted - old).is_err() {
            return Err(refusal);
        }
        self.replace_table(1)?;
        self.replace_table(wanted)
            .inspect_err(|_| _ = self.replace_table(old))
    }

    /// The new table takes up memory only once it is cleared, after the old one has gone.
    fn replace_table(&mut self, megabytes: usize) -> Result<(), OutOfMemory> {
        self.stop_and_wait();
        self.table = Arc::new(Table::new(megabytes)?);
        self.settings.hash_megabytes = megabytes;
        self.clear_table();
        Ok(())
    }

    /// The table caches evaluations, and those of the other kind would mislead.
    fn set_evaluation(&mut self, use_network: bool) {
        if std::mem::replace(&mut self.settings.use_network, use_network) != use_network {
            self.new_game();
        }
    }

    /// The network that searches use, unless the classical evaluation is chosen.
    pub fn network(&self) -> &Arc<Network> {
        &self.network
    }

    /// The file may have changed since it was last set, so its bytes are compared.
    fn set_network(&mut self, path: PathBuf) -> Result<(), SettingError> {
        let known = &*self.network_file;
        let is_as_long = |file: std::fs::Metadata| file.len() == known.len() as u64;
        if path.as_os_str().is_empty() {
            self.adopt_network(Network::embedded(), network::FILE.into());
        } else if !(path.metadata().is_ok_and(is_as_long)
            && std::fs::read(&path).is_ok_and(|bytes| bytes == known))
        {
            let file = NetworkFile::read(&path).map_err(|cause| SettingError::Network {
                path: path.clone(),
                cause: cause.to_string(),
            })?;
            self.adopt_network(Arc::new(Network::new(&file)), file.to_bytes().into());
        }
        self.settings.eval_file = path;
        Ok(())
    }

    fn adopt_network(&mut self, network: Arc<Network>, file: Cow<'static, [u8]>) {
        if !Arc::ptr_eq(&network, &self.network) && file != self.network_file {
            (self.network, self.network_file) = (network, file);
            self.new_game();
        }
    }

    fn set_tablebases(&mut self, folders: OsString) -> Vec<String> {
        if self.settings.syzygy_path == folders && (self.tablebases.is_some() || folders.is_empty())
        {
            return Vec::new();
        }
        self.stop_and_wait();
        (self.tablebases, self.settings.syzygy_path) = (None, folders);
        if self.settings.syzygy_path.is_empty() {
            return Vec::new();
        }
        let (tables, messages) = Tablebases::open(&self.settings.syzygy_path);
        self.tablebases = tables.map(Arc::new);
        messages
    }
}
