use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use cavalcade::chess::{Game, Position};
use cavalcade::notation::{fen, san};
use cavalcade::platform::Random;
use proptest::test_runner::{Config, RngSeed};

pub const KIWIPETE: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1";
pub const MATE_IN_ONE: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1";

/// How long the program may take to answer before it is taken to hang.
const PATIENCE: Duration = Duration::from_secs(300);

pub fn position(text: &str) -> Position {
    fen::parse(text).unwrap()
}

pub fn game(start: &str, moves: &str) -> Game {
    let mut game = if start.is_empty() {
        Game::default()
    } else {
        Game::new(position(start))
    };
    for text in moves.split_whitespace() {
        game.play(san::parse(game.position(), text).unwrap());
    }
    game
}

/// Odd seeds play Chess960. Rare kinds of move are played whenever a coin says so.
pub fn random_game(seed: u64) -> Game {
    let mut random = Random::new(seed);
    let mut game = Game::new(if seed % 2 == 1 {
        Position::random_start(&mut random)
    } else {
        Position::start()
    });
    while game.moves().len() < 200 && game.ending().is_none() {
        let moves = game.position().legal_moves();
        let rare = moves
            .iter()
            .find(|mv| mv.is_castle() || mv.is_en_passant())
            .filter(|_| random.below(2) == 0);
        game.play(*rare.or(random.choose(&moves)).unwrap());
    }
    game
}

pub fn random_positions(seeds: std::ops::Range<u64>) -> impl Iterator<Item = Position> {
    seeds.map(random_game).flat_map(|game| {
        let mut position = *game.start();
        let after = game.moves().iter().map(|&mv| {
            position = position.after(mv);
            position
        });
        after.collect::<Vec<_>>()
    })
}

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(960),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn scratch_folder(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

pub fn program() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cavalcade"));
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

pub fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
    run_within(PATIENCE, arguments, input)
}

pub fn run_within(patience: Duration, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
    let mut child = program().args(arguments).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    std::thread::spawn(move || stdin.write_all(&input));
    let streams = [read_all(child.stdout.take()), read_all(child.stderr.take())];
    let [stdout, stderr] = streams.map(|stream| {
        stream.recv_timeout(patience).unwrap_or_else(|_| {
            let _ = child.kill();
            panic!("the program hangs: {arguments:?}")
        })
    });
    Output {
        status: child.wait().unwrap(),
        stdout,
        stderr,
    }
}

fn read_all(stream: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, whole) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        stream.unwrap().read_to_end(&mut bytes).unwrap();
        sender.send(bytes)
    });
    whole
}

/// The standard output of a run that must succeed in silence.
pub fn output(arguments: &[&str], input: impl AsRef<[u8]>) -> String {
    let output = run(arguments, input);
    let (stdout, stderr) = (
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8_lossy(&output.stderr),
    );
    assert!(
        output.status.success() && stderr.is_empty(),
        "{:?}\n{stdout}\n{stderr}",
        output.status
    );
    stdout
}

/// The standard output of a run that must succeed, but may write to standard error.
pub fn printed(arguments: &[&str], input: &str) -> String {
    let output = run(arguments, input);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn lines_starting<'a>(text: &'a str, prefix: &str) -> Vec<&'a str> {
    text.lines()
        .filter(|line| line.starts_with(prefix))
        .collect()
}

/// A running engine, for tests in which a command depends on a reply.
pub struct Client {
    child: Child,
    stdin: ChildStdin,
    lines: Receiver<String>,
    pub patience: Duration,
}

impl Client {
    pub fn new() -> Self {
        let mut child = program().spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::sync_channel(0);
        std::thread::spawn(move || {
            stdout
                .lines()
                .try_for_each(|line| sender.send(line.unwrap()))
        });
        Self {
            stdin: child.stdin.take().unwrap(),
            lines,
            patience: PATIENCE,
            child,
        }
    }

    #[cfg(target_os = "linux")]
    pub fn thread_names(&self) -> String {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap();
        threads
            .flat_map(|thread| std::fs::read_to_string(thread?.path().join("comm")))
            .collect()
    }

    /// Sends `commands`, and returns all that is printed up to the line that starts with `last`.
    pub fn ask(&mut self, commands: &str, last: &str) -> String {
        writeln!(self.stdin, "{commands}").unwrap();
        let (mut text, deadline) = (String::new(), Instant::now() + self.patience);
        loop {
            let left = deadline.checked_duration_since(Instant::now());
            let Some(line) = left.and_then(|left| self.lines.recv_timeout(left).ok()) else {
                panic!("the engine exited or hangs before {last:?}, after: {text}");
            };
            let start = text.len();
            text += &(line + "\n");
            if text[start..].starts_with(last) {
                return text;
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
