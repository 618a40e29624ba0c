//! Lazy SMP: every thread searches the same position, and they share the table and each finished
//! depth. The first thread reports and decides when to stop; the last to finish gives the answer.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crossbeam::channel::Sender;
use parking_lot::{Condvar, Mutex};

use super::skill::Handicap;
use super::table_lines::TableLines;
use super::throttle::Throttle;
use super::{Analysis, Answer, Report};
use crate::chess::Move;
use crate::eval::WdlModel;
use crate::platform::Baseline;
use crate::search::{Line, Progress, SharedState, Worker, best_line};
use crate::tt::{Table, table_key};

/// Progress is dropped while this many reports lie unread. The answer never is.
const UNREAD_REPORTS: usize = 256;
/// Completing a report's lines gets one part in so many of the time that is left for the move.
const LINES_SHARE: u32 = 4;

pub struct RunningSearch {
    pub shared: SharedState,
    table: Arc<Table>,
    handicap: Handicap,
    table_lines: TableLines,
    shown_lines: usize,
    reporter: Sender<Report>,
    /// Each finished thread's index and lines.
    results: Mutex<Vec<(usize, Vec<Line>)>>,
    signalled: Condvar,
    /// Whether it was told to stop, rather than reaching a limit.
    is_halted: AtomicBool,
    /// How long it had run when it answered.
    answered_at: OnceLock<Duration>,
    /// The line of the move that it answered with.
    pub played: OnceLock<Line>,
}

impl RunningSearch {
    pub fn new(
        shared: SharedState,
        table: Arc<Table>,
        handicap: Handicap,
        table_lines: TableLines,
        shown_lines: usize,
        reporter: Sender<Report>,
    ) -> Self {
        Self {
            shared,
            table,
            handicap,
            table_lines,
            shown_lines,
            reporter,
            results: Mutex::default(),
            signalled: Condvar::new(),
            is_halted: AtomicBool::new(false),
            answered_at: OnceLock::new(),
            played: OnceLock::new(),
        }
    }

    /// Changes the shared state, and wakes the first thread if it is waiting for that.
    fn signal(&self, change: fn(&SharedState)) {
        change(&self.shared);
        let _in_step_with_the_waiter = self.results.lock();
        self.signalled.notify_all();
    }

    pub fn stop(&self) {
        self.is_halted.store(true, Relaxed);
        self.signal(SharedState::stop);
    }

    pub fn ponder_hit(&self) {
        if self.shared.is_pondering() {
            self.signal(SharedState::ponder_hit);
        }
    }

    /// What the search meant to spend of our clock, or None if it only pondered. Any time past its
    /// hard limit was lost to a busy machine, and so counts as lag.
    pub fn time_on_clock(&self) -> Option<Duration> {
        let spent = self.shared.on_our_clock(*self.answered_at.get()?);
        let hard = self.shared.budget.hard?;
        (!self.shared.is_pondering()).then_some(spent.min(hard))
    }

    pub fn run(&self, worker: &mut Worker, thread: usize) {
        if thread >= self.shared.settings.threads {
            return;
        }
        let mut throttle = Throttle::default();
        let mut observer = |progress: Progress| {
            if thread == 0
                && throttle.admits(progress, &self.shared)
                && self.reporter.len() < UNREAD_REPORTS
            {
                self.send(self.report(progress));
            }
        };
        let lines = self
            .handicap
            .search(worker, &self.shared, &self.table, thread, &mut observer);
        let mut results = self.results.lock();
        if thread == 0 {
            self.signalled
                .wait_while(&mut results, |_| self.shared.must_wait());
        }
        results.push((thread, lines));
        if results.len() == self.shared.settings.threads {
            self.shared.stop();
            results.sort_by_key(|&(thread, _)| thread);
            let answer = self.answer(results.drain(..).map(|(_, lines)| lines).collect());
            self.answered_at.get_or_init(|| self.shared.elapsed());
            self.send(Report::Finished(Box::new(answer)));
        }
    }

    fn report(&self, progress: Progress) -> Report {
        let mut lines = match progress {
            Progress::Iteration(lines) => lines.to_vec(),
            Progress::Bounded(line) => vec![line.clone()],
            Progress::Considering { depth, mv, number } => {
                return Report::Considering { depth, mv, number };
            }
        };
        self.complete(&mut lines);
        Report::Analysis(self.analysis(&lines))
    }

    /// The best of all threads' lines. Where a certain depth or several lines were asked for, they
    /// are those of the first thread that went deepest.
    fn answer(&self, by_thread: Vec<Vec<Line>>) -> Answer {
        let mut lines = if self.shared.settings.lines == 1 && self.shared.limits.depth.is_none() {
            Vec::from_iter(best_line(&by_thread.concat()).cloned())
        } else {
            let depth = |lines: &Vec<Line>| lines.first().map(|line| line.depth);
            let deepest = by_thread.into_iter().rev().max_by_key(depth);
            deepest.unwrap_or_default()
        };
        self.complete(&mut lines);
        let found = lines.first().and_then(|line| line.score.mate_moves());
        let unmet = self.shared.limits.mate.filter(|&wanted| {
            !found.is_some_and(|found| found > 0 && found.unsigned_abs() <= wanted)
        });
        let no_mate_in = unmet.map(|wanted| wanted.min(self.shared.mateless_moves()));
        let played = self.handicap.choose(&mut lines, &self.shared);
        if let Some(line) = &played {
            self.played.get_or_init(|| line.clone());
        }
        Answer {
            best: played.as_ref().map(Line::best),
            ponder: played.and_then(|line| self.expected_reply(&line)),
            no_mate_in,
            analysis: self.analysis(&lines),
        }
    }

    /// A line is never worth the clock, nor keeping a client waiting that has said `stop`.
    fn complete(&self, lines: &mut [Line]) {
        let (shared, now) = (&self.shared, self.shared.elapsed());
        let left = shared
            .budget
            .hard
            .map(|hard| hard.saturating_sub(shared.on_our_clock(now)));
        let deadline = left.map(|left| now.saturating_add(left / LINES_SHARE));
        let may_probe =
            || !self.is_halted.load(Relaxed) && deadline.is_none_or(|it| shared.elapsed() < it);
        self.table_lines.complete(lines, shared, &may_probe);
    }

    fn expected_reply(&self, line: &Line) -> Option<Move> {
        if let Some(&reply) = line.moves.get(1) {
            return Some(reply);
        }
        let position = self.shared.position.after(line.best());
        position.legal_move(Baseline, self.table.probe(table_key(&position))?.best)
    }

    fn analysis(&self, lines: &[Line]) -> Analysis {
        Analysis {
            lines: lines.iter().take(self.shown_lines).cloned().collect(),
            nodes: self.shared.nodes(),
            elapsed: self.shared.elapsed(),
            permille_full: self.table.permille_full(),
            tablebase_hits: self.shared.tablebase_hits(),
            wdl: WdlModel::new(&self.shared.position, self.shared.settings.network.as_ref()),
            ranking: self.shared.ranking.clone(),
        }
    }

    fn send(&self, report: Report) {
        // The engine keeps its receiver until every thread is idle.
        let _ = self.reporter.send(report);
    }
}
