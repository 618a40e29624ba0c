//! `show`.

use clap::Args;

use super::Outcome;
use super::shared::{Start, emit};
use crate::chess::{Color, PieceKind};
use crate::front::diagram;
use crate::notation::{fen, san};

/// Print a position: its diagram, FEN, status and legal moves
#[derive(Args)]
#[command(after_help = "\
Examples:
  cavalcade show --moves e4 e5 Nf3
  cavalcade show --fen \"6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1\" --bitboards")]
pub struct Show {
    #[command(flatten)]
    start: Start,
    /// Also draw the bitboards
    #[arg(long)]
    bitboards: bool,
}

impl Show {
    pub fn run(self) -> Outcome {
        let game = self.start.game()?;
        let position = game.position();
        let mut moves: Vec<_> = position
            .legal_moves()
            .iter()
            .map(|&mv| san::write(position, mv))
            .collect();
        moves.sort();
        emit!(
            "{}\n\nFEN: {}",
            diagram::board(position, false),
            fen::write(position)
        )?;
        emit!("Status: {}", diagram::status(&game))?;
        emit!(
            "Legal moves ({}):{}",
            moves.len(),
            moves.iter().map(|mv| format!(" {mv}")).collect::<String>()
        )?;
        if self.bitboards {
            let mut sets = Vec::new();
            for color in Color::BOTH {
                sets.extend(
                    PieceKind::ALL
                        .map(|kind| (format!("{color} {kind}s"), position.pieces(color, kind))),
                );
            }
            sets.extend(
                Color::BOTH.map(|color| (format!("{color} pieces"), position.by_color(color))),
            );
            sets.push(("Occupied".into(), position.occupied()));
            sets.chunks(3)
                .try_for_each(|row| emit!("\n{}", diagram::bitboards(row)))?;
        }
        Ok(true)
    }
}
