//! Reading UCI commands.

use std::time::Duration;

use crate::chess::{Color, Game, Position};
use crate::front::queue::Urgency;
use crate::notation::{coordinate, fen, quoted, san};
use crate::search::{GameClock, Limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Uci,
    IsReady,
    SetOption,
    NewGame,
    Position,
    Go,
    Stop,
    PonderHit,
    Quit,
    Diagram,
    Eval,
    Flip,
    Help,
    Bench,
    Speedtest,
    GenFens,
    Spsa,
    Compiler,
    /// Part of the protocol, with nothing for us to do.
    Ignored,
    /// A line with no command in it. The whole line is the arguments.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Command<'a> {
    pub verb: Verb,
    pub arguments: &'a str,
}

impl Verb {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word.to_ascii_lowercase().as_str() {
            "uci" => Self::Uci,
            "isready" => Self::IsReady,
            "setoption" => Self::SetOption,
            "ucinewgame" => Self::NewGame,
            "position" => Self::Position,
            "go" => Self::Go,
            "stop" => Self::Stop,
            "ponderhit" => Self::PonderHit,
            "quit" => Self::Quit,
            "d" => Self::Diagram,
            "eval" => Self::Eval,
            "flip" => Self::Flip,
            "help" => Self::Help,
            "bench" => Self::Bench,
            "speedtest" => Self::Speedtest,
            "genfens" => Self::GenFens,
            "spsa" => Self::Spsa,
            "compiler" => Self::Compiler,
            "debug" | "register" => Self::Ignored,
            _ => return None,
        })
    }

    pub fn takes_arguments(self) -> bool {
        self.urgency() == Urgency::Starts || matches!(self, Self::SetOption | Self::Position)
    }

    /// `go` needs it too, unless it is a perft.
    pub fn needs_engine(self) -> bool {
        use Verb::*;
        !matches!(
            self,
            Uci | Position | Go | Stop | Quit | Diagram | Flip | Ignored
        )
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

impl<'a> Command<'a> {
    /// Unknown words before the command are skipped, as the protocol asks.
    pub fn parse(line: &'a str) -> Self {
        let found = split_at_word(line, |word| Verb::named(word).is_some());
        let found = found.and_then(|(_, word, arguments)| Some((Verb::named(word)?, arguments)));
        let (verb, arguments) = match found {
            _ if line.starts_with('#') => (Verb::Ignored, line),
            found => found.unwrap_or((Verb::Unknown, line)),
        };
        Self { verb, arguments }
    }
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
            let text = text.trim_matches('"');
            let start = fen::parse_variant(text, chess960).map_err(|cause| cause.to_string())?;
            (start, fen::repair(text, &start))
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

const NUMERIC_KEYWORDS: [&str; 10] = [
    "wtime",
    "btime",
    "winc",
    "binc",
    "movestogo",
    "depth",
    "nodes",
    "mate",
    "movetime",
    "perft",
];
const OTHER_KEYWORDS: [&str; 3] = ["searchmoves", "ponder", "infinite"];
/// The thinking time if the only limit could not be read: an answer is better than a hang.
const FALLBACK_TIME: Duration = Duration::from_secs(1);

impl Go {
    pub fn parse(arguments: &str, position: &Position) -> Self {
        let is_keyword =
            |word: &&str| NUMERIC_KEYWORDS.contains(word) || OTHER_KEYWORDS.contains(word);
        let lowered = arguments.to_ascii_lowercase();
        let (mut go, mut words) = (Self::default(), lowered.split_whitespace().peekable());
        let (mut numbers, mut has_lost_limit) = ([None; NUMERIC_KEYWORDS.len()], false);
        while let Some(word) = words.next() {
            match (
                word,
                NUMERIC_KEYWORDS.iter().position(|&keyword| keyword == word),
            ) {
                ("ponder", _) => go.limits.ponder = true,
                ("infinite", _) => go.limits.infinite = true,
                ("searchmoves", _) => {
                    while let Some(text) = words.next_if(|word| !is_keyword(word)) {
                        match coordinate::parse(position, text) {
                            Some(mv) => go.limits.moves.push(mv),
                            None => go
                                .complaints
                                .push(format!("searchmoves: {} is not a legal move", quoted(text))),
                        }
                    }
                }
                (_, Some(index)) => {
                    let text = words.next_if(|word| !is_keyword(word)).unwrap_or_default();
                    numbers[index] = parse_number(text);
                    if numbers[index].is_none() {
                        has_lost_limit = true;
                        go.complaints
                            .push(format!("go {word} needs a number, not {}", quoted(text)));
                    }
                }
                (_, None) => {
                    has_lost_limit = true;
                    go.complaints
                        .push(format!("go has no argument {}", quoted(word)));
                }
            }
        }
        go.apply(numbers, position.side_to_move());
        if has_lost_limit && !go.limits.is_bounded() {
            go.limits.move_time = Some(FALLBACK_TIME);
        }
        go
    }

    fn apply(&mut self, numbers: [Option<u64>; NUMERIC_KEYWORDS.len()], us: Color) {
        let [
            wtime,
            btime,
            winc,
            binc,
            moves_to_go,
            depth,
            nodes,
            mate,
            move_time,
            perft,
        ] = numbers;
        let small =
            |number: Option<u64>| number.map(|number| u32::try_from(number).unwrap_or(u32::MAX));
        let (ours, theirs, increment) = if us == Color::White {
            (wtime, btime, winc)
        } else {
            (btime, wtime, binc)
        };
        // Without our own clock, the opponent's or an increment is the best guess at it.
        self.limits.clock = ours
            .or(theirs)
            .or(increment)
            .or(winc)
            .or(binc)
            .map(|remaining| GameClock {
                remaining: Duration::from_millis(remaining),
                increment: Duration::from_millis(increment.unwrap_or(0)),
                moves_to_go: small(moves_to_go),
            });
        (self.limits.depth, self.limits.mate, self.limits.nodes) =
            (small(depth), small(mate), nodes);
        self.limits.move_time = move_time.map(Duration::from_millis);
        self.perft_depth = small(perft);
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
