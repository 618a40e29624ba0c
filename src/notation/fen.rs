//! Forsyth-Edwards Notation, with X-FEN and Shredder castling rights.

use itertools::{Itertools, iproduct};

use super::quoted;
use crate::chess::{
    Bitboard, Color, Piece, PieceKind, Position, Setup, SetupError, Square, castling,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FenError {
    #[error("the FEN is empty")]
    Empty,
    #[error("the FEN's board {} has {} ranks, not 8", quoted(.0), .0.split('/').count())]
    RankCount(String),
    #[error("rank {0} of the FEN has {1} squares, not 8")]
    RankLength(usize, usize),
    #[error("{0:?} in the FEN is not a piece")]
    Piece(char),
    #[error("the FEN lacks the side to move")]
    NoSide,
    #[error("the FEN's {} cannot be {}", .0, quoted(.1))]
    Field(&'static str, String),
    #[error("the FEN is followed by {}", quoted(.0))]
    Surplus(String),
    #[error("the position cannot be played: {0}")]
    Unplayable(#[from] SetupError),
}

/// Reads a FEN. The fields after the side to move may be left out. Castling rights given as
/// files mean Chess960. `K` and `Q` name only the corner rooks of a king on the e-file, so that
/// a stale right is dropped rather than handed to another rook.
pub fn parse(text: &str) -> Result<Position, FenError> {
    parse_variant(text, false)
}

/// As [`parse`], but where nothing says which variant is meant: the FEN is taken for X-FEN if
/// some of its rights fit only Chess960 and all of them fit that.
pub fn parse_guessing_variant(text: &str) -> Result<Position, FenError> {
    let (classical, chess960) = (parse(text)?, parse_variant(text, true)?);
    let claimed = text.split_whitespace().nth(2).map_or(0, str::len);
    let fits = chess960.castling_rooks().len() as usize == claimed;
    Ok(if fits { chess960 } else { classical })
}

/// As [`parse`], but with `chess960`, `K` and `Q` name the outermost rooks, as in X-FEN.
pub fn parse_variant(text: &str, chess960: bool) -> Result<Position, FenError> {
    Ok(read_setup(text, chess960)?.into_position()?)
}

/// The position, and its [`repair`] if it needed one. The variant is guessed unless `chess960` gives it.
pub fn read(text: &str, chess960: Option<bool>) -> Result<(Position, Option<String>), FenError> {
    let position = match chess960 {
        Some(chess960) => parse_variant(text, chess960)?,
        None => parse_guessing_variant(text)?,
    };
    Ok((position, repair(text, &position)))
}

/// Says what `text` claims that `position`, which was read from it, cannot have. An en-passant
/// square that no pawn can take on is no fault: the standard gives one after every double step.
pub fn repair(text: &str, position: &Position) -> Option<String> {
    let setup = read_setup(text, false).ok()?;
    let is_kept = |letter: char| {
        let color = Color::white_if(letter.is_ascii_uppercase());
        let [kingside, queenside] = [true, false].map(|side| position.castling_rook(color, side));
        match letter.to_ascii_lowercase() {
            'k' => kingside.is_some(),
            'q' => queenside.is_some(),
            file => (kingside.iter().chain(&queenside)).any(|rook| rook.file_letter() == file),
        }
    };
    let claimed = text.split_whitespace().nth(2).unwrap_or_default();
    let rights = claimed.replace(|letter| letter == '-' || is_kept(letter), "");
    let square = setup.en_passant.filter(|&it| !setup.was_just_crossed(it));
    let mut dropped = Vec::new();
    dropped.extend((!rights.is_empty()).then(|| format!("castling rights {rights}")));
    dropped.extend(square.map(|square| format!("en-passant square {square}")));
    let list = dropped.join(" and ");
    (!list.is_empty()).then(|| format!("dropped the FEN's {list}, which its board rules out"))
}

fn read_setup(text: &str, chess960: bool) -> Result<Setup, FenError> {
    let mut rest = text;
    let mut fields = (0..).map_while(|index| {
        let field = first_field(rest.trim_start(), index);
        rest = &rest.trim_start()[field.len()..];
        Some(field).filter(|field| !field.is_empty())
    });
    let mut setup = Setup::empty();
    read_board(fields.next().ok_or(FenError::Empty)?, &mut setup)?;
    setup.side_to_move = match fields.next().ok_or(FenError::NoSide)? {
        "w" | "W" => Color::White,
        "b" | "B" => Color::Black,
        other => return Err(FenError::Field("side to move", other.into())),
    };
    if let Some(rights) = fields.next().filter(|&rights| rights != "-") {
        let names_files = rights.contains(|letter: char| !"KQkq-".contains(letter));
        let rooks = read_castling(rights, &setup, chess960 || names_files);
        setup.castling_rooks =
            rooks.ok_or_else(|| FenError::Field("castling rights", rights.into()))?;
    }
    if let Some(name) = fields.next().filter(|&name| name != "-") {
        let square = Square::from_name(&name.to_ascii_lowercase());
        setup.en_passant =
            Some(square.ok_or_else(|| FenError::Field("en-passant square", name.into()))?);
    }
    setup.halfmove_clock = read_counter(fields.next(), "halfmove clock")?
        .try_into()
        .unwrap_or(u16::MAX);
    setup.fullmove_number = read_counter(fields.next(), "move number")?;
    match fields.next() {
        Some(surplus) => Err(FenError::Surplus(surplus.into())),
        None => Ok(setup),
    }
}

/// The field that starts `text`, which is the FEN's `index`th from 0. Some suites run the halfmove
/// clock into the dash before it.
pub(super) fn first_field(text: &str, index: usize) -> &str {
    match text.as_bytes() {
        [b'-', b'0'..=b'9', ..] if index == 3 => "-",
        _ => text.split(char::is_whitespace).next().unwrap_or_default(),
    }
}

fn read_board(board: &str, setup: &mut Setup) -> Result<(), FenError> {
    if board.split('/').count() != 8 {
        return Err(FenError::RankCount(board.into()));
    }
    for (rank, row) in board.rsplit('/').enumerate() {
        let mut file = 0;
        for letter in row.chars() {
            if let Some(gap @ 1..) = letter.to_digit(10) {
                file += gap as usize;
                continue;
            }
            let kind = PieceKind::from_letter(letter).ok_or(FenError::Piece(letter))?;
            let color = Color::white_if(letter.is_ascii_uppercase());
            setup.pieces[Square::at(file, rank).index()] = Some(Piece::new(color, kind));
            file += 1;
        }
        if file != 8 {
            return Err(FenError::RankLength(rank + 1, file));
        }
    }
    Ok(())
}

fn read_castling(rights: &str, setup: &Setup, chess960: bool) -> Option<Bitboard> {
    let mut claimed = Bitboard::EMPTY;
    for letter in rights.chars().filter(|&letter| letter != '-') {
        let color = Color::white_if(letter.is_ascii_uppercase());
        let home = |file: usize| Square::at(file, 0).relative_to(color);
        let king = setup.squares_of(color, PieceKind::King).first();
        let rooks = (setup.squares_of(color, PieceKind::Rook) & Bitboard::relative_rank(color, 0))
            .into_iter();
        let rook = match letter.to_ascii_lowercase() {
            'k' if chess960 => rooks
                .filter(|&rook| castling::is_kingside(king, rook))
                .last(),
            'q' if chess960 => rooks
                .take(1)
                .find(|&rook| !castling::is_kingside(king, rook)),
            'k' => (king == home(4)).then(|| home(7)),
            'q' => (king == home(4)).then(|| home(0)),
            file @ 'a'..='h' => Some(home(file as usize - 'a' as usize)),
            _ => return None,
        };
        claimed |= rook.map_or(Bitboard::EMPTY, Square::bit);
    }
    Some(claimed)
}

fn read_counter(field: Option<&str>, name: &'static str) -> Result<u32, FenError> {
    match field {
        None | Some("-") => Ok(0),
        Some(digits) => digits
            .parse()
            .map_err(|_| FenError::Field(name, digits.into())),
    }
}

/// Writes all six fields. Castling rights that only Chess960 allows are written as files.
pub fn write(position: &Position) -> String {
    format!(
        "{} {} {} {} {} {}",
        (0..8)
            .rev()
            .map(|rank| write_rank(position, rank))
            .join("/"),
        ["w", "b"][position.side_to_move().index()],
        write_castling(position),
        position
            .en_passant()
            .map_or("-".into(), |square| square.to_string()),
        position.halfmove_clock(),
        position.fullmove_number(),
    )
}

/// The first four fields of a FEN.
pub fn without_counters(fen: &str) -> String {
    fen.split_whitespace().take(4).join(" ")
}

fn write_rank(position: &Position, rank: usize) -> String {
    let pieces = (0..8).map(|file| position.piece_on(Square::at(file, rank)));
    let runs = pieces.dedup_by_with_count(|left, right| left.is_none() && right.is_none());
    runs.map(|(length, piece)| piece.map_or(char::from(b'0' + length as u8), Piece::letter))
        .collect()
}

fn write_castling(position: &Position) -> String {
    let mut rights = String::new();
    for (color, kingside) in iproduct!(Color::BOTH, [true, false]) {
        let letter = match position.castling_rook(color, kingside) {
            None => continue,
            Some(rook) if position.needs_chess960() => rook.file_letter(),
            Some(_) if kingside => 'k',
            Some(_) => 'q',
        };
        rights.push(match color {
            Color::White => letter.to_ascii_uppercase(),
            Color::Black => letter,
        });
    }
    if rights.is_empty() {
        "-".into()
    } else {
        rights
    }
}
