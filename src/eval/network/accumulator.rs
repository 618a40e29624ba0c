//! The hidden layer along a line of play. A move changes only a few inputs, so each position's
//! sums come from its parent's. When a king's move changes every input of its side, they come
//! from the last position that was seen in the same way.

use std::hint::select_unpredictable;
use std::sync::Arc;

use arrayvec::ArrayVec;
use bytemuck::Zeroable;

use super::features::View;
use super::format::Precision;
use super::head::Layer;
use super::{Block, EMBEDDED_LAYOUT, Group, Network, Weight, groups};
use crate::chess::{Bitboard, Color, Move, Position, Square};
use crate::eval::MAX_PLY;
use crate::platform::{Cpu, enter};

/// Evaluates `$body` with the network's type of weight and its blocks to a row. The embedded
/// network's are known at compile time, so that its loops unroll.
macro_rules! with_layout {
    ($cpu:ident, $network:expr, |$weight:ident, $blocks:ident| $body:expr) => {
        match $network.layout {
            EMBEDDED_LAYOUT => with_layout!(EMBEDDED_LAYOUT, |$weight, $blocks| $body),
            layout => enter!($cpu, with_layout!(layout, |$weight, $blocks| $body)),
        }
    };
    ($layout:expr, |$weight:ident, $blocks:ident| $body:expr) => {
        match $layout {
            (Precision::Bytes, $blocks) => {
                type $weight = i8;
                $body
            }
            (Precision::Words, $blocks) => {
                type $weight = i16;
                $body
            }
        }
    };
}

pub struct Accumulators {
    pub network: Arc<Network>,
    /// The hidden layer before activation: a row for each side, in a slot for each ply.
    sums: Box<[Block]>,
    /// Each side's view, by the square of its king.
    views: [[View; 64]; 2],
    cache: RefreshCache,
}

/// For each view, the position that it last saw, and a row of its sums.
struct RefreshCache {
    positions: Box<[Option<Position>]>,
    sums: Box<[Block]>,
}

impl Accumulators {
    pub fn new(network: Arc<Network>) -> Self {
        let (views, (_, blocks)) = (View::count(&network.king_buckets), network.layout);
        Self {
            sums: vec![Block::zeroed(); (MAX_PLY + 1) * 2 * blocks].into(),
            views: Color::BOTH.map(|side| {
                std::array::from_fn(|king| {
                    View::new(&network.king_buckets, side, Square::from_index(king))
                })
            }),
            cache: RefreshCache {
                positions: vec![None; views].into(),
                sums: vec![Block::zeroed(); views * blocks].into(),
            },
            network,
        }
    }

    #[inline(always)]
    pub fn view(&self, side: Color, king: Square) -> View {
        self.views[side.index()][king.index()]
    }

    /// One side's sums in a `slot`.
    #[inline(always)]
    pub fn sums(&self, slot: usize, side: Color) -> &[Group] {
        let (_, blocks) = self.network.layout;
        groups(&self.sums[(2 * slot + side.index()) * blocks..][..blocks])
    }

    /// The score of `position`, whose sums are in `slot`, for its side to move.
    #[inline(always)]
    pub fn evaluate(&self, cpu: impl Cpu, slot: usize, position: &Position) -> i32 {
        enter!(
            cpu,
            with_layout!(cpu, self.network, |W, blocks| {
                let (layer, mut dots) = (
                    self.network.head.layer(position, W::PRECISION, blocks),
                    [0; 2],
                );
                for side in Color::BOTH {
                    let sums = &self.sums(slot, side)[..blocks * Block::GROUPS];
                    dots[side.index()] = layer.dot(
                        cpu,
                        side,
                        #[inline(always)]
                        |index| sums[index],
                    );
                }
                layer.score(dots)
            })
        )
    }

    /// Applies `mv`, which has led to `position`, to the sums in the `parent` slot, and returns the
    /// score. It has none after castling or a change of view, which leave work for `catch_up`.
    #[inline(always)]
    pub fn step(
        &mut self,
        cpu: impl Cpu,
        [parent, slot]: [usize; 2],
        position: &Position,
        mv: Move,
    ) -> Option<i32> {
        let mover = !position.side_to_move();
        let views = Color::BOTH.map(|side| self.view(side, position.king(side)));
        let king = position.king(mover);
        let king_before = select_unpredictable(mv.to() == king, mv.from(), king);
        let changes_view = self.view(mover, king_before) != self.view(mover, king);
        let (network, sums) = (&*self.network, &mut self.sums);
        let score = with_layout!(cpu, network, |W, blocks| {
            let (before, after) = sums.split_at_mut(2 * slot * blocks);
            let (before, after) = (
                &before[2 * parent * blocks..][..2 * blocks],
                &mut after[..2 * blocks],
            );
            let (layer, mut dots) = (network.head.layer(position, W::PRECISION, blocks), [0; 2]);
            for side in Color::BOTH {
                let ([on, off, victim], row) =
                    (views[side.index()].changes(mv), side.index() * blocks);
                let rows = [network.row::<W>(on, blocks), network.row(off, blocks)];
                let sums = (&before[row..][..blocks], &mut after[row..][..blocks]);
                dots[side.index()] = if mv.captured().is_some() {
                    let rows = [rows[0], rows[1], network.row(victim, blocks)];
                    update(cpu, sums, rows, &layer, side)
                } else {
                    update(cpu, sums, rows, &layer, side)
                };
            }
            layer.score(dots)
        });
        (!changes_view & !mv.is_castle()).then_some(score)
    }

