//! What UCI and XBoard do with commands that arrive at awkward times, and with odd lines.

use std::io::Write;

use proptest::prelude::*;

use crate::support::*;

fn lines(commands: &str) -> String {
    commands.replace("; ", "\n")
}

fn xboard(commands: &str) -> String {
    output(&[], lines(&format!("xboard; new; {commands}")))
}

#[test]
fn long_commands_can_be_stopped() {
    for (command, message) in [
        ("go perft 12", "perft: the count was stopped"),
        (
            "setoption name Threads value 2; go perft 12",
            "perft: the count was stopped",
        ),
        ("bench 16 1 100", "bench: stopped"),
        ("speedtest 1 1 1000", "speedtest: stopped"),
        ("genfens 1000000000 seed 1 book None", "genfens: stopped"),
    ] {
        let text = output(&[], lines(&format!("{command}; isready; stop; go perft 2")));
        assert!(text.contains(&format!("{message}\nreadyok\n")), "{text}");
        assert!(text.contains("Nodes searched: 400"), "{text}");
        let text = output(&[], lines(&format!("{command}; {command}; quit")));
        assert_eq!(text.matches(message).count(), 2, "{text}");
    }
}

#[test]
fn quit_as_an_argument_and_the_end_of_input_let_a_task_finish() {
    assert!(output(&["go perft 5", "quit"], "").contains("Nodes searched: 4865609"));
    let text = output(&[], lines("go perft 5; isready"));
    assert!(text.ends_with("Nodes searched: 4865609\n\nreadyok\n"));
}

#[test]
fn a_bench_s_own_settings_do_not_last() {
    let text = output(
        &[],
        lines("bench 3; bench 16 1 3; bench 1 2 1; bench 1 2000 1; go perft 1"),
    );
    let nodes: Vec<_> = text
        .lines()
        .map(|line| line.split(" nodes ").next())
        .collect();
    assert_eq!(nodes[0], nodes[1]);
    assert!(
        text.contains("bench: Threads must be") && text.contains("threads 1,"),
        "{text}"
    );
}

#[test]
fn every_search_of_a_long_queue_is_answered() {
    let script = "position fen 7k/8/8/8/8/8/8/K7 w\ngo depth 1\nisready\n".repeat(3000);
    let text = output(&[], format!("go infinite\n{script}"));
    assert_eq!(lines_starting(&text, "bestmove").len(), 3001);
    assert_eq!(lines_starting(&text, "readyok").len(), 3000);
}

#[test]
fn a_full_queue_ends_a_search_that_has_no_limit() {
    let padding = format!("debug {}\n", "x".repeat(1 << 19)).repeat(9);
    Client::new().ask(&format!("go infinite\n{padding}"), "bestmove");
}

#[test]
fn commands_behind_a_waiting_search_act_on_that_one() {
    let mut client = Client::new();
    let script = "go depth 6; go ponder depth 1; ponderhit; go infinite; d; isready";
    let text = client.ask(&lines(script), "readyok");
    assert_eq!(lines_starting(&text, "bestmove").len(), 2);
    assert!(!text.contains("Fen: ") && client.ask("stop", "Fen: ").contains("bestmove"));
}

#[test]
fn words_after_the_book_are_ignored() {
    let book = scratch_folder("genfens").join("my book.epd");
    std::fs::write(&book, KIWIPETE).unwrap();
    for book in [book.to_str().unwrap(), "None"] {
        let generate = |extra: &str| output(&[&format!("genfens 2 seed 1 book {book}{extra}")], "");
        assert_eq!(
            lines_starting(&generate(""), "info string genfens ").len(),
            2
        );
        assert_eq!(generate(" depth 8 more words"), generate(""));
    }
    assert!(output(&["genfens 2 seed 1 book no such.epd"], "").contains("the book no such.epd: "));
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_is_the_bytes_that_were_sent() {
    use std::os::unix::ffi::OsStrExt;
    for name in ["café".as_bytes(), b"caf\xe9"] {
        let parent = scratch_folder("latin-1");
        let folder = parent.join(std::ffi::OsStr::from_bytes(name));
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join("book"), KIWIPETE).unwrap();
        let script = "setoption name Debug Log File value @/log; setoption name SyzygyPath value @; genfens 1 seed 1 book @/book";
        let sent = [parent.as_os_str().as_bytes(), b"/", name].concat();
        let parts: Vec<_> = lines(script).split('@').map(Vec::from).collect();
        let text = output(&[], parts.join(&sent[..]));
        assert!(
            !text.contains("cannot") && text.contains("string genfens "),
            "{text}"
        );
        assert!(folder.join("log").exists());
        output(
            &[],
            [b"xboard\noption Debug Log File=", &sent[..], b"/xboard"].concat(),
        );
        assert!(folder.join("xboard").exists());
    }
}

