//! King and pawn against king, solved by retrograde analysis when it is first needed.

use std::sync::LazyLock;

use crate::chess::{Bitboard, Color, Square, attacks};

/// By a white pawn's square and its king's: where the black king stands if White wins, with
/// White and with Black to move.
type Wins = [[[Bitboard; 2]; 64]; 64];

static WINS: LazyLock<Wins> = LazyLock::new(|| {
    let mut wins = [[[Bitboard::EMPTY; 2]; 64]; 64];
    for pawn in (8..56).rev().map(Square::new) {
        while improve(&mut wins, pawn) {}
    }
    wins
});

/// Whether `side`, with these two men, wins against the lone king on `defender`.
pub fn is_won(side: Color, [king, pawn, defender]: [Square; 3], side_to_move: Color) -> bool {
    let [king, pawn, defender] = [king, pawn, defender].map(|square| square.relative_to(side));
    WINS[pawn.index()][king.index()][usize::from(side_to_move != side)].contains(defender)
}

/// Looks one move further back. Returns whether that found more wins.
fn improve(wins: &mut Wins, pawn: Square) -> bool {
    let mut has_changed = false;
    for king in !pawn.bit() {
        let apart = !(attacks::king(king) | king.bit());
        let (legal, unattacked) = (
            apart & !pawn.bit(),
            apart & !attacks::pawn(Color::White, pawn),
        );
        let mut white = wins_by_pushing(wins, pawn, king);
        for step in attacks::king(king) & !pawn.bit() {
            white |= wins[pawn.index()][step.index()][1];
        }
        white &= legal & unattacked;
        let black = legal & neighbours(unattacked) & !neighbours(unattacked & !white);
        let old = std::mem::replace(&mut wins[pawn.index()][king.index()], [white, black]);
        has_changed |= old != [white, black];
    }
    has_changed
}

fn wins_by_pushing(wins: &Wins, pawn: Square, king: Square) -> Bitboard {
    let ahead = pawn.offset(8);
    let after = |square: Square| wins[square.index()][king.index()][1];
    let if_free = match pawn.rank() {
        _ if ahead == king => Bitboard::EMPTY,
        6 if attacks::king(king).contains(ahead) => Bitboard::FULL,
        6 => !attacks::king(ahead),
        1 => after(ahead) | after(ahead.offset(8)),
        _ => after(ahead),
    };
    if_free & !ahead.bit()
}

/// The squares a king's step from any of `squares`.
fn neighbours(squares: Bitboard) -> Bitboard {
    let beside = squares.shift(1) | squares.shift(-1);
    beside | (beside | squares).shift(8) | (beside | squares).shift(-8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wins_are_as_many_as_the_literature_gives() {
        let total = |turn: usize| {
            WINS.as_flattened()
                .iter()
                .map(|wins| wins[turn].len())
                .sum::<u32>()
        };
        assert_eq!([total(0), total(1)], [124_960, 97_604]);
    }
}
