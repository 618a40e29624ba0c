//! The game and its commands, whichever way they are shown.

use std::io::{self, ErrorKind};
use std::time::{Duration, SystemTime};

use super::saving;
use crate::chess::{Color, Game, Move, PieceKind, Position};
use crate::engine::{Analysis, Engine, Report, Setting};
use crate::front::{NAME, diagram};
use crate::notation::pgn;
use crate::notation::san::{self, MoveError};
use crate::search::Limits;

pub const HELP: &str =
    "Type a move (e4, Nf3, O-O, e2e4), or: undo, hint, flip, line, resign, new, save [FILE], quit.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Player {
    Human,
    Engine,
}

/// What the next input answers.
pub enum Question {
    /// Which of these moves, which differ only in the piece promoted to.
    Promotion(Vec<Move>),
    Overwrite(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Move,
    Hint,
}

pub struct Contest {
    pub game: Game,
    pub is_flipped: bool,
    pub shows_line: bool,
    pub has_quit: bool,
    pub question: Option<Question>,
    pub hint: Option<Move>,
    /// The engine's latest line, with its score for White.
    pub line: String,
    /// What there is to tell the players. Whoever shows these removes them.
    pub messages: Vec<String>,
    engine: Engine,
    players: [Player; 2],
    skill: u8,
    thinking_time: Duration,
    searching_for: Option<Purpose>,
    resigned: Option<Color>,
}

impl Contest {
    pub fn new(
        engine: Engine,
        start: Position,
        players: [Player; 2],
        skill: u8,
        thinking_time: Duration,
    ) -> Self {
        let mut contest = Self {
            game: Game::new(start),
            is_flipped: players == [Player::Engine, Player::Human],
            shows_line: false,
            has_quit: false,
            question: None,
            hint: None,
            line: String::new(),
            messages: vec![HELP.into()],
            engine,
            players,
            skill,
            thinking_time,
            searching_for: None,
            resigned: None,
        };
        contest.begin_turn();
        contest
    }

    pub fn name(&self, color: Color) -> &'static str {
        if self.players[color.index()] == Player::Human {
            "Human"
        } else {
            NAME
        }
    }

    fn to_move(&self) -> Player {
        self.players[self.game.position().side_to_move().index()]
    }

