//! Looks over tablebase folders before they are loaded, to say what is wrong with them.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::PathBuf;

use super::integrity::{Material, is_whole};

/// How many problems of one kind are named before the rest are only counted.
const NAMED: usize = 5;

pub struct Survey {
    /// The folders that can be read.
    pub folders: Vec<PathBuf>,
    /// How many sound win/draw/loss tables they hold.
    pub result_tables: usize,
    pub damaged: Vec<Material>,
    pub messages: Vec<String>,
}

pub fn survey(list: &OsStr) -> Survey {
    let (mut folders, mut messages, mut damaged) = (Vec::new(), Vec::new(), Vec::new());
    let (mut results, mut distances) = (BTreeSet::new(), BTreeSet::new());
    for folder in std::env::split_paths(list).filter(|folder| !folder.as_os_str().is_empty()) {
        let files = match std::fs::read_dir(&folder) {
            Ok(files) => files,
            Err(cause) => {
                messages.push(format!(
                    "cannot read the Syzygy folder {}: {cause}",
                    folder.display()
                ));
                continue;
            }
        };
        for path in files.flatten().map(|file| file.path()) {
            let name = path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let kind = path.extension().and_then(OsStr::to_str);
            let (Some(material), Some(kind @ ("rtbw" | "rtbz"))) =
                (Material::from_name(&name), kind)
            else {
                continue;
            };
            if !is_whole(&path, material, kind == "rtbw").unwrap_or(false) {
                damaged.push((path.display().to_string(), material));
            } else if kind == "rtbw" {
                results.insert(name);
            } else {
                distances.insert(name);
            }
        }
        folders.push(folder);
    }
    let (damaged_paths, damaged): (Vec<_>, _) = damaged.into_iter().unzip();
    let lacking: Vec<_> = results
        .difference(&distances)
        .map(|name| format!("{name}.rtbz"))
        .collect();
    messages.extend(complaint(
        "Syzygy tables that are truncated or unreadable",
        &damaged_paths,
    ));
    messages.extend(complaint(
        "Syzygy distance tables that are missing",
        &lacking,
    ));
    Survey {
        folders,
        result_tables: results.len(),
        damaged,
        messages,
    }
}

fn complaint(kind: &str, names: &[String]) -> Option<String> {
    let more = if names.len() > NAMED {
        format!(" and {} more", names.len() - NAMED)
    } else {
        String::new()
    };
    (!names.is_empty()).then(|| {
        format!(
            "{kind}: {}{more}",
            names[..names.len().min(NAMED)].join(", ")
        )
    })
}
