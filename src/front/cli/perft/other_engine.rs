//! Another move generator, asked for counts over UCI or as a script for perftree.

use std::process::Stdio;
use std::time::Duration;

use super::process::Process;
use crate::chess::{MAX_MOVES, Square};
use crate::notation::quoted;

/// Each move as the program writes it, with its count.
pub type Divided = Vec<(String, u128)>;

pub struct OtherEngine {
    program: String,
    /// The running UCI engine. A script is started anew for each count.
    process: Option<Process>,
    is_chess960: bool,
    /// Until a script first answers, it may be a broken engine instead, so its failure at UCI is kept.
    doubt: Option<String>,
    /// The time that it has for any answer, apart from counting.
    patience: Duration,
}

impl OtherEngine {
    /// A program that ends without answering `uci` is taken for a script that wants its arguments.
    pub fn start(program: &str, patience: Duration) -> Result<Self, String> {
        let mut process = Process::start(program, &[], Stdio::piped())?;
        let doubt = match process.ask("uci", patience, until("uciok")) {
            Err(cause) if !process.has_ended => return Err(cause),
            answer => answer.err(),
        };
        Ok(Self {
            program: program.into(),
            process: doubt.is_none().then_some(process),
            is_chess960: false,
            doubt,
            patience,
        })
    }

    /// The position is given as moves, so that a fault in making them shows too.
    pub fn divide(
        &mut self,
        (fen, chess960): (&str, bool),
        line: &[String],
        depth: u32,
        time_to_count: Duration,
    ) -> Result<Divided, String> {
        let (mut moves, time) = (Vec::new(), self.patience.saturating_add(time_to_count));
        let line = (!line.is_empty()).then(|| line.join(" "));
        if let Some(process) = &mut self.process {
            if std::mem::replace(&mut self.is_chess960, chess960) != chess960 {
                process.send(&format!("setoption name UCI_Chess960 value {chess960}"));
            }
            let mut position = format!("position fen {fen}");
            position.extend(line.map(|line| format!(" moves {line}")));
            process.send(&position);
            let read = |line: &str| read_divide(line, &mut moves, false);
            (process.ask("isready", self.patience, until("readyok")))
                .and_then(|()| process.ask(&format!("go perft {depth}"), time, read))
                .map_err(|cause| format!("{cause}; it had been sent '{position}'"))?;
        } else {
            let mut arguments = vec![depth.to_string(), fen.into()];
            arguments.extend(line);
            let question = format!("{depth} \"{}\"", arguments[1..].join("\" \""));
            let read = |line: &str| read_divide(line, &mut moves, true);
            let doubt = self.doubt.take();
            Process::start(&self.program, &arguments, Stdio::null())?
                .ask(&question, time, read)
                .map_err(|cause| match doubt {
                    Some(doubt) => {
                        format!("as a UCI engine, {doubt}. As a perftree script, {cause}")
                    }
                    None => cause,
                })?;
        }
        Ok(moves)
    }
}

fn until(answer: &str) -> impl Fn(&str) -> Result<Option<()>, String> {
    move |line| Ok((line == answer).then_some(()))
}

pub fn sum_of(moves: &Divided) -> u128 {
    (moves.iter()).fold(0, |sum, (_, count)| sum.saturating_add(*count))
}

/// Takes in a line such as `e2e4: 20`, or the last, such as `Nodes searched: 400`. A script's
/// last line is just the number.
fn read_divide(line: &str, moves: &mut Divided, is_script: bool) -> Result<Option<()>, String> {
    let plain = line.to_ascii_lowercase().replace(',', "");
    let mut words = plain
        .split([' ', '\t', ':', '='])
        .filter(|word| !matches!(*word, "" | "-"));
    let first = words.next().unwrap_or_default();
    let bare_total = plain.parse::<u128>().ok().filter(|_| is_script);
    let is_move = first.len() <= 5
        && [0..2, 2..4].map(|range| first.get(range).and_then(Square::from_name).is_some())
            == [true; 2];
    if is_move {
        let count = words.next().and_then(|word| word.parse().ok());
        let count = count.ok_or_else(|| format!("gave a move no count: {}", quoted(line)))?;
        moves.push((first.into(), count));
        if moves.len() > 4 * MAX_MOVES {
            return Err("lists moves without end".into());
        }
    } else if first == "bestmove" {
        return Err("searched for a move: it does not know that command".into());
    } else if bare_total.is_some() || matches!(first, "nodes" | "total") {
        let total = bare_total.or_else(|| words.find_map(|word| word.parse().ok()));
        let sum = sum_of(moves);
        if total != Some(sum) {
            let (total, listed) = (quoted(line), moves.len());
            return Err(format!(
                "ended with {total}, but listed {listed} moves that add up to {sum}"
            ));
        }
        return Ok(Some(()));
    }
    Ok(None)
}
