//! A game to and from PGN, with its players, their strength and their clocks.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::clock::{self, TimeControl};
use super::saving::Place;
use super::scoresheet::{Scoresheet, Termination};
use super::{Player, Strength};
use crate::chess::{Color, Game, Move, Position};
use crate::engine::Settings;
use crate::front::NAME;
use crate::notation::pgn::{self, Element, Fault, Reader, Record};
use crate::notation::{printable, text};

const HUMAN: &str = "Human";
/// The engine's name in any release.
const ENGINE: &str = "Cavalcade";
const NAME_TAGS: [&str; 2] = ["White", "Black"];
const ELO_TAGS: [&str; 2] = ["WhiteElo", "BlackElo"];
const SKILL_TAG: &str = "SkillLevel";
const CLOCK_TAG: &str = "TimeControl";

/// All of a game's PGN but its moves: the tags, and any comment before the first move.
pub struct Heading {
    pub(super) record: Record,
    /// The moves and the termination of an opened game, whose end its tags describe.
    opened: Option<(Vec<Move>, Option<Termination>)>,
}

/// The files whose other games a save must keep, each with this game's place if it has one there.
pub type Collections = HashMap<PathBuf, Option<Place>>;

/// A game from a file.
pub struct Archived {
    pub(super) heading: Heading,
    pub(super) sheet: Scoresheet,
    pub(super) collections: Collections,
}

impl Heading {
    pub fn new(start: Position) -> Self {
        Self {
            record: Record::casual(&Game::new(start), [HUMAN; 2], SystemTime::now()),
            opened: None,
        }
    }

    fn text(&self, tag: &str) -> Option<String> {
        Some(printable(&String::from_utf8_lossy(&self.record.tag(tag)?)))
    }

    pub fn name(&self, color: Color) -> String {
        self.text(NAME_TAGS[color.index()]).unwrap_or("?".into())
    }

    fn is_engine(&self, color: Color) -> bool {
        self.name(color).starts_with(ENGINE)
    }

    /// Names whoever now plays a side. A person keeps the name that a file gave them.
    pub fn sign(&mut self, color: Color, player: Player, strength: Strength) {
        let (name, elo) = match (player, strength) {
            (Player::Human, _) if !self.is_engine(color) => return,
            (Player::Human, _) => (HUMAN, None),
            (Player::Engine, Strength::Elo(elo)) => (NAME, Some(elo.to_string())),
            (Player::Engine, Strength::Level(_)) => (NAME, None),
        };
        self.record.set_tag(NAME_TAGS[color.index()], Some(name));
        self.record.set_tag(ELO_TAGS[color.index()], elo.as_deref());
        if player == Player::Engine {
            let level = match strength {
                Strength::Level(level) if strength != Strength::FULL => Some(level.to_string()),
                _ => None,
            };
            self.record.set_tag(SKILL_TAG, level.as_deref());
        }
    }

    fn clock(&self) -> Option<TimeControl> {
        TimeControl::from_tag(&self.text(CLOCK_TAG)?)
    }

    pub fn set_clock(&mut self, control: TimeControl) {
        if self.clock() != Some(control) {
            self.record.set_tag(CLOCK_TAG, Some(&control.to_tag()));
        }
    }

    /// `result` is used unless the game ends as it did when it was opened.
    pub fn write(&self, sheet: &Scoresheet, result: &'static str) -> Vec<u8> {
        let mut record = self.record.clone();
        if self.opened != Some(course(sheet)) {
            let is_forfeit = matches!(
                sheet.termination(),
                Some(Termination::OutOfTime(_) | Termination::DrawnOnTime(_))
            );
            let plies = record
                .tag("PlyCount")
                .map(|_| sheet.turns().len().to_string());
            record.result = result;
            record.set_tag("Result", Some(result));
            record.set_tag("Termination", is_forfeit.then_some("time forfeit"));
            record.set_tag("PlyCount", plies.as_deref());
        }
        for turn in sheet.turns() {
            record.movetext.push(turn.mv.into());
            record.movetext.extend_from_slice(&turn.notes);
        }
        record.to_bytes()
    }
}

