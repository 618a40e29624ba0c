use cavalcade::notation::{epd, fen, san};
use proptest::prelude::*;
use serde_json::Value;

use crate::support::*;

const P: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - -";

/// All that was understood of a line's operations.
fn understood(line: &str) -> Result<String, String> {
    let record = epd::parse(line).map_err(|cause| cause.to_string())?;
    let write = |opcode, mv| format!("{opcode} {}", san::write(&record.position, mv));
    let mut parts: Vec<_> = record
        .best_moves
        .iter()
        .map(|&mv| write("bm", mv))
        .collect();
    parts.extend(record.avoid_moves.iter().map(|&mv| write("am", mv)));
    parts.extend(record.mate.map(|moves| format!("dm {moves}")));
    parts.extend(record.id.iter().map(|id| format!("id {id}")));
    parts.extend(
        record
            .perft_counts
            .iter()
            .map(|(depth, count)| format!("D{depth} {count}")),
    );
    Ok(parts.join("|"))
}

#[test]
fn no_operation_is_dropped() {
    let cases = [
        ("dm 1 bm Ra8#;", "bm Ra8#|dm 1"),
        ("id \"x\" bm Ra8#", "bm Ra8#|id x"),
        ("id\"x\"bm Ra8#", "bm Ra8#|id x"),
        ("BM Ra8#; Am Kd2; ID x", "bm Ra8#|am Kd2|id x"),
        ("bm Ra8# dm 1", "bm Ra8#|dm 1"),
        (
            "0 1 bm Ra8, Ra7 am Kd2 id Position 9",
            "bm Ra8#|bm Ra7|am Kd2|id Position 9",
        ),
        ("bm #1;", "dm 1"),
        ("bm #-2; 00:00;", "dm -2"),
        (
            "ce 300 acd 5 pv Ra8 bm Ra8 c1 \"x\" am Kd2",
            "bm Ra8#|am Kd2",
        ),
        ("rating 5 bm Ra8", "bm Ra8#"),
        ("id WAC.1 bm Ra8", "bm Ra8#|id WAC.1"),
        ("bm Ra8 D1 15 d2 100", "bm Ra8#|D1 15|D2 100"),
        ("id \"open; bm Ra8; c0 \"y\"", "bm Ra8#|id open"),
    ];
    for (operations, expected) in cases {
        assert_eq!(
            understood(&format!("{P} {operations}")).as_deref(),
            Ok(expected),
            "{operations}"
        );
    }
    assert_eq!(
        understood("6k1/5ppp/8/8/8/8/8/R3K3 w bm Ra8").unwrap(),
        "bm Ra8#"
    );
}

