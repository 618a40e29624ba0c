//! The hidden layer along a line of play. A move changes only a few inputs, so each position's
//! sums come from its parent's. When a king's move changes every input of its side, they come
//! from the last position that was seen in the same way.

use std::sync::Arc;

use arrayvec::ArrayVec;
use bytemuck::Zeroable;

use super::features::View;
use super::{Block, FILE, Network, format};
use crate::chess::{Bitboard, Change, Color, Move, Piece, PieceKind, Position};
use crate::eval::MAX_PLY;
use crate::platform::{Cpu, enter};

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
    /// By height, each side's view, if its sums are up to date.
    views: [Option<[View; 2]>; MAX_PLY + 1],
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
        let biases = network.row(network.king_buckets.inputs(), network.blocks_per_row);
        Self {
            sums: vec![Block::zeroed(); (MAX_PLY + 1) * 2 * network.blocks_per_row].into(),
            views: [None; _],
            cache: RefreshCache {
                pieces: vec![[Bitboard::EMPTY; _]; views].into(),
                sums: biases.repeat(views).into(),
            },
            network,
        }
    }

    /// Marks the sums at `height` as belonging to some other position.
    #[inline(always)]
    pub fn invalidate(&mut self, height: usize) {
        self.views[height] = None;
    }

    /// Brings the sums of `position`, to which `line` leads, up to date. That is quick only if
    /// its parent's are.
    #[inline(always)]
    pub fn prepare(&mut self, cpu: impl Cpu, position: &Position, line: &[Move]) {
        let height = line.len();
        if self.views[height].is_some() {
            return;
        }
        if let Some(&mv) = line.last()
            && let Some(views) = self.views[height - 1]
        {
            with_blocks_per_row!(cpu, self.network, |blocks| self
                .update(cpu, blocks, height, views, position, mv));
        } else {
            self.views[height] =
                Some(Color::BOTH.map(|side| self.refresh(cpu, height, position, side)));
        }
    }

    /// The score of `position`, to which `line` leads, for its side to move.
    #[inline(always)]
    pub fn evaluate(&mut self, cpu: impl Cpu, position: &Position, line: &[Move]) -> i32 {
        if self.views[line.len()].is_none() {
            let this = &mut *self;
            enter!(cpu, this.prepare(cpu, position, line));
        }
        let us = position.side_to_move().index();
        with_blocks_per_row!(cpu, self.network, |blocks| {
            let sums = &self.sums[2 * line.len() * blocks..][..2 * blocks];
            let rows = [
                &sums[us * blocks..][..blocks],
                &sums[(1 - us) * blocks..][..blocks],
            ];
            self.network.score(cpu, rows, position.occupied().len())
        })
    }

    /// Makes the sums at `height` those of `position`, to which `mv` has led from these `views`.
    #[inline(always)]
    fn update(
        &mut self,
        cpu: impl Cpu,
        blocks: usize,
        height: usize,
        mut views: [View; 2],
        position: &Position,
        mv: Move,
    ) {
        let (network, left) = (&*self.network, mv.departure());
        let sums = &mut self.sums[2 * (height - 1) * blocks..][..4 * blocks];
        if mv.is_quiet() && !mv.is_castle() {
            fuse(network, sums, views, [left], [(mv.piece(), mv.to())]);
        } else if let Some(victim) = mv.captured() {
            fuse(
                network,
                sums,
                views,
                [left, (victim, mv.capture_square())],
                [mv.arrival()],
            );
        } else if mv.is_castle() {
            let (departure, arrival) = mv.rook_changes();
            fuse(
                network,
                sums,
                views,
                [left, departure],
                [mv.arrival(), arrival],
            );
        } else {
            fuse(network, sums, views, [left], [mv.arrival()]);
        }
        let mover = mv.piece().color();
        if mv.piece().kind() == PieceKind::King
            && views[mover.index()] != View::new(&network.king_buckets, mover, position.king(mover))
        {
            views[mover.index()] = self.refresh(cpu, height, position, mover);
        }
        self.views[height] = Some(views);
    }

    /// Brings one side's sums up to date from the cache, and returns its view.
    #[inline(always)]
    fn refresh(&mut self, cpu: impl Cpu, height: usize, position: &Position, side: Color) -> View {
        enter!(cpu, {
            let (network, blocks) = (&*self.network, self.network.blocks_per_row);
            let view = View::new(&network.king_buckets, side, position.king(side));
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
            view
        })
    }
}

/// Applies all of a move's changes in one pass, from the first half of `sums` to the second. Sums
/// can wrap only for a side whose view has changed, and those are then refreshed.
#[inline(always)]
fn fuse<const OFF: usize, const ON: usize>(
    network: &Network,
    sums: &mut [Block],
    views: [View; 2],
    off: [Change; OFF],
    on: [Change; ON],
) {
    let blocks = sums.len() / 4;
    for (side, view) in views.into_iter().enumerate() {
        let (mut off_rows, mut on_rows) = ([&[][..]; OFF], [&[][..]; ON]);
        for (rows, changes) in [(&mut off_rows[..], &off[..]), (&mut on_rows[..], &on[..])] {
            for (row, &change) in rows.iter_mut().zip(changes) {
                *row = network.row(view.input(change), blocks);
            }
        }
        for index in 0..blocks {
            sums[(2 + side) * blocks + index] =
                sums[side * blocks + index].changed(&off_rows, &on_rows, index);
        }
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
