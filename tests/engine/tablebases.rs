use std::io::Write;
use std::path::{Path, PathBuf};

use cavalcade::chess::{Color, Game, Piece, PieceKind, Position, Setup};
use cavalcade::notation::fen;
use cavalcade::platform::Random;
use cavalcade::tablebase::{Outcome, Tablebases, Wdl};

use crate::support::*;
use crate::table_writer::{QUEEN, ROOK, Solution};

/// A folder with these files, each made by the test's own solver for the name that it has.
fn folder_of(name: &str, files: &[&str]) -> PathBuf {
    let folder = scratch_folder(name);
    for file in files {
        let lower = file.to_lowercase();
        let solution = if lower.contains('q') { &QUEEN } else { &ROOK };
        let write = if lower.ends_with('w') {
            Solution::wdl_file
        } else {
            Solution::dtz_file
        };
        std::fs::write(folder.join(file), write(solution)).unwrap();
    }
    folder
}

fn open(folder: &Path) -> Tablebases {
    Tablebases::open(folder.as_os_str()).0.unwrap()
}

/// The published tables of three and four men, where they lie beside the checkout.
fn published_tables(test: &str) -> Option<Vec<PathBuf>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/syzygy");
    let Ok(files) = std::fs::read_dir(folder) else {
        // The test harness hides what `eprintln!` writes.
        let notice = format!("SKIPPED {test}: no tables in ../shared/data/syzygy\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
        return None;
    };
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    Some(paths)
}

fn copies_of<'a>(name: &str, paths: impl Iterator<Item = &'a PathBuf>) -> PathBuf {
    let folder = scratch_folder(name);
    for path in paths {
        let bytes = std::fs::read(path).unwrap();
        std::fs::write(folder.join(path.file_name().unwrap()), bytes).unwrap();
    }
    folder
}

