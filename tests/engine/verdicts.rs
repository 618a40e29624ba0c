//! The verdicts of a review, and what a second review does with the first.

use serde_json::Value;

use crate::support::*;

fn review(flags: &[&str], pgn: &str) -> String {
    let result = run(&[&["analyse", "-"], flags].concat(), pgn);
    assert!(result.status.success(), "{result:?}");
    String::from_utf8(result.stdout).unwrap()
}

fn rows(flags: &[&str], pgn: &str) -> Vec<Value> {
    let objects = review(&[&["--json"], flags].concat(), pgn);
    objects.lines().map(|line| line.parse().unwrap()).collect()
}

/// The review of the last of `moves`, under the default settings.
fn last_move(start: &str, moves: &str) -> Value {
    let mut game = game(start, moves);
    let mv = game.undo().unwrap();
    let (fen, mv) = (
        cavalcade::notation::fen::write(game.position()),
        cavalcade::notation::coordinate::write(mv, false),
    );
    rows(&[], &format!("[FEN \"{fen}\"] {mv} *")).remove(0)
}

#[test]
fn a_side_that_is_worse_can_still_blunder() {
    for moves in [
        "e4 e5 Nf3 d6 Bc4 Bg4 Nc3 g6 Nxe5 Bxd1",
        "e4 e5 Nf3 Nf6 Nc3 Nxe4 Nxe4 Qh4",
    ] {
        let row = last_move("", moves);
        assert_eq!(row["verdict"], "blunder", "{row}");
        assert_eq!(row["san"], moves.rsplit(' ').next().unwrap());
    }
}

#[test]
fn a_missed_mate_is_marked_with_the_mate() {
    let row = last_move("", "e4 e5 Nf3 Qh4 Nxh4 Be7 Bc4 Bd8 Qf3 Ne7 a3");
    assert!(
        row["verdict"].is_string() && row["score"]["mate"] == 1,
        "{row}"
    );
    assert_eq!(row["bestmove"], "f3f7");
}

#[test]
fn a_lost_ending_has_no_blunder_left_in_it() {
    let row = last_move("3Q4/K7/8/8/4k2r/8/8/8 b - - 0 1", "Rh8");
    assert!(row["verdict"].is_null() && row["loss"] == 0.0, "{row}");
}

#[test]
fn a_move_that_keeps_the_result_has_no_mark() {
    for (start, mv) in [
        ("4n3/8/5K2/8/R7/8/7k/8 w - - 0 1", "Ke5"),
        ("8/8/8/8/8/k7/2K2R2/6n1 b - - 0 1", "Nf3"),
    ] {
        let row = last_move(start, mv);
        assert!(row["verdict"].is_null(), "{row}");
    }
}

#[test]
fn a_level_game_has_no_mistake_at_any_depth() {
    let berlin = "e4 e5 Nf3 Nc6 Bb5 Nf6 O-O Nxe4 d4 Nd6 dxe5 Nxb5 a4 Nbd4 Nxd4 d5 exd6 Nxd4 Qxd4 Qxd6 Qe4+ Qe6 Qd4 Qd6";
    for depth in ["6", "7", "8", "9"] {
        let text = review(&["--depth", depth], berlin);
        assert!(text.contains(" 0 mistakes, 0 blunders, "), "{text}");
    }
}

#[test]
fn tablebases_judge_what_the_search_cannot() {
    let tables = concat!(env!("CARGO_MANIFEST_DIR"), "/syzygy");
    for arguments in [&["--depth", "1"][..], &["--depth", "1", "--syzygy", tables]] {
        let row = &rows(arguments, "[FEN \"8/8/1k6/8/8/7P/8/2K5 w\"] Kd2 *")[0];
        assert!(
            row["verdict"] == "blunder" && row["score"]["cp"].as_i64() > Some(19_900),
            "{row}"
        );
    }
    assert_eq!(
        run(&["analyse", "-", "--syzygy", "absent"], "e4")
            .status
            .code(),
        Some(2)
    );
}

#[test]
fn a_second_review_replaces_the_first_and_keeps_a_persons_notes() {
    let plain = "[Event \"Paris\"] [White \"Morphy\"] [Black \"Duke of Brunswick and Count Isouard\"]
        1. e4 e5 2. Nf3 d6 3. d4 Bg4? {Too early} 4. dxe5 Bxf3 5. Qxf3 dxe5 6. Bc4 Nf6 7. Qb3 Qe7 8. Nc3 c6
        9. Bg5 b5 (9... Qc7 {Safer}) 10. Nxb5! cxb5 11. Bxb5+ Nbd7 12. O-O-O Rd8 13. Rxd7 Rxd7 14. Rd1 Qe6
        15. Bxd7+ Nxd7 16. Qb8+ Nxb8 17. Rd8# 1-0";
    let annotate = |depth, pgn: &str| review(&["--pgn", "--depth", depth], pgn);
    let (shallow, deep) = (annotate("1", plain), annotate("10", plain));
    let marked = |pgn: &str| -> Vec<String> {
        let words: Vec<_> = pgn.split_whitespace().collect();
        let marks = words.windows(2).filter(|pair| pair[1].starts_with('$'));
        marks.map(|pair| pair.join(" ")).collect()
    };
    assert_ne!(marked(&shallow), marked(&deep));
    assert_eq!(annotate("10", &shallow), deep);
    let words = deep.split_whitespace().collect::<Vec<_>>().join(" ");
    for kept in [
        "Bg4 $2",
        "Too early}",
        "( 9... Qc7 {Safer} )",
        "Nxb5 $1",
        "[Annotator \"Cavalcade 0.",
    ] {
        assert!(words.contains(kept), "{kept}: {words}");
    }
    let signed = annotate("1", &annotate("1", "[Annotator \"Club, The\"] e4"));
    assert_eq!(
        signed.matches("[Annotator \"Club, The, Cavalcade ").count(),
        1
    );
    assert_eq!(signed.matches("Cavalcade").count(), 1);
}

