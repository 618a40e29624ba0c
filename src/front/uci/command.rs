//! Reading UCI commands.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::chess::{Color, Game, Position};
use crate::front::queue::Urgency;
use crate::notation::{coordinate, fen, quoted, san};
use crate::search::{GameClock, Limits};

/// A command. It is parsed from its name, in any letter case.
#[derive(Clone, Copy, Debug, derive_more::FromStr, PartialEq, Eq)]
pub enum Verb {
    Uci,
    IsReady,
    SetOption,
    UciNewGame,
    Position,
    Go,
    Stop,
    PonderHit,
    Quit,
    Debug,
    Register,
    /// Draws the board. This and the rest go beyond the protocol.
    D,
    Eval,
    Flip,
    Help,
    Bench,
    Speedtest,
    GenFens,
    Spsa,
    Compiler,
}

impl Verb {
    pub fn takes_arguments(self) -> bool {
        self.urgency() == Urgency::Starts || matches!(self, Self::SetOption | Self::Position)
    }

    pub fn urgency(self) -> Urgency {
        match self {
            Self::IsReady | Self::PonderHit => Urgency::Concurrent,
            Self::Go | Self::Bench | Self::Speedtest | Self::GenFens => Urgency::Starts,
            Self::Stop => Urgency::Stops,
            Self::Quit => Urgency::Quits,
            _ => Urgency::Waits,
        }
    }
}

/// Splits `text` around its first word that `is_wanted`.
fn split_at_word(text: &str, is_wanted: impl Fn(&str) -> bool) -> Option<(&str, &str, &str)> {
    let word = text.split_whitespace().find(|word| is_wanted(word))?;
    let start = word.as_ptr().addr() - text.as_ptr().addr();
    Some((
        text[..start].trim(),
        word,
        text[start + word.len()..].trim(),
    ))
}

/// What comes before and after `keyword`, which may be absent.
pub fn split_at<'a>(text: &'a str, keyword: &str) -> (&'a str, &'a str) {
    split_at_word(text, |word| word.eq_ignore_ascii_case(keyword))
        .map_or((text, ""), |(before, _, after)| (before, after))
}

/// The command of a line, and its arguments. Unknown words before it are skipped, as the protocol asks.
pub fn parse(line: &str) -> Option<(Verb, &str)> {
    let (_, word, arguments) = split_at_word(line, |word| word.parse::<Verb>().is_ok())?;
    (!is_comment(line)).then_some((word.parse().ok()?, arguments))
}

pub fn is_comment(line: &str) -> bool {
    line.starts_with('#')
}

/// The name, with single spaces, and the value, as it was sent.
pub fn parse_option(arguments: &str) -> Result<(String, &str), String> {
    let (name, value) = split_at(split_at(arguments, "name").1, "value");
    if name.is_empty() {
        return Err(format!(
            "setoption needs 'name NAME value VALUE', not {}",
            quoted(arguments)
        ));
    }
    Ok((name.split_whitespace().collect::<Vec<_>>().join(" "), value))
}

/// The game, and a message if its FEN had to be repaired.
pub fn parse_position(arguments: &str, chess960: bool) -> Result<(Game, Option<String>), String> {
    let (setup, moves) = split_at(arguments, "moves");
    let (start, repair) = match split_at_word(setup, |_| true) {
        Some((_, word, "")) if word.eq_ignore_ascii_case("startpos") => (Position::start(), None),
        Some((_, word, text)) if word.eq_ignore_ascii_case("fen") => {
            fen::read(text.trim_matches('"'), Some(chess960)).map_err(|cause| cause.to_string())?
        }
        _ => {
            return Err(format!(
                "expected 'startpos' or 'fen FEN', then 'moves', not {}",
                quoted(setup)
            ));
        }
    };
    let mut game = Game::new(start);
    for text in moves.split_whitespace() {
        let mv = coordinate::parse(game.position(), text)
            .map_or_else(|| san::parse(game.position(), text), Ok);
        game.play(mv.map_err(|cause| format!("at ply {}, {cause}", game.moves().len() + 1))?);
    }
    Ok((game, repair))
}

