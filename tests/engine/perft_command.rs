//! What `perft` takes and prints. `tests/clients/test_perft.py` has more on `--against`.

use serde_json::{Value, json};

use crate::long_counts::{refusal, report};
use crate::support::*;

#[test]
fn the_depth_may_follow_the_moves() {
    for command in [
        "perft --moves e4 e5 3",
        "perft --moves|=1. e4 e5|3 --divide",
        "perft --moves e4 --moves e5 3",
        "perft 3 --moves e4 e5",
    ] {
        assert_eq!(report(command)["nodes"], 24_825, "{command}");
    }
    assert!(refusal("perft --moves e4 e5", "").contains("depth is missing"));
    assert!(refusal("perft", "").contains("depth is missing"));
    assert!(refusal("perft --moves e4 65", "").contains("limit of 64"));
}

#[test]
fn the_standard_positions_have_names() {
    let suite = include_str!("../../perft-suites/standard.epd").lines();
    let fens = suite.filter_map(|line| Some(line.split_once(" ;")?.0));
    let names = [
        "startpos",
        "Kiwipete",
        "position3",
        "Position 4",
        "pos5",
        "position-6",
    ];
    let found = names.map(|name| report(&format!("perft 0 --fen|={name}"))["fen"].take());
    assert_eq!(found.to_vec(), fens.collect::<Vec<_>>());
    assert!(refusal("perft 1 --fen position7", "").contains("rank"));
}

#[test]
fn a_failed_suite_gives_its_nodes_and_each_wrong_count() {
    let suite = format!("{KIWIPETE} ;D1 47 ;D2 2039 ;D3 5\nnonsense");
    let result = run(&["perft", "--suite", "-", "--json"], &suite);
    let mut found: Value = serde_json::from_slice(&result.stdout).unwrap();
    assert!(result.status.code() == Some(1) && found["failed"] == 2 && found["passed"] == 0);
    assert_eq!(found["nodes"], 48 + 2039 + 97_862);
    for failure in found["failures"].as_array_mut().unwrap() {
        assert!(failure.as_object_mut().unwrap().remove("error").is_some());
    }
    let expected = json!([
        {"line": 1, "fen": KIWIPETE, "depth": 1, "expected": 47, "found": 48},
        {"line": 1, "fen": KIWIPETE, "depth": 3, "expected": 5, "found": 97_862},
        {"line": 2},
    ]);
    assert_eq!(found["failures"], expected);
    let text = run(&["perft", "--suite", "-"], &suite).stdout;
    assert!(String::from_utf8_lossy(&text).contains("\n99949 nodes in "));
}

#[test]
fn each_first_move_gets_its_statistics() {
    let divided = report("perft 3 --fen kiwipete --stats --divide");
    let after = report("perft 2 --fen kiwipete --stats --moves e5f7");
    assert_eq!(divided["divide"]["e5f7"], after["nodes"]);
    assert_eq!(divided["divide_stats"]["e5f7"], after["stats"]);
    let text = output(
        &["perft", "1", "--stats", "--divide", "--fen", MATE_IN_ONE],
        "",
    );
    let counts = "promotions 0, checks 1, discovered checks 0, double checks 0, mates 1\n";
    assert!(text.contains(&format!(
        "a1a8: 1, captures 0, en passant 0, castles 0, {counts}"
    )));
}

#[test]
fn a_table_has_a_row_for_each_depth() {
    for (flag, key) in [("", "nodes"), ("--stats", "stats"), ("--unique", "unique")] {
        let table = report(&format!("perft 3 --table {flag}"));
        assert_eq!(table["table"].as_array().unwrap().len(), 3);
        for (row, depth) in table["table"].as_array().unwrap().iter().zip(1..) {
            let alone = report(&format!("perft {depth} {flag}"));
            assert!(row["depth"] == depth && row[key] == alone[key] && !row[key].is_null());
        }
    }
    let text = output(&["perft", "3", "--table"], "");
    let heading = format!("Cavalcade {} on ", env!("CARGO_PKG_VERSION"));
    assert!(text.starts_with(&heading), "{text}");
    assert!(text.contains("Depth   Nodes\n    1      20\n    2     400\n    3    8902\n"));
}

#[test]
fn the_program_agrees_with_itself() {
    let program = env!("CARGO_BIN_EXE_cavalcade");
    for fen in ["kiwipete", "1r2k1r1/6P1/8/8/8/8/1p6/1R2K1R1 w GBgb -"] {
        let found = report(&format!(
            "perft 3 --timeout 60 --fen|={fen}|--against|={program}"
        ));
        assert!(found["depth"] == 3 && found["difference"].is_null());
        assert_eq!(found["nodes"], found["their_nodes"]);
    }
    assert!(
        refusal("perft 3 --against no-such-engine", "").contains("cannot run 'no-such-engine'")
    );
}

#[test]
fn the_position_may_follow_the_depth() {
    for position in ["kiwipete", KIWIPETE, &format!("|={KIWIPETE}")] {
        assert_eq!(report(&format!("perft 2 {position}"))["nodes"], 2039);
    }
    assert_eq!(report("perft 1 kiwipete --moves O-O")["nodes"], 43);
    assert!(refusal("perft 1 kiwipete --fen startpos", "").contains("cannot be used with"));
}

#[test]
fn chess960_writes_castling_as_the_king_taking_its_rook() {
    for (flag, written, other) in [("", "e1g1", "e1h1"), ("--chess960", "e1h1", "e1g1")] {
        let divide = &report(&format!("perft 2 kiwipete --divide {flag}"))["divide"];
        assert!(divide[written] == 43 && divide[other].is_null());
    }
    assert!(output(&["perftree", "2", "kiwipete", "--chess960"], "").contains("e1h1 43\n"));
    let shard = |flags: &str| report(&format!("perft 2 kiwipete --divide --shard {flags}"));
    let mixed = format!("{}{}", shard("1/2"), shard("2/2 --chess960"));
    assert!(refusal("perft --merge -", &mixed).contains("chess960 true"));
}

#[test]
fn every_suite_is_built_in_under_its_name() {
    let folder = scratch_folder("suites");
    let check = |name: &str| {
        let arguments = ["perft", "--max-depth", "2", "--json", "--suite", name];
        let result = program().args(arguments).current_dir(&folder).output();
        serde_json::from_slice::<Value>(&result.unwrap().stdout).unwrap()["nodes"].take()
    };
    for file in std::fs::read_dir("perft-suites").unwrap() {
        let path = file.unwrap().path();
        let from_file = report(&format!("perft --max-depth 2 --suite {}", path.display()));
        assert_eq!(
            check(path.file_stem().unwrap().to_str().unwrap()),
            from_file["nodes"]
        );
    }
    std::fs::write(folder.join("standard"), "startpos ;D1 20").unwrap();
    assert_eq!(check("standard"), 20);
    assert!(refusal("perft --suite standart", "").contains("standard, special-moves, chess960"));
}
