//! The Universal Chess Interface.
//!
//! One thread handles both the client's commands and the search's reports, so there is no race
//! between them. The console holds back the commands that must wait for a search.

pub mod command;
mod extras;
mod output;
mod tasks;

use std::fmt::Display;
use std::io;

use super::Fallible;
use super::console::{Console, Event};
use super::line::Line;
use super::queue::Urgency;
use crate::chess::{Game, Position};
use crate::engine::{Engine, Report};
use crate::front::options::Options;
use crate::notation::quoted;
use command::{Go, Verb};
use tasks::Task;

struct Session {
    /// None until a command needs it, since a perft need not wait for the table and the network.
    engine: Option<Engine>,
    options: Options,
    console: Console,
    /// None after a position was rejected: a move for any other position would mislead.
    game: Option<Game>,
    is_searching: bool,
    has_quit: bool,
}

/// Serves a client until `quit` or the end of input. `first` is an event already taken from it.
pub fn serve(mut console: Console, first: Event) -> io::Result<()> {
    console.urgency_of = |line| command::parse(line).map_or(Urgency::Waits, |it| it.0.urgency());
    let mut session = Session {
        engine: None,
        options: Options::default(),
        console,
        game: Some(Game::default()),
        is_searching: false,
        has_quit: false,
    };
    session.handle(first)?;
    while !session.has_quit {
        let (engine, log) = (session.engine.as_ref(), &session.options.log);
        let event = session
            .console
            .next_event(engine, log, session.is_searching);
        session.handle(event)?;
    }
    Ok(())
}

/// The engine, which is set up now if it has not been.
fn prepared(engine: &mut Option<Engine>) -> io::Result<&mut Engine> {
    match engine {
        Some(engine) => Ok(engine),
        None => Ok(engine.insert(Engine::new().map_err(io::Error::other)?)),
    }
}

impl Session {
    fn handle(&mut self, event: Event) -> io::Result<()> {
        let messages = self.engine.as_ref().map(Engine::take_messages);
        for message in messages.unwrap_or_default() {
            self.tell(message)?;
        }
        match event {
            Event::Line(Ok(line)) => self.execute(&line)?,
            Event::Line(Err(cause)) => {
                // The line may have been a position.
                self.game = None;
                self.tell(cause)?;
            }
            Event::EndOfInput | Event::Abandon => self.has_quit = true,
            Event::Report(Report::Analysis(analysis)) => {
                self.say(output::analysis(&self.options, &analysis))?
            }
            Event::Report(Report::Considering { depth, mv, number }) => {
                self.say(output::considering(&self.options, depth, mv, number))?
            }
            Event::Report(Report::Finished(answer)) => {
                let in_check = self.position().is_ok_and(|position| position.in_check());
                self.is_searching = false;
                if let Some(moves @ 1..) = answer.no_mate_in {
                    self.say(format!("info string no mate in {moves}"))?;
                }
                self.say(output::answer(&self.options, &answer, in_check))?;
            }
        }
        Ok(())
    }

    fn position(&self) -> Result<Position, String> {
        let position = self.game.as_ref().map(|game| *game.position());
        position.ok_or_else(|| "there is no position: the last one was rejected".into())
    }

    fn execute(&mut self, line: &Line) -> io::Result<()> {
        let (verb, arguments) = match command::parse(&line.text) {
            Some(command) => command,
            None if command::is_comment(&line.text) => return Ok(()),
            None => return self.tell(format_args!("unknown command {}", quoted(&line.text))),
        };
        let words = || Vec::from_iter(arguments.split_whitespace().map(|word| line.as_sent(word)));

        match verb {
            Verb::Uci => self.say(output::greeting())?,
            Verb::IsReady => {
                prepared(&mut self.engine)?;
                self.say("readyok")?
            }
            Verb::SetOption => self.set_option(arguments, line)?,
            Verb::Position => self.set_position(arguments)?,
            Verb::Go => self.go(arguments)?,
            Verb::UciNewGame => prepared(&mut self.engine)?.new_game(),
            Verb::PonderHit => self.engine.iter().for_each(Engine::ponder_hit),
            Verb::Quit => self.has_quit = true,
            Verb::Stop | Verb::Debug | Verb::Register => {}
            Verb::D => self.reply(self.position().map(|it| extras::describe(&it)))?,
            Verb::Eval => {
                let (position, engine) = (self.position(), prepared(&mut self.engine)?);
                let reply = position.map(|it| extras::evaluate(engine, &it));
                self.reply(reply)?
            }
            Verb::Flip => match self.position().and_then(|it| extras::flipped(&it)) {
                Ok(position) => self.game = Some(Game::new(position)),
                Err(cause) => self.tell(cause)?,
            },
            Verb::Help => self.say(extras::HELP)?,
            Verb::Compiler => self.say(extras::compiler())?,
            Verb::Spsa => self.reply(extras::spsa())?,
            Verb::Bench => {
                let game = self.game.clone();
                self.run("bench", |task| task.bench(&words(), game.as_ref()))?
            }
            Verb::Speedtest => self.run("speedtest", |task| task.speedtest(words()))?,
            Verb::GenFens => self.run("genfens", |task| task.generate_openings(arguments, line))?,
        }
        Ok(())
    }

    fn set_option(&mut self, arguments: &str, line: &Line) -> io::Result<()> {
        let engine = prepared(&mut self.engine)?;
        let set = |(name, value): (String, &str)| self.options.set(engine, &name, value, line);
        let outcome = command::parse_option(arguments).and_then(set);
        let messages = outcome.unwrap_or_else(|cause| vec![cause]);
        messages.iter().try_for_each(|message| self.tell(message))
    }

    fn set_position(&mut self, arguments: &str) -> io::Result<()> {
        self.game = None;
        match command::parse_position(arguments, self.options.chess960) {
            Ok((game, repair)) => {
                self.game = Some(game);
                repair.map_or(Ok(()), |repair| self.tell(repair))
            }
            Err(cause) => self.tell(format_args!("position rejected: {cause}")),
        }
    }

    fn go(&mut self, arguments: &str) -> io::Result<()> {
        let Some(game) = &self.game else {
            self.tell("there is no position to search: the last one was rejected")?;
            return self.say(output::NULL_ANSWER);
        };
        let position = *game.position();
        let mut go = Go::parse(arguments, &position);
        go.limits.may_use_book = !self.options.is_analysing;
        go.complaints
            .iter()
            .try_for_each(|complaint| self.tell(complaint))?;
        if let Some(depth) = go.perft_depth {
            return self.run("perft", |task| task.perft(&position, depth));
        }
        prepared(&mut self.engine)?.start(game, go.limits);
        self.is_searching = true;
        Ok(())
    }

    fn run(&mut self, name: &str, work: impl FnOnce(&mut Task) -> Fallible<()>) -> io::Result<()> {
        let outcome = work(&mut Task {
            engine: &mut self.engine,
            options: &self.options,
            must_stop: &mut self.console.watch(self.options.log.clone()),
        });
        // If it was the output that failed, this fails too.
        outcome.or_else(|cause| self.tell(format_args!("{name}: {cause}")))
    }

    fn reply(&self, reply: Result<String, String>) -> io::Result<()> {
        reply.map_or_else(|cause| self.tell(cause), |text| self.say(text))
    }

    /// A message may hold a file's name, which must not start a line of its own.
    fn tell(&self, message: impl Display) -> io::Result<()> {
        let message = message.to_string().replace(char::is_control, "?");
        self.say(format_args!("info string {message}"))
    }

    fn say(&self, text: impl Display) -> io::Result<()> {
        self.options.log.say(text)
    }
}
