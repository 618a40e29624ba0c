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
    let shown = printable(&text.chars().take(LONGEST).collect::<String>());
    let ellipsis = if text.chars().nth(LONGEST).is_some() {
        "..."
    } else {
        ""
    };
    format!("'{shown}{ellipsis}'")
}

/// Someone's text, without the control characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "?")
}
