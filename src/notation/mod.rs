//! Chess as text. Each notation is read and written in exactly one place.

pub mod coordinate;
pub mod epd;
pub mod fen;
mod intent;
pub mod pgn;
mod refusal;
pub mod san;
pub mod text;

/// Someone's input, quoted for a message: short, and free of control characters.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    let mut letters = text.chars();
    let shown = printable(&letters.by_ref().take(LONGEST).collect::<String>());
    let ellipsis = if letters.next().is_some() { "..." } else { "" };
    format!("'{shown}{ellipsis}'")
}

/// Whether a terminal would obey this character, or reorder a line for it, rather than show it.
pub fn is_command(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{206f}')
}

/// As [`printable`], for text whose line breaks are ours.
pub fn printable_lines(text: &str) -> String {
    text.replace(|letter| letter != '\n' && is_command(letter), "?")
}

/// Someone's text, without the characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(is_command, "?")
}
