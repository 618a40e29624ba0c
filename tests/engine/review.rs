use cavalcade::notation::epd;
use cavalcade::notation::pgn::{Element, Reader};
use serde_json::{Value, json};

use crate::support::*;

/// Black walks into a mate, which White gives.
const SCHOLAR: &str =
    "[White \"A\"]\n[Black \"B\x1b\"]\n\n1. e4 e5 2. Bc4 Nc6\n3. Qh5 Nf6 4. Qxf7# 1-0\n";

/// The exit code and the two streams.
fn analyse(flags: &[&str], input: impl AsRef<[u8]>) -> (i32, String, String) {
    let result = run(&[&["analyse", "-", "--depth", "5"], flags].concat(), input);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into();
    (
        result.status.code().unwrap(),
        text(&result.stdout),
        text(&result.stderr),
    )
}

fn column(objects: &str, name: &str) -> Value {
    let rows = objects.lines().map(|line| line.parse::<Value>().unwrap());
    rows.map(|row| row[name].clone()).collect()
}

#[test]
fn a_review_names_the_blunder_and_draws_the_score() {
    let (code, text, errors) = analyse(&[], SCHOLAR);
    assert_eq!((code, errors.as_str()), (0, ""));
    assert!(text.starts_with("Game 1: A - B?, 1-0\n"), "{text}");
    assert!(lines_starting(&text, "  +3 ")[0].ends_with(" ██"), "{text}");
    assert!(lines_starting(&text, "   0 ")[0].ends_with("?─"), "{text}");
    let blunder = lines_starting(&text, "  3... Nf6??")[0];
    assert!(
        blunder.contains("blunder: ")
            && blunder.contains(" to #1, Black's")
            && blunder.ends_with(" to 0%")
    );
    assert!(
        text.contains("better: 3... ") && text.contains("\n1 game, 7 moves, "),
        "{text}"
    );
}

#[test]
fn json_has_an_object_for_each_move_and_goes_on_past_a_bad_game() {
    let input = "1. e4 --\n2. d4 *\n\n1. e5 *\n[Variant \"Chess960\"]\n[FEN \"4k3/8/8/8/8/8/8/4K2R w K - 0 1\"]\nO-O *";
    let (code, objects, errors) = analyse(&["--json", "--jobs", "3"], input);
    assert!(
        code == 1
            && errors.starts_with("game 2, line 4: 'e5'")
            && errors.ends_with("1 unreadable\n"),
        "{errors}"
    );
    assert_eq!(column(&objects, "game"), json!([1, 1, 1, 3]));
    assert_eq!(column(&objects, "ply"), json!([1, 2, 3, 1]));
    assert_eq!(column(&objects, "line"), json!([1, 1, 2, 7]));
    assert_eq!(
        column(&objects, "played"),
        json!(["e2e4", "0000", "d2d4", "e1h1"])
    );
    assert_eq!(column(&objects, "fen")[3], "4k3/8/8/8/8/8/8/4K2R w K - 0 1");
    assert!(!objects.contains("\"lines\""));
    assert_eq!(analyse(&["--json", "--jobs", "1"], input).1, objects);
}

#[test]
fn multipv_lists_the_lines() {
    for input in [MATE_IN_ONE, &format!("[FEN \"{MATE_IN_ONE}\"] Kd2")] {
        let row: Value = analyse(&["--json", "--multipv", "3"], input)
            .1
            .parse()
            .unwrap();
        assert_eq!(row["lines"].as_array().unwrap().len(), 3);
        assert_eq!(
            row["lines"][0],
            json!({ "score": { "mate": 1 }, "pv": ["a1a8"] })
        );
        assert_ne!(row["lines"][1]["pv"][0], row["lines"][2]["pv"][0]);
    }
    assert_eq!(
        analyse(&["--multipv", "3"], MATE_IN_ONE).1.lines().count(),
        4
    );
    assert_eq!(analyse(&["--multipv", "0"], MATE_IN_ONE).0, 2);
}

#[test]
fn annotating_keeps_the_games_notes_and_adds_nothing_twice() {
    let input = b"[White \"M\xfcller\"]\n{start} 1. e4 {[%eval 9.99] [%clk 0:01:00] caf\xe9} (1. d4 {[%eval 8.88]} (1. c4)) \
        e5 $14 2. Bc4 Nc6 3. Qh5 Nf6 ; a } b\n4. Qf3!? 1-0";
    let annotate = |input: &[u8]| run(&["analyse", "-", "--depth", "5", "--pgn"], input).stdout;
    let written = annotate(input);
    let text = str::from_utf8(&written).unwrap();
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        "[White \"Müller\"]",
        "{start} 1. e4 {[%eval ",
        "] [%clk 0:01:00] café} ( 1. d4 {[%eval 8.88]} ( 1. c4 ) ) 1... e5 $14 {",
        "3... Nf6 $4 {[%eval #1] [%review ??] a ) b} ( 3... ",
        "4. Qf3 $5 {[%eval ",
        "( 4. Qxf7# {#1 [%review]} ) 1-0",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
    assert!(!text.contains("9.99"));
    assert_eq!(annotate(&written), written);
    assert_eq!(analyse(&["--pgn"], MATE_IN_ONE).0, 2);
}

