use proptest::prelude::*;

use crate::notation::nearly;
use crate::support::*;

/// The last score, line and move, without the figures that vary.
fn outcome(script: impl AsRef<[u8]>) -> (String, String) {
    let text = output(&[], script);
    let info = *lines_starting(&text, "info depth").last().unwrap();
    (
        info.split(" nps ").next().unwrap().to_owned() + info.split(" pv").last().unwrap(),
        lines_starting(&text, "bestmove").concat(),
    )
}

#[test]
fn the_handshake_declares_what_clients_look_for() {
    let text = output(&[], "uci");
    assert!(text.starts_with("id name Cavalcade") && text.ends_with("uciok\n"));
    let names = "Threads|Hash|Clear Hash|Move Overhead|Ponder|MultiPV|Skill Level|Use NNUE|UCI_Chess960|UCI_ShowWDL|SyzygyPath|SyzygyProbeLimit|Debug Log File";
    for name in names.split('|') {
        assert!(
            text.contains(&format!("option name {name} type ")),
            "{name}"
        );
    }
}

#[test]
fn declared_defaults_are_the_true_ones() {
    let greeting = output(&[], "uci");
    let set = |line: &&str| {
        let (name, rest) = line.split_once(" type ")?;
        Some(format!(
            "set{name} value {}\n",
            rest.split_once("default ")?.1.split(' ').next()?
        ))
    };
    let settings: String = lines_starting(&greeting, "option")
        .iter()
        .filter_map(set)
        .collect();
    assert_eq!(output(&[], &settings), "");
    assert_eq!(outcome(settings + "go depth 9"), outcome("go depth 9"));
}

#[test]
fn messy_input_gives_the_clean_result() {
    let clean = format!(
        "setoption name UCI_Chess960 value true\nposition fen {KIWIPETE} moves e1h1\ngo depth 5\n"
    );
    let changes = [
        ("\n", "\r\n"),
        (" ", "\t  "),
        ("\n", "\n\n \0\n"),
        ("setoption", "\u{feff}setoption"),
        ("UCI_Chess960 value true", "uci_CHESS960 value True"),
        (" 0 1", ""),
        (" 0 1", " 0 0"),
        ("- 0", "c6 0"),
        ("KQkq", "HAha"),
        ("e1h1", "E1G1"),
        ("position", "joho position"),
    ];
    for (from, to) in changes {
        assert_eq!(outcome(clean.replace(from, to)), outcome(&clean), "{to:?}");
    }
}

#[test]
fn a_rejected_position_is_explained_and_answered_with_the_null_move() {
    let long_line = "position startpos moves".to_owned() + &" g1f3 g8f6 f3g1 f6g8".repeat(60_000);
    let cases = [
        ("position fen 8/pppp4/8/8/8/8/PPPP4/8 w - - 0 1", "0 kings"),
        ("position fen 4k3/p7/8/8/8/8/P7/2K1K3 w - - 0 1", "2 kings"),
        ("position fen 4k3/p7/8/8/8/8/P3R3/4K3 w - - 0 1", "in check"),
        ("position fen 8/8/8/3kK3/8/8/8/8 w - - 0 1", "in check"),
        ("position fen P3k3/7p/8/8/8/8/8/4K3 w - - 0 1", "pawn on a8"),
        (
            "position fen 4k3/ppppppppp/8/8/8/8/P7/4K3 w - - 0 1",
            "9 squares",
        ),
        ("position fen 4k3/p7/8/8/8/P7/4K3 w - - 0 1", "7 ranks"),
        ("position fen 4k3/8/8/8/8/8/8/4K3 x - - 0 1", "side to move"),
        ("position fen 4k3/8/8/8/8/8/8/4K3 w - - 0 1 e1e2", "e1e2"),
        ("position startpos moves e2e4 e7e5 e1e3", "e1e3"),
        ("position startpos e2e4", "e2e4"),
        ("position", "startpos"),
        (&long_line, "too long"),
    ];
    for (command, cause) in cases {
        let text = output(
            &[],
            format!("{command}\ngo depth 2\nposition startpos\ngo depth 2"),
        );
        let answers = lines_starting(&text, "bestmove");
        assert!(
            lines_starting(&text, "info string")[0].contains(cause),
            "{text}"
        );
        assert!(
            answers.len() == 2 && answers[0] == "bestmove 0000" && answers[1] != answers[0],
            "{text}"
        );
    }
}

