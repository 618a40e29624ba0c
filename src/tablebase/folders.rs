//! Loading the tables in a list of folders, and saying what is wrong with them.

use std::collections::btree_map::Entry;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use super::Tablebases;
use super::bytes::Fault;
use super::material::Material;
use super::table::{Kind, Table};

/// How many missing tables are named before the rest are only counted.
const NAMED: usize = 5;

impl Tablebases {
    /// Loads the sound tables in `folders`, a list in the form of `PATH`. The messages say what was
    /// found, and what was wrong.
    pub fn open(folders: &OsStr) -> (Option<Self>, Vec<String>) {
        if cfg!(not(feature = "syzygy")) {
            let message = "Syzygy tables not loaded: this build lacks the syzygy feature";
            return (None, vec![message.into()]);
        }
        let (mut tables, mut messages) = (Self::default(), Vec::new());
        let folders = std::env::split_paths(folders).filter(|it| !it.as_os_str().is_empty());
        for folder in folders {
            let paths = files_in(&folder).unwrap_or_else(|cause| {
                let folder = folder.display();
                messages.push(format!("cannot read the Syzygy folder {folder}: {cause}"));
                Vec::new()
            });
            for path in paths {
                if let Err(fault) = tables.add(&path) {
                    let path = path.display();
                    messages.push(format!("left out the Syzygy table {path}: {fault}"));
                }
            }
        }
        messages.extend(tables.lacking_distances());
        let Some(most_men) = tables.wdl.keys().map(|material| material.men()).max() else {
            messages.push("no Syzygy tables found".into());
            return (None, messages);
        };
        tables.most_men = most_men as u32;
        let count = tables.wdl.len();
        messages.push(format!(
            "found {count} Syzygy tables of up to {most_men} men"
        ));
        (Some(tables), messages)
    }

    /// Passes over a file that is not meant as a table, and a second copy.
    fn add(&mut self, path: &Path) -> Result<(), Fault> {
        let extension = path.extension().unwrap_or_default();
        let kinds = [(Kind::Wdl, &mut self.wdl), (Kind::Dtz, &mut self.dtz)];
        for (kind, tables) in kinds {
            if extension.eq_ignore_ascii_case(kind.extension()) {
                let name = path.file_stem().and_then(OsStr::to_str);
                let named = name.and_then(Material::from_name).ok_or(Fault::Misnamed)?;
                if let Entry::Vacant(slot) = tables.entry(named.canonical()) {
                    slot.insert(Table::open(path, kind, named)?);
                }
            }
        }
        Ok(())
    }

    fn lacking_distances(&self) -> Option<String> {
        let lacking = self
            .wdl
            .iter()
            .filter(|(key, _)| !self.dtz.contains_key(key));
        let names: Vec<_> = lacking
            .map(|(_, table)| format!("{}.{}", table.material(), Kind::Dtz.extension()))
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

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = std::fs::read_dir(folder)?.map(|file| Ok(file?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
