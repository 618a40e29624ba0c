//! The classical evaluation: small, untuned, and the teacher of the first network.

use super::placement::Tapered;
use crate::chess::PieceKind::{Bishop, Knight, Pawn, Queen, Rook};
use crate::chess::{Bitboard, Board, Color, attacks, sliders};
use crate::platform::Cpu;

const TEMPO: i32 = 16;
const FULL_PHASE: i32 = 24;
const BISHOP_PAIR: Tapered = Tapered(26, 56);
const ROOK_WITHOUT_OWN_PAWN: Tapered = Tapered(14, 8);
const ROOK_WITHOUT_ANY_PAWN: Tapered = Tapered(20, 0);
const ISOLATED_PAWN: Tapered = Tapered(-6, -10);
const DOUBLED_PAWN: Tapered = Tapered(-8, -18);
const SUPPORTED_PAWN: Tapered = Tapered(8, 8);
const SHELTERING_PAWN: Tapered = Tapered(13, -2);
const KING_ON_OPEN_FILE: Tapered = Tapered(-24, 0);
const THREAT_BY_PAWN: Tapered = Tapered(48, 30);
const THREAT_BY_LESSER_PIECE: Tapered = Tapered(36, 20);
/// By rank.
const PASSED_PAWN: [i32; 8] = [0, 1, 1, 3, 6, 10, 15, 0];
/// By kind: the usual number of safe moves, and the worth of each one more.
const MOBILITY: [(i32, Tapered); 5] = [
    (0, Tapered(0, 0)),
    (4, Tapered(6, 6)),
    (6, Tapered(5, 6)),
    (6, Tapered(3, 4)),
    (12, Tapered(2, 3)),
];
/// By kind: the pressure of one attack beside the enemy king, and of a safe check.
const KING_PRESSURE: [(i32, i32); 5] = [(0, 0), (3, 9), (3, 5), (3, 9), (3, 6)];

/// The score for the side to move, given the [`placement`](super::placement) total.
#[inline(always)]
pub fn evaluate(cpu: impl Cpu, board: &Board, placement: Tapered) -> i32 {
    let white = Activity::of(cpu, board, Color::White);
    let black = Activity::of(cpu, board, Color::Black);
    let Tapered(middlegame, endgame) = placement
        + side_terms(cpu, board, Color::White, &white, &black)
        - side_terms(cpu, board, Color::Black, &black, &white);
    let phase = non_pawn_units(board, Bitboard::FULL).min(FULL_PHASE);
    let blended = (middlegame * phase + endgame * (FULL_PHASE - phase)) / FULL_PHASE;
    let scaled = blended * winning_chances(board, Color::white_if(blended > 0)) / 16;
    TEMPO + [scaled, -scaled][board.side_to_move().index()]
}

#[inline(always)]
fn count(squares: Bitboard) -> i32 {
    squares.len() as i32
}

/// One for a minor piece, two for a rook and four for a queen.
#[inline(always)]
fn non_pawn_units(board: &Board, among: Bitboard) -> i32 {
    count(board.non_pawns() & among)
        + count(board.straights() & among)
        + 2 * count(board.by_kind(Queen) & among)
}

/// What one side's pieces attack.
struct Activity {
    by_kind: [Bitboard; 5],
    all: Bitboard,
    mobility: Tapered,
    king_pressure: i32,
}

impl Activity {
    #[inline(always)]
    fn of(cpu: impl Cpu, board: &Board, us: Color) -> Self {
        let pawn_attacks = attacks::pawns(us, board.pieces(us, Pawn));
        let mut activity = Self {
            by_kind: [Bitboard::EMPTY; _],
            all: pawn_attacks | attacks::king(board.king(us)),
            mobility: Tapered(0, 0),
            king_pressure: 0,
        };
        activity.by_kind[Pawn.index()] = pawn_attacks;
        let safe = !(attacks::pawns(!us, board.pieces(!us, Pawn)) | board.pieces(us, Pawn));
        let (king_zone, occupied) = (attacks::king(board.king(!us)), board.occupied());
        for kind in [Knight, Bishop, Rook, Queen] {
            for from in board.pieces(us, kind) {
                let attacked = match kind {
                    Knight => attacks::knight(from),
                    Bishop => sliders::bishop(cpu, from, occupied),
                    Rook => sliders::rook(cpu, from, occupied),
                    _ => sliders::bishop(cpu, from, occupied) | sliders::rook(cpu, from, occupied),
                };
                let (usual, worth) = MOBILITY[kind.index()];
                activity.mobility += worth * (count(attacked & safe) - usual);
                activity.king_pressure +=
                    KING_PRESSURE[kind.index()].0 * count(attacked & king_zone);
                activity.by_kind[kind.index()] |= attacked;
                activity.all |= attacked;
            }
        }
        activity
    }
}

