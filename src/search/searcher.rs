//! One thread's state, and how it steps along a line of play.

use std::sync::Arc;

use bytemuck::Zeroable;

use super::control::line::{Line, Progress, Variation};
use super::control::shared::SharedState;
use super::ordering::correction::Corrections;
use super::ordering::history::{Context, History, PieceTo};
use super::ordering::scored_moves::ScoredMoves;
use super::parallel::access::Access;
use super::parallel::deferred::Division;
use crate::chess::{Bitboard, Move, Position, ShortMove};
use crate::eval::{Evaluator, MAX_PLY, Network, Score};
use crate::platform::numa::Replica;
use crate::platform::{CodePath, Cpu, OutOfMemory, Pages, dispatch, enter};
use crate::tt::Table;

/// Earlier positions matter only until the fifty-move rule ends the game.
const REMEMBERED_PLIES: usize = 100;
/// Frames before the root and after the deepest ply, so that a node can look two each way.
const MARGIN: usize = 2;

/// Room for the frames or the keys of any line. A power of two needs no bounds checks.
const SLOTS: usize = (REMEMBERED_PLIES + MAX_PLY).next_power_of_two();

/// The root depth of work that no other thread can overtake.
pub(super) const BETWEEN_ITERATIONS: i32 = i32::MAX;

/// The search was cut off. This travels by `?`, so that no half-finished score is used or stored.
pub struct Aborted;

pub type Searched<T = Score> = Result<T, Aborted>;

/// What one thread keeps from search to search.
#[derive(Zeroable)]
pub(super) struct Memory {
    pub history: History,
    pub corrections: Corrections,
    /// The moves that each ply has yet to search. A node's own side searches, which share its
    /// ply, are over before it fills this.
    pub moves: [ScoredMoves; MAX_PLY],
    pub division: Division,
}

// A thread's memory is one huge page.
const _: () = assert!(size_of::<Memory>() <= 2 << 20);

/// All that one thread needs to search.
pub struct Worker {
    memory: Pages<Memory>,
    evaluator: Evaluator,
    variations: Box<[Variation; MAX_PLY]>,
    path: CodePath,
    /// The network as this thread's NUMA node holds it.
    pub replica: Option<Arc<Replica<Network>>>,
}

impl Worker {
    pub fn new(path: CodePath) -> Result<Self, OutOfMemory> {
        Ok(Self {
            memory: Pages::zeroed(1)?,
            evaluator: Evaluator::new(None),
            variations: Box::new([const { Variation::new_const() }; _]),
            path,
            replica: None,
        })
    }

    /// Returns to the state before any search.
    pub fn forget(&mut self) {
        bytemuck::write_zeroes(&mut self.memory[0].history);
        bytemuck::write_zeroes(&mut self.memory[0].corrections);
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
        let original = shared.settings.network.as_ref();
        let copy = self
            .replica
            .as_ref()
            .zip(original)
            .map(|(replica, original)| replica.of(original));
        let network = copy.as_ref().or(original);
        if !self.evaluator.uses(network) {
            self.evaluator = Evaluator::new(network);
        }
        dispatch!(self.path, |cpu| Searcher::new(
            cpu.with_compact_tables(),
            shared,
            table,
            self,
            thread
        )
        .deepen(observer))
    }
}

/// What a ply's node leaves for its ancestors and descendants to see.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Frame {
    /// The move being searched: none for a null move.
    pub played: Option<Move>,
    /// The history context of `played`.
    pub context: Context,
    pub piece_to: PieceTo,
    /// The plies by which `played` is being reduced.
    pub reduction: i32,
    /// The score, if the rules give one.
    pub terminal_score: Option<Score>,
    /// The corrected static evaluation: minus infinity in check.
    pub eval: Score,
    /// What correction history added to it. A large one marks a position that is hard to judge.
    pub correction: i32,
    pub king_danger: i32,
    pub was_pv: bool,
    pub killer: ShortMove,
    /// How many of the nodes at this ply under one grandparent have failed high.
    pub cutoffs: i32,
    /// How far back a repetition could lie: to the last null move, or the start of the record.
    pub lookback: usize,
    pub occupied: Bitboard,
}

pub(super) struct Searcher<'a, C> {
    pub cpu: C,
    pub shared: &'a SharedState,
    pub table: Access<'a>,
    pub memory: &'a mut Memory,
    pub evaluator: &'a mut Evaluator,
    pub thread: usize,
    pub nodes: u64,
    pub tablebase_hits: u64,
    pub root_depth: i32,
    pub selective_depth: usize,
    /// No null move is tried before this ply, while one is being verified.
    pub null_move_floor: usize,
    /// Whether the last abort ends only the iteration, which another thread has finished.
    pub is_overtaken: bool,
    /// The node counts at which this thread must stop, end its round, and poll.
    pub node_share: u64,
    pub round_end: u64,
    pub next_poll: u64,
    frames: [Frame; SLOTS],
    /// The keys of the game's last positions and then, from `REMEMBERED_PLIES`, of the line.
    keys: [u64; SLOTS],
    /// The best line found from each ply.
    variations: &'a mut [Variation; MAX_PLY],
}