/// A position of the ending that the file at `path` is named after, with either side as White.
fn random_ending(path: &Path, random: &mut Random) -> Position {
    let name = path.file_stem().unwrap().to_str().unwrap();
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

fn facts(tables: &Tablebases, position: &Position) -> (Option<Wdl>, Option<u32>) {
    let wdl = tables.wdl(position);
    (wdl, wdl.and_then(|wdl| tables.dtz(position, wdl)))
}

fn search(folder: &Path, commands: &str) -> String {
    let (folder, commands) = (folder.display(), commands.replace("; ", "\n"));
    output(
        &[],
        format!("setoption name SyzygyPath value {folder}\n{commands}"),
    )
}

/// The scores of the last `count` lines.
fn last_scores(text: &str, count: usize) -> Vec<&str> {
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
fn probes_agree_with_the_solver() {
    let tables = open(&folder_of("tb-solved", &["KRvK.rtbw", "KRvK.rtbz"]));
    for (side, decisive) in ROOK.positions.iter().zip([Wdl::Win, Wdl::Loss]) {
        for (position, plies) in side.iter().flatten().step_by(5) {
            let wdl = plies.map_or(Wdl::Draw, |_| decisive);
            assert_eq!(facts(&tables, position), (Some(wdl), plies.or(Some(0))));
        }
    }
    let with_black = position("8/8/8/8/8/1k6/7r/1K6 b");
    assert_eq!(facts(&tables, &with_black), (Some(Wdl::Win), Some(1)));
    assert_eq!(tables.wdl(&position("4k3/8/8/8/8/8/8/R3K3 w Q")), None);
}

/// `tools/cross.py` probes these on other systems.
#[test]
fn the_fixtures_are_what_the_solver_writes() {
    assert!(include_bytes!("../fixtures/syzygy/KRvK.rtbw")[..] == ROOK.wdl_file());
    assert!(include_bytes!("../fixtures/syzygy/KRvK.rtbz")[..] == ROOK.dtz_file());
}

#[test]
fn names_may_have_any_case_and_folders_any_name() {
    let folder = folder_of("tb-été 将棋", &["KQvK.RTBW", "kqvk.rtbz"]);
    let text = search(&folder, "position fen 8/8/8/4k3/8/8/Q7/K7 w; go depth 2");
    assert!(text.starts_with("info string found 1 Syzygy tables of up to 3 men\n"));
    assert_eq!(last_scores(&text, 1), ["cp 20000"]);
}

#[test]
fn a_bad_file_is_named_with_the_cause_and_left_out() {
    let sound = ROOK.wdl_file();
    let (cut, rest) = sound.split_at(sound.len() / 128 * 64 + 16);
    let cases = [
        ("KRvK.rtbw", cut.to_vec(), "truncated"),
        ("KRvK.rtbw", Vec::new(), "truncated"),
        (
            "KRvK.rtbw",
            [cut, &vec![0; rest.len()]].concat(),
            "unfinished",
        ),
        ("KRvK.rtbw", QUEEN.wdl_file(), "holds the table of KQvK"),
        (
            "KRvK.rtbw",
            ROOK.dtz_file(),
            "not a Syzygy table of that kind",
        ),
        ("KRvKN.rtbw", sound.clone(), "holds another ending's"),
        ("KPvK.rtbw", sound.clone(), "holds another ending's"),
        ("KRvK (1).rtbw", sound.clone(), "not named after an ending"),
    ];
    for (name, bytes, cause) in cases {
        let folder = folder_of("tb-bad", &["KQvK.rtbw"]);
        std::fs::write(folder.join(name), bytes).unwrap();
        let text = search(&folder, "position fen 8/8/8/4k3/8/8/R7/K7 w; go depth 3");
        for part in [
            &format!("{name}: {cause}"),
            "found 1 Syzygy",
            "tbhits 0",
            "bestmove",
        ] {
            assert!(text.contains(part), "{part} is not in {text}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_table_that_cannot_be_mapped_is_named_and_the_search_goes_on() {
    let folder = folder_of("tb-unmappable", &["KQvK.rtbw", "KRvK.rtbw"]);
    let file = std::fs::File::options()
        .write(true)
        .open(folder.join("KRvK.rtbw"));
    file.unwrap().set_len(8 << 30).unwrap();
    let output = std::process::Command::new("sh")
        .args([
            "-c",
            "ulimit -v 4000000; exec \"$@\"",
            "sh",
            env!("CARGO_BIN_EXE_cavalcade"),
        ])
        .arg(format!(
            "setoption name SyzygyPath value {}",
            folder.display()
        ))
        .args(["position fen 8/8/8/4k3/8/8/R7/K7 w", "go depth 3"])
        .output()
        .unwrap();
    std::fs::remove_dir_all(folder).unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        text.contains("KRvK.rtbw: cannot be mapped") && text.contains("bestmove"),
        "{text}"
    );
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn lines_are_ranked_by_the_tables() {
    let folder = folder_of("tb-lines", &["KRvK.rtbw", "KRvK.rtbz"]);
    let rook_attacked = "position fen 8/8/8/8/8/8/2k5/K2R4 w";
    let text = search(
        &folder,
        &format!("setoption name MultiPV value 14; {rook_attacked}; go depth 2"),
    );
    let scores = last_scores(&text, 14);
    assert_eq!(scores, [&["cp 20000"; 10][..], &["cp 0"; 4]].concat());
}

#[test]
fn the_fifty_move_count_and_repetitions_are_respected() {
    let tables = open(&folder_of("tb-count", &["KRvK.rtbw", "KRvK.rtbz"]));
    let rank = |game: &Game| tables.rank(game, &game.position().legal_moves()).unwrap();
    let at = |count: u32| Game::new(position(&format!("8/8/8/4k3/8/8/R7/K7 w - - {count} 99")));
    let plies = facts(&tables, at(0).position()).1.unwrap();
    assert_eq!(rank(&at(100 - plies)).moves[0].outcome, Some(Outcome::Win));
    assert_eq!(rank(&at(101 - plies)).moves[0].outcome, Some(Outcome::Draw));
    let repeated = game("8/8/8/4k3/8/8/R7/K7 w", "Rb2 Ke6 Ra2 Ke5");
    for mv in rank(&repeated).best(1) {
        assert_eq!(
            facts(&tables, &repeated.position().after(mv)).1,
            Some(plies - 1)
        );
    }
    assert!(rank(&at(0)).best(1).count() > rank(&repeated).best(1).count());
}

/// Checks that every move of the best rank keeps the win, in so many won positions.
fn assert_wins_are_kept(judge: &Tablebases, partial: &Tablebases, paths: &[&PathBuf], wins: usize) {
    let mut random = Random::new(16);
    let positions =
        std::iter::repeat_with(|| random_ending(paths[random.below(paths.len())], &mut random));
    for position in positions
        .filter(|it| judge.wdl(it) == Some(Wdl::Win))
        .take(wins)
    {
        let ranking = partial
            .rank(&Game::new(position), &position.legal_moves())
            .unwrap();
        for mv in ranking.best(1) {
            assert_eq!(
                judge.wdl(&position.after(mv)),
                Some(Wdl::Loss),
                "{}",
                fen::write(&position)
            );
        }
    }
}

#[test]
fn results_alone_keep_every_win() {
    let folder = folder_of("tb-results", &["KQvK.rtbw"]);
    assert_wins_are_kept(
        &open(&folder),
        &open(&folder),
        &[&folder.join("KQvK.rtbw")],
        300,
    );
    let Some(paths) = published_tables("results_alone_keep_every_win") else {
        return;
    };
    let results = paths
        .iter()
        .filter(|path| path.extension().unwrap() == "rtbw");
    let folder = copies_of("tb-published-results", results.clone());
    let four_men: Vec<_> = results
        .filter(|path| path.file_stem().unwrap().len() == 5)
        .collect();
    assert_wins_are_kept(
        &open(paths[0].parent().unwrap()),
        &open(&folder),
        &four_men,
        1000,
    );
    let text = search(
        &folder,
        "position fen 8/6n1/1K6/8/4R3/8/1k6/8 w; go depth 6",
    );
    assert!(
        text.contains("cp 20000") && !text.contains("bestmove e4e7"),
        "{text}"
    );
}

#[test]
fn a_missing_table_hides_only_the_moves_that_need_it() {
    let Some(paths) = published_tables("a_missing_table_hides_only_the_moves_that_need_it") else {
        return;
    };
    let only = |name: &str| {
        paths
            .iter()
            .filter(|path| path.file_stem().unwrap() == name)
            .cloned()
            .collect::<Vec<_>>()
    };
    let folder = copies_of("tb-pawn-alone", only("KPvK").iter());
    let text = search(&folder, "position fen 8/4P3/8/8/8/8/k7/4K3 w; go depth 5");
    assert!(text.contains("bestmove e7e8q"), "{text}");
    let folder = copies_of(
        "tb-no-knight",
        [only("KRvK"), only("KQvKQ")].concat().iter(),
    );
    let text = search(&folder, "position fen 7k/8/8/8/n7/8/8/R3K3 w; go depth 1");
    assert!(
        text.contains("cp 20000") && text.contains("bestmove a1a4"),
        "{text}"
    );
}

#[test]
fn published_tables_agree_with_themselves() {
    let Some(paths) = published_tables("published_tables_agree_with_themselves") else {
        return;
    };
    let folder = paths[0].parent().unwrap();
    let (tables, mut random) = (open(folder), Random::new(1));
    let en_passant = [
        "8/8/8/8/pP6/8/k7/3K4 b - b3",
        "8/8/8/3pP3/8/8/8/k1K5 w - d6",
    ]
    .map(position);
    let endings = paths
        .iter()
        .cycle()
        .take(3500)
        .map(|path| random_ending(path, &mut random));
    for position in endings.chain(en_passant) {
        let after = |mv| {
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
        let Some((best, plies)) = position.legal_moves().into_iter().map(after).max() else {
            continue;
        };
        let (wdl, dtz) = facts(&tables, &position);
        assert_eq!(wdl, Some(best), "{}", fen::write(&position));
        assert!(best == Wdl::Draw || dtz.unwrap().abs_diff(plies.unsigned_abs()) <= 1);
    }
    let lines = "setoption name MultiPV value 4; position fen 8/8/4k3/8/8/3K4/4P3/8 w; go depth 4";
    let text = search(folder, lines);
    let scores = last_scores(&text, 4);
    assert!(scores[0] == "cp 20000" && scores[3] == "cp 0", "{text}");
}

/// Returns whether the damage is of a kind that must never give a wrong answer.
fn damage(bytes: &mut Vec<u8>, other: &Path, round: usize, random: &mut Random) -> bool {
    let (length, point) = (bytes.len(), random.below(bytes.len()));
    match round % 5 {
        0 => bytes.truncate(point),
        1 => bytes[point..].fill(0),
        2 => *bytes = std::fs::read(other).unwrap(),
        3 => bytes[point / 512 * 512..length.min(point / 512 * 512 + 2048)].fill(0),
        _ => {
            for reach in [length, length.min(300), length.min(40)] {
                bytes[random.below(reach)] ^= 1 << random.below(8);
            }
            return false;
        }
    }
    true
}

/// Damages one file at a time, and compares the answers with those of the sound tables.
fn assert_damage_is_harmless(name: &str, paths: &[PathBuf], rounds: usize) {
    let (judge, mut random) = (open(paths[0].parent().unwrap()), Random::new(3));
    let mut refusals = 0;
    for round in 0..rounds {
        let path = random.choose(paths).unwrap();
        let folder = copies_of(
            name,
            paths.iter().filter(|it| it.file_stem() == path.file_stem()),
        );
        let mut bytes = std::fs::read(path).unwrap();
        let must_be_seen = damage(
            &mut bytes,
            random.choose(paths).unwrap(),
            round,
            &mut random,
        );
        std::fs::write(folder.join(path.file_name().unwrap()), bytes).unwrap();
        let (tables, messages) = Tablebases::open(folder.as_os_str());
        refusals += usize::from(messages[0].starts_with("left out"));
        let tables = tables.unwrap_or_default();
        for _ in 0..60 {
            let position = random_ending(path, &mut random);
            let (found, known) = (facts(&tables, &position), facts(&judge, &position));
            let is_right = found.0.or(known.0) == known.0 && found.1.or(known.1) == known.1;
            assert!(
                is_right || !must_be_seen,
                "round {round}: {}",
                path.display()
            );
        }
    }
    assert!(refusals > rounds / 2);
}

#[test]
fn damage_causes_no_crash_and_no_wrong_answer() {
    let names = ["KQvK.rtbw", "KQvK.rtbz", "KRvK.rtbw", "KRvK.rtbz"];
    let folder = folder_of("tb-sound", &names);
    assert_damage_is_harmless("tb-damaged", &names.map(|name| folder.join(name)), 200);
    if let Some(paths) = published_tables("damage_causes_no_crash_and_no_wrong_answer") {
        assert_damage_is_harmless("tb-damaged", &paths, 400);
    }
}
