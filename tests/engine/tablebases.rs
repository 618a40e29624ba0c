//! What the tables say, and what the engine and the library make of it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use cavalcade::chess::{Color, Game, Move, Piece, PieceKind, Position, Setup};
use cavalcade::notation::fen;
use cavalcade::platform::Random;
use cavalcade::tablebase::{Outcome, RankedMoves, Tablebases, Wdl};
use cavalcade::{ProbeErrorKind, TablebaseOutcome};

use crate::support::*;

/// Some endings whose every move leads to another of them.
const COMPLETE: [&str; 9] = [
    "KQvK", "KRvK", "KPvK", "KBvK", "KQvKQ", "KRvKR", "KBNvK", "KNNvK", "KRRvK",
];

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("syzygy")
}

/// A new folder with copies of these fixtures.
pub fn folder_of(name: &str, files: &[impl AsRef<Path>]) -> PathBuf {
    let folder = scratch_folder(name);
    for file in files {
        std::fs::copy(fixtures().join(file), folder.join(file)).unwrap();
    }
    folder
}

pub fn open(folder: &Path) -> Tablebases {
    Tablebases::open(folder.as_os_str()).0.unwrap()
}

/// A position of the ending with this name, with either side as White.
pub fn random_ending(name: &str, random: &mut Random) -> Position {
    loop {
        let mut setup = Setup::empty();
        let mut color = *random.choose(&Color::BOTH).unwrap();
        for letter in name.chars() {
            match PieceKind::from_letter(letter) {
                Some(kind) => setup.pieces[random.below(64)] = Some(Piece::new(color, kind)),
                None => color = !color,
            }
        }
        match setup.into_position() {
            Ok(position) if position.occupied().len() as usize == name.len() - 1 => {
                return position;
            }
            _ => {}
        }
    }
}

pub fn facts(tables: &Tablebases, position: &Position) -> (Option<Wdl>, Option<u32>) {
    let wdl = tables.wdl(position).ok();
    let dtz = wdl.and_then(|wdl| tables.dtz(position, wdl).ok());
    (wdl, dtz.map(|dtz| dtz.plies))
}

fn rank(tables: &Tablebases, game: &Game) -> RankedMoves {
    let moves = game.position().legal_moves();
    tables.rank(game, &moves, true, None).unwrap()
}

pub fn at_count(start: &Position, count: u32) -> Game {
    let text = fen::write(start).replace(" 0 1", &format!(" {count} 99"));
    Game::new(position(&text))
}

pub fn search(folder: &Path, commands: &str) -> String {
    let (folder, commands) = (folder.display(), commands.replace("; ", "\n"));
    output(
        &[],
        format!("setoption name SyzygyPath value {folder}\n{commands}"),
    )
}

/// The scores of the last `count` lines.
pub fn last_scores(text: &str, count: usize) -> Vec<&str> {
    let lines = lines_starting(text, "info depth");
    let scores = lines[lines.len() - count..]
        .iter()
        .enumerate()
        .map(|(index, line)| {
            let (_, rest) = line
                .split_once(&format!("multipv {} score ", index + 1))
                .unwrap();
            rest.split_once(" nodes").unwrap().0
        });
    scores.collect()
}

#[test]
fn lines_are_ranked_by_the_tables() {
    let rook_attacked = "position fen 8/8/8/8/8/8/2k5/K2R4 w";
    let text = search(
        &fixtures(),
        &format!("setoption name MultiPV value 14; {rook_attacked}; go depth 2"),
    );
    let scores = last_scores(&text, 14);
    let mates = scores[..10]
        .iter()
        .map(|it| it.strip_prefix("mate ").unwrap().parse::<u32>().unwrap());
    assert!(mates.is_sorted() && scores[10..] == ["cp 0"; 4], "{text}");
    let lines = "setoption name MultiPV value 4; position fen 8/8/4k3/8/8/3K4/4P3/8 w; go depth 4";
    let text = search(&fixtures(), lines);
    let scores = last_scores(&text, 4);
    assert!(
        scores[0].starts_with("cp 199") && scores[3] == "cp 0",
        "{text}"
    );
}

#[test]
fn the_fifty_move_count_and_repetitions_are_respected() {
    let tables = open(&fixtures());
    // Mate takes 29 plies.
    let start = position("8/8/8/4k3/8/8/R7/K7 w");
    let at = |count| rank(&tables, &at_count(&start, count));
    assert_eq!(at(71).moves[0].outcome, Some(Outcome::Win));
    assert_eq!(at(72).moves[0].outcome, Some(Outcome::Draw));
    let best_distances = |game: &Game| {
        let distance = |mv| facts(&tables, &game.position().after(mv)).1.unwrap();
        Vec::from_iter(rank(&tables, game).best(1).map(distance))
    };
    // Here the distance is to the mate, so only the quickest moves will ever do.
    assert!(best_distances(&Game::new(start)).iter().all(|&it| it == 28));
    let rooks = "8/8/8/4k3/8/8/RR6/K7 w";
    let free = best_distances(&game(rooks, ""));
    let quickest = best_distances(&game(rooks, "Rc2 Ke6 Rcb2 Ke5"));
    assert!(quickest.iter().all(|it| Some(it) == free.iter().min()));
    assert!(free.len() > quickest.len());
}

