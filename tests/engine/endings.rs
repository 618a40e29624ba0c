//! What the built-in tables give with no set-up: results, lines to the mate, and mates that are kept.

use cavalcade::chess::{Game, Move, Position};
use cavalcade::engine::ReportedScore::{Centipawns, Mate};
use cavalcade::engine::{Answer, ReportedScore, Setting};
use cavalcade::notation::{coordinate, fen};
use cavalcade::platform::Random;
use cavalcade::search::{GameClock, Limits};
use cavalcade::tablebase::{Outcome, Tablebases, Wdl, built_in_mate, built_in_outcome};

use crate::searching::*;
use crate::support::*;
use crate::tablebases::{at_count, facts, fixtures, open, random_ending};

fn search(start: &str, limits: Limits) -> Answer {
    engine_with(&[]).search(&game(start, ""), limits)
}

fn all_endings() -> Vec<String> {
    let files = fixtures()
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().file_name());
    let names = files.filter_map(|it| Some(it.to_str()?.strip_suffix(".rtbw")?.to_owned()));
    let mut names = Vec::from_iter(names);
    names.sort();
    assert_eq!(names.len(), 35);
    names
}

fn result_of(score: ReportedScore) -> Option<Outcome> {
    match score {
        Mate(1..) | Centipawns(19_872..) => Some(Outcome::Win),
        Mate(_) | Centipawns(..=-19_872) => Some(Outcome::Loss),
        Centipawns(level) => (level == 0).then_some(Outcome::Draw),
        other => panic!("{other} is a new kind of score"),
    }
}

/// Each line ends in mate, and its score says how soon.
fn assert_lines_mate(game: &Game, answer: &Answer) {
    for line in &answer.analysis.lines {
        assert_honest(game, line);
        let end = line
            .moves
            .iter()
            .fold(*game.position(), |it, &mv| it.after(mv));
        let (plies, context) = (line.moves.len() as i32, fen::write(game.position()));
        assert!(
            end.is_checkmate() && line.score.is_win() == (plies % 2 == 1),
            "{context}: {line:?}"
        );
        if let Centipawns(score) = answer.analysis.reported_score(line) {
            assert_eq!(score.abs(), 20_000 - plies, "{context}");
        }
    }
}

/// Opening the folder verifies each file's checksum, which the program does not do for its copies.
#[test]
fn every_built_in_table_is_whole_and_sound() {
    let (on_disk, built_in, mut random) =
        (open(&fixtures()), Tablebases::built_in(), Random::new(1));
    let (_, messages) = Tablebases::open(fixtures().as_os_str());
    assert_eq!(messages, ["found 35 Syzygy tables of up to 4 men"]);
    for name in all_endings() {
        for _ in 0..100 {
            let position = random_ending(&name, &mut random);
            let found = facts(&built_in, &position);
            assert!(
                found.1.is_some() && found == facts(&on_disk, &position),
                "{name}"
            );
        }
    }
    assert_eq!(on_disk.take_messages(), [""; 0]);
}

#[test]
fn every_ending_has_its_result_and_every_win_a_line_to_the_mate() {
    let (tables, mut random) = (Tablebases::built_in(), Random::new(2));
    let mut engine = engine_with(&[Setting::Hash(1)]);
    for name in all_endings().iter().cycle().take(210) {
        let game = Game::new(random_ending(name, &mut random));
        if game.ending().is_some() {
            continue;
        }
        let (answer, wdl) = (
            engine.search(&game, nodes(2000)),
            tables.wdl(game.position()).unwrap(),
        );
        let context = fen::write(game.position());
        assert_eq!(
            result_of(reported_score(&answer)),
            Some(Outcome::of(wdl, true)),
            "{context}"
        );
        if wdl != Wdl::Draw {
            assert_lines_mate(&game, &answer);
        }
    }
}

