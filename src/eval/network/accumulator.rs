//! The hidden layer along a line of play. A move changes only a few inputs, so each position's
//! sums come from its parent's, and only when an evaluation is wanted.

use bytemuck::Zeroable;

use super::{Row, View, WEIGHTS, WIDTH, output};
use crate::chess::{Color, Move, Piece, PieceKind, Position};
use crate::eval::MAX_PLY;
use crate::platform::Cpu;

#[derive(Zeroable)]
pub struct Accumulators {
    /// By height in the line, and by side.
    sums: [[Row; 2]; MAX_PLY + 1],
    /// Which of the sums are up to date.
    current: [[bool; 2]; MAX_PLY + 1],
}

impl Accumulators {
    /// Marks the sums at `height` as belonging to some other position.
    #[inline(always)]
    pub fn invalidate(&mut self, height: usize) {
        self.current[height] = [false; 2];
    }

    /// Brings the sums of `position`, to which `line` leads, up to date.
    #[inline(always)]
    pub fn prepare(&mut self, cpu: impl Cpu, position: &Position, line: &[Move]) {
        if self.current[line.len()] == [true; 2] {
            return;
        }
        cpu.enter(
            #[inline(always)]
            move || {
                self.catch_up(position, line, Color::White);
                self.catch_up(position, line, Color::Black);
            },
        );
    }

    /// The score of `position`, to which `line` leads, for its side to move.
    #[inline(always)]
    pub fn evaluate(&mut self, cpu: impl Cpu, position: &Position, line: &[Move]) -> i32 {
        self.prepare(cpu, position, line);
        let (us, sums) = (position.side_to_move(), &self.sums[line.len()]);
        output(
            cpu,
            &sums[us.index()],
            &sums[(!us).index()],
            position.occupied().len(),
        )
    }

    #[inline(always)]
    fn catch_up(&mut self, position: &Position, line: &[Move], side: Color) {
        let (view, half) = (View::new(side, position.king(side)), side.index());
        let mut height = line.len();
        while !self.current[height][half] {
            if height == 0 || turns_view(line[height - 1], side) {
                rebuild(&mut self.sums[line.len()][half], position, view);
                self.current[line.len()][half] = true;
                return;
            }
            height -= 1;
        }
        for (height, &mv) in line.iter().enumerate().skip(height) {
            if let [parent, child, ..] = &mut self.sums[height..] {
                update(&mut child[half], &parent[half], view, mv);
            }
            self.current[height + 1][half] = true;
        }
    }
}

/// Whether `side`'s king crosses the middle, which mirrors every input.
#[inline(always)]
fn turns_view(mv: Move, side: Color) -> bool {
    mv.piece() == Piece::new(side, PieceKind::King)
        && View::new(side, mv.from()) != View::new(side, mv.arrival().1)
}

#[inline(always)]
fn rebuild(sums: &mut Row, position: &Position, view: View) {
    let mut total = WEIGHTS.biases;
    for piece in position.placed_pieces() {
        let weights = view.weights(piece);
        for unit in 0..WIDTH {
            total.0[unit] += weights.0[unit];
        }
    }
    *sums = total;
}

#[inline(always)]
fn update(child: &mut Row, parent: &Row, view: View, mv: Move) {
    let (left, entered) = (view.weights(mv.departure()), view.weights(mv.arrival()));
    if let Some(victim) = mv.captured() {
        fuse(
            child,
            parent,
            [left, view.weights((victim, mv.capture_square()))],
            [entered],
        );
    } else if mv.is_castle() {
        let (departure, arrival) = mv.rook_changes();
        fuse(
            child,
            parent,
            [left, view.weights(departure)],
            [entered, view.weights(arrival)],
        );
    } else {
        fuse(child, parent, [left], [entered]);
    }
}

/// Applies all of a move's changes in one pass. The compiler vectorises this for each code path.
#[inline(always)]
fn fuse<const OFF: usize, const ON: usize>(
    child: &mut Row,
    parent: &Row,
    off: [&Row; OFF],
    on: [&Row; ON],
) {
    const LANES: usize = 32;
    for start in (0..WIDTH).step_by(LANES) {
        let mut lanes = [0; LANES];
        for (lane, sum) in lanes.iter_mut().enumerate() {
            *sum = parent.0[start + lane];
            for row in off {
                *sum -= row.0[start + lane];
            }
            for row in on {
                *sum += row.0[start + lane];
            }
        }
        child.0[start..start + LANES].copy_from_slice(&lanes);
    }
}
