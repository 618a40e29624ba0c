//! What a written move says, before any position is asked.

use crate::chess::{Bitboard, Move, Piece, PieceKind, Square, castling};

/// Whether `text` could name a move in some position.
pub(super) fn is_move_shaped(text: &str) -> bool {
    !intents(without_comments(text)).is_empty()
}

pub(super) fn without_comments(text: &str) -> &str {
    let is_mark = |letter: char| letter.is_whitespace() || "+#!?†‡".contains(letter);
    let text = text.trim_end_matches(is_mark);
    let text = ["e.p.", "e.p", "ep"]
        .iter()
        .find_map(|suffix| text.strip_suffix(suffix))
        .unwrap_or(text);
    text.trim_end_matches(is_mark).trim_start()
}

/// What a written move says. Whatever it leaves out matches anything.
#[derive(Clone, Copy)]
pub(super) enum Intent {
    Castle { kingside: bool },
    Step(Step),
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub kind: Option<PieceKind>,
    pub origins: Bitboard,
    pub to: Square,
    pub promotion: Option<PieceKind>,
    pub takes: bool,
}

impl Intent {
    pub fn matches(self, mv: Move) -> bool {
        match self {
            Self::Castle { kingside } => {
                mv.is_castle() && castling::is_kingside(mv.from(), mv.to()) == kingside
            }
            Self::Step(step) => {
                !mv.is_castle()
                    && step.kind.is_none_or(|kind| kind == mv.piece().kind())
                    && step.origins.contains(mv.from())
                    && step.to == mv.to()
                    && (step.promotion.is_none()
                        || step.promotion == mv.promotion().map(Piece::kind))
                    && (!step.takes || mv.captured().is_some())
            }
        }
    }
}

/// The ASCII that typesetters and other keyboards have a look-alike or a figurine for.
pub(super) fn plain(text: &str) -> String {
    let letters = text.chars().filter_map(|letter| {
        Some(match letter {
            '\u{2010}'..='\u{2015}' | '−' => '-',
            '♔'..='♟' => b"KQRBNP"[(letter as usize - '♔' as usize) % 6].into(),
            '×' | '\u{445}' => 'x',
            '\u{41e}' | '\u{43e}' => 'O',
            // These only choose how the figurine before them is drawn.
            '\u{fe0e}' | '\u{fe0f}' => return None,
            _ => letter,
        })
    });
    letters.collect()
}

/// The ways to read `text`, likeliest first: a leading `b` is a file before it is a bishop.
pub(super) fn intents(text: &str) -> Vec<Intent> {
    let mut bare = plain(text);
    bare.retain(|letter| !"-=()/ ".contains(letter));
    if matches!(bare.len(), 2 | 3) && bare.chars().all(|letter| "oO0".contains(letter)) {
        return vec![Intent::Castle {
            kingside: bare.len() == 2,
        }];
    }
    let Some(first) = bare.chars().next().filter(|_| bare.is_ascii()) else {
        return Vec::new();
    };
    // The capital of `Dxe5` or `Cc3` is a piece in another language, and no pawn's file.
    let is_piece = first.is_ascii_uppercase()
        && !bare[1..].starts_with(|rank: char| rank.is_ascii_digit())
        && bare.contains(|file| matches!(file, 'a'..='h'));
    let unnamed = read_step(None, &bare.to_ascii_lowercase()).filter(|_| !is_piece);
    let named = PieceKind::from_letter(first)
        .and_then(|kind| read_step(Some(kind), &bare[1..].to_ascii_lowercase()));
    if first == 'B' {
        named.or(unnamed).into_iter().collect()
    } else {
        unnamed.into_iter().chain(named).collect()
    }
}

fn read_step(kind: Option<PieceKind>, text: &str) -> Option<Intent> {
    let promotion = text.chars().last().and_then(PieceKind::from_letter);
    let text = &text[..text.len() - usize::from(promotion.is_some())];
    let (origin, to) = text.split_at(text.len().checked_sub(2)?);
    let (to, bare_origin) = (Square::from_name(to)?, origin.strip_suffix(['x', ':']));
    let origin = bare_origin.unwrap_or(origin);
    let (origins, kind) = match *origin.as_bytes() {
        [] if kind.is_none() && bare_origin.is_none() => {
            (Bitboard::file(to.file()), Some(PieceKind::Pawn))
        }
        [] => (Bitboard::FULL, kind.or(Some(PieceKind::Pawn))),
        // No pawn's move names its file twice, so `bb4` is a bishop's.
        [file] if kind.is_none() && char::from(file) == to.file_letter() => return None,
        [file @ b'a'..=b'h'] => (
            Bitboard::file(usize::from(file - b'a')),
            kind.or(Some(PieceKind::Pawn)),
        ),
        [rank @ b'1'..=b'8'] => (Bitboard::rank(usize::from(rank - b'1')), Some(kind?)),
        _ => (Square::from_name(origin)?.bit(), kind),
    };
    Some(Intent::Step(Step {
        kind,
        origins,
        to,
        promotion,
        takes: bare_origin.is_some(),
    }))
}
