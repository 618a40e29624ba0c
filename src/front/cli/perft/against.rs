//! `perft --against`: finds where another program's move generator differs from ours.

use std::io;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::json;

use super::Arguments;
use super::other_engine::{Divided, OtherEngine, sum_of};
use super::progress::watched;
use crate::chess::{Game, Move, Position};
use crate::front::Fallible;
use crate::front::cli::Outcome;
use crate::front::cli::shared::emit;
use crate::notation::{coordinate, fen, printable};
use crate::perft::Perft;

/// How much slower than at the depth before a program may count, before it is taken to hang.
const SLACK: f64 = 10.0;

/// The position at which the two generators part.
#[derive(Default, Serialize)]
pub struct Difference {
    /// The moves that lead to it, as the other program writes them.
    line: Vec<String>,
    fen: String,
    missing: Vec<String>,
    illegal: Vec<String>,
    repeated: Vec<String>,
}

/// The last depth that was compared, with our count and the other program's.
#[derive(Default, derive_more::Display, Serialize)]
#[display("Depth {depth}: ours {nodes}, theirs {their_nodes}")]
pub struct Agreement {
    pub depth: u32,
    pub nodes: u128,
    pub their_nodes: u128,
    pub difference: Option<Difference>,
}

/// Both generators' work on one game.
struct Comparison<'a> {
    perft: &'a Perft,
    engine: &'a mut OtherEngine,
    game: &'a Game,
    chess960: bool,
    time_to_count: Duration,
}

pub fn run(perft: &Perft, game: &Game, depth: u32, program: &str, flags: &Arguments) -> Outcome {
    if depth == 0 {
        return Err("there is nothing to compare at depth 0".into());
    }
    let mut engine = OtherEngine::start(program, flags.timeout)?;
    let verdict = compare(perft, &mut engine, game, depth, flags)?;
    if flags.json {
        flags.emit_json(perft, json!(verdict))?;
    } else if let Some(difference) = &verdict.difference {
        difference.print()?;
    } else {
        emit!("The counts agree.")?;
    }
    Ok(verdict.difference.is_none())
}

/// Compares depth after depth, so that the fault that is found is one of the nearest. Each depth's
/// counts are shown, but not for the many positions of a suite.
pub fn compare(
    perft: &Perft,
    engine: &mut OtherEngine,
    game: &Game,
    deepest: u32,
    flags: &Arguments,
) -> Fallible<Agreement> {
    let (root, moves) = (game.position(), game.moves().iter());
    let chess960 = flags.chess960 || game.start().needs_chess960();
    let line: Vec<_> = moves.map(|&mv| coordinate::write(mv, chess960)).collect();
    let mut comparison = Comparison {
        perft,
        engine,
        game,
        chess960,
        time_to_count: Duration::ZERO,
    };
    let (mut seconds_a_node, mut verdict) = (0.0, Agreement::default());
    while verdict.depth < deepest && verdict.difference.is_none() {
        let depth = verdict.depth + 1;
        let ours = watched(|progress| perft.count(root, depth, progress))?;
        let expected = seconds_a_node * ours.total as f64;
        comparison.time_to_count =
            Duration::try_from_secs_f64(SLACK * expected).unwrap_or(Duration::MAX);
        let started = Instant::now();
        let theirs = comparison.ask(&line, depth)?;
        seconds_a_node = started.elapsed().as_secs_f64() / ours.total.max(1) as f64;
        (verdict.depth, verdict.nodes, verdict.their_nodes) = (depth, ours.total, sum_of(&theirs));
        if flags.suite.is_none() {
            flags.show(&verdict)?;
        }
        verdict.difference = comparison.descend(root, &line, depth, ours.by_move, theirs)?;
    }
    Ok(verdict)
}

impl Comparison<'_> {
    fn ask(&mut self, line: &[String], depth: u32) -> Result<Divided, String> {
        let start = (&*fen::write(self.game.start()), self.chess960);
        self.engine.divide(start, line, depth, self.time_to_count)
    }

    /// Compares two divided counts of `position`, and follows a move whose counts differ.
    fn descend(
        &mut self,
        position: &Position,
        line: &[String],
        depth: u32,
        mut ours: Vec<(Move, u128)>,
        theirs: Divided,
    ) -> Fallible<Option<Difference>> {
        let (mut here, mut suspect) = (Difference::at(position, line), None);
        for (name, count) in theirs {
            let mv = coordinate::parse(position, &name);
            match ours.iter().position(|&(own, _)| Some(own) == mv) {
                Some(index) => {
                    let (mv, expected) = ours.remove(index);
                    suspect = suspect.or((count != expected).then_some((mv, name)));
                }
                None if mv.is_some() => here.repeated.push(name),
                // Some programs list the moves that they tried and took back.
                None if count == 0 => {}
                None => here.illegal.push(printable(&name)),
            }
        }
        let names = ours.iter().map(|&(mv, _)| mv);
        here.missing = (names.map(|mv| coordinate::write(mv, self.chess960))).collect();
        if here.faults().next().is_some() {
            return Ok(Some(here));
        }
        let Some((mv, name)) = suspect else {
            return Ok(None);
        };
        let (child, line, mut below) = (position.after(mv), [line, &[name]].concat(), None);
        if depth > 1 {
            let ours = watched(|progress| self.perft.count(&child, depth - 1, progress))?;
            let theirs = self.ask(&line, depth - 1)?;
            below = self.descend(&child, &line, depth - 1, ours.by_move, theirs)?;
        }
        Ok(below.or_else(|| Some(Difference::at(&child, &line))))
    }
}

impl Difference {
    fn at(position: &Position, line: &[String]) -> Self {
        Self {
            line: line.to_vec(),
            fen: fen::write(position),
            ..Self::default()
        }
    }

    fn faults(&self) -> impl Iterator<Item = (&str, &Vec<String>)> {
        let kinds = [
            ("Missing", &self.missing),
            ("Illegal", &self.illegal),
            ("Listed twice", &self.repeated),
        ];
        kinds.into_iter().filter(|(_, moves)| !moves.is_empty())
    }

    pub fn print(&self) -> io::Result<()> {
        let line = self.line.join(" ");
        emit!("Line: {}", if line.is_empty() { "(none)" } else { &line })?;
        emit!("Position: {}", self.fen)?;
        for (kind, moves) in self.faults() {
            emit!("{kind}: {}", moves.join(" "))?;
        }
        if self.faults().next().is_none() {
            emit!(
                "The program miscounts the line's last move, but lists no wrong move after it. \
                 Suspect its unmake, its hash table or its counting of the last ply."
            )?;
        }
        Ok(())
    }
}
