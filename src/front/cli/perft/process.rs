//! Another program, and the lines that it prints. Nothing that it does can make us wait for ever.

use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, bounded};
use parking_lot::Mutex;

use crate::notation::quoted;
use crate::notation::text::Lines;

/// How long a program that is ending is given to do so.
const GRACE: Duration = Duration::from_millis(200);

pub struct Process {
    name: String,
    child: Child,
    lines: Receiver<String>,
    /// Its last line on standard error, which may say why it died.
    complaint: Arc<Mutex<Option<String>>>,
    pub has_ended: bool,
}

impl Process {
    /// `program` is a file, or else a command with its arguments.
    pub fn start(program: &str, arguments: &[String], input: Stdio) -> Result<Self, String> {
        let name = quoted(program);
        let words = shlex::split(program).filter(|_| !Path::new(program).exists());
        let words = words.filter(|words| words.len() > 1);
        let words = words.unwrap_or(vec![program.into()]);
        let mut child = Command::new(&words[0])
            .args(&words[1..])
            .args(arguments)
            .stdin(input)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|cause| format!("cannot run {name}: {cause}"))?;
        let (output, errors) = (child.stdout.take(), child.stderr.take());
        let ((sender, lines), complaint) = (bounded(64), Arc::new(Mutex::new(None)));
        let process = Self {
            name,
            child,
            lines,
            complaint: Arc::clone(&complaint),
            has_ended: false,
        };
        let listen = move || _ = lines_of(output).try_for_each(|line| sender.send(line));
        let remember = move || lines_of(errors).for_each(|line| *complaint.lock() = Some(line));
        (thread::Builder::new().spawn(listen))
            .and(thread::Builder::new().spawn(remember))
            .map_err(|cause| format!("cannot start a thread: {cause}"))?;
        Ok(process)
    }

    /// A program that has closed its input is found out when its answer does not come.
    pub fn send(&mut self, command: &str) {
        if let Some(input) = &mut self.child.stdin {
            let _ = input.write_all(format!("{command}\n").as_bytes());
        }
    }

    /// Sends `command`, if the program takes input, and hands each line to `read` until that has its
    /// answer or finds fault.
    pub fn ask(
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
                    self.has_ended = true;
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

impl Drop for Process {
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
