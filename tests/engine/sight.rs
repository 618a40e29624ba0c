//! Tactics, mates and basic endings.

use cavalcade::chess::PieceKind::{Bishop, Knight, Pawn, Queen, Rook};
use cavalcade::chess::{Bitboard, CheckSquares, Threats};
use cavalcade::chess::{Color, Game, Position};
use cavalcade::engine::ReportedScore::{Centipawns, Mate};
use cavalcade::engine::{Answer, ReportedScore, Setting};
use cavalcade::notation::{coordinate, fen};
use cavalcade::platform::{Baseline, Random};
use cavalcade::search::Limits;

use crate::searching::*;
use crate::support::*;

fn mate_in(moves: u32) -> Limits {
    Limits {
        mate: Some(moves),
        ..Limits::default()
    }
}

fn search(start: &str, limits: Limits) -> Answer {
    let answer = engine_with(&[]).search(&game(start, ""), limits);
    assert_honest(&game(start, ""), &answer.analysis.lines[0]);
    answer
}

fn verdict(start: &str, limits: Limits) -> (String, ReportedScore) {
    let answer = search(start, limits);
    (
        coordinate::write(answer.best.unwrap(), false),
        reported_score(&answer),
    )
}

#[test]
fn checks_are_known_without_making_the_move() {
    let mut checks = 0;
    for position in random_positions(0..40) {
        let squares = CheckSquares::of(Baseline, &position);
        for mv in position.legal_moves() {
            let (after, context) = (position.after(mv), (fen::write(&position), mv));
            assert_eq!(
                position.gives_check(Baseline, mv),
                after.in_check(),
                "{context:?}"
            );
            assert_eq!(position.key_after(Baseline, mv), after.key(), "{context:?}");
            if after.in_check() && mv.is_quiet() && !mv.is_castle() && !position.in_check() {
                let likely = squares.targets(mv.piece().kind().index(), mv.from());
                assert!(likely.contains(mv.to()), "{context:?}");
                checks += 1;
            }
        }
    }
    assert!(checks > 1000);
}

#[test]
fn sacrifices_that_mate_are_seen() {
    let smothered = "r2q1r1k/2p1b1pp/p1n5/1p1Q1bN1/4n3/1BP1B3/PP3PPP/R4RK1 w";
    for depth in [5, 12] {
        assert_eq!(
            verdict(smothered, Limits::to_depth(depth)),
            ("d5g8".into(), Mate(2))
        );
    }
    let king_hunt = "rn3rk1/pbppq1pp/1p2pb2/4N2Q/3PN3/3B4/PPP2PPP/R3K2R w KQ";
    assert_eq!(
        verdict(king_hunt, nodes(2_000_000)),
        ("h5h7".into(), Mate(7))
    );
}

#[test]
fn the_solver_finds_zugzwangs_quiet_moves_and_underpromotions() {
    for (start, moves, key) in [
        ("kbK5/pp6/1P6/8/8/8/8/R7 w", 2, "a1a6"),
        ("8/1p4N1/7n/2Q5/8/1k6/3K4/8 w", 3, "c5b5"),
        ("8/k1P5/2K5/8/8/8/8/8 w", 2, "c7c8r"),
    ] {
        for allowed in [moves, moves + 2] {
            assert_eq!(
                verdict(start, mate_in(allowed)),
                (key.into(), Mate(moves as i32))
            );
        }
        assert_eq!(
            search(start, mate_in(moves - 1)).no_mate_in,
            Some(moves - 1)
        );
    }
}

