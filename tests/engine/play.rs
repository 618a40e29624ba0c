use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Output;

use cavalcade::chess::Position;
use cavalcade::notation::fen;

use crate::support::*;

const RELEASED: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/fixtures/saved-by-0.1.0.pgn"
);
const PEOPLE: [&str; 2] = ["--black", "human"];

/// Plays with `folder` as both the working folder and home.
fn attempt_in(folder: &Path, flags: &[&str], typed: &str) -> Output {
    let mut command = program();
    command.arg("play").args(flags).current_dir(folder);
    let mut child = command
        .env("HOME", folder)
        .env("USERPROFILE", folder)
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(typed.as_bytes())
        .unwrap();
    child.wait_with_output().unwrap()
}

pub fn play_in(folder: &Path, flags: &[&str], typed: &str) -> String {
    let output = attempt_in(folder, flags, typed);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// What is saved after `typed`, in a game that may open `opened` as `in.pgn`.
fn saved(test: &str, opened: &str, flags: &[&str], typed: &str) -> String {
    let folder = scratch_folder(test);
    fs::write(folder.join("in.pgn"), opened).unwrap();
    play_in(&folder, flags, &format!("{typed}save\n"));
    fs::read_to_string(folder.join("game.pgn")).unwrap()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}

#[test]
fn a_name_is_read_as_a_shell_would() {
    let folder = scratch_folder("play-names");
    let names = [
        ("\"my game.pgn\"", "my game.pgn"),
        ("'it is'.pgn", "it is.pgn"),
        ("~/a.pgn", "a.pgn"),
        ("~/\"b c.pgn\"", "b c.pgn"),
        ("Bob's game #1.pgn", "Bob's game #1.pgn"),
        ("~d.pgn", "~d.pgn"),
        #[cfg(unix)]
        ("e\\ f.pgn", "e f.pgn"),
    ];
    for (typed, name) in names {
        play_in(&folder, &PEOPLE, &format!("save {typed}\n"));
        assert!(folder.join(name).is_file(), "{typed}");
    }
    for typed in ["\"open", "''", "~", "none/a.pgn"] {
        let output = attempt_in(&folder, &PEOPLE, &format!("save {typed}\nquit\n"));
        assert_eq!(output.status.code(), Some(2), "{typed}");
        assert!(output.stderr.starts_with(b"error: cannot save "));
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), names.len());
}

#[cfg(unix)]
#[test]
fn saving_keeps_a_files_mode_and_its_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = scratch_folder("play-modes");
    let (path, link) = (folder.join("a.pgn"), folder.join("link.pgn"));
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&path, "old").unwrap();
    symlink(&path, &link).unwrap();
    play_in(&folder, &PEOPLE, "save\n");
    assert_eq!(mode(&folder.join("game.pgn")), mode(&path));
    for (wanted, mv, is_written) in [
        (0o600, "e4", true),
        (0o664, "d4", true),
        (0o444, "c4", false),
    ] {
        fs::set_permissions(&path, fs::Permissions::from_mode(wanted)).unwrap();
        let output = attempt_in(&folder, &PEOPLE, &format!("{mv}\nsave link.pgn\nyes\n"));
        assert_eq!(output.status.success(), is_written);
        assert!(mode(&path) == wanted && link.is_symlink());
        assert_eq!(fs::read_to_string(&path).unwrap().contains(mv), is_written);
    }
}

