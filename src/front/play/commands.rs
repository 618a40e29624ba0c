//! What a player can type or click.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::opponent::Purpose;
use super::question::{Departure, Question, Saving};
use super::scoresheet::{Termination, Turn};
use super::{LiveGame, Player, saving};
use crate::chess::{Move, PieceKind};
use crate::notation::fen;
use crate::notation::san::{self, MoveError};
use crate::perft::standard_fen;

pub const GREETING: &str =
    "Type a move (e4, Nf3, O-O, e2e4), or: undo, hint, flip, line, resign, new, save [FILE], quit.";
const MORE_HELP: &str =
    "Also: redo, draw, claim; first, back, next, last, resume; review, mistake, fen [FEN].";

impl LiveGame {
    /// Acts on a move, a command, or the answer to a question.
    pub(super) fn submit(&mut self, text: &str) {
        self.tick(Instant::now());
        let text = text.trim();
        if let Some(question) = self.question.take()
            && self.answer(question, &text.to_lowercase())
        {
            return;
        }
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        match text.to_lowercase().as_str() {
            "" => {}
            "help" | "?" => self
                .messages
                .extend([GREETING, MORE_HELP].map(String::from)),
            "quit" | "exit" => self.depart_with_care(Departure::Quit),
            "new" => self.depart_with_care(Departure::New(None)),
            "flip" => self.is_flipped ^= true,
            "line" => self.shows_line ^= true,
            _ if word.eq_ignore_ascii_case("save") => self.save(rest.trim()),
            "review" => self.start_review(),
            "mistake" => self.look_at_next_mistake(),
            "fen" => self.tell(fen::write(self.shown_position())),
            _ if word.eq_ignore_ascii_case("fen") => self.set_up(rest.trim()),
            "undo" => self.undo(),
            "redo" => self.redo(),
            "first" => self.look_at(0),
            "back" => self.look_at(self.shown_plies().saturating_sub(1)),
            "next" | "forward" => self.look_at(self.shown_plies() + 1),
            "last" => self.look_at(usize::MAX),
            "resume" => match self.looking_back {
                Some(plies) => self.depart_with_care(Departure::Resume(plies)),
                None => self.tell("Go back first, to where you want to play on from."),
            },
            _ if self.looking_back.is_some() => {
                self.tell("Type resume to play on from here, or last to return to the game.")
            }
            _ if self.result().is_some() => {
                self.tell("The game is over. Try undo, new, save or quit.")
            }
            "resign" => self.resign(),
            _ if !self.awaits(Player::Human) => self.tell("It is the engine's move."),
            "hint" => self.think(Purpose::Hint),
            word @ ("draw" | "claim") => match self.sheet.claimable() {
                Some(ending) => self.conclude(Termination::Claimed(ending)),
                None if word == "claim" => self.tell(
                    "There is no draw to claim: that takes a third repetition, or fifty moves \
                     with no capture or pawn move.",
                ),
                None if self.is_between_people() => self.question = Some(Question::DrawOffer),
                None => self.think(Purpose::DrawOffer),
            },
            _ => self.try_move(text),
        }
    }

    /// Whether `text` was an answer. Anything else drops the question.
    fn answer(&mut self, question: Question, text: &str) -> bool {
        let (is_yes, is_no) = (matches!(text, "y" | "yes"), matches!(text, "n" | "no"));
        match question {
            Question::Promotion(moves) => return self.promote(&moves, text),
            Question::Save(path, saving) if is_yes => {
                let saved = self.save_into(&path, saving);
                self.report_save(&path, saved);
            }
            Question::Save(..) if is_no => self.tell("Not saved."),
            Question::Save(path, _) => {
                let cause = io::Error::other("it exists, and the question had no answer");
                self.report_save(&path, Err(cause));
            }
            Question::DrawOffer => self.settle_offer(is_yes),
            Question::Abandon(departure) if matches!(text, "s" | "save") => {
                self.save("");
                if !self.sheet.is_unsaved() {
                    self.depart(departure);
                }
                return true;
            }
            Question::Abandon(departure) if is_yes => self.depart(departure),
            Question::Abandon(_) => {}
        }
        is_yes || is_no
    }

    fn try_move(&mut self, text: &str) {
        let is_one_promotion = |moves: &[Move]| {
            moves
                .iter()
                .all(|mv| mv.from() == moves[0].from() && mv.promotion().is_some())
        };
        match san::parse(self.position(), text) {
            Ok(mv) => self.play(mv),
            Err(MoveError::Ambiguous { moves, .. }) if is_one_promotion(&moves) => {
                self.question = Some(Question::Promotion(moves))
            }
            Err(cause @ MoveError::Unreadable(_)) => {
                self.tell(format!("{cause} or a command. Type help for the list."))
            }
            Err(cause) => self.tell(format!("{cause}.")),
        }
    }

