//! What changing each setting does.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Arc;

use super::book::Book;
use super::pool::Pool;
use super::{Engine, ResourceError, Setting, SettingError, Settings};
use crate::eval::network::{self, Network, format::NetworkFile};
use crate::platform::OutOfMemory;
use crate::platform::numa::Topology;
use crate::search::{Resumption, SearchConfig};
use crate::tablebase::Tablebases;
use crate::tt::Table;

impl Engine {
    /// The present value of every setting.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Returns any messages for the user. Setting an unchanged value costs nothing.
    pub fn set(&mut self, setting: Setting) -> Result<Vec<String>, SettingError> {
        let (new, mut messages) = (self.settings.clone().with(setting.clone())?, Vec::new());
        match setting {
            Setting::Threads(_) | Setting::Numa(_) => self.set_threads(new.threads, new.numa)?,
            Setting::Hash(megabytes) => self.set_hash(megabytes).map_err(ResourceError::from)?,
            // The table holds scores, and those of the other evaluation or rule would mislead.
            Setting::UseNetwork(_) | Setting::Syzygy50MoveRule(_) if new != self.settings => {
                self.clear_hash()
            }
            Setting::EvalFile(path) => self.set_network(path)?,
            Setting::SyzygyPath(folders) => messages = self.set_tablebases(&folders),
            Setting::BookFile(path) => self.set_book(path)?,
            _ => {}
        }
        self.settings = new;
        Ok(messages)
    }

    /// What a search takes from the settings.
    pub(super) fn search_config(&self) -> SearchConfig {
        SearchConfig {
            threads: self.settings.threads,
            is_repeatable: self.settings.repeatable,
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
            path,
            cause: cause.to_string(),
        })?;
        Ok(())
    }

    fn set_tablebases(&mut self, folders: &OsStr) -> Vec<String> {
        let tables = self.tablebases.as_deref();
        let is_current = tables.map_or(folders.is_empty(), |it| it.is_current(folders));
        if is_current && self.settings.syzygy_path == folders {
            return Vec::new();
        }
        self.stop_and_wait();
        self.tablebases = None;
        if folders.is_empty() {
            return Vec::new();
        }
        let (tables, messages) = Tablebases::open(folders);
        self.tablebases = tables.map(|it| Arc::new(it.with_built_in()));
        messages
    }
}
