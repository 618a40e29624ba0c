//! Searches on many threads.

use cavalcade::chess::Game;
use cavalcade::engine::{Engine, Report, Setting};
use cavalcade::platform::CodePath;
use cavalcade::search::Limits;

use crate::searching::*;
use crate::support::*;

/// All that two searches in a row report, but the time.
fn transcript(path: CodePath, threads: usize, lines: usize, limits: &Limits) -> Vec<String> {
    let (mut engine, mut game) = (Engine::on_path(path).unwrap(), game(KIWIPETE, ""));
    for setting in [
        Setting::Threads(threads),
        Setting::Repeatable(true),
        Setting::Hash(1),
        Setting::MultiPv(lines),
    ] {
        engine.set(setting).unwrap();
    }
    let mut told = Vec::new();
    while game.moves().len() < 2 {
        engine.start(&game, limits.clone());
        for report in engine.reports() {
            let (analysis, best) = match report {
                Report::Analysis(it) if it.lines[0].bound == cavalcade::tt::Bound::Exact => {
                    (it, None)
                }
                Report::Finished(answer) => (answer.analysis, answer.best),
                _ => continue,
            };
            told.push(format!(
                "{} {} {:?} {best:?}",
                analysis.nodes, analysis.permille_full, analysis.lines
            ));
            if let Some(mv) = best {
                game.play(mv);
                break;
            }
        }
    }
    told
}

/// The runs overlap, so each is the others' load.
#[test]
fn a_repeatable_search_repeats_on_every_path() {
    let mate = Limits {
        mate: Some(4),
        ..nodes(60_000)
    };
    for (threads, lines, limits) in [
        (2, 1, Limits::to_depth(9)),
        (4, 3, nodes(30_001)),
        (7, 1, nodes(50_000)),
        (10, 1, nodes(50_000)),
        (3, 1, mate),
    ] {
        let runs: Vec<_> = std::thread::scope(|scope| {
            let paths = CodePath::available().into_iter().cycle().take(4);
            let limits = &limits;
            let runs: Vec<_> = paths
                .map(|path| scope.spawn(move || transcript(path, threads, lines, limits)))
                .collect();
            runs.into_iter().map(|run| run.join().unwrap()).collect()
        });
        assert!(
            runs[0].len() > 6 && runs.iter().all(|run| *run == runs[0]),
            "{threads} threads"
        );
    }
}

#[test]
fn bench_has_a_signature_for_each_number_of_threads() {
    let signature = |arguments: &str| {
        let text = printed(&arguments.split(' ').collect::<Vec<_>>(), "");
        text.lines()
            .last()
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .to_owned()
    };
    let [one, three] = ["bench 16 1 5", "bench 16 3 5 --repeatable"].map(signature);
    assert_eq!(signature("bench 5 --repeatable"), one);
    assert_eq!(signature("bench --depth 5 --threads 3 --repeatable"), three);
    assert_ne!(one, three);
}

#[test]
fn a_node_limit_is_exact_on_any_threads() {
    for (threads, is_repeatable) in [(2, false), (32, false), (5, true), (32, true)] {
        let mut engine = engine_with(&[
            Setting::Threads(threads),
            Setting::Repeatable(is_repeatable),
        ]);
        for limit in [0, 1, 33, 100_000] {
            let answer = engine.search(&Game::default(), nodes(limit));
            assert_eq!(
                (answer.analysis.nodes, answer.best.is_some()),
                (limit, true)
            );
        }
    }
}

#[test]
fn no_thread_works_past_the_depth_limit() {
    let mut engine = engine_with(&[Setting::Threads(2), Setting::Repeatable(true)]);
    // Only with a deeper search in the table is the thread that works ahead likely to finish first.
    let openings = ["", "e4", "d4", "c4", "Nf3", "b3", "g3"].map(|mv| game("", mv));
    for game in openings.into_iter().chain([game(KIWIPETE, "")]) {
        for depth in (1..=10).rev() {
            let answer = engine.search(&game, Limits::to_depth(depth));
            assert_eq!(answer.analysis.lines[0].depth, depth);
        }
    }
}

/// The first thread reports each depth that it knows of, but another may finish one at the very end.
#[test]
fn several_lines_come_from_the_thread_that_went_deepest() {
    let mut engine = engine_with(&[
        Setting::Threads(3),
        Setting::Repeatable(true),
        Setting::MultiPv(2),
    ]);
    let gains = (1..=300).map(|step| {
        engine.new_game();
        engine.start(&Game::default(), nodes(500 + 23 * step));
        let mut reported = 0;
        loop {
            match engine.reports().recv().unwrap() {
                Report::Analysis(it) if it.lines.len() == 2 => reported = it.lines[0].depth,
                Report::Finished(answer) => break answer.analysis.lines[1].depth.cmp(&reported),
                _ => {}
            }
        }
    });
    let gains: Vec<_> = gains.collect();
    assert!(gains.iter().all(|it| it.is_ge()) && gains.iter().any(|it| it.is_gt()));
}

/// Threads that all searched the same tree would need eight times the nodes.
#[test]
fn eight_threads_divide_the_work() {
    let [one, eight] = [1, 8].map(|threads| {
        let mut engine = engine_with(&[Setting::Threads(threads), Setting::Repeatable(true)]);
        let openings = ["e4", "d4", "c4", "Nf3", "b3", "g3"].map(|mv| {
            let game = game("", mv);
            engine.search(&game, Limits::to_depth(12)).analysis.nodes
        });
        openings.iter().sum::<u64>()
    });
    assert!(eight < 4 * one, "{eight} nodes, against {one}");
}

#[test]
fn many_threads_stop_ponder_and_keep_time_in_either_mode() {
    for is_repeatable in [false, true] {
        let mut client = Client::new();
        client.ask(&format!("setoption name Threads value 64\nsetoption name Repeatable value {is_repeatable}\nisready"), "readyok");
        client.ask("go infinite", "info depth ");
        client.ask("stop", "bestmove");
        client.ask("go movetime 30", "bestmove");
        // A search that is over must still hold its answer back.
        let held =
            client.ask("go ponder depth 2", "info depth 2") + &client.ask("isready", "readyok");
        assert!(!held.contains("bestmove"), "{held}");
        client.ask("ponderhit", "bestmove");
    }
}

#[test]
fn a_new_game_on_many_threads_leaves_nothing_behind() {
    let settings = [
        Setting::Threads(3),
        Setting::Repeatable(true),
        Setting::Numa(false),
    ];
    let mut engine = engine_with(&settings);
    let [first, second] = [(); 2].map(|()| {
        engine.new_game();
        engine
            .search(&Game::default(), Limits::to_depth(9))
            .analysis
    });
    assert_eq!((first.nodes, first.lines), (second.nodes, second.lines));
}
