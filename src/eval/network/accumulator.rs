//! The hidden layer along a line of play. A move changes only a few inputs, so each position's
//! sums come from its parent's. When a king's move changes every input of its side, they come
//! from the last position that was seen in the same way.

use std::hint::select_unpredictable;
use std::sync::Arc;

use arrayvec::ArrayVec;
use bytemuck::Zeroable;

use super::features::View;
use super::{Block, FILE, Network, format};
use crate::chess::{Bitboard, Color, Move, Piece, PieceKind, Position, Square};
use crate::eval::MAX_PLY;
use crate::platform::{Cpu, enter, prefetch};

/// Evaluates `$body` with the network's blocks to a row. The embedded network's are known at
/// compile time, so that its loops unroll.
macro_rules! with_blocks_per_row {
    ($cpu:ident, $network:expr, |$blocks:ident| $body:expr) => {
        match $network.blocks_per_row {
            EMBEDDED_BLOCKS => {
                let $blocks = EMBEDDED_BLOCKS;
                $body
            }
            $blocks => enter!($cpu, $body),
        }
    };
}

const EMBEDDED_BLOCKS: usize = format::width_in_header(FILE).div_ceil(Block::UNITS);

pub struct Accumulators {
    pub network: Arc<Network>,
    /// The hidden layer before activation: by height in the line, a row for each side.
    sums: Box<[Block]>,
    /// Each side's view, by the square of its king.
    views: [[View; 64]; 2],
    cache: RefreshCache,
}

/// For each view, the pieces that it last saw, and a row of their sums.
struct RefreshCache {
    pieces: Box<[[Bitboard; Piece::SLOTS]]>,
    sums: Box<[Block]>,
}

impl Accumulators {
    pub fn new(network: Arc<Network>) -> Self {
        let views = View::count(&network.king_buckets);
        let biases = network.row(network.inputs.into(), network.blocks_per_row);
        Self {
            sums: vec![Block::zeroed(); (MAX_PLY + 1) * 2 * network.blocks_per_row].into(),
            views: Color::BOTH.map(|side| {
                std::array::from_fn(|king| {
                    View::new(&network.king_buckets, side, Square::new(king))
                })
            }),
            cache: RefreshCache {
                pieces: vec![[Bitboard::EMPTY; _]; views].into(),
                sums: biases.repeat(views).into(),
            },
            network,
        }
    }

    #[inline(always)]
    fn view(&self, side: Color, king: Square) -> View {
        self.views[side.index()][king.index()]
    }

    /// The score of `position`, which is at `height`, for its side to move.
    #[inline(always)]
    pub fn evaluate(&self, cpu: impl Cpu, height: usize, position: &Position) -> i32 {
        let us = position.side_to_move().index();
        enter!(
            cpu,
            with_blocks_per_row!(cpu, self.network, |blocks| {
                let row = |side: usize| &self.sums[(2 * height + side) * blocks..][..blocks];
                self.network
                    .score(cpu, [row(us), row(1 - us)], position.occupied().len())
            })
        )
    }

    /// Asks for the rows that `mv` will need, which are seldom in the nearest cache. The start of
    /// each block is enough, as the processor fetches what follows.
    #[inline(always)]
    pub fn prefetch(&self, position: &Position, mv: Move) {
        if self.network.blocks_per_row == EMBEDDED_BLOCKS {
            for side in Color::BOTH {
                let view = self.view(side, position.king(side));
                for change in [mv.departure(), (mv.piece(), mv.to())] {
                    self.network
                        .row(view.input(change), EMBEDDED_BLOCKS)
                        .iter()
                        .for_each(prefetch);
                }
            }
        }
    }

