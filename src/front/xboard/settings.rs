//! The XBoard commands that set something, and so neither start nor end a turn.

use super::Session;
use super::timing::parse_time;
use crate::front::line::Line;

impl Session {
    /// None if `verb` is not such a command; otherwise whether its arguments made sense.
    pub(super) fn configure(
        &mut self,
        verb: &str,
        arguments: &str,
        line: &Line,
    ) -> Option<Result<Vec<String>, String>> {
        if matches!(verb, "easy" | "level" | "st" | "sd" | "nps") {
            self.reconsider_pondering();
        }
        let timing = &mut self.timing;
        let understood = match verb {
            "post" | "nopost" => {
                self.shows_thinking = verb == "post";
                Some(())
            }
            "hard" | "easy" => {
                self.may_ponder = verb == "hard";
                Some(())
            }
            "level" => timing.set_level(arguments, self.record.plies()),
            "st" => parse_time(arguments, 1.0).map(|time| timing.per_move = Some(time)),
            "sd" => arguments
                .parse()
                .ok()
                .map(|depth| timing.depth = Some(depth)),
            "nps" => arguments
                .parse()
                .ok()
                .map(|rate| timing.node_rate = Some(rate).filter(|&rate| rate > 0)),
            "time" => parse_time(arguments, 0.01).map(|time| timing.set_time(time)),
            "cores" => return Some(self.set_option("Threads", arguments, line)),
            "memory" => return Some(self.set_option("Hash", arguments, line)),
            "egtpath" => match arguments.split_once(char::is_whitespace) {
                Some(("syzygy", folders)) => {
                    return Some(self.set_option("SyzygyPath", folders.trim(), line));
                }
                _ => return Some(Err("only syzygy tables are supported".into())),
            },
            "option" => {
                let (name, value) = arguments.split_once('=').unwrap_or((arguments, ""));
                return Some(self.set_option(name.trim(), value.trim(), line));
            }
            "variant" if matches!(arguments, "normal" | "fischerandom") => {
                self.interrupt();
                self.options.chess960 = arguments != "normal";
                Some(())
            }
            "variant" => return Some(Err("unsupported variant".into())),
            "xboard" | "accepted" | "rejected" | "random" | "computer" | "name" | "rating"
            | "ics" | "otim" | "draw" => Some(()),
            _ => return None,
        };
        Some(understood.map(|()| Vec::new()).ok_or("bad number".into()))
    }

    fn set_option(&mut self, name: &str, value: &str, line: &Line) -> Result<Vec<String>, String> {
        self.interrupt();
        self.options.set(&mut self.engine, name, value, line)
    }
}
