//! A file of PGN: each game's review, for people, as JSON or as PGN.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};

use super::input::{Input, Numbered};
use super::jobs::{Readings, Subject};

use super::players::{self, Player, Tally, counted};
use super::{Analyse, Printer, graph, json};
use crate::chess::Color;
use crate::engine::Engine;
use crate::engine::review::annotate::annotate_game;
use crate::engine::review::{self, ReviewedMove, Stretch, Verdict};
use crate::front::cli::shared::{emit, emit_json};
use crate::front::log::warn;
use crate::notation::pgn::{Ply, Reader, Record};
use crate::notation::{coordinate, printable, printable_lines, san};
use crate::search::Limits;

type NumberedGame = Numbered<Record>;

#[derive(Default)]
pub struct Games {
    games: usize,
    total: Tally,
    players: BTreeMap<String, Player>,
}

impl Subject for NumberedGame {
    type Task = Stretch;
    type Finding = ReviewedMove;

    fn size(&self) -> usize {
        self.record.main_line().count()
    }

    fn tasks(&self) -> impl Iterator<Item = Stretch> {
        review::stretches(self.record.start, self.record.main_line())
    }

    fn perform(stretch: &Stretch, engine: &mut Engine, limits: &Limits) -> Vec<ReviewedMove> {
        engine.review(stretch, limits)
    }
}

impl NumberedGame {
    fn name(&self, side: Color) -> String {
        let name = printable(self.record.text(&side.to_string()).trim());
        if name.is_empty() { "?".into() } else { name }
    }

    /// None if the game has no result.
    fn half_points(&self, side: Color) -> Option<usize> {
        let own = self.record.result.split('-').nth(side.index())?;
        ["0", "1/2", "1"].iter().position(|&points| points == own)
    }
}

impl Printer for Games {
    type Subject = NumberedGame;

    fn read(input: Input, file: Option<String>, flags: &Analyse) -> Readings<NumberedGame> {
        let mut reader = Reader::new(input);
        let wanted = flags.game.clone().unwrap_or(0..=usize::MAX);
        if !flags.pgn {
            reader = reader.without_final_remarks();
        }
        Box::new(std::iter::from_fn(move || {
            while reader.games() < *wanted.end() {
                let (reading, number, file) = (reader.next()?, reader.games(), file.clone());
                if reading.is_err() || wanted.contains(&number) {
                    let numbered = |record| Numbered::new(file, number, record);
                    return Some(
                        reading.map(|game| game.map(numbered).map_err(|it| it.to_string())),
                    );
                }
            }
            None
        }))
    }

    fn print(
        &mut self,
        game: &NumberedGame,
        moves: &[ReviewedMove],
        flags: &Analyse,
    ) -> io::Result<()> {
        if let Some(repair) = game.record.repair() {
            let file = game
                .file
                .as_ref()
                .map_or(String::new(), |it| format!("{it}: "));
            warn(format_args!("{file}game {}: {repair}", game.number));
        }
        self.games += 1;
        moves.iter().for_each(|reviewed| self.total.add(reviewed));
        for side in Color::BOTH {
            let player = self.players.entry(game.name(side)).or_default();
            player.games += 1;
            if let Some(half_points) = game.half_points(side) {
                player.results[half_points] += 1;
            }
            moves_of(side, moves).for_each(|reviewed| player.tally.add(reviewed));
        }
        if flags.json {
            print_json(game, moves, flags.multipv.is_some())
        } else if flags.pgn {
            print_pgn(game.record.clone(), moves)
        } else {
            print_review(game, moves)
        }
    }

    fn summary(&self) -> String {
        let table = (self.games > 1).then(|| players::table(&self.players) + "\n");
        let games = counted(self.games, "game");
        let moves = counted(self.total.moves, "move");
        let marks = (self.total).counts([Verdict::Mistake, Verdict::Blunder, Verdict::Inaccuracy]);
        format!("{}{games}, {moves}, {marks}", table.unwrap_or_default())
    }
}