#[cfg(unix)]
#[test]
fn a_save_that_fails_leaves_everything_as_it_was() {
    let folder = scratch_folder("play-full");
    fs::write(folder.join("old.pgn"), "precious").unwrap();
    let script = "trap '' XFSZ; ulimit -f 0; printf 'e4\\nsave\\nsave old.pgn\\nyes\\n' | \"$0\" play --black human";
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", script, env!("CARGO_BIN_EXE_cavalcade")])
        .current_dir(&folder);
    let output = shell.output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    let text = String::from_utf8(output.stdout).unwrap();
    assert_has(&text, &["Cannot save game.pgn", "Cannot save old.pgn"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert_eq!(fs::read(folder.join("old.pgn")).unwrap(), b"precious");
}

#[test]
fn saving_asks_before_it_overwrites_and_fails_without_an_answer() {
    let folder = scratch_folder("play-overwrite");
    fs::write(folder.join("a.pgn"), "1. d4 *").unwrap();
    for (answer, code, kept) in [
        ("no", 0, "1. d4 *"),
        ("e5", 2, "1. d4 *"),
        ("", 2, "1. d4 *"),
        ("yes", 0, "1. e4 *"),
    ] {
        let output = attempt_in(&folder, &PEOPLE, &format!("e4\nsave a.pgn\n{answer}\n"));
        assert_has(&String::from_utf8_lossy(&output.stdout), &["Overwrite it?"]);
        assert_eq!(output.status.code(), Some(code), "{answer}");
        let file = fs::read_to_string(folder.join("a.pgn")).unwrap();
        assert_eq!(lines_starting(&file, "1. "), [kept]);
    }
}

/// What `db.pgn` holds after `typed`, in a game between two people.
fn collection_after(test: &str, file: impl AsRef<[u8]>, flags: &[&str], typed: &str) -> String {
    let folder = scratch_folder(test);
    fs::write(folder.join("db.pgn"), file).unwrap();
    let typed = typed.replace("SAVE", "save ./db.pgn\ny");
    play_in(&folder, &[&PEOPLE, flags].concat(), &typed);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    fs::read_to_string(folder.join("db.pgn")).unwrap()
}

#[test]
fn a_game_saved_to_its_file_takes_its_place_among_the_others() {
    let open = ["--open", "db.pgn", "--game", "2"];
    for ending in ["\n", "\r\n", "\r"] {
        let [before, game, after] = [
            "% mine\n[White \"Müller\"]\n1.d4  d5!? 1-0\n\n{about the next}\n",
            "[White \"B\"]\n\n1. e4\ne5 * {two\nlines}\n",
            "\n[White \"unreadable\"]\n1. Ke4 *\n1. c4\n",
        ]
        .map(|text| text.replace('\n', ending));
        let file = [&before[..], &game, &after].concat();
        let utf16 = format!("\u{feff}{file}");
        let utf16 = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for file in [file.into_bytes(), utf16] {
            let saved = collection_after("play-place", file, &open, "Nf3\nSAVE\nNc6\nSAVE\n");
            let rest = saved.strip_prefix(&before).expect(&saved);
            let game = rest.strip_suffix(&after).expect(&saved);
            assert!(game.starts_with("[Event ") && game.ends_with("2. Nf3 Nc6 *\n"));
            assert_eq!(game.matches("e4").count(), 1, "{game}");
        }
    }
}

#[test]
fn a_game_with_no_place_of_its_own_is_added_once() {
    for (file, flags, typed) in [
        ("1. d4 *\n1. c4 *", &[][..], "e4\n"),
        ("1. d4 *\n", &["--open", "db.pgn"], "new\ne4\n"),
        ("1. e4 * 1. d4 *\n", &["--open", "db.pgn"], ""),
    ] {
        let typed = format!("{typed}SAVE\ne5\nSAVE\n");
        let saved = collection_after("play-added", file, flags, &typed);
        let added = saved.strip_prefix(file).expect(&saved);
        assert_eq!(lines_starting(added, "1. "), ["1. e4 e5 *"]);
    }
}

#[test]
fn a_script_is_asked_nothing_and_claims_every_draw() {
    let typed = "Nf3\nNf6\nNg1\nNg8\n".repeat(2) + "new\ne4\nquit\ne5\n";
    let text = output(&["play", "--black", "human"], typed);
    assert_has(
        &text,
        &[
            "threefold repetition (1/2-1/2)",
            "New game.",
            "White plays e4",
        ],
    );
    assert!(!text.contains('?') && !text.contains("plays e5"));
}

#[test]
fn a_game_saved_by_the_first_release_goes_on() {
    let open = |game, typed| {
        saved(
            "play-released",
            "",
            &["--open", RELEASED, "--game", game],
            typed,
        )
    };
    assert_has(&open("1", ""), &["1. f3 e5 2. g4 Qh4# 0-1"]);
    assert_has(&open("2", "Rf7\n"), &["Chess960", "9. O-O O-O-O 10. Rf7 *"]);
}

#[test]
fn an_opened_game_keeps_its_tags_notes_and_result() {
    let file = "1. d4 *\n\n[White \"A\"]\n[ECO \"C20\"]\n\n{first} 1. e4 $1 (1. c4 {other}) e5 {last} 0-1\n";
    let open = |typed| {
        saved(
            "play-notes",
            file,
            &["--open", "in.pgn", "--game", "2"],
            typed,
        )
    };
    let whole = open("");
    assert_has(
        &whole,
        &[
            "[White \"A\"]",
            "[ECO \"C20\"]",
            "{first} 1. e4 $1 (",
            "{last} 0-1",
        ],
    );
    assert_eq!(open("first\nnext\n"), whole);
    assert_eq!(open("undo\nundo\nredo\nredo\nredo\n"), whole);
    assert_has(
        &open("back\nresume\nc5\n"),
        &["[Result \"*\"]", "{other}", "1... c5 *"],
    );
}

#[test]
fn the_players_strength_and_clocks_come_back() {
    let flags = ["--white", "engine", "--elo", "1500", "--clock", "90+30"];
    let file = saved("play-summands", "", &flags, "");
    assert_has(
        &file,
        &[
            "[WhiteElo \"1500\"]",
            "[TimeControl \"5400+30\"]",
            "{[%clk 1:",
        ],
    );
    let (before, reading) = file.split_once("%clk ").unwrap();
    let file = format!(
        "{before}%clk 0:40:00]{}",
        reading.split_once(']').unwrap().1
    );
    let again = saved("play-summands", &file, &["--open", "in.pgn"], "Nf6\n");
    assert_has(&again, &["[WhiteElo \"1500\"]", "Nf6 {[%clk 1:", " 2. "]);
    let last = again.rsplit_once("%clk ").unwrap().1;
    assert!(
        last.starts_with("0:40:") || last.starts_with("0:39:"),
        "{again}"
    );
}

#[test]
fn what_cannot_be_opened_or_set_is_refused_with_its_cause() {
    let path = scratch_folder("play-refusals").join("in.pgn");
    let open = ["--open", path.to_str().unwrap()];
    for (file, flags, cause) in [
        ("", &open[..], "holds no game"),
        ("1. e4 e5\n2. Ke3 *", &open, "game 1, line 2"),
        ("1. e4 -- 2. d4 *", &open, "null move"),
        (
            "1. e4 *",
            &[open[0], open[1], "--game", "3"],
            "the last is game 1",
        ),
        ("", &["--clock", "0+1"], "as in 5+3"),
        ("", &["--clock", "1e30"], "1000 hours"),
        ("", &["--elo", "900"], "1320"),
        ("", &["--threads", "0"], "Threads"),
        ("", &["--hash", "0"], "Hash"),
    ] {
        fs::write(&path, file).unwrap();
        let output = run(&[&["play"], flags].concat(), "");
        assert_eq!(output.status.code(), Some(2));
        assert_has(&String::from_utf8_lossy(&output.stderr), &[cause]);
    }
}

#[test]
fn the_engine_takes_a_draw_only_if_it_has_no_hope_of_more() {
    for (start, answer) in [
        ("startpos", "declined"),
        ("q3k3/8/8/8/8/8/8/4K3 w", "declined"),
        ("4k3/8/8/8/8/8/8/Q3K3 w", "Draw by agreement (1/2-1/2)"),
    ] {
        let text = output(&["play", "--fen", start, "--time", "0.1"], "claim\ndraw\n");
        assert_has(&text, &["no draw to claim", answer]);
    }
    let text = output(&["play", "--black", "human"], "draw\ne4\ndraw\nyes\n");
    assert_has(&text, &["declined", "White plays e4", "Draw by agreement"]);
}

#[test]
fn openings_vary_at_full_strength() {
    let count_replies = |first: &str| {
        let text = output(
            &["play", "--time", "0.03"],
            format!("{first}\nnew\n").repeat(15),
        );
        let replies: HashSet<_> = lines_starting(&text, "Black plays").into_iter().collect();
        replies.len()
    };
    // A short search may find that one reply stands out, but not after every first move.
    let firsts = ["e4", "d4", "Nf3", "c4", "g3", "b3"];
    assert!(firsts.into_iter().any(|first| count_replies(first) > 1));
}

#[test]
fn chess960_starts_have_their_usual_numbers() {
    let starts: Vec<_> = (0..960)
        .map(|number| fen::write(&Position::chess960(number)))
        .collect();
    assert_eq!(starts.iter().collect::<HashSet<_>>().len(), 960);
    for (number, rank) in [(0, "bbqnnrkr"), (518, "rnbqkbnr"), (959, "rkrnnqbb")] {
        assert_eq!(&starts[number][..8], rank);
    }
    let file = saved("play-960", "", &["--chess960", "0", "--black", "human"], "");
    assert_has(&file, &["[Variant \"Chess960\"]", "[FEN \"bbqnnrkr/"]);
    let text = output(
        &["play", "--chess960", "--black", "human"],
        "new\n".repeat(9),
    );
    assert!(lines_starting(&text, "8 ").len() > 2, "{text}");
}

#[test]
fn the_line_is_that_of_the_position_shown() {
    let folder = scratch_folder("play-line");
    fs::write(folder.join("in.pgn"), "1. f3 e5 2. g4 Qh4# 0-1").unwrap();
    let text = play_in(
        &folder,
        &["--open", "in.pgn", "--time", "0.2"],
        "line\nback\nback\nfen\n",
    );
    let lines = lines_starting(&text, "Engine's line: ");
    assert!(
        lines[0].contains("#-1 ") && lines[0].ends_with(": 2... Qh4#"),
        "{text}"
    );
    assert!(lines[1].contains(": 2. "), "{text}");
    assert_has(
        &text,
        &["\nrnbqkbnr/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RNBQKBNR w KQkq - 0 2\n"],
    );
}

#[test]
fn a_review_marks_the_game_and_its_notes_are_shown() {
    let folder = scratch_folder("play-review");
    fs::write(
        folder.join("in.pgn"),
        "1. e4! {[%eval 0.3] [%clk 0:01:00] Best\x1b} f6 2. d4 g5 3. Qh5# 1-0",
    )
    .unwrap();
    let typed = "mistake\nfirst\nnext\nreview\nnext\nnext\nmistake\nsave\n";
    let text = play_in(&folder, &["--open", "in.pgn"], typed);
    assert_has(
        &text,
        &[
            "No move is marked",
            "1. e4! [+0.3] Best",
            "Looking back at 2... g5??",
            "2... g5?? [#1] (2... ",
        ],
    );
    assert!(!text.contains(['\x1b', '%']));
    assert_has(
        &fs::read_to_string(folder.join("game.pgn")).unwrap(),
        &["g5 $4", "[Annotator "],
    );
}

#[test]
fn a_ruling_stands_until_the_game_is_changed() {
    for result in ["1/2-0", "0-0", "+:-", "adjourned"] {
        let tags = format!("[Result \"{result}\"]\n[Termination \"ruled\"]\n[PlyCount \"2\"]\n");
        let file = format!("{tags}\n1. e4 e5 *\n");
        let open = ["--open", "db.pgn"];
        assert_has(
            &collection_after("play-ruling", &file, &open, "SAVE\n"),
            &[&tags],
        );
        let changed = collection_after("play-ruling", &file, &open, "undo\nSAVE\n");
        assert_has(&changed, &["[Result \"*\"]\n[PlyCount \"1\"]\n\n1. e4 *"]);
    }
}

#[test]
fn a_saved_game_never_runs_into_the_one_before() {
    let games = |text: &str| crate::pgn::summaries(text).split_off(1);
    for last in [
        "[White \"A\"]",
        "[Event \"A\"]\n\n",
        "[White \"A\"]\n{postponed}\n",
        "[White \"cut sh",
    ] {
        let file = format!("1. d4 *\n\n{last}");
        let saved = collection_after("play-apart", &file, &[], "e4\nSAVE\ne5\nSAVE\n");
        let added = saved.strip_prefix(&file).expect(&saved);
        assert!(added.trim_start().starts_with("*\n\n[Event "), "{saved}");
        assert_eq!(games(&saved)[1..], ["e2e4 e7e5 *"]);
    }
    let file = "[White \"A\"]\n\n[White \"B\"]\n1. e4 *\n";
    let saved = collection_after(
        "play-apart",
        file,
        &["--open", "db.pgn", "--game", "2"],
        "SAVE\n",
    );
    assert_eq!(games(&saved), ["e2e4 *"]);

    let (folder, file) = (scratch_folder("play-apart"), "1. d4 *\n1. c4 *\n[Eve");
    fs::write(folder.join("db.pgn"), file).unwrap();
    let refusal = attempt_in(&folder, &PEOPLE, "save db.pgn\ny\n").stderr;
    assert_has(&String::from_utf8_lossy(&refusal), &["cut short"]);
    assert_eq!(fs::read_to_string(folder.join("db.pgn")).unwrap(), file);
}

#[test]
fn a_collection_keeps_its_encoding() {
    let folder = scratch_folder("play-encoding");
    let game = "[White \"Dvořák, Šimon\"]\n\n1. e4 {Černý měl příliš málo času} *\n\n";
    let encoded = |text: &str| encoding_rs::WINDOWS_1250.encode(text).0.into_owned();
    fs::write(folder.join("db.pgn"), encoded(&game.repeat(2))).unwrap();
    play_in(
        &folder,
        &["--open", "db.pgn", "--black", "human"],
        "e5\nsave db.pgn\ny\n",
    );
    let saved = fs::read(folder.join("db.pgn")).unwrap();
    assert!(saved.ends_with(&encoded(&format!("času}} 1... e5 *\n\n{game}"))));
    assert_eq!(crate::pgn::records(&saved).len(), 2);

    fs::write(folder.join("in.pgn"), "[White \"Таль\"] *").unwrap();
    let refusal = attempt_in(&folder, &["--open", "in.pgn"], "save db.pgn\ny\n").stderr;
    assert_has(
        &String::from_utf8_lossy(&refusal),
        &["windows-1250, which lacks"],
    );
    assert_eq!(fs::read(folder.join("db.pgn")).unwrap(), saved);
}

#[test]
fn fen_sets_a_position_up_and_no_command_ignores_what_follows_it() {
    let typed = format!("e4\nundo 2\nfen 8/8 w\nfen\nFEN {MATE_IN_ONE}\nRa8\n");
    let parts = [
        "'undo 2' is not a move or",
        "2 ranks",
        "/4P3/",
        "White wins",
    ];
    assert_has(&output(&["play", "--black", "human"], &typed), &parts);
    let file = saved("play-fen", "", &PEOPLE, &typed);
    assert_has(&file, &[MATE_IN_ONE, "\n1. Ra8# 1-0"]);
    let text = output(&["play"], "fen 4k3/7p/8/8/8/8/8/4K3 w K\n");
    assert_has(&text, &["dropped the FEN's castling rights K,"]);
}
