//! One search, as all of its threads share it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed, Ordering::SeqCst};
use std::time::{Duration, Instant};

use crossbeam::utils::CachePadded;

use super::clock::Budget;
use super::relay::Relay;
use crate::chess::{Game, Move, MoveList, Position};
use crate::search::Limits;
use crate::tablebase::{Rank, Ranking, Tablebases};

/// What a search takes from the engine's options.
#[derive(Clone)]
pub struct Settings {
    pub threads: usize,
    /// How many of the best moves get an exact score and a line.
    pub lines: usize,
    pub overhead: Duration,
    pub use_network: bool,
    pub tablebases: Option<Arc<Tablebases>>,
    /// The most pieces with which the tablebases are consulted.
    pub probe_limit: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            threads: 1,
            lines: 1,
            overhead: Duration::ZERO,
            use_network: true,
            tablebases: None,
            probe_limit: 0,
        }
    }
}

/// Each thread counts by itself and publishes here now and then, on a cache line of its own.
#[derive(Default)]
pub(in crate::layers::search) struct Counters {
    pub nodes: AtomicU64,
    pub tablebase_hits: AtomicU64,
}

pub struct SharedState {
    pub position: Position,
    pub limits: Limits,
    pub settings: Settings,
    /// The moves to choose among.
    pub root_moves: MoveList,
    /// Each root move's rank and outcome, if the tablebases hold the root.
    pub ranking: Option<Arc<Ranking>>,
    pub(in crate::layers::search) earlier_keys: Vec<u64>,
    pub(in crate::layers::search) budget: Budget,
    pub(in crate::layers::search) counters: Box<[CachePadded<Counters>]>,
    pub(in crate::layers::search) relay: Relay,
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
    pub fn new(game: &Game, limits: Limits, mut settings: Settings) -> Self {
        let started = Instant::now();
        let position = *game.position();
        let mut root_moves = position.legal_moves();
        if limits.moves.iter().any(|mv| root_moves.contains(mv)) {
            root_moves.retain(|mv| limits.moves.contains(mv));
        }
        settings.probe_limit = settings.probe_limit.min(
            settings
                .tablebases
                .as_ref()
                .map_or(0, |tables| tables.most_pieces()),
        );
        let tables = settings
            .tablebases
            .as_ref()
            .filter(|_| position.occupied().len() <= settings.probe_limit);
        let ranking = tables.and_then(|tables| tables.rank(game, &root_moves));
        let counters: Box<[CachePadded<Counters>]> =
            (0..settings.threads).map(|_| Default::default()).collect();
        if let Some(ranking) = &ranking {
            root_moves = ranking.best(settings.lines).collect();
            if ranking.is_conclusive {
                // The best rank keeps the result, and probes would only hide the way to mate.
                settings.probe_limit = 0;
            }
        }
        Self {
            position,
            root_moves,
            ranking: ranking.map(Arc::new),
            earlier_keys: game.repeatable_keys().to_vec(),
            budget: Budget::new(&limits, settings.overhead),
            counters,
            relay: Relay::new(settings.lines),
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

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// The opponent played the expected move: our clock starts now.
    pub fn ponder_hit(&self) {
        if self.is_pondering() {
            self.free_time
                .store(self.elapsed().as_micros() as u64, SeqCst);
            self.pondering.store(false, SeqCst);
        }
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
        self.counters
            .iter()
            .map(|counters| counters.nodes.load(Relaxed))
            .sum()
    }

    pub fn tablebase_hits(&self) -> u64 {
        let in_tree: u64 = self
            .counters
            .iter()
            .map(|counters| counters.tablebase_hits.load(Relaxed))
            .sum();
        in_tree + u64::from(self.ranking.is_some())
    }

    /// Notes that the search has had its time. Returns whether it can end now.
    pub(in crate::layers::search) fn time_is_up(&self) -> bool {
        self.overdue.store(true, Relaxed);
        !self.is_pondering()
    }

    pub(in crate::layers::search) fn is_out_of_time(&self) -> bool {
        let Some(hard) = self.budget.hard.filter(|_| !self.is_pondering()) else {
            return false;
        };
        let on_our_clock = self
            .elapsed()
            .saturating_sub(Duration::from_micros(self.free_time.load(SeqCst)));
        on_our_clock >= hard || self.overdue.load(Relaxed)
    }
}
