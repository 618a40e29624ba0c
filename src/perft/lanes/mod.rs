//! The last ply, counted for several boards at once, one to a SIMD lane.

mod attacks;
mod replies;

use crate::chess::movegen::{MoveSink, Movement, Successors};
use crate::chess::{Bitboard, Board, Color, MAX_MOVES, PieceKind, Square, castling};
use crate::platform::{Cpu, Lanes, MAX_LANES};
pub(super) use attacks::Lines;
use replies::Boards;

/// Room for every move and the pass. A power of two needs no bounds checks.
const CAPACITY: usize = (MAX_MOVES + 1).next_power_of_two();
/// A move to `NOWHERE + n` lifts its piece off the board, and stands for `n` moves.
const NOWHERE: u16 = 64;
/// From no square to no square. It also fills the lanes that are left over.
const PASS: u16 = NOWHERE << 8 | NOWHERE;

/// Moves that only take one man from a square to another, each as those squares in two bytes.
#[repr(align(64))]
pub struct Queue([u16; CAPACITY + 32]);

impl Queue {
    pub const EMPTY: Self = Self([0; _]);

    #[inline(always)]
    fn at<const N: usize>(&mut self, index: usize) -> &mut [u16; N] {
        &mut self.0[index % CAPACITY..].as_chunks_mut().0[0]
    }

    /// The replies to the first `len` moves, which White or Black makes on `board`: to all but
    /// the passes, and to the first alone.
    #[inline(always)]
    fn count<const WHITE: bool>(&mut self, cpu: impl Cpu, board: &Board, len: usize) -> (u32, u32) {
        let (us, zero) = (Color::white_if(!WHITE), cpu.lanes());
        let mut rooks = Bitboard::EMPTY;
        for rook in board.castling_rooks() & board.by_color(us) {
            if (castling::path(board.king(us), rook).must_be_empty & board.by_color(us)).is_empty()
            {
                rooks |= rook.bit();
            }
        }
        *self.at(len) = [PASS; MAX_LANES];
        let (mut total, mut first) = (zero, 0);
        for vector in 0..len.div_ceil(lanes_in(zero)) {
            let moves = zero.widen(self.at(vector * lanes_in(zero)));
            let (from, to) = (moves.shift(-8).bit(), (moves & zero.splat(0xff)).bit());
            let counts = Boards::new(board, us, from, to).count(rooks);
            let is_lifted = to.equals(zero);
            let weights = moves & zero.splat(63) & is_lifted | zero.splat(1) & !is_lifted;
            total = total.plus(counts.times(weights));
            if vector == 0 {
                first = counts.first();
            }
        }
        (total.sum() as u32, first as u32)
    }
}

#[inline(always)]
fn lanes_in<V: Lanes>(_: V) -> usize {
    V::COUNT
}

/// A sink that counts the replies to its moves.
pub trait ReplySink: MoveSink {
    /// May take over the moves to `alike`, which have as many replies as lifting the piece off the
    /// board. Returns the `targets` that it leaves.
    #[inline(always)]
    fn alike_moves(&mut self, _from: Square, targets: Bitboard, _alike: Bitboard) -> Bitboard {
        targets
    }
}

impl<F: FnMut(&Board)> ReplySink for Successors<F> {}

/// A sink that queues moves for the lanes. It passes on the rare ones that they cannot hold:
/// promotions, castling, and whatever has to do with en passant.
pub struct Batch<'a, C, S> {
    cpu: C,
    queue: &'a mut Queue,
    len: usize,
    rare: &'a mut S,
    beside_pawns: Bitboard,
}

impl<'a, C: Cpu, S: MoveSink> Batch<'a, C, S> {
    /// For the moves of `us`, after a pass if `with_pass`.
    #[inline(always)]
    pub fn new(
        cpu: C,
        queue: &'a mut Queue,
        board: &Board,
        us: Color,
        with_pass: bool,
        rare: &'a mut S,
    ) -> Self {
        let pawns = board.pieces(!us, PieceKind::Pawn);
        queue.0[0] = PASS;
        Self {
            cpu,
            queue,
            len: with_pass.into(),
            rare,
            beside_pawns: pawns.shift(1) | pawns.shift(-1),
        }
    }

    /// The replies to all the moves, and to the pass if there is one.
    #[inline(always)]
    pub fn count<const WHITE: bool>(self, board: &Board) -> (u32, u32) {
        self.queue.count::<WHITE>(self.cpu, board, self.len)
    }

    #[inline(always)]
    fn push(&mut self, targets: Bitboard, scale: u16, offset: u16) {
        if targets.any() {
            self.cpu
                .list_bits(targets.0, scale, offset, self.queue.at(self.len));
            self.len += targets.len() as usize;
        }
    }
}

impl<C: Cpu, S: MoveSink> MoveSink for Batch<'_, C, S> {
    #[inline(always)]
    fn piece_moves(&mut self, _: Movement, from: Square, targets: Bitboard) {
        self.push(targets, 1, (from.index() as u16) << 8);
    }

    #[inline(always)]
    fn pawn_moves(&mut self, step: i8, targets: Bitboard) {
        // Both bytes get the target, and the high one steps back.
        self.push(targets, 0x101, (-step as u16) << 8);
    }

    #[inline(always)]
    fn double_pushes(&mut self, step: i8, targets: Bitboard) {
        self.pawn_moves(step, targets & !self.beside_pawns);
        self.rare.double_pushes(step, targets & self.beside_pawns);
    }

    #[inline(always)]
    fn promotions(&mut self, step: i8, targets: Bitboard) {
        self.rare.promotions(step, targets);
    }

    #[inline(always)]
    fn en_passant(&mut self, from: Square, to: Square) {
        self.rare.en_passant(from, to);
    }

    #[inline(always)]
    fn castle(&mut self, king: Square, rook: Square) {
        self.rare.castle(king, rook);
    }
}

impl<C: Cpu, S: MoveSink> ReplySink for Batch<'_, C, S> {
    #[inline(always)]
    fn alike_moves(&mut self, from: Square, targets: Bitboard, alike: Bitboard) -> Bitboard {
        *self.queue.at(self.len) = [(from.index() as u16) << 8 | NOWHERE | alike.len() as u16];
        self.len += usize::from(alike.any());
        targets & !alike
    }
}
