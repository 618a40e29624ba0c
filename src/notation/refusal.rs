//! Why a move that someone asked for is illegal.

use super::intent::Intent;
use crate::chess::{Bitboard, Piece, PieceKind, Position, Square, attacks, castling};

pub(super) fn explain(position: &Position, intent: Intent) -> String {
    let us = position.side_to_move();
    let step = match intent {
        Intent::Castle { kingside } => return explain_castle(position, kingside),
        Intent::Step(step) => step,
    };
    let (kind, origins, to, promotion) = (step.kind, step.origins, step.to, step.promotion);
    let movers = origins
        & position.by_color(us)
        & kind.map_or(Bitboard::FULL, |kind| position.by_kind(kind));
    if !origins.several() && !position.by_color(us).contains(origins.first()) {
        return match position.piece_on(origins.first()) {
            Some(piece) => format!(
                "the {} on {} is the opponent's piece",
                piece.kind(),
                origins.first()
            ),
            None => format!("{} is an empty square", origins.first()),
        };
    }
    let pieces = || {
        position
            .placed_pieces()
            .filter(|&(_, from)| movers.contains(from))
    };
    let is_home_king =
        movers == position.king(us).bit() && movers.first().relative_to(us) == Square::at(4, 0);
    if is_home_king && to.rank() == movers.first().rank() && matches!(to.file(), 2 | 6) {
        return explain_castle(position, to.file() == 6);
    }
    let aimed = pieces().filter(|&(piece, from)| reach(piece, from).contains(to));
    let blockers = |from: Square| attacks::between(from, to) & position.occupied();
    let Some((piece, from)) = aimed.min_by_key(|&(_, from)| blockers(from).len()) else {
        return match pieces().next().filter(|_| !movers.several()) {
            Some((piece, from)) => format!("a {} cannot move from {from} to {to}", piece.kind()),
            None => format!(
                "{us} has no {} that can move to {to}",
                kind.unwrap_or(PieceKind::Pawn)
            ),
        };
    };

    let (is_pawn, target) = (piece.kind() == PieceKind::Pawn, position.piece_on(to));
    let has_prey = target.is_some() || is_pawn && position.en_passant() == Some(to);
    if blockers(from).any() {
        format!("the path is blocked on {}", blockers(from).first())
    } else if let Some(own) = target.filter(|target| target.color() == us) {
        format!("{us}'s own {} is on {to}", own.kind())
    } else if is_pawn && from.file() == to.file() && target.is_some() {
        format!("the path is blocked on {to}: a pawn captures diagonally")
    } else if !has_prey && (step.takes || is_pawn && from.file() != to.file()) {
        format!("there is nothing to capture on {to}")
    } else if promotion.is_some() && (!is_pawn || to.relative_to(us).rank() != 7) {
        "only a pawn that reaches the last rank promotes".into()
    } else if let Some(kind) = promotion.filter(|kind| !PieceKind::PROMOTIONS.contains(kind)) {
        format!("a pawn cannot promote to a {kind}")
    } else {
        "it would leave the king in check".into()
    }
}

/// Where `piece` could go if nothing stood in its way, and there were always something to capture.
fn reach(piece: Piece, from: Square) -> Bitboard {
    let (color, ahead) = (piece.color(), from.bit().shift(piece.color().forward()));
    match piece.kind() {
        PieceKind::Pawn => {
            attacks::pawn(color, from)
                | ahead
                | (ahead & Bitboard::relative_rank(color, 2)).shift(color.forward())
        }
        PieceKind::Knight => attacks::knight(from),
        PieceKind::Bishop => attacks::diagonal_rays(from),
        PieceKind::Rook => attacks::straight_rays(from),
        PieceKind::Queen => attacks::diagonal_rays(from) | attacks::straight_rays(from),
        PieceKind::King => attacks::king(from),
    }
}

fn explain_castle(position: &Position, kingside: bool) -> String {
    let us = position.side_to_move();
    let Some(rook) = position.castling_rook(us, kingside) else {
        return format!("{us} has no right to castle on that side");
    };
    let blockers = castling::path(position.king(us), rook).must_be_empty & position.occupied();
    if blockers.any() {
        format!("the path is blocked on {}", blockers.first())
    } else if position.in_check() {
        "a king in check cannot castle".into()
    } else {
        "the king would pass through or land in check".into()
    }
}