fn moves_of(side: Color, moves: &[ReviewedMove]) -> impl Iterator<Item = &ReviewedMove> {
    moves
        .iter()
        .filter(move |reviewed| reviewed.mover() == side && reviewed.ply.mv.is_some())
}

fn print_json(game: &NumberedGame, moves: &[ReviewedMove], lists_lines: bool) -> io::Result<()> {
    let (chess960, file) = (game.record.chess960, game.file.as_deref());
    (1..).zip(moves).try_for_each(|(ply, reviewed)| {
        let (Ply { mv, line }, finding) = (reviewed.ply, &reviewed.finding);
        let played = mv.map_or("0000".into(), |mv| coordinate::write(mv, chess960));
        let name = mv.map_or("--".into(), |mv| san::write(&finding.position, mv));
        let mut object = json::finding(finding, (file, line), chess960, lists_lines);
        (object["game"], object["ply"]) = (game.number.into(), ply.into());
        (object["played"], object["san"]) = (played.into(), name.into());
        object["score_played"] = json::score(reviewed.score);
        object["loss"] = ((10.0 * reviewed.loss()).round() / 10.0).into();
        object["verdict"] = reviewed.verdict.map(Verdict::name).into();
        emit_json(&object)
    })
}

fn print_pgn(mut record: Record, moves: &[ReviewedMove]) -> io::Result<()> {
    annotate_game(&mut record, moves);
    let (mut out, pgn) = (io::stdout(), record.to_bytes());
    // A file keeps the marks of direction that Arabic and Hebrew need.
    if out.is_terminal() {
        out.write_all(printable_lines(&String::from_utf8_lossy(&pgn)).as_bytes())
    } else {
        out.write_all(&pgn)
    }
}

fn print_review(game: &NumberedGame, moves: &[ReviewedMove]) -> io::Result<()> {
    let ([white, black], result) = (Color::BOTH.map(|side| game.name(side)), game.record.result);
    let source = game
        .file
        .as_ref()
        .map_or(String::new(), |file| format!(" of {file}"));
    emit!("Game {}{source}: {white} - {black}, {result}", game.number)?;
    for row in graph::rows(moves) {
        emit!("{row}")?;
    }
    for reviewed in moves {
        let Some(verdict) = reviewed.verdict else {
            continue;
        };
        let played = numbered(reviewed) + verdict.symbol();
        emit!("  {played:14} {}: {}", verdict.name(), swing(reviewed))?;
        for (score, line) in reviewed.better_lines() {
            let line = san::write_numbered(&reviewed.finding.position, line);
            emit!("{:16} better: {line} ({score})", "")?;
        }
    }
    if moves.iter().all(|reviewed| reviewed.verdict.is_none()) {
        emit!("  No mistakes found")?;
        let played = moves
            .iter()
            .rev()
            .filter(|reviewed| reviewed.ply.mv.is_some());
        if let Some(worst) = played.max_by(|a, b| a.loss().total_cmp(&b.loss())) {
            emit!("  Largest swing: {}, {}", numbered(worst), swing(worst))?;
        }
    }
    for side in Color::BOTH {
        let mut tally = Tally::default();
        moves_of(side, moves).for_each(|reviewed| tally.add(reviewed));
        if tally.moves > 0 {
            emit!("  {side}: {tally}")?;
        }
    }
    emit!("")
}

fn numbered(reviewed: &ReviewedMove) -> String {
    san::write_numbered(&reviewed.finding.position, reviewed.ply.mv.as_slice())
}

fn swing(reviewed: &ReviewedMove) -> String {
    let [before, after] = reviewed.chances();
    format!(
        "{} to {}, {}'s chances {before:.0}% to {after:.0}%",
        reviewed.score_before(),
        reviewed.score_after(),
        reviewed.mover()
    )
}
