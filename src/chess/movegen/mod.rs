//! The legal move generator.
//!
//! It hands whole sets of target squares to a [`MoveSink`]. The search's sink packs them into
//! moves; perft's sinks count them or play them. Each is compiled into the generator.

mod bare;
mod captures;
mod count;
mod list;
mod successors;

pub(super) use bare::BarePacker;
pub use count::count_moves;
pub use successors::Successors;

use super::attacks::Approaches;
use super::{Bitboard, Board, CheckInfo, Color, Square, attacks, castling, sliders};
use crate::platform::Cpu;

/// The way a piece other than a pawn is moving. A queen moves in two of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Movement {
    Knight,
    Diagonal,
    Straight,
    King,
}

/// Receives legal moves. Pawn moves come as targets that are each `step` from their pawn.
pub trait MoveSink {
    /// Whether to generate captures and promotions.
    const NOISY: bool = true;
    /// Whether to generate all other moves.
    const QUIET: bool = true;

    /// All that the opponent attacks, seeing through our king, if the sink knows it already.
    #[inline(always)]
    fn threats(&self) -> Option<Bitboard> {
        None
    }

    fn piece_moves(&mut self, movement: Movement, from: Square, targets: Bitboard);
    fn pawn_moves(&mut self, step: i8, targets: Bitboard);
    fn double_pushes(&mut self, step: i8, targets: Bitboard);
    fn promotions(&mut self, step: i8, targets: Bitboard);
    fn en_passant(&mut self, from: Square, to: Square);
    fn castle(&mut self, king: Square, rook: Square);
}

/// Hands `sink` the legal moves of `us`. Pass a constant `us`, and every choice between the
/// colours is made at compile time. Otherwise only the pawns' are, for half as much code.
#[inline(always)]
pub fn generate<S: MoveSink>(
    cpu: impl Cpu,
    board: &Board,
    us: Color,
    check_info: &CheckInfo,
    sink: &mut S,
) {
    let wanted = match (S::NOISY, S::QUIET) {
        (true, true) => !board.by_color(us),
        (true, false) => board.by_color(!us),
        (false, _) => !board.occupied(),
    };
    let check_mask = check_info.check_mask(board.king(us));
    match us {
        Color::White => pawn_moves(cpu, board, Color::White, check_info, check_mask, sink),
        Color::Black => pawn_moves(cpu, board, Color::Black, check_info, check_mask, sink),
    }
    non_pawn_moves(cpu, board, us, check_info, wanted & check_mask, sink);
    king_moves(cpu, board, us, check_info, wanted, sink);
}

#[inline(always)]
fn pawn_moves<S: MoveSink>(
    cpu: impl Cpu,
    board: &Board,
    us: Color,
    check_info: &CheckInfo,
    check_mask: Bitboard,
    sink: &mut S,
) {
    let pawns = board.pawns() & board.by_color(us);
    let (up, empty, prey) = (
        us.forward(),
        !board.occupied(),
        board.by_color(!us) & check_mask,
    );
    // A pawn pinned on a diagonal cannot advance, and one pinned on a rank or file cannot capture.
    let advance = |pawns: Bitboard| {
        step_along_pins(
            pawns & !check_info.diagonal_pins,
            up,
            check_info.straight_pins,
        ) & empty
    };
    let capture = |pawns: Bitboard, step: i8| {
        step_along_pins(
            pawns & !check_info.straight_pins,
            step,
            check_info.diagonal_pins,
        ) & prey
    };
    let promoting = pawns & Bitboard::relative_rank(us, 6);
    let others = pawns ^ promoting;

    if S::QUIET {
        let advanced_twice = (advance(others) & Bitboard::relative_rank(us, 2)).shift(up) & empty;
        sink.pawn_moves(up, advance(others) & check_mask);
        sink.double_pushes(2 * up, advanced_twice & check_mask);
    }
    if !S::NOISY {
        return;
    }
    sink.pawn_moves(up - 1, capture(others, up - 1));
    sink.pawn_moves(up + 1, capture(others, up + 1));
    if promoting.any() {
        sink.promotions(up, advance(promoting) & check_mask);
        sink.promotions(up - 1, capture(promoting, up - 1));
        sink.promotions(up + 1, capture(promoting, up + 1));
    }
    if let Some(to) = board.en_passant() {
        for from in attacks::pawn(!us, to) & pawns {
            if board.en_passant_is_safe(cpu, us, from, to) {
                sink.en_passant(from, to);
            }
        }
    }
}