#[cfg(unix)]
#[test]
fn a_log_that_nobody_reads_is_refused_and_the_old_one_stays() {
    let folder = scratch_folder("fifo");
    let made = std::process::Command::new("mkfifo")
        .arg(folder.join("pipe"))
        .status();
    assert!(made.unwrap().success());
    let set = |name| {
        format!(
            "setoption name Debug Log File value {}\n",
            folder.join(name).display()
        )
    };
    let text = output(&[], set("log") + &set("pipe") + "isready");
    assert!(text.contains("Debug Log File is unchanged") && text.ends_with("readyok\n"));
    assert!(
        std::fs::read_to_string(folder.join("log"))
            .unwrap()
            .ends_with("<< readyok\n")
    );
}

#[test]
fn compiler_describes_the_build() {
    let path = cavalcade::platform::CodePath::chosen().name();
    let text = output(&["compiler"], "");
    for part in [
        env!("CARGO_PKG_VERSION"),
        ": rustc 1.",
        std::env::consts::ARCH,
        "internal",
        path,
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

#[test]
fn xboard_s_endings_do_not_wait_behind_other_commands() {
    for ending in ["result 1/2-1/2 {}", "force", "new", "quit"] {
        let text = xboard(&format!("st 100000; go; draw; time 5; ping 1; {ending}"));
        assert_eq!(text, "pong 1\n");
    }
    let text = xboard("st 100000; go; draw; ?; force; ping 1");
    assert!(
        text.starts_with("move ") && text.ends_with("\npong 1\n"),
        "{text}"
    );
}

#[test]
fn xboard_s_st_0_thinks_for_the_time_given() {
    let mut client = Client::new();
    let text = client.ask(&lines("xboard; new; post; st 0; time 10000000; go"), "9 ");
    assert!(lines_starting(&text, "move").is_empty());
    client.ask("?", "move");
}

#[test]
fn xboard_lets_a_side_pass() {
    let blacks_turn = MATE_IN_ONE.replace(" w ", " b ");
    let mut client = Client::new();
    let script = format!("xboard; force; setboard {blacks_turn}; analyze; usermove @@@@");
    client.ask(&lines(&script), "2 100001 ");
    assert!(client.ask("undo\n.", "stat01").ends_with(" 8\n"));
    let text = xboard(&format!(
        "sd 2; force; setboard {MATE_IN_ONE}; @@@@; Kh8; @@@@; remove; undo; go"
    ));
    assert!(text.starts_with("move a1a8\n"), "{text}");
    assert!(xboard("force; e4; f5; Qh5; usermove @@@@").starts_with("Illegal move ("));
}

#[test]
fn xboard_s_status_is_of_the_present_analysis() {
    let mut client = Client::new();
    client.ask("xboard\nanalyze", "6 ");
    let script = "setboard 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1; .";
    let text = client.ask(&lines(script), "stat01");
    assert!(text.contains("255 0 0 0 (stalemate)\nstat01: ") && text.ends_with(" 0 0 0 0\n"));
    assert!(
        client
            .ask(&lines("new; exclude e4; ."), "stat01")
            .ends_with(" 19\n")
    );
}

#[test]
fn xboard_takes_option_names_with_or_without_spaces() {
    assert!(xboard("protover 2").contains("option=\"MoveOverhead -spin "));
    assert_eq!(
        xboard("option MoveOverhead=5; option Skill Level=3; option ClearHash"),
        ""
    );
}

/// Lines as `examples` has them, with a few words or bytes changed.
fn mangled(examples: &'static [&str]) -> impl Strategy<Value = Vec<u8>> {
    let odd =
        "-1|0|1e400|NaN|inf|4294967296|99999999999999999999999|[:.=\"@# ]{1,3}|moves|fen|all|é";
    let piece = prop_oneof![
        proptest::string::bytes_regex(odd).unwrap(),
        prop::collection::vec(any::<u8>(), 0..3)
    ];
    let edits = prop::collection::vec((any::<prop::sample::Index>(), 0..4_usize, piece), 0..3);
    let line = (prop::sample::select(examples), edits).prop_map(|(example, edits)| {
        let mut line = example.as_bytes().to_vec();
        for (place, length, piece) in edits {
            let start = place.index(line.len() + 1);
            line.splice(start..line.len().min(start + length), piece);
        }
        line
    });
    prop::collection::vec(line, 100).prop_map(|lines| lines.join(&b'\n'))
}

const UCI_LINES: &[&str] = &[
    "position startpos moves e2e4 d7d5 e4e5 f7f5 e5f6",
    "position fen r3k2r/1P6/8/8/8/8/6p1/R3K2R w KQkq - 0 1 moves e1c1 g2g1q",
    "go wtime 30 btime 30 winc 1 binc 1 movestogo 2",
    "go depth 2 nodes 300 mate 1 movetime 5 searchmoves e2e4 g1f3",
    "go ponder infinite",
    "go perft 2",
    "genfens 1 seed 1 book None",
    "setoption name MultiPV value 2",
    "setoption name UCI_Chess960 value true",
    "setoption name Move Overhead value 1",
    "ponderhit",
    "eval",
    "flip",
    "bench 1 1 2 current nodes",
];

const XBOARD_LINES: &[&str] = &[
    "setboard r3k2r/1P6/8/8/8/8/6p1/R3K2R w KQkq - 0 1",
    "level 40 0:01 0.5",
    "st 1",
    "sd 2",
    "nps 100",
    "time 10",
    "usermove e2e4",
    "usermove @@@@",
    "O-O-O",
    "bxa8=Q+",
    "exclude all",
    "include e1g1",
    "option MultiPV=2",
    "variant fischerandom",
    "go",
    "analyze",
    "undo",
    "new",
    "hard",
    "post",
    ".",
];

/// Sends `script` with `ending` after each line, so that nothing runs for long, and then `last`.
fn replies_to(first: &str, script: &[u8], ending: &str, last: &str) -> String {
    let mut input = format!("{first}\n").into_bytes();
    for line in script.split(|byte| b"\r\n".contains(byte)) {
        input.extend(line);
        writeln!(input, "\n{ending}").unwrap();
    }
    input.extend(last.bytes());
    output(&[], input)
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn no_uci_line_crashes_or_hangs(script in mangled(UCI_LINES)) {
        let text = replies_to("setoption name Hash value 1", &script, "stop", "isready");
        prop_assert!(text.ends_with("readyok\n"));
    }

    #[test]
    fn no_xboard_line_crashes_or_hangs(script in mangled(XBOARD_LINES)) {
        let text = replies_to("xboard\nmemory 1", &script, "?", "force\nping 1");
        prop_assert!(text.ends_with("pong 1\n"));
    }
}

#[test]
fn both_protocols_say_what_they_drop_from_a_fen() {
    let (stale, sound) = (
        "r3k2r/8/8/8/8/8/8/4K3 w KQkq e6",
        "4k3/8/8/8/4P3/8/8/4K2R b K e3",
    );
    let dropped =
        "dropped the FEN's castling rights KQ and en-passant square e6, which its board rules out";
    let uci = |fen| output(&[], format!("position fen {fen}"));
    assert_eq!(uci(stale), format!("info string {dropped}\n"));
    assert_eq!(
        xboard(&format!("force; setboard {stale}")),
        format!("# {dropped}\n")
    );
    assert_eq!(
        uci(sound) + &xboard(&format!("force; setboard {sound}")),
        ""
    );
}