#[test]
fn bad_options_and_limits_are_named_and_survived() {
    let cases: [(&[u8], &str); 11] = [
        (b"setoption name Hash value 0", "Hash"),
        (b"setoption name Hash value lots", "lots"),
        (b"setoption name Hash value 33000000", "Hash is unchanged"),
        (b"setoption name Threads value 100000", "Threads"),
        (b"setoption name Ponder value maybe", "true or false"),
        (b"setoption name Xyzzy value 1", "Xyzzy"),
        (
            b"setoption name SyzygyPath value no such caf\xe9",
            "no such caf\u{fffd}",
        ),
        (
            b"setoption name Debug Log File value no/such/folder/log",
            "cannot open",
        ),
        (b"go depth six nodes 5", "six"),
        (b"go depth 1 searchmoves 0000", "0000"),
        (b"\xff\xc0 \x80", "unknown command"),
    ];
    for (command, cause) in cases {
        let text = output(&[], [command, b"\ngo depth 3"].concat());
        assert!(
            lines_starting(&text, "info string")
                .concat()
                .contains(cause)
                && text.contains("info depth 3"),
            "{text}"
        );
    }
}

#[test]
fn any_clock_gets_a_move() {
    let clocks = [
        "wtime 0 btime 0",
        "wtime -100",
        "winc 10",
        "btime 100",
        "wtime 50 movestogo 0",
        "wtime 1 winc 60000",
        "movetime 0",
    ];
    for clock in clocks
        .into_iter()
        .chain(["wtime 99999999999999999999 winc 9223372036854775807 depth 2"])
    {
        assert!(
            !Client::new()
                .ask(&format!("go {clock}"), "bestmove")
                .contains("bestmove 0000"),
            "{clock}"
        );
    }
}

#[test]
fn infinite_and_ponder_searches_wait_even_when_there_is_nothing_to_search() {
    for moves in ["", "a1a8"] {
        for (limits, release) in [
            ("infinite", "stop"),
            ("ponder wtime 50 btime 50", "ponderhit"),
            ("ponder depth 1", "stop"),
        ] {
            let mut client = Client::new();
            client.ask(
                &format!("position fen {MATE_IN_ONE} moves {moves}\ngo {limits}\nisready"),
                "readyok",
            );
            for _ in 0..50 {
                assert!(
                    !client
                        .ask("setoption name Hash value 2\nisready", "readyok")
                        .contains("bestmove")
                );
            }
            let expected = if moves.is_empty() {
                "bestmove"
            } else {
                "info depth 0 score mate 0\nbestmove 0000"
            };
            assert!(client.ask(release, "bestmove").contains(expected));
            assert_eq!(
                client.ask("stop\nponderhit\nisready", "readyok"),
                "readyok\n"
            );
        }
    }
}

#[test]
fn piped_searches_run_in_order_and_to_their_end() {
    let text = output(
        &[],
        "go infinite\nstop\ngo depth 11\nposition startpos moves e2e4\ngo depth 10\ngo infinite",
    );
    let searches: Vec<_> = text.split("bestmove").collect();
    assert_eq!(searches.len(), 5);
    assert!(searches[1].contains("info depth 11") && searches[2].contains("info depth 10"));
    assert_eq!(
        lines_starting(&output(&[], "go infinite\nquit\ngo depth 1"), "bestmove").len(),
        1
    );
}

#[test]
fn mates_are_reported_with_their_whole_line() {
    let start = "position fen r5k1/5ppp/8/8/8/8/4RPPP/4R1K1 w - - 0 1";
    let (info, best) = outcome(format!(
        "setoption name UCI_ShowWDL value true\n{start}\ngo mate 2"
    ));
    assert!(
        info.contains("score mate 2 wdl 1000 0 0") && info.ends_with("e2e8 a8e8 e1e8"),
        "{info}"
    );
    assert_eq!(best, "bestmove e2e8 ponder a8e8");
    assert!(
        outcome(format!("{start} moves e2e8\ngo depth 5"))
            .0
            .contains("score mate -1")
    );
}