    /// Applies `mv`, which has led to `position`, for the sums at `height`, and returns the score
    /// there. It has none after castling or a change of view, which leave work for `catch_up`.
    #[inline(always)]
    pub fn step(
        &mut self,
        cpu: impl Cpu,
        height: usize,
        position: &Position,
        mv: Move,
    ) -> Option<i32> {
        let (us, mover) = (position.side_to_move(), !position.side_to_move());
        let (ours, theirs) = (
            self.view(us, position.king(us)),
            self.view(mover, position.king(mover)),
        );
        let changes_view =
            (mv.to() == position.king(mover)) & (self.view(mover, mv.from()) != theirs);
        let (network, sums) = (&*self.network, &mut self.sums);
        let score = with_blocks_per_row!(cpu, network, |blocks| {
            let (before, after) =
                sums[2 * (height - 1) * blocks..][..4 * blocks].split_at_mut(2 * blocks);
            let row = |side: Color| side.index() * blocks..(side.index() + 1) * blocks;
            apply(network, ours, mv, &before[row(us)], &mut after[row(us)]);
            apply(
                network,
                theirs,
                mv,
                &before[row(mover)],
                &mut after[row(mover)],
            );
            network.score(
                cpu,
                [&after[row(us)], &after[row(mover)]],
                position.occupied().len(),
            )
        });
        (!changes_view & !mv.is_castle()).then_some(score)
    }

    /// Mends the sums that `step` could not make. `mv` has led to `position`.
    #[inline(always)]
    pub fn catch_up(&mut self, cpu: impl Cpu, height: usize, position: &Position, mv: Move) {
        self.refresh(cpu, height, position, !position.side_to_move());
        if mv.is_castle() {
            self.refresh(cpu, height, position, position.side_to_move());
        }
    }

    /// Makes one side's sums at `height` those of `position`, from the cache.
    #[inline(always)]
    pub fn refresh(&mut self, cpu: impl Cpu, height: usize, position: &Position, side: Color) {
        enter!(cpu, {
            let (network, blocks) = (&*self.network, self.network.blocks_per_row);
            let view = self.view(side, position.king(side));
            let [mut off, mut on] = [const { ArrayVec::<&[Block], 64>::new_const() }; 2];
            for color in Color::BOTH {
                for kind in PieceKind::ALL {
                    let (piece, now) = (Piece::new(color, kind), position.pieces(color, kind));
                    let before =
                        std::mem::replace(&mut self.cache.pieces[view.index()][piece.index()], now);
                    for (rows, squares) in [(&mut off, before & !now), (&mut on, now & !before)] {
                        for square in squares {
                            rows.push(network.row(view.input((piece, square)), blocks));
                        }
                    }
                }
            }
            for index in 0..blocks {
                let cached = &mut self.cache.sums[view.index() * blocks + index];
                *cached = cached.changed(&off, &on, index);
                self.sums[(2 * height + side.index()) * blocks + index] = *cached;
            }
        })
    }
}

/// Applies a move to one side's sums, in one pass. A move without a victim takes off a row of
/// zeroes, which is cheaper than a branch. Sums can wrap only where they are then refreshed.
#[inline(always)]
fn apply(network: &Network, view: View, mv: Move, before: &[Block], after: &mut [Block]) {
    let blocks = before.len();
    let arrival = (mv.promotion().unwrap_or(mv.piece()), mv.to());
    let victim = view.input((mv.victim(), mv.capture_square()));
    let taken = select_unpredictable(
        mv.captured().is_some(),
        victim,
        usize::from(network.inputs) + 1,
    );
    let off = [
        network.row(view.input(mv.departure()), blocks),
        network.row(taken, blocks),
    ];
    let on = [network.row(view.input(arrival), blocks)];
    for index in 0..blocks {
        after[index] = before[index].changed(&off, &on, index);
    }
}

impl Block {
    /// These sums, less one block of some rows and plus that of others. The compiler vectorises
    /// this for each code path.
    #[inline(always)]
    fn changed(mut self, off: &[&[Self]], on: &[&[Self]], index: usize) -> Self {
        for row in off {
            self.combine(&row[index], i16::wrapping_sub);
        }
        for row in on {
            self.combine(&row[index], i16::wrapping_add);
        }
        self
    }

    #[inline(always)]
    fn combine(&mut self, other: &Self, operation: impl Fn(i16, i16) -> i16) {
        // A range would cost a test build two calls for each unit.
        let mut unit = 0;
        while unit < Self::UNITS {
            self.0[unit] = operation(self.0[unit], other.0[unit]);
            unit += 1;
        }
    }
}
