//! The spellings that programs use for results, glyphs, null moves and variants.

use super::NO_RESULT;

/// Symbols with their numeric glyphs. Of two that end alike, the longer comes first.
const GLYPHS: [(&str, u8); 28] = [
    ("!!", 3),
    ("??", 4),
    ("!?", 5),
    ("?!", 6),
    ("!", 1),
    ("?", 2),
    ("□", 7),
    ("+/=", 14),
    ("+=", 14),
    ("⩲", 14),
    ("=/+", 15),
    ("=+", 15),
    ("⩱", 15),
    ("+/-", 16),
    ("±", 16),
    ("-/+", 17),
    ("∓", 17),
    ("+--", 20),
    ("--+", 21),
    ("+-", 18),
    ("+−", 18),
    ("-+", 19),
    ("−+", 19),
    ("~=", 44),
    ("=/∞", 44),
    ("∞", 13),
    ("~", 13),
    ("=", 10),
];

pub(super) fn result(word: &[u8]) -> Option<&'static str> {
    let word = String::from_utf8_lossy(word).replace(['–', ':'], "-");
    match word.as_str() {
        "1-0" => Some("1-0"),
        "0-1" => Some("0-1"),
        "1/2-1/2" | "1/2" | "½-½" | "0.5-0.5" | "=-=" => Some("1/2-1/2"),
        "*" => Some(NO_RESULT),
        _ => None,
    }
}

/// A word without the glyph that ends it, and that glyph.
pub(super) fn split_glyph(word: &str) -> (&str, Option<u8>) {
    let split = match word {
        // Marks for an editor's remark, a novelty and a diagram.
        "RR" => Some(("", 145)),
        "N" => Some(("", 146)),
        "D" => Some(("", 201)),
        _ => GLYPHS
            .iter()
            .find_map(|&(symbol, glyph)| Some((word.strip_suffix(symbol)?, glyph))),
    };
    split.map_or((word, None), |(rest, glyph)| (rest, Some(glyph)))
}

pub(super) fn is_null_move(word: &str) -> bool {
    matches!(word, "--" | "Z0" | "z0" | "0000" | "@@@@" | "null")
}

/// Whether a `Variant` tag means Chess960. None if it means other rules than ours.
pub(super) fn is_chess960(variant: &[u8]) -> Option<bool> {
    let mut name = variant.to_ascii_lowercase();
    name.retain(|&byte| !b" -_/?".contains(&byte));
    match &name[..] {
        b"" | b"standard" | b"chess" | b"normal" | b"classical" | b"fromposition" => Some(false),
        b"chess960" | b"960" | b"fischerandom" | b"fischerrandom" | b"frc" | b"dfrc"
        | b"freestyle" | b"wildfr" => Some(true),
        _ => None,
    }
}
