//! How well each player has played.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use crate::engine::review::{ReviewedMove, Verdict};
use crate::front::cli::shared::{columns, padded};

/// Sums over some moves.
#[derive(Clone, Copy, Default, derive_more::Display)]
#[display("accuracy {}, average loss {}, {}", self.averages()[0], self.averages()[1], self.counts(Verdict::ALL))]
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

    /// Such as `1 mistake, 0 blunders, 2 inaccuracies`.
    pub fn counts(&self, verdicts: [Verdict; 3]) -> String {
        let counts = verdicts.map(|it| counted(self.marks[it as usize], it.name()));
        counts.join(", ")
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
    /// Losses, draws and wins. An unfinished game is none of them.
    pub results: [usize; 3],
    pub tally: Tally,
}

impl Player {
    fn half_points(&self) -> usize {
        self.results[1] + 2 * self.results[2]
    }

    /// The difference in rating from the opponents at which this score is expected.
    fn elo(&self) -> String {
        let conceded = self.results[1] + 2 * self.results[0];
        let elo = 400.0 * (self.half_points() as f64 / conceded as f64).log10();
        if elo.is_nan() {
            "-".into()
        } else {
            format!("{elo:+.0}")
        }
    }
}

/// A row for each player, the highest score first.
pub fn table(players: &BTreeMap<String, Player>) -> String {
    const WIDEST_NAME: usize = 32;
    let longest = players.keys().map(|name| columns(name)).max();
    let width = longest.unwrap_or(0).clamp("Player".len(), WIDEST_NAME);
    let mut text = format!(
        "{:width$}  Games  Score  Accuracy  Average loss    ?!     ?    ??   Won  Drawn   Lost    Elo\n",
        "Player"
    );
    let rows = (players.iter()).sorted_by_key(|(_, player)| Reverse(player.half_points()));
    for (name, player) in rows {
        let (name, games) = (padded(name, width), player.games);
        let score = player.half_points() as f64 / 2.0;
        let ([accuracy, loss], [lost, drawn, won]) = (player.tally.averages(), player.results);
        let marks = player.tally.marks.map(|it| format!(" {it:5}")).concat();
        text += &format!("{name} {games:6} {score:6.1} {accuracy:>9} {loss:>13}{marks}");
        text += &format!(" {won:5} {drawn:6} {lost:6} {:>6}\n", player.elo());
    }
    text
}