#[test]
fn the_solver_agrees_with_brute_force_on_any_threads() {
    let men: [[&[_]; 2]; 3] = [
        [&[Queen, Knight], &[Pawn]],
        [&[Rook, Rook], &[Knight]],
        [&[Queen, Pawn], &[]],
    ];
    let mut engines = [(1, false), (3, false), (3, true)].map(|(threads, on)| {
        engine_with(&[
            Setting::Threads(threads),
            Setting::Repeatable(on),
            Setting::Hash(1),
        ])
    });
    let (mut random, mut seen) = (Random::new(12), [0; 4]);
    for round in 0..90 {
        let game = Game::new(random_ending(&mut random, men[round / 30], Color::White));
        let shortest = (1..=3).find(|&moves| can_force_mate(game.position(), moves));
        let answer = engines[round % 3].search(&game, mate_in(3));
        let context = fen::write(game.position());
        assert_honest(&game, &answer.analysis.lines[0]);
        assert_eq!(
            answer.no_mate_in,
            shortest.is_none().then_some(3),
            "{context}"
        );
        if let Some(moves) = shortest {
            assert_eq!(reported_score(&answer), Mate(moves), "{context}");
        }
        seen[shortest.unwrap_or(0) as usize] += 1;
    }
    assert!(seen.iter().all(|&count| count > 1), "{seen:?}");
}

#[test]
fn the_solver_says_what_it_has_proved_and_obeys_its_limits() {
    let text = output(
        &["position startpos moves e2e4 e7e5 g1f3 d8h4", "go mate 2"],
        "",
    );
    assert!(
        text.contains("info string no mate in 2") && text.contains("bestmove f3h4"),
        "{text}"
    );
    let position = format!("position fen {MATE_IN_ONE}");
    let text = output(&[&position, "go mate 1 searchmoves a1a2 e1e2"], "");
    assert!(
        text.contains("info string no mate in 1") && !text.contains("bestmove a1a8"),
        "{text}"
    );

    let answer = search(
        KIWIPETE,
        Limits {
            mate: Some(30),
            ..nodes(150_000)
        },
    );
    assert!(
        answer.analysis.nodes == 150_000 && answer.no_mate_in.is_some_and(|proved| proved < 30)
    );
    assert!(output(&["go mate 30 movetime 50"], "").contains("bestmove"));
    let mut client = Client::new();
    client.ask("go mate 30", "info depth 10 ");
    client.ask("stop", "bestmove");
}

#[test]
fn a_remembered_mate_is_not_followed_into_a_third_repetition() {
    for (start, mating, cycle) in [
        ("8/1p4N1/7n/2Q5/8/1k6/3K4/8 w", 3, "Qb5 Ka3 Qc5 Kb3"),
        ("k7/8/8/8/2K5/8/8/7R w", 5, "Kb5 Kb8 Kc4 Ka8"),
    ] {
        let key = &cycle[..3];
        let fresh = game(start, "");
        let only_key = |limits| Limits {
            moves: game(start, key).moves().to_vec(),
            ..limits
        };
        for limits in [mate_in(mating), nodes(50_000)].map(only_key) {
            let mut engine = engine_with(&[]);
            let first = engine.search(&fresh, limits.clone());
            assert!(matches!(reported_score(&first), Mate(1..)), "{start}");
            let again = engine.search(&game(start, &format!("{cycle} {cycle}")), limits);
            assert_eq!(reported_score(&again), Centipawns(0), "{start}");
        }
    }
}

#[test]
fn standard_draws_are_level_and_a_standard_win_is_clear() {
    for drawn in [
        "8/8/8/4k3/8/8/3NN3/4K3 w",
        "7k/8/8/7P/8/5K2/4B3/8 w",
        "8/8/2b5/p4k2/8/p7/8/1K6 b",
        "1k6/8/P7/8/3B4/8/5K2/8 w",
    ] {
        assert_eq!(verdict(drawn, nodes(300_000)).1, Centipawns(0), "{drawn}");
    }
    let (_, score) = verdict("8/8/4r3/4k3/8/8/2Q5/1K6 w", nodes(300_000));
    assert!(matches!(score, Centipawns(400..) | Mate(1..)), "{score}");
}

