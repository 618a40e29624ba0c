use cavalcade::chess::Game;
use cavalcade::engine::{Engine, ReportedScore, Setting, bench};
use cavalcade::notation::{fen, san};
use cavalcade::platform::CodePath;
use cavalcade::search::Limits;
use cavalcade::tt::Bound;

use crate::searching::*;
use crate::support::*;

#[test]
fn lines_and_mates_are_true_on_one_and_four_threads() {
    for options in [
        [Setting::Threads(1), Setting::MultiPv(1)],
        [Setting::Threads(4), Setting::MultiPv(1)],
        [Setting::Threads(1), Setting::MultiPv(3)],
    ] {
        let (mut engine, mut mates) = (engine_with(&options), 0);
        for (mut game, back) in (0..80).map(random_game).zip((1..=40).cycle()) {
            (0..back).for_each(|_| _ = game.undo());
            let answer = engine.search(
                &game,
                Limits {
                    nodes: Some(15_000),
                    ..Limits::default()
                },
            );
            assert_eq!(answer.best, Some(answer.analysis.lines[0].best()));
            answer
                .analysis
                .lines
                .iter()
                .for_each(|line| assert_honest(&game, line));
            match reported_score(&answer) {
                ReportedScore::Mate(moves @ 1..=3) => {
                    assert!(can_force_mate(game.position(), moves))
                }
                ReportedScore::Mate(moves @ -2..=-1) => {
                    assert!(is_mated_within(game.position(), -moves))
                }
                _ => continue,
            }
            mates += 1;
        }
        assert!(mates >= 3, "only {mates} mates were checked");
    }
}

#[test]
fn the_rules_of_drawing_reach_the_score() {
    let mut engine = engine_with(&[]);
    let cases = [
        (
            game("6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80", ""),
            ReportedScore::Mate(1),
        ),
        (
            game("8/8/8/4k3/8/8/8/1Q2K3 w - - 99 80", ""),
            ReportedScore::Centipawns(0),
        ),
        (
            game("7k/8/8/8/3K4/8/8/1B6 w - - 0 1", ""),
            ReportedScore::Centipawns(0),
        ),
        (
            game(
                "6nk/6pp/8/8/8/8/6PP/1QR3NK w - - 0 1",
                "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1",
            ),
            ReportedScore::Centipawns(0),
        ),
        // The same mate in two, with just enough time and with too little.
        (
            game("7k/8/8/8/8/8/R7/1R2K3 w - - 97 80", ""),
            ReportedScore::Mate(2),
        ),
        (
            game("7k/8/8/8/8/8/R7/1R2K3 w - - 98 80", ""),
            ReportedScore::Centipawns(0),
        ),
    ];
    for (game, expected) in cases {
        assert_eq!(
            reported_score(&engine.search(&game, Limits::to_depth(8))),
            expected,
            "{}",
            fen::write(game.position())
        );
    }
}

#[test]
fn every_code_path_searches_the_same_tree_every_time() {
    for use_network in [true, false] {
        let mut counts = Vec::new();
        for path in CodePath::available() {
            let mut engine = Engine::on_path(path).unwrap();
            engine.set(Setting::UseNetwork(use_network)).unwrap();
            counts.extend([(); 2].map(|()| bench::signature(&mut engine, 7)));
        }
        assert!(
            counts[0] > 10_000 && counts.iter().all(|&count| count == counts[0]),
            "{counts:?}"
        );
    }
}

#[test]
fn limits_are_kept() {
    let (mut engine, game) = (engine_with(&[]), game(KIWIPETE, ""));
    for nodes in [0, 1, 700, 20_000] {
        let answer = engine.search(
            &game,
            Limits {
                nodes: Some(nodes),
                ..Limits::default()
            },
        );
        assert_eq!(
            (answer.analysis.nodes, answer.best.is_some()),
            (nodes, true)
        );
    }
    let moves = ["a3", "Kd1"]
        .map(|text| san::parse(game.position(), text).unwrap())
        .to_vec();
    let answer = engine.search(
        &game,
        Limits {
            moves: moves.clone(),
            ..Limits::to_depth(6)
        },
    );
    assert!(moves.contains(&answer.best.unwrap()) && answer.analysis.lines[0].depth == 6);
}

#[test]
fn several_lines_are_distinct_ordered_and_of_one_depth() {
    let mut engine = engine_with(&[Setting::MultiPv(5), Setting::Threads(2)]);
    let lines = engine
        .search(
            &Game::default(),
            Limits {
                nodes: Some(60_000),
                ..Limits::default()
            },
        )
        .analysis
        .lines;
    assert_eq!(lines.len(), 5);
    assert!(lines.is_sorted_by_key(|line| -line.score));
    for (index, line) in lines.iter().enumerate() {
        assert!(line.depth == lines[0].depth && line.bound == Bound::Exact);
        assert!(
            lines[..index]
                .iter()
                .all(|better| better.best() != line.best())
        );
    }
}

#[test]
fn full_skill_beats_no_skill() {
    let (mut engines, mut game) = (
        [engine_with(&[Setting::SkillLevel(0)]), engine_with(&[])],
        Game::default(),
    );
    while game.ending().is_none() {
        let answer = engines[game.moves().len() % 2].search(
            &game,
            Limits {
                nodes: Some(10_000),
                ..Limits::default()
            },
        );
        game.play(answer.best.unwrap());
    }
    assert_eq!(game.ending().unwrap().to_string(), "Checkmate: Black wins");
}

#[test]
fn a_hit_rate_is_kept_for_each_place_that_counts() {
    use cavalcade::search::hit_rates::{count, take};
    assert_eq!((0..8).filter(|number| count(number % 4 == 0)).count(), 2);
    assert!(count(true));
    let rates = take();
    assert!(rates[0].ends_with(": 2 of 8, 25.00%") && rates[0].contains("search.rs:"));
    assert!(rates[1].ends_with(": 1 of 1, 100.00%") && take().is_empty());
}
