//! One thread's state, and how it steps along a line of play.

use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;

use super::control::line::Variation;
use super::ordering::correction::Corrections;
use super::ordering::history::{Context, History, PieceTo};
use super::{Line, Progress, SharedState};
use crate::chess::{Bitboard, Move, Position, ShortMove};
use crate::eval::{Evaluator, MAX_PLY, Score};
use crate::platform::{CodePath, Cpu, OutOfMemory, Pages, dispatch};
use crate::tt::Table;

/// Nodes between looks at the clock and the stop signal.
const POLL_INTERVAL: u64 = 512;
/// Earlier positions matter only until the fifty-move rule ends the game.
const REMEMBERED_PLIES: usize = 100;
/// Frames before the root and after the deepest ply, so that a node can look two each way.
const MARGIN: usize = 2;

/// The search was cut off. This travels by `?`, so that no half-finished score is used or stored.
pub struct Aborted;

pub type Searched<T = Score> = Result<T, Aborted>;

/// What one thread keeps from search to search.
#[derive(Zeroable)]
pub(super) struct Memory {
    pub evaluator: Evaluator,
    pub history: History,
    pub corrections: Corrections,
}

/// All that one thread needs to search.
pub struct Worker {
    memory: Pages<Memory>,
    path: CodePath,
}

impl Worker {
    pub fn new(path: CodePath) -> Result<Self, OutOfMemory> {
        Ok(Self {
            memory: Pages::zeroed(1)?,
            path,
        })
    }

    /// Returns to the state before any search.
    pub fn forget(&mut self) {
        bytemuck::fill_zeroes(&mut self.memory);
    }

    /// Runs `shared` as its `thread`th thread. Returns the best lines, best first: none only if the
    /// root has no moves. Thread 0 decides when the search has had enough time.
    pub fn search(
        &mut self,
        shared: &SharedState,
        table: &Table,
        thread: usize,
        observer: &mut dyn FnMut(Progress),
    ) -> Vec<Line> {
        let memory = &mut self.memory[0];
        dispatch!(self.path, |cpu| Searcher::new(
            cpu.with_compact_tables(),
            shared,
            table,
            memory,
            thread
        )
        .deepen(observer))
    }
}

/// What a ply's node leaves for its ancestors and descendants to see.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// The move being searched: none for a null move.
    pub played: Option<Move>,
    /// The history context of `played`.
    pub context: Context,
    pub piece_to: PieceTo,
    /// The plies by which `played` is being reduced.
    pub reduction: i32,
    /// The corrected static evaluation: none in check.
    pub eval: Option<Score>,
    pub killer: ShortMove,
    /// How many of the nodes at this ply under one grandparent have failed high.
    pub cutoffs: i32,
    /// How far back a repetition could lie: to the last null move, or the start of the record.
    pub lookback: usize,
}

pub(super) struct Searcher<'a, C> {
    pub cpu: C,
    pub shared: &'a SharedState,
    pub table: &'a Table,
    pub memory: &'a mut Memory,
    pub thread: usize,
    pub nodes: u64,
    pub tablebase_hits: u64,
    pub root_depth: i32,
    pub selective_depth: usize,
    /// No null move is tried before this ply, while one is being verified.
    pub null_move_floor: usize,
    /// Added to every reduction, to send this thread down its own paths.
    pub reduction_bias: i32,
    /// Whether an abort ends the search, or only this iteration.
    pub is_over: bool,
    next_poll: u64,
    frames: [Frame; MAX_PLY + 2 * MARGIN],
    /// The keys of the game's last positions and then, from `REMEMBERED_PLIES`, of the line.
    keys: [u64; REMEMBERED_PLIES + MAX_PLY],
    /// The best line found from each ply.
    variations: [Variation; MAX_PLY],
}

impl<'a, C: Cpu> Searcher<'a, C> {
    fn new(
        cpu: C,
        shared: &'a SharedState,
        table: &'a Table,
        memory: &'a mut Memory,
        thread: usize,
    ) -> Self {
        let earlier =
            &shared.earlier_keys[shared.earlier_keys.len().saturating_sub(REMEMBERED_PLIES)..];
        let mut keys = [shared.position.key(); REMEMBERED_PLIES + MAX_PLY];
        keys[REMEMBERED_PLIES - earlier.len()..REMEMBERED_PLIES].copy_from_slice(earlier);
        let frame = Frame {
            played: None,
            context: Context {
                threats: Bitboard::EMPTY,
                recent: [PieceTo::NONE; 2],
            },
            piece_to: PieceTo::NONE,
            reduction: 0,
            eval: None,
            killer: ShortMove::default(),
            cutoffs: 0,
            lookback: earlier.len(),
        };
        Self {
            cpu,
            shared,
            table,
            memory,
            thread,
            nodes: 0,
            tablebase_hits: 0,
            root_depth: 0,
            selective_depth: 0,
            null_move_floor: 0,
            reduction_bias: super::node::reductions::thread_bias(thread),
            is_over: false,
            next_poll: POLL_INTERVAL.min(shared.limits.nodes.unwrap_or(u64::MAX)),
            frames: [frame; _],
            keys,
            variations: [const { Variation::new_const() }; _],
        }
    }

