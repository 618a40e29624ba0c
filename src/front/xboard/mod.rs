//! The XBoard protocol, version 2.
//!
//! Commands change the game and the engine's role in it. After each, [`Session::resume`] starts
//! whatever search the new state calls for.

mod output;
mod record;
mod searches;
mod settings;
mod timing;

use std::fmt::Display;
use std::io;

use super::console::{Console, Event};
use super::line::Line;
use super::queue::Urgency;
use crate::chess::{Color, Move};
use crate::engine::Engine;
use crate::front::options::Options;
use crate::notation::san::{self, MoveError};
use crate::notation::{fen, quoted};
use record::{PASS, Record};
use searches::{Activity, Search};
use timing::Timing;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Force mode: only keep track of the moves.
    Observer,
    Player(Color),
    Analyst,
}

struct Session {
    engine: Engine,
    options: Options,
    console: Console,
    record: Record,
    /// Set by a rejected `setboard`, until there is a position again.
    is_board_lost: bool,
    role: Role,
    search: Option<Search>,
    timing: Timing,
    shows_thinking: bool,
    may_ponder: bool,
    expected_reply: Option<Move>,
    has_quit: bool,
}

/// Serves a client that has said `xboard`, until `quit` or the end of input.
pub fn serve(engine: Engine, mut console: Console) -> io::Result<()> {
    console.urgency_of = urgency_of;
    let mut session = Session {
        engine,
        options: Options::default(),
        console,
        record: Record::default(),
        is_board_lost: false,
        role: Role::Player(Color::Black),
        search: None,
        timing: Timing::default(),
        shows_thinking: false,
        may_ponder: false,
        expected_reply: None,
        has_quit: false,
    };
    while !session.has_quit {
        let is_thinking = session.activity() == Some(Activity::Thinking);
        let (engine, log) = (Some(&session.engine), &session.options.log);
        let event = session.console.next_event(engine, log, is_thinking);
        session.tell(session.engine.take_messages())?;
        match event {
            Event::Line(Ok(line)) => session.execute(&line)?,
            Event::Line(Err(cause)) => session.refuse("...", cause)?,
            Event::Report(report) => session.take_report(report)?,
            Event::Abandon => session.interrupt(),
            Event::EndOfInput => session.has_quit = true,
        }
        session.resume()?;
    }
    Ok(())
}

fn split_verb(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace)
        .map_or((line, ""), |(verb, rest)| (verb, rest.trim()))
}

/// This matters only while the engine is to move. Nothing waits for pondering or analysis.
fn urgency_of(line: &str) -> Urgency {
    match split_verb(line).0 {
        "?" => Urgency::Stops,
        "force" | "new" | "result" | "quit" | "undo" | "remove" | "setboard" | "analyze" => {
            Urgency::Abandons
        }
        "post" | "nopost" => Urgency::Concurrent,
        "go" | "usermove" => Urgency::Starts,
        _ => Urgency::Waits,
    }
}

impl Session {
    fn execute(&mut self, line: &Line) -> io::Result<()> {
        let (verb, arguments) = split_verb(&line.text);
        let to_move = self.record.position().side_to_move();
        match verb {
            "protover" => self.say(output::features())?,
            "ping" => self.say(format_args!("pong {arguments}"))?,
            "usermove" => self.take_move(arguments, true)?,
            "setboard" => self.set_board(arguments)?,
            "exclude" | "include" => self.restrict(verb, arguments)?,
            "hint" => self.hint()?,
            "bk" => {
                let position = self.record.position();
                self.say(output::book(position, &self.engine.book_moves(position)))?
            }
            "." => self.report_status()?,
            // The console has stopped the search, if there was one.
            "?" => {}
            "quit" => self.has_quit = true,
            "new" => self.new_game(),
            "force" | "result" | "exit" => self.take_role(Role::Observer),
            "analyze" => self.take_role(Role::Analyst),
            "playother" => self.take_role(Role::Player(!to_move)),
            "go" if self.is_board_lost => self.refuse(verb, "no legal position")?,
            "go" => {
                self.take_role(Role::Player(to_move));
                self.claim_result()?;
            }
            "undo" | "remove" => self.take_back(verb)?,
            _ => self.configure(verb, arguments, line)?,
        }
        Ok(())
    }

