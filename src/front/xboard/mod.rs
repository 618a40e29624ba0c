//! The XBoard protocol, version 2.
//!
//! Commands change the game and the engine's role in it. After each, [`Session::resume`] starts
//! whatever search the new state calls for.

mod output;
mod settings;
mod timing;

use std::collections::VecDeque;
use std::fmt::Display;
use std::io;
use std::time::Instant;

use super::console::{Console, Event, say};
use crate::chess::{Color, Game, Move};
use crate::engine::{Analysis, Answer, Report};
use crate::front::options::ProtocolEngine;
use crate::notation::san::{self, MoveError};
use crate::notation::{fen, quoted};
use crate::search::Limits;
use timing::Timing;

const HINT_NODES: u64 = 50_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Force mode: only keep track of the moves.
    Observer,
    Player(Color),
    Analyst,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Activity {
    Idle,
    Thinking {
        since: Instant,
    },
    /// Searching the position after the opponent's expected move.
    Pondering(Move),
    Analysing,
}

struct Session {
    engine: ProtocolEngine,
    game: Game,
    /// Set by a rejected `setboard`, until there is a position again.
    is_board_lost: bool,
    role: Role,
    activity: Activity,
    timing: Timing,
    shows_thinking: bool,
    may_ponder: bool,
    expected_reply: Option<Move>,
    latest: Option<Analysis>,
    /// Commands that must wait until the engine has moved.
    waiting: VecDeque<String>,
    has_quit: bool,
}

/// Serves a client that has said `xboard`, until `quit` or the end of input.
pub fn serve(engine: ProtocolEngine, mut console: Console) -> io::Result<()> {
    let mut session = Session {
        engine,
        game: Game::default(),
        is_board_lost: false,
        role: Role::Player(Color::Black),
        activity: Activity::Idle,
        timing: Timing::default(),
        shows_thinking: false,
        may_ponder: false,
        expected_reply: None,
        latest: None,
        waiting: VecDeque::new(),
        has_quit: false,
    };
    let mut is_listening = true;
    while !session.has_quit && (is_listening || session.is_thinking()) {
        match console.next_event(&session.engine) {
            Event::Line(Ok(line)) => session.admit(line)?,
            Event::Line(Err(cause)) => session.say(format_args!("Error ({cause}): ..."))?,
            Event::EndOfInput => is_listening = false,
            Event::Report(report) => session.take_report(report)?,
        }
    }
    Ok(())
}

impl Session {
    fn is_thinking(&self) -> bool {
        matches!(self.activity, Activity::Thinking { .. })
    }

    fn admit(&mut self, line: String) -> io::Result<()> {
        let (verb, arguments) = line
            .split_once(char::is_whitespace)
            .map_or((&*line, ""), |(verb, rest)| (verb, rest.trim()));
        let breaks_in = matches!(
            verb,
            "?" | "force" | "new" | "result" | "quit" | "undo" | "remove" | "setboard" | "analyze"
        );
        let is_in_turn = self.waiting.iter().all(|line| line.starts_with("ping"));
        if self.is_thinking() && !(breaks_in && is_in_turn) {
            if matches!(verb, "?" | "quit") {
                self.engine.stop();
            }
            self.waiting.push_back(line);
            return Ok(());
        }
        self.execute(verb, arguments, &line)?;
        self.resume()
    }

