//! Syzygy endgame tablebases.

#[cfg(feature = "syzygy")]
mod fathom;
#[cfg(not(feature = "syzygy"))]
#[path = "absent.rs"]
mod fathom;
mod folders;
mod integrity;

use std::ffi::OsStr;

use crate::chess::{Game, Move, MoveList, Position};
use fathom::Library;
use integrity::Material;

/// The result with best play for the side to move, under the fifty-move rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Loss,
    Draw,
    Win,
}

/// What the tables say of one root move.
#[derive(Clone, Copy)]
struct Verdict {
    /// From -2 for a loss to 2 for a win. At ±1, the fifty-move rule saves the loser.
    grade: i32,
    /// Plies to the next capture or pawn move, with best play.
    plies_to_zeroing: i32,
}

impl Outcome {
    fn of_grade(grade: i32) -> Self {
        match grade {
            ..=-2 => Self::Loss,
            2.. => Self::Win,
            _ => Self::Draw,
        }
    }
}

/// The loaded tables. A process holds one set at a time.
pub struct Tablebases {
    library: Library,
    /// Fathom loads whole folders, so these are avoided rather than left out.
    damaged: Vec<Material>,
}

impl Tablebases {
    /// Loads the tables in `folders`, a list in the form of `PATH`. The messages say what was
    /// found, and what was wrong.
    pub fn open(folders: &OsStr) -> (Option<Self>, Vec<String>) {
        let mut survey = folders::survey(folders);
        if survey.result_tables == 0 {
            survey.messages.push("no Syzygy tables found".into());
            return (None, survey.messages);
        }
        let library = Library::open(&survey.folders);
        survey.messages.push(match &library {
            Ok(library) => format!(
                "found {} Syzygy tables of up to {} men",
                survey.result_tables,
                library.most_pieces()
            ),
            Err(cause) => format!("Syzygy tables not loaded: {cause}"),
        });
        (
            library.ok().map(|library| Self {
                library,
                damaged: survey.damaged,
            }),
            survey.messages,
        )
    }

    pub fn most_pieces(&self) -> u32 {
        self.library.most_pieces()
    }

    fn covers(&self, position: &Position) -> bool {
        position.occupied().len() <= self.most_pieces()
            && position.castling_rooks().is_empty()
            && !self
                .damaged
                .iter()
                .any(|material| material.could_follow(position))
    }

    /// The result if the fifty-move count were zero. Any thread may ask.
    pub fn outcome(&self, position: &Position) -> Option<Outcome> {
        self.covers(position)
            .then(|| self.library.grade(position))?
            .map(Outcome::of_grade)
    }

    /// Keeps those of `moves` that hold the best result, given the game's fifty-move count and
    /// repetitions, and returns that result. Leaves them alone if a table is missing.
    pub fn keep_best(&self, game: &Game, moves: &mut MoveList) -> Option<Outcome> {
        let verdicts = self
            .covers(game.position())
            .then(|| self.library.verdicts(game.position()))??;
        let ranked = moves.iter().map(|&mv| {
            let (_, verdict) = verdicts.iter().find(|(judged, _)| *judged == mv)?;
            Some((rank(game, mv, *verdict), mv))
        });
        let ranked: Vec<_> = ranked.collect::<Option<_>>()?;
        let best = ranked.iter().map(|&(rank, _)| rank).max()?;
        *moves = ranked
            .iter()
            .filter(|&&(rank, _)| rank == best)
            .map(|&(_, mv)| mv)
            .collect();
        Some(Outcome::of_grade(best.0))
    }
}

/// Higher is better. The search may choose freely among wins with time to spare; once the game
/// repeats or the fifty-move rule nears, only the quickest progress will do.
fn rank(game: &Game, mv: Move, verdict: Verdict) -> (i32, i32) {
    /// Distances can be off by one, so a win is comfortable only well short of 100 plies.
    const COMFORTABLE: i32 = 90;
    let mut next = game.clone();
    next.play(mv);
    if let Some(ending) = next.ending() {
        return if ending.winner().is_some() {
            (2, 1)
        } else {
            (0, 0)
        };
    }
    let mut keys = [next.repeatable_keys(), &[next.position().key()]].concat();
    keys.sort_unstable();
    let has_repeated = keys.windows(2).any(|pair| pair[0] == pair[1]);
    let zeroing_at = next.position().halfmove_clock() as i32 + verdict.plies_to_zeroing;
    match verdict.grade {
        2 if !has_repeated && zeroing_at <= COMFORTABLE => (2, 0),
        1.. => (verdict.grade, -verdict.plies_to_zeroing),
        0 => (0, 0),
        _ if zeroing_at <= COMFORTABLE / 2 => (verdict.grade, 0),
        _ => (verdict.grade, verdict.plies_to_zeroing),
    }
}
