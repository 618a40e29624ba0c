//! The Universal Chess Interface.
//!
//! One thread handles both the client's commands and the search's reports, so there is no race
//! between them. A command that arrives during a search waits its turn, unless it is about that
//! search.

pub mod command;
mod extras;
mod output;

use std::collections::VecDeque;
use std::fmt::Display;
use std::io;

use super::console::{Console, Event, say};
use crate::chess::Game;
use crate::engine::Report;
use crate::front::options::ProtocolEngine;
use command::{Command, Go, Verb};

pub struct Session {
    engine: ProtocolEngine,
    /// None after a position was rejected: a move for any other position would mislead.
    game: Option<Game>,
    state: State,
    waiting: VecDeque<Command>,
    has_input_ended: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Idle,
    Searching,
    /// The search has been told to stop, and its answer is on the way.
    Stopping,
    Quit,
}

/// Serves a client until `quit` or the end of input. `first` is an event already taken from it.
pub fn serve(engine: ProtocolEngine, mut console: Console, first: Event) -> io::Result<()> {
    let mut session = Session {
        engine,
        game: Some(Game::default()),
        state: State::Idle,
        waiting: VecDeque::new(),
        has_input_ended: false,
    };
    session.handle(first)?;
    while session.state != State::Quit && !(session.has_input_ended && session.state == State::Idle)
    {
        let event = console.next_event(&session.engine);
        session.handle(event)?;
    }
    Ok(())
}

impl Session {
    fn handle(&mut self, event: Event) -> io::Result<()> {
        match event {
            Event::Line(Ok(line)) => self.admit(Command::parse(&line))?,
            Event::Line(Err(cause)) => self.admit(Command {
                verb: Verb::Lost,
                arguments: cause.to_string(),
            })?,
            Event::EndOfInput => self.has_input_ended = true,
            Event::Report(Report::Analysis(analysis)) => {
                self.say(output::analysis(&self.engine, &analysis))?
            }
            Event::Report(Report::Considering { depth, mv, number }) => {
                self.say(output::considering(&self.engine, depth, mv, number))?
            }
            Event::Report(Report::Finished(answer)) => {
                let in_check = self
                    .game
                    .as_ref()
                    .is_some_and(|game| game.position().in_check());
                self.say(output::answer(&self.engine, &answer, in_check))?;
                self.state = State::Idle;
                for command in std::mem::take(&mut self.waiting) {
                    self.admit(command)?;
                }
            }
        }
        if self.has_input_ended && self.engine.needs_release() {
            self.stop();
        }
        Ok(())
    }

    fn admit(&mut self, command: Command) -> io::Result<()> {
        match self.state {
            State::Idle => return self.execute(&command),
            State::Quit => return Ok(()),
            State::Searching | State::Stopping => {}
        }
        let is_go_waiting = || self.waiting.iter().any(|command| command.verb == Verb::Go);
        match command.verb {
            Verb::IsReady if self.state == State::Searching && !is_go_waiting() => {
                return self.say("readyok");
            }
            Verb::PonderHit if !is_go_waiting() => {
                self.engine.ponder_hit();
                return Ok(());
            }
            // These wait as well, to end any search that starts before their turn.
            Verb::Stop | Verb::Quit => self.stop(),
            Verb::Go | Verb::Bench | Verb::GenFens if self.engine.needs_release() => self.stop(),
            _ => {}
        }
        self.waiting.push_back(command);
        Ok(())
    }

    fn stop(&mut self) {
        if self.state == State::Searching {
            self.engine.stop();
            self.state = State::Stopping;
        }
    }

    fn execute(&mut self, Command { verb, arguments }: &Command) -> io::Result<()> {
        const NO_POSITION: &str = "there is no position: the last one was rejected";
        let position = self
            .game
            .as_ref()
            .map(|game| *game.position())
            .ok_or(NO_POSITION.to_owned());
        let reply = match verb {
            Verb::Uci => Ok(output::greeting()),
            Verb::IsReady => Ok("readyok".into()),
            Verb::SetOption => return self.set_option(arguments),
            Verb::Position => return self.set_position(arguments),
            Verb::Go => return self.go(arguments),
            Verb::NewGame => {
                self.engine.new_game();
                return Ok(());
            }
            Verb::Quit => {
                self.state = State::Quit;
                return Ok(());
            }
            Verb::Stop | Verb::PonderHit | Verb::Ignored => return Ok(()),
            Verb::Diagram => position.map(|position| extras::describe(&position)),
            Verb::Eval => position.map(|position| extras::evaluate(&self.engine, &position)),
            Verb::Bench => extras::bench(&mut self.engine, arguments),
            Verb::Spsa => extras::spsa(),
            Verb::GenFens => {
                return extras::generate_openings(&mut self.engine, arguments)?
                    .or_else(|cause| self.tell(cause));
            }
            Verb::Unknown => Err(arguments.clone()),
            Verb::Lost => {
                self.game = None;
                Err(arguments.clone())
            }
        };
        self.reply(reply)
    }

    fn set_option(&mut self, arguments: &str) -> io::Result<()> {
        let set = |(name, value): (String, &str)| {
            self.engine
                .set_option(&name, value)
                .map_err(|cause| cause.to_string())
        };
        let messages = command::parse_option(arguments)
            .and_then(set)
            .unwrap_or_else(|cause| vec![cause]);
        messages
            .into_iter()
            .try_for_each(|message| self.tell(message))
    }

    fn set_position(&mut self, arguments: &str) -> io::Result<()> {
        self.game = None;
        match command::parse_position(arguments, self.engine.options().chess960) {
            Ok(game) => self.game = Some(game),
            Err(cause) => self.tell(format_args!("position rejected: {cause}"))?,
        }
        Ok(())
    }

    fn go(&mut self, arguments: &str) -> io::Result<()> {
        let Some(game) = &self.game else {
            self.tell("there is no position to search: the last one was rejected")?;
            return self.say(output::NULL_ANSWER);
        };
        let go = Go::parse(arguments, game.position());
        go.complaints
            .iter()
            .try_for_each(|complaint| self.tell(complaint))?;
        if let Some(depth) = go.perft_depth {
            return self.reply(extras::perft(&self.engine, game.position(), depth));
        }
        self.engine.start(game, go.limits);
        self.state = State::Searching;
        Ok(())
    }

    fn reply(&self, reply: Result<String, String>) -> io::Result<()> {
        reply.map_or_else(|cause| self.tell(cause), |text| self.say(text))
    }

    fn tell(&self, message: impl Display) -> io::Result<()> {
        self.say(format_args!("info string {message}"))
    }

    fn say(&self, text: impl Display) -> io::Result<()> {
        say(&self.engine, text)
    }
}
