//! The hidden layer along a line of play. A move changes only a few inputs, so each position's
//! sums come from its parent's. When a king's move changes every input of its side, they come
//! from the last position that was seen in the same way.

use std::hint::select_unpredictable;
use std::sync::Arc;

use arrayvec::ArrayVec;
use bytemuck::Zeroable;

use super::features::View;
use super::format::{self, HIDDEN_ONE};
use super::{Block, FILE, Group, Network, groups};
use crate::chess::{Bitboard, Color, Move, Position, Square};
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
                positions: vec![None; views].into(),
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
        enter!(
            cpu,
            with_blocks_per_row!(cpu, self.network, |blocks| {
                let output = self.network.output(position.occupied().len(), blocks);
                let (weights, mut dots) = (output.weights(position.side_to_move()), [0; 2]);
                for (side, dot) in dots.iter_mut().enumerate() {
                    let sums = groups(&self.sums[(2 * height + side) * blocks..][..blocks]);
                    *dot = cpu.squared_dot(
                        weights[side],
                        HIDDEN_ONE,
                        #[inline(always)]
                        |index| sums[index],
                    );
                }
                output.score(dots)
            })
        )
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
        let [white, black] = Color::BOTH.map(|side| self.view(side, position.king(side)));
        let king = position.king(mover);
        let king_before = select_unpredictable(mv.to() == king, mv.from(), king);
        let changes_view = self.view(mover, king_before) != self.view(mover, king);
        let (network, sums) = (&*self.network, &mut self.sums);
        let score = with_blocks_per_row!(cpu, network, |blocks| {
            let (before, after) =
                sums[2 * (height - 1) * blocks..][..4 * blocks].split_at_mut(2 * blocks);
            // Every bound is checked first. A check between the passes would make the first spill.
            let output = network.output(position.occupied().len(), blocks);
            let rows = [
                Rows::of(network, white, mv, blocks),
                Rows::of(network, black, mv, blocks),
            ];
            let (before, after) = (before.split_at(blocks), after.split_at_mut(blocks));
            let [for_white, for_black] = output.weights(us);
            output.score([
                rows[0].apply(cpu, before.0, after.0, for_white),
                rows[1].apply(cpu, before.1, after.1, for_black),
            ])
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
            let row = |seen: &Position, square| {
                network.row(view.input((seen.occupant(square), square)), blocks)
            };
            let mut changed = Bitboard::FULL;
            if let Some(last) = &self.cache.positions[view.index()] {
                changed = position.differences(last);
                for square in changed & last.occupied() {
                    off.push(row(last, square));
                }
            }
            for square in changed & position.occupied() {
                on.push(row(position, square));
            }
            self.cache.positions[view.index()] = Some(*position);
            for index in 0..blocks {
                let cached = &mut self.cache.sums[view.index() * blocks + index];
                *cached = cached.changed(&off, &on, index);
                self.sums[(2 * height + side.index()) * blocks + index] = *cached;
            }
        })
    }
}

/// The rows that a move changes for one side.
struct Rows<'a> {
    arrival: &'a [Group],
    departure: &'a [Group],
    /// A move without a victim has a row of zeroes, which is cheaper than a branch.
    victim: &'a [Group],
}

impl<'a> Rows<'a> {
    #[inline(always)]
    fn of(network: &'a Network, view: View, mv: Move, blocks: usize) -> Self {
        let arrival = (mv.promotion().unwrap_or(mv.piece()), mv.to());
        let victim = select_unpredictable(
            mv.captured().is_some(),
            view.input((mv.victim(), mv.capture_square())),
            usize::from(network.inputs) + 1,
        );
        Self {
            arrival: groups(network.row(view.input(arrival), blocks)),
            departure: groups(network.row(view.input(mv.departure()), blocks)),
            victim: groups(network.row(victim, blocks)),
        }
    }

    /// Makes the new sums, and returns their activations times `weights`. In one pass, the
    /// multiplying fills the wait for the rows. Sums can wrap only where they are then refreshed.
    #[inline(always)]
    fn apply(
        &self,
        cpu: impl Cpu,
        before: &[Block],
        after: &mut [Block],
        weights: &[Group],
    ) -> i32 {
        let (before, after): (_, &mut [Group]) =
            (groups(before), bytemuck::must_cast_slice_mut(after));
        cpu.squared_dot(
            weights,
            HIDDEN_ONE,
            #[inline(always)]
            |index| {
                let mut sums = before[index];
                combine(&mut sums, &self.departure[index], i16::wrapping_sub);
                combine(&mut sums, &self.victim[index], i16::wrapping_sub);
                combine(&mut sums, &self.arrival[index], i16::wrapping_add);
                after[index] = sums;
                sums
            },
        )
    }
}

impl Block {
    /// These sums, less one block of some rows and plus that of others. The compiler vectorises
    /// this for each code path.
    #[inline(always)]
    fn changed(mut self, off: &[&[Self]], on: &[&[Self]], index: usize) -> Self {
        for row in off {
            combine(&mut self.0, &row[index].0, i16::wrapping_sub);
        }
        for row in on {
            combine(&mut self.0, &row[index].0, i16::wrapping_add);
        }
        self
    }
}

#[inline(always)]
fn combine<const N: usize>(
    sums: &mut [i16; N],
    row: &[i16; N],
    operation: impl Fn(i16, i16) -> i16,
) {
    // A range would cost a test build two calls for each unit.
    let mut unit = 0;
    while unit < N {
        sums[unit] = operation(sums[unit], row[unit]);
        unit += 1;
    }
}
