//! The words that follow `bench`, and the file of positions that they may name.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::num::NonZero;
use std::path::Path;

use super::work::Limit;
use crate::chess::Game;
use crate::engine::bench;
use crate::eval::network::checksum;
use crate::front::Fallible;
use crate::front::log::warn;
use crate::notation::text::Lines;
use crate::notation::{epd, fen, pgn, quoted};

const USAGE: &str =
    "expected DEPTH, or HASH THREADS [LIMIT [default|current|FILE [depth|nodes|movetime|perft]]]";
/// A greater number that stands alone is more likely to be Stockfish's megabytes than a depth.
const DEEPEST_ALONE: usize = 40;

pub struct Plan {
    /// The hash and the threads, if they were given.
    pub resources: Option<(usize, usize)>,
    pub limit: Limit,
    pub games: Vec<Game>,
}

impl Plan {
    /// One word is a depth. More are read as Stockfish reads them.
    pub fn parse<R: Read>(
        words: &[OsString],
        current: Option<&Game>,
        open: impl FnOnce(&Path) -> io::Result<R>,
        must_stop: &mut dyn FnMut() -> bool,
    ) -> Result<Self, String> {
        let (resources, rest) = match words {
            [hash, threads, rest @ ..] => (Some((number(hash)?, number(threads)?)), rest),
            _ => (None, words),
        };
        let amount = rest.first().map(|word| number(word)).transpose()?;
        let amount = amount.unwrap_or(bench::DEFAULT_DEPTH as usize);
        if resources.is_none() && amount > DEEPEST_ALONE {
            return Err(format!(
                "{amount} could be a depth, which might never be reached, or the hash in MB, as in \
                 Stockfish: write 'bench {amount} 1' for that hash, or 'bench 16 1 {amount}' for that depth"
            ));
        }
        let depth = amount.try_into().unwrap_or(u32::MAX);
        let limit = match rest.get(2..).unwrap_or_default() {
            [] => Limit::Depth(depth),
            [kind] if kind == "depth" => Limit::Depth(depth),
            [kind] if kind == "nodes" => Limit::Nodes(amount as u64),
            [kind] if kind == "movetime" => Limit::MoveTime(amount as u64),
            [kind] if kind == "perft" => Limit::Perft(depth),
            [.., last] => return Err(misfit(last)),
        };
        let games = match rest.get(1).filter(|&source| source != "default") {
            None => bench::games(),
            Some(source) if source == "current" => {
                vec![current.ok_or("there is no current position")?.clone()]
            }
            Some(path) => read_games(open(path.as_ref()), must_stop)
                .map_err(|cause| format!("cannot read {}: {cause}", path.display()))?,
        };
        Ok(Self {
            resources,
            limit,
            games,
        })
    }

    /// A checksum of the positions, unless they are the usual ones.
    pub fn positions(&self) -> Option<String> {
        let fens = |games: &[Game]| -> String {
            games.iter().map(|it| fen::write(it.position())).collect()
        };
        let own = fens(&self.games);
        (own != fens(&bench::games())).then(|| format!("{:016x}", checksum(own.as_bytes())))
    }
}

fn number(word: &OsStr) -> Result<usize, String> {
    let number = word.to_str().and_then(|word| word.parse().ok());
    number.map(NonZero::get).ok_or_else(|| misfit(word))
}

fn misfit(word: &OsStr) -> String {
    format!(
        "{USAGE}, with numbers from 1, not {}",
        quoted(&word.to_string_lossy())
    )
}

/// Each line is EPD, or a FEN that `moves` may follow.
pub fn read_games(
    file: io::Result<impl Read>,
    must_stop: &mut dyn FnMut() -> bool,
) -> Fallible<Vec<Game>> {
    let mut games = Vec::new();
    for line in Lines::new(file?) {
        let line = line?;
        let text = line.text?;
        if must_stop() {
            return Err("reading it was stopped".into());
        } else if !epd::is_comment(&text) {
            let (game, repair) =
                read_game(&text).map_err(|cause| format!("line {}: {cause}", line.number))?;
            if let Some(repair) = repair {
                warn(format_args!("line {}: {repair}", line.number));
            }
            games.push(game);
        }
    }
    if games.is_empty() {
        return Err("it has no positions".into());
    }
    Ok(games)
}

/// The game, and what was dropped from its FEN.
fn read_game(line: &str) -> Fallible<(Game, Option<String>)> {
    if let Some((start, moves)) = line.split_once("moves")
        && let Ok((position, repair)) = fen::read(epd::spelt_out(start.trim()), None)
    {
        return Ok((pgn::read_moves(&position, moves)?, repair));
    }
    let record = epd::parse(line)?;
    Ok((Game::new(record.position), record.repair))
}
