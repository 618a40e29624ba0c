//! What a player is asked before something is done.

use std::path::PathBuf;

use derive_more::Display;

use crate::chess::{Move, Position};
use crate::notation::printable;

/// What the next input answers.
#[derive(Display)]
pub enum Question {
    /// Which of these moves, which differ only in the piece promoted to.
    #[display("Promote to a queen, rook, bishop or knight? (q, r, b, n)")]
    Promotion(Vec<Move>),
    /// Whether to write to a file that exists.
    #[display("{} {_1} (yes, no)", printable(&_0.to_string_lossy()))]
    Save(PathBuf, Saving),
    #[display("A draw is offered. Does the other player accept? (yes, no)")]
    DrawOffer,
    /// Whether to do this although the game is unsaved.
    #[display("The game is not saved. {_0} anyway? (yes, no, save)")]
    Abandon(Departure),
}

/// What a save does to a file that exists.
#[derive(Clone, Copy, Display, PartialEq, Eq)]
pub enum Saving {
    #[display("exists. Overwrite it?")]
    Overwrite,
    #[display("holds this game. Overwrite it, and keep any others?")]
    Update,
    #[display("holds other games. Add this one?")]
    Add,
}

/// A way of leaving a game behind.
#[derive(Display)]
pub enum Departure {
    /// A new game, from this position or else as the last began.
    #[display("Start again")]
    New(Option<Box<Position>>),
    Quit,
    /// Playing on from after this many moves.
    #[display("Drop its later moves")]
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
