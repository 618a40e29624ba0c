//! What the tests of the search share.

use cavalcade::chess::{Color, Game, Piece, PieceKind, Position, Setup};
use cavalcade::engine::{Answer, Engine, ReportedScore, Setting};
use cavalcade::notation::fen;
use cavalcade::platform::Random;
use cavalcade::search::{Limits, Line};
use cavalcade::tt::Bound;

pub fn engine_with(settings: &[Setting]) -> Engine {
    let mut engine = Engine::new().unwrap();
    for setting in settings {
        engine.set(setting.clone()).unwrap();
    }
    engine
}

pub fn nodes(count: u64) -> Limits {
    Limits {
        nodes: Some(count),
        ..Limits::default()
    }
}

/// A legal position with the kings and these men, on random squares.
pub fn random_ending(random: &mut Random, men: [&[PieceKind]; 2], to_move: Color) -> Position {
    loop {
        let mut setup = Setup::empty();
        setup.side_to_move = to_move;
        for (color, kinds) in Color::BOTH.into_iter().zip(men) {
            for &kind in kinds.iter().chain(&[PieceKind::King]) {
                setup.pieces[random.below(64)] = Some(Piece::new(color, kind));
            }
        }
        let is_whole = setup.pieces.iter().flatten().count() == 2 + men[0].len() + men[1].len();
        if let Some(position) = setup
            .into_position()
            .ok()
            .filter(|it| is_whole && !it.legal_moves().is_empty())
        {
            return position;
        }
    }
}

pub fn reported_score(answer: &Answer) -> ReportedScore {
    answer.analysis.reported_score(&answer.analysis.lines[0])
}

/// The line is legal, stops where the game does, and ends in any mate that it claims.
pub fn assert_honest(game: &Game, line: &Line) {
    let (mut game, context) = (game.clone(), fen::write(game.position()));
    for &mv in &line.moves {
        assert!(
            game.ending().is_none() && game.position().legal_moves().contains(&mv),
            "{context}: {line:?}"
        );
        game.play(mv);
    }
    if let Some(plies) = line
        .score
        .mate_plies()
        .filter(|_| line.bound == Bound::Exact)
    {
        assert!(
            plies == line.moves.len() && game.position().is_checkmate(),
            "{context}: {line:?}"
        );
    }
}

pub fn can_force_mate(position: &Position, moves: i32) -> bool {
    moves > 0
        && position
            .legal_moves()
            .iter()
            .any(|&mv| is_mated_within(&position.after(mv), moves - 1))
}

pub fn is_mated_within(position: &Position, moves: i32) -> bool {
    let replies = position.legal_moves();
    if replies.is_empty() {
        position.in_check()
    } else {
        replies
            .iter()
            .all(|&mv| can_force_mate(&position.after(mv), moves))
    }
}