#[test]
fn a_draw_by_repetition_throws_a_win_away() {
    // The long shuffle also passes the point at which old moves are forgotten.
    for rounds in [2, 60] {
        let shuffle = "Kd8 Qb1 Ke8 Qa1 ".repeat(rounds);
        let input = format!("[FEN \"4k3/8/8/8/8/8/8/Q3K3 b - - 0 1\"] {shuffle}");
        let written = run(&["analyse", "-", "--depth", "2", "--pgn"], input).stdout;
        let record = Reader::new(&written[..]).next().unwrap().unwrap().unwrap();
        assert_eq!(record.main_line().count(), 4 * rounds);
        let is_score = |element: &&Element| matches!(element, Element::Comment(text) if text.starts_with(b"[%eval"));
        let last = record.movetext.iter().rfind(is_score);
        assert!(matches!(last, Some(Element::Comment(text)) if text.starts_with(b"[%eval 0.00]")));
        assert!(record.movetext.contains(&Element::Glyph(4)));
    }
}

#[test]
fn the_format_is_told_from_the_text() {
    let utf16: Vec<_> = "\u{feff}[Event \"é\"]\r\n1. e4"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for input in [
        &b"e2e4"[..],
        b"; a\r% b\r{c} 1.e4!",
        b"My games\n\n[Event \"a\"]\n1. e4",
        &utf16,
    ] {
        assert_eq!(
            column(&analyse(&["--json"], input).1, "played"),
            json!(["e2e4"])
        );
    }
    let positions = format!("# 1. e4\n[My suite]\n1. Tactics\n{MATE_IN_ONE}\n1. e4");
    assert_eq!(
        column(&analyse(&["--json"], positions).1, "line"),
        json!([4])
    );
}

#[test]
fn the_two_forms_of_the_book_agree() {
    let games = Reader::new(&include_bytes!("../../books/openings.pgn")[..]);
    let reached: Vec<_> = games
        .map(|game| *game.unwrap().unwrap().game().unwrap().position())
        .collect();
    let listed = include_str!("../../books/openings.epd").lines();
    let listed: Vec<_> = listed
        .map(|line| epd::parse(line).unwrap().position)
        .collect();
    assert_eq!(reached, listed);
    let distinct: std::collections::HashSet<_> =
        listed.iter().map(|position| position.key()).collect();
    assert_eq!(distinct.len(), 500);
}

#[test]
fn a_position_may_be_an_argument_and_may_have_several_threads() {
    let analyse = |arguments: &[&str]| {
        let result = run(
            &[&["analyse", "--depth", "5", "--json"], arguments].concat(),
            "",
        );
        let [objects, errors] =
            [result.stdout, result.stderr].map(|it| String::from_utf8(it).unwrap());
        (result.status.code().unwrap(), objects, errors)
    };
    let (code, objects, _) = analyse(&[MATE_IN_ONE, "kiwipete", "--threads", "2"]);
    assert_eq!(
        (code, column(&objects, "fen")),
        (0, json!([MATE_IN_ONE, KIWIPETE]))
    );
    assert_eq!(column(&objects, "bestmove")[0], "a1a8");
    let after_a_move = analyse(&["startpos moves e4"]).1;
    assert!(after_a_move.contains("/4P3/8/PPPP1PPP/RNBQKBNR b "));
    for (arguments, code, cause) in [
        (&["8/8/8/8/8/8/K6k w"][..], 1, "7 ranks"),
        (&["a/b/c/d/e/f/g/h.pgn"], 2, "cannot read a/b/"),
        (&[MATE_IN_ONE, "--game=1"], 2, "not a PGN file"),
        (&[MATE_IN_ONE, "--threads", "0"], 2, "--threads"),
    ] {
        let (found, _, errors) = analyse(arguments);
        assert!(found == code && errors.contains(cause), "{errors}");
    }
}

/// Each thread searches its own share of a node limit, so one that is alone goes deeper.
#[test]
fn the_threads_are_those_of_one_search() {
    let depth = |threads| {
        let flags = [
            "analyse",
            "startpos",
            "--nodes",
            "64",
            "--json",
            "--threads",
            threads,
        ];
        column(&printed(&flags, ""), "depth")[0].as_u64().unwrap()
    };
    assert!(depth("1") > depth("16"));
}