/// Whether the winner can force a zeroing move or mate within `plies`, found with no distances.
fn zeroes_within(tables: &Tablebases, position: &Position, wdl: Wdl, plies: u32) -> bool {
    let mut in_time = position.legal_moves().into_iter().map(|mv| {
        let next = position.after(mv);
        plies > 0
            && tables.wdl(&next) == Ok(-wdl)
            && (mv.is_zeroing() || zeroes_within(tables, &next, -wdl, plies - 1))
    });
    if wdl == Wdl::Win {
        in_time.any(|it| it)
    } else {
        in_time.all(|it| it)
    }
}

#[test]
fn a_distance_that_is_one_ply_short_does_not_change_the_result() {
    let short = "8/k4K2/2p5/8/8/8/7P/8 w - - 98 1";
    let text = search(&fixtures(), &format!("position fen {short}; go depth 6"));
    assert_eq!(last_scores(&text, 1), ["cp 0"]);

    let (tables, mut random) = (open(&fixtures()), Random::new(5));
    let (mut exact, mut rounded) = (0, 0);
    for name in ["KPvKP", "KPvK", "KRRvK", "KRvKR"].repeat(400) {
        let start = random_ending(name, &mut random);
        let (Some(wdl), Some(plies @ 2..=4)) = facts(&tables, &start) else {
            continue;
        };
        let is_in_time = zeroes_within(&tables, &start, wdl, plies);
        *(if is_in_time { &mut exact } else { &mut rounded }) += 1;
        for (left, is_in_time) in [(plies - 1, false), (plies, is_in_time), (plies + 1, true)] {
            let game = at_count(&start, 100 - left);
            let best = rank(&tables, &game).moves[0];
            let result = Outcome::of(if is_in_time { wdl } else { Wdl::Draw }, true);
            let place = fen::write(game.position());
            assert_eq!(best.outcome, Some(result), "{place}");
        }
    }
    assert!(exact > 20 && rounded > 20, "{exact} and {rounded}");
}

#[test]
fn a_ply_that_there_is_no_time_to_settle_is_left_open() {
    let game = Game::new(position("8/k4K2/2p5/8/8/8/7P/8 w - - 98 1"));
    let moves = game.position().legal_moves();
    let ranked = open(&fixtures()).rank(&game, &moves, true, Some(Duration::ZERO));
    assert_eq!(ranked.unwrap().moves[0].outcome, None);
}

#[test]
fn the_fifty_move_rule_can_be_left_out() {
    let off = "setoption name Syzygy50MoveRule value false";
    for (rest, score) in [
        ("w - - 80", "19872"),
        ("b - - 80", "-19872"),
        ("w - - 99", "19872"),
    ] {
        let go = format!("position fen 8/8/8/4k3/8/8/8/KBN5 {rest} 99; go depth 3");
        let [with, without] = [&go, &format!("{off}; {go}")].map(|it| search(&fixtures(), it));
        assert_eq!(last_scores(&with, 1), ["cp 0"]);
        assert_eq!(last_scores(&without, 1), [format!("cp {score}")]);
    }
    let outcomes =
        |has_rule| [Wdl::BlessedLoss, Wdl::CursedWin].map(|it| Outcome::of(it, has_rule));
    assert_eq!(outcomes(true), [Outcome::Draw; 2]);
    assert_eq!(outcomes(false), [Outcome::Loss, Outcome::Win]);
}

#[test]
fn results_alone_keep_every_win() {
    let names = [&COMPLETE[..], &["KRvKN", "KNvK"]].concat();
    let files = Vec::from_iter(names.iter().map(|name| format!("{name}.rtbw")));
    let folder = folder_of("tb-results", &files);
    let (tables, mut random) = (open(&folder), Random::new(16));
    let positions = names
        .iter()
        .cycle()
        .map(|it| random_ending(it, &mut random));
    for won in positions
        .filter(|it| tables.wdl(it) == Ok(Wdl::Win))
        .take(1300)
    {
        for mv in rank(&tables, &Game::new(won)).best(1) {
            let result = tables.wdl(&won.after(mv));
            assert_eq!(result, Ok(Wdl::Loss), "{}", fen::write(&won));
        }
    }
}

