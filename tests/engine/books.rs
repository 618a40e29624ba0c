//! Opening books. `tests/clients/test_books.py` compares many more positions with python-chess.

use crate::support::*;

/// At the start it has e4, d4, g4 with no weight, and an illegal move. After e4 it has a6.
const BOOK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/book.bin");

fn with_book(script: &str) -> String {
    let options =
        format!("setoption name BookFile value {BOOK}\nsetoption name OwnBook value true");
    output(&[], format!("{options}\n{}", script.replace("; ", "\n")))
}

#[test]
fn moves_come_by_their_weights() {
    let text = with_book(&"go depth 1; ".repeat(400));
    let count = |mv: &str| lines_starting(&text, &format!("bestmove {mv}")).len();
    assert_eq!(count("e2e4") + count("d2d4"), 400);
    // Seven standard deviations either way.
    assert!((40..=160).contains(&count("d2d4")), "{}", count("d2d4"));
}

#[test]
fn only_a_search_for_a_move_to_play_uses_the_book() {
    let plays_book = |commands: &str| {
        with_book(&format!("position startpos moves e2e4; {commands}")).contains("bestmove a7a6")
    };
    for commands in [
        "go depth 60",
        "go wtime 9999999 btime 9999999",
        "setoption name Skill Level value 0; go nodes 9",
    ] {
        assert!(plays_book(commands), "{commands}");
    }
    for commands in [
        "setoption name OwnBook value false; go depth 7",
        "setoption name BookFile value <empty>; go depth 7",
        "setoption name UCI_AnalyseMode value true; go depth 7",
        "setoption name MultiPV value 2; go depth 7",
        "go depth 7 searchmoves e7e5 c7c5",
        "go mate 1",
        "go infinite; stop",
    ] {
        assert!(!plays_book(commands), "{commands}");
    }
    let nodes = |text: String| {
        text.rsplit_once(" nodes ")
            .unwrap()
            .0
            .rsplit('\n')
            .next()
            .map(String::from)
    };
    assert_eq!(nodes(with_book("bench 5")), nodes(output(&[], "bench 5")));
}

#[test]
fn a_damaged_book_is_named_and_left_out() {
    let (folder, good) = (scratch_folder("books"), std::fs::read(BOOK).unwrap());
    for (name, bytes, cause) in [
        ("cut", &good[..40], "truncated"),
        (
            "turned",
            &[&good[64..], &good[..64]].concat(),
            "out of order",
        ),
        (
            "text",
            b"2. Nf3 Nc6 3.Bb51. e4 e5 2. Nf3 ",
            "not a Polyglot book",
        ),
        ("zeroes", &[0; 64], "no positions"),
        ("empty", &[], "no positions"),
    ] {
        let path = folder.join(name);
        std::fs::write(&path, bytes).unwrap();
        let text = output(
            &[],
            format!(
                "setoption name OwnBook value true\nsetoption name BookFile value {}\ngo depth 2",
                path.display()
            ),
        );
        assert!(
            text.contains(&format!("{}: it ", path.display())) && text.contains(cause),
            "{text}"
        );
        assert!(text.contains("bestmove"));
        assert_eq!(
            run(&["play", "--book", path.to_str().unwrap()], "")
                .status
                .code(),
            Some(2)
        );
    }
}

#[test]
fn xboard_and_play_use_the_book() {
    let mut client = Client::new();
    let listed = client.ask(
        &format!("xboard\nnew\noption BookFile={BOOK}\noption OwnBook=1\nbk\nping 1"),
        "pong",
    );
    assert!(listed.ends_with(" e4 30\n d4 10\n\npong 1\n"), "{listed}");
    assert!(client.ask("usermove e2e4", "move").ends_with("move a7a6\n"));
    assert!(output(&["play", "--book", BOOK], "e4\n").contains("Black plays a6"));
}

#[test]
fn a_book_move_and_a_missing_book_are_announced() {
    let text = with_book("position startpos moves e2e4; go depth 7");
    assert!(text.starts_with("info string book move a6\n"), "{text}");
    assert!(!with_book("position startpos moves a2a3; go depth 2").contains("info string"));
    let text = with_book("setoption name BookFile value <empty>; go depth 2");
    assert!(
        text.starts_with("info string OwnBook is on, but BookFile"),
        "{text}"
    );
}

#[test]
fn the_engine_searches_where_the_book_would_repeat_or_allow_a_draw() {
    let book = scratch_folder("book-circle").join("one.bin");
    std::fs::write(
        &book,
        0x09a2_250f_4dfc_8f82_0094_0001_0000_0000_u128.to_be_bytes(),
    )
    .unwrap();
    let najdorf = "startpos moves e2e4 c7c5 g1f3 d7d6 d2d4 c5d4 f3d4 g8f6 b1c3 a7a6";
    let (circle, detour) = (
        "c1e3 f6g4 e3c1 g4f6",
        "c1d2 f6g4 d2e3 c8d7 e3d2 d7c8 d2e3 c8d7 e3d2 d7c8 d2c1 g4f6",
    );
    let late = "fen rnbqkb1r/1p2pppp/p2p1n2/8/3NP3/2N5/PPP2PPP/R1BQKB1R w KQkq - 98 60";
    for (game, is_from_book) in [
        (najdorf.into(), true),
        (format!("{najdorf} {circle}"), false),
        (format!("{najdorf} {circle} {circle}"), false),
        (format!("{najdorf} {detour}"), true),
        // After Be3, which is new, Ng4 would make a position stand for the third time.
        (
            format!("{najdorf} c1d2 f6g4 d2f4 c8d7 f4e3 d7c8 e3d2 c8d7 d2e3 d7c8 e3c1 g4f6"),
            false,
        ),
        (late.into(), false),
    ] {
        let option = format!("setoption name BookFile value {}", book.display());
        let text = with_book(&format!("{option}; position {game}; go depth 6"));
        assert_eq!(text.contains("book move Be3"), is_from_book, "{game}");
        assert_eq!(text.contains("info depth 6 "), !is_from_book, "{game}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn opening_a_large_book_touches_little_of_it() {
    use std::os::unix::fs::FileExt;
    let path = scratch_folder("book-large").join("large-book.bin");
    let file = std::fs::File::create(&path).unwrap();
    file.write_all_at(&[1; 16], (256 << 20) - 16).unwrap();
    let mut engine = cavalcade::Engine::new().unwrap();
    engine
        .set(cavalcade::Setting::BookFile(path.clone()))
        .unwrap();
    let areas = std::fs::read("/proc/self/smaps").unwrap();
    let areas = String::from_utf8_lossy(&areas);
    let words = areas
        .split_once("large-book.bin")
        .unwrap()
        .1
        .split_whitespace();
    let resident = words.skip_while(|&word| word != "Rss:").nth(1).unwrap();
    assert!(resident.parse::<u32>().unwrap() < 4096, "{resident} kB");
    std::fs::remove_file(path).unwrap();
}