impl Archived {
    /// The game with this number, from 1.
    pub fn open(path: &Path, number: usize) -> Result<Self, String> {
        let file = File::open(path).map_err(|cause| cause.to_string())?;
        let (mut reader, mut stray_text) = (Reader::new(text::decoded(file)), None);
        while let Some(game) = reader.next() {
            match game.map_err(|cause| cause.to_string())? {
                Err(fault) if fault.game.is_none() => _ = stray_text.get_or_insert(fault),
                _ if reader.games() < number => {}
                game => {
                    let record = game.map_err(|fault| fault.to_string())?;
                    let (lines, pgn) = (reader.lines(), record.to_bytes());
                    let source =
                        fs::canonicalize(path).map(|path| (path, Some(Place { lines, pgn })));
                    return Self::from_record(record, source.into_iter().collect());
                }
            }
        }
        Err(match (reader.games(), stray_text) {
            (0, Some(fault)) => format!("it holds no game: {fault}"),
            (0, None) => "it holds no game".into(),
            (last, _) => format!("there is no game {number}: the last is game {last}"),
        })
    }

    fn from_record(mut record: Record, collections: Collections) -> Result<Self, String> {
        let mut sheet = Scoresheet::new(record.start);
        for (ply, notes) in record.take_turns() {
            let null_move = || format!("line {}: {}", ply.line, Fault::NullMove);
            sheet.play(ply.mv.ok_or_else(null_move)?, clock_in(&notes), notes);
        }
        if let Some(termination) = termination(&sheet, record.result) {
            sheet.conclude(termination);
        }
        sheet.mark_saved();
        let opened = Some(course(&sheet));
        let heading = Heading { record, opened };
        Ok(Self {
            heading,
            sheet,
            collections,
        })
    }

    pub fn start(&self) -> Position {
        *self.sheet.game().start()
    }

    /// What was dropped from its `FEN` tag.
    pub fn repair(&self) -> Option<String> {
        self.heading.record.repair()
    }

    /// Those who played it here. In anyone else's game, a person takes the side to move.
    pub fn players(&self) -> [Player; 2] {
        let engines = Color::BOTH.map(|color| self.heading.is_engine(color));
        let is_between_people = Color::BOTH.map(|color| self.heading.name(color)) == [HUMAN; 2];
        let is_over = self.heading.record.result != pgn::NO_RESULT;
        let waiting = !self.sheet.game().position().side_to_move();
        Color::BOTH.map(|color| match engines {
            [true, false] | [false, true] if engines[color.index()] => Player::Engine,
            [true, false] | [false, true] => Player::Human,
            _ if is_between_people || is_over || color != waiting => Player::Human,
            _ => Player::Engine,
        })
    }

    pub fn strength(&self) -> Option<Strength> {
        let number = |tag| self.heading.text(tag)?.parse().ok();
        let engine = Color::BOTH
            .into_iter()
            .find(|&side| self.heading.is_engine(side))?;
        let elo = number(ELO_TAGS[engine.index()]).filter(|elo| Settings::ELO.contains(elo));
        let level = number(SKILL_TAG).filter(|level| Settings::SKILL_LEVEL.contains(level));
        elo.map(Strength::Elo).or(level.map(Strength::Level))
    }

    /// Its time control, if the file also says how much time was left.
    pub fn clock(&self) -> Option<TimeControl> {
        let is_known = self
            .sheet
            .turns()
            .last()
            .is_none_or(|turn| turn.clock.is_some());
        self.heading.clock().filter(|_| is_known)
    }
}

fn course(sheet: &Scoresheet) -> (Vec<Move>, Option<Termination>) {
    (sheet.game().moves().into(), sheet.termination())
}

/// The clock reading among a move's notes, short of any variation.
fn clock_in(notes: &[Element]) -> Option<Duration> {
    let mut own = notes.iter().take_while(|note| **note != Element::Open);
    own.find_map(|note| match note {
        Element::Comment(text) => clock::from_comment(&String::from_utf8_lossy(text)),
        _ => None,
    })
}

/// What it takes, beyond the last position, to give a game its `result`.
fn termination(sheet: &Scoresheet, result: &'static str) -> Option<Termination> {
    match sheet.game().ending() {
        _ if result == pgn::NO_RESULT => None,
        Some(ending) if pgn::result(ending.winner()) == result => {
            sheet.claimable().map(Termination::Claimed)
        }
        _ => Some(Termination::Recorded(result)),
    }
}
