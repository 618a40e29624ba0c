//! Looks over tablebase folders before they are loaded, to say what is wrong with them.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// How many problems of one kind are named before the rest are only counted.
const NAMED: usize = 5;

pub struct Survey {
    /// The folders that are safe to load.
    pub folders: Vec<PathBuf>,
    /// How many sound win/draw/loss tables they hold.
    pub result_tables: usize,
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
            let (found, magic) = match path.extension().and_then(OsStr::to_str) {
                Some("rtbw") => (&mut results, [0x71, 0xe8, 0x23, 0x5d]),
                Some("rtbz") => (&mut distances, [0xd7, 0x66, 0x0c, 0xa5]),
                _ => continue,
            };
            if is_sound(&path, magic).unwrap_or(false) {
                found.insert(
                    path.file_stem()
                        .unwrap_or_default()
                        .to_string_lossy()
                        .into_owned(),
                );
            } else {
                damaged.push(path.display().to_string());
            }
        }
        folders.push(folder);
    }
    let lacking: Vec<_> = results
        .difference(&distances)
        .map(|name| format!("{name}.rtbz"))
        .collect();
    messages.extend(complaint(
        "Syzygy tables that are truncated or unreadable",
        &damaged,
    ));
    messages.extend(complaint(
        "Syzygy distance tables that are missing",
        &lacking,
    ));
    Survey {
        folders,
        result_tables: results.len(),
        messages,
    }
}

/// Every table starts with its magic number and is a 16-byte checksum longer than a multiple of 64.
fn is_sound(path: &Path, magic: [u8; 4]) -> std::io::Result<bool> {
    let (mut file, mut start) = (File::open(path)?, [0; 4]);
    file.read_exact(&mut start)?;
    Ok(start == magic && file.metadata()?.len() % 64 == 16)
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
