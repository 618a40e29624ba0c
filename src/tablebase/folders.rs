//! Finding the tables in a list of folders.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use super::Tablebases;
use super::file::TableFile;
use super::material::Material;
use super::table::Kind;

/// How many missing tables are named before the rest are only counted.
const NAMED: usize = 5;
/// Every ending leads to the tables of so few men, and they are small. They are opened ahead of
/// need, for as long as a client can be kept waiting.
const OPENED_EARLY: usize = 4;
const TIME_TO_OPEN: Duration = Duration::from_millis(250);

/// A file that is meant as a table.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Listed {
    path: PathBuf,
    kind: Kind,
    /// Its length and time, which show that a download has gone on.
    stamp: Option<(u64, SystemTime)>,
}

impl Tablebases {
    /// Finds the tables in `folders`, a list in the form of `PATH`, by their names. The messages
    /// say what was found, and what was wrong.
    pub fn open(folders: &OsStr) -> (Option<Self>, Vec<String>) {
        let (mut tables, started) = (Self::default(), Instant::now());
        for folder in split(folders) {
            match tables_in(&folder) {
                Ok(files) => files.into_iter().for_each(|file| tables.add(file)),
                Err(cause) => tables.messages.push(format!(
                    "cannot read the Syzygy folder {}: {cause}",
                    folder.display()
                )),
            }
        }
        for &(kind, material) in tables.files.keys() {
            if material.men() <= OPENED_EARLY && started.elapsed() < TIME_TO_OPEN {
                tables.file(kind, material);
            }
        }
        let mut messages = tables.take_messages();
        messages.extend(tables.lacking_distances());
        let Some(most_men) = tables.endings().map(Material::men).max() else {
            messages.push("no Syzygy tables found".into());
            return (None, messages);
        };
        tables.most_men = most_men as u32;
        let count = tables.endings().count();
        messages.push(format!(
            "found {count} Syzygy tables of up to {most_men} men"
        ));
        (Some(tables), messages)
    }

    /// Whether `folders` hold just the files that were found, unchanged.
    pub fn is_current(&self, folders: &OsStr) -> bool {
        let now = split(folders).flat_map(|folder| tables_in(&folder).unwrap_or_default());
        Vec::from_iter(now) == self.listed
    }

    fn add(&mut self, file: Listed) {
        let (path, kind) = (file.path.clone(), file.kind);
        self.listed.push(file);
        let name = path.file_stem().and_then(OsStr::to_str);
        if let Some(named) = name.and_then(Material::from_name) {
            let file = TableFile::new(path, kind, named, self.messages.clone());
            let copies = self.files.entry((kind, named.canonical())).or_default();
            copies.push(Arc::new(file));
        } else {
            self.messages.push(format!(
                "left out the Syzygy table {}: not named after an ending",
                path.display()
            ));
        }
    }

    /// Those that have a table of results.
    fn endings(&self) -> impl Iterator<Item = Material> {
        let keys = self.files.keys().copied();
        keys.filter(|&(kind, material)| kind == Kind::Wdl && self.has(kind, material))
            .map(|(_, material)| material)
    }

    fn has(&self, kind: Kind, material: Material) -> bool {
        let copies = self.files.get(&(kind, material));
        copies.is_some_and(|copies| copies.iter().any(|file| !file.is_left_out()))
    }

    fn lacking_distances(&self) -> Option<String> {
        let names: Vec<_> = self
            .endings()
            .filter(|&material| !self.has(Kind::Dtz, material))
            .map(|material| Kind::Dtz.file_name(material))
            .collect();
        let (named, others) = names.split_at(names.len().min(NAMED));
        let more = match others.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let named = named.join(", ");
        (!names.is_empty())
            .then(|| format!("Syzygy distance tables that are missing: {named}{more}"))
    }
}

fn split(folders: &OsStr) -> impl Iterator<Item = PathBuf> {
    std::env::split_paths(folders).filter(|it| !it.as_os_str().is_empty())
}

fn tables_in(folder: &Path) -> io::Result<Vec<Listed>> {
    let mut files = Vec::new();
    for file in std::fs::read_dir(folder)? {
        let path = file?.path();
        let extension = path.extension().unwrap_or_default();
        let is_meant = |kind: &Kind| extension.eq_ignore_ascii_case(kind.extension());
        if let Some(kind) = [Kind::Wdl, Kind::Dtz].into_iter().find(is_meant) {
            let stamp = path
                .metadata()
                .and_then(|it| Ok((it.len(), it.modified()?)))
                .ok();
            files.push(Listed { path, kind, stamp });
        }
    }
    files.sort();
    Ok(files)
}
