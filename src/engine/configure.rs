//! What changing each setting does.

use std::borrow::Cow;
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use super::book::Book;
use super::pool::Pool;
use super::{Engine, ResourceError, Setting, Settings};
use crate::eval::network::{self, Network, format::NetworkFile};
use crate::platform::OutOfMemory;
use crate::platform::numa::Topology;
use crate::search::{Resumption, SearchConfig};
use crate::tablebase::Tablebases;
use crate::tt::Table;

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
                if std::mem::replace(&mut settings.syzygy_50_move_rule, is_on) != is_on {
                    self.clear_hash();
                }
            }
            Setting::OwnBook(is_on) => settings.own_book = is_on,
            Setting::BookFile(path) => self.set_book(path)?,
            Setting::HashFile(path) => settings.hash_file = path,
        }
        Ok(Vec::new())
    }

    /// What a search takes from the settings.
    pub(super) fn search_config(&self) -> SearchConfig {
        SearchConfig {
            threads: self.settings.threads,
            is_repeatable: self.settings.repeatable,
            corrections: self.pool.corrections.clone(),
            lines: self.settings.multi_pv,
            overhead: self.settings.move_overhead,
            network: self.settings.use_network.then(|| self.network.clone()),
            tablebases: self
                .tablebases
                .clone()
                .or_else(|| Some(Tablebases::built_in())),
            probe_limit: self.settings.syzygy_probe_limit,
            probe_depth: self.settings.syzygy_probe_depth as i32,
            has_fifty_move_rule: self.settings.syzygy_50_move_rule,
            resumption: Resumption::None,
            promise: None,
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

    /// The table holds scores, and those of the other evaluation would mislead.
    fn set_evaluation(&mut self, use_network: bool) {
        if std::mem::replace(&mut self.settings.use_network, use_network) != use_network {
            self.clear_hash();
        }
    }

    /// The network that searches use, unless the classical evaluation is chosen.
    pub fn network(&self) -> &Arc<Network> {
        &self.network
    }

    /// The file of the network that searches use, if they use one.
    pub fn network_file(&self) -> Option<&[u8]> {
        self.settings.use_network.then_some(&self.network_file)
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
            self.clear_hash();
        }
    }

    fn set_book(&mut self, path: PathBuf) -> Result<(), SettingError> {
        let opened = (!path.as_os_str().is_empty()).then(|| Book::open(&path));
        self.book = opened.transpose().map_err(|cause| SettingError::Book {
            path: path.clone(),
            cause: cause.to_string(),
        })?;
        self.settings.book_file = path;
        Ok(())
    }

    fn set_tablebases(&mut self, folders: OsString) -> Vec<String> {
        let is_current = |tables: &Tablebases| tables.is_current(&folders);
        if self.settings.syzygy_path == folders
            && self
                .tablebases
                .as_deref()
                .map_or(folders.is_empty(), is_current)
        {
            return Vec::new();
        }
        self.stop_and_wait();
        (self.tablebases, self.settings.syzygy_path) = (None, folders);
        if self.settings.syzygy_path.is_empty() {
            return Vec::new();
        }
        let (tables, messages) = Tablebases::open(&self.settings.syzygy_path);
        self.tablebases = tables.map(|it| Arc::new(it.with_built_in()));
        messages
    }
}