impl<'a, C: Cpu> Searcher<'a, C> {
    fn new(
        cpu: C,
        shared: &'a SharedState,
        table: &'a Table,
        worker: &'a mut Worker,
        thread: usize,
    ) -> Self {
        let earlier =
            &shared.earlier_keys[shared.earlier_keys.len().saturating_sub(REMEMBERED_PLIES)..];
        let mut keys = [shared.position.key(); SLOTS];
        keys[REMEMBERED_PLIES - earlier.len()..REMEMBERED_PLIES].copy_from_slice(earlier);
        let frame = Frame {
            played: None,
            context: Context::NONE,
            piece_to: PieceTo::NONE,
            reduction: 0,
            terminal_score: None,
            eval: -Score::INFINITE,
            correction: 0,
            killer: ShortMove::default(),
            cutoffs: 0,
            king_danger: 0,
            was_pv: false,
            lookback: earlier.len(),
            occupied: Bitboard::EMPTY,
        };
        let memory = &mut worker.memory[0];
        memory.division.begin(shared.settings.threads);
        Self {
            cpu,
            shared,
            table: Access::new(table, shared.team.defers_writes()),
            memory,
            evaluator: &mut worker.evaluator,
            thread,
            nodes: 0,
            tablebase_hits: 0,
            root_depth: BETWEEN_ITERATIONS,
            selective_depth: 0,
            null_move_floor: 0,
            is_overtaken: false,
            node_share: shared
                .limits
                .nodes
                .map_or(u64::MAX, |limit| shared.team.share_of(limit, thread)),
            round_end: shared.team.round_end(0),
            next_poll: 0,
            frames: [frame; _],
            keys,
            variations: &mut worker.variations,
        }
    }

    #[inline(always)]
    pub fn frame(&mut self, ply: usize) -> &mut Frame {
        &mut self.frames[(ply + MARGIN) % SLOTS]
    }

    /// The frame some plies above `ply`, and at most two above the root.
    #[inline(always)]
    pub fn frame_above(&self, ply: usize, plies: usize) -> &Frame {
        &self.frames[(ply + MARGIN - plies) % SLOTS]
    }

    /// Makes `mv` on `child`, a copy of `parent`, which is at `ply`.
    #[inline(always)]
    pub fn push(
        &mut self,
        child: &mut Position,
        parent: &Position,
        ply: usize,
        mv: Move,
    ) -> Searched<()> {
        self.count_node()?;
        enter!(self.cpu, {
            let frame = self.frame(ply);
            (frame.played, frame.piece_to) = (Some(mv), PieceTo::of(mv));
            self.frame(ply + 1).lookback = self.frame(ply).lookback + 1;
            child.play(self.cpu, parent, mv);
            // They arrive while the network works.
            let recent = self.recent_moves(ply + 1);
            self.memory.corrections.prefetch(child, recent);
            let raw = self.evaluator.push(self.cpu, child, mv);
            self.arrive(child, ply + 1, raw);
        });
        Ok(())
    }

    /// Puts `position` on the line, and judges it as it stands. The evaluator gave it `raw`.
    #[inline(always)]
    fn arrive(&mut self, position: &Position, ply: usize, raw: Score) {
        self.keys[(REMEMBERED_PLIES + ply) % SLOTS] = position.key();
        self.frame(ply).occupied = position.occupied();
        self.correct_eval(position, ply, raw);
        self.frame(ply).terminal_score = self.score_by_rule(position, ply);
    }

    /// The same for a position that no move has led to.
    #[inline(always)]
    pub fn start_from(&mut self, position: &Position, ply: usize) {
        enter!(self.cpu, {
            let raw = self.evaluator.evaluate(self.cpu, position);
            self.arrive(position, ply, raw);
        });
    }

    /// The last two moves before `ply`.
    #[inline(always)]
    pub fn recent_moves(&self, ply: usize) -> [PieceTo; 2] {
        [
            self.frame_above(ply, 1).piece_to,
            self.frame_above(ply, 2).piece_to,
        ]
    }

    /// A node is one move made.
    #[inline(always)]
    pub fn count_node(&mut self) -> Searched<()> {
        if self.nodes >= self.next_poll {
            self.poll()?;
        }
        self.nodes += 1;
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.evaluator.pop();
    }

    /// Passes the turn on `position`, a copy of the position at `ply`. There is nothing to pop.
    #[inline(always)]
    pub fn make_null(&mut self, position: &mut Position, ply: usize) {
        debug_assert!(!position.in_check());
        position.pass();
        self.table.prefetch(position.key());
        let frame = self.frame(ply);
        (frame.played, frame.piece_to) = (None, PieceTo::NONE);
        self.frame(ply + 1).lookback = 0;
        self.start_from(position, ply + 1);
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
            if self.keys[(REMEMBERED_PLIES + ply - distance) % SLOTS] == position.key() {
                if distance < ply || seen_in_game {
                    return true;
                }
                seen_in_game = true;
            }
            distance += 2;
        }
        false
    }

    /// Whether a move leads back to a position of the line, the root aside. Such a position
    /// differs from this one on just two squares, which name the move.
    #[inline(always)]
    pub fn can_repeat(&self, position: &Position, ply: usize) -> bool {
        let reach = position
            .halfmove_clock()
            .min(self.frame_above(ply, 0).lookback)
            .min(ply - 1);
        let mut distance = 3;
        while distance <= reach {
            let changed = position.occupied() ^ self.frame_above(ply, distance).occupied;
            if changed.len() == 2 {
                let (from, to) = (
                    changed & position.occupied(),
                    changed & !position.occupied(),
                );
                let key = self.keys[(REMEMBERED_PLIES + ply - distance) % SLOTS];
                if let Some(mv) =
                    position.legal_move(self.cpu, ShortMove::new(from.first(), to.first()))
                    && position.likely_key_after(mv) == key
                {
                    return true;
                }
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
    #[inline(never)]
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
}
