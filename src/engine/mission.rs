//! Lazy SMP: every thread searches the same position, and they share the table and each finished
//! depth. The first thread reports and decides when to stop; the last to finish gives the answer.

use std::sync::Arc;
use std::time::Duration;

use crossbeam::channel::Sender;
use parking_lot::{Condvar, Mutex};

use super::skill::Skill;
use super::{Analysis, Answer, Report};
use crate::chess::Move;
use crate::eval::Odds;
use crate::platform::Baseline;
use crate::search::{Job, Line, Progress, Worker, elect};
use crate::tt::Table;

/// Bounds and current moves are told only in a long search, and not too often.
const QUIET_START: Duration = Duration::from_secs(3);
const CHATTER_INTERVAL: Duration = Duration::from_millis(500);

/// In a game, iterations are told no more often than this. A client replays every line before it
/// reads the move that follows, and the clock runs while it does.
const GAME_INTERVAL: Duration = Duration::from_millis(100);

/// When each kind of news may next be told.
struct Throttle {
    iteration: Duration,
    chatter: Duration,
}

pub struct Mission {
    pub job: Job,
    table: Arc<Table>,
    skill: Skill,
    shown_lines: usize,
    reporter: Sender<Report>,
    /// Each finished thread's index and lines.
    results: Mutex<Vec<(usize, Vec<Line>)>>,
    signalled: Condvar,
}

impl Mission {
    pub fn new(
        job: Job,
        table: Arc<Table>,
        skill: Skill,
        shown_lines: usize,
        reporter: Sender<Report>,
    ) -> Self {
        Self {
            job,
            table,
            skill,
            shown_lines,
            reporter,
            results: Mutex::default(),
            signalled: Condvar::new(),
        }
    }

    /// Changes the job's state, and wakes the first thread if it is waiting for that.
    pub fn signal(&self, change: fn(&Job)) {
        change(&self.job);
        let _in_step_with_the_waiter = self.results.lock();
        self.signalled.notify_all();
    }

    pub fn run(&self, worker: &mut Worker, thread: usize) {
        let mut throttle = Throttle {
            iteration: GAME_INTERVAL,
            chatter: QUIET_START,
        };
        let lines = worker.search(&self.job, &self.table, thread, &mut |progress| {
            if thread == 0 {
                self.report_progress(progress, &mut throttle);
            }
        });
        let mut results = self.results.lock();
        if thread == 0 {
            self.signalled
                .wait_while(&mut results, |_| self.job.must_wait());
            self.job.stop();
        }
        results.push((thread, lines));
        if results.len() == self.job.settings.threads {
            results.sort_by_key(|&(thread, _)| thread);
            let answer = self.answer(results.drain(..).map(|(_, lines)| lines).collect());
            self.send(Report::Finished(Box::new(answer)));
        }
    }

    fn report_progress(&self, progress: Progress, next: &mut Throttle) {
        let now = self.job.elapsed();
        let report = match progress {
            Progress::Iteration(_) if self.job.limits.clock.is_some() && now < next.iteration => {
                return;
            }
            Progress::Iteration(lines) => {
                next.iteration = now + GAME_INTERVAL;
                return self.send(Report::Analysis(self.analysis(lines)));
            }
            _ if now < next.chatter => return,
            Progress::Considering { depth, mv, number } => {
                Report::Considering { depth, mv, number }
            }
            Progress::Bounded(line) if self.job.settings.lines > 1 || line.score.is_decisive() => {
                return;
            }
            Progress::Bounded(line) => Report::Analysis(self.analysis(std::slice::from_ref(line))),
        };
        next.chatter = now + CHATTER_INTERVAL;
        self.send(report);
    }

    /// The threads vote, unless the first one's answer is what was asked for: a certain depth, or
    /// several lines.
    fn answer(&self, mut by_thread: Vec<Vec<Line>>) -> Answer {
        if self.job.settings.lines == 1 && self.job.limits.depth.is_none() {
            by_thread = vec![elect(&by_thread.concat()).into_iter().cloned().collect()];
        }
        let mut lines = by_thread.into_iter().next().unwrap_or_default();
        self.skill.choose(&mut lines);
        let best = lines.first().map(Line::best);
        let ponder = lines.first().and_then(|line| {
            line.moves
                .get(1)
                .copied()
                .or_else(|| self.guess_reply(line))
        });
        Answer {
            best,
            ponder,
            analysis: self.analysis(&lines),
        }
    }

    fn guess_reply(&self, line: &Line) -> Option<Move> {
        let position = self.job.position.after(line.best());
        position.legal_move(Baseline, self.table.probe(position.key())?.best)
    }

    fn analysis(&self, lines: &[Line]) -> Analysis {
        Analysis {
            lines: lines.iter().take(self.shown_lines).cloned().collect(),
            nodes: self.job.nodes(),
            elapsed: self.job.elapsed(),
            permille_full: self.table.permille_full(),
            tablebase_hits: self.job.tablebase_hits(),
            odds: Odds::new(&self.job.position, self.job.settings.use_network),
            known_outcome: self.job.known_outcome,
        }
    }

    fn send(&self, report: Report) {
        // The engine keeps its receiver until every thread is idle.
        let _ = self.reporter.send(report);
    }
}
