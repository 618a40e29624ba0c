//! Training positions, taken from games.

use cavalcade::chess::{Bitboard, Color, Piece, PieceKind, Position, Square};
use cavalcade::eval::Score;
use cavalcade::eval::network::format::SCORE_ONE;
use cavalcade::platform::Baseline;

use crate::games::GameRecord;

/// The most that the expected result drifts in a ply.
const DRIFT: f32 = 0.05;

/// A sample's pieces, unpacked.
pub struct Board {
    pub occupied: Bitboard,
    /// By square, one more than its piece's index, or 0.
    pieces: [u8; 64],
}

impl Board {
    pub const EMPTY: Self = Self {
        occupied: Bitboard::EMPTY,
        pieces: [0; 64],
    };

    /// `square` must be occupied.
    #[inline(always)]
    pub fn piece(&self, square: Square) -> Piece {
        let index = usize::from(self.pieces[square.index()] - 1);
        Piece::new(Color::BOTH[index % 2], PieceKind::ALL[index / 2])
    }

    /// The squares that a piece has left, and those that one has come to.
    #[inline(always)]
    pub fn changes_since(&self, before: &Self) -> (Bitboard, Bitboard) {
        let mut changed = Bitboard::EMPTY;
        for square in 0..64 {
            changed.0 |= u64::from(self.pieces[square] != before.pieces[square]) << square;
        }
        (before.occupied & changed, self.occupied & changed)
    }
}

/// A position, and its labels for the side to move, in 32 bytes.
#[derive(Clone, Copy)]
pub struct Sample {
    occupied: Bitboard,
    /// Four bits for the piece on each occupied square in turn.
    pieces: [u64; 2],
    pub kings: [Square; 2],
    pub side_to_move: Color,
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
        let mut pieces = [0; 2];
        for (index, (piece, _)) in position.placed_pieces().enumerate() {
            pieces[index / 16] |= (piece.index() as u64) << (index % 16 * 4);
        }
        let result = winner.map_or(1, |winner| 2 * u8::from(winner == us));
        Self {
            occupied: position.occupied(),
            pieces,
            kings: Color::BOTH.map(|side| position.king(side)),
            side_to_move: us,
            score,
            outlook: (outlook.clamp(0.0, 1.0) * f32::from(u16::MAX)).round() as u16,
            result,
        }
    }

    #[inline(always)]
    pub fn piece_count(&self) -> u32 {
        self.occupied.len()
    }

    #[inline(always)]
    pub fn board(&self) -> Board {
        let mut board = Board {
            occupied: self.occupied,
            ..Board::EMPTY
        };
        for (index, square) in self.occupied.into_iter().enumerate() {
            board.pieces[square.index()] =
                (self.pieces[index / 16] >> (index % 16 * 4) & 15) as u8 + 1;
        }
        board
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

/// How much a change of score later in a game counts in a target, against one a ply earlier.
#[derive(Clone, Copy)]
pub struct Foresight {
    /// For the part of a change that is within `DRIFT`.
    pub drift: f32,
    /// For the rest. A swing is mostly a blunder, which says little of the positions before it.
    pub swing: f32,
}

/// For each ply, its score and a fading share of each later change. That sees further than one
/// search, with far less noise than the result.
fn outlooks(game: &GameRecord, foresight: Foresight) -> Vec<f32> {
    let mut outlooks: Vec<_> = game
        .moves
        .iter()
        .map(|&(_, score)| sigmoid(f32::from(score) / SCORE_ONE as f32))
        .collect();
    if let (Some(last), None) = (outlooks.last_mut(), game.winner) {
        *last = 0.5;
    }
    let (mut drift, mut swing, mut next) = (0.0, 0.0, None);
    for outlook in outlooks.iter_mut().rev() {
        let change: f32 = next
            .replace(*outlook)
            .map_or(0.0, |next| 1.0 - next - *outlook);
        let small = change.clamp(-DRIFT, DRIFT);
        drift = foresight.drift * (small - drift);
        swing = foresight.swing * (change - small - swing);
        *outlook += drift + swing;
    }
    outlooks
}

/// Shows `visit` the positions that the network will be asked about: quiet, and not yet decided.
/// A checkpoint knows its data by their number, so changing this choice would orphan it.
pub fn of_game(game: &GameRecord, foresight: Foresight, mut visit: impl FnMut(Sample)) {
    let mut position = game.start;
    for (&(mv, score), outlook) in game.moves.iter().zip(outlooks(game, foresight)) {
        let is_quiet = !position.in_check() && (mv.is_quiet() || !position.see(Baseline, mv, 0));
        let is_open = !Score(score.into()).is_decisive() && !is_lone_king_hunt(&position);
        if is_quiet && is_open && position.occupied().len() <= 32 {
            visit(Sample::new(&position, score, outlook, game.winner));
        }
        position = position.after(mv);
    }
}

fn is_lone_king_hunt(position: &Position) -> bool {
    let (bishops, dark) = (position.diagonals(), Bitboard::DARK_SQUARES);
    let has_pair = (bishops & dark).any() && (bishops & !dark).any();
    let can_mate =
        position.straights().any() || has_pair || bishops.any() && position.knights().any();
    can_mate
        && Color::BOTH
            .iter()
            .any(|&side| !position.by_color(side).several())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The outlooks of a won game whose scores give these expected results.
    fn outlooks_of(expected: [f32; 3], drift: f32, swing: f32) -> Vec<f32> {
        let start = Position::start();
        let score = |share: f32| ((share / (1.0 - share)).ln() * SCORE_ONE as f32).round() as i16;
        let game = GameRecord {
            id: (0, 0),
            start,
            moves: expected
                .map(|it| (start.legal_moves()[0], score(it)))
                .into(),
            winner: Some(Color::White),
        };
        let percent = |outlook: f32| (outlook * 100.0).round();
        let found = outlooks(&game, Foresight { drift, swing });
        found.into_iter().map(percent).collect()
    }

    #[test]
    fn a_drift_reaches_further_back_than_a_swing() {
        // White gains 4 points in a hundred, and then 36 more.
        let game = [0.5, 0.46, 0.9];
        assert_eq!(outlooks_of(game, 0.0, 0.0), [50.0, 46.0, 90.0]);
        assert_eq!(outlooks_of(game, 0.5, 0.5), [61.0, 28.0, 90.0]);
        assert_eq!(outlooks_of(game, 1.0, 1.0), [90.0, 10.0, 90.0]);
        assert_eq!(outlooks_of(game, 1.0, 0.0), [59.0, 41.0, 90.0]);
    }
}
