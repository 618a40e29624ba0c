//! Writing a game to a file without destroying anything.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

/// The first of `stem.pgn`, `stem-2.pgn`... that is not taken.
pub fn free_name(stem: &str) -> PathBuf {
    let numbered = (2..).map(|number: u32| format!("{stem}-{number}.pgn"));
    let mut names = std::iter::once(format!("{stem}.pgn")).chain(numbered);
    let free = names.find(|name| fs::symlink_metadata(name).is_err());
    free.unwrap_or_default().into()
}

/// The file that `typed` names, with quotes, escapes and `~` read as a shell would. It is all one
/// name, so spaces and a lone apostrophe need no quotes.
pub fn path_from(typed: &str) -> Result<PathBuf, &'static str> {
    // Where a backslash separates folders, it escapes nothing.
    let typed = typed.replace(std::path::is_separator, "/");
    let name = match shlex::split(&typed).filter(|_| typed.contains(['"', '\'', '\\'])) {
        Some(words) => words.join(" "),
        None if typed.starts_with(['"', '\'']) => return Err("a quote is not closed"),
        None => typed,
    };
    match Path::new(&name).strip_prefix("~") {
        Ok(rest) => Ok(std::env::home_dir()
            .ok_or("there is no home folder")?
            .join(rest)),
        Err(_) if name.is_empty() => Err("the name is empty"),
        Err(_) => Ok(name.into()),
    }
}

/// Fails with `AlreadyExists` rather than overwrite.
pub fn create(path: &Path, text: &[u8]) -> io::Result<()> {
    if fs::symlink_metadata(path).is_ok() {
        permissions_to_keep(path)?;
        return Err(ErrorKind::AlreadyExists.into());
    }
    draft(path, text, None)?.persist_noclobber(path)?;
    Ok(())
}

/// The old file stays whole until the new one is. A link is followed.
pub fn replace(path: &Path, text: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    draft(&path, text, Some(permissions_to_keep(&path)?))?.persist(&path)?;
    Ok(())
}

/// Renaming would replace even a device or a read-only file, so those are refused.
fn permissions_to_keep(path: &Path) -> io::Result<Permissions> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        Err(io::Error::other("it is not an ordinary file"))
    } else if metadata.permissions().readonly() {
        Err(io::Error::other("it is read-only"))
    } else {
        Ok(metadata.permissions())
    }
}

/// A whole file beside `path`, which vanishes unless it is given that name.
fn draft(path: &Path, text: &[u8], permissions: Option<Permissions>) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    // An ordinary file, where a temporary one would be private to its owner.
    let mut draft = Builder::new().make_in(folder, |name| File::create_new(name))?;
    let file = draft.as_file_mut();
    permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
    file.write_all(text)?;
    file.sync_all()?;
    Ok(draft)
}