#[test]
fn narrow_wins_are_kept_and_textbook_draws_are_level() {
    let answer = search("8/8/2R5/8/5k2/n7/4K3/8 w", nodes(100_000));
    assert_eq!(coordinate::write(answer.best.unwrap(), false), "e2d3");
    for drawn in ["8/Pk6/8/1N6/8/4K3/8/8 w", "k7/P7/2N5/1K6/8/8/8/8 w"] {
        let analysis = search(drawn, nodes(10_000)).analysis;
        assert_eq!(analysis.reported_score(&analysis.lines[0]), Centipawns(0));
        assert_eq!(analysis.chances(&analysis.lines[0]), [0, 1000, 0]);
    }
}

#[test]
fn a_lead_that_makes_no_progress_fades_and_one_that_does_is_kept() {
    let chances = |start| {
        let analysis = search(start, nodes(3_000_000)).analysis;
        analysis.chances(&analysis.lines[0])
    };
    for fortress in [
        "6k1/6p1/6P1/8/3K4/3B4/8/8 w",
        "R7/6k1/P4r2/8/8/8/4K3/8 w",
        "k7/1b6/8/3n4/8/8/4K3/7Q w",
        "8/3k4/1p1p1p1p/1P1P1P1P/8/3BK3/8/8 w",
    ] {
        assert!(chances(fortress)[1] >= 500, "{fortress}");
    }
    for won in ["1K6/1P1k4/8/8/8/8/r7/2R5 w", "8/8/5k2/8/2P5/2K5/r7/4R3 w"] {
        assert!(chances(won)[0] >= 900, "{won}");
    }
}

#[test]
fn the_horizon_and_the_fifty_move_count_hide_no_result() {
    // The pawn is lost past the horizon, whatever White plays, and two knights cannot mate.
    let answer = search("N6N/8/8/8/8/3k4/3P4/7K w", Limits::to_depth(1));
    assert_eq!(reported_score(&answer), Centipawns(0));
    assert!(answer.analysis.tablebase_hits > 0);
    let game = game("7k/8/8/3r4/8/1BN5/8/K7 w", "");
    let answer = engine_with(&[]).search(&game, Limits::to_depth(1));
    assert_lines_mate(&game, &answer);
    // The right to castle keeps the root out of the tables, and the count runs on after it.
    for (count, result) in [(10, Outcome::Win), (90, Outcome::Draw)] {
        let answer = search(
            &format!("8/8/8/4k3/8/8/8/R3K3 w Q - {count} 99"),
            Limits::to_depth(1),
        );
        assert_eq!(result_of(reported_score(&answer)), Some(result));
    }
    let mate_in_29_plies = position("8/8/8/4k3/8/8/R7/K7 w");
    let at =
        |count, has_rule| built_in_outcome(at_count(&mate_in_29_plies, count).position(), has_rule);
    assert_eq!(
        [at(71, true), at(72, true), at(72, false)],
        [Outcome::Win, Outcome::Draw, Outcome::Win].map(Some)
    );
}

#[test]
fn a_nearer_win_scores_higher() {
    for start in [
        "8/3k4/8/8/3K4/3BN3/8/8 w",
        "8/1K4r1/8/8/2k5/Q7/8/8 w",
        "8/8/8/4k3/8/8/1PP5/K7 b",
    ] {
        let game = game(start, "");
        let answer = engine_with(&[Setting::MultiPv(3)]).search(&game, Limits::to_depth(4));
        assert_lines_mate(&game, &answer);
        assert!(
            answer
                .analysis
                .lines
                .is_sorted_by(|one, next| one.score >= next.score)
        );
    }
    // The longest mates that there are with these men.
    for (start, moves) in [
        ("7K/6Q1/8/8/2k5/8/8/8 w", 10),
        ("8/8/8/8/8/2k5/1R6/K7 w", 16),
    ] {
        assert_eq!(
            reported_score(&search(start, Limits::to_depth(1))),
            Mate(moves)
        );
    }
}

#[test]
fn the_prover_and_the_lines_agree_on_the_quickest_mate() {
    let mut random = Random::new(4);
    for name in ["KQvK", "KRvK", "KBBvK", "KBNvK"].repeat(5) {
        let game = Game::new(random_ending(name, &mut random));
        let (outcome, plies) = built_in_mate(game.position()).unwrap();
        if outcome != Outcome::Draw && game.ending().is_none() {
            let answer = engine_with(&[]).search(&game, Limits::to_depth(1));
            assert_eq!(
                answer.analysis.lines[0].score.mate_plies(),
                Some(plies as usize),
                "{name}"
            );
        }
    }
}

