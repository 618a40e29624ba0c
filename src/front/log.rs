//! Speaking to the client, and the copy of the conversation that `Debug Log File` keeps.

use std::fmt::Display;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use time::OffsetDateTime;

use crate::notation::{printable, printable_lines};

/// Writes a line to standard error. If that fails, there is nobody left to tell.
pub fn warn(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

/// Standard output, and the file that the conversation is copied to, if any.
#[derive(Clone, Default)]
pub struct Log(Option<Arc<File>>);

impl Log {
    pub fn append_to(path: &Path) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        // A pipe that nobody reads is then refused, and a full one loses lines rather than time.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
        let file = options.append(true).create(true).open(path)?;
        Ok(Self(Some(Arc::new(file))))
    }

    /// Sends `text` and a newline to the client, in one write.
    pub fn say(&self, text: impl Display) -> io::Result<()> {
        let text = printable_lines(&format!("{text}\n"));
        io::stdout().write_all(text.as_bytes())?;
        text.lines().for_each(|line| self.note("<<", line));
        Ok(())
    }

    pub fn note(&self, direction: &str, line: impl Display) {
        if let Some(mut file) = self.0.as_deref() {
            // A full disk is no reason to lose the game.
            let _ = file.write_all(format!("{} {direction} {line}\n", timestamp()).as_bytes());
        }
    }
}

fn timestamp() -> String {
    let now = OffsetDateTime::UNIX_EPOCH + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let (hour, minute, second, milli) = now.to_hms_milli();
    let date = now.date();
    format!("{date}T{hour:02}:{minute:02}:{second:02}.{milli:03}Z")
}
