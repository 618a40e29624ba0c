//! A file of PGN: each game's review, for people, as JSON or as PGN.

use std::io::{self, Write};

use serde::Serialize;

use super::finding::{Finding, FindingJson};
use super::input::Input;
use super::jobs::Subject;
use super::review::{Judgement, ReviewedMove, review};
use super::{Analyse, Report, annotate, graph};
use crate::chess::Game;
use crate::front::cli::shared::{emit, emit_json};
use crate::notation::pgn::{Ply, Reader, Record};
use crate::notation::{coordinate, printable, san, text};

/// No position further back can count as a repetition before the fifty-move rule does.
const HISTORY_PLIES: usize = 100;

pub struct NumberedGame {
    number: usize,
    record: Record,
}

#[derive(Default)]
pub struct Games {
    games: usize,
    moves: usize,
    mistakes: usize,
    blunders: usize,
}

#[derive(Serialize)]
struct MoveJson<'a> {
    game: usize,
    ply: usize,
    played: String,
    #[serde(flatten)]
    finding: FindingJson<'a>,
}

impl Subject for NumberedGame {
    fn positions(&self) -> impl Iterator<Item = Game> {
        let mut plies = self.record.main_line();
        std::iter::successors(Some(Game::new(self.record.start)), move |game| {
            Some(continued(game, plies.next()?))
        })
    }

    fn searches(&self) -> usize {
        self.record.main_line().count() + 1
    }
}

/// `game` after `ply`, without the moves that can no longer matter, so that a copy stays cheap.
fn continued(game: &Game, ply: Ply) -> Game {
    let Some(mv) = ply.mv.filter(|mv| !mv.is_zeroing()) else {
        return Game::new(ply.played_from(game.position()));
    };
    let mut next = game.clone();
    if game.moves().len() == 2 * HISTORY_PLIES {
        let (old, recent) = game.moves().split_at(HISTORY_PLIES);
        next = Game::new(
            old.iter()
                .fold(*game.start(), |position, &mv| position.after(mv)),
        );
        recent.iter().for_each(|&mv| next.play(mv));
    }
    next.play(mv);
    next
}

impl Report for Games {
    type Subject = NumberedGame;

    fn read(
        input: Input,
    ) -> impl Iterator<Item = io::Result<Result<NumberedGame, String>>> + 'static {
        let mut reader = Reader::new(input);
        std::iter::from_fn(move || {
            let (reading, number) = (reader.next()?, reader.games());
            Some(reading.map(|game| match game {
                Ok(record) => Ok(NumberedGame { number, record }),
                Err(error) => Err(error.to_string()),
            }))
        })
    }

    fn print(
        &mut self,
        game: &NumberedGame,
        findings: &[Finding],
        flags: &Analyse,
    ) -> io::Result<()> {
        let moves = review(&game.record, findings);
        let count = |kind| moves.iter().filter(|mv| mv.judgement == Some(kind)).count();
        self.games += 1;
        self.moves += moves.len();
        self.mistakes += count(Judgement::Mistake);
        self.blunders += count(Judgement::Blunder);
        if flags.json {
            print_json(game, &moves, flags.multipv.is_some())
        } else if flags.pgn {
            io::stdout().write_all(&annotate::annotated(&game.record, &moves).to_bytes())
        } else {
            print_review(game, &moves)
        }
    }

    fn summary(&self) -> String {
        let counts = [
            (self.games, "game"),
            (self.moves, "move"),
            (self.mistakes, "mistake"),
            (self.blunders, "blunder"),
        ];
        let phrase = |(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        counts.map(phrase).join(", ")
    }
}

fn print_json(game: &NumberedGame, moves: &[ReviewedMove], lists_lines: bool) -> io::Result<()> {
    let chess960 = game.record.chess960;
    (1..).zip(moves).try_for_each(|(ply, reviewed)| {
        let Ply { mv, line } = reviewed.ply;
        emit_json(&MoveJson {
            game: game.number,
            ply,
            played: mv.map_or("0000".into(), |mv| coordinate::write(mv, chess960)),
            finding: reviewed.finding.json(line, chess960, lists_lines),
        })
    })
}

fn print_review(
    NumberedGame { number, record }: &NumberedGame,
    moves: &[ReviewedMove],
) -> io::Result<()> {
    let [white, black] = ["White", "Black"].map(|side| {
        let name = record.tag(side).unwrap_or("?".into());
        printable(&text::text_of(&name))
    });
    emit!("Game {number}: {white} - {black}, {}", record.result)?;
    for row in graph::rows(moves) {
        emit!("{row}")?;
    }
    for reviewed in moves {
        let (Some(judgement), Some(mv)) = (reviewed.judgement, reviewed.ply.mv) else {
            continue;
        };
        let ((name, symbol, _), position) = (judgement.spellings(), &reviewed.finding.position);
        let played = san::write_numbered(position, &[mv]).concat() + symbol;
        let [before, after] = [reviewed.finding.rating().chances, reviewed.chances_after]
            .map(|chances| (chances + 5) / 10);
        emit!(
            "  {played:14} {name}: {} to {}, {}'s chances {before}% to {after}%",
            reviewed.score_before,
            reviewed.score_after,
            reviewed.mover()
        )?;
        for (score, line) in reviewed.better_lines() {
            emit!(
                "{:16} better: {} ({score})",
                "",
                san::write_numbered(position, line).join(" ")
            )?;
        }
    }
    if moves.iter().all(|reviewed| reviewed.judgement.is_none()) {
        emit!("  No mistakes found")?;
    }
    emit!("")
}