#[test]
fn with_no_time_the_line_is_left_short_and_the_win_is_kept() {
    let limits = Limits {
        clock: Some(GameClock::default()),
        ..Limits::default()
    };
    let answer = search("8/3k4/8/8/3K4/3BN3/8/8 w", limits);
    assert_eq!(reported_score(&answer), Centipawns(19_872));
    assert_eq!(answer.analysis.lines[0].moves.len(), 1);
}

/// Plays until the engine has mated, and checks each mate that it announces against the last.
fn assert_mates_ever_sooner(
    start: Position,
    limit: u64,
    mut defend: impl FnMut(&Position) -> Move,
) {
    let (mut engine, mut game, mut announced) = (engine_with(&[]), Game::new(start), None);
    while game.ending().is_none() {
        if game.moves().len() % 2 == 1 {
            game.play(defend(game.position()));
            continue;
        }
        let answer = engine.search(&game, nodes(limit));
        assert_lines_mate(&game, &answer);
        let mate = answer.analysis.lines[0].score.mate_moves();
        assert!(
            announced.is_none() || mate.is_some() && mate < announced,
            "{}: {mate:?} after {announced:?}",
            fen::write(game.position())
        );
        announced = mate;
        game.play(answer.best.unwrap());
    }
    assert!(
        game.position().is_checkmate() && announced == Some(1),
        "{}",
        fen::write(&start)
    );
}

#[test]
fn wins_are_brought_home_and_an_announced_mate_only_gets_shorter() {
    let (tables, mut random) = (Tablebases::built_in(), Random::new(3));
    let longest = |position: &Position| tables.best_move(position, &|| true).unwrap();
    for start in ["8/8/8/8/Q4p2/3k4/8/4K3 w", "8/1K4r1/8/8/2k5/Q7/8/8 w"] {
        assert_mates_ever_sooner(position(start), 20_000, longest);
    }
    for name in [
        "KQvKR", "KRvKN", "KRvKB", "KQvKP", "KBNvK", "KRRvK", "KQPvK",
    ] {
        let mut starts = std::iter::repeat_with(|| random_ending(name, &mut random));
        let start = starts.find(|it| tables.wdl(it) == Ok(Wdl::Win)).unwrap();
        assert_mates_ever_sooner(start, 10_000, longest);
        assert_mates_ever_sooner(start, 10_000, |it| {
            *random.choose(&it.legal_moves()).unwrap()
        });
    }
}

#[test]
fn without_tables_a_queen_or_a_rook_still_mates() {
    let (tables, mut engine) = (
        Tablebases::built_in(),
        engine_with(&[Setting::SyzygyProbeLimit(0)]),
    );
    for start in ["8/8/8/4k3/8/8/8/R3K3 w", "8/8/8/4k3/8/8/8/1Q2K3 w"] {
        let mut game = game(start, "");
        while game.ending().is_none() {
            let answer = engine.search(&game, nodes(20_000));
            assert_eq!(answer.analysis.tablebase_hits, 0);
            game.play(answer.best.unwrap());
            if let Some(reply) = tables.best_move(game.position(), &|| true) {
                game.play(reply);
            }
        }
        assert!(game.position().is_checkmate(), "{start}");
    }
}

#[test]
fn eval_gives_the_tables_result_unless_they_are_off() {
    let last_row = |limit: u32, start: &str| {
        let script =
            format!("setoption name SyzygyProbeLimit value {limit}\nposition fen {start}\neval");
        lines_starting(&output(&[], script), "Final")[0].to_owned()
    };
    let (won, drawn) = ("4k3/8/4K3/4P3/8/8/8/8 b", "4k3/8/4P3/4K3/8/8/8/8 w");
    assert!(last_row(7, won).contains(" +200.00 ") && last_row(7, drawn).contains(" +0.00 "));
    assert!(!last_row(0, won).contains(" +200.00 "));
}
