//! How well each player has played.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use crate::engine::review::{ReviewedMove, Verdict};
use crate::front::cli::shared::{columns, padded};

/// Sums over some moves.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub moves: usize,
    accuracy: f64,
    centipawns_lost: u64,
    /// By verdict.
    marks: [usize; 3],
}

impl Tally {
    pub fn add(&mut self, reviewed: &ReviewedMove) {
        self.moves += 1;
        self.accuracy += reviewed.accuracy();
        self.centipawns_lost += u64::from(reviewed.centipawn_loss());
        reviewed
            .verdict
            .inspect(|&verdict| self.marks[verdict as usize] += 1);
    }

    /// Such as `1 mistake`.
    pub fn count(&self, verdict: Verdict) -> String {
        counted(self.marks[verdict as usize], verdict.name())
    }

    /// The accuracy and the average loss.
    fn averages(&self) -> [String; 2] {
        let moves = self.moves as f64;
        match self.moves {
            0 => ["-".into(), "-".into()],
            _ => [
                format!("{:.1}%", self.accuracy / moves),
                format!("{:.0} cp", self.centipawns_lost as f64 / moves),
            ],
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let ([accuracy, loss], marks) = (self.averages(), Verdict::ALL.map(|it| self.count(it)));
        write!(
            out,
            "accuracy {accuracy}, average loss {loss}, {}",
            marks.join(", ")
        )
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{count} {stem}ies"),
        (_, None) => format!("{count} {noun}s"),
    }
}

#[derive(Default)]
pub struct Player {
    pub games: usize,
    pub half_points: usize,
    pub tally: Tally,
}

/// A row for each player, the highest score first.
pub fn table(players: &BTreeMap<String, Player>) -> String {
    const WIDEST_NAME: usize = 32;
    let longest = players.keys().map(|name| columns(name)).max();
    let width = longest.unwrap_or(0).clamp("Player".len(), WIDEST_NAME);
    let mut text = format!(
        "{:width$}  Games  Score  Accuracy  Average loss    ?!     ?    ??\n",
        "Player"
    );
    let mut rows: Vec<_> = players.iter().collect();
    rows.sort_by_key(|(_, player)| Reverse(player.half_points));
    for (
        name,
        Player {
            games,
            half_points,
            tally,
        },
    ) in rows
    {
        let (score, [accuracy, loss]) = (*half_points as f64 / 2.0, tally.averages());
        let marks = tally.marks.map(|count| format!(" {count:5}")).concat();
        let name = padded(name, width);
        text += &format!("{name} {games:6} {score:6.1} {accuracy:>9} {loss:>13}{marks}\n");
    }
    text
}