    /// The result as PGN writes it, once there is one.
    pub fn result(&self) -> Option<&'static str> {
        let by_rule = self.game.ending().map(|ending| ending.winner());
        self.resigned
            .map(|loser| Some(!loser))
            .or(by_rule)
            .map(pgn::result)
    }

    pub fn status(&self) -> String {
        let status = self.resigned.map_or_else(
            || diagram::status(&self.game),
            |loser| format!("{loser} resigns: {} wins", !loser),
        );
        self.result()
            .map_or(status.clone(), |result| format!("{status} ({result})"))
    }

    pub fn is_thinking(&self) -> bool {
        self.searching_for.is_some()
    }

    pub fn awaits_human(&self) -> bool {
        self.to_move() == Player::Human && self.result().is_none()
    }

    /// Takes in what the engine has reported: with `wait`, until its search is over.
    pub fn listen(&mut self, wait: bool) {
        while self.is_thinking() {
            let reports = self.engine.reports();
            match if wait {
                reports.recv().ok()
            } else {
                reports.try_recv().ok()
            } {
                Some(Report::Analysis(analysis)) => self.note_line(&analysis),
                Some(Report::Considering { .. }) => {}
                Some(Report::Finished(answer)) => {
                    self.note_line(&answer.analysis);
                    return self.conclude(answer.best);
                }
                None => return,
            }
        }
    }

    fn note_line(&mut self, analysis: &Analysis) {
        if let Some(line) = analysis.lines.first() {
            let (position, reported_score) = (self.game.position(), analysis.reported_score(line));
            let for_white = if position.side_to_move() == Color::White {
                reported_score
            } else {
                -reported_score
            };
            self.line = format!(
                "{for_white} at depth {}: {}",
                line.depth,
                san::write_numbered(position, &line.moves).join(" ")
            );
        }
    }

    fn conclude(&mut self, best: Option<Move>) {
        match (self.searching_for.take(), best) {
            (Some(Purpose::Move), Some(mv)) => self.play(mv),
            (Some(Purpose::Hint), Some(mv)) => {
                self.hint = Some(mv);
                self.tell(format!("Hint: {}", san::write(self.game.position(), mv)));
            }
            _ => {}
        }
    }

    fn think(&mut self, purpose: Purpose) {
        self.engine.cancel();
        let skill = if purpose == Purpose::Hint {
            20
        } else {
            self.skill
        };
        let _ = self.engine.set(Setting::SkillLevel(skill.into()));
        self.engine.start(
            &self.game,
            Limits {
                move_time: Some(self.thinking_time),
                ..Limits::default()
            },
        );
        self.searching_for = Some(purpose);
    }

    fn begin_turn(&mut self) {
        self.engine.cancel();
        (self.searching_for, self.hint) = (None, None);
        if self.to_move() == Player::Engine && self.result().is_none() {
            self.think(Purpose::Move);
        }
    }

    fn play(&mut self, mv: Move) {
        let position = self.game.position();
        self.tell(format!(
            "{} plays {}",
            position.side_to_move(),
            san::write(position, mv)
        ));
        self.game.play(mv);
        self.begin_turn();
    }

    fn tell(&mut self, message: impl Into<String>) {
        self.messages.push(message.into());
    }

    /// Acts on a move, a command, or the answer to a question.
    pub fn submit(&mut self, text: &str) {
        let text = text.trim();
        if self
            .question
            .take()
            .is_some_and(|question| self.answer(question, text))
        {
            return;
        }
        let (word, rest) = text
            .split_once(char::is_whitespace)
            .map_or((text, ""), |(word, rest)| (word, rest.trim()));
        match word.to_lowercase().as_str() {
            "" => {}
            "help" | "?" => self.tell(HELP),
            "quit" | "exit" => self.has_quit = true,
            "flip" => self.is_flipped ^= true,
            "line" => self.shows_line ^= true,
            "save" => self.save(if rest.is_empty() {
                saving::free_name()
            } else {
                rest.into()
            }),
            "undo" => self.undo(),
            "new" => {
                (self.game, self.resigned, self.line) =
                    (Game::new(*self.game.start()), None, String::new());
                self.engine.new_game();
                self.tell("New game.");
                self.begin_turn();
            }
            _ if self.result().is_some() => {
                self.tell("The game is over. Try undo, new, save or quit.")
            }
            "resign" => self.resign(),
            _ if !self.awaits_human() => self.tell("It is the engine's move."),
            "hint" => self.think(Purpose::Hint),
            _ => self.try_move(text),
        }
    }

    fn try_move(&mut self, text: &str) {
        match san::parse(self.game.position(), text) {
            Ok(mv) => self.play(mv),
            Err(MoveError::Ambiguous { moves, .. })
                if moves
                    .iter()
                    .all(|mv| mv.from() == moves[0].from() && mv.promotion().is_some()) =>
            {
                self.tell("Promote to a queen, rook, bishop or knight? (q, r, b, n)");
                self.question = Some(Question::Promotion(moves));
            }
            Err(cause @ MoveError::Unreadable(_)) => {
                self.tell(format!("{cause} or a command. Type help for the list."))
            }
            Err(cause) => self.tell(format!("{cause}.")),
        }
    }

    /// Whether `text` was an answer. Anything else drops the question.
    fn answer(&mut self, question: Question, text: &str) -> bool {
        let text = text.to_lowercase();
        match question {
            Question::Promotion(moves) => {
                let is_named = |kind: PieceKind| {
                    text == kind.to_string() || text == kind.letter().to_lowercase().to_string()
                };
                let chosen = moves
                    .into_iter()
                    .find(|mv| mv.promotion().is_some_and(|piece| is_named(piece.kind())));
                chosen.map(|mv| self.play(mv)).is_some()
            }
            Question::Overwrite(path) if matches!(text.as_str(), "y" | "yes") => {
                self.report_save(&path, saving::replace(&path, &self.pgn()));
                true
            }
            Question::Overwrite(_) => {
                self.tell("Not saved.");
                matches!(text.as_str(), "n" | "no")
            }
        }
    }

    /// Goes back to the last position in which a person was to move.
    fn undo(&mut self) {
        let is_human = |mv: &Move| self.players[mv.piece().color().index()] == Player::Human;
        if self.resigned.take().is_some() {
            self.tell("Resignation withdrawn.");
        } else if let Some(kept) = self.game.moves().iter().rposition(is_human) {
            while self.game.moves().len() > kept {
                self.game.undo();
            }
            self.line.clear();
            self.tell("Move taken back.");
        } else {
            return self.tell("There is no move to take back.");
        }
        self.begin_turn();
    }

    fn resign(&mut self) {
        let side = self.game.position().side_to_move();
        self.resigned = [side, !side]
            .into_iter()
            .find(|side| self.players[side.index()] == Player::Human);
        if self.resigned.is_some() {
            self.begin_turn()
        } else {
            self.tell("Only a person can resign.")
        }
    }

    fn pgn(&self) -> String {
        pgn::write(
            &self.game,
            Color::BOTH.map(|color| self.name(color)),
            self.result().unwrap_or("*"),
            SystemTime::now(),
        )
    }

    fn save(&mut self, path: String) {
        match saving::create(&path, &self.pgn()) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                self.tell(format!("{path} exists. Overwrite it? (yes, no)"));
                self.question = Some(Question::Overwrite(path));
            }
            saved => self.report_save(&path, saved),
        }
    }

    fn report_save(&mut self, path: &str, saved: io::Result<()>) {
        self.tell(saved.map_or_else(
            |cause| format!("Cannot save {path}: {cause}"),
            |()| format!("Saved {path}"),
        ));
    }
}
