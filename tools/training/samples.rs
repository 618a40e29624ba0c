//! Training positions, taken from games.

use std::collections::HashSet;
use std::path::PathBuf;

use cavalcade::chess::{Bitboard, Color, Position};
use cavalcade::eval::network::View;
use cavalcade::eval::network::format::SCORE_ONE;
use cavalcade::eval::{Score, lone_king};
use cavalcade::platform::{Baseline, Random};

use crate::games::{self, FileError, GameRecord, Problem};

/// One game in this many is held out. Whole games, because neighbouring positions are so alike.
const HELD_OUT: u64 = 50;

/// A position as its side to move sees it, and its labels, in 32 bytes.
#[derive(Clone, Copy)]
pub struct Sample {
    occupied: Bitboard,
    /// Four bits for the piece on each occupied square in turn.
    pieces: [u64; 2],
    /// Exclusive-or this turns one side's input into the other's.
    other_view: u16,
    pub score: i16,
    /// The expected result by the scores from here on, in 65535ths.
    outlook: u16,
    /// 0 for a loss, 1 for a draw and 2 for a win.
    pub result: u8,
}

impl Sample {
    /// `position` must have at most 32 pieces.
    pub fn new(position: &Position, score: i16, outlook: f32, winner: Option<Color>) -> Self {
        let us = position.side_to_move();
        let [ours, theirs] = [us, !us].map(|side| View::new(side, position.king(side)));
        let (mut on_square, mut occupied, mut other_view) = ([0; 64], 0, 0);
        for piece in position.placed_pieces() {
            let input = ours.input(piece);
            on_square[input % 64] = input / 64;
            occupied |= 1 << (input % 64);
            other_view = (input ^ theirs.input(piece)) as u16;
        }
        let (occupied, mut pieces) = (Bitboard(occupied), [0; 2]);
        for (index, square) in occupied.into_iter().enumerate() {
            pieces[index / 16] |= (on_square[square.index()] as u64) << (index % 16 * 4);
        }
        let result = winner.map_or(1, |winner| 2 * u8::from(winner == us));
        Self {
            occupied,
            pieces,
            other_view,
            score,
            outlook: (outlook * f32::from(u16::MAX)).round() as u16,
            result,
        }
    }

    #[inline(always)]
    pub fn piece_count(&self) -> u32 {
        self.occupied.len()
    }

    /// The inputs that are on, for the side to move and for its opponent. The first
    /// [`Sample::piece_count`] of each are used.
    #[inline(always)]
    pub fn inputs(&self) -> [[u16; 32]; 2] {
        let mut inputs = [[0; 32]; 2];
        for (index, square) in self.occupied.into_iter().enumerate() {
            let piece = (self.pieces[index / 16] >> (index % 16 * 4) & 15) as usize;
            inputs[0][index] = (piece * 64 + square.index()) as u16;
            inputs[1][index] = inputs[0][index] ^ self.other_view;
        }
        inputs
    }

    /// The expected score to learn, from 0 to 1: the outlook, blended with the result.
    #[inline(always)]
    pub fn target(&self, result_weight: f32) -> f32 {
        let outlook = f32::from(self.outlook) / f32::from(u16::MAX);
        outlook + result_weight * (f32::from(self.result) / 2.0 - outlook)
    }
}

#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

/// For each ply, an average of its score and the later ones, each counting `foresight` times as
/// much as the one before. That sees further than one search, with far less noise than the result.
fn outlooks(game: &GameRecord, foresight: f32) -> Vec<f32> {
    let mut outlooks: Vec<_> = game
        .moves
        .iter()
        .map(|&(_, score)| sigmoid(f32::from(score) / SCORE_ONE as f32))
        .collect();
    if let (Some(last), None) = (outlooks.last_mut(), game.winner) {
        *last = 0.5;
    }
    for ply in (1..outlooks.len()).rev() {
        outlooks[ply - 1] += foresight * (1.0 - outlooks[ply] - outlooks[ply - 1]);
    }
    outlooks
}

#[derive(Default)]
pub struct Dataset {
    pub training: Vec<Sample>,
    pub validation: Vec<Sample>,
    /// Where the last file's samples start in `training`, until that is shuffled.
    pub newest: usize,
}

impl Dataset {
    /// A truncated file gives a warning and its whole games. Any other problem is an error.
    pub fn load(files: &[PathBuf], foresight: f32) -> Result<Self, FileError> {
        let (mut dataset, mut seen) = (Self::default(), HashSet::new());
        for path in files {
            dataset.newest = dataset.training.len();
            let read = games::read(path, |game| {
                if seen.insert((game.id, game.start.key(), game.moves.len())) {
                    dataset.add(&game, foresight);
                }
            });
            match read {
                Err(
                    error @ FileError {
                        problem: Problem::Truncated(_),
                        ..
                    },
                ) => eprintln!("warning: {error}; using the games before that"),
                other => other?,
            }
        }
        Ok(dataset)
    }

    /// Keeps the positions that the network will be asked about: quiet, and not yet decided.
    fn add(&mut self, game: &GameRecord, foresight: f32) {
        let is_held_out = Random::scramble(game.start.key()).is_multiple_of(HELD_OUT);
        let samples = if is_held_out {
            &mut self.validation
        } else {
            &mut self.training
        };
        let mut position = game.start;
        for (&(mv, score), outlook) in game.moves.iter().zip(outlooks(game, foresight)) {
            let is_quiet =
                !position.in_check() && (mv.is_quiet() || !position.see(Baseline, mv, 0));
            let is_open =
                !Score(score.into()).is_decisive() && lone_king::evaluate(&position).is_none();
            if is_quiet && is_open && position.occupied().len() <= 32 {
                samples.push(Sample::new(&position, score, outlook, game.winner));
            }
            position.play(Baseline, mv);
        }
    }

    pub fn shuffle(&mut self, random: &mut Random) {
        for last in (1..self.training.len()).rev() {
            self.training.swap(last, random.below(last + 1));
        }
    }
}