    fn take_role(&mut self, role: Role) {
        self.interrupt();
        if self.role == Role::Analyst && role != Role::Analyst {
            self.record.excluded.clear();
        }
        self.role = role;
    }

    fn new_game(&mut self) {
        self.take_role(if self.role == Role::Analyst {
            Role::Analyst
        } else {
            Role::Player(Color::Black)
        });
        self.options.chess960 = false;
        (self.record, self.is_board_lost) = (Record::default(), false);
        self.timing.new_game();
        self.engine.new_game();
    }

    fn set_board(&mut self, text: &str) -> io::Result<()> {
        self.interrupt();
        let position = fen::read(text, Some(self.options.chess960));
        self.is_board_lost = position.is_err();
        match position {
            Ok((position, repair)) => {
                (self.record, self.timing.first_ply) = (Record::new(position), 0);
                self.tell(repair)
            }
            Err(cause) => self.say(format_args!("tellusererror Illegal position: {cause}")),
        }
    }

    fn take_back(&mut self, verb: &str) -> io::Result<()> {
        let plies = if verb == "undo" { 1 } else { 2 };
        if self.record.plies() < plies {
            return self.refuse(verb, "no move to take back");
        }
        self.interrupt();
        (0..plies).for_each(|_| self.record.undo());
        Ok(())
    }

    fn take_move(&mut self, text: &str, is_announced: bool) -> io::Result<()> {
        let is_pass = matches!(text, PASS | "--" | "0000" | "pass");
        let reason = match san::parse(self.record.position(), text) {
            Err(MoveError::Unreadable(_)) if !is_announced && !is_pass => {
                return self.refuse(quoted(text).trim_matches('\''), "unknown command");
            }
            _ if self.is_board_lost => "no legal position".into(),
            _ if is_pass && self.record.position().in_check() => "no passing in check".into(),
            _ if is_pass => {
                self.interrupt();
                self.record.pass();
                return self.claim_result();
            }
            Ok(mv) => {
                self.record.play(mv);
                self.follow(mv);
                return self.claim_result();
            }
            // cutechess sends this before any `setboard` with Black to move, whatever is on the board.
            Err(_) if !is_announced && text == "b2b3" && self.role == Role::Observer => {
                return Ok(());
            }
            Err(MoveError::Illegal { reason, .. }) => reason.to_string(),
            Err(cause) => cause.to_string(),
        };
        self.say(format_args!("Illegal move ({reason}): {text}"))
    }

    /// `exclude` or `include`, of one move or of `all`.
    fn restrict(&mut self, verb: &str, text: &str) -> io::Result<()> {
        let position = self.record.position();
        let named = match san::parse(position, text) {
            _ if text == "all" => position.legal_moves().to_vec(),
            Ok(mv) => vec![mv],
            Err(cause) => return self.refuse(verb, cause),
        };
        self.record.excluded.retain(|mv| !named.contains(mv));
        if verb == "exclude" {
            self.record.excluded.extend(named);
        }
        if self.role == Role::Analyst {
            self.interrupt();
        }
        Ok(())
    }

    fn claim_result(&self) -> io::Result<()> {
        let ending = self.record.game().ending();
        let ending = ending.filter(|_| matches!(self.role, Role::Player(_)));
        ending.map_or(Ok(()), |ending| self.say(output::claim(ending)))
    }

    fn refuse(&self, command: &str, cause: impl Display) -> io::Result<()> {
        self.say(format_args!("Error ({cause}): {command}"))
    }

    /// A message may hold a file's name, which must not start a line of its own.
    fn tell(&self, messages: impl IntoIterator<Item = String>) -> io::Result<()> {
        let comment = |text: String| format!("# {}", text.replace(char::is_control, "?"));
        (messages.into_iter()).try_for_each(|text| self.say(comment(text)))
    }

    fn say(&self, text: impl Display) -> io::Result<()> {
        self.options.log.say(text)
    }
}