#[test]
fn a_review_replaces_only_what_is_signed() {
    let annotate = |pgn: &str| review(&["--pgn", "--depth", "4"], pgn).replace('\n', " ");
    let scored = annotate("1. e4 {[%eval 0.2]} e5 {[%eval 0.2]} (1... c5 2. Nf3 {+0.25}) *");
    assert!(scored.contains("( 1... c5 2. Nf3 {+0.25} )"), "{scored}");
    let marked = annotate(
        "1. e4 $4 {[%review ??]} (1. a3 {+0.25}) (1. b3 {+0.25 [%review]}) (1. c3 {+0.25 Why? [%review]}) *",
    );
    assert!(!marked.contains("$4") && !marked.contains("b3"), "{marked}");
    assert!(
        marked.contains("1. a3") && marked.contains("Why?"),
        "{marked}"
    );
    let old = annotate(include_str!("../fixtures/reviewed-by-0.1.0.pgn"));
    assert!(
        old.contains("Bxd7+ $2") && old.contains("Bxg7 {+4.28}"),
        "{old}"
    );
}

const TOURNAMENT: &str = "[White \"A\"] [Black \"B\"] 1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0
    [White \"C\"] [Black \"A\"] 1. d4 d5 1/2-1/2
    [White \"B\"] [Black \"C\"] 1. e4 e5 0-1";

#[test]
fn several_games_end_in_a_table_of_players() {
    let text = review(&["--depth", "6"], TOURNAMENT);
    let table = text.lines().skip_while(|line| !line.starts_with("Player"));
    let table: Vec<Vec<_>> = table
        .skip(1)
        .take(3)
        .map(|row| row.split_whitespace().collect())
        .collect();
    let standings: Vec<_> = table
        .iter()
        .map(|row| [row[0], row[1], row[2], row[8]].join(" "))
        .collect();
    assert_eq!(standings, ["A 2 1.5 0", "C 2 1.5 0", "B 2 0.0 1"], "{text}");
    let results = Vec::from_iter(table.iter().map(|row| row[9..].join(" ")));
    assert_eq!(results, ["1 1 0 +191", "1 1 0 +191", "0 0 2 -inf"]);
    assert_eq!(lines_starting(&text, "  Black: accuracy ").len(), 3);
    assert_eq!(
        lines_starting(&text, "  Largest swing: 1").len(),
        2,
        "{text}"
    );
}

#[test]
fn games_are_picked_by_number_by_shard_and_from_several_files() {
    let file = scratch_folder("review-files").join("more.pgn");
    std::fs::write(&file, "1. c4 *").unwrap();
    let firsts = |flags: &[&str]| {
        let rows = rows(&[&["--depth", "2"], flags].concat(), TOURNAMENT);
        let firsts = rows.iter().filter(|row| row["ply"] == 1);
        firsts
            .map(|row| format!("{}{}", row["game"], row["san"].as_str().unwrap()))
            .collect::<Vec<_>>()
    };
    let more = file.to_str().unwrap();
    assert_eq!(firsts(&["--game", "2"]), ["2d4"]);
    assert_eq!(firsts(&["--game", "1-2"]), ["1e4", "2d4"]);
    for range in ["2-", "2-9"] {
        assert_eq!(firsts(&["--game", range]), ["2d4", "3e4"]);
    }
    for range in ["0", "0-2", "3-2", "-2", "1-2-3", "a", "4-"] {
        let result = run(&["analyse", "-", &format!("--game={range}")], TOURNAMENT);
        assert_eq!(result.status.code(), Some(2), "{range}");
    }
    assert_eq!(firsts(&[more]), ["1e4", "2d4", "3e4", "1c4"]);
    assert_eq!(firsts(&[more, "--shard", "2/2"]), ["2d4", "1c4"]);
    assert!(firsts(&["--shard", "5/5"]).is_empty());
    for flags in [&["--game", "4"][..], &["absent.pgn"]] {
        let result = run(&[&["analyse", "-"], flags].concat(), TOURNAMENT);
        assert!(result.status.code() == Some(2) && result.stdout.is_empty());
    }
}

#[test]
fn a_test_position_says_what_was_expected_or_when_it_was_found() {
    let suite = format!("{MATE_IN_ONE} bm Ra8;\n{MATE_IN_ONE} bm Ra7 Kd2;");
    let text = review(&["--depth", "4"], &suite);
    assert!(
        text.contains("(found at depth 1, ") && text.contains("(expected Ra7 or Kd2)"),
        "{text}"
    );
    let rows = rows(&["--depth", "4"], &suite);
    assert!(rows[0]["found"]["depth"] == 1 && rows[1]["expected"] == "Ra7 or Kd2");
}

#[test]
fn an_unfinished_game_counts_for_no_result_and_a_double_forfeit_for_two_losses() {
    let games =
        "[White \"A\"] [Black \"B\"] 1. e4 *\n[White \"C\"] [Black \"D\"] [Result \"0-0\"] *";
    let text = review(&["--depth", "1"], games);
    for (name, end) in [
        ("A ", "0 0 0 -"),
        ("B ", "0 0 0 -"),
        ("C ", "0 0 1 -inf"),
        ("D ", "0 0 1 -inf"),
    ] {
        let row = Vec::from_iter(lines_starting(&text, name)[0].split_whitespace());
        assert_eq!(row[row.len() - 4..].join(" "), end, "{text}");
    }
}