    #[inline(always)]
    pub fn frame(&mut self, ply: usize) -> &mut Frame {
        &mut self.frames[ply + MARGIN]
    }

    /// The frame one or two plies above `ply`.
    #[inline(always)]
    pub fn frame_above(&self, ply: usize, plies: usize) -> &Frame {
        &self.frames[ply + MARGIN - plies]
    }

    /// Makes `mv` on `position`, a copy of the position at `ply`. This is what counts as a node.
    #[inline(always)]
    pub fn make(&mut self, position: &mut Position, ply: usize, mv: Move) -> Searched<()> {
        if self.nodes >= self.next_poll {
            self.poll()?;
        }
        self.nodes += 1;
        self.table.prefetch(position.likely_key_after(mv));
        position.play(self.cpu, mv);
        self.memory.evaluator.push(mv);
        let frame = self.frame(ply);
        (frame.played, frame.piece_to) = (Some(mv), PieceTo::of(mv));
        self.frame(ply + 1).lookback = self.frame(ply).lookback + 1;
        self.keys[REMEMBERED_PLIES + ply + 1] = position.key();
        Ok(())
    }

    #[inline(always)]
    pub fn unmake(&mut self) {
        self.memory.evaluator.pop();
    }

    /// Passes the turn on `position`, a copy of the position at `ply`. There is nothing to unmake.
    #[inline(always)]
    pub fn make_null(&mut self, position: &mut Position, ply: usize) {
        position.pass();
        self.table.prefetch(position.key());
        let frame = self.frame(ply);
        (frame.played, frame.piece_to) = (None, PieceTo::NONE);
        self.frame(ply + 1).lookback = 0;
        self.keys[REMEMBERED_PLIES + ply + 1] = position.key();
    }

    /// Whether the position has stood before within the search, where whoever allowed it could
    /// allow it again, or twice before in the game.
    #[inline(always)]
    pub fn is_repetition(&self, position: &Position, ply: usize) -> bool {
        let reach = position
            .halfmove_clock()
            .min(self.frame_above(ply, 0).lookback);
        let (mut distance, mut seen_in_game) = (4, false);
        while distance <= reach {
            if self.keys[REMEMBERED_PLIES + ply - distance] == position.key() {
                if distance < ply || seen_in_game {
                    return true;
                }
                seen_in_game = true;
            }
            distance += 2;
        }
        false
    }

    #[inline(always)]
    pub fn clear_variation(&mut self, ply: usize) {
        self.variations[ply].clear();
        self.selective_depth = self.selective_depth.max(ply);
    }

    /// Makes `mv`, followed by the best line below it, the best line from `ply`.
    pub fn extend_variation(&mut self, ply: usize, mv: Move) {
        if let [here, below, ..] = &mut self.variations[ply..] {
            here.clear();
            here.push(mv);
            here.extend(below.iter().copied());
        }
    }

    pub fn root_variation(&self) -> &Variation {
        &self.variations[0]
    }

    pub fn publish_counters(&self) {
        let counters = &self.shared.counters[self.thread];
        counters.nodes.store(self.nodes, Relaxed);
        counters.tablebase_hits.store(self.tablebase_hits, Relaxed);
    }

    /// Every thread watches the hard limits: on a crowded machine, any one of them may be asleep.
    #[cold]
    fn poll(&mut self) -> Searched<()> {
        self.publish_counters();
        let nodes_left = self
            .shared
            .limits
            .nodes
            .map_or(u64::MAX, |limit| limit.saturating_sub(self.shared.nodes()));
        self.next_poll = self.nodes + POLL_INTERVAL.min(nodes_left);
        self.is_over = self.shared.is_stopped() || nodes_left == 0 || self.shared.is_out_of_time();
        let is_overtaken = self.shared.relay.depth() as i32 >= self.root_depth;
        if self.is_over || is_overtaken {
            Err(Aborted)
        } else {
            Ok(())
        }
    }

    /// Starts the line at the root, wherever an abort or an earlier search left it.
    pub fn rewind(&mut self) {
        let (root, use_network) = (&self.shared.position, self.shared.settings.use_network);
        self.memory.evaluator.reset(self.cpu, root, use_network);
    }
}