    fn execute(&mut self, verb: &str, arguments: &str, line: &str) -> io::Result<()> {
        let to_move = self.game.position().side_to_move();
        match verb {
            "protover" => return self.say(output::features()),
            "ping" => return self.say(format_args!("pong {arguments}")),
            "usermove" => return self.take_move(arguments, true),
            "setboard" => return self.set_board(arguments),
            "hint" => return self.hint(),
            "." => return self.report_status(),
            "?" if self.is_thinking() => self.engine.stop(),
            "?" => {}
            "quit" => self.has_quit = true,
            "new" => self.new_game(),
            "force" | "result" | "exit" => self.take_role(Role::Observer),
            "analyze" => self.take_role(Role::Analyst),
            "playother" => self.take_role(Role::Player(!to_move)),
            "go" if self.is_board_lost => return self.say("Error (no legal position): go"),
            "go" => {
                self.take_role(Role::Player(to_move));
                return self.claim_result();
            }
            "undo" | "remove" => return self.take_back(verb),
            _ => match self.configure(verb, arguments) {
                Some(Ok(messages)) => {
                    return messages
                        .iter()
                        .try_for_each(|message| self.say(format_args!("# {message}")));
                }
                Some(Err(cause)) => return self.say(format_args!("Error ({cause}): {verb}")),
                None => return self.take_move(line, false),
            },
        }
        Ok(())
    }

    fn interrupt(&mut self) {
        self.engine.cancel();
        (self.activity, self.expected_reply, self.latest) = (Activity::Idle, None, None);
    }

    fn take_role(&mut self, role: Role) {
        self.interrupt();
        self.role = role;
    }

    fn new_game(&mut self) {
        self.take_role(if self.role == Role::Analyst {
            Role::Analyst
        } else {
            Role::Player(Color::Black)
        });
        let _ = self.set_option("UCI_Chess960", "false");
        (self.game, self.is_board_lost) = (Game::default(), false);
        self.timing.new_game();
        self.engine.new_game();
    }

    fn set_board(&mut self, text: &str) -> io::Result<()> {
        self.interrupt();
        let position = fen::parse_variant(text, self.engine.options().chess960);
        self.is_board_lost = position.is_err();
        match position {
            Ok(position) => self.game = Game::new(position),
            Err(cause) => self.say(format_args!("tellusererror Illegal position: {cause}"))?,
        }
        Ok(())
    }

    fn take_back(&mut self, verb: &str) -> io::Result<()> {
        let plies = if verb == "undo" { 1 } else { 2 };
        if self.game.moves().len() < plies {
            return self.say(format_args!("Error (no move to take back): {verb}"));
        }
        self.interrupt();
        (0..plies).for_each(|_| _ = self.game.undo());
        Ok(())
    }

    fn take_move(&mut self, text: &str, is_announced: bool) -> io::Result<()> {
        let mv = match san::parse(self.game.position(), text) {
            Err(MoveError::Unreadable(_)) if !is_announced => {
                return self.say(format_args!(
                    "Error (unknown command): {}",
                    quoted(text).trim_matches('\'')
                ));
            }
            _ if self.is_board_lost => {
                return self.say(format_args!("Illegal move (no legal position): {text}"));
            }
            Ok(mv) => mv,
            // cutechess sends this before any `setboard` with Black to move, whatever is on the board.
            Err(_) if !is_announced && text == "b2b3" && self.role == Role::Observer => {
                return Ok(());
            }
            Err(MoveError::Illegal { reason, .. }) => {
                return self.say(format_args!("Illegal move ({reason}): {text}"));
            }
            Err(cause) => return self.say(format_args!("Illegal move ({cause}): {text}")),
        };
        self.game.play(mv);
        if self.activity == Activity::Pondering(mv) && self.game.ending().is_none() {
            self.engine.ponder_hit();
            self.activity = Activity::Thinking {
                since: Instant::now(),
            };
            return Ok(());
        }
        self.interrupt();
        self.claim_result()
    }

    fn claim_result(&self) -> io::Result<()> {
        let ending = self
            .game
            .ending()
            .filter(|_| matches!(self.role, Role::Player(_)));
        ending.map_or(Ok(()), |ending| self.say(output::claim(ending)))
    }

    /// How many moves the side to move in `game` has made on this clock.
    fn moves_made(game: &Game) -> u32 {
        (game.moves().len() / 2) as u32
    }

