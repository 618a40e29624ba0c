//! The file that a client means by a path.

use std::ffi::OsString;
use std::path::PathBuf;

/// A line that is not UTF-8 is read as Latin-1, in which cutechess writes a name that is UTF-8 on
/// disk. On an older disk the bytes that were sent are the name itself, so this looks for both.
#[cfg(unix)]
pub fn meant_by(text: &str) -> PathBuf {
    use std::os::unix::ffi::OsStringExt;
    /// No system follows a longer path.
    const LONGEST: usize = 4096;

    let bytes: Option<Vec<u8>> = text.chars().map(|letter| letter.try_into().ok()).collect();
    let as_sent = bytes.filter(|bytes| bytes.len() <= LONGEST && !bytes.is_ascii());
    let missing_parts = |path: &PathBuf| path.ancestors().take_while(|it| !it.exists()).count();
    let decoded = PathBuf::from(text);
    match as_sent.map(|bytes| OsString::from_vec(bytes).into()) {
        Some(as_sent) if missing_parts(&as_sent) < missing_parts(&decoded) => as_sent,
        _ => decoded,
    }
}

#[cfg(not(unix))]
pub fn meant_by(text: &str) -> PathBuf {
    text.into()
}

/// The same for each folder of a list in the form of `PATH`.
pub fn list_meant_by(text: &str) -> OsString {
    let folders = std::env::split_paths(text).map(|folder| meant_by(&folder.to_string_lossy()));
    std::env::join_paths(folders).unwrap_or_else(|_| text.into())
}