#[inline(always)]
fn side_terms(
    cpu: impl Cpu,
    board: &Board,
    us: Color,
    ours: &Activity,
    theirs: &Activity,
) -> Tapered {
    let (pawns, rooks) = (board.pieces(us, Pawn), board.pieces(us, Rook));
    let (pawn_files, enemies) = (files_of(pawns), board.by_color(!us));
    let shelter = attacks::king(board.king(us)) | attacks::king(board.king(us)).shift(us.forward());
    let by_minors = ours.by_kind[Knight.index()] | ours.by_kind[Bishop.index()];
    let outranked =
        by_minors & board.straights() | ours.by_kind[Rook.index()] & board.by_kind(Queen);
    ours.mobility
        + BISHOP_PAIR * i32::from(board.pieces(us, Bishop).several())
        + ROOK_WITHOUT_OWN_PAWN * count(rooks & !pawn_files)
        + ROOK_WITHOUT_ANY_PAWN * count(rooks & !files_of(board.pawns()))
        + ISOLATED_PAWN * count(pawns & !(pawn_files.shift(1) | pawn_files.shift(-1)))
        + DOUBLED_PAWN * count(pawns & ahead_of(us, pawns))
        + SUPPORTED_PAWN * count(pawns & (ours.by_kind[Pawn.index()] | pawns.shift(1)))
        + SHELTERING_PAWN * count(pawns & shelter).min(3)
        + KING_ON_OPEN_FILE * i32::from(!pawn_files.contains(board.king(us)))
        + THREAT_BY_PAWN * count(ours.by_kind[Pawn.index()] & board.non_pawns() & enemies)
        + THREAT_BY_LESSER_PIECE * count(outranked & enemies)
        + passed_pawns(board, us, theirs)
        + king_attack(cpu, board, us, ours, theirs)
}

/// A passed pawn is worth more as it advances, with a free path, and near its own king.
#[inline(always)]
fn passed_pawns(board: &Board, us: Color, theirs: &Activity) -> Tapered {
    let guarded = ahead_of(!us, board.pieces(!us, Pawn));
    let stoppable = ahead_of(!us, board.pawns()) | guarded.shift(1) | guarded.shift(-1);
    let mut total = Tapered(0, 0);
    for pawn in board.pieces(us, Pawn) & !stoppable {
        let next = pawn.offset(us.forward());
        let distance = |color: Color| board.king(color).distance(next).min(5) as i32;
        let is_free = !(board.occupied() | theirs.all).contains(next);
        let endgame = 3 + 4 * i32::from(is_free) + 2 * distance(!us) - distance(us);
        total += Tapered(3, endgame) * PASSED_PAWN[pawn.relative_to(us).rank()];
    }
    total
}

/// Attacks on a king count by their square: one piece alone does little.
#[inline(always)]
fn king_attack(
    cpu: impl Cpu,
    board: &Board,
    us: Color,
    ours: &Activity,
    theirs: &Activity,
) -> Tapered {
    let (king, safe) = (board.king(!us), !(theirs.all | board.by_color(us)));
    let diagonal = sliders::bishop(cpu, king, board.occupied());
    let straight = sliders::rook(cpu, king, board.occupied());
    let mut pressure = ours.king_pressure;
    for (kind, checks) in [
        (Knight, attacks::knight(king)),
        (Bishop, diagonal),
        (Rook, straight),
        (Queen, diagonal | straight),
    ] {
        pressure += KING_PRESSURE[kind.index()].1
            * i32::from((ours.by_kind[kind.index()] & checks & safe).any());
    }
    let divisor = if board.pieces(us, Queen).any() { 4 } else { 12 };
    Tapered((pressure * pressure / divisor).min(500), 0)
}

/// In sixteenths: less with few pawns, with opposite bishops, or with only a minor piece to spare.
#[inline(always)]
fn winning_chances(board: &Board, leader: Color) -> i32 {
    let (ours, theirs) = (board.by_color(leader), board.by_color(!leader));
    let (pawns, bishops) = (count(board.pawns() & ours), board.by_kind(Bishop));
    let one_each = [ours, theirs, Bitboard::DARK_SQUARES]
        .iter()
        .all(|&half| count(bishops & half) == 1);
    let only_knights = (ours & (board.diagonals() | board.straights())).is_empty();
    if pawns == 0
        && (only_knights || non_pawn_units(board, ours) - non_pawn_units(board, theirs) <= 1)
    {
        2
    } else if one_each && board.non_pawns() == bishops {
        8
    } else {
        (11 + pawns).min(16)
    }
}

#[inline(always)]
fn ahead_of(color: Color, squares: Bitboard) -> Bitboard {
    let mut filled = squares.shift(color.forward()).0;
    for distance in [8, 16, 32] {
        filled |= if color == Color::White {
            filled << distance
        } else {
            filled >> distance
        };
    }
    Bitboard(filled)
}

#[inline(always)]
fn files_of(squares: Bitboard) -> Bitboard {
    squares | ahead_of(Color::White, squares) | ahead_of(Color::Black, squares)
}
