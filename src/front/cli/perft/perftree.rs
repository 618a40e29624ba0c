//! `perftree`.

use clap::Args;

use super::tally::named;
use crate::front::benchmark::count_leaves;
use crate::front::cli::Outcome;
use crate::front::cli::shared::{Start, emit};

/// Print a divided perft in the form that the perftree debugger expects of a script
#[derive(Args)]
#[command(
    after_help = "Example:\n  cavalcade perftree 2 \"4k3/8/8/8/8/8/4P3/4K3 w - - 0 1\" \"e2e4 e8e7\""
)]
pub struct Perftree {
    depth: u32,
    fen: String,
    /// Moves to play first, separated by spaces
    moves: Vec<String>,
    /// Write castling as the king taking its rook, even where it is also classical
    #[arg(long)]
    chess960: bool,
}

impl Perftree {
    pub fn run(self) -> Outcome {
        let game = Start {
            fen: Some(self.fen),
            moves: self.moves,
        }
        .game(self.chess960)?;
        let counts = count_leaves(game.position(), self.depth, 1, &mut || false)?;
        let chess960 = self.chess960 || game.start().needs_chess960();
        for (mv, count) in named(counts.by_move, chess960) {
            emit!("{mv} {count}")?;
        }
        emit!("\n{}", counts.total)?;
        Ok(true)
    }
}
