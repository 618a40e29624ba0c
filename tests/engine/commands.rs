use serde_json::{Value, json};

use crate::support::*;

/// The exit code, and both streams together.
fn failure(arguments: &[&str], input: &str) -> (i32, String) {
    let output = run(arguments, input);
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn perft_prints_each_of_its_forms() {
    let text = output(
        &[
            "perft", "2", "--moves", "e4", "e7e5", "--divide", "--method", "reuse", "--hash", "1",
        ],
        "",
    );
    assert!(
        text.contains("g1f3: 29\n")
            && text.contains("Method reuse, threads 1, hash 1 MB")
            && text.contains("\nNodes searched: 835\n"),
        "{text}"
    );
    let report: Value = output(&["perft", "3", "--stats", "--json"], "")
        .parse()
        .unwrap();
    assert_eq!(
        (
            &report["nodes"],
            &report["stats"]["checks"],
            &report["method"]
        ),
        (&json!(8902), &json!(12), &json!("bulk"))
    );
    assert_eq!(
        output(
            &["perftree", "1", "k7/8/8/8/8/8/8/K7 b - - 0 1", "a8b8"],
            ""
        ),
        "a1a2 1\na1b1 1\na1b2 1\n\n3\n"
    );
}

#[test]
fn a_suite_names_each_failure() {
    let suite = format!(
        "# a comment\n{KIWIPETE} ;D1 48 ;D2 2039 ;D9 1\r\n\0\n{MATE_IN_ONE} ;D1 16\nnonsense\n{MATE_IN_ONE};D8 1"
    );
    let (code, text) = failure(&["perft", "--suite", "-", "--max-depth", "2"], &suite);
    assert_eq!(code, 1);
    for part in [
        "line 4: 6k1",
        "depth 1 gives 15, expected 16",
        "line 5: ",
        "1 skipped",
        "\n1 passed, 2 failed\n",
    ] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn bad_arguments_are_named() {
    let cases: [(&[&str], &str); 11] = [
        (&["perft", "3", "--fen", "8/8 w"], "2 ranks"),
        (&["perft", "3", "--moves", "e5"], "'e5'"),
        (&["perft", "3", "--shard", "3/2"], "I from 1 to N"),
        (&["perft", "3", "--hash", "99999999999999"], "refuses"),
        (&["perft", "--suite", "no-such.epd"], "no-such.epd"),
        (&["bench", "--threads", "0"], "Threads"),
        (&["choose", MATE_IN_ONE, "Ra8 Rb2", "1"], "'Rb2'"),
        (&["choose", MATE_IN_ONE, "", "1"], "no moves"),
        (&["choose", MATE_IN_ONE, "Ra8", "soon"], "seconds"),
        (&["analyse", "-"], "no positions"),
        (&["frobnicate"], "frobnicate"),
    ];
    for (arguments, cause) in cases {
        let (code, text) = failure(arguments, "");
        assert!(code == 2 && text.contains(cause), "{arguments:?}: {text}");
    }
}

#[test]
fn the_environment_chooses_the_code_path() {
    let bench = |path: &str| {
        program()
            .args(["bench", "--depth", "1"])
            .env("CAVALCADE_CPU", path)
            .output()
            .unwrap()
    };
    assert!(bench("baseline").stdout.starts_with(b"Code path baseline"));
    assert!(String::from_utf8_lossy(&bench("z80").stderr).contains("CAVALCADE_CPU is 'z80'"));
}

#[test]
fn bench_and_speedtest_report_their_figures() {
    let text = printed(&["bench", "--depth", "4"], "");
    let [nodes, "nodes", _, "nps"] =
        text.lines().last().unwrap().split(' ').collect::<Vec<_>>()[..]
    else {
        panic!("{text}")
    };
    let report: Value = output(
        &[
            "speedtest",
            "--depth",
            "4",
            "--threads",
            "3",
            "--hash",
            "16",
            "--json",
        ],
        "",
    )
    .parse()
    .unwrap();
    assert_eq!(report["runs"][0]["nodes"].to_string(), nodes);
    assert_eq!(
        [0, 1, 2].map(|run| report["runs"][run]["threads"].as_u64().unwrap()),
        [1, 2, 3]
    );
}

#[test]
fn choose_answers_with_the_move_as_it_was_given() {
    assert_eq!(
        output(&["choose", MATE_IN_ONE, "Kd2 Ra7 Ra8#", "60"], ""),
        "2 Ra8#\n"
    );
    assert_eq!(
        output(&["choose", MATE_IN_ONE, "e1d2 a1-a8 + Ra8", "60"], ""),
        "1 a1-a8 +\n"
    );
}

#[test]
fn show_gives_the_status_and_the_moves() {
    let text = output(&["show", "--moves", "e4 f5", "Qh5", "--bitboards"], "");
    for part in [
        "5  . . . . . p . Q",
        "Status: Check: Black to move",
        "Legal moves (1): g6",
        "0x0000008000000000",
    ] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn analyse_keeps_input_order_and_goes_on_past_a_bad_line() {
    let input = format!(
        "{KIWIPETE}\n{MATE_IN_ONE}; bm Ra8 +; id \"x\"\nrubbish\n{MATE_IN_ONE}; am Ra8\n7k/5Q2/6K1/8/8/8/8/8 b\n"
    );
    let result = run(
        &["analyse", "-", "--depth", "7", "--jobs", "3", "--json"],
        &input,
    );
    let rows: Vec<Value> = String::from_utf8(result.stdout)
        .unwrap()
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    let column = |name: &str| Value::from_iter(rows.iter().map(|row| row[name].clone()));
    assert_eq!(
        (column("line"), column("solved")),
        (json!([1, 2, 4, 5]), json!([null, true, false, null]))
    );
    assert_eq!(
        (&rows[1]["score"], &rows[1]["pv"], &rows[3]["bestmove"]),
        (&json!({ "mate": 1 }), &json!(["a1a8"]), &Value::Null)
    );
    assert!(result.status.code() == Some(1) && result.stderr.starts_with(b"line 3: "));
    assert!(
        failure(&["analyse", "-", "--nodes", "500"], &input)
            .1
            .contains("4 analysed, 1 of 2 solved, 1 unreadable")
    );
}

#[test]
fn two_people_play_line_by_line() {
    let text = output(
        &["play", "--black", "human"],
        "e5\ne2e5\nf3\ne5\ng3\nundo\ng4\nhello\nQh4\ne4\nnew\nresign\n",
    );
    for part in [
        "'e2e5' is illegal",
        "taken back",
        "not a move",
        "Checkmate: Black wins (0-1)",
        "game is over",
        "White resigns",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
}

#[test]
fn the_engine_replies_hints_and_promotion_is_asked_about() {
    let text = output(
        &[
            "play",
            "--fen",
            "8/P6k/8/8/8/8/8/K7 w - - 0 1",
            "--time",
            "0.02",
        ],
        "hint\na8\nr\nline\n",
    );
    for part in [
        "Hint: ",
        "Promote to",
        "White plays a8=R",
        "Black plays K",
        "Engine's line: ",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
}

#[test]
fn every_command_says_what_it_drops_from_a_fen() {
    let stale = "r3k2r/8/8/8/8/8/8/4K3 w KQkq e6";
    let (folder, game) = (scratch_folder("stale-fen"), format!("[FEN \"{stale}\"] *"));
    let paths = [("a.pgn", game), ("a.epd", format!("{stale} ;D1 5"))].map(|(name, text)| {
        std::fs::write(folder.join(name), text).unwrap();
        folder.join(name).display().to_string()
    });
    let [pgn, epd] = paths.each_ref().map(String::as_str);
    for arguments in [
        &["perft", "2", "--fen", stale][..],
        &["perft", "--suite", epd, "--json"],
        &["perftree", "1", stale],
        &["show", "--fen", stale],
        &["choose", stale, "Kd2", "1"],
        &["play", "--fen", stale],
        &["play", "--open", pgn],
        &["analyse", epd, "--depth", "1"],
        &["analyse", pgn],
        &["bench", "1", "1", "1", epd],
    ] {
        let result = run(arguments, "");
        let said = String::from_utf8(result.stderr).unwrap();
        let dropped = "dropped the FEN's castling rights KQ and en-passant square e6";
        assert!(result.status.success(), "{arguments:?}");
        assert_eq!(said.matches(dropped).count(), 1, "{arguments:?}: {said}");
    }
    for (fen, dropped) in [
        ("4k3/8/8/8/4P3/8/8/4K2R b K e3", None),
        ("1r2k3/8/8/8/8/8/8/5KR1 w Kq -", None),
        ("1r2k3/8/8/8/8/8/8/5KR1 w GAb -", Some("rights A,")),
        ("4k3/8/8/8/8/8/8/RR2K3 w AB -", Some("rights B,")),
        ("4k3/8/8/8/4P3/8/8/4K3 w - e3", Some("square e3,")),
    ] {
        let said = String::from_utf8(run(&["show", "--fen", fen], "").stderr).unwrap();
        assert!(
            dropped.map_or(said.is_empty(), |it| said.contains(it)),
            "{fen}: {said}"
        );
    }
}

#[cfg(unix)]
#[test]
fn no_name_or_tag_commands_the_terminal() {
    const COMMANDS: [char; 6] = ['\x1b', '\x07', '\u{9b}', '\u{202e}', '\u{2067}', '\u{200f}'];
    let odd = String::from_iter(COMMANDS);
    let name = scratch_folder("odd-names").join(&odd).display().to_string();
    let [pgn, epd, empty, absent] =
        ["pgn", "epd", "txt", "no/x"].map(|end| format!("{name}.{end}"));
    std::fs::write(
        &pgn,
        format!("[White \"{odd}\"] e4 {{{odd}}} *\ne4 {odd} *"),
    )
    .unwrap();
    std::fs::write(&epd, format!("{MATE_IN_ONE} id \"{odd}\"")).unwrap();
    std::fs::write(&empty, "").unwrap();
    let typed = format!("save {pgn}\nno\nsave {absent}\n");
    for arguments in [
        &["analyse", &pgn, &pgn, "--depth", "1"][..],
        &["analyse", &epd, "--depth", "1"],
        &["analyse", &epd, "--depth", "1", "--json"],
        &["analyse", &epd, "--pgn"],
        &["analyse", &empty],
        &["analyse", &absent],
        &["perft", "--suite", &empty],
        &["perft", "1", "--checkpoint", &absent],
        &["bench", "--eval-file", &absent],
        &["play", "--open", &pgn, "--black", "human"],
        &["play", "--open", &absent],
        &["play", "--white", &odd],
        &[
            &format!("setoption name EvalFile value {absent}"),
            "isready",
        ],
    ] {
        let result = run(arguments, &typed);
        let said = String::from_utf8([result.stdout, result.stderr].concat()).unwrap();
        assert!(
            !said.is_empty() && !said.contains(COMMANDS),
            "{arguments:?}: {said:?}"
        );
    }
    let row = run(&["analyse", &epd, "--depth", "1", "--json"], "").stdout;
    assert_eq!(serde_json::from_slice::<Value>(&row).unwrap()["id"], odd);
}