    /// Whether `text` names the piece of one of `moves`.
    fn promote(&mut self, moves: &[Move], text: &str) -> bool {
        let is_named = |kind: PieceKind| {
            text == kind.to_string() || text == kind.letter().to_lowercase().to_string()
        };
        let is_chosen = |mv: &&Move| mv.promotion().is_some_and(|piece| is_named(piece.kind()));
        moves
            .iter()
            .find(is_chosen)
            .map(|&mv| self.play(mv))
            .is_some()
    }

    fn set_up(&mut self, typed: &str) {
        let typed = typed.trim_matches(['"', '\'']);
        match fen::read(standard_fen(typed).unwrap_or(typed), None) {
            Ok((start, repair)) => {
                self.messages
                    .extend(repair.map(|it| format!("Note: {it}.")));
                self.depart_with_care(Departure::New(Some(start.into())));
            }
            Err(cause) => self.tell(format!("Cannot set it up: {cause}.")),
        }
    }

    fn depart_with_care(&mut self, departure: Departure) {
        if self.is_on_screen && self.sheet.is_unsaved() {
            self.question = Some(Question::Abandon(departure));
        } else {
            self.depart(departure);
        }
    }

    fn depart(&mut self, departure: Departure) {
        match departure {
            Departure::New(start) => {
                self.terms.start = start.map(|start| *start).or(self.terms.start);
                self.start_again();
            }
            Departure::Quit => self.has_quit = true,
            Departure::Resume(plies) => self.take_back(plies, "Playing on from here."),
        }
    }

    pub(super) fn look_at(&mut self, plies: usize) {
        self.looking_back = (plies < self.sheet.turns().len()).then_some(plies);
    }

    /// Withdraws a result that the players chose, or goes back to a person's last turn.
    fn undo(&mut self) {
        let turns = self.sheet.turns();
        let is_human = |turn: &Turn| self.player(turn.mv.piece().color()) == Player::Human;
        match (self.sheet.termination(), turns.iter().rposition(is_human)) {
            (Some(Termination::Resigned(_)), _) => {
                self.take_back(turns.len(), "Resignation withdrawn.")
            }
            (
                Some(Termination::Agreed | Termination::OutOfTime(_) | Termination::DrawnOnTime(_)),
                _,
            )
            | (Some(_), None) => self.take_back(turns.len(), "Result withdrawn."),
            (_, Some(kept)) => self.take_back(kept, "Move taken back."),
            (None, None) => self.tell("There is no move to take back."),
        }
    }

    fn take_back(&mut self, kept: usize, message: &str) {
        self.sheet.take_back(kept);
        self.carry_on(message);
    }

    fn redo(&mut self) {
        if self.sheet.redo() {
            self.carry_on("Redone.");
        } else {
            self.tell("There is nothing to redo.");
        }
    }

    fn carry_on(&mut self, message: &str) {
        self.looking_back = None;
        self.tell(message);
        self.begin_turn();
    }

    fn resign(&mut self) {
        let side = self.position().side_to_move();
        let mut sides = [side, !side].into_iter();
        match sides.find(|&side| self.player(side) == Player::Human) {
            Some(loser) => self.conclude(Termination::Resigned(loser)),
            None => self.tell("Only a person can resign."),
        }
    }

    fn save(&mut self, typed: &str) {
        match typed {
            "" => self.save_as(saving::free_name("game")),
            _ => match saving::path_from(typed) {
                Ok(path) => self.save_as(path),
                Err(cause) => self.report_save(Path::new(typed), Err(io::Error::other(cause))),
            },
        }
    }

    pub(super) fn save_as(&mut self, path: PathBuf) {
        match saving::create(&path, &self.pgn()) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                let known = path
                    .canonicalize()
                    .ok()
                    .and_then(|real| self.collections.get(&real));
                let saving = match known {
                    Some(Some(_)) => Saving::Update,
                    None if !saving::holds_several_games(&path) => Saving::Overwrite,
                    _ => Saving::Add,
                };
                self.question = Some(Question::Save(path, saving))
            }
            saved => self.report_save(&path, saved),
        }
    }

    fn save_into(&mut self, path: &Path, saving: Saving) -> io::Result<()> {
        let pgn = self.pgn();
        if saving == Saving::Overwrite {
            return saving::replace(path, &pgn);
        }
        let place = self.collections.entry(path.canonicalize()?).or_default();
        *place = Some(saving::merge(path, &pgn, place.as_ref())?);
        Ok(())
    }

    fn report_save(&mut self, path: &Path, saved: io::Result<()>) {
        match saved {
            Ok(()) => {
                self.sheet.mark_saved();
                self.tell(format!("Saved {}", path.display()));
            }
            Err(cause) => {
                let failure = format!("{}: {cause}", path.display());
                self.tell(format!("Cannot save {failure}"));
                self.failed_save = Some(failure);
            }
        }
    }
}