/// The arguments of `go`, with complaints about any that had to be left out.
#[derive(Debug, Default)]
pub struct Go {
    pub limits: Limits,
    pub perft_depth: Option<u32>,
    pub complaints: Vec<String>,
}

fn takes_a_number(word: &str) -> bool {
    let is_of_clock = matches!(word, "wtime" | "btime" | "winc" | "binc" | "movestogo");
    is_of_clock || matches!(word, "depth" | "nodes" | "mate" | "movetime" | "perft")
}

fn is_keyword(word: &str) -> bool {
    takes_a_number(word) || matches!(word, "searchmoves" | "ponder" | "infinite")
}

/// The thinking time if the only limit could not be read: an answer is better than a hang.
const FALLBACK_TIME: Duration = Duration::from_secs(1);

impl Go {
    pub fn parse(arguments: &str, position: &Position) -> Self {
        let lowered = arguments.to_ascii_lowercase();
        let (mut go, mut words) = (Self::default(), lowered.split_whitespace().peekable());
        let (mut numbers, mut has_lost_limit) = (BTreeMap::new(), false);
        while let Some(word) = words.next() {
            let mut complain = |complaint| go.complaints.push(complaint);
            match word {
                "ponder" => go.limits.ponder = true,
                "infinite" => go.limits.infinite = true,
                "searchmoves" => {
                    while let Some(text) = words.next_if(|word| !is_keyword(word)) {
                        match coordinate::parse(position, text) {
                            Some(mv) => go.limits.moves.push(mv),
                            None => complain(format!(
                                "searchmoves: {} is not a legal move",
                                quoted(text)
                            )),
                        }
                    }
                }
                _ if takes_a_number(word) => {
                    let text = words.next_if(|word| !is_keyword(word)).unwrap_or_default();
                    numbers.insert(word, parse_number(text));
                    if numbers[word].is_none() {
                        has_lost_limit = true;
                        complain(format!("go {word} needs a number, not {}", quoted(text)));
                    }
                }
                _ => {
                    has_lost_limit = true;
                    complain(format!("go has no argument {}", quoted(word)));
                }
            }
        }
        go.apply(|keyword| *numbers.get(keyword)?, position.side_to_move());
        if has_lost_limit && !go.limits.is_bounded() {
            go.limits.move_time = Some(FALLBACK_TIME);
        }
        go
    }

    fn apply(&mut self, number: impl Fn(&str) -> Option<u64>, us: Color) {
        let small = |keyword| number(keyword).map(|it| u32::try_from(it).unwrap_or(u32::MAX));
        let time = |keyword| number(keyword).map(Duration::from_millis);
        // Without our own clock, the opponent's or an increment is the best guess at it.
        let clocks @ [_, _, increment, _] = match us {
            Color::White => ["wtime", "btime", "winc", "binc"].map(time),
            Color::Black => ["btime", "wtime", "binc", "winc"].map(time),
        };
        let remaining = clocks.into_iter().flatten().next();
        self.limits.clock = remaining.map(|remaining| GameClock {
            remaining,
            increment: increment.unwrap_or_default(),
            moves_to_go: small("movestogo"),
        });
        (self.limits.depth, self.limits.mate) = (small("depth"), small("mate"));
        (self.limits.nodes, self.limits.move_time) = (number("nodes"), time("movetime"));
        self.perft_depth = small("perft");
    }
}

/// A number of any size. A negative one counts as zero, as an overdrawn clock does.
fn parse_number(text: &str) -> Option<u64> {
    let is_numeric = text.starts_with(|first: char| first.is_ascii_digit() || "+-".contains(first))
        && text.ends_with(|last: char| last.is_ascii_digit());
    text.parse().ok().or_else(|| {
        text.parse::<f64>()
            .ok()
            .filter(|_| is_numeric)
            .map(|number| number as u64)
    })
}
