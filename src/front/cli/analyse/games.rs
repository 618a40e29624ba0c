//! A file of PGN: each game's review, for people, as JSON or as PGN.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};

use serde::Serialize;

use super::input::{Input, Selection};
use super::jobs::{Reading, Subject};
use super::json::{FindingJson, ScoreJson};
use super::players::{self, Player, Tally, counted};
use super::{Analyse, Report, graph};
use crate::chess::Color;
use crate::engine::Engine;
use crate::engine::review::annotate::annotate;
use crate::engine::review::{self, ReviewedMove, Stretch, Verdict};
use crate::front::cli::shared::{emit, emit_json};
use crate::front::log::warn;
use crate::notation::pgn::{Element, Ply, Reader, Record};
use crate::notation::{coordinate, printable, printable_lines, san};
use crate::search::Limits;

pub struct NumberedGame {
    file: Option<String>,
    number: usize,
    record: Record,
}

#[derive(Default)]
pub struct Games {
    games: usize,
    total: Tally,
    players: BTreeMap<String, Player>,
}

#[derive(Serialize)]
struct MoveJson<'a> {
    game: usize,
    ply: usize,
    played: String,
    san: String,
    score_played: ScoreJson,
    loss: f64,
    verdict: Option<&'static str>,
    #[serde(flatten)]
    finding: FindingJson<'a>,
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

    fn half_points(&self, side: Color) -> usize {
        match self.record.result.split('-').nth(side.index()) {
            Some("1") => 2,
            Some("1/2") => 1,
            _ => 0,
        }
    }
}

impl Report for Games {
    type Subject = NumberedGame;

    fn read(
        input: Input,
        file: Option<String>,
        selection: &Selection,
    ) -> Box<dyn Iterator<Item = Reading<NumberedGame>> + Send> {
        let (mut reader, wanted) = (Reader::new(input), selection.game);
        if !selection.keeps_comments {
            reader = reader.without_final_remarks();
        }
        Box::new(std::iter::from_fn(move || {
            while wanted.is_none_or(|wanted| reader.games() < wanted) {
                let (reading, number) = (reader.next()?, reader.games());
                if reading.is_err() || wanted.is_none_or(|wanted| number == wanted) {
                    return Some(reading.map(|game| match game {
                        Ok(record) => Ok(NumberedGame {
                            file: file.clone(),
                            number,
                            record,
                        }),
                        Err(error) => Err(error.to_string()),
                    }));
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
            player.half_points += game.half_points(side);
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
        let sizes = [
            counted(self.games, "game"),
            counted(self.total.moves, "move"),
        ];
        let marks = [Verdict::Mistake, Verdict::Blunder, Verdict::Inaccuracy]
            .map(|it| self.total.count(it));
        format!(
            "{}{}, {}",
            table.unwrap_or_default(),
            sizes.join(", "),
            marks.join(", ")
        )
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
        emit_json(&MoveJson {
            game: game.number,
            ply,
            played: mv.map_or("0000".into(), |mv| coordinate::write(mv, chess960)),
            san: mv.map_or("--".into(), |mv| san::write(&finding.position, mv)),
            score_played: reviewed.score.into(),
            loss: (10.0 * reviewed.loss()).round() / 10.0,
            verdict: reviewed.verdict.map(Verdict::name),
            finding: FindingJson::new(finding, (file, line), chess960, lists_lines),
        })
    })
}

fn print_pgn(mut record: Record, moves: &[ReviewedMove]) -> io::Result<()> {
    let mut turns = record.take_turns();
    annotate(
        &mut record,
        &mut Vec::from_iter(turns.iter_mut().map(|(_, notes)| notes)),
        moves,
    );
    for (ply, notes) in turns {
        record.movetext.push(Element::Ply(ply));
        record.movetext.extend(notes);
    }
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
            let line = san::write_numbered(&reviewed.finding.position, line).join(" ");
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
    san::write_numbered(&reviewed.finding.position, reviewed.ply.mv.as_slice()).concat()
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
