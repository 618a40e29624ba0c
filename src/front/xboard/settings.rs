//! The XBoard commands that set something, and so neither start nor end a turn.

use std::io;

use super::{Session, split_verb};
use crate::front::line::Line;

impl Session {
    /// A line that is not such a command is taken for a move.
    pub(super) fn configure(&mut self, verb: &str, arguments: &str, line: &Line) -> io::Result<()> {
        if matches!(verb, "easy" | "level" | "st" | "sd" | "nps") {
            self.reconsider_pondering();
        }
        match verb {
            "post" | "nopost" => self.shows_thinking = verb == "post",
            "hard" | "easy" => self.may_ponder = verb == "hard",
            "level" | "st" | "sd" | "nps" | "time" => {
                let understood = self.timing.set(verb, arguments, self.record.plies());
                understood.map_or_else(|| self.refuse(verb, "bad number"), Ok)?
            }
            "cores" => self.set_option("Threads", arguments, line)?,
            "memory" => self.set_option("Hash", arguments, line)?,
            "egtpath" => match arguments.split_once(char::is_whitespace) {
                Some(("syzygy", folders)) => self.set_option("SyzygyPath", folders.trim(), line)?,
                _ => self.refuse(verb, "only syzygy tables are supported")?,
            },
            "option" => {
                let (name, value) = arguments.split_once('=').unwrap_or((arguments, ""));
                self.set_option(name.trim(), value.trim(), line)?
            }
            "variant" if matches!(arguments, "normal" | "fischerandom") => {
                self.interrupt();
                self.options.chess960 = arguments != "normal";
            }
            "variant" => self.refuse(verb, "unsupported variant")?,
            "xboard" | "accepted" | "rejected" | "random" | "computer" | "name" | "rating"
            | "ics" | "otim" | "draw" => {}
            _ => self.take_move(&line.text, false)?,
        }
        Ok(())
    }

    fn set_option(&mut self, name: &str, value: &str, line: &Line) -> io::Result<()> {
        self.interrupt();
        match self.options.set(&mut self.engine, name, value, line) {
            Ok(messages) => self.tell(messages),
            Err(cause) => self.refuse(split_verb(&line.text).0, cause),
        }
    }
}
