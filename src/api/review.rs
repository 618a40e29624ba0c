//! The review of a game.

use super::{Engine, Game, Limits, Move, PgnGame, Score, Verdict};
use crate::engine::review::annotate::annotate_game;
use crate::notation::pgn::Ply;

/// A move of a game, beside the best move of its position. Both scores are the mover's, and count a
/// mate from before the move.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReviewedMove {
    /// The move that was played.
    pub played: Move,
    /// Its score.
    pub score: Score,
    /// The best move, and the play that is expected to follow it.
    pub best_line: Vec<Move>,
    /// The score of that line.
    pub best_score: Score,
    /// How bad the move was, unless it was good enough.
    pub verdict: Option<Verdict>,
    /// How many of the mover's chances in 100 it gave up.
    pub loss: f64,
    /// 100 for the best move, and half as much for each 15 points of loss.
    pub accuracy: f64,
}

impl Engine {
    /// Judges each move of `game`, as `cavalcade analyse` does. The work is done as the iterator is
    /// advanced, eight plies at a time, so a caller can show progress or give up. It empties the table.
    ///
    /// Each search ends at the depth, the nodes or the move time of `limits`, or at depth 14 if it has
    /// none of those. Its other limits are not used.
    ///
    /// ```
    /// use cavalcade::{Engine, Game, Limits, Verdict};
    ///
    /// let mut game = Game::default();
    /// for text in ["f3", "e5", "g4", "Qh4#"] {
    ///     game.play(game.position().parse_move(text)?)?;
    /// }
    /// let moves: Vec<_> = Engine::new()?.review(&game, &Limits::new().depth(4)).collect();
    /// assert_eq!(moves[2].verdict, Some(Verdict::Blunder));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn review(&mut self, game: &Game, limits: &Limits) -> impl Iterator<Item = ReviewedMove> {
        let plies = game.0.moves().iter().map(|&mv| Ply::from(mv));
        let moves = self.0.review_game(*game.0.start(), plies, &limits.0);
        moves.zip(game.moves()).map(|(it, played)| ReviewedMove {
            played,
            score: it.score,
            best_line: Move::wrap_all(it.finding.best_line()),
            best_score: it.finding.score(),
            verdict: it.verdict,
            loss: it.loss(),
            accuracy: it.accuracy(),
        })
    }

    /// [Reviews](Self::review) the main line of `game`, and writes the scores, glyphs and better lines
    /// into it, as `cavalcade analyse --pgn` does. An earlier review is replaced, and other notes stay.
    pub fn annotate(&mut self, game: &mut PgnGame, limits: &Limits) {
        let record = &mut game.record;
        let moves = Vec::from_iter(
            self.0
                .review_game(record.start, record.main_line(), &limits.0),
        );
        annotate_game(record, &moves);
    }
}
