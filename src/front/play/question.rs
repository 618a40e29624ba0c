//! What a player is asked before something is done.

use std::fmt;
use std::path::PathBuf;

use crate::chess::{Move, Position};
use crate::notation::printable;

/// What the next input answers.
pub enum Question {
    /// Which of these moves, which differ only in the piece promoted to.
    Promotion(Vec<Move>),
    /// Whether to write to a file that exists.
    Save(PathBuf, Saving),
    DrawOffer,
    /// Whether to do this although the game is unsaved.
    Abandon(Departure),
}

/// What a save does to a file that exists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Saving {
    Overwrite,
    /// Only this game is replaced.
    Update,
    Add,
}

/// A way of leaving a game behind.
pub enum Departure {
    New,
    /// A new game from this position.
    SetUp(Box<Position>),
    Quit,
    /// Playing on from after this many moves.
    Resume(usize),
}

impl Question {
    pub fn answers(&self) -> &'static [&'static str] {
        match self {
            Self::Promotion(_) => &["Queen", "Rook", "Bishop", "Knight"],
            Self::Save(..) | Self::DrawOffer => &["Yes", "No"],
            Self::Abandon(_) => &["Yes", "No", "Save"],
        }
    }

    /// Whether it means nothing once the game has moved on.
    pub fn is_about_the_position(&self) -> bool {
        matches!(self, Self::Promotion(_) | Self::DrawOffer)
    }
}

impl fmt::Display for Question {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Promotion(_) => {
                out.write_str("Promote to a queen, rook, bishop or knight? (q, r, b, n)")
            }
            Self::Save(path, saving) => {
                let rest = match saving {
                    Saving::Overwrite => "exists. Overwrite it?",
                    Saving::Update => "holds this game. Overwrite it, and keep any others?",
                    Saving::Add => "holds other games. Add this one?",
                };
                let name = printable(&path.to_string_lossy());
                write!(out, "{name} {rest} (yes, no)")
            }
            Self::DrawOffer => {
                out.write_str("A draw is offered. Does the other player accept? (yes, no)")
            }
            Self::Abandon(departure) => {
                let deed = match departure {
                    Departure::New | Departure::SetUp(_) => "Start again",
                    Departure::Quit => "Quit",
                    Departure::Resume(_) => "Drop its later moves",
                };
                write!(out, "The game is not saved. {deed} anyway? (yes, no, save)")
            }
        }
    }
}
