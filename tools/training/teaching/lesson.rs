//! Turns a run into what the network sees of it: which inputs go on and off at each step.

use std::ops::Range;

use cavalcade::chess::{Bitboard, Color, Piece, PieceKind, Square};
use cavalcade::eval::network::features::View;
use cavalcade::eval::network::format;

use super::runs::Run;
use crate::model::Shape;

/// How one side's inputs differ from those of the line's last position.
#[derive(Clone, Copy)]
pub enum Change {
    Move {
        on: u16,
        off: u16,
        captured: Option<u16>,
    },
    /// The side's view is new, so all its inputs are: those in the `index`th of `lists`.
    Fresh(usize),
}

pub struct Example {
    /// By colour.
    pub changes: [Change; 2],
    pub is_played: bool,
    pub side_to_move: usize,
    pub bucket: usize,
    pub score: Option<i16>,
}

#[derive(Default)]
pub struct Lesson {
    pub examples: Vec<Example>,
    /// By colour, the inputs that are on where each of its views is left, in order.
    pub last_lists: [Vec<usize>; 2],
    lists: Vec<Range<usize>>,
    inputs: Vec<u16>,
}

#[derive(Clone, Copy)]
struct Board {
    occupied: Bitboard,
    pieces: [Piece; 64],
}

impl Lesson {
    #[inline(always)]
    pub fn list(&self, index: usize) -> &[u16] {
        &self.inputs[self.lists[index].clone()]
    }

    #[inline(always)]
    fn add_list(&mut self, board: &Board, view: View) -> usize {
        let start = self.inputs.len();
        for square in board.occupied {
            let input = view.input((board.pieces[square.index()], square));
            self.inputs.push(input as u16);
        }
        self.lists.push(start..self.inputs.len());
        self.lists.len() - 1
    }

    #[inline(always)]
    pub fn read(&mut self, run: &Run, shape: &Shape) {
        self.examples.clear();
        self.lists.clear();
        self.inputs.clear();
        self.last_lists.iter_mut().for_each(Vec::clear);
        let mut board = Board {
            occupied: run.occupied(),
            pieces: [Piece::new(Color::White, PieceKind::Pawn); 64],
        };
        let mut kings = [Square::new(0); 2];
        for (nth, square) in board.occupied.into_iter().enumerate() {
            let index = run.piece(nth).min(11);
            board.pieces[square.index()] =
                Piece::new(Color::BOTH[index % 2], PieceKind::ALL[index / 2]);
            if index / 2 == PieceKind::King.index() {
                kings[index % 2] = square;
            }
        }
        let view = |side: usize, king| View::new(&shape.king_buckets, Color::BOTH[side], king);
        let mut views = [view(0, kings[0]), view(1, kings[1])];
        let bucket = |board: &Board| format::bucket(board.occupied.len(), shape.buckets);
        let lists = [
            self.add_list(&board, views[0]),
            self.add_list(&board, views[1]),
        ];
        self.examples.push(Example {
            changes: lists.map(Change::Fresh),
            is_played: true,
            side_to_move: run.side_to_move(),
            bucket: bucket(&board),
            score: run.score(),
        });

        for step in run.steps() {
            let [from, to] = step.squares();
            let (piece, victim) = (board.pieces[from.index()], board.pieces[to.index()]);
            let (mover, mut after) = (piece.color().index(), board);
            let promotes = piece.kind() == PieceKind::Pawn && matches!(to.rank(), 0 | 7);
            let queen = Piece::new(piece.color(), PieceKind::Queen);
            let arrived = if promotes { queen } else { piece };
            after.pieces[to.index()] = arrived;
            after.occupied = board.occupied & !from.bit() | to.bit();
            let is_capture = board.occupied.contains(to);
            let change = |view: View| Change::Move {
                on: view.input((arrived, to)) as u16,
                off: view.input((piece, from)) as u16,
                captured: is_capture.then_some(view.input((victim, to)) as u16),
            };
            let mut changes = [change(views[0]), change(views[1])];
            if piece.kind() == PieceKind::King && view(mover, to) != views[mover] {
                changes[mover] = Change::Fresh(self.add_list(&after, view(mover, to)));
                if step.is_played() {
                    let last = self.add_list(&board, views[mover]);
                    self.last_lists[mover].push(last);
                    views[mover] = view(mover, to);
                }
            }
            self.examples.push(Example {
                changes,
                is_played: step.is_played(),
                side_to_move: 1 - mover,
                bucket: bucket(&after),
                score: step.score(),
            });
            if step.is_played() {
                board = after;
            }
        }
        for (side, view) in views.into_iter().enumerate() {
            let last = self.add_list(&board, view);
            self.last_lists[side].push(last);
        }
    }
}
