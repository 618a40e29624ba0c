//! The spellings that programs use for results, glyphs, null moves and variants.

use super::{Fault, NO_RESULT};
use crate::chess::Color;
use crate::notation::intent::plain;

pub(super) const DOUBLE_FORFEIT: &str = "0-0";

/// Numeric glyphs, each with its symbols.
const GLYPHS: &[(u8, &[&str])] = &[
    (1, &["!"]),
    (2, &["?"]),
    (3, &["!!", "‼"]),
    (4, &["??", "⁇"]),
    (5, &["!?", "⁉"]),
    (6, &["?!", "⁈"]),
    (7, &["□"]),
    (10, &["="]),
    (13, &["∞", "~"]),
    (14, &["+/=", "+=", "⩲"]),
    (15, &["=/+", "=+", "⩱"]),
    (16, &["+/-", "±"]),
    (17, &["-/+", "∓"]),
    (18, &["+-"]),
    (19, &["-+"]),
    (20, &["+--"]),
    (21, &["--+"]),
    (22, &["⨀", "⊙"]),
    (26, &["○"]),
    (32, &["⟳"]),
    (36, &["↑"]),
    (40, &["→"]),
    (44, &["~=", "=/∞", "=∞", "⯹"]),
    (132, &["⇆", "⇄"]),
    (138, &["⨁", "⊕"]),
    (142, &["⌓"]),
    (143, &["≤"]),
];

/// Besides these, `0-0` is a result in the `Result` tag, where it cannot be castling.
pub(super) fn result(word: &str) -> Option<&'static str> {
    // A few Western letters may be taken for Central European, where `˝` has the byte of `½`.
    let word = plain(word).replace(['½', '˝'], "1/2").replace("0.5", "1/2");
    Some(match (&*word, &*word.replace(':', "-")) {
        ("+:-", _) | (_, "1-0") => "1-0",
        ("-:+", _) | (_, "0-1") => "0-1",
        ("-:-" | "0:0", _) => DOUBLE_FORFEIT,
        (_, "1/2-1/2" | "1/2" | "=-=") => "1/2-1/2",
        (_, "1/2-0") => "1/2-0",
        (_, "0-1/2") => "0-1/2",
        (_, "*") => NO_RESULT,
        _ => return None,
    })
}

/// What a `Result` tag says, which may be spaced as in `1 - 0`.
pub fn tagged_result(value: &str) -> Option<&'static str> {
    let word: String = plain(value).split_whitespace().collect();
    result(&word).or((word == DOUBLE_FORFEIT).then_some(DOUBLE_FORFEIT))
}

/// A word without the glyphs that end it, and those glyphs.
pub(super) fn split_glyphs(word: &str) -> (&str, Vec<u8>) {
    let (mut rest, mut glyphs) = match word {
        // Marks for an editor's remark, a novelty and a diagram.
        "RR" => ("", vec![145]),
        "N" | "TN" => ("", vec![146]),
        "D" => ("", vec![201]),
        _ => (word, Vec::new()),
    };
    while let Some((before, glyph)) = last_glyph(rest) {
        rest = before;
        glyphs.insert(0, glyph);
    }
    (rest, glyphs)
}

/// `word` without the longest symbol that ends it, and that symbol's glyph.
fn last_glyph(word: &str) -> Option<(&str, u8)> {
    let fitting = GLYPHS.iter().flat_map(|&(glyph, symbols)| {
        (symbols.iter()).filter_map(move |symbol| Some((without_symbol(word, symbol)?, glyph)))
    });
    fitting.min_by_key(|(before, _)| before.len())
}

/// `word` without `symbol` at its end, where any dash may stand for a minus.
fn without_symbol<'a>(word: &'a str, symbol: &str) -> Option<&'a str> {
    symbol.chars().try_rfold(word, |rest, wanted| {
        rest.strip_suffix(|found| found == wanted || wanted == '-' && "–—−".contains(found))
    })
}

/// Some symbols have a number for each side, White's first. Zugzwang is the lot of the side to
/// move, and the others are said of the side that has just moved.
pub(super) fn glyph_for(glyph: u8, mover: Color) -> u8 {
    match glyph {
        22 => glyph + u8::from(mover == Color::White),
        26 | 32 | 36 | 40 | 44 | 132 | 138 => glyph + u8::from(mover == Color::Black),
        _ => glyph,
    }
}

pub(super) fn is_null_move(word: &str) -> bool {
    matches!(&*plain(word), "--" | "Z0" | "z0" | "0000" | "@@@@" | "null")
}

/// Whether a `Variant` tag means Chess960, if it says. Other rules than ours are refused.
pub(super) fn is_chess960(variant: &str) -> Result<Option<bool>, Fault> {
    let mut name = variant.to_ascii_lowercase().replace("chess", "");
    name.retain(|letter| !letter.is_whitespace() && !"-_/?".contains(letter));
    Ok(match &*name {
        "" | "fromposition" | "setup" | "thematic" | "illegal" => None,
        "960"
        | "fischerandom"
        | "fischerrandom"
        | "doublefischerrandom"
        | "frc"
        | "dfrc"
        | "freestyle"
        | "wildfr" => Some(true),
        "standard" | "normal" | "orthodox" | "classical" | "rapid" | "blitz" | "bullet"
        | "lightning" | "untimed" | "324" | "nocastle" | "wildcastle" => Some(false),
        // The chess servers' names for other starting positions.
        "wild0" | "wild1" | "wild2" | "wild3" | "wild4" | "wild5" | "wild6" | "wild7" | "wild8"
        | "wild8a" => Some(false),
        odds if odds.ends_with("odds") => None,
        _ => return Err(Fault::Variant(variant.into())),
    })
}
