//! Long mate searches, where the fifty-move rule comes into play.

use cavalcade::chess::PieceKind::{Bishop, Knight, Pawn, Queen, Rook};
use cavalcade::chess::{Color, Game};
use cavalcade::engine::Setting;
use cavalcade::notation::fen;
use cavalcade::platform::Random;
use cavalcade::search::Limits;

use crate::searching::*;
use crate::support::*;

fn mate_within(moves: u32, most_nodes: u64) -> Limits {
    Limits {
        mate: Some(moves),
        ..nodes(most_nodes)
    }
}

#[test]
fn a_mate_is_found_when_the_longest_is_allowed() {
    let game = game("6K1/8/8/8/P7/8/8/k7 w", "");
    let answer = engine_with(&[]).search(&game, mate_within(64, 1_000_000));
    assert!(answer.analysis.lines[0].score.is_win() && answer.no_mate_in.is_none());
    assert_honest(&game, &answer.analysis.lines[0]);
}

#[test]
fn a_blockade_has_no_mate_however_long() {
    let game = game("4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w", "");
    let answer = engine_with(&[]).search(&game, mate_within(64, 50_000_000));
    assert_eq!(answer.no_mate_in, Some(64));
}

#[test]
fn random_endings_get_honest_answers_for_any_clock_and_length() {
    let (mut random, mut engine) = (Random::new(64), engine_with(&[Setting::Hash(1)]));
    let (kinds, mut mates) = ([Pawn, Pawn, Knight, Bishop, Rook, Queen], 0);
    for _ in 0..150 {
        let men = [(); 3].map(|()| kinds[random.below(kinds.len())]);
        let men = [&men[..1 + random.below(2)], &men[2..2 + random.below(2)]];
        let start = fen::write(&random_ending(&mut random, men, Color::White));
        let clock = [random.below(4), random.below(100)][random.below(2)];
        let game: Game = game(&start.replace(" 0 1", &format!(" {clock} 60")), "");
        let moves = [1 + random.below(64), 50 + random.below(15)][random.below(2)] as u32;
        if game.ending().is_some() {
            continue;
        }
        let answer = engine.search(&game, mate_within(moves, 40_000));
        let line = &answer.analysis.lines[0];
        assert_honest(&game, line);
        assert_eq!(answer.best, Some(line.best()));
        if let Some(found) = line.score.mate_moves().filter(|&found| found > 0) {
            assert!(answer.no_mate_in.is_none_or(|none| none < found as u32));
            mates += 1;
        }
    }
    assert!(mates > 10, "only {mates} mates were found");
}

#[test]
fn several_lines_show_a_mate_about_as_soon_as_one() {
    let game = game("8/4q1nk/3B3p/3p3P/3P2p1/P5P1/5QK1/8 w", "");
    for lines in 1..=3 {
        let answer = engine_with(&[Setting::MultiPv(lines)]).search(&game, nodes(30_000));
        let found = &answer.analysis.lines;
        assert!(found[0].score.mate_moves() > Some(0), "{found:?}");
        assert_eq!(found.len(), lines);
        assert!(found[1..].iter().all(|line| line.best() != found[0].best()));
        assert_honest(&game, &found[0]);
    }
}
