//! Opening books in the Polyglot format: entries of 16 bytes, sorted by the key of their position.

use std::fs::File;
use std::io;
use std::path::Path;

use memmap2::Mmap;

use crate::chess::{Bitboard, Color, Game, Move, PieceKind, Position, Square, attacks, castling};
use crate::platform::{Baseline, Random, map_file};

/// The format's 781 keys, high byte first, as its specification lists them.
const KEYS: &[[u8; 8]] = include_bytes!("keys.bin").as_chunks().0;
const FIRST_CASTLING_KEY: usize = 768;
const FIRST_EN_PASSANT_KEY: usize = 772;
const WHITE_TO_MOVE_KEY: usize = 780;
/// A book may be huge, so only this many of its pages are checked to be in order.
const CHECKED_PAGES: usize = 32;
const PAGE_ENTRIES: usize = 256;

/// A key, a move, a weight and four bytes that we do not use, each with its high byte first.
type Entry = [u8; 16];

fn fields(entry: &Entry) -> (u64, u16, u16) {
    let bits = u128::from_be_bytes(*entry);
    (
        (bits >> 64) as u64,
        (bits >> 48) as u16,
        (bits >> 32) as u16,
    )
}

pub struct Book {
    file: File,
    bytes: Mmap,
}

impl Book {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (file, bytes) = map_file(path)?;
        let (entries, rest) = bytes.as_chunks();
        let stride = entries.len().div_ceil(CHECKED_PAGES * PAGE_ENTRIES).max(1);
        let some = entries.chunks(PAGE_ENTRIES).step_by(stride).flatten();
        let keys = some.chain(entries.last()).map(|entry| fields(entry).0);
        let fault = if !rest.is_empty() {
            "it is truncated, or not a Polyglot book: its size is no multiple of 16 bytes"
        } else if !keys.clone().is_sorted() {
            "it is damaged, or not a Polyglot book: its entries are out of order"
        } else if keys.max().unwrap_or(0) == 0 {
            "it holds no positions"
        } else {
            return Ok(Self { file, bytes });
        };
        Err(io::Error::other(fault))
    }

    /// The legal moves that have some weight, heaviest first.
    pub fn moves(&self, position: &Position) -> Vec<(Move, u64)> {
        // Reading past the end of a file that is being rewritten would end the process.
        if !self
            .file
            .metadata()
            .is_ok_and(|now| now.len() >= self.bytes.len() as u64)
        {
            return Vec::new();
        }
        let key = keys(position).find(|&key| self.entries(key).next().is_some());
        let (legal, mut moves) = (position.legal_moves(), Vec::<(Move, u64)>::new());
        for entry in key.into_iter().flat_map(|key| self.entries(key)) {
            let (_, code, weight) = fields(entry);
            // Castling is the king taking its rook, but some books give the king's own square.
            let named = legal.iter().find(|&&mv| encode(mv, mv.to()) == code);
            let named =
                named.or_else(|| legal.iter().find(|&&mv| encode(mv, mv.arrival().1) == code));
            match moves.iter_mut().find(|(mv, _)| Some(mv) == named) {
                Some((_, total)) => *total += u64::from(weight),
                None => moves.extend(named.map(|&mv| (mv, weight.into()))),
            }
        }
        moves.retain(|&(_, weight)| weight > 0);
        moves.sort_by_key(|&(_, weight)| std::cmp::Reverse(weight));
        moves
    }

    fn entries(&self, key: u64) -> impl Iterator<Item = &Entry> {
        let entries = self.bytes.as_chunks().0;
        let start = entries.partition_point(|entry| fields(entry).0 < key);
        let matching = entries[start..].iter();
        matching.take_while(move |entry| fields(entry).0 == key)
    }
}

/// Whether `mv` repeats a position, or lets the reply draw by rule. A book knows no history, so
/// only a search can tell whether that is wanted.
pub fn risks_a_draw(game: &Game, mv: Move) -> bool {
    let (next, drawn) = (game.position().after(mv), game.drawn_keys());
    let draws = |&reply: &Move| drawn.contains(&next.after(reply).key());
    next.halfmove_clock() >= 99
        || game.repeatable_keys().contains(&next.key())
        || next.legal_moves().iter().any(draws)
}

/// One of `moves`, with a chance in proportion to its weight.
pub fn draw(moves: &[(Move, u64)]) -> Option<Move> {
    let total = moves.iter().map(|&(_, weight)| weight).sum();
    let (ticket, mut sum) = (Random::unpredictable().bits().checked_rem(total)?, 0);
    let drawn = moves.iter().find(|&&(_, weight)| {
        sum += weight;
        sum > ticket
    });
    drawn.map(|&(mv, _)| mv)
}

fn encode(mv: Move, to: Square) -> u16 {
    let promotion = mv.promotion().map_or(0, |piece| piece.kind().index());
    (to.index() | mv.from().index() << 6 | promotion << 12) as u16
}

/// The key of `position`, with `en_passant` if a pawn stands ready to take there, legally or not.
pub fn polyglot_key(position: &Position, en_passant: Option<Square>) -> u64 {
    let key = |index: usize| u64::from_be_bytes(KEYS[index]);
    let pieces = position.placed_pieces().map(|(piece, square)| {
        64 * (2 * piece.kind().index() + usize::from(piece.color() == Color::White))
            + square.index()
    });
    let rights = position.castling_rooks().into_iter().map(|rook| {
        let color = Color::white_if(rook.rank() == 0);
        let is_long = !castling::is_kingside(position.king(color), rook);
        FIRST_CASTLING_KEY + 2 * color.index() + usize::from(is_long)
    });
    let turn = (position.side_to_move() == Color::White).then_some(WHITE_TO_MOVE_KEY);
    let crossed = en_passant.map(|square| FIRST_EN_PASSANT_KEY + square.file());
    let indices = pieces.chain(rights).chain(turn).chain(crossed);
    indices.map(key).fold(0, |all, key| all ^ key)
}

/// The keys that a book may have for `position`. The format also counts an en-passant capture that
/// is illegal, which a position forgets.
fn keys(position: &Position) -> impl Iterator<Item = u64> {
    let sixth = Bitboard::relative_rank(position.side_to_move(), 5).into_iter();
    let forgotten =
        sixth.filter(|&square| position.en_passant().is_none() && is_barred(position, square));
    let crossed = std::iter::once(position.en_passant()).chain(forgotten.map(Some));
    crossed.map(|square| polyglot_key(position, square))
}

/// Whether a pawn may just have crossed `square`, where our king's safety forbids taking it.
fn is_barred(position: &Position, square: Square) -> bool {
    let us = position.side_to_move();
    let victim = Square::at(square.file(), 4).relative_to(us).bit();
    let takers = attacks::pawn(!us, square) & position.pieces(us, PieceKind::Pawn);
    let exposes_king = |taker| !position.en_passant_is_safe(Baseline, us, taker, square);
    (victim & position.pieces(!us, PieceKind::Pawn)).any()
        && takers.any()
        && takers.into_iter().all(exposes_king)
}