#[test]
fn a_lone_minor_piece_is_never_ahead() {
    let (mut random, mut engine) = (Random::new(3), engine_with(&[]));
    for minor in [Bishop, Knight].repeat(20) {
        let game = Game::new(random_ending(
            &mut random,
            [&[minor], &[Pawn]],
            Color::White,
        ));
        let score = reported_score(&engine.search(&game, Limits::to_depth(4)));
        assert!(
            !matches!(score, Centipawns(20..)),
            "{}: {score}",
            fen::write(game.position())
        );
    }
}

#[test]
fn a_won_position_is_never_stalemated() {
    let stalemates = |position: Position| !position.in_check() && position.legal_moves().is_empty();
    let (mut random, mut engine) = (Random::new(5), engine_with(&[Setting::Hash(1)]));
    let men: [&[_]; 3] = [&[Queen], &[Rook, Rook], &[Queen, Pawn]];
    let random_starts =
        (0..).map(|round| random_ending(&mut random, [men[round % 3], &[]], Color::White));
    let traps = random_starts.filter(|start| {
        start
            .legal_moves()
            .iter()
            .any(|&mv| stalemates(start.after(mv)))
    });
    let known = ["5n2/4P2k/8/8/8/2K3Q1/8/8 w", "8/8/8/4Q3/8/4K3/8/7k w"].map(position);
    for start in known.into_iter().chain(traps.take(200)) {
        engine.new_game();
        let answer = engine.search(&Game::new(start), Limits::to_depth(1));
        assert!(
            !stalemates(start.after(answer.best.unwrap())),
            "{}",
            fen::write(&start)
        );
        assert!(matches!(
            reported_score(&answer),
            Centipawns(400..) | Mate(1..)
        ));
    }
}

/// `tests/clients` plays the same against the tables' longest defence.
#[test]
fn bishop_and_knight_mate() {
    for start in [
        "4k3/8/8/8/8/8/8/4KBN1 w",
        "8/8/8/2k5/8/8/8/N3K2B w",
        "7n/8/8/8/6K1/1k6/6b1/8 b",
    ] {
        let (mut engine, mut game) = (engine_with(&[]), game(start, ""));
        while game.ending().is_none() {
            game.play(engine.search(&game, nodes(5000)).best.unwrap());
        }
        assert!(
            game.position().is_checkmate() && game.moves().len() < 66,
            "{start}"
        );
    }
}

#[test]
fn no_heap_of_captures_makes_the_first_ply_slow() {
    for start in [
        "qqqqkqqq/qqqqqqqq/8/8/8/8/QQQQQQQQ/QQQQKQQQ w",
        "rrrrkrrr/qbqbqbqb/nnnnnnnn/8/NNNNNNNN/8/QBQBQBQB/RRRRKRRR w",
        "kr6/rr6/qQqQqQqQ/QqQqQqQq/qQqQqQqQ/8/6RR/6RK b",
    ] {
        let answer = search(
            start,
            Limits {
                depth: Some(1),
                ..nodes(50_000)
            },
        );
        assert!(answer.analysis.nodes < 50_000, "{start}");
    }
}

#[test]
fn knowing_the_threats_changes_no_exchange() {
    for position in random_positions(0..40).filter(|position| !position.in_check()) {
        let threats = Threats::of(Baseline, &position).all;
        for mv in position.legal_moves() {
            for threshold in [-600, -100, 0, 1, 250] {
                assert_eq!(
                    position.see_among(Baseline, threats, mv, threshold),
                    position.see(Baseline, mv, threshold),
                    "{mv:?} in {}",
                    fen::write(&position)
                );
            }
        }
    }
}

#[test]
fn captures_found_from_their_victims_are_the_legal_ones() {
    for position in random_positions(0..60) {
        let (mut found, mut legal) = (Vec::new(), position.legal_moves());
        position.for_each_noisy_move(Baseline, Bitboard::FULL, |mv| found.push(mv));
        legal.retain(|mv| !mv.is_quiet());
        legal.sort_by_key(|mv| mv.short().0);
        found.sort_by_key(|mv| mv.short().0);
        assert_eq!(found, legal[..], "{}", fen::write(&position));
    }
}