    /// Starts the search that the state calls for, and turns to any commands that were waiting.
    fn resume(&mut self) -> io::Result<()> {
        if !self.may_ponder && matches!(self.activity, Activity::Pondering(_)) {
            self.interrupt();
        }
        if self.activity == Activity::Idle && !self.is_board_lost && !self.has_quit {
            self.start_search();
        }
        if !self.is_thinking() {
            for line in std::mem::take(&mut self.waiting) {
                self.admit(line)?;
            }
        }
        Ok(())
    }

    fn start_search(&mut self) {
        let mut game = self.game.clone();
        let (activity, limits) = match (self.role, self.expected_reply) {
            (Role::Analyst, _) => (
                Activity::Analysing,
                Limits {
                    infinite: true,
                    ..Limits::default()
                },
            ),
            _ if game.ending().is_some() => return,
            (Role::Player(side), _) if side == game.position().side_to_move() => (
                Activity::Thinking {
                    since: Instant::now(),
                },
                self.timing.limits(Self::moves_made(&game)),
            ),
            (Role::Player(_), Some(reply)) if self.may_ponder => {
                game.play(reply);
                (
                    Activity::Pondering(reply),
                    Limits {
                        ponder: true,
                        ..self.timing.limits(Self::moves_made(&game))
                    },
                )
            }
            _ => return,
        };
        self.engine.start(&game, limits);
        self.activity = activity;
    }

    fn take_report(&mut self, report: Report) -> io::Result<()> {
        match (report, self.activity) {
            (Report::Analysis(analysis), _) => self.post(analysis),
            (Report::Finished(answer), Activity::Thinking { since }) => {
                self.make_move(*answer, since)
            }
            _ => Ok(()),
        }
    }

    fn post(&mut self, analysis: Analysis) -> io::Result<()> {
        let assumed = if let Activity::Pondering(reply) = self.activity {
            Some(reply)
        } else {
            None
        };
        if self.shows_thinking || self.role == Role::Analyst {
            self.say(output::thinking(&analysis, self.game.position(), assumed))?;
        }
        self.latest = Some(analysis);
        Ok(())
    }

    fn make_move(&mut self, answer: Answer, since: Instant) -> io::Result<()> {
        if let Some(mv) = answer.best {
            self.post(answer.analysis)?;
            self.timing
                .charge(since.elapsed(), Self::moves_made(&self.game));
            let text = output::write_move(self.game.position(), mv, self.engine.options().chess960);
            self.game.play(mv);
            self.say(format_args!("move {text}"))?;
            self.claim_result()?;
        }
        (self.activity, self.expected_reply, self.latest) = (Activity::Idle, answer.ponder, None);
        self.resume()
    }

    fn hint(&mut self) -> io::Result<()> {
        let mut hint = self.expected_reply.filter(|_| !self.is_thinking());
        hint = hint.or_else(|| Some(self.latest.as_ref()?.lines.first()?.best()));
        if hint.is_none() && !self.is_board_lost {
            self.interrupt();
            hint = self
                .engine
                .search(
                    &self.game,
                    Limits {
                        nodes: Some(HINT_NODES),
                        ..Limits::default()
                    },
                )
                .best;
        }
        hint.map_or(Ok(()), |mv| {
            self.say(format_args!(
                "Hint: {}",
                san::write(self.game.position(), mv)
            ))
        })
    }

    fn report_status(&self) -> io::Result<()> {
        let Some(analysis) = &self.latest else {
            return Ok(());
        };
        let (depth, moves) = (
            analysis.lines.first().map_or(0, |line| line.depth),
            self.game.position().legal_moves().len(),
        );
        self.say(format_args!(
            "stat01: {} {} {depth} 0 {moves}",
            analysis.elapsed.as_millis() / 10,
            analysis.nodes
        ))
    }

    fn say(&self, text: impl Display) -> io::Result<()> {
        say(&self.engine, text)
    }
}
