//! Generating one kind of move, with a score for each.

use arrayvec::ArrayVec;

use super::history::{Context, History};
use super::scored_moves::{CHECK, POINT, ScoredMoves};
use crate::chess::movegen::{MoveSink, Movement, generate};
use crate::chess::{
    Bitboard, CheckSquares, Piece, PieceKind, Position, Square, Threats, exchange_value,
};
use crate::platform::{Cpu, Summands, enter};
use crate::search::params;

/// What moves are judged by.
#[derive(Clone, Copy)]
pub struct Scorer<'a> {
    pub position: &'a Position,
    pub threats: &'a Threats,
    pub history: &'a History,
    pub context: &'a Context,
}

/// MVV-LVA, with capture history in place of the LVA: promotions and the captures of `victims` are
/// scored by what they win, and by how they have fared.
#[inline(always)]
pub fn score_noisy(
    cpu: impl Cpu,
    moves: &mut ScoredMoves,
    position: &Position,
    history: &History,
    victims: Bitboard,
) {
    enter!(cpu, {
        moves.clear();
        position.for_each_noisy_move(
            cpu,
            victims,
            #[inline(always)]
            |mv| {
                moves.push(
                    mv,
                    params::victim_weight() * exchange_value(mv) + history.noisy(mv),
                )
            },
        );
        moves.finish();
    });
}

impl Scorer<'_> {
    /// Quiet moves by their history. Safe checks and escapes from a cheaper attacker come earlier,
    /// and steps into such an attack later.
    #[inline(always)]
    pub fn score_quiets(self, cpu: impl Cpu, moves: &mut ScoredMoves, only_checks: bool) {
        enter!(cpu, {
            let Self {
                position,
                threats,
                history,
                context,
            } = self;
            if !only_checks {
                history.prefetch(context, position.side_to_move());
            }
            let mut sink = QuietSets {
                position,
                threats: threats.all,
                checks: CheckSquares::of(cpu, position),
                wanted: if only_checks {
                    Bitboard::EMPTY
                } else {
                    Bitboard::FULL
                },
                sets: ArrayVec::new(),
            };
            generate(
                cpu,
                position,
                position.side_to_move(),
                position.check_info(),
                &mut sink,
            );
            let dangers = threats.by_cheaper_pieces();
            moves.clear();
            for set in &sink.sets {
                let danger = dangers[set.piece.index() / 2];
                let escape = params::ordering_escape() * i32::from(danger.contains(set.from));
                let (rows, butterfly) = history.rows(context, set.piece, set.from);
                let summands = Summands {
                    rows,
                    blend: (threats.all.0, butterfly),
                    masked: [
                        (danger.0, -params::ordering_danger() * POINT),
                        (
                            (set.checks & !threats.all).0,
                            params::ordering_check() * POINT,
                        ),
                        (set.checks.0, CHECK.into()),
                    ],
                    scale: set.scale.into(),
                    offset: i32::from(set.offset) + escape * POINT,
                };
                moves.push_set(cpu, set.targets, &summands);
            }
            moves.finish_sets(cpu);
        });
    }
}

/// The moves of one piece in one way, or of the pawns by one step.
struct TargetSet {
    targets: Bitboard,
    /// The targets that are likely to give check.
    checks: Bitboard,
    piece: Piece,
    from: Square,
    /// A target's short move is `scale × target + offset`.
    scale: u8,
    offset: i8,
}

/// Collects the sets first, so that one small loop scores them all.
struct QuietSets<'a> {
    position: &'a Position,
    threats: Bitboard,
    checks: CheckSquares,
    /// The targets that are wanted even without a check.
    wanted: Bitboard,
    /// Every piece could be a queen, which has two.
    sets: ArrayVec<TargetSet, 128>,
}

impl QuietSets<'_> {
    /// An empty set is taken back, which needs no branch.
    #[inline(always)]
    fn push(&mut self, set: TargetSet) {
        let (targets, len) = (set.targets & (set.checks | self.wanted), self.sets.len());
        self.sets.push(TargetSet { targets, ..set });
        self.sets.truncate(len + usize::from(targets.any()));
    }

    #[inline(always)]
    fn push_pawns(&mut self, step: i8, targets: Bitboard) {
        self.push(TargetSet {
            targets,
            checks: self.checks.pawn_targets(step),
            piece: Piece::new(self.position.side_to_move(), PieceKind::Pawn),
            from: Square::from_index(0),
            scale: 65,
            offset: -step,
        });
    }
}

impl MoveSink for QuietSets<'_> {
    const NOISY: bool = false;

    #[inline(always)]
    fn threats(&self) -> Option<Bitboard> {
        Some(self.threats)
    }

    #[inline(always)]
    fn piece_moves(&mut self, _: Movement, from: Square, targets: Bitboard) {
        let piece = self.position.occupant(from);
        let checks = self.checks.targets(piece.index() / 2, from);
        self.push(TargetSet {
            targets,
            checks,
            piece,
            from,
            scale: 64,
            offset: from.index() as i8,
        });
    }

    #[inline(always)]
    fn pawn_moves(&mut self, step: i8, targets: Bitboard) {
        const QUEENSIDE: Bitboard = Bitboard(0x0f0f_0f0f_0f0f_0f0f);
        if targets.len() > 16 {
            // A position that was set up can have more pawns than a set has room for.
            std::hint::cold_path();
            self.push_pawns(step, targets & QUEENSIDE);
            return self.push_pawns(step, targets & !QUEENSIDE);
        }
        self.push_pawns(step, targets);
    }

    #[inline(always)]
    fn double_pushes(&mut self, step: i8, targets: Bitboard) {
        self.push_pawns(step, targets);
    }

    #[inline(always)]
    fn castle(&mut self, king: Square, rook: Square) {
        self.piece_moves(Movement::King, king, rook.bit());
    }

    fn promotions(&mut self, _: i8, _: Bitboard) {}

    fn en_passant(&mut self, _: Square, _: Square) {}
}
