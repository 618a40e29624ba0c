//! Another program, asked for counts over UCI. Nothing that it does can make us wait for ever.

use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, bounded};
use parking_lot::Mutex;

use crate::chess::{MAX_MOVES, Square};
use crate::notation::quoted;
use crate::notation::text::Lines;

/// How long a program that is ending is given to do so.
const GRACE: Duration = Duration::from_millis(200);

pub struct OtherEngine {
    name: String,
    child: Child,
    lines: Receiver<String>,
    /// Its last line on standard error, which may say why it died.
    complaint: Arc<Mutex<Option<String>>>,
    /// The time that it has for any answer, apart from counting.
    patience: Duration,
}

impl OtherEngine {
    /// `program` is a file, or else a command with its arguments.
    pub fn start(program: &str, chess960: bool, patience: Duration) -> Result<Self, String> {
        let name = quoted(program);
        let words = shlex::split(program).filter(|_| !Path::new(program).exists());
        let words = words.filter(|words| words.len() > 1);
        let words = words.unwrap_or(vec![program.into()]);
        let mut child = Command::new(&words[0])
            .args(&words[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|cause| format!("cannot run {name}: {cause}"))?;
        let (output, errors) = (child.stdout.take(), child.stderr.take());
        let ((sender, lines), complaint) = (bounded(64), Arc::new(Mutex::new(None)));
        let mut engine = Self {
            name,
            child,
            lines,
            complaint: Arc::clone(&complaint),
            patience,
        };
        let listen = move || _ = lines_of(output).try_for_each(|line| sender.send(line));
        let remember = move || lines_of(errors).for_each(|line| *complaint.lock() = Some(line));
        (thread::Builder::new().spawn(listen))
            .and(thread::Builder::new().spawn(remember))
            .map_err(|cause| format!("cannot start a thread: {cause}"))?;
        engine.ask("uci", patience, |line| Ok((line == "uciok").then_some(())))?;
        if chess960 {
            engine.send("setoption name UCI_Chess960 value true");
        }
        Ok(engine)
    }

    /// Each move as the program writes it, with its count. `position` is the whole UCI command.
    pub fn divide(
        &mut self,
        position: &str,
        depth: u32,
        time_to_count: Duration,
    ) -> Result<Vec<(String, u128)>, String> {
        self.send(position);
        let is_ready = |line: &str| Ok((line == "readyok").then_some(()));
        self.ask("isready", self.patience, is_ready)
            .and_then(|()| {
                let (mut moves, time) = (Vec::new(), self.patience.saturating_add(time_to_count));
                let read = |line: &str| read_divide(line, &mut moves);
                self.ask(&format!("go perft {depth}"), time, read)?;
                Ok(moves)
            })
            .map_err(|cause| format!("{cause}; it had been sent '{position}'"))
    }

    /// A program that has closed its input is found out when its answer does not come.
    fn send(&mut self, command: &str) {
        if let Some(input) = &mut self.child.stdin {
            let _ = input.write_all(format!("{command}\n").as_bytes());
        }
    }

    /// Sends `command`, and hands each line to `read` until that has its answer or finds fault.
    fn ask(
        &mut self,
        command: &str,
        time: Duration,
        mut read: impl FnMut(&str) -> Result<Option<()>, String>,
    ) -> Result<(), String> {
        self.send(command);
        let (started, mut last_line) = (Instant::now(), None);
        let problem = loop {
            let time_left = time.checked_sub(started.elapsed());
            let line = time_left.map(|time| self.lines.recv_timeout(time));
            match line.unwrap_or(Err(RecvTimeoutError::Timeout)) {
                Ok(line) => match read(&line) {
                    Ok(Some(())) => return Ok(()),
                    Ok(None) => last_line = Some(line),
                    Err(fault) => return Err(format!("{}, asked '{command}', {fault}", self.name)),
                },
                Err(RecvTimeoutError::Timeout) => {
                    let seconds = time.as_secs_f64();
                    break format!("did not answer '{command}' within {seconds:.1} s");
                }
                Err(RecvTimeoutError::Disconnected) => {
                    thread::sleep(GRACE);
                    let status = self.child.try_wait().ok().flatten();
                    let status = status.map_or(String::new(), |status| format!(" ({status})"));
                    break format!("ended{status} before it answered '{command}'");
                }
            }
        };
        let last_line = self.complaint.lock().take().or(last_line);
        let remark = last_line.map(|line| format!("; its last line was {}", quoted(&line)));
        let remark = remark.unwrap_or_default();
        Err(format!("{} {problem}{remark}", self.name))
    }
}

impl Drop for OtherEngine {
    fn drop(&mut self) {
        self.send("quit");
        self.child.stdin = None;
        let started = Instant::now();
        while started.elapsed() < GRACE && matches!(self.child.try_wait(), Ok(None)) {
            thread::sleep(GRACE / 50);
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn lines_of(stream: Option<impl std::io::Read>) -> impl Iterator<Item = String> {
    let lines = stream.map(|stream| Lines::conversation(BufReader::new(stream)));
    let lines = lines.into_iter().flatten().map_while(Result::ok);
    lines.filter_map(|line| line.text.ok())
}

/// Takes in a line such as `e2e4: 20`, or the last, such as `Nodes searched: 400`.
fn read_divide(line: &str, moves: &mut Vec<(String, u128)>) -> Result<Option<()>, String> {
    let plain = line.to_ascii_lowercase().replace(',', "");
    let mut words = plain
        .split([' ', '\t', ':', '='])
        .filter(|word| !matches!(*word, "" | "-"));
    let first = words.next().unwrap_or_default();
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
    } else if matches!(first, "nodes" | "total") {
        let total = words.find_map(|word| word.parse::<u128>().ok());
        let sum = (moves.iter()).fold(0u128, |sum, (_, count)| sum.saturating_add(*count));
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