    /// Makes the sums in the first slot those of `position`.
    #[inline(always)]
    pub fn reset(&mut self, cpu: impl Cpu, position: &Position) {
        for side in Color::BOTH {
            self.refresh(cpu, 0, position, side);
        }
    }

    /// Mends the sums that `step` could not make. `mv` has led to `position`.
    #[inline(always)]
    pub fn catch_up(&mut self, cpu: impl Cpu, slot: usize, position: &Position, mv: Move) {
        self.refresh(cpu, slot, position, !position.side_to_move());
        if mv.is_castle() {
            self.refresh(cpu, slot, position, position.side_to_move());
        }
    }

    /// Makes one side's sums in `slot` those of `position`: from the cache, unless that is further.
    #[inline(always)]
    fn refresh(&mut self, cpu: impl Cpu, slot: usize, position: &Position, side: Color) {
        enter!(
            cpu,
            with_layout!(self.network.layout, |W, blocks| {
                let (network, view) = (&*self.network, self.view(side, position.king(side)));
                let [mut off, mut on] = [const { ArrayVec::<&[[W; 32]], 65>::new_const() }; 2];
                let row = |seen: &Position, square| {
                    network.row(view.input((seen.occupant(square), square)), blocks)
                };
                let cached = &mut self.cache.sums[view.index() * blocks..][..blocks];
                let mut changed = Bitboard::FULL;
                if let Some(last) = &self.cache.positions[view.index()]
                    && position.differences(last).len() < position.occupied().len()
                {
                    changed = position.differences(last);
                    for square in changed & last.occupied() {
                        off.push(row(last, square));
                    }
                } else {
                    cached.fill(Block::zeroed());
                    on.push(network.row(network.inputs, blocks));
                }
                for square in changed & position.occupied() {
                    on.push(row(position, square));
                }
                self.cache.positions[view.index()] = Some(*position);
                for (index, cached) in cached.iter_mut().enumerate() {
                    *cached = cached.changed(&off, &on, index);
                    self.sums[(2 * slot + side.index()) * blocks + index] = *cached;
                }
            })
        )
    }
}

/// Makes the sums `after`, by adding the first of `rows` to those `before` and taking away the rest.
/// It returns their dot with the `layer`: in one pass, the multiplying fills the wait for the rows.
/// Sums can wrap only where they are then refreshed.
#[inline(always)]
fn update<W: Weight, const ROWS: usize>(
    cpu: impl Cpu,
    (before, after): (&[Block], &mut [Block]),
    rows: [&[[W; 32]]; ROWS],
    layer: &Layer,
    side: Color,
) -> i32 {
    let (before, after): (_, &mut [Group]) = (groups(before), bytemuck::must_cast_slice_mut(after));
    layer.dot(
        cpu,
        side,
        #[inline(always)]
        |index| {
            let mut sums = before[index];
            combine(&mut sums, &rows[0][index], i16::wrapping_add);
            for row in &rows[1..] {
                combine(&mut sums, &row[index], i16::wrapping_sub);
            }
            after[index] = sums;
            sums
        },
    )
}

impl Block {
    /// These sums, less the `index`th block of some rows and plus that of others.
    #[inline(always)]
    fn changed<W: Weight>(mut self, off: &[&[[W; 32]]], on: &[&[[W; 32]]], index: usize) -> Self {
        for row in off {
            combine(
                &mut self.0,
                &row.as_flattened().as_chunks().0[index],
                i16::wrapping_sub,
            );
        }
        for row in on {
            combine(
                &mut self.0,
                &row.as_flattened().as_chunks().0[index],
                i16::wrapping_add,
            );
        }
        self
    }
}

/// The compiler vectorises this for each code path.
#[inline(always)]
fn combine<W: Weight, const N: usize>(
    sums: &mut [i16; N],
    row: &[W; N],
    operation: impl Fn(i16, i16) -> i16,
) {
    // A range would cost a test build two calls for each unit.
    let mut unit = 0;
    while unit < N {
        sums[unit] = operation(sums[unit], row[unit].into());
        unit += 1;
    }
}
