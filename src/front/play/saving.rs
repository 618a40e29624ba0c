//! Writing a game to a file without destroying anything.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// The first of `game.pgn`, `game-2.pgn`... that is not taken.
pub fn free_name() -> String {
    let name = |number: u32| {
        if number == 1 {
            "game.pgn".into()
        } else {
            format!("game-{number}.pgn")
        }
    };
    (1..)
        .map(name)
        .find(|name: &String| !Path::new(name).exists())
        .unwrap_or_default()
}

/// Fails with `AlreadyExists` rather than overwrite.
pub fn create(path: &str, text: &str) -> io::Result<()> {
    File::create_new(path)?.write_all(text.as_bytes())
}

/// The old file stays whole until the new one is.
pub fn replace(path: &str, text: &str) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    let draft = path.with_added_extension(format!("{}.partial", std::process::id()));
    let replaced = fs::write(&draft, text).and_then(|()| fs::rename(&draft, &path));
    if replaced.is_err() {
        let _ = fs::remove_file(&draft);
    }
    replaced
}
