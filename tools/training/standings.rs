//! How a network is faring against a rival.

use std::fmt;

use crate::games::GameRecord;
use crate::player::rival_side;

#[derive(Clone, Copy, Default)]
pub struct Standings {
    pub won: u32,
    pub lost: u32,
    pub drawn: u32,
}

impl Standings {
    pub fn add(&mut self, game: &GameRecord) {
        match game.winner {
            None => self.drawn += 1,
            Some(side) if side == rival_side(game.id.1) => self.lost += 1,
            Some(_) => self.won += 1,
        }
    }

    /// The lead in Elo and its 95% margin, once each side has won a game.
    fn elo(self) -> Option<(f64, f64)> {
        let [won, lost, drawn] = [self.won, self.lost, self.drawn].map(f64::from);
        let games = won + lost + drawn;
        let score = (won + drawn / 2.0) / games;
        let variance = (won + drawn / 4.0) / games - score * score;
        let per_logit = 400.0 / std::f64::consts::LN_10;
        let margin = 1.96 * (variance / games).sqrt() * per_logit / (score * (1.0 - score));
        (self.won > 0 && self.lost > 0).then(|| (per_logit * (score / (1.0 - score)).ln(), margin))
    }
}

impl fmt::Display for Standings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "+{} -{} ={}", self.won, self.lost, self.drawn)?;
        match self.elo() {
            Some((elo, margin)) => write!(out, ", {elo:+.0} +- {margin:.0} Elo"),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lead_is_given_in_elo_with_its_margin() {
        let shown = |won, lost, drawn| Standings { won, lost, drawn }.to_string();
        assert_eq!(shown(228, 113, 259), "+228 -113 =259, +67 +- 21 Elo");
        assert_eq!(shown(80, 206, 114), "+80 -206 =114, -113 +- 30 Elo");
        assert_eq!(shown(3, 0, 0), "+3 -0 =0");
        assert_eq!(shown(0, 0, 0), "+0 -0 =0");
    }
}
