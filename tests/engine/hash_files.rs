//! Saving the table, and loading it in another process.

use std::fs;
use std::path::Path;

use crate::support::*;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
const HEADER_BYTES: usize = 12 + 24 + 512 + 8;

fn session(file: &Path, script: &str) -> String {
    let script = script
        .replace("; ", "\n")
        .replace("SAVE", "setoption name Save Hash");
    let script = script.replace("LOAD", "setoption name Load Hash");
    output(
        &[],
        format!(
            "setoption name HashFile value {}\nposition fen {KIWIPETE}\n{script}",
            file.display()
        ),
    )
}

fn last_nodes(text: &str) -> u64 {
    text.rsplit(" nodes ")
        .next()
        .unwrap()
        .split(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap()
}

#[test]
fn a_loaded_table_of_any_size_spares_most_of_the_search() {
    let file = scratch_folder("hash-sizes").join("a.hash");
    let cold = last_nodes(&session(&file, "go depth 14; SAVE"));
    for megabytes in [1, 16, 37] {
        let script =
            format!("setoption name Hash value {megabytes}; LOAD; ucinewgame; go depth 14");
        let warm = last_nodes(&session(&file, &script));
        assert!(3 * warm < cold, "{megabytes} MB: {warm} against {cold}");
    }
    let deeper = session(&file, "LOAD; go depth 15");
    assert!(
        lines_starting(&deeper, "info depth ")[0].starts_with("info depth 14 "),
        "{deeper}"
    );
    assert!(lines_starting(&deeper, "info depth 15 ").len() == 2 && last_nodes(&deeper) > 0);
    let cleared = session(&file, "LOAD; setoption name Clear Hash; go depth 14");
    assert_eq!(last_nodes(&cleared), cold);
}

fn last_score(text: &str) -> i32 {
    let rest = text.rsplit_once(" score cp ").unwrap().1;
    rest.split(' ').next().unwrap().parse().unwrap()
}

/// Games that are drawn by their history, and the same positions where one side wins.
fn histories() -> [[String; 2]; 3] {
    let fork = |count| format!("position fen q3k3/7p/8/3N4/8/7P/7P/1N2K3 w - - {count} 80");
    let odds = "position fen rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1 moves";
    let shuffle = "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1";
    let bare = "position fen rnb1kb1r/pppppppp/5n2/8/8/8/PPPPPPPP/RNBQKBNR b KQkq - 7 4";
    let rook = |count| format!("position fen 7k/7p/8/5p2/p4P2/P7/8/2R1K3 w - - {count} 80");
    [
        [fork(99), fork(96)],
        [format!("{odds} {shuffle}"), bare.into()],
        [rook(98), rook(96)],
    ]
}

#[test]
fn a_saved_score_holds_only_for_its_history() {
    let file = scratch_folder("hash-histories").join("a.hash");
    for [drawn, decided] in histories() {
        for (saved, other) in [(&drawn, &decided), (&decided, &drawn)] {
            let expected = last_score(&session(&file, &format!("{other}; go depth 10")));
            // The search of another position must not hide where the entries came from.
            let script = format!("{saved}; go depth 11; position startpos; go depth 3; SAVE");
            session(&file, &script);
            for before in [String::new(), format!("{saved}; go depth 11;")] {
                let text = session(&file, &format!("LOAD; {before} {other}; go depth 10"));
                assert_eq!(expected == 0, other == &drawn, "{other}");
                assert!(
                    (last_score(&text) - expected).abs() <= expected.abs() / 3,
                    "{expected}\n{text}"
                );
            }
            let same = session(&file, &format!("LOAD; {saved}; go depth 11"));
            assert_eq!(last_nodes(&same), 0, "{same}");
        }
    }
}

#[test]
fn the_scores_below_the_root_are_bound_to_their_history_too() {
    let folder = scratch_folder("hash-below");
    let (file, copy) = (folder.join("a.hash"), folder.join("b.hash"));
    let circle = "position startpos moves g1f3 g8f6 f3g1 f6g8";
    session(&file, &format!("{circle}; go depth 6; SAVE"));
    let resave = format!("setoption name HashFile value {}; SAVE", copy.display());
    let text = session(
        &file,
        &format!("LOAD; position startpos; go nodes 1; {resave}"),
    );
    assert!(text.contains("keep only their moves"), "{text}");
    let bytes = fs::read(copy).unwrap();
    let entries = bytes[HEADER_BYTES..bytes.len() - 8].as_chunks::<14>().0;
    assert!((100..4096).contains(&entries.len()));
    assert!(entries.iter().all(|entry| entry[13] % 4 == 0));
}

#[test]
fn a_result_from_another_count_has_its_last_depth_searched_again() {
    let file = scratch_folder("hash-counts").join("a.hash");
    session(&file, "go depth 9; SAVE");
    let later = KIWIPETE.replace(" 0 1", " 12 9");
    let text = session(&file, &format!("LOAD; position fen {later}; go depth 9"));
    assert!(
        lines_starting(&text, "info depth ")[0].starts_with("info depth 8 "),
        "{text}"
    );
    assert!(last_nodes(&text) > 0);
}

/// Each was saved with the classical evaluation, after `go depth 4` at the start and `go depth 6`
/// in the second drawn game.
#[test]
fn no_version_passes_off_a_draw_by_repetition() {
    let [drawn, decided] = &histories()[1];
    let load = "setoption name Use NNUE value false; LOAD";
    let fixture = |version| Path::new(FIXTURES).join(format!("table-{version}-repeated.hash"));
    for version in [1, 2] {
        let text = session(&fixture(version), &format!("{load}; {decided}; go depth 6"));
        assert!(
            text.contains("loaded ") && last_score(&text) < -300,
            "{text}"
        );
    }
    let text = session(&fixture(2), &format!("{load}; {drawn}; go depth 6"));
    assert_eq!((last_score(&text), last_nodes(&text)), (0, 0));
}

#[test]
fn version_1_is_read_whole() {
    let file = Path::new(FIXTURES).join("table-1.hash");
    let copy = scratch_folder("hash-whole").join("copy.hash");
    let resave = format!("setoption name HashFile value {}; SAVE", copy.display());
    session(
        &file,
        &format!("setoption name Use NNUE value false; LOAD; {resave}"),
    );
    let [old, new] = [(file, 44), (copy, HEADER_BYTES)].map(|(path, start)| {
        let bytes = fs::read(path).unwrap();
        let mut entries = bytes[start..bytes.len() - 8].as_chunks::<14>().0.to_vec();
        entries.sort();
        entries
    });
    assert!(old.len() > 100 && old == new);
}

/// It was saved by 0.2.0, with its built-in network.
#[test]
fn a_table_keeps_its_scores_with_the_network_that_made_it() {
    let file = Path::new(FIXTURES).join("table-1-network.hash");
    let earlier = concat!(env!("CARGO_MANIFEST_DIR"), "/networks/0.2.0.nnue");
    let text = session(
        &file,
        &format!("setoption name EvalFile value {earlier}; LOAD"),
    );
    assert!(
        text.contains("loaded ") && !text.contains("another evaluation"),
        "{text}"
    );
    assert!(session(&file, "LOAD").contains("only moves and mates are kept"));
}

#[cfg(unix)]
#[test]
fn a_save_follows_links_even_to_a_file_that_is_not_there_yet() {
    let folder = scratch_folder("hash-links");
    fs::create_dir(folder.join("disk")).unwrap();
    let links = [
        ("a", "disk/b"),
        ("disk/b", "c"),
        ("lost", "none/d"),
        ("circle", "circle"),
    ];
    for (link, target) in links {
        std::os::unix::fs::symlink(target, folder.join(link)).unwrap();
    }
    for (link, reply) in [
        ("a", "saved"),
        ("a", "saved"),
        ("lost", "cannot save"),
        ("circle", "cannot save"),
    ] {
        let text = session(&folder.join(link), "go depth 2; SAVE");
        assert!(text.contains(&format!("info string {reply} ")), "{text}");
    }
    assert!(links.iter().all(|(link, _)| folder.join(link).is_symlink()));
    assert!(
        fs::read(folder.join("disk/c"))
            .unwrap()
            .starts_with(b"CAVHASH")
    );
}

/// It was saved after `go depth 6` with the classical evaluation.
#[test]
fn version_1_loads_and_another_evaluation_takes_no_scores_from_it() {
    let file = Path::new(FIXTURES).join("table-1.hash");
    let classical = "setoption name Use NNUE value false";
    let alike = session(&file, &format!("{classical}; LOAD; go depth 6"));
    assert!(
        alike.contains("loaded ") && !alike.contains("another evaluation"),
        "{alike}"
    );
    assert!(last_nodes(&alike) < last_nodes(&session(&file, &format!("{classical}; go depth 6"))));

    let copy = scratch_folder("hash-versions").join("copy.hash");
    let other = session(
        &file,
        &format!(
            "LOAD; setoption name HashFile value {}; SAVE",
            copy.display()
        ),
    );
    assert!(other.contains("only moves and mates are kept"), "{other}");
    let bytes = fs::read(copy).unwrap();
    let entries = bytes[HEADER_BYTES..bytes.len() - 8].as_chunks::<14>().0;
    let is_mate = |entry: &[u8; 14]| i16::from_le_bytes([entry[10], entry[11]]).abs() > 31_000;
    assert!(
        entries
            .iter()
            .all(|entry| entry[13] % 4 == 0 || is_mate(entry))
    );
    assert!(
        entries
            .iter()
            .filter(|entry| entry[8..10] != [0, 0])
            .count()
            > 50
    );
}

#[test]
fn a_bad_file_is_named_and_costs_nothing() {
    let file = scratch_folder("hash-damage").join("a.hash");
    let undisturbed = last_nodes(&session(&file, "go depth 8; SAVE; go depth 8"));
    let good = fs::read(&file).unwrap();
    let changed = |index: usize| {
        let mut bytes = good.clone();
        bytes[index] ^= 2;
        bytes
    };
    for (bytes, cause) in [
        (changed(0), "not a hash file"),
        (changed(8), "format version 0"),
        (changed(35), "checksum"),
        (changed(good.len() - 20), "checksum"),
        (good[..good.len() - 1].into(), "truncated"),
        (Vec::new(), "not a hash file"),
    ] {
        fs::write(&file, bytes).unwrap();
        let text = session(&file, "go depth 8; LOAD; go depth 8");
        assert!(
            text.contains("cannot load the hash file") && text.contains(cause),
            "{text}"
        );
        assert_eq!(last_nodes(&text), undisturbed);
    }
}

#[test]
fn a_save_destroys_nothing() {
    let folder = scratch_folder("hash-saves");
    let (file, other) = (folder.join("a.hash"), folder.join("games.pgn"));
    fs::write(&other, "1. e4 *").unwrap();
    assert!(session(&other, "go depth 2; SAVE").contains("is not a hash file"));
    assert_eq!(fs::read(other).unwrap(), b"1. e4 *");
    assert!(session(Path::new(""), "go depth 2; SAVE").contains("HashFile is not set"));

    session(&file, "go depth 2; SAVE");
    let old = fs::read(&file).unwrap();
    assert!(session(&file, "SAVE").contains("the table is empty"));
    if cfg!(unix) {
        // A limit on the size of files stands in for a full disk.
        let script =
            r#"trap '' XFSZ; ulimit -f 1; exec "$0" "$1" "go depth 9" "setoption name Save Hash""#;
        let option = format!("setoption name HashFile value {}", file.display());
        let arguments = ["-c", script, env!("CARGO_BIN_EXE_cavalcade"), &option];
        let printed = std::process::Command::new("sh")
            .args(arguments)
            .output()
            .unwrap()
            .stdout;
        assert!(String::from_utf8_lossy(&printed).contains("cannot save the hash file"));
    }
    assert_eq!(fs::read(file).unwrap(), old);
    assert_eq!(fs::read_dir(folder).unwrap().count(), 2);
}
