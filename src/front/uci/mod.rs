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

use super::console::{Console, Event};
use super::line::Line;
use crate::chess::{Game, Position};
use crate::engine::{Engine, Report};
use crate::front::options::ProtocolEngine;
use crate::notation::quoted;
use command::{Command, Go, Verb};
use tasks::Task;

struct Session {
    engine: ProtocolEngine,
    console: Console,
    /// None after a position was rejected: a move for any other position would mislead.
    game: Option<Game>,
    is_searching: bool,
    has_quit: bool,
}

/// Serves a client until `quit` or the end of input. `first` is an event already taken from it.
pub fn serve(engine: ProtocolEngine, mut console: Console, first: Event) -> io::Result<()> {
    console.sort_by(|line| Command::parse(line).verb.urgency());
    let mut session = Session {
        engine,
        console,
        game: Some(Game::default()),
        is_searching: false,
        has_quit: false,
    };
    session.handle(first)?;
    while !session.has_quit {
        let (engine, is_searching) = (&session.engine, session.is_searching);
        let event = session
            .console
            .next_event(engine, &engine.options().log, is_searching);
        session.handle(event)?;
    }
    Ok(())
}

impl Session {
    fn handle(&mut self, event: Event) -> io::Result<()> {
        let messages = self.engine.if_prepared().map(Engine::take_messages);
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
                self.say(output::analysis(&self.engine, &analysis))?
            }
            Event::Report(Report::Considering { depth, mv, number }) => {
                self.say(output::considering(&self.engine, depth, mv, number))?
            }
            Event::Report(Report::Finished(answer)) => {
                let in_check = self.position().is_ok_and(|position| position.in_check());
                self.is_searching = false;
                if let Some(moves @ 1..) = answer.no_mate_in {
                    self.say(format!("info string no mate in {moves}"))?;
                }
                self.say(output::answer(&self.engine, &answer, in_check))?;
            }
        }
        Ok(())
    }

    fn position(&self) -> Result<Position, String> {
        let position = self.game.as_ref().map(|game| *game.position());
        position.ok_or_else(|| "there is no position: the last one was rejected".into())
    }

    fn execute(&mut self, line: &Line) -> io::Result<()> {
        let Command { verb, arguments } = Command::parse(&line.text);
        let words = || Vec::from_iter(arguments.split_whitespace().map(|word| line.as_sent(word)));
        if verb.needs_engine() {
            self.engine.prepare()?;
        }
        match verb {
            Verb::Uci => self.say(output::greeting())?,
            Verb::IsReady => self.say("readyok")?,
            Verb::SetOption => self.set_option(arguments, line)?,
            Verb::Position => self.set_position(arguments)?,
            Verb::Go => self.go(arguments)?,
            Verb::NewGame => self.engine.new_game(),
            Verb::PonderHit => self.engine.ponder_hit(),
            Verb::Quit => self.has_quit = true,
            Verb::Stop | Verb::Ignored => {}
            Verb::Diagram => self.reply(self.position().map(|it| extras::describe(&it)))?,
            Verb::Eval => self.reply(
                self.position()
                    .map(|it| extras::evaluate(&self.engine, &it)),
            )?,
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
            Verb::Unknown => self.tell(format_args!("unknown command {}", quoted(arguments)))?,
        }
        Ok(())
    }

    fn set_option(&mut self, arguments: &str, line: &Line) -> io::Result<()> {
        let set = |(name, value): (String, &str)| {
            self.engine
                .set_option(&name, value, line)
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
        go.limits.may_use_book = !self.engine.options().is_analysing;
        go.complaints
            .iter()
            .try_for_each(|complaint| self.tell(complaint))?;
        if let Some(depth) = go.perft_depth {
            return self.run("perft", |task| task.perft(&position, depth));
        }
        self.engine.prepare()?;
        self.engine.start(game, go.limits);
        self.is_searching = true;
        Ok(())
    }

    fn run(
        &mut self,
        name: &str,
        work: impl FnOnce(&mut Task) -> tasks::Outcome,
    ) -> io::Result<()> {
        let log = self.engine.options().log.clone();
        let outcome = work(&mut Task {
            engine: &mut self.engine,
            must_stop: &mut self.console.watch(log),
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
        self.engine.options().log.say(text)
    }
}
