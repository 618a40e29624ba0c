//! Bishop and knight against a lone king, by retrograde analysis. The way to mate leads out of one
//! corner and into another, and a search too often fails to find it within fifty moves.

use std::sync::{Once, OnceLock};

use crate::chess::{Bitboard, Board, PieceKind, Square, attacks, sliders};
use crate::platform::Baseline;

/// The attacker's king, its bishop on a dark square, and its knight.
type Men = [Square; 3];

const PLACEMENTS: usize = 64 * 32 * 64;
const DRAWN: u8 = u8::MAX;

/// By the men and by the lone king, which is to move: in how many moves it is mated.
pub struct Distances(Vec<[u8; 64]>);

static DISTANCES: OnceLock<Distances> = OnceLock::new();

impl Distances {
    /// Whether the side to move has just a bishop and a knight, against a lone king.
    pub fn apply_to(board: &Board) -> bool {
        let has = |kind| board.pieces(board.side_to_move(), kind).any();
        board.occupied().len() == 4 && has(PieceKind::Bishop) && has(PieceKind::Knight)
    }

    /// Working them out takes a tenth of a second, once. Whoever cannot wait has them next time.
    pub fn get(can_wait: bool) -> Option<&'static Self> {
        static IN_BACKGROUND: Once = Once::new();
        let work_out = || DISTANCES.get_or_init(Self::new);
        if can_wait {
            return Some(work_out());
        }
        IN_BACKGROUND.call_once(|| drop(std::thread::Builder::new().spawn(work_out)));
        DISTANCES.get()
    }

    /// The moves until mate, with the lone king to move. The most there can be means a draw.
    pub fn moves_to_mate(&self, board: &Board) -> u8 {
        let (theirs, bishop) = (board.side_to_move(), board.diagonals().first());
        let mirror = if Bitboard::DARK_SQUARES.contains(bishop) {
            0
        } else {
            7
        };
        let seen = |square: Square| Square::new(square.index() ^ mirror);
        let men = [board.king(!theirs), bishop, board.knights().first()].map(seen);
        self.0[index(men)][seen(board.king(theirs)).index()]
    }

    /// Each pass goes one move further back, for all the squares of the lone king at once.
    fn new() -> Self {
        let covered: Vec<_> = (0..PLACEMENTS)
            .map(|place| covered_by(men_at(place)))
            .collect();
        let mut distances = vec![[DRAWN; 64]; PLACEMENTS];
        // Where the lone king loses: with the attacker to move, and with itself to move.
        let [mut won, mut lost] = [(); 2].map(|()| vec![Bitboard::EMPTY; PLACEMENTS]);
        for moves in 0.. {
            let mut fresh = Vec::new();
            for place in 0..PLACEMENTS {
                let squares = hopeless(men_at(place), covered[place], won[place]) & !lost[place];
                if squares.any() {
                    fresh.push((place, squares));
                }
            }
            for &(place, squares) in &fresh {
                lost[place] |= squares;
                squares
                    .into_iter()
                    .for_each(|theirs| distances[place][theirs.index()] = moves);
                take_back(men_at(place), |before, path| {
                    won[before] |= squares & !path & !covered[before];
                });
            }
            if fresh.is_empty() {
                break;
            }
        }
        Self(distances)
    }
}

fn index([king, bishop, knight]: Men) -> usize {
    (king.index() * 32 + bishop.index() / 2) * 64 + knight.index()
}

fn men_at(place: usize) -> Men {
    let pair = place / 64 % 32;
    [place / (32 * 64), 2 * pair + pair / 4 % 2, place % 64].map(Square::new)
}

fn occupied([king, bishop, knight]: Men) -> Bitboard {
    king.bit() | bishop.bit() | knight.bit()
}

fn reach(men @ [king, bishop, knight]: Men) -> [Bitboard; 3] {
    [
        attacks::king(king),
        sliders::bishop(Baseline, bishop, occupied(men)),
        attacks::knight(knight),
    ]
}

/// Where the lone king cannot go.
fn covered_by(men: Men) -> Bitboard {
    let [by_king, by_bishop, by_knight] = reach(men);
    men[0].bit() | by_king | by_bishop | by_knight
}

/// Where the lone king is mated, or can only step into a position that is `won`.
fn hopeless(men: Men, covered: Bitboard, won: Bitboard) -> Bitboard {
    if occupied(men).len() < 3 {
        return Bitboard::EMPTY;
    }
    let is_not_stalemate = covered | beside(!covered);
    is_not_stalemate & !beside(!covered & !won) & !occupied(men) & !attacks::king(men[0])
}

/// The squares that are a king's step from any of `squares`.
fn beside(squares: Bitboard) -> Bitboard {
    let sideways =
        (squares & !Bitboard::file(7)).shift(1) | (squares & !Bitboard::file(0)).shift(-1);
    sideways | (sideways | squares).shift(8) | (sideways | squares).shift(-8)
}

/// Shows `visit` each placement from which a move leads to `men`, and the squares that it crosses.
fn take_back(men: Men, mut visit: impl FnMut(usize, Bitboard)) {
    for (man, origins) in reach(men).into_iter().enumerate() {
        for from in origins & !occupied(men) {
            let mut before = men;
            before[man] = from;
            visit(index(before), from.bit() | attacks::between(from, men[man]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_mate_is_the_known_one() {
        let all = Distances::get(true).unwrap().0.iter().flatten();
        assert_eq!(all.filter(|&&moves| moves != DRAWN).max(), Some(&33));
    }
}
