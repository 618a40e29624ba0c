//! Saving the table, and loading it in another process.

use std::fs;
use std::path::Path;

use crate::support::*;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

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
    let entries = bytes[44..bytes.len() - 8].as_chunks::<14>().0;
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
        (changed(8), "format version 3"),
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