#[test]
fn castling_is_written_for_the_variant() {
    for (chess960, best) in [(false, "bestmove e1g1"), (true, "bestmove e1h1")] {
        let script = format!(
            "setoption name UCI_Chess960 value {chess960}\nposition fen 4R3/8/8/8/8/5k1P/7P/4K2R w K - 0 1\ngo depth 4"
        );
        assert_eq!(outcome(script).1, best);
    }
}

#[test]
fn a_game_may_be_of_any_length() {
    let moves = " g1f3 g8f6 f3g1 f6g8".repeat(17_000);
    assert!(
        outcome(format!("position startpos moves{moves}\ngo depth 4"))
            .0
            .starts_with("info depth 4")
    );
}

#[test]
fn many_threads_on_a_tiny_table_stop_cleanly() {
    let mut client = Client::new();
    client.ask(
        "setoption name Threads value 256\nsetoption name Hash value 1\ngo infinite",
        "info depth 2",
    );
    assert!(!client.ask("stop", "bestmove").contains("bestmove 0000"));
    assert!(
        client
            .ask("setoption name Threads value 2\ngo depth 5", "bestmove")
            .contains("info depth 5")
    );
}

#[test]
fn the_extras_and_the_log_work() {
    let log = scratch_folder("uci-log").join("log file.txt");
    let text = output(
        &[],
        format!(
            "setoption name Debug Log File value {}\nsetoption name Threads value 2\nd\neval\ngo perft 3\nbench 2",
            log.display()
        ),
    );
    for part in [
        "Fen: rnbqkbnr/",
        "Classical evaluation",
        "NNUE evaluation",
        "threads 2",
        "e2e4: 600",
        "Nodes searched: 8902",
        " nps",
    ] {
        assert!(text.contains(part), "{part}");
    }
    let logged = std::fs::read_to_string(log).unwrap();
    assert!(logged.contains(">> go perft 3\n") && logged.contains("<< Nodes searched: 8902\n"));
}

#[test]
fn generated_openings_follow_their_seed() {
    let generate = |seed: u64| output(&[&format!("genfens 3 seed {seed} book None"), "quit"], "");
    let text = generate(u64::MAX);
    assert!(text == generate(u64::MAX) && text != generate(1));
    assert_eq!(text.lines().count(), 3);
    for line in text.lines() {
        let opening = position(line.strip_prefix("info string genfens ").unwrap());
        assert!(!opening.legal_moves().is_empty());
    }
}

fn any_command() -> impl Strategy<Value = String> {
    let words = prop::collection::vec(
        "(w|b)(time|inc)|movestogo|depth|nodes|mate|movetime|searchmoves|ponder|infinite|e2e4|-?[0-9]{1,2}",
        0..5,
    );
    prop_oneof![
        3 => words.prop_map(|words| format!("go {}", words.join(" "))),
        4 => "stop|ponderhit|isready|ucinewgame|uci|d|eval|position startpos",
        2 => "setoption name (Threads|Hash|MultiPV|Skill Level|Use NNUE|Clear Hash|Move Overhead) value [0-4x]",
        2 => nearly(KIWIPETE).prop_map(|fen| format!("position fen {fen}")),
        1 => nearly("startpos moves e2e4 e7e5 g1f3").prop_map(|rest| format!("position {rest}")),
        1 => "x\\PC{0,20}".prop_map(|noise| noise.replace(char::is_whitespace, "")),
    ]
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_go_gets_one_bestmove_in_any_order_of_commands(commands in prop::collection::vec(any_command(), 0..30)) {
        let script = commands.join("\n");
        let text = output(&[], format!("{script}\nstop"));
        prop_assert_eq!(lines_starting(&text, "bestmove").len(), lines_starting(&script, "go ").len());
        prop_assert_eq!(lines_starting(&text, "readyok").len(), lines_starting(&script, "isready").len());
    }
}