#[test]
fn a_missing_table_hides_only_the_moves_that_need_it() {
    let outcome = |files: &[&str], start: &str, mv: &str| {
        let ranked = rank(&open(&folder_of("tb-missing", files)), &game(start, ""));
        let mv = game(start, mv).moves()[0];
        assert!(ranked.best(1).any(|it| it == mv), "{start}");
        ranked.of(mv).unwrap().outcome
    };
    let pawn_alone = ["KPvK.rtbw", "KPvK.rtbz"];
    assert_eq!(outcome(&pawn_alone, "8/4P3/8/8/8/8/k7/4K3 w", "e8=Q"), None);
    let no_knight = ["KRvK.rtbw", "KRvK.rtbz", "KQvKQ.rtbw"];
    assert_eq!(
        outcome(&no_knight, "7k/8/8/8/n7/8/8/R3K3 w", "Rxa4"),
        Some(Outcome::Win)
    );
}

#[test]
fn published_tables_agree_with_themselves() {
    let (tables, mut random) = (open(&fixtures()), Random::new(1));
    let en_passant = [
        "8/8/8/8/pP6/8/k7/3K4 b - b3",
        "8/8/8/3pP3/8/8/8/k1K5 w - d6",
    ]
    .map(position);
    let names = [&COMPLETE[..], &["KPvKP", "KPPvK"]].concat().repeat(300);
    let endings = names.iter().map(|name| random_ending(name, &mut random));
    for position in endings.chain(en_passant) {
        let moves = position.legal_moves();
        let after = |mv: Move| {
            let (wdl, dtz) = facts(&tables, &position.after(mv));
            let plies = if mv.is_zeroing() {
                1
            } else {
                dtz.unwrap() as i32 + 1
            };
            (
                -wdl.unwrap(),
                if wdl == Some(Wdl::Loss) {
                    -plies
                } else {
                    plies
                },
            )
        };
        let Some((best, plies)) = moves.into_iter().map(after).max() else {
            continue;
        };
        let (wdl, dtz) = facts(&tables, &position);
        assert_eq!(wdl, Some(best), "{}", fen::write(&position));
        assert!(best == Wdl::Draw || dtz.unwrap().abs_diff(plies.unsigned_abs()) <= 1);
    }
}

/// The values are python-chess's.
#[test]
fn the_library_gives_results_and_distances() {
    use TablebaseOutcome::{Draw, Loss, Win};
    let tables = cavalcade::Tablebases::open(fixtures()).unwrap();
    for (text, outcome, plies) in [
        ("8/8/8/4k3/8/8/8/KBN5 w", Win, 58),
        ("8/8/8/4k3/8/8/8/KBN5 b", Loss, -59),
        ("8/8/8/8/8/1k6/7r/1K6 b", Win, 1),
        ("8/8/8/8/8/1k6/8/1K5r w", Loss, -1),
        ("8/8/8/4k3/8/8/8/K7 w", Draw, 0),
        ("8/8/8/4k3/8/8/8/KNN5 w", Draw, 0),
        ("8/8/8/8/pP6/8/k7/3K4 b - b3", Win, 1),
        ("8/8/8/3pP3/8/8/8/k1K5 w - d6", Win, 1),
        ("8/k4K2/2p5/8/8/8/7P/8 w", Win, 3),
        ("8/8/4k3/8/8/8/P1P5/K7 b", Loss, -2),
    ] {
        let position = text.parse().unwrap();
        let found = (tables.probe_wdl(&position), tables.probe_dtz(&position));
        assert_eq!(found, (Ok(outcome), Ok(plies)), "{text}");
    }
    let folder = folder_of("tb-library", &["KRvKN.rtbw", "KRvK.rtbw"]);
    let tables = cavalcade::Tablebases::open(folder).unwrap();
    for (text, kind, cause) in [
        (
            "4k3/8/8/8/8/8/8/R3K3 w Q",
            ProbeErrorKind::Castling,
            "castle",
        ),
        (
            "4k3/pp6/8/8/8/8/8/R3K3 w",
            ProbeErrorKind::TooManyPieces,
            "4 men",
        ),
        (
            "3qk3/8/8/8/8/8/8/R3K3 w",
            ProbeErrorKind::MissingTable,
            "KQvKR.rtbw",
        ),
        (
            "8/6n1/1K6/8/4R3/8/1k6/8 w",
            ProbeErrorKind::MissingTable,
            "KRvKN.rtbz",
        ),
    ] {
        let error = tables.probe_dtz(&text.parse().unwrap()).unwrap_err();
        assert!(
            error.kind() == kind && error.to_string().contains(cause),
            "{error}"
        );
    }
    let refusal = cavalcade::Tablebases::open("no such folder").unwrap_err();
    assert!(refusal.to_string().contains("no such folder"));
}
