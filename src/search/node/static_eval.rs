//! Judging a node's position as it stands.

use std::hint::select_unpredictable;

use super::Node;
use crate::chess::{Color, PieceKind, Position, ShortMove, Threats};
use crate::eval::{Score, endings};
use crate::platform::Cpu;
use crate::search::ordering::history::Context;
use crate::search::params;
use crate::search::searcher::Searcher;

const WHOLE: i32 = 1024;

/// The share of a lead that is left after the plies since the last capture or pawn move. A lead that
/// makes no progress may be up against a fortress, and the fewer men can move, the likelier that is.
/// The share never falls to nothing, so a slow win can still be steered.
#[inline(always)]
fn kept_while_idle(position: &Position) -> i32 {
    let [white, black] = Color::BOTH.map(|side| position.pieces(side, PieceKind::Pawn));
    let rams = (white.shift(8) & black).len();
    let extra_men = position.occupied().len().saturating_sub(5 + 2 * rams) as i32;
    let half_life = (params::fade_plies_of_five_men() + params::fade_plies_per_man() * extra_men)
        .min(params::fade_plies());
    WHOLE * half_life / (half_life + position.halfmove_clock().min(100) as i32)
}

impl<C: Cpu> Searcher<'_, C> {
    /// Gives the frame at `ply` its static evaluation, from the evaluator's `raw` one.
    #[inline(always)]
    pub fn correct_eval(&mut self, position: &Position, ply: usize, raw: Score) {
        let learnt = self.memory.corrections.of(position, self.recent_moves(ply));
        // What was learnt where the defender went wrong must not move a known draw.
        let is_known_draw = raw == Score::DRAW && endings::might_apply(position);
        let correction = if is_known_draw { 0 } else { learnt };
        let faded = raw.0 * kept_while_idle(position) / WHOLE;
        let frame = self.frame(ply);
        frame.eval = select_unpredictable(
            position.in_check(),
            -Score::INFINITE,
            Score(faded + correction),
        );
        frame.correction = select_unpredictable(position.in_check(), 0, correction);
    }

    /// Takes up the static evaluation, and sees what the opponent attacks. That completes the
    /// history context: a move from or to an attacked square is a different move.
    #[inline(always)]
    pub fn load_eval_and_threats(&mut self, node: &mut Node) {
        let frame = self.frame(node.ply);
        (node.eval, node.tt_eval, node.correction) = (frame.eval, frame.eval, frame.correction);
        node.threats = Threats::of(self.cpu, node.position);
        node.context = Context {
            threats: node.threats.all,
            recent: self.recent_moves(node.ply),
        };
        let theirs = node.position.by_color(!node.position.side_to_move());
        let can_attack =
            (node.position.non_pawns() & theirs).len() as i32 >= params::danger_force();
        node.king_danger = node.threats.king_danger(node.position) * i32::from(can_attack);
        node.their_king_danger = self.frame_above(node.ply, 1).king_danger;
        let frame = self.frame(node.ply);
        (frame.context, frame.king_danger) = (node.context, node.king_danger);
    }

    /// Notes whether our prospects are improving, and judges the move that led here by how the
    /// evaluation changed: its history learns, and its reduction is put right in hindsight.
    #[inline(always)]
    pub fn compare_with_ancestors(&mut self, node: &mut Node) {
        self.frame(node.ply).was_pv = node.was_pv;
        self.frame(node.ply + 1).killer = ShortMove::default();
        self.frame(node.ply + 2).cutoffs = 0;
        if node.position.in_check() {
            return;
        }
        node.improving = node.eval > self.frame_above(node.ply, 2).eval;

        let parent = *self.frame_above(node.ply, 1);
        if parent.eval == -Score::INFINITE || node.excluded.is_some() {
            return;
        }
        let their_gain = -node.eval - parent.eval;
        if let Some(mv) = parent.played.filter(|mv| mv.is_quiet()) {
            let limit = params::history_eval_limit();
            let bonus = ((their_gain + params::history_eval_offset())
                * params::history_eval_slope())
            .clamp(-limit, limit);
            self.memory
                .history
                .update_butterfly(parent.context.threats, mv, bonus);
        }
        if parent.reduction >= params::hindsight_reduction() && their_gain > 0 {
            node.depth += 1;
        } else if parent.reduction > 0
            && node.depth > 1
            && !node.was_pv
            && their_gain < -params::hindsight_margin()
        {
            node.depth -= 1;
        }
    }
}
