//! `show`.

use clap::Args;
use itertools::{Itertools, iproduct};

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
        let game = self.start.game(false)?;
        let position = game.position();
        let moves = position.legal_moves();
        let names = moves.iter().map(|&mv| san::write(position, mv));
        let list = names.sorted().map(|name| format!(" {name}")).join("");
        emit!(
            "{}\n\nFEN: {}",
            diagram::board(position, false),
            fen::write(position)
        )?;
        emit!("Status: {}", diagram::status(&game))?;
        emit!("Legal moves ({}):{list}", moves.len())?;
        if self.bitboards {
            let of_kind =
                |(color, kind)| (format!("{color} {kind}s"), position.pieces(color, kind));
            let mut sets = iproduct!(Color::BOTH, PieceKind::ALL)
                .map(of_kind)
                .collect_vec();
            sets.extend(Color::BOTH.map(|it| (format!("{it} pieces"), position.by_color(it))));
            sets.push(("Occupied".into(), position.occupied()));
            sets.chunks(3)
                .try_for_each(|row| emit!("\n{}", diagram::bitboards(row)))?;
        }
        Ok(true)
    }
}
