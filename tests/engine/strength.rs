use std::collections::HashSet;

use cavalcade::chess::{Color, Ending, Game};
use cavalcade::engine::{Engine, Setting};

use crate::searching::*;
use crate::support::*;

fn rated(elo: u32) -> Engine {
    engine_with(&[Setting::LimitStrength(true), Setting::Elo(elo)])
}

fn play_out(mut game: Game, mut players: [(&mut Engine, u64); 2]) -> Ending {
    loop {
        if let Some(ending) = game.ending() {
            return ending;
        }
        let (engine, limit) = &mut players[game.position().side_to_move().index()];
        game.play(engine.search(&game, nodes(*limit)).best.unwrap());
    }
}

#[test]
fn every_level_mates_a_bare_king() {
    let starts = ["8/8/8/4k3/8/8/8/R3K3 w - -", "8/8/8/4k3/8/8/8/1Q2K3 w - -"];
    let levels = (0..20).map(|level| engine_with(&[Setting::SkillLevel(level)]));
    let mut defender = engine_with(&[]);
    for (index, mut engine) in levels.chain([1350, 2850].map(rated)).enumerate() {
        for start in starts {
            let players = [(&mut engine, 1_000_000), (&mut defender, 2000)];
            let winner = play_out(game(start, ""), players).winner();
            assert_eq!(winner, Some(Color::White), "{index}: {start}");
        }
    }
}

#[test]
fn a_low_level_analyses_on_and_its_lines_stay_true() {
    for option in ["Skill Level value 0", "UCI_LimitStrength value true"] {
        let mut client = Client::new();
        let setup = format!("setoption name {option}\nposition fen {KIWIPETE}\ngo infinite");
        client.ask(&setup, "info depth 7 ");
        let rest = client.ask("stop", "bestmove");
        let depths = lines_starting(&rest, "info depth ").into_iter();
        let mut depths = depths.map(|line| line.split(' ').nth(2).unwrap().parse::<u32>().unwrap());
        assert!(depths.all(|depth| depth >= 7), "{rest}");
    }
}

#[test]
fn the_move_played_after_analysis_is_still_weakened() {
    let mut client = Client::new();
    client.ask("setoption name Skill Level value 0\nisready", "readyok");
    // Only one move takes the queen.
    let position = "position startpos moves e2e4 e7e5 g1f3 d8h4";
    let answers = (0..40).map(|_| {
        client.ask(&format!("{position}\ngo infinite"), "info depth 3 ");
        let answer = client.ask("stop", "bestmove");
        lines_starting(&answer, "bestmove")[0][..13].to_owned()
    });
    assert!(answers.collect::<HashSet<_>>().len() > 1);
}

#[test]
fn a_search_to_a_depth_reaches_it_and_ends_with_the_line_played() {
    let text = output(&["setoption name Skill Level value 0", "go depth 6"], "");
    let line = lines_starting(&text, "info depth").pop().unwrap();
    let best = &lines_starting(&text, "bestmove ")[0][9..13];
    assert!(text.contains("info depth 6 ") && line.contains(&format!(" pv {best}")));
}

#[test]
fn a_rating_costs_the_same_nodes_whatever_the_allowance_and_the_threads() {
    let cost = |elo, threads, allowance| {
        let mut engine = rated(elo);
        engine.set(Setting::Threads(threads)).unwrap();
        let answer = engine.search(&Game::default(), nodes(allowance));
        answer.analysis.nodes
    };
    assert_eq!(cost(2000, 1, 1_000_000), cost(2000, 3, 1_000_000_000));
    assert!(cost(1350, 1, 1_000_000) < cost(2500, 1, 1_000_000));
}

#[test]
fn a_rating_does_nothing_until_strength_is_limited() {
    let search = |settings| {
        let answer = engine_with(settings).search(&Game::default(), nodes(20_000));
        answer.analysis.lines
    };
    assert_eq!(search(&[Setting::Elo(1350)]), search(&[]));
}

#[test]
fn the_highest_rating_beats_the_lowest() {
    let players = [(&mut rated(1350), 20_000), (&mut rated(2850), 20_000)];
    let winner = play_out(Game::default(), players).winner();
    assert_eq!(winner, Some(Color::Black));
}
