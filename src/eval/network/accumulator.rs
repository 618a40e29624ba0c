//! The hidden layer along a line of play. A move changes only a few inputs, so each position's
//! sums come from its parent's, and only when an evaluation is wanted.

use bytemuck::Zeroable;

use super::{Row, View, WEIGHTS, WIDTH, output};
use crate::chess::{Change, Color, Move, Position};
use crate::eval::MAX_PLY;
use crate::platform::{Cpu, enter};

/// The hidden layer before activation, for each side.
type Sums = [Row; 2];

#[derive(Zeroable)]
pub struct Accumulators {
    /// By height in the line.
    sums: [Sums; MAX_PLY + 1],
    /// Which heights are up to date.
    current: [bool; MAX_PLY + 1],
}

impl Accumulators {
    /// Marks the sums at `height` as belonging to some other position.
    #[inline(always)]
    pub fn invalidate(&mut self, height: usize) {
        self.current[height] = false;
    }

    /// Brings the sums of `position`, to which `line` leads, up to date. That is quick only if
    /// its parent's are.
    #[inline(always)]
    pub fn prepare(&mut self, cpu: impl Cpu, position: &Position, line: &[Move]) {
        let height = line.len();
        if std::mem::replace(&mut self.current[height], true) {
            return;
        }
        if let Some(&mv) = line.last()
            && self.current[height - 1]
            && let [parent, child, ..] = &mut self.sums[height - 1..]
        {
            enter!(cpu, update(cpu, child, parent, position, mv),);
        } else {
            for side in Color::BOTH {
                rebuild(cpu, &mut self.sums[height], position, side);
            }
        }
    }

    /// The score of `position`, to which `line` leads, for its side to move.
    #[inline(always)]
    pub fn evaluate(&mut self, cpu: impl Cpu, position: &Position, line: &[Move]) -> i32 {
        self.prepare(cpu, position, line);
        let (us, sums) = (position.side_to_move(), &self.sums[line.len()]);
        let (ours, theirs) = (&sums[us.index()], &sums[(!us).index()]);
        let occupied = position.occupied();
        enter!(cpu, output(cpu, ours, theirs, occupied.len()),)
    }
}

#[inline(always)]
fn rebuild(cpu: impl Cpu, sums: &mut Sums, position: &Position, side: Color) {
    enter!(cpu, {
        let (view, mut total) = (View::new(side, position.king(side)), WEIGHTS.biases);
        for piece in position.placed_pieces() {
            let weights = view.weights(piece);
            for unit in 0..WIDTH {
                total.0[unit] += weights.0[unit];
            }
        }
        sums[side.index()] = total;
    },);
}

/// Makes `child` the sums of `position`, which `mv` has led to.
#[inline(always)]
fn update(cpu: impl Cpu, child: &mut Sums, parent: &Sums, position: &Position, mv: Move) {
    let (left, entered) = (mv.departure(), mv.arrival());
    if let Some(victim) = mv.captured() {
        let taken = (victim, mv.capture_square());
        fuse(child, parent, position, [left, taken], [entered]);
    } else if mv.is_castle() {
        let (departure, arrival) = mv.rook_changes();
        fuse(
            child,
            parent,
            position,
            [left, departure],
            [entered, arrival],
        );
    } else {
        fuse(child, parent, position, [left], [entered]);
    }
    // A king that crosses the middle mirrors every input of its side.
    let mover = mv.piece().color();
    let crosses = View::new(mover, left.1) != View::new(mover, entered.1);
    if crosses & (entered.1 == position.king(mover)) {
        rebuild(cpu, child, position, mover);
    }
}

/// Applies all of a move's changes in one pass. The compiler vectorises this for each code path.
/// Sums can wrap only for a side whose view has turned, and that side's are then rebuilt.
#[inline(always)]
fn fuse<const OFF: usize, const ON: usize>(
    child: &mut Sums,
    parent: &Sums,
    position: &Position,
    off: [Change; OFF],
    on: [Change; ON],
) {
    const LANES: usize = 32;
    for side in Color::BOTH {
        let view = View::new(side, position.king(side));
        let (off, on) = (
            off.map(|piece| view.weights(piece)),
            on.map(|piece| view.weights(piece)),
        );
        for start in (0..WIDTH).step_by(LANES) {
            let mut lanes = [0; LANES];
            for (lane, sum) in lanes.iter_mut().enumerate() {
                *sum = parent[side.index()].0[start + lane];
                for row in off {
                    *sum = sum.wrapping_sub(row.0[start + lane]);
                }
                for row in on {
                    *sum = sum.wrapping_add(row.0[start + lane]);
                }
            }
            child[side.index()].0[start..start + LANES].copy_from_slice(&lanes);
        }
    }
}
