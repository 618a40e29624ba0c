//! The `refit` command: fits a network's win model to the games of a match.

use std::fs::File;
use std::path::PathBuf;

use cavalcade::chess::{Color, Position};
use cavalcade::eval::WdlModel;
use cavalcade::notation::pgn::{Element, Reader, Record};
use cavalcade::notation::text::decoded;
use clap::Args;
use itertools::Itertools;

use crate::checkpoint::write_atomically;
use crate::win_model::{FEWEST_PIECES, Results};
use crate::{Fallible, about, network, report};

/// One pair of games in this many is kept out of the fit, to check it.
const HELD_OUT: usize = 5;

/// Fits the win model to the scores and results of a match, and leaves the weights alone
#[derive(Args)]
pub struct Arguments {
    /// Games of the network against itself or an equal, as fastchess or cutechess-cli saved them
    games: PathBuf,
    /// Take only the scores of the player of this name [default: both sides']
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// The network that played them [default: the one that is built in]
    #[arg(long, value_name = "FILE")]
    network: Option<PathBuf>,
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
}

/// Each position whose move has a comment such as `+0.35/12 0.1s`, which `model` has scaled.
fn samples(
    mut game: Record,
    model: [i32; 4],
    player: Option<&str>,
) -> Vec<(Position, i16, Option<Color>)> {
    let winner = match game.result {
        "1-0" => Some(Color::White),
        "0-1" => Some(Color::Black),
        "1/2-1/2" => None,
        _ => return Vec::new(),
    };
    let counts = ["White", "Black"].map(|side| player.is_none_or(|name| game.text(side) == name));
    let (mut position, mut samples) = (game.start, Vec::new());
    for (ply, notes) in game.take_turns() {
        let pawns = notes.iter().find_map(|note| {
            let Element::Comment(text) = note else {
                return None;
            };
            str::from_utf8(text)
                .ok()?
                .split_once('/')?
                .0
                .parse::<f64>()
                .ok()
        });
        let pieces = position.occupied().len();
        let score =
            pawns.map(|pawns| (pawns * WdlModel::from_model(model, pieces).even_chance).round());
        samples.extend(
            score
                .filter(|_| counts[position.side_to_move().index()])
                .map(|it| (position, it as i16, winner)),
        );
        position = ply.played_from(&position);
    }
    samples
}

pub fn run(arguments: &Arguments) -> Fallible {
    let (mut file, path) = (network(arguments.network.as_ref())?, &arguments.games);
    let [mut results, mut held_out] = <[Results; 2]>::default();
    for (number, game) in Reader::new(decoded(File::open(path).map_err(about(path))?)).enumerate() {
        let is_held_out = number / 2 % HELD_OUT == HELD_OUT - 1;
        let results = if is_held_out {
            &mut held_out
        } else {
            &mut results
        };
        let samples = samples(
            game.map_err(about(path))?.map_err(about(path))?,
            file.win_model,
            arguments.player.as_deref(),
        );
        for (position, score, winner) in samples {
            results.add(&position, score, winner);
        }
    }
    let count = results.count();
    if count == 0 {
        let whose = arguments.player.as_deref().unwrap_or("either side");
        let cause = format!(
            "no move by {whose} in a finished game has an undecided score, \
             with {FEWEST_PIECES} pieces or more on the board"
        );
        return Err(about(path)(cause).into());
    }
    file.win_model = results.fit();
    write_atomically(&arguments.output, &file.to_bytes())?;
    report(format!(
        "win model {:?}, from {count} positions",
        file.win_model
    ));
    for pieces in [FEWEST_PIECES..=7, 8..=32] {
        let tenths = held_out.calibration(file.win_model, &pieces).into_iter();
        let row = tenths
            .map(|[said, came]| format!("{said:.0}:{came:.0}"))
            .join(" ");
        report(format!(
            "held out, {pieces:?} pieces, predicted:happened {row}"
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::half_points;

    #[test]
    fn a_comment_gives_the_movers_score_in_the_networks_units() {
        let text = "[White \"A\"] [Black \"B\"]
            1. e4 {book} e5 {-0.50/9 0.1s} 2. Nf3 {+1.00/9 0.1s} Nc6 {-M3/9 0s} 1-0";
        let found = |player| {
            let game = Reader::new(text.as_bytes())
                .next()
                .unwrap()
                .unwrap()
                .unwrap();
            let samples = samples(game, [100, 50, 180, 50], player).into_iter();
            samples
                .map(|(it, score, winner)| (score, half_points(winner, it.side_to_move())))
                .collect::<Vec<_>>()
        };
        assert_eq!(found(None), [(-90, 0), (180, 2)]);
        assert_eq!(found(Some("B")), [(-90, 0)]);
    }
}
