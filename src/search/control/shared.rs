//! One search, as all of its threads share it.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use crossbeam::utils::CachePadded;

use super::clock::Budget;
use super::relay::Relay;
use super::rounds::Rounds;
use crate::chess::{Game, Move, MoveList, Position};
use crate::eval::Network;
use crate::eval::endings::kbnk::Distances;
use crate::platform::core_count;
use crate::search::Limits;
use crate::tablebase::{Rank, RankedMoves, Tablebases};

/// What a search takes from the engine's options.
#[derive(Clone)]
pub struct Settings {
    pub threads: usize,
    /// Whether several threads advance in rounds.
    pub is_repeatable: bool,
    /// How many of the best moves get an exact score and a line.
    pub lines: usize,
    pub overhead: Duration,
    /// None for the classical evaluation.
    pub network: Option<Arc<Network>>,
    pub tablebases: Option<Arc<Tablebases>>,
    /// The most pieces with which the tablebases are consulted.
    pub probe_limit: u32,
    /// The least depth at which they are consulted with that many.
    pub probe_depth: i32,
    /// Whether a tablebase win that the fifty-move rule spoils is a draw.
    pub has_fifty_move_rule: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            threads: 1,
            is_repeatable: false,
            lines: 1,
            overhead: Duration::ZERO,
            network: Some(Network::embedded()),
            tablebases: None,
            probe_limit: 0,
            probe_depth: 1,
            has_fifty_move_rule: true,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(in crate::search) struct Counts {
    pub nodes: u64,
    pub tablebase_hits: u64,
}

/// Each thread counts by itself and publishes here now and then, on a cache line of its own.
#[derive(Default)]
pub(in crate::search) struct Counters {
    nodes: AtomicU64,
    tablebase_hits: AtomicU64,
}

impl Counters {
    pub fn set(&self, counts: Counts) {
        self.nodes.store(counts.nodes, Relaxed);
        self.tablebase_hits.store(counts.tablebase_hits, Relaxed);
    }
}

pub struct SharedState {
    pub position: Position,
    pub limits: Limits,
    pub settings: Settings,
    /// The legal moves with which a proof of mate may begin.
    pub(in crate::search) allowed_moves: MoveList,
    /// Those of them to choose among.
    pub root_moves: MoveList,
    /// Each root move's rank and outcome, if the tablebases hold the root.
    pub ranking: Option<Arc<RankedMoves>>,
    pub(in crate::search) earlier_keys: Vec<u64>,
    /// The positions that have stood twice, and so are drawn if they come again.
    pub(in crate::search) drawn_keys: Vec<u64>,
    /// The solver has proved that there is no mate in this many moves.
    pub(in crate::search) mateless_moves: AtomicU32,
    pub(in crate::search) budget: Budget,
    pub(in crate::search) counters: Box<[CachePadded<Counters>]>,
    pub(in crate::search) relays: Box<[Relay]>,
    pub(in crate::search) rounds: Option<Rounds>,
    /// Whether there are more threads than cores.
    pub(in crate::search) is_crowded: bool,
    started: Instant,
    stopped: AtomicBool,
    /// Whether the first thread has finished. The answer may still have to wait.
    dismissed: AtomicBool,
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
        let (position, budget) = (*game.position(), Budget::new(&limits, settings.overhead));
        let mut root_moves = position.legal_moves();
        if limits.moves.iter().any(|mv| root_moves.contains(mv)) {
            root_moves.retain(|mv| limits.moves.contains(mv));
        }
        let mut allowed_moves = root_moves.clone();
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
        let ranking = tables.and_then(|tables| {
            tables.rank(game, &root_moves, settings.has_fifty_move_rule, budget.hard)
        });
        let counters: Box<[CachePadded<Counters>]> =
            (0..settings.threads).map(|_| Default::default()).collect();
        if let Some(ranking) = &ranking {
            root_moves = ranking.best(settings.lines).collect();
            if ranking.is_conclusive {
                // The best rank keeps the result, and probes would only hide the way to mate.
                settings.probe_limit = 0;
            }
        } else if Distances::apply_to(&position) {
            keep_quickest_mates(&position, &mut root_moves, settings.lines, budget);
            if limits.mate.is_none() {
                // A hunt takes the first mate that it finds, which may be the long way round.
                allowed_moves.clone_from(&root_moves);
            }
        }
        static CORES: LazyLock<usize> = LazyLock::new(core_count);
        let is_crowded = settings.threads > 1 && settings.threads > *CORES;
        let in_rounds = settings.is_repeatable && settings.threads > 1;
        Self {
            position,
            allowed_moves,
            root_moves,
            ranking: ranking.map(Arc::new),
            earlier_keys: game.repeatable_keys().to_vec(),
            drawn_keys: drawn_keys(game),
            mateless_moves: AtomicU32::new(0),
            budget,
            counters,
            relays: (0..if in_rounds { settings.threads } else { 1 })
                .map(|_| Relay::new(settings.lines))
                .collect(),
            rounds: in_rounds.then(|| Rounds::new(settings.threads, is_crowded)),
            is_crowded,
            dismissed: AtomicBool::new(false),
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

    pub(in crate::search) fn dismiss_helpers(&self) {
        self.dismissed.store(true, Relaxed);
    }

    pub(in crate::search) fn is_called_off(&self) -> bool {
        self.is_stopped() || self.dismissed.load(Relaxed)
    }

    /// The node limit is divided evenly, so that it holds exactly and no counter is shared.
    pub(in crate::search) fn node_share(&self, thread: usize) -> u64 {
        let (thread, threads) = (thread as u64, self.settings.threads as u64);
        let share = |limit| limit / threads + u64::from(thread < limit % threads);
        self.limits.nodes.map_or(u64::MAX, share)
    }

    /// Gives every thread's relay the best of them all.
    pub(in crate::search) fn join_relays(&self) {
        if let [first, others @ ..] = &*self.relays {
            others.iter().for_each(|other| first.absorb(other));
            others.iter().for_each(|other| other.absorb(first));
        }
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
    pub(in crate::search) fn time_is_up(&self) -> bool {
        self.overdue.store(true, Relaxed);
        !self.is_pondering()
    }

    pub(in crate::search) fn is_out_of_time(&self) -> bool {
        let Some(hard) = self.budget.hard.filter(|_| !self.is_pondering()) else {
            return false;
        };
        let on_our_clock = self
            .elapsed()
            .saturating_sub(Duration::from_micros(self.free_time.load(SeqCst)));
        on_our_clock >= hard || self.overdue.load(Relaxed)
    }
}

fn drawn_keys(game: &Game) -> Vec<u64> {
    let mut keys = [game.repeatable_keys(), &[game.position().key()]].concat();
    keys.sort_unstable();
    let repeated = keys.chunk_by(u64::eq).filter(|same| same.len() > 1);
    repeated.map(|same| same[0]).collect()
}

/// With bishop and knight, leaves the best `count` of `moves`, and any others as good.
fn keep_quickest_mates(position: &Position, moves: &mut MoveList, count: usize, budget: Budget) {
    let can_wait = budget
        .hard
        .is_none_or(|time| time >= Duration::from_secs(1));
    let Some(distances) = Distances::get(can_wait) else {
        return;
    };
    let distance = |mv: &Move| distances.moves_to_mate(&position.after(*mv));
    moves.sort_by_key(distance);
    if let Some(longest) = moves.get(count - 1).map(distance) {
        moves.retain(|mv| distance(mv) <= longest);
    }
}
