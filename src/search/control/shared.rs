//! One search, as all of its threads share it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::clock::Budget;
use super::config::SearchConfig;
use super::limits::Limits;
use super::line::Line;
use crate::chess::{Game, Move, MoveList, Position};
use crate::eval::Score;
use crate::search::parallel::team::Team;
use crate::tablebase::{Outcome, Rank, RankedMoves};

pub struct SharedState {
    pub position: Position,
    pub limits: Limits,
    pub settings: SearchConfig,
    /// The legal moves with which a proof of mate may begin.
    pub(in crate::search) allowed_moves: MoveList,
    /// Those of them to choose among.
    pub root_moves: MoveList,
    /// Each root move's rank and outcome, if the tablebases hold the root.
    pub ranking: Option<Arc<RankedMoves>>,
    pub(in crate::search) earlier_keys: Vec<u64>,
    /// The positions that have stood twice, and so are drawn if they come again.
    pub drawn_keys: Vec<u64>,
    /// The solver has proved that there is no mate in this many moves.
    pub(in crate::search) mateless_moves: AtomicU32,
    pub budget: Budget,
    pub(in crate::search) team: Team,
    started: Instant,
    stopped: AtomicBool,
    pondering: AtomicBool,
    /// Whether the search would have ended by now, had it not been pondering.
    overdue: AtomicBool,
    /// Microseconds of pondering, which cost nothing on our clock.
    free_time: AtomicU64,
}

impl SharedState {
    /// The clock runs from this call.
    pub fn new(game: &Game, limits: Limits, mut settings: SearchConfig) -> Self {
        let started = Instant::now();
        let (position, budget) = (*game.position(), Budget::new(&limits, settings.overhead));
        let tables = settings.tablebases.as_deref();
        let most_pieces = tables.map_or(0, |tables| tables.most_pieces());
        settings.probe_limit = settings.probe_limit.min(most_pieces);
        let tables = tables.filter(|_| position.occupied().len() <= settings.probe_limit);
        let mut allowed_moves = position.legal_moves();
        if limits.moves.iter().any(|mv| allowed_moves.contains(mv)) {
            allowed_moves.retain(|mv| limits.moves.contains(mv));
        }
        let ranking = tables.and_then(|tables| {
            tables.rank(
                game,
                &allowed_moves,
                settings.has_fifty_move_rule,
                budget.hard,
            )
        });
        // Where the best moves are known, only enough of them to fill the lines are searched.
        let best_moves = ranking.as_ref().map(|it| it.best(settings.lines).collect());
        if ranking.as_ref().is_some_and(|it| it.is_conclusive) {
            // The best rank keeps the result, and probes would only hide the way to mate.
            settings.probe_limit = 0;
        }
        Self {
            position,
            root_moves: best_moves.unwrap_or_else(|| allowed_moves.clone()),
            allowed_moves,
            ranking: ranking.map(Arc::new),
            earlier_keys: game.repeatable_keys().to_vec(),
            drawn_keys: game.drawn_keys(),
            mateless_moves: AtomicU32::new(0),
            budget,
            team: Team::new(settings.threads, settings.is_repeatable, settings.lines),
            started,
            stopped: AtomicBool::new(false),
            pondering: AtomicBool::new(limits.ponder),
            overdue: AtomicBool::new(false),
            free_time: AtomicU64::new(0),
            limits,
            settings,
        }
    }

    /// The tablebases' rank of a root move, which goes before its score.
    pub fn rank(&self, mv: Move) -> Option<Rank> {
        Some(self.ranking.as_ref()?.of(mv)?.rank)
    }

    /// The result of the line's move, if the tablebases hold the root.
    pub fn known_outcome(&self, line: &Line) -> Option<Outcome> {
        self.ranking.as_ref()?.of(line.best())?.outcome
    }

    /// The tablebases' verdict on a move outranks anything short of a mate.
    pub fn known_score(&self, line: &Line) -> Score {
        let outcome = self
            .known_outcome(line)
            .filter(|_| line.score.mate_plies().is_none());
        outcome.map_or(line.score, |outcome| outcome.score_at(0))
    }

    /// For a mate search, in how many moves there is certainly none.
    pub fn mateless_moves(&self) -> u32 {
        if self.root_moves.is_empty() {
            u32::MAX
        } else {
            self.mateless_moves.load(Relaxed)
        }
    }

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// Ends the pondering, as the opponent played the expected move: our clock starts now.
    pub fn ponder_hit(&self) {
        self.free_time
            .store(self.elapsed().as_micros() as u64, SeqCst);
        self.pondering.store(false, SeqCst);
    }

    pub fn is_pondering(&self) -> bool {
        self.pondering.load(SeqCst)
    }

    /// Whether the answer must wait for `stop` or a ponder hit, even if the search is over.
    pub fn must_wait(&self) -> bool {
        !self.is_stopped() && (self.limits.infinite || self.is_pondering())
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn nodes(&self) -> u64 {
        self.team.total().nodes
    }

    pub fn tablebase_hits(&self) -> u64 {
        self.team.total().tablebase_hits + u64::from(self.ranking.is_some())
    }

    /// Notes that the search has had its time. Returns whether it can end now.
    pub(in crate::search) fn time_is_up(&self) -> bool {
        self.overdue.store(true, Relaxed);
        !self.is_pondering()
    }

    /// How much of the search's first `elapsed` was on our clock.
    pub fn on_our_clock(&self, elapsed: Duration) -> Duration {
        if self.is_pondering() {
            return Duration::ZERO;
        }
        elapsed.saturating_sub(Duration::from_micros(self.free_time.load(SeqCst)))
    }

    pub(in crate::search) fn is_out_of_time(&self) -> bool {
        let Some(hard) = self.budget.hard.filter(|_| !self.is_pondering()) else {
            return false;
        };
        self.on_our_clock(self.elapsed()) >= hard || self.overdue.load(Relaxed)
    }
}