/// Moves `pawns` one step, where those on a pin line must stay on it.
#[inline(always)]
fn step_along_pins(pawns: Bitboard, step: i8, pins: Bitboard) -> Bitboard {
    (pawns & !pins).shift(step) | (pawns & pins).shift(step) & pins
}

#[inline(always)]
fn non_pawn_moves(
    cpu: impl Cpu,
    board: &Board,
    us: Color,
    check_info: &CheckInfo,
    allowed: Bitboard,
    sink: &mut impl MoveSink,
) {
    let (own, occupied) = (board.by_color(us), board.occupied());
    let free = own & !check_info.pins();
    for from in board.knights() & free {
        sink.piece_moves(Movement::Knight, from, attacks::knight(from) & allowed);
    }
    for from in board.diagonals() & free {
        sink.piece_moves(
            Movement::Diagonal,
            from,
            sliders::bishop(cpu, from, occupied) & allowed,
        );
    }
    for from in board.straights() & free {
        sink.piece_moves(
            Movement::Straight,
            from,
            sliders::rook(cpu, from, occupied) & allowed,
        );
    }
    // A pinned slider keeps to its line. It cannot reach another: those meet only at the king.
    for from in board.diagonals() & own & check_info.diagonal_pins {
        let targets = sliders::bishop(cpu, from, occupied) & check_info.diagonal_pins;
        sink.piece_moves(Movement::Diagonal, from, targets & allowed);
    }
    for from in board.straights() & own & check_info.straight_pins {
        let targets = sliders::rook(cpu, from, occupied) & check_info.straight_pins;
        sink.piece_moves(Movement::Straight, from, targets & allowed);
    }
}

#[inline(always)]
fn king_moves<S: MoveSink>(
    cpu: impl Cpu,
    board: &Board,
    us: Color,
    check_info: &CheckInfo,
    wanted: Bitboard,
    sink: &mut S,
) {
    let king = board.king(us);
    let steps = attacks::king(king) & wanted;
    let rooks = if S::QUIET {
        unobstructed_rooks(board, us, check_info)
    } else {
        Bitboard::EMPTY
    };
    if (steps | rooks).is_empty() {
        return;
    }
    let approaches = if rooks.any() {
        &Approaches::ANYWHERE
    } else {
        attacks::approaches(king)
    };
    let attacked = match sink.threats() {
        Some(known) => known,
        None => board.attacked_by(cpu, !us, approaches),
    };
    sink.piece_moves(Movement::King, king, steps & !attacked);
    for rook in rooks {
        if (castling::path(king, rook).must_be_safe & attacked).is_empty() {
            sink.castle(king, rook);
        }
    }
}

/// The rooks that can castle unless the king's path is attacked. In Chess960 a rook may be
/// shielding that path from along the rank, and then it is pinned.
#[inline(always)]
pub(super) fn unobstructed_rooks(board: &Board, us: Color, check_info: &CheckInfo) -> Bitboard {
    let (king, mut rooks) = (board.king(us), Bitboard::EMPTY);
    let with_rights = board.castling_rooks() & Bitboard::relative_rank(us, 0);
    let has_room = || {
        (attacks::king(king) & Bitboard::relative_rank(us, 0) & (with_rights | !board.occupied()))
            .any()
    };
    if with_rights.is_empty() || !has_room() {
        return rooks;
    }
    for rook in with_rights {
        if (castling::path(king, rook).must_be_empty & board.occupied()).is_empty() {
            rooks |= rook.bit();
        }
    }
    rooks & !check_info.straight_pins
}