#[test]
fn comments_and_strings_hide_what_they_hold() {
    let cases = [
        ("bm Ra8; 1-0 in 1 move", ""),
        ("bm Ra8; +- (easy)", ""),
        ("bm Ra8; 10 am Moscow, I am sure; d5; c1 diff=7", ""),
        ("c0 bm Kd2 is wrong; bm Ra8", ""),
        ("c0 \"am Ra8; bm Kd2\"; bm Ra8", ""),
        (r#"id "a \"b; am Ra8"; bm Ra8"#, r#"|id a "b; am Ra8"#),
        (r#"id "a \"b\" \\" bm Ra8"#, r#"|id a "b" \"#),
        (r#"id "C:\"; bm Ra8"#, r"|id C:\"),
        ("id I am  here; bm Ra8", "|id I am  here"),
    ];
    for (operations, id) in cases {
        assert_eq!(
            understood(&format!("{P} {operations}")),
            Ok(format!("bm Ra8#{id}")),
            "{operations}"
        );
    }
}

#[test]
fn spaced_promotions_and_joined_counters_are_read() {
    let promoting = "8/5P2/8/8/8/k7/8/4K3 w - -";
    for (moves, expected) in [
        ("f8 = Q", "bm f8=Q+"),
        ("f8= N Kd2", "bm f8=N|bm Kd2"),
        ("f8 =Q + f8 = R", "bm f8=Q+|bm f8=R"),
    ] {
        assert_eq!(
            understood(&format!("{promoting}; bm {moves}")).unwrap(),
            expected
        );
    }
    let expected = position(&format!("{P} 1 12"));
    assert_eq!(fen::parse(&format!("{P}1 12")), Ok(expected));
    for tail in [
        "1 12 ; bm Ra8",
        " hmvc 1 fmvn 12",
        " 0 1 FMVN 12; hmvc 1",
        " 1; fmvn 12",
    ] {
        assert_eq!(
            epd::parse(&format!("{P}{tail}")).unwrap().position,
            expected,
            "{tail}"
        );
    }
}

#[test]
fn an_ambiguous_move_may_be_avoided_but_not_be_best() {
    let rooks = "6k1/8/8/8/8/8/4K3/R6R w - -";
    assert_eq!(
        understood(&format!("{rooks} am Rd1")).unwrap(),
        "am Rad1|am Rhd1"
    );
    assert!(
        understood(&format!("{rooks} bm Rd1"))
            .unwrap_err()
            .contains("ambiguous")
    );
}

#[test]
fn a_malformed_operation_refuses_its_line() {
    let cases = [
        ("dm soon", "'dm soon'"),
        ("bm dm 1", "'bm'"),
        ("bm Ra8 wins", "'wins' is not a move"),
        ("ce 3 bm Rax", "'Rax' is not a move"),
        ("note bm Rb2", "'Rb2' is illegal"),
        ("am #1", "'#1' is not a move"),
        ("bm #1; dm 2", "'dm 2'"),
        ("hmvc 1 2", "'hmvc 1 2'"),
        ("; D1 15 16", "'D1 15 16'"),
        (&format!("bm Ra8;{P} bm Ra7"), "a line of its own"),
    ];
    for (operations, cause) in cases {
        let message = understood(&format!("{P} {operations}")).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn moves_after_the_fen_are_played() {
    for tail in [
        " moves a1a7 h7h6",
        " 0 1 MOVES Ra7 h6; bm Rxf7",
        "; moves a1a7 h6 id x",
    ] {
        let record = epd::parse(&format!("{P}{tail}")).unwrap();
        assert_eq!(
            fen::write(&record.position),
            "6k1/R4pp1/7p/8/8/8/8/4K3 w - - 0 2"
        );
    }
    for (tail, cause) in [
        ("moves a1b2", "in moves, 'a1b2' is illegal"),
        (
            "bm Ra8; moves a1a7",
            "'moves a1a7' should be straight after the FEN",
        ),
    ] {
        let message = understood(&format!("{P} {tail}")).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    let prose = understood(&format!("{P} bm Ra8; best moves Ra8; moves to mate: 1"));
    assert_eq!(prose.unwrap(), "bm Ra8#");
}

#[test]
fn a_mate_is_solved_if_one_as_short_is_found() {
    let (in_two, mated) = ("7k/8/5K2/8/8/8/8/R7 w - -", "7k/8/6K1/8/8/8/8/R7 b - -");
    let cases = [
        (P, "bm #1;", true),
        (P, "dm 3", true),
        (P, "dm 1 bm Ra8#;", true),
        (P, "dm 1 bm Ra7", false),
        (P, "bm #-1", false),
        (in_two, "dm 2", true),
        (in_two, "dm 1", false),
        (mated, "bm #-1", true),
        (mated, "bm #1", false),
        (KIWIPETE, "dm 9", false),
    ];
    let input = cases.map(|(fen, operations, _)| format!("{fen} {operations}\n"));
    let printed = run(&["analyse", "-", "--depth", "6", "--json"], input.concat()).stdout;
    let rows = serde_json::Deserializer::from_slice(&printed).into_iter::<Value>();
    let solved: Vec<_> = rows.map(|row| row.unwrap()["solved"].clone()).collect();
    assert_eq!(solved, cases.map(|(_, _, solved)| solved));
}

#[test]
fn a_line_may_start_with_startpos() {
    let suite = "startpos ;D1 20\nStartPos;D2 400\nstartpos moves e2e4 e7e5 D1 29";
    assert!(output(&["perft", "--suite", "-"], suite).contains("3 passed, 0 failed"));
    let text = output(
        &["analyse", "-", "--depth", "1"],
        "startpos am f3\nstartpos\n",
    );
    assert!(text.contains("2 analysed, 1 of 1 solved"), "{text}");
}

#[test]
fn names_of_any_script_line_up() {
    let input = format!("{P} id Re\u{301}ti\n{P} id 羽生");
    let text = output(&["analyse", "-", "--depth", "1"], input);
    assert!(
        text.contains("ti         Ra8") && text.contains("生         Ra8"),
        "{text}"
    );
}

#[test]
fn a_suite_that_checks_nothing_fails() {
    for form in [&[][..], &["--json"]] {
        let arguments = [&["perft", "--suite", "-", "--max-depth", "2"], form].concat();
        let result = run(&arguments, format!("{P};D3 1"));
        assert_eq!(result.status.code(), Some(1));
        assert!(result.stderr.starts_with(b"nothing was checked"));
    }
    let text = output(&["perft", "--suite", "-", "--json"], format!("{P};D1 15"));
    let parts = [
        r#""failed":0,"failures":[],"hash_mb":0,"#,
        r#""method":"bulk","#,
        r#""nodes":15,"#,
        r#""passed":1,"#,
    ];
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

/// Operations with what each should add to [`understood`], in the order that it lists them.
const OPERATIONS: [(&str, &str); 8] = [
    ("bm Ra8 +", "bm Ra8#"),
    ("am Kd2", "am Kd2"),
    ("dm 1", "dm 1"),
    ("id \"a; bm b\"", "id a; bm b"),
    ("D1 15", "D1 15"),
    ("ce -12", ""),
    ("c3 \"dm 2\"", ""),
    ("pv Ra7 h6", ""),
];

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn operations_read_in_any_order_with_any_separator(
        order in prop::sample::subsequence(Vec::from_iter(0..8usize), 0..=8).prop_shuffle(),
        separators in prop::collection::vec("[ \t]{1,2}| ?;{1,2} ?", 8),
    ) {
        let parts = order.iter().zip(separators).map(|(&index, gap)| gap + OPERATIONS[index].0);
        let expected: Vec<_> = (0..5).filter(|index| order.contains(index)).map(|index| OPERATIONS[index].1).collect();
        prop_assert_eq!(understood(&(P.to_string() + &parts.collect::<String>())), Ok(expected.join("|")));
    }

    #[test]
    fn a_leading_best_move_is_kept_whatever_follows(tail in "((bm|am|dm|id|hmvc|D1|d2|c0|Ra7|#2|-3|=|Q|[;\"\\\\]|\\PC) ?){0,12}") {
        if let Ok(found) = understood(&format!("{P} bm Ra8;{tail}")) {
            prop_assert!(found.starts_with("bm Ra8#"));
        }
    }

    #[test]
    fn splitting_moves_loses_no_letter(text in "((e8|Nf3|=|Q|\\+|e\\.p\\.|\\PC)[ ,]?){0,10}") {
        let letters = |text: &str| text.replace(|letter: char| letter.is_whitespace() || letter == ',', "");
        prop_assert_eq!(letters(&san::split_moves(&text).concat()), letters(&text));
    }
}
