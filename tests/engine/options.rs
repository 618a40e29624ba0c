//! The settings and commands that users bring from other engines.

use std::time::Duration;

use cavalcade::chess::Game;
use cavalcade::engine::Setting;
use cavalcade::search::Limits;

use crate::searching::*;
use crate::support::*;

#[test]
fn commands_on_the_command_line_need_no_quotes() {
    let unquoted = |line: &str| output(&line.split(' ').collect::<Vec<_>>(), "");
    assert!(unquoted("go perft 2").ends_with("Nodes searched: 400\n\n"));
    assert!(output(&["go perft", "2", "isready"], "").ends_with(": 400\n\nreadyok\n"));
    assert!(unquoted(&format!("position fen {KIWIPETE} go perft 1")).contains("searched: 48\n"));
    assert!(unquoted("setoption name Threads value 2 go perft 1").contains("threads 2,"));
    let text = unquoted("setoption name Debug Log File value no/such/log isready");
    assert!(text.contains("cannot open no/such/log:") && text.ends_with("\nreadyok\n"));
    assert!(unquoted("help").contains("Usage: "));
}

#[test]
fn a_weakened_analysis_has_its_lines_in_order_at_one_depth() {
    let mut engine = engine_with(&[Setting::SkillLevel(3), Setting::MultiPv(3)]);
    let mut moves = Vec::new();
    for _ in 0..30 {
        let answer = engine.search(&Game::default(), Limits::to_depth(4));
        let lines = answer.analysis.lines;
        assert_eq!(Vec::from_iter(lines.iter().map(|line| line.depth)), [4; 3]);
        assert!(lines.is_sorted_by_key(|line| -line.score));
        moves.push(lines.iter().any(|line| Some(line.best()) == answer.best));
    }
    assert!(moves.contains(&false), "the move was never weakened");
}

#[test]
fn stockfish_s_ratings_are_taken_and_its_highest_is_full_strength() {
    assert_eq!(output(&["setoption name UCI_Elo value 1320"], ""), "");
    let answer = |options: &str| {
        let text = output(&[], format!("{options}\ngo nodes 20000"));
        assert!(!text.contains("info string"), "{text}");
        text.rsplit(" pv ").next().unwrap().to_owned()
    };
    let top = "setoption name UCI_LimitStrength value true\nsetoption name UCI_Elo value 3190";
    assert_eq!(answer(top), answer(""));
}

#[test]
fn a_network_set_again_is_loaded_only_if_its_file_has_changed() {
    use cavalcade::eval::network::{FILE, format::NetworkFile};
    let path = scratch_folder("changed-network").join("net");
    let mut network = NetworkFile::from_bytes(FILE).unwrap();
    network.output_biases.fill(1000);
    std::fs::write(&path, network.to_bytes()).unwrap();
    let setting = [Setting::EvalFile(path.clone())];
    let search = |engine: &mut cavalcade::engine::Engine| {
        let analysis = engine
            .search(&Game::default(), Limits::to_depth(6))
            .analysis;
        (analysis.nodes, analysis.lines)
    };
    let (mut engine, mut undisturbed) = (engine_with(&setting), engine_with(&setting));
    let first = search(&mut engine);
    assert_eq!(first, search(&mut undisturbed));
    engine.set(setting[0].clone()).unwrap();
    assert_eq!(search(&mut engine), search(&mut undisturbed));

    // The same length and the same date.
    let date = path.metadata().unwrap().modified().unwrap();
    network.output_biases.fill(-1000);
    std::fs::write(&path, network.to_bytes()).unwrap();
    let file = std::fs::File::options().write(true).open(&path).unwrap();
    file.set_modified(date).unwrap();
    engine.set(setting[0].clone()).unwrap();
    let changed = search(&mut engine);
    assert!(changed != first && changed == search(&mut engine_with(&setting)));
}

#[test]
fn flip_gives_the_position_to_the_other_side() {
    let fen = "r3k2r/8/8/3pP3/8/8/8/RN2K2R w Kq d6 0 9";
    let text = output(&[], format!("position fen {fen}\nflip\nd\nflip\nd\nhelp"));
    let flipped = "Fen: rn2k2r/8/8/8/3Pp3/8/8/R3K2R b Qk d3 0 9";
    assert_eq!(
        lines_starting(&text, "Fen: "),
        [flipped, &format!("Fen: {fen}")]
    );
    assert!(text.contains("\n  flip  "));
}

#[test]
fn the_log_s_lines_carry_the_time() {
    let log = scratch_folder("timed-log").join("log");
    let set = format!("setoption name Debug Log File value {}", log.display());
    output(&[], format!("{set}\ngo movetime 60"));
    let text = std::fs::read_to_string(log).unwrap();
    let times = text.lines().map(|line| line.split_once(' ').unwrap().0);
    let times: Vec<_> = times.collect();
    for time in &times {
        assert_eq!(
            time.replace(char::is_numeric, "0"),
            "0000-00-00T00:00:00.000Z"
        );
    }
    assert!(times.is_sorted() && "2026" < times[0] && times[0] < times[times.len() - 1]);
}

#[test]
#[should_panic(expected = "hangs before")]
fn a_test_that_waits_for_a_line_in_vain_fails() {
    let mut client = Client::new();
    client.patience = Duration::from_millis(50);
    client.ask("go infinite", "bestmove");
}

#[test]
#[should_panic(expected = "the program hangs")]
fn a_test_whose_program_never_ends_fails() {
    run_within(Duration::from_millis(50), &["go depth 100"], "");
}
